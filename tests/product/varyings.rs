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
