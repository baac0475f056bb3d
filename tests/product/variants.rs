//! `shadowref variants`.

use crate::sandbox::{NOON, Sandbox, shipped};
use serde_json::json;

const FOREST: &str = "Forest.shadervariants";
const LOST: &str = "FOG_LINEAR LIGHTMAP_ON _MAIN_LIGHT_SHADOWS _SHADOWS_SOFT";

fn with_forest() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(FOREST, std::fs::read(shipped("examples/urp").join(FOREST)).unwrap());
    sandbox
}

#[test]
fn a_request_that_no_variant_fits_gets_the_one_without_keywords() {
    let sandbox = with_forest();
    let result = sandbox.ok(&["variants", FOREST, "--keywords", LOST, "--json"]).json();
    assert_eq!(result["selected"], json!([]));
    assert_eq!(result["missing"], json!(LOST.split(' ').collect::<Vec<_>>()));

    let strict = sandbox.run(&["variants", FOREST, "--keywords", LOST, "--strict"]);
    assert_eq!(strict.status, 1);
    for words in ["the no-keyword variant", "no sun shadow", "holds FOG_EXP2", &format!("- keywords: {LOST}\n")] {
        assert!(strict.stdout.contains(words), "{words} in {}", strict.stdout);
    }
    let undrawn = sandbox.ok(&["variants", FOREST, "--keywords", "", "--pass-type", "Meta", "--json"]).json();
    assert_eq!(undrawn["selected"], json!(null));
}

#[test]
fn a_file_of_requests_fails_on_any_fallback() {
    let sandbox = with_forest();
    let exact = std::fs::read_to_string(shipped("examples/urp/requests.txt")).unwrap();
    let check = ["variants", FOREST, "--requests", "requests.txt", "--strict"];
    sandbox.write("requests.txt", format!("\u{feff}{}", exact.replace('\n', "\r\n")));
    sandbox.ok(&check);
    sandbox.write("requests.txt", format!("{exact}pass=8 _ALPHATEST_ON\n"));
    let run = sandbox.run(&check);
    assert!(
        run.status == 1 && run.stdout.contains("requests.txt:5") && run.stdout.contains("whole cards cast"),
        "{run:?}"
    );
    sandbox.write("requests.txt", "A\nB=C\n");
    sandbox.refuses(&check, &["requests.txt:2", "`B=C`"]);
}

#[test]
fn shaders_are_told_apart_by_guid_and_file_id() {
    let sandbox = Sandbox::new();
    let shader = |file_id: i64, guid: &str, keywords: &str| {
        let variant = format!("      - keywords: {keywords}\n        passType: 0\n");
        format!("  - first: {{fileID: {file_id}, guid: {guid}, type: 0}}\n    second:\n      variants:\n{variant}")
    };
    let built_in = "0000000000000000f000000000000000";
    sandbox.write(
        "c",
        [shader(46, built_in, "A"), shader(-7, built_in, "B"), shader(1, "4600ab", "C"), shader(46, built_in, "A")]
            .concat(),
    );
    let listing = sandbox.ok(&["variants", "c"]).stdout;
    assert!(listing.contains("pass type 0 (Normal)") && listing.contains("Shaders: 3. Variants: 3."), "{listing}");
    for (name, selected) in [("46", "A"), ("-7", "B"), (&format!("{built_in}:-7"), "B"), ("4600AB", "C")] {
        let result = sandbox.ok(&["variants", "c", "--keywords", "A B C", "--shader", name, "--json"]).json();
        assert_eq!(result["selected"], json!([selected]));
    }
    sandbox.refuses(&["variants", "c", "--keywords", "A"], &["3 shaders", "--shader"]);
    sandbox.refuses(&["variants", "c", "--keywords", "A", "--shader", built_in], &["2 shaders", ":46", ":-7"]);
}

/// A card cut out down to its left half hangs over the floor, under a hard sun.
#[test]
fn a_lost_keyword_becomes_an_image_and_a_score() {
    let sandbox = with_forest();
    let half = image::RgbaImage::from_fn(64, 1, |x, _| image::Rgba([0, 0, 0, if x < 32 { 255 } else { 0 }]));
    half.save(sandbox.path("half.png")).unwrap();
    let camera = "[camera]\nposition = [0, 1, 0]\nlook_at = [0, 0, 0]\nup = [0, 0, -1]\nfov = 150\nsize = [48, 48]\n";
    let card = "[material.card]\ntexture = \"half.png\"\nwrap = \"clamp\"\nalpha_cutoff = 0.5\n\
        [[object]]\nshape = \"quad\"\nmaterial = \"card\"\nscale = 6\nposition = [0, 2, 0]\n";
    sandbox.write("card.toml", format!("format = 1\n{camera}{NOON}{card}[[object]]\nshape = \"quad\"\nscale = 12\n"));
    for request in ["_MAIN_LIGHT_SHADOWS", "_ALPHATEST_ON pass=8"] {
        let flags = ["variants", FOREST, "--keywords", request, "--scene", "card.toml", "--spp", "4", "--json"];
        let damage = &sandbox.ok(&flags).json()["damage"];
        // Either loss gets an area as large as the true shadow wholly wrong.
        let [requested, selected] = ["requested_error", "selected_error"].map(|key| damage[key].as_f64().unwrap());
        assert!(selected > 0.7 && requested < selected / 2.0, "{request}: {damage}");
        assert!(sandbox.text("shadowref-out/report.html").contains("urp:shadows="));
        assert!(sandbox.path("shadowref-out/reference.exr").is_file());
    }
}
