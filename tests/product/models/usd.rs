use super::{assert_bounds, info, png, shadow};
use crate::sandbox::{FLOOR, Sandbox, assert_near};

/// A square 2 units wide, in XZ.
pub const SQUARE: &str = r#"point3f[] points = [(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]
    int[] faceVertexCounts = [3, 3]
    int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")"#;
pub const RAISED: &str =
    "double3 xformOp:translate = (0, 1, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]";

pub fn stage(prims: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.usda", format!("#usda 1.0\n(\nmetersPerUnit = 1\ntimeCodesPerSecond = 10\n)\n{prims}\n"));
    sandbox
}

pub fn material(name: &str, inputs: &str, nodes: &str) -> String {
    format!(
        "def Material \"{name}\" {{\ntoken outputs:surface.connect = </{name}/s.outputs:surface>\n\
        def Shader \"s\" {{\nuniform token info:id = \"UsdPreviewSurface\"\n{inputs}\ntoken outputs:surface\n}}\n{nodes}\n}}\n"
    )
}

#[test]
fn references_variants_instances_units_and_axes_compose() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "part.usda",
        "\u{feff}#usda 1.0\r\n(defaultPrim = \"part\")\r\ndef Xform \"part\" (variants = {string size = \"small\"}\nprepend variantSets = \"size\") {\n\
        variantSet \"size\" = {\n\"small\" {\ndef Cube \"c\" {\ndouble size = 1\n}\n}\n\"large\" {\ndef Cube \"c\" {\ndouble size = 100\n}\n}\n}\n}\n",
    );
    let text = r#"#usda 1.0
    (upAxis = "Z")
    def PointInstancer "many" {
        rel prototypes = [</many/one>]
        int[] protoIndices = [0, 0, 0]
        point3f[] positions = [(0, 0, 50), (0, 300, 50), (900, 0, 0)]
        float3[] scales = [(1, 1, 1), (2, 1, 1), (1, 1, 1)]
        int64[] invisibleIds = [2]
        def "one" (instanceable = true
            references = @part.usda@
            variants = {string size = "large"}) {}
    }
    def Sphere "proxy" {
        uniform token purpose = "proxy"
        double radius = 1000
    }
    def Xform "hidden" {
        token visibility = "invisible"
        def Sphere "child" {
            double radius = 1000
        }
    }"#;
    sandbox.write("a.usd", text);
    let found = info(&sandbox, "a.usd", &[]);
    assert_bounds(&found, [[-1.0, 0.0, -3.5], [1.0, 1.0, 0.5]]);
    assert_eq!(found["triangles"], 24);
    sandbox.write("a.usd", text.replace("@part", "@lost"));
    sandbox.refuses(&["info", "a.usd"], &["cannot be composed", "lost.usda"]);
}

#[test]
fn a_subset_s_binding_goes_before_an_inherited_one_unless_that_is_stronger() {
    for (strength, expected) in [("", 0.25), (" (bindMaterialAs = \"strongerThanDescendants\")", 0.5)] {
        let sandbox = stage(&format!(
            "{}{}def Xform \"x\" {{\n{RAISED}\nrel material:binding = </half>{strength}\ndef Mesh \"m\" {{\n{SQUARE}\n\
            def GeomSubset \"g\" {{\nint[] indices = [0]\nrel material:binding = </most>\n}}\n}}\n}}",
            material("half", "float inputs:opacity = 0.5", ""),
            material("most", "float inputs:opacity = 0.75", "")
        ));
        let image = shadow(&sandbox, "a.usda", "", "");
        assert_near(image.pixel(5, 5), [0.5; 3], 1e-3);
        assert_near(image.pixel(10, 10), [expected; 3], 1e-3);
    }
}

#[test]
fn a_texture_is_moved_remapped_and_cut_at_its_threshold() {
    let nodes = |texture: &str| {
        format!(
            "def Shader \"t\" {{\nuniform token info:id = \"UsdUVTexture\"\nasset inputs:file = @mask.png@\n{texture}\n}}\n\
            def Shader \"move\" {{\nuniform token info:id = \"UsdTransform2d\"\nfloat2 inputs:translation = (0.5, 0)\n}}"
        )
    };
    let inverted = "float4 inputs:scale = (1, 1, 1, -1)\nfloat4 inputs:bias = (0, 0, 0, 1)";
    for (threshold, texture, [left, right]) in [
        (0.0, "", [0.8, 0.4]),
        (0.3, "", [1.0, 0.0]),
        (0.0, inverted, [0.2, 0.6]),
        (0.0, "float2 inputs:st.connect = </leaf/move.outputs:result>", [0.4, 0.8]),
    ] {
        let inputs =
            format!("float inputs:opacity.connect = </leaf/t.outputs:a>\nfloat inputs:opacityThreshold = {threshold}");
        let leaf = material("leaf", &inputs, &nodes(texture));
        let sandbox =
            stage(&format!("{leaf}def Mesh \"m\" {{\n{SQUARE}\n{RAISED}\nrel material:binding = </leaf>\n}}"));
        png(&sandbox, "mask.png", &[[[0, 0, 0, 51]; 8], [[0, 0, 0, 153]; 8]].concat());
        let image = shadow(&sandbox, "a.usda", "", "");
        assert_near(image.pixel(5, 8), [left; 3], 0.005);
        assert_near(image.pixel(10, 8), [right; 3], 0.005);
    }
}

#[test]
fn implicit_shapes_are_closed_and_lie_along_their_axis() {
    for (kind, reach) in [("Cylinder", 2.0), ("Cone", 2.0), ("Capsule", 2.5)] {
        let sandbox = stage(&format!(
            "def {kind} \"s\" {{\nuniform token axis = \"X\"\ndouble radius = 0.5\ndouble height = 4\n}}"
        ));
        assert_bounds(&info(&sandbox, "a.usda", &[]), [[-reach, -0.5, -0.5], [reach, 0.5, 0.5]]);
        sandbox.write(
            "solid.toml",
            "format = 1\n[[object]]\nmesh = 'a.usda'\noverride.default = { transmission = 1, thin = false }",
        );
        assert_eq!(info(&sandbox, "solid.toml", &[])["warnings"], serde_json::json!([]), "{kind}");
    }
}

#[test]
fn a_sphere_light_s_luminance_and_size_give_its_irradiance() {
    // π r² L candela from 1 m, on a white floor: a radiance of r² L.
    let sandbox = stage(&format!(
        "def SphereLight \"l\" {{\nfloat inputs:radius = 0.1\nfloat inputs:intensity = 25\nfloat inputs:exposure = 1\n{RAISED}\n}}"
    ));
    let scene = FLOOR.replace("ortho_height = 4", "ortho_height = 0.01") + "[[object]]\nmesh = 'a.usda'\nlights = true";
    assert_near(sandbox.render(&scene, "--spp 64").middle(), [0.5; 3], 0.005);
}

#[test]
fn time_samples_move_prims_and_a_skeleton_bends_its_mesh() {
    let identity = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))";
    let sandbox = stage(&format!(
        r#"def SkelRoot "r" {{
            double3 xformOp:translate.timeSamples = {{ 0: (0, 0, 0), 20: (8, 0, 0) }}
            uniform token[] xformOpOrder = ["xformOp:translate"]
            def Skeleton "s" {{
                uniform token[] joints = ["hip", "hip/arm"]
                uniform matrix4d[] bindTransforms = [{identity}, {identity}]
                uniform matrix4d[] restTransforms = [{identity}, {identity}]
                rel skel:animationSource = </r/a>
            }}
            def SkelAnimation "a" {{
                uniform token[] joints = ["hip/arm"]
                quatf[] rotations = [(1, 0, 0, 0)]
                float3[] translations.timeSamples = {{ 0: [(0, 0, 0)], 10: [(0, 6, 0)] }}
            }}
            def Mesh "m" {{
                {SQUARE}
                rel skel:skeleton = </r/s>
                int[] primvars:skel:jointIndices = [0, 0, 1, 1] (interpolation = "vertex")
                float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")
            }}
        }}"#
    ));
    assert_bounds(&info(&sandbox, "a.usda", &[]), [[-1.0, 0.0, -1.0], [1.0, 0.0, 1.0]]);
    assert_bounds(&info(&sandbox, "a.usda", &["--at=0.5"]), [[1.0, 0.0, -1.0], [3.0, 3.0, 1.0]]);
}

#[test]
fn bad_stages_are_refused() {
    let mesh = format!("def Mesh \"m\" {{\n{SQUARE}\n}}");
    for (prims, words) in [
        (mesh.replace("2, 3]", "2, 4]"), &["/m", "index 4"][..]),
        (mesh.replace("[3, 3]", "[3, 4]"), &["7 corners"]),
        (mesh[..mesh.len() / 2].to_owned(), &["a.usda"]),
        ("def \"a\" {\n".repeat(100_000), &["limit"]),
        ("def \"a\" (references = </b>) {}\ndef \"b\" (references = </a>) {}".to_owned(), &["cannot be composed"]),
    ] {
        stage(&prims).refuses(&["info", "a.usda"], words);
    }
}

#[test]
fn blender_s_lamp_spreads_its_watts_over_the_sphere() {
    // Blender writes 100 W as 100/π. Its own glTF has 100/4π candela.
    let sandbox = Sandbox::new();
    let lamp =
        "def SphereLight \"l\" {\nfloat inputs:intensity = 31.830988\nbool inputs:normalize = 1\n}\ndef Cube \"c\" {}";
    sandbox.write("a.usda", format!("#usda 1.0\n(\ndoc = \"Blender v4.2.0\"\nmetersPerUnit = 1\n)\n{lamp}"));
    let candela = info(&sandbox, "a.usda", &[])["light_details"][0]["intensity"].as_f64().unwrap();
    assert!((candela - 7.9577).abs() < 1e-3, "{candela}");
}

#[test]
fn the_timeline_counts_from_time_code_0_to_the_last() {
    for (range, first) in [("startTimeCode = 1001\nendTimeCode = 1025", 1001), ("startTimeCode = 7", 7), ("", 0)] {
        let (sandbox, last) = (Sandbox::new(), first + 24);
        let moving =
            RAISED.replace(" = (0, 1, 0)", &format!(".timeSamples = {{ {first}: (0, 0, 0), {last}: (10, 0, 0) }}"));
        sandbox
            .write("a.usda", format!("#usda 1.0\n(\nmetersPerUnit = 1\n{range}\n)\ndef Cube \"c\" {{\n{moving}\n}}"));
        let seconds = info(&sandbox, "a.usda", &[])["animations"][0]["seconds"].as_f64().unwrap();
        assert!((seconds - f64::from(last) / 24.0).abs() < 1e-9, "{seconds}");
        let halfway = format!("--at={}", f64::from(first + 12) / 24.0);
        assert_bounds(&info(&sandbox, "a.usda", &[&halfway]), [[4.0, -1.0, -1.0], [6.0, 1.0, 1.0]]);
    }
}

#[test]
fn a_blend_shape_passes_through_its_inbetween() {
    let sandbox = stage(&format!(
        r#"def SkelRoot "r" {{
            rel skel:skeleton = </r/s>
            rel skel:animationSource = </r/a>
            def Skeleton "s" {{}}
            def SkelAnimation "a" {{
                uniform token[] blendShapes = ["k"]
                float[] blendShapeWeights.timeSamples = {{ 0: [0], 10: [1] }}
            }}
            def Mesh "m" {{
                {SQUARE}
                uniform token[] skel:blendShapes = ["k"]
                rel skel:blendShapeTargets = </r/m/k>
                def BlendShape "k" {{
                    uniform int[] pointIndices = [2]
                    uniform vector3f[] offsets = [(0, 2, 0)]
                    uniform vector3f[] inbetweens:half = [(0, 5, 0)] (weight = 0.5)
                }}
            }}
        }}"#
    ));
    for (at, height) in [("--at=0.25", 2.5), ("--at=0.75", 3.5), ("--at=1", 2.0)] {
        assert_bounds(&info(&sandbox, "a.usda", &[at]), [[-1.0, 0.0, -1.0], [1.0, height, 1.0]]);
    }
}

#[test]
fn numbers_may_lack_a_zero_and_a_syntax_error_has_its_line() {
    let sandbox = stage(
        "def Cube \"c\" {\ndouble size = .5\ndouble3 xformOp:scale = (2., 4, .4e1)\nuniform token[] xformOpOrder = [\"xformOp:scale\"]\n}",
    );
    assert_bounds(&info(&sandbox, "a.usda", &[]), [[-0.5, -1.0, -1.0], [0.5, 1.0, 1.0]]);
    let sandbox = stage("def \"a\" (references = @b.usda@</c>) {}");
    sandbox.write("b.usda", "#usda 1.0\ndef Cube \"c\" {\ndouble size = ;\n}");
    for root in ["a.usda", "b.usda"] {
        sandbox.refuses(&["info", root], &["b.usda:3", "size = ;"]);
    }
}

#[test]
fn what_is_not_read_is_warned_of() {
    let clips = "def Xform \"x\" (clips = { dictionary default = {\nasset[] assetPaths = [@gone.usda@, @gone.usda@]\n\
        double2[] active = [(0, 0), (1, 1)]\nstring primPath = \"/x\"\n} }) {\ndef Cube \"c\" {\ndouble size\n}\n}";
    let spline = "def Cube \"c\" {\ndouble size.spline = { 0: 1; post linear, 24: 2; post held, }\n}";
    let mdl = "def Cube \"c\" {\nrel material:binding = </m>\n}\ndef Material \"m\" {\n\
        token outputs:mdl:surface.connect = </m/s.outputs:out>\ndef Shader \"s\" {\nasset info:mdl:sourceAsset = @Glass.mdl@\n}\n}";
    for (prims, word) in [(clips, "gone.usda"), (clips, "not interpolated"), (spline, "/c.size"), (mdl, "`Glass.mdl`")]
    {
        let warnings = info(&stage(prims), "a.usda", &[])["warnings"].to_string();
        assert!(warnings.contains(word), "{word} in {warnings}");
    }
}

#[test]
fn what_is_held_or_ignored_is_named_in_a_warning() {
    let instancer = |more: &str| {
        format!(
            "def PointInstancer \"p\" {{\nrel prototypes = </p/c>\nint[] protoIndices = [0, 0]\n\
            point3f[] positions = [(0, 0, 0), (4, 0, 0)]\n{more}\ndef Cube \"c\" {{}}\n}}"
        )
    };
    let prim = |kind: &str, more: &str| format!("def {kind} \"x\" {{\n{more}\n}}\n");
    let warnings = |prims: &str| {
        let sandbox = stage(&format!("def Cube \"cube\" {{}}\n{prims}"));
        info(&sandbox, "a.usda", &[])["warnings"].to_string()
    };
    let fading = material("m", "float inputs:opacity.timeSamples = { 0: 0.5, 10: 1 }", "");
    for (prims, words) in [
        (
            instancer("float[] primvars:displayOpacity = [0.2, 0.8] (interpolation = \"vertex\")"),
            "per-instance primvars are ignored: `/p.primvars:displayOpacity`",
        ),
        (
            instancer("int64[] invisibleIds.timeSamples = { 0: [0], 10: [1] }"),
            "animated visibility is held as it is at the start: `/p`",
        ),
        (
            prim("Cube", "token visibility.timeSamples = { 0: \"invisible\", 10: \"inherited\" }"),
            "animated visibility is held as it is at the start: `/x`",
        ),
        (prim("Mesh", "point3f[] points.timeSamples = { 0: [(0, 0, 0)], 10: [(1, 0, 0)] }"), "no faces at the start"),
        (prim("Cube", "rel material:binding = </m>") + &fading, "animated materials are held"),
        (prim("SphereLight", "float inputs:intensity.timeSamples = { 0: 1, 10: 2 }"), "animated light and camera"),
        (prim("SphereLight", "asset inputs:shaping:ies:file = @a.ies@"), "IES profiles"),
        (prim("DiskLight", "float inputs:shaping:cone:angle = 30"), "cones of rect and disk lights"),
        (prim("DomeLight", "") + "def DomeLight \"y\" {}", "first dome light is read, so these are left out: `/y`"),
    ] {
        let warnings = warnings(&prims);
        assert!(warnings.contains(words), "{words} in {warnings}");
    }
    assert!(!warnings(&instancer("float[] primvars:displayOpacity = [0.5]")).contains("primvars"));
    let moving = RAISED.replace(" = (0, 1, 0)", ".timeSamples = { 0: (0, 3, 0), 10: (0, 4, 0) }");
    assert!(!warnings(&prim("SphereLight", &moving)).contains("animated"));
}

#[test]
fn an_implicit_shape_s_size_may_be_animated() {
    let sandbox = stage("def Cube \"c\" {\ndouble size.timeSamples = { 0: 2, 10: 4 }\n}");
    assert_bounds(&info(&sandbox, "a.usda", &["--at=0.5"]), [[-1.5; 3], [1.5; 3]]);
}

#[test]
fn a_sphere_moves() {
    let moving = RAISED.replace(" = (0, 1, 0)", ".timeSamples = { 0: (0, 0, 0), 10: (10, 0, 0) }");
    let sandbox = stage(&format!("def Sphere \"s\" {{\n{moving}\n}}"));
    assert_bounds(&info(&sandbox, "a.usda", &["--at=0.5"]), [[4.0, -1.0, -1.0], [6.0, 1.0, 1.0]]);
}

#[test]
fn a_mesh_may_lose_its_faces_as_it_plays() {
    let sandbox = stage(
        "def Mesh \"m\" {\npoint3f[] points.timeSamples = { 0: [(-9, 1, -9), (9, 1, -9), (0, 1, 9)], 10: [] }\n\
         int[] faceVertexCounts.timeSamples = { 0: [3], 10: [] }\n\
         int[] faceVertexIndices.timeSamples = { 0: [0, 1, 2], 10: [] }\n}",
    );
    let scene = format!("{FLOOR}{}[[object]]\nmesh = 'a.usda'", crate::sandbox::NOON);
    for (time, lit) in [(0, 0.0), (1, 1.0)] {
        assert_near(sandbox.render(&scene, &format!("--pass shadow --spp 4 --at {time}")).middle(), [lit; 3], 1e-6);
    }
}

#[test]
fn a_stray_brace_in_a_name_or_path_is_refused() {
    for statement in [
        "def Cube \"a}.b\" {}",
        "def Cube \"d\" (references = </a}.b>) {}",
        "rel material:binding = </c/a}.b>",
        "uniform token[] xformOpOrder = [\"xformOp:scale:a/b}c.d\"]",
    ] {
        stage(&format!("def Cube \"c\" {{\n{statement}\n}}")).refuses(&["info", "a.usda"], &["a.usda", "no `{`"]);
    }
}

#[test]
fn a_stray_brace_in_a_crate_file_s_reference_is_refused() {
    let text = "#usda 1.0\ndef Cube \"c\" (references = </xyQzw>) {}";
    let (layer, mut file) = (openusd::usda::parse(text).unwrap(), std::io::Cursor::new(Vec::new()));
    openusd::usdc::CrateWriter::write(&layer, &mut file).unwrap();
    // So short a name stays literal under LZ4.
    let mut bytes = file.into_inner();
    let name = bytes.windows(5).position(|name| name == b"xyQzw").unwrap();
    bytes[name + 2..][..2].copy_from_slice(b"}.");
    let sandbox = Sandbox::new();
    sandbox.write("a.usdc", bytes);
    sandbox.refuses(&["info", "a.usdc"], &["a.usdc", "no `{`"]);
}

#[test]
fn scalar_samples_that_are_whole_numbers_are_interpolated() {
    for samples in ["0: 0, 10: 90", "0: -90,\n10: 180.0,", "0: 0, 10: 9e1"] {
        let sandbox = stage(&format!(
            "def Cube \"c\" {{\nfloat xformOp:rotateY.timeSamples = {{ {samples} }}\n\
             uniform token[] xformOpOrder = [\"xformOp:rotateY\"]\n}}"
        ));
        let reach = std::f64::consts::SQRT_2;
        assert_bounds(&info(&sandbox, "a.usda", &["--at=0.5"]), [[-reach, -1.0, -reach], [reach, 1.0, reach]]);
    }
}
