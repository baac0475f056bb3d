use super::analysis::analyse;
use super::token::SourceFile;
use super::*;
use crate::error::Result;
use crate::limits;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn findings(text: &str, defines: &[&str]) -> Result<VaryingsAnalysis> {
    let options =
        VaryingsOptions { defines: defines.iter().map(ToString::to_string).collect(), ..VaryingsOptions::default() };
    analyse(SourceFile { path: "test.hlsl".into(), text: text.to_owned() }, &options)
}

fn report(text: &str, defines: &[&str]) -> StructReport {
    findings(text, defines).unwrap_or_else(|error| panic!("{error}")).tightest
}

/// Slots before, slots after and lanes of a struct with these `fields`, after `before`.
fn counts(before: &str, fields: &str, defines: &[&str]) -> [usize; 3] {
    let report = report(&format!("{before}\nstruct V {{\nfloat4 p : SV_POSITION;\n{fields}\n}};"), defines);
    [report.slots_before, report.slots_after, report.lanes]
}

#[test]
fn every_form_of_field_is_counted() {
    for (before, fields, expected) in [
        ("", "half a : TEXCOORD0; real2 b : COLOR; fixed c : NORMAL; // float4 d;\n/* float4 e;\n */", [3, 1, 4]),
        ("", "float3 a : TEXCOORD0, b : TEXCOORD1;", [2, 2, 6]),
        ("", "float2x3 m : TEXCOORD0;", [3, 2, 6]),
        ("", "row_major float2x3 m : TEXCOORD0;", [2, 2, 6]),
        ("#pragma pack_matrix(row_major)", "float2x3 m : A; column_major matrix<half, 1, 2> n : B;", [4, 2, 8]),
        ("#define N (1 + 1)\nstatic const int M = N + 1;", "float a[N][M] : TEXCOORD0;", [6, 2, 6]),
        ("typedef vector<float, 3> Ray;", "Ray a : A;", [1, 1, 3]),
        ("struct In { half a; float2 b; };", "In a[2] : A; nointerpolation In b : B;", [6, 3, 9]),
        ("", "struct { float a; } b : A; static const int c = 1; float Twice() { return 2 * b.a; }", [1, 1, 1]),
        ("struct Base { float a : A; };\nstruct More : Base { float b : B; };", "More more;", [2, 1, 2]),
        (
            "",
            "uint a : A; nointerpolation float b : B; centroid float c : C; sample float d : D; linear float e : E;",
            [5, 4, 5],
        ),
        ("", "noperspective float a : A; noperspective centroid float b : B;", [2, 2, 2]),
        (
            "",
            "float2 c : SV_ClipDistance0; FRONT_FACE_TYPE f : FRONT_FACE_SEMANTIC; uint i : sv_instanceid;",
            [0, 0, 0],
        ),
        ("#define UV(name, n) \\\r\n float2 name##UV : TEXCOORD##n;", "UV(base, 0) UV(detail,\n1)", [2, 1, 4]),
        (
            "#define A 2\n#undef A\n#define B 3",
            "#if A\nfloat a;\n#elif B * 2 == 0x6 && !defined A\nfloat2 b;\n#else\nfloat3 c;\n#endif",
            [1, 1, 2],
        ),
        ("#define ON defined(A) || defined(B)\n#define B 1", "#if ON\nfloat a;\n#endif", [1, 1, 1]),
        ("", "unsigned int2 a : A; float b : B;", [2, 2, 3]),
        ("", "SV_POSITION_QUALIFIERS float4 q : SV_POSITION;", [0, 0, 0]),
        ("#define FOG_EXP\n#define FOG UNITY_FOG_COORDS", "FOG(1)", [1, 1, 1]),
        ("#define UV(prefix, name) float2 prefix##name : A;", "UV(, uv) UV(detail, ) UV(a, b)", [3, 2, 6]),
        ("#pragma target es3.1", "#if SHADER_TARGET == 45\nfloat a;\n#endif", [1, 1, 1]),
        ("#define LIGHTMAP_ON", "DECLARE_LIGHTMAP_OR_SH(uv, sh, 1);", [1, 1, 2]),
    ] {
        assert_eq!(counts(before, fields, &[]), expected, "{fields}");
    }
}

#[test]
fn unitys_macros_follow_their_keywords() {
    let shader_graph = "#if UNITY_ANY_INSTANCING_ENABLED\nuint instanceID : CUSTOM_INSTANCE_ID;\n#endif";
    let shadow = "#ifdef REQUIRES_VERTEX_SHADOW_COORD_INTERPOLATOR\nfloat4 s : S;\n#endif";
    for (fields, define, lanes) in [
        ("UNITY_VERTEX_INPUT_INSTANCE_ID UNITY_VERTEX_OUTPUT_STEREO", "STEREO_INSTANCING_ON", 0),
        ("UNITY_VERTEX_OUTPUT_STEREO", "STEREO_INSTANCING_ON SHADER_API_GLES3", 1),
        ("UNITY_VERTEX_OUTPUT_STEREO", "STEREO_MULTIVIEW_ON", 1),
        ("UNITY_VERTEX_OUTPUT_STEREO", "UNITY_STEREO_MULTIVIEW_ENABLED", 1),
        ("DEFAULT_UNITY_VERTEX_INPUT_INSTANCE_ID DEFAULT_UNITY_VERTEX_OUTPUT_STEREO", "", 0),
        ("UNITY_INSTANCE_ID DEFAULT_UNITY_VERTEX_OUTPUT_STEREO", "STEREO_INSTANCING_ON SHADER_API_GLCORE", 2),
        ("UNITY_VERTEX_INPUT_INSTANCE_ID UNITY_VERTEX_OUTPUT_STEREO", "STEREO_INSTANCING_ON SHADER_API_VULKAN", 1),
        ("UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX", "", 0),
        ("UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX", "STEREO_INSTANCING_ON", 1),
        ("UNITY_VERTEX_INPUT_INSTANCE_ID", "PROCEDURAL_INSTANCING_ON SHADER_API_METAL", 1),
        ("uint id : INSTANCEID_SEMANTIC;", "SHADER_API_VULKAN", 1),
        (shader_graph, "", 0),
        (shader_graph, "DOTS_INSTANCING_ON", 1),
        ("DECLARE_LIGHTMAP_OR_SH(uv, sh, 1);", "", 3),
        ("DECLARE_LIGHTMAP_OR_SH(uv, sh, 1);", "LIGHTMAP_ON", 2),
        ("UNITY_FOG_COORDS(1) SHADOW_COORDS(2)", "", 0),
        ("UNITY_FOG_COORDS(1) SHADOW_COORDS(2)", "FOG_EXP2,SHADOWS_SCREEN", 5),
        ("LIGHTING_COORDS(1, 2)", "POINT SHADOWS_CUBE", 6),
        ("SHADOW_COORDS(2)", "SHADOW_COORDS(n)=half2 s : TEXCOORD##n;", 2),
        (shadow, "_MAIN_LIGHT_SHADOWS", 4),
        (shadow, "_MAIN_LIGHT_SHADOWS_CASCADE", 0),
        (shadow, "_MAIN_LIGHT_SHADOWS _RECEIVE_SHADOWS_OFF", 0),
    ] {
        assert_eq!(counts("", fields, &[define])[2], lanes, "{fields} with {define}");
    }
}

/// The expected lanes are those of the fields that GNU `cpp` expands each to.
#[test]
fn variadic_macros_expand_as_in_c() {
    let by_count = "#define THIRD(a, b, c, ...) c\n#define JOIN(a, b) a##b\n#define PICK(n) JOIN(UV_, n)
        #define UV_1(a) float2 a;\n#define UV_2(a, b) float2 a; float3 b;
        #define UVS(...) PICK(THIRD(__VA_ARGS__, 2, 1))(__VA_ARGS__)";
    for (before, fields, lanes) in [
        ("#define F(...) __VA_ARGS__", "F(float2 a, b, c;) F()", 6),
        ("#define F(type, ...) type __VA_ARGS__;", "F(float3, a, b)", 6),
        ("#define F(type, names...) type names;", "F(float3, a, b, c)", 9),
        ("#define F(first, ...) float first, ## __VA_ARGS__;", "F(a) F(b, c, d)", 4),
        ("#define F(first, ...) float first __VA_OPT__(, __VA_ARGS__);", "F(a) F(b,) F(c, d)", 4),
        ("#define F(first, ...) float first ## __VA_OPT__(x), first ## y;", "F(a) F(b, 1)", 4),
        (by_count, "UVS(a) UVS(b, c)", 7),
    ] {
        assert_eq!(counts(before, fields, &[])[2], lanes, "{before}");
    }
    let passed_on = counts("#define F(...) __VA_ARGS__", "F(F(UNITY_VERTEX_OUTPUT_STEREO))", &["STEREO_MULTIVIEW_ON"]);
    assert_eq!(passed_on, [1, 1, 1]);
}

#[test]
fn a_typedef_names_a_struct() {
    let body = "{\nfloat4 p : SV_POSITION;\n#ifndef A\nfloat3 a : A;\n#endif\nfloat b : B; }";
    let entry = "\nstruct Decoy { float4 p : SV_POSITION; };\n#pragma vertex go\nOut go() {}";
    for (text, name) in [
        (format!("typedef struct {body} Out;"), "Out"),
        (format!("typedef struct {body} First, Out;"), "First"),
        (format!("typedef struct Tag {body} Out;"), "Tag"),
        (format!("typedef struct Out {body} Out;"), "Out"),
        (format!("struct Tag {body}; typedef struct Tag Out;"), "Tag"),
        (format!("struct Tag {body}; typedef Tag Out;"), "Tag"),
        (format!("struct Tag {body};\n#define Out Tag"), "Tag"),
    ] {
        let report = report(&format!("{text}{entry}"), &[]);
        assert_eq!((report.name.as_str(), report.slots_before, report.lanes), (name, 2, 4), "{text}");
    }
    assert_eq!(counts("typedef struct { float2 a; } A; typedef struct { A a; half b; } B;", "B b[2];", &[]), [4, 2, 6]);
}

#[test]
fn out_parameters_are_varyings() {
    let structs = "#pragma vertex go\nstruct In { float4 p : POSITION; };\nstruct Out { float3 a : A; half b : B; };\n";
    for (function, name, slots) in [
        ("float4 go(In i) : SV_POSITION {}", "goOutputs", 0),
        (
            "float4 go(In i, out float2 a : A, nointerpolation out vector<half, 3> b : B) : SV_POSITION {}",
            "goOutputs",
            2,
        ),
        ("void go(In i, out Out o, out float4 p : SV_POSITION) {}", "Out", 2),
        ("Out go(In i, out float c : C) {}", "goOutputs", 3),
        (
            "void go(In i\n#ifndef A\n, out Out o\n#else\n, out float c : C\n#endif\n, out float4 p : SV_POSITION) {}",
            "Out",
            2,
        ),
        ("#ifdef A\nIn go() {}\n#else\nOut go() {}\n#endif\nOut again() { return go(); }", "Out", 2),
        (
            "#pragma geometry grow\nstruct G { float4 p : SV_POSITION; float a; };\nappdata_base go(appdata_base v) {}",
            "G",
            1,
        ),
    ] {
        let report = report(&format!("{structs}{function}"), &[]);
        assert_eq!((report.name.as_str(), report.slots_before), (name, slots), "{function}");
    }
}

#[test]
fn the_worst_combination_respects_keyword_sets() {
    let text = "#pragma multi_compile _ A B\n#pragma multi_compile LOW HIGH\n#if defined(C) && !defined(D)\n#define BOTH\n#endif
        struct V {\n#ifdef A\nfloat a;\n#endif\n#if B\nfloat b[2];\n#endif\n#ifdef BOTH\nfloat c;\n#endif\n#ifdef LOW\nfloat d;\n#endif\n};";
    let open = report(text, &[]);
    let worst = open.worst.unwrap();
    assert_eq!((open.slots_before, open.keywords), (1, vec!["LOW".to_owned()]));
    assert_eq!((worst.slots_before, worst.keywords.join(" "), worst.exhaustive), (4, "B C LOW".to_owned(), true));
    assert_eq!(report(text, &["A", "HIGH"]).worst.unwrap().keywords, ["A", "HIGH", "C"]);
}

#[test]
fn too_many_keywords_are_climbed_and_that_is_said() {
    let fields: String =
        (0..30).map(|n| format!("#if{} K{n}\nfloat f{n};\n#endif\n", ["def", "ndef"][n % 2])).collect();
    let worst = report(&format!("struct V {{\n{fields}}};"), &[]).worst.unwrap();
    assert_eq!((worst.slots_before, worst.keywords.len(), worst.exhaustive), (30, 15, false));
}

#[test]
fn a_variant_that_cannot_be_counted_is_named() {
    let found = findings("struct V {\n#ifdef A\nMYSTERY(1)\n#endif\n};", &[]).unwrap();
    assert!(found.warnings[0].contains("with A") && found.warnings[0].contains("`MYSTERY`"), "{:?}", found.warnings);
}

#[test]
fn the_struct_that_crosses_the_stages_is_chosen() {
    let input = "struct Attributes { float4 p : POSITION; float4 a[9] : TEXCOORD0; };\n";
    for (text, name, slots) in [
        ("struct Out { float4 p : SV_Position; float a : A; };", "Out", 1),
        ("struct v2f { float4 p : POSITION; float a : A; };", "v2f", 1),
        ("struct V { V2F_SHADOW_CASTER; };", "V", 0),
        (
            "struct V { float4 p : SV_POSITION; float a[2]; }; struct PackedV { float4 p : SV_POSITION; float2 a; };",
            "PackedV",
            1,
        ),
        (
            "#pragma vertex go\nstruct A { float4 p : SV_POSITION; float a; }; struct B { float4 p : SV_POSITION; };\nB go() {}",
            "B",
            0,
        ),
    ] {
        let report = report(&format!("{input}{text}"), &[]);
        assert_eq!((report.name.as_str(), report.slots_before), (name, slots));
    }
}

#[test]
fn pragmas_set_the_limit() {
    for (pragmas, limit) in [
        ("", 8),
        ("#pragma target 3.0", 10),
        ("#pragma target 5.0", 15),
        ("#pragma target es3.0", 15),
        ("#pragma require 2darray integers", 15),
        ("#pragma require interpolators32\n#pragma target 2.0", 32),
        ("#pragma target 2.0\n#pragma target 4.5 DOTS_INSTANCING_ON", 8),
        ("#pragma require interpolators10 : A", 8),
    ] {
        assert_eq!(report(&format!("{pragmas}\nstruct V {{ float a; }};"), &[]).limit.slots, limit, "{pragmas}");
    }
    let needs = [8, 9, 11, 16, 33].map(|slots| target::requirement(slots).map(|pragma| pragma[29..].to_owned()));
    assert_eq!(needs, [None, Some("10".into()), Some("15".into()), Some("32".into()), None]);
}

#[test]
fn bad_input_names_its_line() {
    let nested: String = (1..200).map(|n| format!("struct S{n} {{ S{} s; }}; ", n - 1)).collect();
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    for (text, line, words) in [
        ("struct V {\nLight a;\n};".to_owned(), 2, "unknown type `Light`"),
        ("struct V {\nMY_COORDS(1)\n};".into(), 2, "unknown macro `MY_COORDS`"),
        ("struct V {\nfloat a[COUNT];\n};".into(), 2, "unknown constant `COUNT`"),
        ("struct V {\nfloat a[0];\n};".into(), 2, "length of 0"),
        ("struct V {\nfloat a : A\nfloat b;\n};".into(), 2, "expected `;`"),
        ("struct V {\nfloat a;\nfloat a;\n};".into(), 3, "twice"),
        ("struct V {\n#if AT_LEAST(2)\nfloat a;\n#endif\n};".into(), 2, "`AT_LEAST`"),
        ("\nstruct V {\nfloat a;".into(), 2, "never closed"),
        ("\n/* struct V {};".into(), 2, "never closed"),
        ("\n#if A\nstruct V {};".into(), 2, "no #endif"),
        ("\ntypedef struct { float a; };".into(), 2, "no name"),
        ("\ntypedef struct { float a;".into(), 2, "never closed"),
        ("#pragma vertex go\nvoid go(out float a : A".into(), 2, "never closed"),
        ("#define F(a, b, ...) a\nstruct V { F(1) };".into(), 2, "2 or more"),
        (
            format!("#define D(...) __VA_ARGS__ __VA_ARGS__\nstruct V {{ {}x{} }};", "D(".repeat(40), ")".repeat(40)),
            2,
            "limit",
        ),
        ("struct V {\n#include \"Fields.hlsl\"\n};".into(), 2, "not found"),
        ("\n#endif".into(), 2, "no #if"),
        ("\nHLSLPROGRAM\nstruct V {};".into(), 2, "never ended"),
        ("#ifdef A\nstruct V {};\n#endif".into(), 2, "--define \"A\""),
        ("\nstruct V { V v; };".into(), 2, "holds itself"),
        ("struct V {\nfloat4 a[4000][4000][4000];\n};".into(), 2, "limit"),
        ("struct E {};\nstruct V { E a[4000000000]; float4 p : SV_POSITION; };".into(), 2, "limit"),
        (format!("struct S0 {{ float a; }}; {nested} struct V {{ S199 s; float4 p : SV_POSITION; }};"), 1, "deeper"),
        (format!("{doubling}struct V {{ M39 }};"), 40, "limit"),
        (format!("struct V {{ float a[{}]; }};", "(".repeat(100_000)), 1, "deeper"),
        ("#if 1\n".repeat(100_000), limits::SHADER_NESTING + 1, "deeper"),
    ] {
        let error = findings(&text, &[]).err().unwrap();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{error}");
    }
}

const MODES: [&str; 4] = ["", "nointerpolation", "centroid", "noperspective"];

/// The single lanes that `side` of an assignment names, as in `output.packed0.xy` or `asuint((float)input.f1)`.
fn lanes_named(side: &str, widths: &std::collections::HashMap<String, usize>) -> Vec<String> {
    let path = side.split_once("put.").unwrap().1.trim_end_matches([')', ';']);
    let (name, swizzle) = path.split_once('.').unwrap_or_else(|| (path, &"xyzw"[..widths[path]]));
    swizzle.chars().map(|lane| format!("{name}.{lane}")).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    /// Follows each lane through the text of the generated functions.
    #[test]
    fn random_structs_meet_the_bound_and_every_lane_comes_back(
        fields in prop::collection::vec((0..MODES.len(), prop::sample::select(vec!["float", "half", "uint"]), 1..=4usize), 1..20),
    ) {
        let text: String = fields.iter().enumerate().map(|(n, &(mode, scalar, lanes))| format!("{} {scalar}{lanes} f{n};\n", MODES[mode])).collect();
        let report = report(&format!("struct V {{\n{text}}};"), &[]);
        let mode_of = |&(mode, scalar, _): &(usize, &str, usize)| if scalar == "uint" { 1 } else { mode };
        let lanes_in = |mode| fields.iter().filter(|field| mode_of(field) == mode).map(|field| field.2).sum::<usize>();
        prop_assert_eq!(report.slots_before, fields.len());
        prop_assert_eq!(report.slots_after, (0..MODES.len()).map(|mode| lanes_in(mode).div_ceil(4)).sum::<usize>());

        let own = fields.iter().enumerate().map(|(n, field)| (format!("f{n}"), field.2));
        let widths = own.chain(report.after.iter().enumerate().map(|(n, row)| (format!("packed{n}"), row.lanes.len()))).collect();
        let mut held = std::collections::HashMap::new();
        for (to, from) in report.hlsl.lines().filter(|line| line.contains("input.")).filter_map(|line| line.split_once(" = ")) {
            let (to, from) = (lanes_named(to, &widths), lanes_named(from, &widths));
            prop_assert_eq!(to.len(), from.len());
            for (to, from) in to.into_iter().zip(from) {
                prop_assert!(held.insert(to, from).is_none());
            }
        }
        for (n, field) in fields.iter().enumerate() {
            for lane in lanes_named(&format!("input.f{n}"), &widths) {
                prop_assert_eq!(&held[&held[&lane]], &lane);
                let slot = held[&lane].split('.').next().unwrap();
                let declaration = report.hlsl.lines().find(|line| line.contains(&format!(" {slot} :"))).unwrap();
                prop_assert_eq!(MODES.iter().rposition(|mode| declaration.contains(mode)), Some(mode_of(field)));
            }
        }
    }

    #[test]
    fn any_text_is_counted_or_refused_with_a_line(
        body in "(\n#if |\n#else\n|\n#endif\n|\n#define |struct |typedef |typedef struct |\n#define A\\(\\.\\.\\.\\) |__VA_ARGS__|__VA_OPT__|\n#pragma vertex V\n|out |const int |float3 |defined|matrix|[AV] |[AV] |##|/\\*|\\*/|[-(){}<>\\[\\];;:,=?2\"\\\\é\n]){0,30}",
    ) {
        for text in [format!("{body}\nstruct W {{ A a; V b[A]; }};"), format!("struct W {{ {body} }};")] {
            if let Err(error) = findings(&text, &[]) {
                prop_assert!(error.line().is_some() || error.to_string().contains("no struct"), "{error}");
            }
        }
    }
}
