use super::names::Keywords;
use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn keywords(text: &str) -> Keywords {
    text.parse().unwrap()
}

fn excerpt(pass_type: u32, variants: &[&str]) -> String {
    variants.iter().map(|keywords| format!("      - keywords: {keywords}\n        passType: {pass_type}\n")).collect()
}

fn predict(text: &str, request: &str) -> Prediction {
    Prediction::new(&VariantCollection::parse(text).unwrap(), &VariantRequest::parse(request).unwrap()).unwrap()
}

#[test]
fn the_largest_subset_wins_and_the_earliest_on_a_tie() {
    let text = excerpt(13, &["A B C", "A B E", ""]);
    for (request, selected, missing) in [
        ("A B C", "A B C", ""),
        ("A B", "", "A B"),
        ("A B C D", "A B C", "D"),
        ("A B C E", "A B C", "E"),
        ("E C B A", "A B C", "E"),
    ] {
        let prediction = predict(&text, request);
        assert_eq!(
            (prediction.selected, prediction.missing),
            (Some(keywords(selected)), keywords(missing)),
            "{request}"
        );
    }
    let reasons: Vec<String> = predict(&text, "A B C E").near_misses.into_iter().map(|miss| miss.reason).collect();
    assert!(reasons[0].contains("comes later") && reasons[1].contains("fewer"), "{reasons:?}");
    assert!(predict(&text, "A B").near_misses[0].reason.contains("holds C"));
}

#[test]
fn drawing_nothing_is_not_the_variant_without_keywords() {
    let text = excerpt(13, &["A"]);
    for (request, verdict) in [("B", MatchKind::NoMatch), ("A pass=8", MatchKind::NoPass)] {
        let prediction = predict(&text, request);
        assert_eq!((prediction.selected, prediction.verdict, prediction.warnings.len()), (None, verdict, 1));
    }
}

#[test]
fn letter_case_is_blamed_only_when_the_request_has_no_variant() {
    let text = excerpt(13, &["FOG", "Fog", ""]);
    assert_eq!(["FOG", "Fog", "fog"].map(|request| predict(&text, request).warnings.len()), [0, 0, 1]);
}

#[test]
fn lost_keywords_become_words_and_options() {
    let (sun, cascades, soft) = ("_MAIN_LIGHT_SHADOWS", "_MAIN_LIGHT_SHADOWS_CASCADE", "_SHADOWS_SOFT");
    for (pass_type, held, lost, words, options) in [
        (13, "", sun, "no sun shadow", "shadows=off"),
        (13, "", cascades, "no sun shadow", "shadows=off"),
        (13, "_ADDITIONAL_LIGHT_SHADOWS", "_MAIN_LIGHT_SHADOWS_SCREEN", "no sun shadow", "shadows=lamps"),
        (13, sun, cascades, "first cascade", "cascades=1"),
        (13, sun, soft, "hard edges", "filter=hard,depth_bias=2.5,normal_bias=2.5"),
        (13, sun, "_SHADOWS_SOFT_HIGH", "hard edges", "depth_bias=3.5"),
        (13, sun, "_ADDITIONAL_LIGHT_SHADOWS", "point or spot", "shadows=sun"),
        (13, sun, "_RECEIVE_SHADOWS_OFF", "shadows appear", "shadows=sun"),
        (8, "", "_ALPHATEST_ON", "whole cards cast", "masked=opaque"),
    ] {
        let prediction = predict(&excerpt(pass_type, &[held]), &format!("{held} {lost}"));
        assert!(
            matches!(&prediction.effects[..], [only] if only.contains(words) && only.contains(lost)),
            "{prediction}"
        );
        assert!(
            prediction.selected_method.contains(options) && !prediction.requested_method.contains(options),
            "{prediction:?}"
        );
    }
}

#[test]
fn a_request_may_be_pasted_in_many_forms() {
    for text in [
        "B, A",
        "A;B;A",
        "[\"A\", \"B\"]",
        "Keywords\tA B\r\n",
        "Shader  Universal Render Pipeline/Lit, SubShader #0\nPass  ForwardLit\nKeywords: A\n B",
        "Keyword Stage Scope Dynamic\nA\tvs fs\tGlobal\tNo\nB\tfs\tLocal\tNo\nC\tfs\tGlobal\tYes",
        "Shader Nature/Leaf, subshader 0, pass 1, stage all: variant A B not found.",
        "Compiled shader: Nature/Leaf, pass: Forward, stage: vertex, keywords A B",
    ] {
        assert_eq!(VariantRequest::parse(text).unwrap().keywords, keywords("A B"), "{text}");
    }
    let many = VariantRequest::parse_many(
        "Keywords\nA vs Global No\nB fs Local No\n\n# none\n<no keywords>\nC pass=ShadowCaster\n",
    )
    .unwrap();
    let read: Vec<_> =
        many.iter().map(|(line, request)| (*line, request.keywords.joined(), request.pass_type)).collect();
    assert_eq!(read, [(2, "A B".into(), None), (6, String::new(), None), (7, "C".into(), Some(PassType(8)))]);
}

#[test]
fn bad_collections_name_their_line() {
    let deep = format!("variants:\nkeywords: {}", "[".repeat(100_000));
    for (text, line, words) in [
        ("- keywords: A\n- keywords: B\n  passType: 0", 1, "no `passType`"),
        ("- keywords: A\n  passType: 0\n- keywords: B", 3, "no `passType`"),
        ("- keywords: A\n  passType: x", 2, "pass type `x`"),
        ("- keywords: A\n<<<<<<< HEAD\n  passType: 0", 1, "not a keyword"),
        ("m_Shaders:\n- first: {fileID: 1.5, guid: ab}", 2, "whole number"),
        ("m_Shaders:\n- first: {fileID: 1,\n  second:", 2, "YAML"),
        ("Material:\n  m_Name: Leaf", 1, "no shader variant collection"),
        ("", 1, "no shader variant collection"),
        (&deep, 2, "YAML"),
    ] {
        let error = VariantCollection::parse(text).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{error}");
    }
}

/// Keywords as the bits of a number.
fn spelled(bits: u8, separator: &str) -> String {
    (0..6).filter(|bit| bits >> bit & 1 == 1).map(|bit| format!("K{bit}")).collect::<Vec<_>>().join(separator)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_choice_ignores_order_and_layout(
        listed in prop::collection::vec(0..64u8, 1..12),
        request in 0..64u8,
        header in any::<bool>(),
        newline in prop::sample::select(vec!["\n", "\r\n", " \n\n\t"]),
    ) {
        let mut text = String::new();
        if header {
            text += "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!200 &20000000\nShaderVariantCollection:\n  m_Name: a{\n  m_Shaders:\n";
            text += "  - first: {fileID: -6465566751694194690, guid: 00000000000000001e00000000000000,\n      type: 3}\n";
            text += "    second:\n      variants:\n";
        }
        listed.iter().for_each(|&bits| text += &excerpt(13, &[&spelled(bits, "\n          ")]));
        let backwards = spelled(request, " ").rsplit(' ').collect::<Vec<_>>().join(" ");
        let prediction = predict(&text.trim_start().replace('\n', newline), &backwards);

        let expected = listed.iter().rev().filter(|&&bits| bits & !request == 0).max_by_key(|bits| bits.count_ones());
        prop_assert_eq!(prediction.selected, expected.map(|&bits| keywords(&spelled(bits, " "))));
        prop_assert_eq!(prediction.shader.guid.as_deref(), header.then_some("00000000000000001e00000000000000"));
        let fixed = text + prediction.add.as_deref().unwrap_or_default();
        prop_assert_eq!(predict(&fixed, &backwards).verdict, MatchKind::Exact);
    }

    #[test]
    fn any_text_is_read_or_refused_with_a_line(
        text in "(- |first|second|variants|keywords|passType|guid|fileID|: |: |\n|\n  |[-:,{}\\[\\]&*!'\"#|>A8é ]){0,40}",
    ) {
        if let Err(error) = VariantCollection::parse(&text) {
            prop_assert!(error.line().is_some(), "{error}");
        }
        if let Err(error) = VariantRequest::parse_many(&text) {
            prop_assert!(error.line().is_some() || error.to_string().contains("no request"), "{error}");
        }
    }
}
