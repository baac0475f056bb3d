//! `compare`: scores, ranks, costs and files.

use crate::sandbox::{Exr, FLOOR, NOON, Run, Sandbox, assert_near, files_under, shipped};
use serde_json::Value;

/// The floor under a hard noon sun and a 2 m sheet, 1 m up, whose material has `keys`.
pub fn sheet(keys: &str) -> String {
    let sheet = "[[object]]\nshape = \"quad\"\nmaterial = \"sheet\"\nscale = 2\nposition = [0, 1, 0]\n";
    format!("{FLOOR}{NOON}[material.sheet]\n{keys}\n{sheet}")
}

pub const AMBER: &str = "transmission = 1\nior = 1\ncolor = [0.8, 0.4, 0.1]";
pub const HALF: &str = "color = 0\nalpha = 0.5";

pub fn command<'a>(name: &'a str, flags: &'a str) -> Vec<&'a str> {
    [name, "scene.toml"].into_iter().chain(flags.split_whitespace()).collect()
}

/// Compares on `scene`, and returns `metrics.json`.
#[track_caller]
pub fn compare(sandbox: &Sandbox, scene: &str, flags: &str) -> Value {
    sandbox.write("scene.toml", scene);
    sandbox.ok(&command("compare", flags));
    serde_json::from_str(&sandbox.text("shadowref-out/metrics.json")).unwrap()
}

pub fn methods(record: &Value) -> &[Value] {
    record["methods"].as_array().unwrap()
}

#[track_caller]
pub fn named<'a>(record: &'a Value, name: &str) -> &'a Value {
    methods(record).iter().find(|method| method["name"] == name).unwrap()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_default_comparison_ranks_colour_first_on_a_tinted_pane_and_writes_every_file() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet(AMBER));
    let table = sandbox.ok(&command("compare", "--size 32x32")).stdout;
    let record: Value = serde_json::from_str(&sandbox.text("shadowref-out/metrics.json")).unwrap();

    let errors: Vec<_> = methods(&record).iter().map(|method| number(&method["error"])).collect();
    assert!(errors.is_sorted(), "{errors:?}");
    let error = |name| number(&named(&record, name)["error"]);
    assert!(["none", "opaque", "transmittance"].iter().all(|name| error(name) > 5.0 * error("colored")), "{table}");
    // A quarter of the view is in shadow, and `none` misses it by (0.2, 0.6, 0.9).
    let rmse = (0.25 * (0.04 + 0.36 + 0.81) / 3.0f64).sqrt();
    assert!((number(&named(&record, "none")["rmse"]) - rmse).abs() < 0.005);
    assert!(number(&record["views"][0]["noise"]) <= 0.01);

    for (line, method) in table.lines().skip(1).zip(methods(&record)) {
        assert_eq!(line.split_whitespace().nth(1), method["name"].as_str(), "{table}");
        for kind in ["shadow", "beauty", "error"] {
            let file = format!("shadowref-out/{}.{kind}.png", method["pictures"].as_str().unwrap());
            assert_eq!(image::image_dimensions(sandbox.path(&file)).unwrap(), (32, 32));
        }
    }
    assert_near(Exr::read(&sandbox.path("shadowref-out/reference.exr")).middle(), [0.8, 0.4, 0.1], 0.01);
    assert!(table.contains("noise floor") && sandbox.text("shadowref-out/report.html").contains("Noise floor"));
}

#[test]
fn all_is_every_method_and_preset_and_reference_variants_are_methods() {
    let flags = "--method all --method none --method Reference:spectral=false --method reference --spp 2";
    let record = compare(&Sandbox::new(), &sheet(AMBER), flags);
    assert_eq!(methods(&record).len(), 12 + 15 + 2);
    assert_eq!(named(&record, "reference")["error"], 0.0);
    assert!(named(&record, "Reference:spectral=false")["cost"].is_null());
}

#[test]
fn costs_are_counts_and_the_best_trade_offs_are_marked() {
    let flags = "--method none --method colored --method colored:resolution=256 --spp 16";
    let sandbox = Sandbox::new();
    let record = compare(&sandbox, &sheet(AMBER), flags);
    let cost = &named(&record, "colored")["cost"];
    assert_eq!(cost["translucent_bytes"], 16 << 20);
    assert_eq!(cost["bytes"], 24 << 20);
    assert_eq!(named(&record, "colored:resolution=256")["best_trade_off"], true);
    assert_eq!(named(&record, "none")["best_trade_off"], false);
    assert!(sandbox.text("shadowref-out/report.html").contains("24 MiB"));
}

#[test]
fn beauty_is_shaded_alike_under_the_reference_and_each_method() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &sheet(HALF), "--method opaque --method transmittance --spp 4");
    let grey = |stem: &str| {
        let pixels = image::open(sandbox.path(&format!("shadowref-out/{stem}.beauty.png"))).unwrap().into_rgb8();
        [pixels.get_pixel(0, 0)[1], pixels.get_pixel(8, 8)[1]]
    };
    // Half the light is the sRGB code 188.
    for (stem, shadowed) in [("reference", 188), ("01-opaque", 0), ("02-transmittance", 188)] {
        let [lit, found] = grey(stem);
        assert!(lit == 255 && found.abs_diff(shadowed) <= 1, "{stem}: {lit} {found}");
    }
}

#[test]
fn the_noise_floor_is_what_noise_scores_and_decides_ties() {
    let (sandbox, scene) = (Sandbox::new(), sheet("color = 0").replace("angle = 0", "angle = 40"));
    let noisy = compare(&sandbox, &scene, "--method opaque --method alpha-test --method none --size 48x48 --spp 8");
    let standing = |name| (number(&named(&noisy, name)["rank"]), named(&noisy, name)["tied"] == true);
    assert_eq!([standing("opaque"), standing("alpha-test")], [(1.0, true); 2]);

    std::fs::rename(sandbox.path("shadowref-out/reference.exr"), sandbox.path("noisy.exr")).unwrap();
    let clean = compare(&sandbox, &scene, "--method none --image noisy=noisy.exr --size 48x48 --spp 512 --seed 1");
    let ratio = number(&noisy["noise_floor"]) / number(&named(&clean, "noisy")["error"]);
    assert!((0.75..1.33).contains(&ratio), "{ratio}");
}

#[test]
fn a_missed_noise_target_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet("color = 0").replace("angle = 0", "angle = 40"));
    let run = sandbox.ok(&command("compare", "--method none --noise 0.0001 --spp 8"));
    assert!(run.stderr.contains("before its noise was under 0.0001"), "{}", run.stderr);
    assert!(sandbox.text("shadowref-out/report.html").contains("before its noise was under 0.0001"));
}

#[test]
fn a_reference_from_earlier_is_used_only_for_its_own_scene() {
    let sandbox = Sandbox::new();
    let first = compare(&sandbox, &sheet(AMBER), "--method none --spp 4");
    sandbox.ok(&command("render", "-o truth.exr --pass shadow --spp 4"));
    for file in ["shadowref-out/reference.exr", "truth.exr"] {
        let again = compare(&sandbox, &sheet(AMBER), &format!("--method none --reference {file}"));
        assert_eq!(again["views"], first["views"]);
        assert_eq!(again["methods"][0]["error"], first["methods"][0]["error"]);
    }
    sandbox.write("scene.toml", sheet(HALF));
    sandbox.refuses(&command("compare", "--reference truth.exr"), &["truth.exr", "scene"]);
}

#[test]
fn bad_input_is_refused_before_rendering_and_leaves_earlier_output_alone() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &sheet(AMBER), "--method none --spp 2");
    let contents = || files_under(&sandbox.path("shadowref-out")).into_iter().map(|it| std::fs::read(it).unwrap());
    let before: Vec<_> = contents().collect();
    sandbox.write("file", "");
    for (flags, word) in [
        ("--method colourd", "colored"),
        ("--out file/below", "cannot write"),
        ("--image game=absent.png", "absent.png"),
        ("--image game", "NAME=FILE"),
        ("--region 0,0,99,99", "16x16"),
        ("--receivers flor", "floor"),
        ("--receivers sheet", "nothing to score"),
        ("--camera 1,1,1:1,1,1", "looks at"),
        ("--sun 0,0,0", "the way that the light travels"),
    ] {
        // A render of this length would never end.
        sandbox.refuses(&command("compare", &format!("{flags} --spp 16000000")), &[word]);
    }
    sandbox.refuses(&command("compare", "--method colored --method fourier:resolution=16384 --spp 2"), &["fourier"]);
    assert!(contents().eq(before));
}

/// The names in the output folder, hidden ones too.
fn listing(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("shadowref-out")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_earlier_run_whole() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &sheet(AMBER), "--method none --spp 2");
    let contents = || files_under(&sandbox.path("shadowref-out")).into_iter().map(|it| std::fs::read(it).unwrap());
    let before = (listing(&sandbox), contents().collect::<Vec<_>>());
    sandbox.write("scene.toml", sheet(HALF));
    for views in ["", "--sun scene --sun 1,-2,0"] {
        // Every file fits in this limit but the page, which is written last.
        let script = format!("trap '' XFSZ; ulimit -f 40; exec \"$0\" compare scene.toml -m opaque --spp 2 {views}");
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", &script, env!("CARGO_BIN_EXE_shadowref")]).current_dir(sandbox.path(""));
        let run = Run::of(limited);
        assert!(run.status == 2 && run.stderr.contains("report.html"), "{run:?}");
        assert!((listing(&sandbox), contents().collect()) == before, "{:?}", listing(&sandbox));
    }
}

#[test]
fn the_earlier_runs_images_are_removed_and_nothing_else() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &sheet(AMBER), "--method none --spp 2 --sun scene --sun 1,-2,0 --sun 2,-2,0");
    for name in ["view-2/notes.txt", "07-mine.shadow.png", ".shadowref-staging/left-by-a-killed-run"] {
        sandbox.write(&format!("shadowref-out/{name}"), "");
    }
    compare(&sandbox, &sheet(AMBER), "--method colored --method none --spp 2");
    // This run reads a picture of the one before.
    compare(&sandbox, &sheet(AMBER), "--method opaque --spp 2 --image old=shadowref-out/02-none.shadow.png");
    let mut others = listing(&sandbox);
    others.retain(|name| !["01-opaque.", "02-old.", "reference."].iter().any(|stem| name.starts_with(stem)));
    assert_eq!(others, ["02-none.shadow.png", "07-mine.shadow.png", "metrics.json", "report.html", "view-2"]);
    assert_eq!(files_under(&sandbox.path("shadowref-out/view-2")), [sandbox.path("shadowref-out/view-2/notes.txt")]);

    sandbox.write("mine.shadow.png", "");
    sandbox.write("shadowref-out/metrics.json", r#"{"views": [{}], "methods": [{"pictures": "../mine"}]}"#);
    compare(&sandbox, &sheet(AMBER), "--method none --spp 2");
    assert!(sandbox.path("mine.shadow.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_while_the_files_are_written_leaves_one_whole_run() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &sheet(AMBER), "--method none --spp 2");
    // While the test holds the folder's lock, the run waits at the start of its writing.
    let folder = std::fs::File::open(sandbox.path("shadowref-out")).unwrap();
    folder.lock().unwrap();
    let mut run = sandbox.command(&command("compare", "--method opaque --spp 2"));
    let mut child = run.stdout(std::process::Stdio::null()).spawn().unwrap();
    let id = child.id().to_string();
    let waits = || std::fs::read_to_string("/proc/locks").unwrap().split_whitespace().any(|word| word == id);
    while !waits() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(std::process::Command::new("sh").args(["-c", "kill -INT $0", &id]).status().unwrap().success());
    std::thread::sleep(std::time::Duration::from_millis(200));
    folder.unlock().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let mut others = listing(&sandbox);
    others.retain(|name| !name.starts_with("01-opaque.") && !name.starts_with("reference."));
    assert_eq!(others, ["metrics.json", "report.html"]);
    assert!(sandbox.text("shadowref-out/metrics.json").contains("01-opaque"));
}

#[test]
fn the_default_report_is_under_5_mb_and_names_no_folder() {
    let (sandbox, scene) = (Sandbox::new(), shipped("scenes/window.toml"));
    // The default noise target, without the limit on time that would depend on the machine.
    sandbox.ok(&["compare", scene.to_str().unwrap(), "--noise", "0.01"]);
    let page = sandbox.text("shadowref-out/report.html");
    assert!(page.len() < 5_000_000, "{}", page.len());
    assert!(page.contains("window.toml") && !page.contains("scenes/window.toml") && !page.contains("scenes&#x2f;"));
}

#[test]
fn a_name_stays_out_of_paths_and_markup() {
    let sandbox = Sandbox::new();
    sandbox.render(&sheet(AMBER), "--pass shadow --spp 2");
    let flags = "--method none --spp 2 --image ../../up=out.exr --image </script><i>x=out.exr --image =1+1=out.exr";
    let record = compare(&sandbox, &sheet(AMBER), flags);
    assert_eq!(named(&record, "../../up")["pictures"], "02-up");
    assert_eq!(named(&record, "=1+1")["pictures"], "04-1-1");
    assert_eq!(named(&record, "</script><i>x")["error"], 0.0);
    assert!(!sandbox.text("shadowref-out/report.html").contains("<i>x"));
}

#[test]
fn a_region_or_named_receivers_narrow_what_is_scored() {
    let rug = "[material.rug]\n[[object]]\nshape = \"quad\"\nmaterial = \"rug\"\nposition = [0, 0.005, 0]\n";
    let rmse = |flags: &str| {
        let record = compare(&Sandbox::new(), &(sheet(HALF) + rug), &format!("--method none --spp 4 {flags}"));
        number(&record["methods"][0]["rmse"])
    };
    // `none` is wrong by 0.5 in the shadow, which is a quarter of the view and covers the rug.
    for (flags, share) in
        [("", 0.25), ("--region 4,4,8,8", 1.0), ("--region 0,25%,50%,50%", 0.5), ("--receivers rug", 1.0)]
    {
        assert!((rmse(flags) - 0.5 * f64::sqrt(share)).abs() < 0.005, "{flags}");
    }
}

#[test]
fn several_views_give_a_mean_and_a_worst() {
    let sandbox = Sandbox::new();
    let flags = "--method none --spp 4 --sun scene --sun -2,-1,0 --camera scene --camera turn:90 --rank worst";
    let record = compare(&sandbox, &sheet(HALF), flags);
    let none = &record["methods"][0];
    let each = |key: &str| none["views"].as_array().unwrap().iter().map(|view| number(&view[key])).collect::<Vec<_>>();
    // The low sun moves half of the shadow out of the frame.
    let expected = [0.25f64, 0.125, 0.25, 0.125].map(|share| 0.5 * share.sqrt());
    assert!(each("rmse").iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.005), "{none}");
    assert!((number(&none["error"]) - each("error").iter().sum::<f64>() / 4.0).abs() < 1e-12);
    assert_eq!(number(&none["worst_error"]), each("error").into_iter().fold(0.0, f64::max));
    assert_eq!(record["views"][3]["name"], "camera turn:90; sun -2,-1,0");
    assert!(sandbox.path("shadowref-out/view-4/reference.exr").is_file());
}

#[test]
fn dither_shimmers_on_a_half_clear_sheet_and_a_transmittance_map_does_not() {
    let (dither, grey) = ("dither:resolution=64", "transmittance:resolution=64");
    let flags = format!("--method {dither} --method {grey} --shimmer --size 48x48 --spp 4");
    let sandbox = Sandbox::new();
    let record = compare(&sandbox, &sheet(HALF), &format!("{flags} --region 30%,30%,40%,40%"));
    let shimmer = |name| number(&named(&record, name)["shimmer"]);
    assert!(shimmer(dither) > 0.01 && shimmer(grey) < 1e-4, "{record}");
    assert!(sandbox.text("shadowref-out/report.html").contains("frame-8"));
}

#[test]
fn texel_snapping_steadies_an_edge() {
    let (loose, snapped) = ("opaque:resolution=64", "opaque:resolution=64,snap=true");
    let flags = format!("--method {loose} --method {snapped} --shimmer --size 48x48 --spp 4");
    let record = compare(&Sandbox::new(), &(sheet("color = 0") + "rotate = [0, 30, 0]\n"), &flags);
    let shimmer = |name| number(&named(&record, name)["shimmer"]);
    assert!(shimmer(snapped) < shimmer(loose) / 2.0, "{record}");
}

#[test]
fn the_ladder_blames_the_one_fault_that_each_scene_has() {
    let layer = |name: &str, spectrum: &str, height: u32| {
        let material = format!("[material.{name}]\ntransmission = 1\nior = 1\ncolor = {{ spectrum = {spectrum} }}\n");
        format!(
            "{material}[[object]]\nshape = \"quad\"\nmaterial = \"{name}\"\nscale = 2\nposition = [0, {height}, 0]\n"
        )
    };
    // Two filters that share no wavelength pass nothing, though their RGB product is not black.
    let filters = layer("low", "[[545, 1], [546, 0]]", 1) + &layer("high", "[[546, 0], [547, 1]]", 2);
    let lens = "[material.glass]\ntransmission = 1\nthin = false\n\
                [[object]]\nshape = \"sphere\"\nmaterial = \"glass\"\nscale = 2\nposition = [0, 1.5, 0]\n";
    let cases = [
        (sheet("color = 0"), "opaque:resolution=16", "resolution", "would help"),
        (sheet("color = 0").replace("angle = 0", "angle = 30"), "opaque", "penumbra", "would not help"),
        (sheet(HALF), "opaque", "layering", "would not help"),
        (format!("{FLOOR}{NOON}{filters}"), "ray-traced", "rgb", "RGB"),
        (format!("{FLOOR}{NOON}{lens}"), "ray-traced", "straight_rays", "straight rays"),
    ];
    for (scene, method, cause, words) in cases {
        let record = compare(&Sandbox::new(), &scene, &format!("--method {method} --why --size 32x32 --spp 64"));
        let (error, why) = (number(&record["methods"][0]["error"]), &record["methods"][0]["why"]);
        let parts = ["resolution", "penumbra", "layering", "rgb", "straight_rays"].map(|cause| number(&why[cause]));
        assert!((parts.iter().sum::<f64>() - error).abs() < 1e-9, "{why}");
        assert!(number(&why[cause]) > 0.7 * error, "{cause}: {why}");
        assert!(why["sentence"].as_str().unwrap().contains(words), "{why}");
    }
}

#[test]
fn the_record_is_the_same_on_any_number_of_threads() {
    let scene = sheet(AMBER).replace("angle = 0", "angle = 10");
    let flags = |threads| format!("--method stochastic:resolution=64 --shimmer --spp 4 --threads {threads}");
    assert_eq!(compare(&Sandbox::new(), &scene, &flags(1)), compare(&Sandbox::new(), &scene, &flags(3)));
}

#[test]
fn every_key_of_the_first_format_is_still_written() {
    fn assert_keeps(stored: &Value, written: &Value, path: &str) {
        match stored {
            Value::Object(keys) => keys.iter().for_each(|(key, value)| {
                assert_keeps(value, written.get(key).unwrap_or_else(|| panic!("{path}.{key}")), key);
            }),
            Value::Array(items) => items.iter().take(1).for_each(|item| assert_keeps(item, &written[0], path)),
            _ => assert_eq!(std::mem::discriminant(stored), std::mem::discriminant(written), "{path}"),
        }
    }
    let stored: Value = serde_json::from_str(include_str!("../fixtures/metrics-1.json")).unwrap();
    let written = compare(&Sandbox::new(), &sheet(HALF), "--method urp --why --shimmer --spp 2");
    assert_eq!(written["format"], stored["format"]);
    assert_keeps(&stored, &written, "");
}

#[test]
fn a_pixel_whose_one_sample_faces_away_from_the_light_is_no_error() {
    // Everything is in the roof's umbra, and the balls' terminators run through many pixels.
    let ball = |index: i32| format!("{{ shape = 'sphere', position = [{}, 0, {}] }},", index % 5 - 2, index / 5 - 2);
    let scene = format!(
        "format = 1\ncamera = {{ position = [0, 5, 0], look_at = [0, 0, 0], ortho_height = 5, size = [30, 30] }}\n\
         light = [{{ type = 'sun', direction = [3, -1, 0] }}]\n\
         object = [{} {{ shape = 'quad', scale = 100, position = [0, 6, 0] }}]",
        (0..25).map(ball).collect::<String>()
    );
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", &scene);
    sandbox.ok(&command("render", "--pass shadow --spp 64 -o truth.exr"));
    sandbox.ok(&command("render", "--pass shadow --spp 1 --method opaque -o one.exr"));
    let record = compare(&sandbox, &scene, "--reference truth.exr --spp 1 --method opaque --image one=one.exr");
    assert!(methods(&record).iter().all(|method| number(&method["error"]) < 0.01), "{record}");
}
