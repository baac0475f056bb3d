//! The gate on a scene that is being edited.

use super::{Suite, case, pane};
use crate::sandbox::{FLOOR, NOON};
use serde_json::Value;

/// The pane, and a crate whose shadow is 32 pixels wide at 256×256.
fn with_crate(x: f32, keys: &str) -> String {
    format!("{}[[object]]\nname = 'crate'\nshape = 'quad'\nscale = 0.5\nposition = [{x}, 1, 1.5]\n{keys}\n", pane())
}

/// The true shadow of [`with_crate`], unless `x` is `None`.
fn capture_crate(suite: &Suite, x: Option<f32>) {
    let left = x.map(|x| (112.0 + 64.0 * x) as usize);
    let covers = move |x, y| left.is_some_and(|left| (left..left + 32).contains(&x)) && (208..240).contains(&y);
    suite.capture("shot.exr", |x, y, rgb| if covers(x, y) { [0.0; 3] } else { rgb });
}

fn captured_crate(top: &str) -> Suite {
    let cases = case("engine", "image = 'shot.exr'\nsize = [256, 256]").replace("spp = 16", "spp = 4");
    let suite = Suite::new(&with_crate(-1.0, ""), &format!("{top}\n{cases}"));
    capture_crate(&suite, Some(-1.0));
    suite.passes("--bless");
    suite
}

fn first_case(suite: &Suite, flags: &str) -> Value {
    serde_json::from_str::<Value>(&suite.check(&format!("--json {flags}")).0.stdout).unwrap()["cases"][0].take()
}

#[test]
fn what_cannot_change_a_shadow_is_not_stale() {
    let scene = |keys: &str, top: &str| with_crate(1.0, &format!("material = 'wood'\n[material.wood]\n{keys}\n{top}"));
    let cases = case("fake", "method = 'colored'") + &case("true", "method = 'reference'");
    let suite = Suite::blessed(&scene("color = 0.5", ""), &cases);
    let references = suite.references();
    let truth = |suite: &Suite| {
        suite.0.ok(&["render", "gate/scene.toml", "--pass", "shadow", "--spp", "4", "-o", "truth.exr"]);
        crate::sandbox::Exr::read(&suite.0.path("truth.exr")).channels
    };
    let before = truth(&suite);
    for edited in [
        scene("color = [0.9, 0.1, 0.1]\nroughness = 0.4\nmetallic = 1", ""),
        scene("emission = 3", "[sky]\ncolor = [0.2, 0.4, 0.9]"),
    ] {
        suite.0.write("gate/scene.toml", edited);
        suite.passes("");
        assert!(truth(&suite) == before);
        suite.passes("--bless");
        assert_eq!(suite.references(), references);
    }
    suite.0.write("gate/scene.toml", scene("alpha = 0.9", ""));
    assert!(suite.check("").0.stdout.contains("material `wood` changed"));
}

#[test]
fn only_the_alpha_of_an_opaque_texture_counts_and_only_the_ratio_of_the_lights() {
    let scene = |first: f32, second: f32| {
        let lamp = |intensity| format!("[[light]]\ntype = 'point'\nposition = [0, 3, 0]\nintensity = {intensity}\n");
        let leaf = "[material.leaf]\ntexture = 'leaf.png'\n[[object]]\nshape = 'quad'\nmaterial = 'leaf'\nposition = [0, 1, 0]\n";
        format!("{FLOOR}{leaf}{}{}", lamp(first), lamp(second).replace("[0,", "[1,"))
    };
    let suite = Suite::new(&scene(2.0, 4.0), &case("leaf", "method = 'transmittance'"));
    let paint =
        |texel: [u8; 4]| image::RgbaImage::from_pixel(2, 2, texel.into()).save(suite.0.path("gate/leaf.png")).unwrap();
    paint([0, 200, 0, 100]);
    suite.passes("--bless");
    paint([200, 90, 0, 100]);
    suite.0.write("gate/scene.toml", scene(4.0, 8.0));
    suite.passes("");
    suite.0.write("gate/scene.toml", scene(2.0, 8.0));
    suite.fails("stale", &["light 2 (point) changed"]);
    suite.0.write("gate/scene.toml", scene(2.0, 4.0));
    paint([200, 90, 0, 101]);
    suite.fails("stale", &["material `leaf` changed"]);
}

#[test]
fn a_stale_case_is_scored_and_says_what_changed() {
    let suite = Suite::blessed(&with_crate(-1.0, ""), &case("glass", "method = 'opaque'"));
    let blessed = first_case(&suite, "");
    assert_eq!((&blessed["status"], &blessed["error"]), (&"passed".into(), &blessed["blessed_error"]));
    let edited =
        with_crate(1.0, "cast_shadows = false") + "[[object]]\nname = 'ball'\nshape = 'sphere'\nposition = [9, 1, 0]";
    suite.0.write("gate/scene.toml", edited);
    suite.fails("stale", &["object `crate` moved and no longer casts shadows", "object `ball` is new", ", was "]);
    let stale = first_case(&suite, "");
    let number = |value: &Value| value.as_f64().unwrap();
    assert!((number(&stale["blessed_error"]) - number(&blessed["error"])).abs() < 1e-6, "{stale}");
    assert_eq!((&stale["status"], &stale["error"]), (&"stale".into(), &first_case(&suite, "--bless")["error"]));
}

#[test]
fn a_regression_cannot_hide_in_an_edit() {
    for (top, flags) in [("", "--bless --no-worse"), ("no_worse = true", "--bless")] {
        let suite = captured_crate(top);
        suite.0.write("gate/scene.toml", with_crate(1.0, ""));
        capture_crate(&suite, None);
        suite.fails("stale", &["WORSE", "worse overall", "worse in a patch", "object `crate` moved"]);
        let report = suite.0.text("shadowref-out/failures.html");
        assert!(["Reference when blessed", "when blessed.", "--case=engine"].iter().all(|it| report.contains(it)));
        let (before, (run, kinds)) = (suite.files(), suite.check(flags));
        assert!(run.status == 1 && kinds == ["worse"] && suite.files() == before, "{run:?}");

        capture_crate(&suite, Some(1.0));
        assert!(!suite.passes(flags).stdout.contains("WORSE"));
        capture_crate(&suite, None);
        assert_eq!(suite.check(flags).0.status, 1);
        assert!(suite.passes("--bless --allow-worse").stdout.contains("WORSE"));
        suite.passes("");
    }
}

#[test]
fn a_known_fault_that_comes_into_view_is_no_regression() {
    let scene = |side: &str| with_crate(1.0, "").replace("scale = 2\n", &format!("scale = {side}\n"));
    let cases = |method: &str| case("map", &format!("method = '{method}'\nsize = [128, 128]"));
    let suite = Suite::blessed(&scene("0.5"), &cases("opaque"));
    suite.0.write("gate/scene.toml", scene("2"));
    let stale = first_case(&suite, "");
    assert!(stale["error"].as_f64().unwrap() > 1.3 * stale["blessed_error"].as_f64().unwrap(), "{stale}");
    suite.passes("--bless --no-worse");
}

#[test]
fn a_patch_that_is_worse_is_refused_although_the_whole_is_better() {
    let suite = Suite::of_capture("");
    suite.capture("shot.exr", |_, _, rgb| if rgb[0] < 1.0 { [0.5; 3] } else { rgb });
    suite.passes("--bless");
    suite.capture("shot.exr", |x, y, rgb| if x / 6 == 2 && y / 6 == 3 { [0.0; 3] } else { rgb });
    let (run, kinds) = suite.check("--bless --no-worse");
    assert!(
        kinds == ["worse"] && run.stdout.contains("6x6 pixels at (12, 18)") && !run.stdout.contains("overall"),
        "{run:?}"
    );
}

/// 8-bit captures of a floor that is nearly black on its left, with one code added or taken in a tenth of the values.
fn capture_codes(suite: &Suite, seed: u64, has_crate: bool) {
    let encode = |light: f32| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    let mut state = seed;
    for (name, shadowed, lit) in [("on", true, 1.0), ("off", false, 1.0), ("unlit", false, 0.0)] {
        let image = image::RgbImage::from_fn(256, 256, |x, y| {
            let in_pane = (64..192).contains(&x) && (64..192).contains(&y);
            let in_crate = has_crate && (206..210).contains(&x) && (222..226).contains(&y);
            let shadow = if shadowed && in_crate {
                [0.0; 3]
            } else if shadowed && in_pane {
                [0.8, 0.4, 0.2]
            } else {
                [1.0; 3]
            };
            image::Rgb(shadow.map(|share: f32| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                let flicker = [-1.0, 1.0].get((state >> 33) as usize % 20).filter(|_| seed > 0).unwrap_or(&0.0);
                let albedo = if x < 40 { 0.004 } else { 0.4 };
                ((255.0 * encode(albedo * (0.2 + lit * share))).round() + flicker) as u8
            }))
        });
        image.save(suite.0.path(&format!("gate/{name}.png"))).unwrap();
    }
}

#[test]
fn a_flickering_code_is_no_drift_and_no_error_but_a_lost_small_shadow_is() {
    let keys = "image = 'on.png'\nunshadowed = 'off.png'\nunlit = 'unlit.png'\nsize = [256, 256]";
    let scene = with_crate(1.25, "").replace("scale = 0.5", "scale = 0.0625");
    let suite = Suite::new(&scene, &case("engine", keys));
    let error = |flags| first_case(&suite, flags)["error"].as_f64().unwrap();
    for blessed_seed in [0, 1] {
        capture_codes(&suite, blessed_seed, true);
        let clean = error("--bless");
        capture_codes(&suite, 2, true);
        suite.passes("");
        let flickering = error("");
        capture_codes(&suite, 3, false);
        suite.fails("drifted", &["worse in a patch"]);
        assert!(flickering - clean < 0.25 * (error("") - clean), "{clean} {flickering} {}", error(""));
    }
}

#[test]
fn a_stored_file_that_has_been_altered_is_damaged() {
    let suite = Suite::blessed(&format!("{FLOOR}{NOON}"), &case("glass", "method = 'colored'"));
    suite.replace_bytes("glass.blessed.exr", "spp 16", "spp 17");
    suite.fails("damaged", &["checksum"]);
}

#[test]
fn a_pass_removes_no_page_of_another_program() {
    let suite = Suite::blessed(&pane(), &case("glass", "method = 'colored'"));
    suite.0.write("shadowref-out/failures.html", "<title>Ours</title>");
    suite.passes("");
    assert_eq!(suite.0.text("shadowref-out/failures.html"), "<title>Ours</title>");
}
