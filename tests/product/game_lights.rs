//! `range`, `cast_shadows`, IES profiles, cookies and a sky map's sun, against closed forms.

use crate::compare::{compare, named, number};
use crate::gltf::model::image;
use crate::sandbox::{Exr, FLOOR, Sandbox, assert_near};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

const HEIGHT: f32 = 2.0;
const RENDERERS: [&str; 3] = ["reference", "opaque", "ray-traced"];

/// A lamp over the middle of the floor, under which that renders as 1.
fn lamp(kind: &str, keys: &str) -> String {
    format!("{FLOOR}[[light]]\ntype = '{kind}'\nposition = [0, {HEIGHT}, 0]\nintensity = {}\n{keys}\n", 4.0 * PI)
}

/// Holds every pixel to the irradiance of [`lamp`] times `gain`, which is given the way from the lamp to the floor.
#[track_caller]
fn assert_floor(image: &Exr, gain: impl Fn(Vec3) -> Vec3) {
    for (x, y) in (0..16).flat_map(|x| (0..16).map(move |y| (x, y))) {
        let at = |sample: usize| {
            let within = (Vec2::new((sample % 8) as f32, (sample / 8) as f32) + 0.5) / 8.0;
            let point = (Vec2::new(x as f32, y as f32) + within) / 4.0 - 2.0;
            let way = Vec3::new(point.x, -HEIGHT, point.y);
            gain(way) * (HEIGHT / way.length()).powi(3)
        };
        assert_near(image.pixel(x, y), ((0..64).map(at).sum::<Vec3>() / 64.0).into(), 0.01);
    }
}

/// In every renderer, and after a trip through GLB.
#[track_caller]
fn assert_everywhere(sandbox: &Sandbox, scene: &str, gain: impl Fn(Vec3) -> Vec3) {
    for method in RENDERERS {
        assert_floor(&sandbox.render(scene, &format!("--spp 64 --method {method}")), &gain);
    }
    sandbox.ok(&["export", "scene.toml", "-o", "scene.glb"]);
    sandbox.ok(&["render", "scene.glb", "-o", "back.exr", "--spp", "64"]);
    assert_floor(&Exr::read(&sandbox.path("back.exr")), &gain);
}

#[test]
fn range_windows_the_inverse_square_as_gltf_advises() {
    let window = |way: Vec3| Vec3::splat((1.0 - (way.length() / 2.8).powi(4)).max(0.0));
    assert_everywhere(&Sandbox::new(), &lamp("point", "range = 2.8"), window);
    let spot = "range = 2.8\ndirection = [0, -1, 0]\ninner_angle = 70\nouter_angle = 75";
    assert_everywhere(&Sandbox::new(), &lamp("spot", spot), window);
}

#[test]
fn a_light_that_casts_no_shadows_passes_everything_in_every_method() {
    let casters = "[material.ruby]\ntransmission = 1\nthin = false\ncolor = [0.9, 0.1, 0.1]\n\
        [[object]]\nshape = 'sphere'\nmaterial = 'ruby'\nposition = [0, 1, 0]\n\
        [[object]]\nshape = 'quad'\nscale = 9\nposition = [0, 1.7, 0]\n";
    let (sandbox, free) = (Sandbox::new(), lamp("point", "cast_shadows = false") + casters);
    let blocked = format!("[[light]]\ntype = 'point'\nposition = [0, {HEIGHT}, 0]\nintensity = {}\n", 12.0 * PI);
    for method in ["reference", "opaque", "colored", "deep", "voxel", "ray-traced", "urp"] {
        let flags = format!("--pass shadow --spp 16 --method {method}");
        assert_near(sandbox.render(&free, &flags).middle(), [1.0; 3], 1e-4);
        assert_near(sandbox.render(&format!("{free}{blocked}"), &flags).middle(), [0.25; 3], 0.01);
    }
}

fn ies(photometry: u32, vertical: &[f32], horizontal: &[f32], candela: impl Fn(f32, f32) -> f32) -> String {
    let line = |numbers: &[f32]| numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" ") + "\n";
    let planes = horizontal.iter().map(|&h| line(&vertical.iter().map(|&v| candela(v, h) / 2.0).collect::<Vec<_>>()));
    let counts = format!("1 -1 2 {} {} {photometry} 2 0 0 0\n1 1 60\n", vertical.len(), horizontal.len());
    let angles = line(vertical) + &line(horizontal);
    format!("IESNA:LM-63-2002\n[TEST] made up\nTILT=NONE\n{counts}{angles}{}", planes.collect::<String>())
}

fn from_axis(way: Vec3) -> f32 {
    way.angle_between(Vec3::NEG_Y).to_degrees()
}

#[test]
fn an_ies_profile_gives_its_candela_in_each_direction() {
    let sandbox = Sandbox::new();
    let scene = lamp("point", "ies = 'lamp.ies'\ndirection = [0, -1, 0]\nup = [0, 0, -1]");
    // Seen from the lamp, 0° is to the right, which is +X here, and 90° is `up`.
    let bearing = |way: Vec3| (-way.z).atan2(way.x).to_degrees();
    let falling = |vertical: f32| 1.0 - vertical / 90.0;
    let tent = |vertical: f32, horizontal: f32| 1.0 - vertical / 90.0 * horizontal / 180.0;

    sandbox.write("lamp.ies", ies(1, &[0.0, 30.0, 90.0], &[0.0], |vertical, _| falling(vertical)));
    assert_everywhere(&sandbox, &scene, |way| Vec3::splat(falling(from_axis(way))));
    sandbox.write("lamp.ies", ies(1, &[0.0, 90.0], &[0.0, 90.0, 180.0], tent));
    assert_everywhere(&sandbox, &scene, |way| Vec3::splat(tent(from_axis(way), bearing(way).abs())));
    sandbox.write("lamp.ies", ies(1, &[0.0, 90.0], &[0.0, 90.0], tent));
    let quadrant = |way: Vec3| way.z.abs().atan2(way.x.abs()).to_degrees();
    assert_everywhere(&sandbox, &scene, |way| Vec3::splat(tent(from_axis(way), quadrant(way))));
    let lopsided = |vertical: f32, horizontal: f32| tent(vertical, ((horizontal + 90.0) % 360.0 - 180.0).abs());
    sandbox.write("lamp.ies", ies(1, &[0.0, 90.0], &[0.0, 90.0, 180.0, 270.0, 360.0], lopsided));
    assert_everywhere(&sandbox, &scene, |way| Vec3::splat(lopsided(from_axis(way), bearing(way).rem_euclid(360.0))));
}

#[test]
fn an_ies_file_reads_the_same_however_it_was_saved() {
    let (sandbox, scene) = (Sandbox::new(), lamp("point", "ies = 'lamp.ies'"));
    let clean = ies(1, &[0.0, 45.0, 90.0], &[0.0], |vertical, _| 1.0 - vertical / 90.0);
    let render = |text: &str| {
        sandbox.write("lamp.ies", text);
        sandbox.render(&scene, "--spp 2").channels
    };
    let expected = render(&clean);
    for text in [
        format!("\u{feff}{}\u{1a}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(' ', ", ").replace("TILT=NONE", "\ntilt = none\n"),
        clean.replace("TILT=NONE", "TILT=INCLUDE\n1\n2\n0 90\n1 1"),
    ] {
        assert_eq!(render(&text), expected, "{text}");
    }
    for (text, words) in [
        (clean.replace("TILT", "TOLT"), &["TILT="][..]),
        (clean[..clean.len() - 3].to_owned(), &["lamp.ies:8", "cut off"]),
        (clean.replace("0 45 90", "0 90 45"), &["lamp.ies:6", "must rise"]),
        (clean.replace("0 45 90", "0 forty 90"), &["lamp.ies:6", "forty"]),
        (clean.replace("2 3 1 1", "2 3e9 1 1"), &["lamp.ies:4", "100000"]),
    ] {
        sandbox.write("lamp.ies", text);
        sandbox.refuses(&["info", "scene.toml"], words);
    }
}

#[test]
fn a_cookie_s_inscribed_circle_is_the_outer_cone() {
    let sandbox = Sandbox::new();
    // Red rises to the right, and green toward the top.
    let code = |step: usize| {
        let linear = (step as f32 + 0.5) / 64.0;
        (255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055)).round() as u8
    };
    let texels: Vec<_> = (0..64 * 64).map(|at| [code(at % 64), code(63 - at / 64), 255, 255]).collect();
    sandbox.write("ramp.png", image(64, &texels, image::ImageFormat::Png));
    let keys = "direction = [0, -1, 0]\nup = [0, 0, -1]\ninner_angle = 59\nouter_angle = 60\ncookie = 'ramp.png'";
    let across = |metres: f32| 0.5 + 0.5 * metres / (HEIGHT * 60f32.to_radians().tan());
    let gain = |way: Vec3| Vec3::new(across(way.x), across(-way.z), 1.0);
    assert_everywhere(&sandbox, &lamp("spot", keys), gain);
}

#[test]
fn keys_that_a_light_cannot_use_are_refused() {
    let sandbox = Sandbox::new();
    for (scene, words) in [
        (lamp("point", "range = 0"), &["scene.toml:18", "above 0"][..]),
        (lamp("point", "cookie = 'a.png'"), &["scene.toml:18", "no key `cookie`"]),
        (lamp("point", "ies = 'absent.ies'"), &["scene.toml:18", "absent.ies"]),
        (format!("{FLOOR}[[light]]\ntype = 'sun'\ndirection = [0, -1, 0]\nrange = 3"), &["no key `range`"]),
        (format!("{FLOOR}[sky]\nsun = true"), &["scene.toml:15", "`map`"]),
    ] {
        sandbox.write("scene.toml", scene);
        sandbox.refuses(&["info", "scene.toml"], words);
    }
}

#[test]
fn methods_draw_maps_only_for_lamps_that_reach_the_view_and_up_to_their_cap() {
    let at = |x: f32, intensity: f32| {
        format!("[[light]]\ntype = 'point'\nposition = [{x}, 2, 0]\nrange = 3.5\nintensity = {intensity}\n")
    };
    let far: String = (0..50).map(|index| at(20.0 + index as f32, 100.0)).collect();
    let scene =
        format!("{FLOOR}{far}{}{}[[object]]\nshape = 'quad'\nposition = [0, 1, 0]\n", at(0.0, 1.0), at(0.0, 3.0));
    let (sandbox, all, one) = (Sandbox::new(), "opaque:resolution=64", "opaque:max_lamps=1,lamp_resolution=32");
    let record = compare(&sandbox, &scene, &format!("--spp 4 --method {all} --method {one}"));
    let bytes = |name| number(&named(&record, name)["cost"]["bytes"]);
    assert_eq!([bytes(all), bytes(one)], [2.0 * 6.0 * 64.0 * 64.0 * 2.0, 6.0 * 32.0 * 32.0 * 2.0]);
    for method in [one, "ray-traced:max_lamps=1"] {
        assert_near(sandbox.render(&scene, &format!("--pass shadow --method {method}")).middle(), [0.25; 3], 1e-3);
    }
}

#[test]
fn a_sky_map_s_sun_becomes_a_light_of_its_energy_direction_and_width() {
    let (sandbox, toward, half_angle) = (Sandbox::new(), Vec3::new(0.48, 0.6, -0.64), 3f32.to_radians());
    let radiance = 3.0 / (PI * half_angle.sin().powi(2));
    let texel = |x: usize, y: usize| {
        let inside = |sample: &usize| {
            let [u, v] = [(x, sample % 4), (y, sample / 4)].map(|(at, step)| at as f32 + (step as f32 + 0.5) / 4.0);
            let ((sin, cos), (radius, height)) = (((u / 512.0 - 0.5) * TAU).sin_cos(), (v / 256.0 * PI).sin_cos());
            Vec3::new(sin * radius, height, -cos * radius).angle_between(toward) < half_angle
        };
        let value = 0.2 + radiance * (0..16).filter(inside).count() as f32 / 16.0;
        (value, value, value)
    };
    exr::prelude::write_rgb_file(sandbox.path("sky.exr"), 512, 256, texel).unwrap();
    let scene = |keys: &str| format!("{FLOOR}[sky]\nmap = 'sky.exr'\n{keys}");
    for keys in ["", "sun = true"] {
        sandbox.render(&scene(keys), "--spp 64").assert_mean([0.2 + 3.0 * toward.y / PI; 3]);
        let run = sandbox.ok(&["info", "scene.toml"]);
        assert_eq!((run.stdout + &run.stderr).contains("add `sun = true`"), keys.is_empty());
    }
    sandbox.write("scene.toml", scene("sun = true\nrotate = 90\nintensity = 2"));
    let sun = &sandbox.ok(&["info", "scene.toml", "--json"]).json()["light_details"][0];
    assert_near(serde_json::from_value(sun["direction"].clone()).unwrap(), [0.64, -0.6, 0.48], 2e-3);
    assert!((number(&sun["intensity"]) - 6.0).abs() < 0.06 && (number(&sun["angle"]) - 6.0).abs() < 0.2, "{sun}");
}
