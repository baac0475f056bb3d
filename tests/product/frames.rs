//! Keyed paths, `--frames`, flicker, pops and TAA.

use crate::compare::{HALF, command, compare, named, number, sheet};
use crate::sandbox::{Exr, FLOOR, Sandbox, assert_near};
use serde_json::json;

/// A 2 m opaque sheet, 1 m up, under a sun whose direction follows `keys`.
fn under_moving_sun(keys: &str) -> String {
    format!(
        "{FLOOR}[[object]]\nshape = 'quad'\nscale = 2\nposition = [0, 1, 0]\n[[light]]\ntype = 'sun'\nangle = 0\n{keys}\n"
    )
}

/// The shadow jumps from the middle to 1 m along +X.
const JUMP: &str =
    "interpolation = 'step'\npath = [{ at = 0, direction = [0, -1, 0] }, { at = 1, direction = [1, -1, 0] }]";

#[test]
fn a_lamp_follows_its_keys() {
    let sandbox = Sandbox::new();
    let keys = "{ at = 0, position = [0, 1, 0], intensity = 2 }, { at = 1, position = [1, 2, 0] }, \
        { at = 2, position = [2, 5, 0], intensity = 6 }, { at = 3, position = [3, 10, 0] }";
    // A Catmull-Rom spline reproduces the parabola y = 1 + x² between its inner keys.
    for (interpolation, x, y, intensity) in
        [("step", 1.0, 2.0, 2.0), ("linear", 1.5, 3.5, 5.0), ("cubic", 1.5, 3.25, 5.0)]
    {
        let light = format!("[[light]]\ntype = 'point'\ninterpolation = '{interpolation}'\npath = [{keys}]");
        sandbox.write("scene.toml", format!("{FLOOR}{light}"));
        let lamp = &sandbox.ok(&command("info", "--json --at 1.5")).json()["light_details"][0];
        assert_near(serde_json::from_value(lamp["position"].clone()).unwrap(), [x, y, 0.0], 1e-5);
        assert!((number(&lamp["intensity"]) - intensity).abs() < 1e-5, "{interpolation}: {lamp}");
    }
}

#[test]
fn frames_are_evenly_spaced_and_each_is_the_render_at_its_time() {
    let walk = "[[view]]\nname = 'walk'\northo_height = 2\npath = [\n\
        { at = 0, position = [0, 0.01, 0], look_at = [0, 0, 0] },\n{ at = 4, position = [2, 0.01, 0], look_at = [2, 0, 0] }]";
    let (sandbox, scene, flags) = (Sandbox::new(), sheet(HALF) + walk, "--pass shadow --spp 16 --camera walk");
    sandbox.write("scene.toml", &scene);
    sandbox.ok(&command("render", &format!("{flags} --frames 0:4:3 -o walk##.exr")));
    for (frame, expected) in [0.5, 0.75, 1.0].into_iter().enumerate() {
        let image = Exr::read(&sandbox.path(&format!("walk{:02}.exr", frame + 1)));
        assert_near(image.mean(0..16, 0..16), [expected; 3], 0.005);
        assert_eq!(image, sandbox.render(&scene, &format!("{flags} --at {}", 2 * frame)));
    }
    sandbox.ok(&command("figure", "--spp 2 --camera walk --frames 0:4:2 --method opaque -o walk.png"));
    assert!(sandbox.path("walk.0002.png").exists());
    let tuned = sandbox.ok(&command("tune", "--spp 2 --camera walk --frames 0:2:2 --max-memory 32KiB --json")).json();
    assert_eq!(tuned["views"][1]["time"], 2.0);
}

#[test]
fn compare_finds_the_worst_frame_and_the_pop() {
    let (sandbox, lagging) = (Sandbox::new(), "opaque:taa=4,fps=4");
    let flags = format!("--spp 4 --frames -1:1:9 --method opaque --method {lagging}");
    let record = compare(&sandbox, &under_moving_sun(JUMP), &flags);
    // A shadow that moves as the true one does is not flicker.
    assert!(number(&named(&record, "opaque")["flicker"]) < 0.005, "{record}");
    assert_eq!(named(&record, "opaque")["pops"], json!([]));
    let lagging = named(&record, lagging);
    assert_eq!((&lagging["worst_view"], &lagging["pops"]), (&json!("1 s"), &json!(["1 s"])));
    // Three of four frames are stale, over an area as large as the shadow, in one step of eight.
    assert!((number(&lagging["pop"]) - 0.75).abs() < 0.02, "{lagging}");
    assert!((number(&lagging["flicker"]) - 0.75 / 8.0).abs() < 0.005, "{lagging}");
}

#[test]
fn taa_averages_the_last_frames() {
    let sandbox = Sandbox::new();
    for (time, left_behind) in [(1.01, 0.25), (1.11, 0.5), (1.31, 1.0)] {
        let flags = format!("--pass shadow --at {time} --method ray-traced:taa=4,fps=10");
        assert_near(sandbox.render(&under_moving_sun(JUMP), &flags).mean(4..8, 4..12), [left_behind; 3], 1e-3);
    }
}

#[test]
fn taa_divides_the_variance_of_a_dither() {
    let variance = |taa: usize| {
        let flags = format!("--pass shadow --size 64x64 --spp 1 --method dither:resolution=32,taa={taa}");
        let image = Sandbox::new().render(&sheet(HALF), &flags);
        let inside = (20..44).flat_map(|x| (20..44).map(move |y| (x, y)));
        inside.map(|(x, y)| (image.pixel(x, y)[1] - 0.5).powi(2)).sum::<f32>() / 576.0
    };
    // Independent frames would give a sixteenth.
    assert!(variance(16) < variance(1) / 10.0, "{} and {}", variance(1), variance(16));
}

#[test]
fn a_map_that_refits_shimmers_as_the_camera_turns_and_a_snapped_one_does_not() {
    let scene = "format = 1\ncamera = { position = [0, 1.7, 4], look_at = [0, 0, 0], size = [96, 64] }\n\
        light = [{ type = 'sun', direction = [0.3, -1, 0.2], angle = 0 }]\n\
        object = [{ shape = 'quad', scale = 12 }, { shape = 'sphere', position = [0, 1, 0] }]";
    let (fitted, stable) = ("opaque:resolution=64", "opaque:resolution=64,distance=12,snap=true");
    let record = compare(&Sandbox::new(), scene, &format!("--spp 4 --shimmer --method {fitted} --method {stable}"));
    let turning = |name| number(&named(&record, name)["turn_shimmer"]);
    assert!(turning(fitted) > 0.01 && turning(stable) < 0.001, "{} and {}", turning(fitted), turning(stable));
}

#[test]
fn bad_keys_and_frame_ranges_are_refused() {
    let sandbox = Sandbox::new();
    for (keys, word) in [
        ("path = [{ at = 1, direction = [0, -1, 0] }, { at = 1, direction = [1, -1, 0] }]", "order"),
        ("path = [{ at = 0, position = [0, 1, 0] }]", "no `position`"),
        ("path = [{ direction = [0, -1, 0] }]", "`at`"),
        ("path = [{ at = 0, direction = [0, 0, 0] }]", "zero"),
        ("path = [{ at = 0 }]", "sets nothing"),
        ("path = []", "no keys"),
        ("interpolation = 'cubic'", "`path`"),
    ] {
        sandbox.write("scene.toml", under_moving_sun(keys));
        sandbox.refuses(&["info", "scene.toml"], &["scene.toml:21", word]);
    }
    sandbox.write("scene.toml", under_moving_sun(JUMP));
    for (frames, word) in [
        ("0:1", "START:END:COUNT"),
        ("2:1:5", "before"),
        ("0:1:0", "from 1"),
        ("0:1:1", "both ends"),
        ("0:nan:3", "seconds"),
    ] {
        sandbox.refuses(&command("compare", &format!("--frames {frames}")), &[word]);
    }
    sandbox.refuses(&command("compare", "--frames 0:1:2 --at 1"), &["--at"]);
}
