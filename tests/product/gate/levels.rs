//! Suites for a level: lists, defaults, and the reports that CI reads.

use super::{Suite, case, pane};
use serde_json::Value;

fn level() -> String {
    let view = |name, y| format!("[[view]]\nname = '{name}'\nposition = [3, 4, 3]\nlook_at = [0, {y}, 0]\n");
    pane() + &view("gallery", 0) + &view("steps", -1) + &view("clouds", 90)
}

fn names(suite: &Suite, flags: &str) -> Vec<String> {
    let json: Value = serde_json::from_str(&suite.passes(&format!("--json {flags}")).stdout).unwrap();
    json["cases"].as_array().unwrap().iter().map(|case| case["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn lists_multiply_and_defaults_fill_in() {
    let suite = Suite::blessed(
        &level(),
        "[defaults]\nscene = 'scene.toml'\nspp = 4\nmethod = 'colored'\ncamera = ['gallery', 'steps']\n\
         [[case]]\nname = 'a'\nsun = [[1, -3, 0], 'turn:90']\n\
         [[case]]\nname = 'b'\ncamera = 'steps'\nsun = [1, -3, 0]\nat = [0, 1.5]\nmethod = 'opaque'",
    );
    let a = ["a/gallery/sun=1,-3,0", "a/gallery/sun=turn:90", "a/steps/sun=1,-3,0", "a/steps/sun=turn:90"];
    assert_eq!(names(&suite, ""), [&a[..], &["b/at=0", "b/at=1.5"]].concat());
    assert_eq!(names(&suite, "--case a --case b/at=0"), [&a[..], &["b/at=0"]].concat());
}

#[test]
fn each_value_of_a_list_has_its_own_capture() {
    let keys = "size = [256, 256]\nat = [0, 2]\nimage = 'shot-{at}.exr'\nmax_error = 0.05";
    let suite = Suite::new(&pane(), &case("engine", keys));
    suite.capture("shot-0.exr", |_, _, rgb| rgb);
    suite.capture("shot-2.exr", |_, _, _| [1.0; 3]);
    suite.passes("--bless");
    suite.fails("over-max-error", &["ok     engine/at=0", "FAIL   engine/at=2"]);
}

#[test]
fn a_bad_list_or_default_is_refused_with_its_line() {
    let many = format!("[{}]", "0,".repeat(1000));
    let faults = [
        (case("a", "image = 'x.png'\nat = [0, 1]"), "write {at}"),
        (case("a", "method = 'none'\ncamera = []"), "empty list"),
        (case("a", "method = 'none'\nat = [1, 1]"), "two cases"),
        (case("a", "method = 'none'\nat = ['noon']"), "`at` is a number"),
        (case("a", &format!("method = 'none'\nat = {many}\ncamera = {}", many.replace('0', "'x'"))), "more than"),
        ("[defaults]\nname = 'a'".to_owned(), "cannot have a default"),
        ("[[case]]\nname = 'a'\nmethod = 'none'".to_owned(), "no `scene`"),
    ];
    for (cases, words) in faults {
        Suite::new(&pane(), &cases).0.refuses(&["check", "gate/suite.toml"], &["suite.toml:", words]);
    }
}

#[test]
fn new_writes_a_suite_that_passes_and_refuses_what_is_worse() {
    let suite = Suite(crate::sandbox::Sandbox::new());
    suite.0.write("art/my level.toml", level());
    let command = ["new", "gate/suite", "--suite", "art/my level.toml"];
    assert!(suite.0.ok(&command).stderr.contains("`clouds` has nothing to score"));
    suite.0.refuses(&command, &["already exists"]);
    assert_eq!(names(&suite, "--bless"), ["shadow map/gallery", "shadow map/steps"]);
    suite.passes("");
    let text = suite.0.text("gate/suite.toml");
    assert!(text.contains("no_worse = true") && text.contains("\"../art/my level.toml\""), "{text}");
    suite.0.write("gate/suite.toml", text.replace("alpha-test:filter=pcf", "opaque:resolution=16"));
    assert_eq!(suite.check("--bless").1, ["worse"; 2]);
}

#[test]
fn junit_and_markdown_name_the_suite_and_keep_names_as_text() {
    let cases = |method: &str| {
        format!(
            "name = 'atrium'\n{}{}",
            case("a|<b>*c*", &format!("method = '{method}'")),
            case("d", "method = 'none'")
        )
    };
    let suite = Suite::blessed(&pane(), &cases("colored"));
    suite.set(&cases("none"));
    assert_eq!(suite.check("--markdown summary.md").1, ["drifted"]);
    let summary = suite.0.text("summary.md");
    assert!(summary.starts_with("### Shadows in atrium: 1 of 2 failed"), "{summary}");
    assert!(summary.contains(r"| a\|\<b\>\*c\* | drifted | 0.0") && summary.contains("| d | passed |"), "{summary}");

    let xml = suite.0.text("junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let tagged = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    let time = |node: roxmltree::Node| node.attribute("time").unwrap().parse::<f64>().unwrap();
    let whole = tagged("testsuite").next().unwrap();
    assert_eq!(whole.attribute("name"), Some("atrium"));
    assert!((time(whole) - tagged("testcase").map(time).sum::<f64>()).abs() < 0.002);
}
