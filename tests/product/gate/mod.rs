//! `shadowref check`: it passes what is unchanged, and nothing by accident.

mod edits;
mod levels;

use crate::render::{attribute, penumbra};
use crate::sandbox::{FLOOR, NOON, Run, Sandbox, files_under, shipped};
use std::collections::BTreeMap;

/// A 2 m pane over the middle of the floor, whose shadow is exactly (0.8, 0.4, 0.2).
fn pane() -> String {
    let material = "[material.pane]\ntransmission = 1\nior = 1\ncolor = [0.8, 0.4, 0.2]\n";
    format!(
        "{FLOOR}{NOON}{material}[[object]]\nshape = \"quad\"\nmaterial = \"pane\"\nscale = 2\nposition = [0, 1, 0]\n"
    )
}

fn case(name: &str, keys: &str) -> String {
    format!("[[case]]\nname = '{name}'\nscene = 'scene.toml'\nspp = 16\n{keys}\n")
}

struct Suite(Sandbox);

impl Suite {
    fn new(scene: &str, cases: &str) -> Self {
        let suite = Self(Sandbox::new());
        suite.0.write("gate/scene.toml", scene);
        suite.set(cases);
        suite
    }

    fn blessed(scene: &str, cases: &str) -> Self {
        let suite = Self::new(scene, cases);
        suite.passes("--bless");
        suite
    }

    fn set(&self, cases: &str) {
        self.0.write("gate/suite.toml", format!("format = 1\n{cases}"));
    }

    /// The run, and the `type` of each JUnit `<failure>` or, as "error", `<error>`.
    fn check(&self, flags: &str) -> (Run, Vec<String>) {
        let _ = std::fs::remove_file(self.0.path("junit.xml"));
        let command = format!("check gate/suite.toml --junit junit.xml {flags}");
        let run = self.0.run(&command.split_whitespace().collect::<Vec<_>>());
        let Ok(xml) = std::fs::read_to_string(self.0.path("junit.xml")) else { return (run, Vec::new()) };
        let document = roxmltree::Document::parse(&xml).unwrap();
        let kinds = document.descendants().filter_map(|node| match node.tag_name().name() {
            "failure" => node.attribute("type"),
            tag => ["error", "skipped"].into_iter().find(|other| *other == tag),
        });
        (run, kinds.map(str::to_owned).collect())
    }

    #[track_caller]
    fn passes(&self, flags: &str) -> Run {
        let (run, kinds) = self.check(flags);
        assert_eq!((run.status, kinds), (0, vec![]), "{}{}", run.stdout, run.stderr);
        run
    }

    #[track_caller]
    fn fails(&self, kind: &str, words: &[&str]) {
        let (run, kinds) = self.check("");
        assert_eq!((run.status, kinds), (1, vec![kind.to_owned()]), "{}{}", run.stdout, run.stderr);
        assert!(words.iter().all(|word| run.stdout.contains(word)), "{words:?} in {}", run.stdout);
    }

    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = std::fs::read_dir(self.0.path("gate")).unwrap().map(Result::unwrap);
        let files =
            entries.map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap()));
        files.filter(|(name, _)| !name.ends_with(".toml")).collect()
    }

    fn replace_bytes(&self, name: &str, old: &str, new: &str) {
        let mut bytes = self.files().remove(name).unwrap();
        let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
        bytes[at..][..old.len()].copy_from_slice(new.as_bytes());
        self.0.write(&format!("gate/{name}"), bytes);
    }

    /// Lets an edited file pass for one that another release wrote.
    fn drop_checksum(&self, name: &str) {
        self.replace_bytes(name, "shadowref.checksum", "somebodys.checksum");
    }

    fn references(&self) -> Vec<String> {
        self.files().into_keys().filter(|name| name.ends_with(".reference.exr")).collect()
    }

    /// The true shadow of [`pane`] at 256×256, with each pixel put through `edit`.
    fn capture(&self, name: &str, edit: impl Fn(usize, usize, [f32; 3]) -> [f32; 3] + Sync) {
        let shadow = |x, y| if (64..192).contains(&x) && (64..192).contains(&y) { [0.8, 0.4, 0.2] } else { [1.0; 3] };
        let path = self.0.path(&format!("gate/{name}"));
        exr::prelude::write_rgb_file(path, 256, 256, |x, y| <(f32, f32, f32)>::from(edit(x, y, shadow(x, y)))).unwrap();
    }

    fn of_capture(keys: &str) -> Self {
        let keys = format!("image = 'shot.exr'\nsize = [256, 256]\n{keys}");
        let suite = Self::new(&pane(), &case("engine", &keys).replace("spp = 16", "spp = 4"));
        suite.capture("shot.exr", |_, _, rgb| rgb);
        suite.passes("--bless");
        suite
    }
}

#[test]
fn the_shipped_suite_passes() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["check", shipped("reference_images/suite.toml").to_str().unwrap()]);
    let bytes: u64 = files_under(&shipped("reference_images")).iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!(bytes < 2 << 20, "{bytes} bytes would weigh on the crate");
}

#[test]
fn a_blessed_suite_passes_on_any_thread_count_and_in_any_spelling() {
    let cases = case("fake", "method = 'colored'\nmax_error = 0.1") + &case("true", "method = 'reference'");
    let suite = Suite::blessed(&pane(), &cases);
    assert_eq!(suite.references().len(), 1, "cases share a reference");
    let stored = suite.files();
    suite.passes("--bless");
    suite.0.write("gate/moved.toml", format!("\u{feff}# Saved on Windows\n{}", pane()).replace('\n', "\r\n"));
    suite.set(&cases.replace("scene.toml", "moved.toml").replace('\n', "\r\n"));
    assert!(suite.passes("--threads 1").stdout.contains("2 passed"));
    suite.passes("--threads 5");
    assert!(suite.files() == stored && !suite.0.path("shadowref-out").exists());
}

#[test]
fn what_checks_nothing_fails() {
    Suite::new(&pane(), &case("new", "method = 'colored'")).fails("never-blessed", &["new", "never blessed"]);
    let empty = Suite::new(&pane(), "");
    empty.fails("empty-suite", &["no [[case]]"]);
    assert_eq!(empty.check("--bless").0.status, 1);
}

#[test]
fn blessing_does_not_excuse_a_case_over_its_max_error() {
    let suite = Suite::new(&pane(), &case("grey", "method = 'transmittance'\nmax_error = 0.1"));
    assert!(suite.passes("--bless").stderr.contains("max_error"));
    suite.fails("over-max-error", &["grey", "max_error of 0.1", "pixels at (4, 4)"]);
}

#[test]
fn a_changed_method_fails_and_leaves_a_report_until_it_is_mended() {
    let suite = Suite::blessed(&pane(), &case("glass", "method = 'colored'"));
    suite.set(&case("glass", "method = 'opaque'"));
    suite.fails("drifted", &["glass", "6x6 pixels", "with `colored`", "failures.html"]);
    let report = suite.0.text("shadowref-out/failures.html");
    assert!(["Blessed", "Present", "Error"].iter().all(|caption| report.contains(&format!("<img alt=\"{caption}"))));
    suite.set(&case("glass", "method = 'colored'"));
    suite.passes("");
    assert!(!suite.0.path("shadowref-out/failures.html").exists());
}

#[test]
fn a_changed_scene_or_setting_is_stale_until_it_is_blessed() {
    let cases = case("glass", "method = 'colored'");
    let suite = Suite::blessed(&pane(), &cases);
    suite.set(&cases.replace("16", "32"));
    suite.fails("stale", &["spp 16", "spp 32"]);
    suite.set(&cases);
    suite.0.write("gate/scene.toml", pane().replace("[0.8, 0.4, 0.2]", "{ spectrum = 'tint.csv' }"));
    suite.0.write("gate/tint.csv", "400,0.2\n700,0.8\n");
    suite.fails("stale", &["scene has changed"]);
    let old = suite.references();
    suite.passes("--bless");
    suite.passes("");
    assert!(suite.references().len() == 1 && suite.references() != old);
    suite.0.write("gate/tint.csv", "400,0.2\n700,0.81\n");
    suite.fails("stale", &["scene has changed"]);
}

/// A suite that a release blessed which read the files of [`pane`] as a much darker pane.
fn blessed_by_another_importer(cases: &str) -> Suite {
    let source_hash = |suite: &Suite| attribute(&suite.0, "gate/glass.blessed.exr", "source_hash");
    let bless = |scene: &str| {
        let suite = Suite::new(scene, &cases.replace("spp = 16", "spp = 4\nsize = [256, 256]"));
        suite.capture("shot.exr", |_, _, rgb| rgb);
        suite.passes("--bless");
        suite
    };
    let (suite, wanted) = (bless(&pane().replace("0.8, 0.4", "0.1, 0.1")), source_hash(&bless(&pane())));
    suite.replace_bytes("glass.blessed.exr", &source_hash(&suite), &wanted);
    suite.drop_checksum("glass.blessed.exr");
    suite.0.write("gate/scene.toml", pane().replace('\n', "\r\n"));
    suite
}

#[test]
fn a_case_whose_unchanged_files_are_read_differently_is_renewed() {
    let suite = blessed_by_another_importer(&case("glass", "method = 'colored'\nmax_error = 0.1"));
    let (stored, cases) = (suite.files(), suite.0.text("gate/suite.toml"));
    assert!(suite.passes("").stderr.contains("glass: renewed") && suite.files() == stored);
    suite.0.write("gate/suite.toml", cases.replace("colored", "opaque"));
    suite.fails("over-max-error", &["drifted from"]);
    suite.0.write("gate/suite.toml", cases);
    suite.0.write("gate/scene.toml", pane().replace("0.8, 0.4", "0.7, 0.4"));
    suite.fails("stale", &["scene has changed"]);
    suite.0.write("gate/scene.toml", pane());
    suite.passes("--bless");
    assert!(!suite.passes("").stderr.contains("renewed"));
}

#[test]
fn a_renewed_capture_is_still_held_to_its_blessed_image() {
    let suite = blessed_by_another_importer(&case("glass", "image = 'shot.exr'\nmax_error = 0.1"));
    assert!(suite.passes("").stderr.contains("glass: renewed"));
    suite.capture("shot.exr", |x, y, rgb| if x / 3 == 70 && y / 3 == 10 { [0.7; 3] } else { rgb });
    suite.fails("drifted", &["3x3 pixels at (210, 30)"]);
}

#[test]
fn a_reference_is_reused_while_it_holds_and_a_damaged_file_fails() {
    let suite = Suite::blessed(&pane(), &case("glass", "method = 'colored'"));
    let reference = format!("gate/{}", suite.references()[0]);
    let file = std::fs::File::options().write(true).open(suite.0.path(&reference)).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    drop(file);
    suite.passes("--bless");
    assert_eq!(suite.0.path(&reference).metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    for name in [&reference, "gate/glass.blessed.exr"] {
        suite.0.write(name, "version https://git-lfs.github.com/spec/v1");
        suite.fails("damaged", &[name.trim_start_matches("gate/")]);
        suite.passes("--bless");
    }
    suite.passes("");
}

#[test]
fn a_bless_that_fails_changes_nothing() {
    let suite = Suite::blessed(&pane(), &case("glass", "method = 'colored'"));
    let before = suite.files();
    suite.set(&(case("glass", "method = 'none'\nsize = [8, 8]") + &case("lost", "image = 'absent.exr'")));
    suite.0.refuses(&["check", "gate/suite.toml", "--bless"], &["nothing was blessed", "`lost`", "absent.exr"]);
    assert!(suite.files() == before);
}

#[test]
fn a_file_that_cannot_be_replaced_stops_a_bless_before_the_first_is() {
    let suite = Suite::new(&pane(), &(case("one", "method = 'none'") + &case("two", "method = 'opaque'")));
    suite.0.write("gate/two.blessed.exr/in-the-way.toml", "");
    suite.0.refuses(&["check", "gate/suite.toml", "--bless"], &["two.blessed.exr"]);
    assert!(files_under(&suite.0.path("gate")).iter().all(|path| path.extension().unwrap() == "toml"));
}

#[test]
fn a_capture_fails_on_nan_a_hue_shift_or_a_small_patch() {
    let suite = Suite::of_capture("max_error = 0.2");
    suite.passes("");
    suite.capture("shot.exr", |x, y, rgb| if (x, y) == (9, 7) { [f32::NAN; 3] } else { rgb });
    suite.fails("damaged", &["NaN", "(9, 7)"]);
    suite.capture("shot.exr", |_, _, [r, g, b]| if r < 1.0 { [r - 0.0143, g + 0.00425, b] } else { [r, g, b] });
    suite.fails("drifted", &["by 0.0143 overall"]);
    suite.capture("shot.exr", |x, y, rgb| if x / 3 == 70 && y / 3 == 10 { [0.7; 3] } else { rgb });
    suite.fails("drifted", &["by 0.3000", "3x3 pixels at (210, 30)"]);
    std::fs::remove_file(suite.0.path("gate/shot.exr")).unwrap();
    let (run, kinds) = suite.check("");
    assert_eq!((run.status, kinds), (2, vec!["error".to_owned()]));
}

#[test]
fn three_captures_are_divided_into_a_pass() {
    let keys = "image = 'on.exr'\nunshadowed = 'off.exr'\nunlit = 'dark.exr'\nsize = [256, 256]\nmax_error = 0.05";
    let suite = Suite::new(&pane(), &case("engine", keys));
    for (flags, ambient) in [("--bless", 0.1), ("", 0.3)] {
        suite.capture("on.exr", |_, _, rgb| rgb.map(|share| ambient + 0.5 * share));
        suite.capture("off.exr", |_, _, _| [ambient + 0.5; 3]);
        suite.capture("dark.exr", |_, _, _| [ambient; 3]);
        suite.passes(flags);
    }
}

#[test]
fn a_region_and_receivers_narrow_what_is_judged() {
    let suite = Suite::of_capture("region = [0, 0, 128, 256]\nreceivers = ['floor']");
    suite.capture("shot.exr", |x, _, rgb| if x >= 128 { [0.0; 3] } else { rgb });
    suite.passes("");
    suite.capture("shot.exr", |x, _, rgb| if x >= 127 { [0.0; 3] } else { rgb });
    suite.fails("drifted", &[]);
    suite.set(&suite.0.text("gate/suite.toml").replace("format = 1", "").replace("'floor'", "'flor'"));
    suite.0.refuses(&["check", "gate/suite.toml"], &["did you mean `floor`"]);
}

#[test]
fn a_release_that_differs_only_in_its_noise_passes() {
    use exr::prelude::WritableImage;
    let suite = Suite::blessed(&penumbra(), &case("true", "method = 'reference'\nsize = [64, 64]\nmax_error = 0.001"));
    for seed in 1..=4 {
        let other = Sandbox::new().render(&penumbra(), &format!("--pass shadow --spp 16 --size 64x64 --seed {seed}"));
        for name in suite.files().keys() {
            if seed == 1 {
                suite.drop_checksum(name);
            }
            let path = suite.0.path(&format!("gate/{name}"));
            let mut image = exr::prelude::read_first_flat_layer_from_file(&path).unwrap();
            for channel in &mut image.layer_data.channel_data.list {
                channel.sample_data = exr::image::FlatSamples::F32(other.channels[&channel.name.to_string()].clone());
            }
            image.write().to_file(&path).unwrap();
        }
        suite.passes("");
    }
}

#[test]
fn a_reference_may_come_from_a_farm() {
    let suite = Suite::new(&pane(), &case("glass", "method = 'colored'\nreference = 'farm.exr'\nmax_error = 0.1"));
    let run = |command: &str| suite.0.ok(&command.split(' ').collect::<Vec<_>>());
    run("render gate/scene.toml --pass shadow --spp 16 --shard 1/2 -o 1.exr");
    run("render gate/scene.toml --pass shadow --spp 16 --shard 2/2 -o 2.exr");
    run("merge 1.exr 2.exr -o gate/farm.exr");
    suite.passes("--bless");
    suite.passes("");
    assert!(suite.references().is_empty());
    run("render gate/scene.toml --spp 2 -o gate/farm.exr");
    suite.fails("damaged", &["farm.exr", "pass is beauty"]);
}

#[test]
fn cases_are_selected_by_name() {
    let suite = Suite::new(&pane(), &(case("one", "method = 'none'") + &case("two", "method = 'opaque'")));
    suite.passes("--bless --case two");
    suite.passes("--case two");
    suite.fails("never-blessed", &["1 passed, 1 failed"]);
    suite.0.refuses(&["check", "gate/suite.toml", "--case", "too"], &["did you mean `two`"]);
}

#[test]
fn any_name_stays_text_and_its_files_stay_beside_the_suite() {
    let names = ["<i>x & \"y\"", "../up", "..\\up", "=1+1 ü"];
    let cases = |method: &str| names.map(|name| case(name, &format!("method = '{method}'"))).concat();
    let suite = Suite::blessed(&pane(), &cases("colored"));
    assert_eq!(suite.files().len(), names.len() + 1);
    suite.set(&cases("none"));
    assert_eq!(suite.check("").1, ["drifted"; 4]);
    let xml = suite.0.text("junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    assert!(cases.map(|node| node.attribute("name").unwrap()).eq(names));
    assert!(!suite.0.text("shadowref-out/failures.html").contains("<i>"));
}

#[test]
fn a_bad_suite_is_refused_with_its_line() {
    let good = case("a", "method = 'none'");
    let faults = [
        ("metod = 'none'", "did you mean `method`"),
        ("method = 'opaqe'", "did you mean `opaque`"),
        ("", "either `method`"),
        ("method = 'none'\nimage = 'x.png'", "either `method`"),
        ("image = 'x.png'\nunlit = 'y.png'", "needs `unshadowed`"),
        ("method = 'none'\nmax_error = nan", "`max_error`"),
        ("method = 'none'\nsize = [0, 4]", "no pixels"),
        ("method = 'none'\nregion = [1, 2]", "a region is"),
    ];
    for (keys, words) in faults {
        Suite::new(&pane(), &case("a", keys)).0.refuses(&["check", "gate/suite.toml"], &["suite.toml:", words]);
    }
    let twins = Suite::new(&pane(), &(good.clone() + &good.replace("'a'", "'A'")));
    twins.0.refuses(&["check", "gate/suite.toml"], &["suite.toml:7", "two cases"]);
}

#[test]
fn a_case_takes_a_view_a_sun_and_a_time() {
    let walk = "[[view]]\nname = 'walk'\northo_height = 1\npath = [\
        { at = 0, position = [0, 0.01, 0], look_at = [0, 0, 0] }, { at = 1, position = [3, 0.01, 0], look_at = [3, 0, 0] }]";
    let keys = "method = 'none'\nmax_error = 0.01\ncamera = 'walk'\nat = 1";
    // Only at the end of the walk, under the scene's own sun, is there no shadow for `none` to miss.
    let suite = Suite::blessed(&(pane() + walk), &case("a", keys));
    suite.passes("");
    for keys in [keys.replace("at = 1", "at = 0"), format!("{keys}\nsun = [3, -1, 0]")] {
        suite.set(&case("a", &keys));
        suite.fails("stale", &[]);
        suite.passes("--bless");
        suite.fails("over-max-error", &[]);
    }
}

#[test]
fn a_case_is_held_to_what_is_visible() {
    let keys = |method: &str| format!("method = '{method}'\nmax_visible = 0.1\nmax_worst_flip = 0.2\ndisplay = 'tv'");
    Suite::blessed(&pane(), &case("a", &keys("colored"))).passes("");
    let (run, kinds) = Suite::blessed(&pane(), &case("a", &keys("opaque"))).check("");
    assert!(run.status == 1 && kinds == ["noticeable"], "{kinds:?} {run:?}");
    assert!(run.stdout.contains("max_visible") && run.stdout.contains("max_worst_flip"), "{run:?}");
}
