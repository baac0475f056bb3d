//! `preview`: one view, and contact sheets.

use crate::compare::{AMBER, command, sheet};
use crate::lighting::{VEILED_SKY, embedded, mean, veiled};
use crate::sandbox::{Sandbox, assert_near};

#[test]
fn a_preview_has_the_shadow_and_the_sky() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", veiled());
    // The second takes one sample, however little time it has.
    for (budget, tolerance) in [("--spp 16", 0.01), ("--time 0", 0.04)] {
        sandbox.ok(&command("preview", budget));
        let image = image::open(sandbox.path("preview.png")).unwrap().into_rgb8();
        assert_eq!(image.dimensions(), (16, 16));
        assert_near(mean(&image), [0.25 + VEILED_SKY; 3], tolerance);
    }
}

#[test]
fn a_large_camera_is_scaled_down_and_further_if_time_is_short() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", veiled().replace("[16, 16]", "[1920, 1080]"));
    for (flags, size) in [("--spp 1", "480x270"), ("--time 0", "240x135"), ("--time 0 --size 30x20", "30x20")] {
        assert_eq!(sandbox.ok(&command("preview", flags)).stdout, format!("preview.png: {size}\n"));
    }
}

#[test]
fn a_contact_sheet_shows_each_view_under_its_name() {
    let view = |name: &str, x: f32| {
        format!(
            "[[view]]\nname = '{name}'\nposition = [{x}, 0.01, 0]\nlook_at = [{x}, 0, 0]\nup = [0, 0, -1]\northo_height = 1\n"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet(AMBER) + &view("under", 0.0) + &view("open", 3.0));
    assert!(sandbox.ok(&command("preview", "--camera all --spp 16 -o a.svg")).stdout.contains("2 views"));
    let (svg, images) = (sandbox.text("a.svg"), embedded(&sandbox, "a.svg"));
    assert!(svg.find(">under<").unwrap() < svg.find(">open<").unwrap());
    assert_near(mean(&images[0]), [0.8, 0.4, 0.1], 0.02);
    assert_near(mean(&images[1]), [1.0; 3], 0.02);
}

#[test]
fn a_bad_preview_is_refused_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", veiled());
    for (flags, word) in
        [("-o a.exr", ".pdf"), ("--noise 0.1", "--time"), ("--camera nave", "nave"), ("--frames 0:1:65", "limit is 64")]
    {
        sandbox.refuses(&command("preview", flags), &[word]);
    }
    assert!(!sandbox.path("preview.png").exists() && !sandbox.path("a.exr").exists());
}
