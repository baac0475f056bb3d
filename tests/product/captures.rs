//! `compare --image`: another renderer's images, good and bad.

use crate::compare::{command, compare, named, number};
use crate::sandbox::{FLOOR, NOON, Sandbox};

const SIDE: usize = 32;

/// A black square and a half-clear one, off the middle: 1 m wide, which is 8 pixels.
fn scene() -> String {
    let square = |material: &str, x: f32, z: f32| {
        format!("[[object]]\nshape = \"quad\"\nmaterial = \"{material}\"\nposition = [{x}, 1, {z}]\n")
    };
    let floor = FLOOR.replace("color = 1", "color = 0.5").replace("[16, 16]", "[32, 32]");
    let materials = "[material.black]\ncolor = 0\n[material.half]\ncolor = 0\nalpha = 0.5\n";
    format!("{floor}{NOON}{materials}{}{}", square("black", -1.0, -1.0), square("half", 0.5, -0.5))
}

/// The true shadow pass of that scene.
fn truth(x: usize, y: usize) -> f32 {
    match (x, y) {
        (4..12, 4..12) => 0.0,
        (16..24, 8..16) => 0.5,
        _ => 1.0,
    }
}

fn save(sandbox: &Sandbox, name: &str, light: impl Fn(usize, usize) -> f32 + Sync) {
    if name.ends_with(".exr") {
        return exr::prelude::write_rgb_file(sandbox.path(name), SIDE, SIDE, |x, y| [light(x, y); 3].into()).unwrap();
    }
    let encode = |light: f32| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    let code = |x, y| image::Luma([(encode(light(x as usize, y as usize)) * 255.0).round() as u8]);
    image::GrayImage::from_fn(SIDE as u32, SIDE as u32, code).save(sandbox.path(name)).unwrap();
}

/// The error of `files`, and their warnings.
fn scored(sandbox: &Sandbox, files: &str) -> (f64, String) {
    let record = compare(sandbox, &scene(), &format!("--method none --spp 4 --image game={files}"));
    let game = named(&record, "game");
    let warnings: Vec<_> = game["warnings"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    (number(&game["error"]), warnings.join("\n"))
}

/// Captures with shadows on, shadows off and lights off, by an engine that turns a shadow pass into `shown` of it.
fn screenshots(extension: &str, shown: impl Fn(f32) -> f32 + Sync) -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, &format!("on.{extension}"), |x, y| shown(truth(x, y)));
    save(&sandbox, &format!("off.{extension}"), |_, _| shown(1.0));
    save(&sandbox, &format!("unlit.{extension}"), |_, _| shown(0.0));
    sandbox
}

#[test]
fn a_true_pass_and_true_screenshots_score_nothing_and_raise_no_warning() {
    let sandbox = screenshots("png", |pass| 0.5 * pass);
    save(&sandbox, "pass.exr", truth);
    for files in ["pass.exr", "on.png,off.png", "on.png,off.png,unlit.png"] {
        let (error, warnings) = scored(&sandbox, files);
        assert!(error < 0.02 && warnings.is_empty(), "{files}: {error} {warnings}");
    }
}

#[test]
fn exposure_is_no_fault() {
    let (error, warnings) = scored(&screenshots("exr", |pass| 7.0 * pass), "on.exr,off.exr");
    assert!(error < 0.002 && warnings.is_empty(), "{error} {warnings}");
}

#[test]
fn ambient_light_is_warned_of_until_an_unlit_capture_takes_it_out() {
    let sandbox = screenshots("exr", |pass| 0.5 * pass + 0.125);
    let (error, warnings) = scored(&sandbox, "on.exr,off.exr");
    assert!(error > 0.2 && warnings.contains("ambient light") && warnings.contains("20%"), "{error} {warnings}");
    let (error, warnings) = scored(&sandbox, "on.exr,off.exr,unlit.exr");
    assert!(error < 0.002 && warnings.is_empty(), "{error} {warnings}");
}

#[test]
fn clipping_and_tone_mapping_are_warned_of() {
    let (_, warnings) = scored(&screenshots("png", |pass| (1.5 * pass).min(1.0)), "on.png,off.png");
    assert!(warnings.contains("clipped"), "{warnings}");
    let (_, warnings) = scored(&screenshots("png", |pass| 0.5 * pass / (1.0 + 0.5 * pass)), "on.png,off.png");
    assert!(warnings.contains("tone-mapped"), "{warnings}");
    let (_, warnings) = scored(&screenshots("png", |pass| 0.5 * pass), "on.png");
    assert!(warnings.contains("0.50, not 1"), "{warnings}");
}

#[test]
fn a_flipped_or_shifted_capture_is_warned_of_on_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene());
    save(&sandbox, "flipped.exr", |x, y| truth(x, SIDE - 1 - y));
    save(&sandbox, "shifted.exr", |x, y| truth(x + 3, y));
    let run = sandbox.ok(&command("compare", "--method none --spp 4 --image a=flipped.exr --image b=shifted.exr"));
    assert!(run.stderr.contains("a: it looks flipped top to bottom"), "{}", run.stderr);
    assert!(run.stderr.contains("b: it looks misaligned: its shadows lie 3 pixels left"), "{}", run.stderr);
}

#[test]
fn captures_that_cannot_be_scored_are_refused() {
    let sandbox = screenshots("exr", |pass| pass);
    sandbox.write("scene.toml", scene());
    save(&sandbox, "nan.exr", |x, _| if x == 3 { f32::NAN } else { 1.0 });
    let refuses = |flags: &str, words: &[&str]| sandbox.refuses(&command("compare", flags), words);
    refuses("--image game=on.exr --size 20x10", &["on.exr", "32x32", "20x10"]);
    refuses("--image game=nan.exr", &["nan.exr", "NaN"]);
    refuses("--image game=on.exr,unlit.exr --method none --spp 2", &["unlit.exr", "no light"]);
    refuses("--image none=on.exr", &["two methods or images are called `none`"]);
}

#[test]
fn identical_captures_are_warned_of_and_score_as_no_shadow() {
    let sandbox = screenshots("exr", |pass| pass);
    save(&sandbox, "lit.exr", |_, _| 1.0);
    let (error, warnings) = scored(&sandbox, "off.exr,off.exr");
    assert!(warnings.contains("identical") && error == scored(&sandbox, "lit.exr").0, "{error} {warnings}");
}

#[test]
fn acne_is_not_taken_for_a_wrong_exposure() {
    let sandbox = screenshots("exr", |pass| pass);
    save(&sandbox, "acne.exr", |x, y| truth(x, y) * (0.5 + 0.1 * ((x + y) % 4) as f32));
    let (error, warnings) = scored(&sandbox, "acne.exr,off.exr");
    assert!(error > 1.0 && !warnings.contains("exposure"), "{error} {warnings}");
}

#[test]
fn albedo_does_not_leak_through_a_pixel_that_two_materials_share() {
    // A dark mat lies wholly in a shadow of its own shape, and their edges halve the pixels of columns 7 and 24.
    let mat = "[material.mat]\ncolor = 0.05\n[[object]]\nshape = \"quad\"\nmaterial = \"mat\"\nscale = [2.125, 1, 9]\n";
    let floor = FLOOR.replace("[16, 16]", "[32, 32]");
    let scene = format!("{floor}{NOON}{mat}position = [0, 0.001, 0]\n{}", &mat[mat.find("[[").unwrap()..]);
    let scene = format!("{scene}position = [0, 1, 0]\n");
    let covered = |x: usize| (9.0 - (x as f32 - 15.5).abs()).clamp(0.0, 1.0);
    let sandbox = Sandbox::new();
    save(&sandbox, "on.exr", |x, _| 1.0 - covered(x));
    save(&sandbox, "off.exr", |x, _| 1.0 - 0.95 * covered(x));
    // The plain quotient is 0.95 in those columns, where the pass is 0.5.
    let record = compare(&sandbox, &scene, "--method none --spp 64 --image game=on.exr,off.exr");
    assert!(number(&named(&record, "game")["max_abs"]) < 0.05, "{record}");
}
