//! `shadowref varyings`.

use crate::sandbox::{Sandbox, shipped};

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["Frame.hlsl", "Ground.shader"] {
        sandbox.write(name, std::fs::read(shipped("examples/urp").join(name)).unwrap());
    }
    sandbox
}

#[test]
fn a_tangent_frame_goes_from_seven_slots_to_five_or_six() {
    let sandbox = with_examples();
    let split = sandbox.ok(&["varyings", "Frame.hlsl", "--json"]).json();
    assert_eq!([&split["slots_before"], &split["slots_after"], &split["lanes"]], [7, 5, 20]);
    assert_eq!(split["split"], serde_json::json!(["bitangentWS"]));
    assert_eq!(sandbox.ok(&["varyings", "Frame.hlsl", "--no-split", "--json"]).json()["slots_after"], 6);

    let text = sandbox.ok(&["varyings", "Frame.hlsl", "-o", "Packed.hlsl"]).stdout;
    assert!(text.contains("| normalWS.z    | bitangentWS.y |"), "{text}");
    assert!(sandbox.text("Packed.hlsl").contains("Varyings UnpackVaryings(PackedVaryings input)"));
    sandbox.refuses(&["varyings", "Frame.hlsl", "-o", "./Frame.hlsl"], &["replace"]);
}

#[test]
fn a_struct_over_its_limit_fails_and_names_the_pragma() {
    let sandbox = with_examples();
    let open = sandbox.ok(&["varyings", "Ground.shader"]);
    assert!(
        open.stdout.contains("Worst combination: 11 slots") && open.stdout.contains("pass ShadowCaster"),
        "{open:?}"
    );
    assert!(open.stderr.contains("over its limit with _MAIN_LIGHT_SHADOWS _TRANSMITTANCE_MAP"), "{open:?}");
    for flags in [&["--worst"][..], &["--define", "_MAIN_LIGHT_SHADOWS", "-D", "_TRANSMITTANCE_MAP"]] {
        let over = sandbox.run(&[&["varyings", "Ground.shader"], flags].concat());
        assert!(over.status == 1 && over.stdout.contains("`#pragma require interpolators15`"), "{over:?}");
    }
    sandbox.ok(&["varyings", "Ground.shader", "--worst", "--target", "GLES3"]);
    sandbox.ok(&["varyings", "Ground.shader", "--worst", "--undefine", "_TRANSMITTANCE_MAP"]);
    assert_eq!(
        sandbox.ok(&["varyings", "Ground.shader", "--worst", "--pass", "shadowcaster", "--json"]).json()["slots_before"],
        1
    );
}

#[test]
fn includes_are_followed_however_the_files_are_saved() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "Assets/Shaders/A.shader",
        "\u{feff}Shader \"A\" { SubShader { Pass { CGPROGRAM\r\n#include \"Lib\\B.cginc\"\r\nENDCG } } }",
    );
    sandbox
        .write("Assets/Shaders/Lib/B.cginc", b"// caf\xe9\n#include \"Assets/C.cginc\"\nstruct v2f { Tint tint[2]; };");
    sandbox.write(
        "Assets/C.cginc",
        "#pragma once\n#include \"C.cginc\"\n#include \"Gone.cginc\"\nstruct Tint { fixed3 rgb; };",
    );
    let run = sandbox.ok(&["varyings", "Assets/Shaders/A.shader", "--json"]);
    assert!(run.json()["lanes"] == 6 && run.stderr.contains("Gone.cginc"), "{run:?}");

    sandbox.write("Assets/C.cginc", "\nstruct Tint { Spectrum rgb; };");
    sandbox.refuses(&["varyings", "Assets/Shaders/A.shader"], &["C.cginc:2", "`Spectrum`"]);
    sandbox.ok(&["varyings", "Assets/Shaders/A.shader", "--define", "Spectrum=half3"]);
}

#[test]
fn wrong_names_get_the_right_ones() {
    let sandbox = with_examples();
    sandbox.refuses(&["varyings", "Frame.hlsl", "--struct", "Varying"], &["`Varyings`"]);
    sandbox.refuses(&["varyings", "Ground.shader", "--pass", "Forward"], &["`ForwardLit`"]);
    sandbox.refuses(&["varyings", "Frame.hlsl", "--target", "9"], &["3.5", "gles3"]);
    sandbox.write("empty.hlsl", "");
    sandbox.refuses(&["varyings", "empty.hlsl"], &["empty.hlsl", "no struct"]);
}

/// A struct of `slots` vectors, and a vertex function that returns it.
fn pass_source(slots: usize) -> String {
    format!("struct Wide {{ float4 p : SV_POSITION; float4 v[{slots}] : TEXCOORD0; }};\nWide Lit() {{}}\n")
}

/// A shader whose pass `Lit`, from line 2 on, holds `lines`, and whose pass `Rim` takes one slot.
fn two_passes(lines: &str) -> String {
    format!(
        "Shader \"S\" {{ SubShader {{ Pass {{ Name \"Lit\" HLSLPROGRAM\n{lines}\nENDHLSL }}
        Pass {{ Name \"Rim\" HLSLPROGRAM\n#pragma vertex rim
        struct Rim {{ float4 p : SV_POSITION; half a : A; }};\nRim rim() {{}}\nENDHLSL }} }} }}"
    )
}

#[test]
fn packages_are_found_wherever_unity_keeps_them() {
    let shader = two_passes("#pragma vertex Lit\n#include \"Packages/org.studio.lit/Passes/Lit.hlsl\"");
    let (manifest, lock) = ("Game/Packages/manifest.json", "Game/Packages/packages-lock.json");
    let asks = |value: &str| format!(r#"{{"dependencies": {{"org.studio.lit": {value}}}}}"#);
    for (folder, file, text) in [
        ("Game/Library/PackageCache/org.studio.lit@2.1.0", manifest, asks(r#""2.1.0""#)),
        ("Game/Library/PackageCache/org.studio.lit@2.1.0", lock, asks(r#"{"version": "2.1.0"}"#)),
        ("Game/Library/PackageCache/org.studio.lit@0f3c9a", lock, asks(r#"{"hash": "0f3c9a77b2"}"#)),
        ("Game/Packages/org.studio.lit", manifest, asks(r#""9.0.0""#)),
        ("Game/Packages/Lit", "Game/Packages/Lit/package.json", r#"{"name": "org.studio.lit"}"#.into()),
        ("Local/Lit", manifest, asks(r#""file:../../Local/Lit""#)),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("Game/Assets/Art/S.shader", &shader);
        sandbox.write(file, text);
        sandbox.write(&format!("{folder}/Passes/Lit.hlsl"), "#include \"Packages/org.studio.core/Wide.hlsl\"");
        sandbox.write("Game/Library/PackageCache/org.studio.core@5d41402abc4b/Wide.hlsl", pass_source(11));
        for stale in ["org.studio.lit@9.0.0", "org.studio.lit-extras@2.1.0"] {
            sandbox.write(&format!("Game/Library/PackageCache/{stale}/Passes/Lit.hlsl"), pass_source(2));
        }
        let run = sandbox.run(&["varyings", "Game/Assets/Art/S.shader", "--json"]);
        assert_eq!(run.status, 1, "{folder}: {run:?}");
        assert_eq!([&run.json()["slots_before"], &run.json()["limit"]["slots"]], [11, 8], "{folder}");
    }
}

#[test]
fn of_unitys_shader_library_only_passes_are_read() {
    let (sandbox, package) = (Sandbox::new(), "com.unity.render-pipelines.universal");
    let include = |file: &str| format!("#include_with_pragmas \"Packages/{package}/ShaderLibrary/{file}.hlsl\"\n");
    sandbox.write("Assets/S.shader", two_passes(&(include("Core") + &include("ObjectMotionVectors"))));
    sandbox.refuses(&["varyings", "Assets/S.shader"], &["pass Lit", "ObjectMotionVectors.hlsl"]);

    let library = format!("Library/PackageCache/{package}/ShaderLibrary");
    sandbox.write(&format!("{library}/Core.hlsl"), "#define float4 PLATFORM_VECTOR");
    sandbox.write(&format!("{library}/ObjectMotionVectors.hlsl"), format!("#pragma vertex Lit\n{}", pass_source(3)));
    assert_eq!(sandbox.ok(&["varyings", "Assets/S.shader", "--json"]).json()["slots_before"], 3);
}

#[test]
fn a_pass_that_cannot_be_read_fails() {
    let (sandbox, decoy) = (Sandbox::new(), "struct v2f { float4 p : SV_POSITION; };");
    for (lines, words) in [
        ("#pragma vertex Lit\n#include \"Packages/a.b/Lit.hlsl\"".to_owned(), ["S.shader:2", "`Lit`", "PackageCache"]),
        (format!("#pragma vertex Lit\n#include \"Lit.cginc\"\n{decoy}"), ["S.shader:2", "Lit.cginc", "--include-dir"]),
        (format!("#include_with_pragmas \"Lit.hlsl\"\n{decoy}"), ["S.shader:1", "pass Lit", "Lit.hlsl"]),
        (
            format!("#pragma vertex Lit\n#include \"Wide.hlsl\"\nWide Lit() {{}}\n{decoy}"),
            [":4", "`Wide`", "Wide.hlsl"],
        ),
        ("#pragma vertex Lit\nstruct appdata { float4 p : POSITION; };".into(), ["S.shader:2", "`Lit`", "--struct"]),
        (format!("#pragma vertex Lit\n#ifdef A\n{}#endif", pass_source(1)), [":4", "pass Lit", "--define \"A\""]),
        ("#pragma surface surf Lambert\n#include \"Surf.cginc\"".into(), ["S.shader:1", "`Input`", "Surf.cginc"]),
    ] {
        sandbox.write("S.shader", two_passes(&lines));
        sandbox.refuses(&["varyings", "S.shader"], &words);
        sandbox.ok(&["varyings", "S.shader", "--pass", "Rim"]);
    }
    sandbox.write("S.shader", two_passes("").replacen("HLSLPROGRAM\n\nENDHLSL", "GLSLPROGRAM ENDGLSL", 1));
    sandbox.refuses(&["varyings", "S.shader"], &["pass Lit", "GLSL"]);

    sandbox.write("S.shader", two_passes("#pragma vertex Lit\n#include \"Lit.cginc\""));
    sandbox.write("Editor/CGIncludes/Lit.cginc", pass_source(4));
    assert_eq!(sandbox.ok(&["varyings", "S.shader", "-I", "Editor/CGIncludes", "--json"]).json()["slots_before"], 4);
    sandbox.refuses(&["varyings", "S.shader", "-I", "Edtor"], &["Edtor", "not a folder"]);
}

#[test]
fn passes_without_a_struct_of_their_own_are_accounted_for() {
    let sandbox = Sandbox::new();
    for (shader, words) in [
        (two_passes("#pragma vertex vert_img\n#include \"UnityCG.cginc\""), "struct v2f_img in pass Lit"),
        (two_passes("#pragma raytracing surface_shader"), "pass Lit traces rays"),
        (
            two_passes(&pass_source(1)).replacen("Pass", "UsePass \"Other/META\" Pass", 1),
            "\"Other/META\" is not counted",
        ),
    ] {
        sandbox.write("S.shader", shader);
        let run = sandbox.ok(&["varyings", "S.shader"]);
        assert!(run.stdout.contains(words) || run.stderr.contains(words), "{run:?}");
    }
}

/// Unity's compiled shaders declare `flat out highp uint vs_SV_InstanceID0` for OpenGL, and a user attribute for Metal.
#[test]
fn the_instance_id_takes_a_slot_where_it_is_a_varying() {
    let sandbox = Sandbox::new();
    sandbox.write("v.hlsl", "struct V { float4 p : SV_POSITION; half3 v[16] : A; UNITY_VERTEX_INPUT_INSTANCE_ID };");
    for (defines, target, slots, status) in [
        ("INSTANCING_ON SHADER_API_GLES3", "gles3", 17, 1),
        ("INSTANCING_ON", "gles3", 17, 1),
        ("INSTANCING_ON", "metal", 17, 1),
        ("INSTANCING_ON SHADER_API_VULKAN", "sm5", 17, 0),
        ("INSTANCING_ON SHADER_API_D3D11", "gles3", 16, 0),
        ("INSTANCING_ON", "d3d11", 16, 0),
        ("SHADER_API_GLES3", "gles3", 16, 0),
    ] {
        let run = sandbox.run(&["varyings", "v.hlsl", "-D", defines, "--target", target, "--json"]);
        assert!(run.status == status && run.json()["slots_before"] == slots, "{defines} {target}: {run:?}");
        // 48 interpolated lanes fill 12 slots, and a flat integer cannot share one of them.
        assert_eq!(run.json()["slots_after"], slots - 4);
    }
    assert_eq!(sandbox.run(&["varyings", "v.hlsl", "--target", "gles3", "--worst"]).status, 1);

    sandbox.write("v.hlsl", "struct V { float4 p : SV_POSITION; half3 v[8] : A; uint id : SV_InstanceID; };");
    assert!(sandbox.ok(&["varyings", "v.hlsl"]).stderr.contains("no slot left for its instance ID"));
}

#[test]
fn the_packed_code_uses_each_pipelines_name_for_the_eye() {
    let sandbox = Sandbox::new();
    for (include, field) in [("#include \"UnityCG.cginc\"", "Index;"), ("", "IndexAsBlendIdx0;")] {
        sandbox.write("v.hlsl", format!("{include}\nstruct v2f {{ UNITY_VERTEX_OUTPUT_STEREO }};"));
        let code = sandbox.ok(&["varyings", "v.hlsl", "-D", "STEREO_MULTIVIEW_ON"]).stdout;
        assert!(code.contains(&format!("input.stereoTargetEye{field}")), "{code}");
    }
}

#[test]
fn a_surface_shader_says_what_it_hides() {
    let sandbox = Sandbox::new();
    let program = "#pragma surface surf Lambert\nstruct VertexOut { float4 p : SV_POSITION; };
        struct Input { float2 uv_BumpMap; float3 worldRefl; INTERNAL_DATA };";
    sandbox.write("S.shader", format!("Shader \"S\" {{ SubShader {{ CGPROGRAM\n{program}\nENDCG }} }}"));
    let run = sandbox.ok(&["varyings", "S.shader"]);
    assert!(run.stdout.contains("generates a larger struct from `Input`") && !run.stdout.contains("within"), "{run:?}");
    let json = sandbox.ok(&["varyings", "S.shader", "--json"]).json();
    assert!(json["surface_shader"] == true && json["struct"] == "Input" && json["slots_before"] == 2, "{json}");
    assert!(json["warnings"][0].as_str().unwrap().contains("Show generated code"));
}

#[test]
fn a_struct_is_chosen_by_its_typedef() {
    let sandbox = Sandbox::new();
    sandbox.write("v.hlsl", "typedef struct Tag { float2 a, b; } Alias;\ntypedef struct { float c; } Bare;");
    for (name, slots) in [("Tag", 2), ("Alias", 2), ("Bare", 1)] {
        assert_eq!(sandbox.ok(&["varyings", "v.hlsl", "--struct", name, "--json"]).json()["slots_before"], slots);
    }
}

mod glslang {
    use super::*;
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;

    /// The slots that glslang finds among the outputs of a vertex function that returns `output`.
    fn reflected_slots(sandbox: &Sandbox, source: &str, output: &str, value: &str) -> usize {
        let main = format!("cbuffer Data {{ Varyings data; }};\n{output} main() {{ return {value}; }}\n");
        sandbox.write("main.hlsl", format!("{source}\n{main}"));
        let flags =
            "-D -V -S vert -e main -q --reflect-intermediate-io --auto-map-bindings -o main.spv main.hlsl".split(' ');
        let run =
            std::process::Command::new("glslangValidator").args(flags).current_dir(sandbox.path("")).output().unwrap();
        let text = String::from_utf8_lossy(&run.stdout);
        assert!(run.status.success(), "{source}\n{text}");
        let outputs = text.split_once("Pipeline output reflection:").unwrap().1;
        outputs
            .lines()
            .filter_map(|line| line.strip_prefix("@entryPointOutput."))
            .filter(|name| !name.starts_with("positionCS:"))
            .count()
    }

    /// Compiles a round trip through the generated functions, and counts its outputs.
    fn check_packed(sandbox: &Sandbox, source: &str, flags: &[&str]) {
        sandbox.write("v.hlsl", source);
        let report = sandbox.ok(&[&["varyings", "v.hlsl", "--json", "--target", "d3d11"], flags].concat()).json();
        let source = format!("{source}\n{}", report["hlsl"].as_str().unwrap());
        let slots =
            reflected_slots(sandbox, &source, "PackedVaryings", "PackVaryings(UnpackVaryings(PackVaryings(data)))");
        assert_eq!(report["slots_after"], slots, "{source}");
    }

    #[test]
    #[ignore = "needs glslangValidator, from Debian's glslang-tools"]
    fn reflection_confirms_both_counts() {
        let sandbox = with_examples();
        let frame = sandbox.text("Frame.hlsl");
        assert_eq!(reflected_slots(&sandbox, &frame, "Varyings", "data"), 7);
        check_packed(&sandbox, &frame, &[]);
        check_packed(&sandbox, &frame, &["--no-split"]);
    }

    #[test]
    #[ignore = "needs glslangValidator, from Debian's glslang-tools"]
    fn random_structs_compile_once_packed() {
        let modes = prop::sample::select(vec!["", "", "", "nointerpolation", "centroid", "noperspective", "sample"]);
        let kinds = "float float2 float3 float4 half half3 min16float2 int int3 uint2 bool float2x3 half3x1 Inner";
        let kinds = prop::sample::select(kinds.split(' ').chain(["row_major float2x3"]).collect::<Vec<_>>());
        let structs = prop::collection::vec((modes, kinds, prop::sample::select(vec!["", "", "[2]"])), 1..6);
        let (sandbox, mut runner) = (Sandbox::new(), TestRunner::deterministic());
        for _ in 0..24 {
            let fields = structs.new_tree(&mut runner).unwrap().current().into_iter().enumerate();
            let fields: String =
                fields.map(|(n, (mode, kind, array))| format!("{mode} {kind} f{n}{array} : F{n}_;\n")).collect();
            let inner = "struct Inner { float3 a; uint b; };";
            check_packed(
                &sandbox,
                &format!("{inner}\nstruct Varyings {{\nfloat4 positionCS : SV_POSITION;\n{fields}}};"),
                &[],
            );
        }
    }
}
