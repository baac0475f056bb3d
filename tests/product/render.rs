//! `shadowref render`: its files, budgets, error bars and flags.

use crate::sandbox::{Exr, FLOOR, NOON, Sandbox};

/// A sun 30° wide over a black card, which gives a noisy penumbra with lit floor around it.
pub fn penumbra() -> String {
    let card = "[material.card]\ncolor = 0\n[[object]]\nshape = \"quad\"\nmaterial = \"card\"\nposition = [0, 2, 0]\n";
    format!("{FLOOR}{card}{}", NOON.replace("angle = 0", "angle = 30"))
}

/// The text attribute `shadowref.NAME` of an EXR.
pub fn attribute(sandbox: &Sandbox, file: &str, name: &str) -> String {
    let meta = exr::meta::MetaData::read_from_file(sandbox.path(file), true).unwrap();
    let value = &meta.headers[0].own_attributes.other[format!("shadowref.{name}").as_bytes()];
    value.to_text().unwrap().to_string()
}

fn rms(values: impl Iterator<Item = f32>) -> f32 {
    let squares: Vec<f32> = values.map(|value| value * value).collect();
    (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
}

fn channel_names(exr: &Exr) -> Vec<&str> {
    let mut names: Vec<_> = exr.channels.keys().map(String::as_str).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_reference_has_error_bars_from_two_samples_up() {
    let sandbox = Sandbox::new();
    let names = |flags| channel_names(&sandbox.render(&penumbra(), flags)).join(" ");
    assert_eq!(names("--spp 1"), "A B G R");
    assert_eq!(names("--spp 2"), "A B G R stderr.B stderr.G stderr.R");
    assert_eq!(names("--spp 2 --method opaque"), "A B G R");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2, "only the scene and the picture");
}

#[test]
fn a_lit_pixel_is_exactly_one_with_no_error() {
    let exr = Sandbox::new().render(&penumbra(), "--pass shadow --spp 19");
    assert_eq!((exr.pixel(0, 0), exr.channels["A"][0], exr.channels["stderr.G"][0]), ([1.0; 3], 1.0, 0.0));
}

#[test]
fn the_error_bars_match_the_spread_between_seeds() {
    let sandbox = Sandbox::new();
    for pass in ["beauty", "shadow"] {
        let render = |seed| sandbox.render(&penumbra(), &format!("--pass {pass} --spp 32 --size 64x64 --seed {seed}"));
        let [first, second] = [1, 2].map(render).map(|exr| exr.channels);
        let real = rms(first["G"].iter().zip(&second["G"]).map(|(a, b)| a - b)) / 2f32.sqrt();
        let stated = rms(first["stderr.G"].iter().copied());
        // About 800 noisy pixels fix the real spread to 3%.
        assert!((stated / real - 1.0).abs() < 0.15, "{pass}: {stated} stated, {real} real");
    }
}

#[test]
fn threads_do_not_change_a_bit() {
    let sandbox = Sandbox::new();
    for flags in ["--spp 20", "--pass shadow --noise 0.02", "--method dither"] {
        let [one, five] = [1, 5].map(|threads| sandbox.render(&penumbra(), &format!("{flags} --threads {threads}")));
        assert!(one == five, "{flags}");
    }
}

#[test]
fn a_noise_target_is_met_over_the_true_shadow() {
    let sandbox = Sandbox::new();
    let exr = sandbox.render(&penumbra(), "--pass shadow --noise 0.004");
    let pixels = exr.channels["G"].iter().zip(&exr.channels["stderr.G"]);
    let noise = rms(pixels.filter(|(value, _)| **value < 0.98).map(|(_, stderr)| *stderr));
    assert!((0.003..=0.00401).contains(&noise), "{noise}");
    let capped = sandbox.ok(&["render", "scene.toml", "-o", "out.exr", "--noise", "0.00001", "--spp", "16"]);
    assert!(capped.stderr.contains("stopped at 16 spp"), "{}", capped.stderr);
}

#[test]
fn a_deadline_that_has_passed_still_gives_a_picture() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.render(&penumbra(), "--pass shadow --time 0s").pixel(0, 0), [1.0; 3]);
    assert_eq!(attribute(&sandbox, "out.exr", "spp"), "1");
}

#[test]
fn samples_come_from_the_flag_then_the_scene_then_the_default() {
    let sandbox = Sandbox::new();
    let (plain, asking) = (format!("{FLOOR}{NOON}"), format!("{FLOOR}{NOON}[render]\nspp = 5\n"));
    for (scene, flags, spp) in [(&asking, "--spp 3", "3"), (&asking, "", "5"), (&plain, "", "256")] {
        sandbox.render(scene, flags);
        assert_eq!(attribute(&sandbox, "out.exr", "spp"), spp);
    }
}

#[test]
fn the_header_says_what_made_the_picture() {
    let sandbox = Sandbox::new();
    sandbox.render(&penumbra(), "--spp 2 --seed 7 --pass Shadow --method Reference:spectral=false,refraction=true");
    let header = ["seed", "pass", "method", "version"].map(|name| attribute(&sandbox, "out.exr", name));
    assert_eq!(header, ["7", "shadow", "reference:spectral=false", env!("CARGO_PKG_VERSION")]);
}

#[test]
fn the_scene_hash_follows_meaning_and_not_spelling() {
    let sandbox = Sandbox::new();
    let scene = penumbra();
    let hash = |scene: &str| {
        sandbox.render(scene, "--spp 1");
        attribute(&sandbox, "out.exr", "scene_hash")
    };
    let original = hash(&scene);
    let respelled = scene.replace("card", "sheet").replace("color = 0", "color = [0, 0.0, -0.0]").replace('\n', "\r\n");
    assert_eq!(hash(&format!("\u{feff}# A comment\r\n{respelled}[material.unused]\r\n")), original);
    let edits = [("[0, 2, 0]", "[0, 2.00001, 0]"), ("color = 0", "color = 0.01"), ("= 30", "= 31"), ("= 4", "= 5")];
    for (from, to) in edits {
        assert_ne!(hash(&scene.replace(from, to)), original, "{to}");
    }
}

#[test]
fn exposure_and_tone_mapping_change_only_display_pictures() {
    let sandbox = Sandbox::new();
    let scene = format!("{FLOOR}{NOON}").replace("size =", "exposure = -2\nsize =");
    assert!((sandbox.render(&scene, "--exposure 3 --tone-map aces").middle()[1] - 1.0).abs() < 0.01);
    let green = |flags: &[&str]| {
        sandbox.ok(&[&["render", "scene.toml", "-o", "out.png"], flags].concat());
        image::open(sandbox.path("out.png")).unwrap().to_rgb8().get_pixel(8, 8)[1]
    };
    // Linear 0.25 and 0.5 are the sRGB codes 137 and 188.
    assert!(green(&[]).abs_diff(137) <= 1);
    assert!(green(&["--exposure", "-1"]).abs_diff(188) <= 1);
    assert!(green(&["--exposure", "0", "--tone-map", "reinhard"]).abs_diff(188) <= 1);
    assert_eq!(green(&["--pass", "shadow"]), 255);
}

#[test]
fn bad_flags_are_refused_and_leave_the_output_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", penumbra());
    sandbox.write("out.exr", "earlier");
    let cases = [
        ("--spp 0", "--spp"),
        ("--noise nan", "above 0"),
        ("--time soon", "90s"),
        ("--size 0x4", "960x540"),
        ("--size 99999x99999", "limit"),
        ("--threads 0", "--threads"),
        ("--pass shadows", "did you mean `shadow`"),
        ("--method referense", "did you mean `reference`"),
        ("--method reference:spectrall=false", "did you mean `spectral`"),
        ("--method reference:spectral=maybe", "true or false"),
        ("--shard 0/4", "from 1 to N"),
        ("--shard 5/4", "from 1 to N"),
        ("--shard 1/4 --noise 0.1", "--noise"),
        ("--shard 1/4 --method opaque", "only the reference"),
    ];
    for (flags, words) in cases {
        let args: Vec<_> = "render scene.toml -o out.exr".split(' ').chain(flags.split(' ')).collect();
        sandbox.refuses(&args, &[words]);
    }
    assert_eq!(sandbox.text("out.exr"), "earlier");
    sandbox.refuses(&["render", "scene.toml", "-o", "out.tiff"], &["out.tiff", ".exr"]);
    sandbox.refuses(&["render", "scene.toml", "-o", "part.png", "--shard", "1/2"], &["must be an EXR"]);
    sandbox.refuses(&["render", "scene.toml", "-o", "out.exr/x.exr", "--spp", "16000000"], &["cannot write"]);
}
