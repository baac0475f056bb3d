use super::{assert_bounds, info, png, shadow};
use crate::sandbox::{Sandbox, assert_near};

/// A square 2 m wide and 1 m up, in centimetres with Z up. `objects` and `connections` are added to it.
fn sheet(program: &str, material: &str, objects: &str, connections: &str) -> String {
    let axes = [
        ("UpAxis", 2),
        ("UpAxisSign", 1),
        ("FrontAxis", 1),
        ("FrontAxisSign", -1),
        ("CoordAxis", 0),
        ("CoordAxisSign", 1),
    ];
    let axes = axes.map(|(name, value)| format!("P: \"{name}\", \"int\", \"Integer\", \"\",{value}\n")).concat();
    format!(
        r#"; FBX 7.5.0 project file
FBXHeaderExtension: {{
    FBXVersion: 7500
    SceneInfo: "SceneInfo::GlobalInfo", "UserData" {{ Properties70: {{
        P: "Original|ApplicationName", "KString", "", "", "{program}"
    }} }}
}}
GlobalSettings: {{ Properties70: {{
    {axes}P: "UnitScaleFactor", "double", "Number", "",1
}} }}
Objects: {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: *12 {{ a: -100,-100,0,100,-100,0,100,100,0,-100,100,0 }}
        PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
        LayerElementUV: 0 {{
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 {{ a: 0,0,1,0,1,1,0,1 }}
        }}
    }}
    Model: 2, "Model::sheet", "Mesh" {{ Properties70: {{
        P: "Lcl Translation", "Lcl Translation", "", "A",0,0,100
    }} }}
    Material: 3, "Material::paint", "" {{
        ShadingModel: "phong"
        Properties70: {{
            {material}
        }}
    }}
    {objects}
}}
Connections: {{
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    {connections}
}}
"#
    )
}

fn transparency(color: &str, factor: f32) -> String {
    format!(
        "P: \"TransparentColor\", \"Color\", \"\", \"A\",{color}\nP: \"TransparencyFactor\", \"Number\", \"\", \"A\",{factor}"
    )
}

#[test]
fn transparency_is_read_as_each_program_means_it() {
    for (program, material, expected) in [
        ("Maya", transparency("0.25,0.25,0.25", 1.0), [0.25; 3]),
        ("Maya", transparency("0,0,0", 1.0), [0.0; 3]),
        ("Maya", transparency("0.8,0.4,0.2", 1.0), [0.8, 0.4, 0.2]),
        ("3ds Max", transparency("1,1,1", 0.6), [0.6; 3]),
        ("3ds Max", transparency("1,1,1", 1.0), [0.0; 3]),
        ("3ds Max", transparency("1,1,1", 1.0) + "\nP: \"Opacity\", \"double\", \"Number\", \"\",0.5", [0.5; 3]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.fbx", sheet(program, &material, "", ""));
        assert_near(shadow(&sandbox, "a.fbx", "", "").middle(), expected, 0.01);
    }
}

#[test]
fn a_grey_map_is_transparency_in_maya_and_opacity_elsewhere_unless_it_is_the_colour() {
    let texture = "Texture: 4, \"Texture::mask\", \"\" {\nRelativeFilename: \"D:\\art\\Mask.png\"\n}";
    let (masked, colored) = ("C: \"OP\",4,3, \"TransparentColor\"", "\nC: \"OP\",4,3, \"DiffuseColor\"");
    for (program, more, expected) in [("Maya", "", 0.2), ("3ds Max", "", 0.8), ("3ds Max", colored, 0.0)] {
        let sandbox = Sandbox::new();
        png(&sandbox, "mask.png", &[[51, 51, 51, 255]]);
        sandbox.write("a.fbx", sheet(program, "", texture, &format!("{masked}{more}")));
        assert_near(shadow(&sandbox, "a.fbx", "", "").middle(), [expected; 3], 0.01);
    }
}

#[test]
fn a_take_moves_a_node_and_collision_hulls_are_left_out() {
    let objects = r#"Model: 5, "Model::UCX_sheet", "Mesh" { }
    AnimationStack: 6, "AnimStack::rise", "" { }
    AnimationLayer: 7, "AnimLayer::base", "" { }
    AnimationCurveNode: 8, "AnimCurveNode::T", "" { }
    AnimationCurve: 9, "AnimCurve::", "" {
        KeyTime: *2 { a: 0,46186158000 }
        KeyValueFloat: *2 { a: 100,300 }
        KeyAttrFlags: *1 { a: 4 }
        KeyAttrDataFloat: *4 { a: 0,0,0,0 }
        KeyAttrRefCount: *1 { a: 2 }
    }"#;
    let connections = "C: \"OO\",5,0\nC: \"OO\",1,5\nC: \"OO\",7,6\nC: \"OO\",8,7\nC: \"OP\",8,2, \"Lcl Translation\"\nC: \"OP\",9,8, \"d|Z\"";
    let (sandbox, text) = (Sandbox::new(), sheet("Maya", "", objects, connections));
    sandbox.write("a.fbx", &text);
    assert_bounds(&info(&sandbox, "a.fbx", &[]), [[-1.0, 1.0, -1.0], [1.0, 1.0, 1.0]]);
    assert_bounds(&info(&sandbox, "a.fbx", &["--at=0.25", "--clip=rise"]), [[-1.0, 1.5, -1.0], [1.0, 1.5, 1.0]]);
    sandbox.write("a.fbx", &text[..text.len() / 2]);
    sandbox.refuses(&["info", "a.fbx"], &["a.fbx", "cut off"]);
}

fn from_blender(objects: &str, connections: &str) -> String {
    let creator = "FBXVersion: 7500\nCreator: \"Blender (stable FBX IO) - 4.2.0 - 5.12.3\"";
    sheet("Blender", "", objects, connections).replace("FBXVersion: 7500", creator)
}

#[test]
fn blender_s_lamp_spreads_its_watts_over_the_sphere() {
    // Blender writes 100 W as 10000. Its own glTF has 100/4π candela.
    let lamp = "Model: 5, \"Model::lamp\", \"Light\" { }\nNodeAttribute: 6, \"NodeAttribute::lamp\", \"Light\" { Properties70: {\n\
        P: \"Intensity\", \"Number\", \"\", \"A\",10000\nP: \"CastLight\", \"bool\", \"\", \"\",1\n} }";
    let sandbox = Sandbox::new();
    sandbox.write("a.fbx", from_blender(lamp, "C: \"OO\",5,0\nC: \"OO\",6,5"));
    let candela = info(&sandbox, "a.fbx", &[])["light_details"][0]["intensity"].as_f64().unwrap();
    assert!((candela - 7.9577).abs() < 1e-3, "{candela}");
}

#[test]
fn blender_s_mapping_scales_then_turns_then_moves() {
    // The lookup is at 0.5 + 0.5 u, or at 0.5 − 0.5 v after a quarter turn. The pixel has u = 3/16 and v = 13/16.
    for (turn, passed) in [("0", 0.4), ("-1.5707963", 0.8)] {
        let vector = |name: &str, value: &str| format!("P: \"{name}\", \"Vector\", \"\", \"A\",{value}\n");
        let mapping = vector("Translation", "0.5,0,0")
            + &vector("Scaling", "2,2,1")
            + &vector("Rotation", &format!("0,0,{turn}"));
        let texture = format!(
            "Texture: 4, \"Texture::mask\", \"\" {{\nRelativeFilename: \"mask.png\"\nProperties70: {{\n{mapping}}}\n}}"
        );
        let sandbox = Sandbox::new();
        png(&sandbox, "mask.png", &[51, 102, 153, 204].map(|alpha| [[0, 0, 0, alpha]; 8]).concat());
        sandbox.write("a.fbx", from_blender(&texture, "C: \"OP\",4,3, \"TransparencyFactor\""));
        assert_near(shadow(&sandbox, "a.fbx", "", "").pixel(5, 5), [passed; 3], 0.01);
    }
}

#[test]
fn textures_are_found_in_the_layouts_of_asset_packs() {
    let texture = "Texture: 4, \"Texture::mask\", \"\" {\nRelativeFilename: \"D:\\art\\mask.png\"\n}";
    for folder in ["Models/a.fbm", "Models/tex", "Textures"] {
        let sandbox = Sandbox::new();
        png(&sandbox, &format!("{folder}/mask.png"), &[[0, 0, 0, 102]]);
        sandbox.write("Models/a.fbx", sheet("3ds Max", "", texture, "C: \"OP\",4,3, \"TransparentColor\""));
        assert_near(shadow(&sandbox, "Models/a.fbx", "", "").middle(), [0.6; 3], 0.01);
    }
}
