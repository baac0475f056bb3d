//! Each kind of light gives a white floor the irradiance that its closed form says.

use crate::sandbox::{FLOOR, Sandbox};
use std::f32::consts::PI;

/// Checks the radiance of the white floor at the origin, which is its irradiance over π.
#[track_caller]
fn assert_floor(sandbox: &Sandbox, lighting: &str, expected: f32) {
    let close_up = FLOOR.replace("ortho_height = 4", "ortho_height = 0.01");
    sandbox.render(&format!("{close_up}{lighting}"), "--spp 1024").assert_middle([expected; 3]);
}

/// The form factor to a square overhead whose side is twice its height.
fn square_overhead() -> f32 {
    4.0 / PI * 0.5f32.sqrt() * 0.5f32.sqrt().atan()
}

#[test]
fn suns_and_bulbs_give_their_stated_intensity() {
    let spot = "type = \"spot\"\nposition = [0, 2, 0]\nintensity = 8\ninner_angle = 10\nouter_angle = 60";
    let falloff = ((45f32.to_radians().cos() - 0.5) / (10f32.to_radians().cos() - 0.5)).powi(2);
    for (light, irradiance) in [
        ("type = \"sun\"\ndirection = [0, -1, 0]\nangle = 120\nintensity = 2", 2.0),
        ("type = \"sun\"\ndirection = [3, -4, 0]\nintensity = 2", 1.6),
        ("type = \"point\"\nposition = [0, 2, 0]\nintensity = 8", 2.0),
        ("type = \"point\"\nposition = [0, 2, 0]\nradius = 1.5\nintensity = 8", 2.0),
        (&format!("{spot}\ndirection = [0, -1, 0]"), 2.0),
        (&format!("{spot}\ndirection = [1, -1, 0]"), 2.0 * falloff),
    ] {
        assert_floor(&Sandbox::new(), &format!("[[light]]\n{light}"), irradiance / PI);
    }
}

#[test]
fn a_rect_shines_one_way_even_when_flush_with_the_ceiling() {
    let ceiling = "[material.black]\ncolor = 0\n[[object]]\nshape = \"quad\"\nmaterial = \"black\"\nscale = 9\nposition = [0, 0.7, 0]\n";
    for (way, expected) in [(-1, square_overhead()), (1, 0.0)] {
        let light = format!(
            "[[light]]\ntype = \"rect\"\nposition = [0, 0.7, 0]\nsize = [1.4, 1.4]\ndirection = [0, {way}, 0]\n"
        );
        assert_floor(&Sandbox::new(), &(light + ceiling), expected);
    }
}

#[test]
fn a_bulb_on_the_ceiling_lights_a_ball_far_from_the_middle_of_the_scene() {
    let scene = r#"format = 1
        camera = { position = [10, 2, 0], look_at = [10, 0, 0], up = [0, 0, -1], ortho_height = 0.01, size = [16, 16] }
        light = [{ type = "point", position = [10, 2.5, 0], intensity = 9 }]
        material.black.color = 0
        object = [
            { shape = "quad", material = "black", scale = 40 },
            { shape = "quad", material = "black", scale = 40, position = [0, 2.5, 0] },
            { shape = "sphere", position = [10, 0.5, 0] },
        ]"#;
    Sandbox::new().render(scene, "--spp 64").assert_middle([0.8 * 4.0 / PI; 3]);
}

#[test]
fn glowing_surfaces_light_by_their_form_factor() {
    let glow = "[material.glow]\ncolor = 0\nemission = 1\n[[object]]\nmaterial = \"glow\"\nposition = [0, 2, 0]\n";
    assert_floor(&Sandbox::new(), &format!("{glow}shape = \"quad\"\nscale = [4, 7, 4]"), square_overhead());
    // A spheroid of radii a and c at height h is seen in a cone with sin² = a²/(a² + h² − c²).
    assert_floor(&Sandbox::new(), &format!("{glow}shape = \"sphere\"\nscale = [4, 2, 4]"), 4.0 / 7.0);
}

#[test]
fn a_sky_map_lights_by_its_cosine_weighted_mean() {
    let sandbox = Sandbox::new();
    // Bright within 30° of the zenith, over half the compass.
    let texel = |x: usize, y: usize| if y < 16 && x < 96 { 6.0f32 } else { 0.25 };
    exr::prelude::write_rgb_file(sandbox.path("sky.exr"), 192, 96, |x, y| (texel(x, y), texel(x, y), texel(x, y)))
        .unwrap();
    assert_floor(&sandbox, "[sky]\nmap = \"sky.exr\"\nrotate = 70", 0.25 + 5.75 * 0.25 / 2.0);
}

#[test]
fn a_sky_map_has_up_at_its_top_and_minus_z_in_its_middle_and_turns_as_an_object_does() {
    let sandbox = Sandbox::new();
    // The quarters round the seam, left of the middle, in the middle and right of it; the top half is brighter.
    let texel = |x: usize, y: usize| 0.1 * (1 + (x + 4) / 8 % 4) as f32 + if y < 8 { 0.5 } else { 0.0 };
    exr::prelude::write_rgb_file(sandbox.path("sky.exr"), 32, 16, |x, y| (texel(x, y), texel(x, y), texel(x, y)))
        .unwrap();
    // A quarter turn about +Y takes −Z to −X.
    for (way, rotate, expected) in [
        ("0, 1, -1", 0, 0.8),
        ("0, -1, -1", 0, 0.3),
        ("1, -1, 0", 0, 0.4),
        ("0, -1, 1", 0, 0.1),
        ("-1, -1, 0", 90, 0.3),
        ("1, 1, 0", -90, 0.8),
    ] {
        let camera = format!("camera = {{ position = [0, 0, 0], look_at = [{way}], fov = 5, size = [16, 16] }}");
        let scene = format!("format = 1\n{camera}\nsky = {{ map = 'sky.exr', rotate = {rotate} }}");
        sandbox.render(&scene, "--spp 256").assert_middle([expected; 3]);
    }
}

#[test]
fn a_light_shows_in_a_mirror_but_not_to_the_camera() {
    let sun = "[[light]]\ntype = \"sun\"\ndirection = [0, -1, 0]\nangle = 60\n";
    let mirror = FLOOR.replace("color = 1", "metallic = 1\ncolor = 0.2");
    Sandbox::new().render(&format!("{mirror}{sun}"), "--spp 256").assert_middle([0.2 / 0.25; 3]);
    let upward = FLOOR.replace("look_at = [0, 0, 0]", "look_at = [0, 1, 0]");
    Sandbox::new().render(&format!("{upward}{sun}"), "--spp 8").assert_middle([0.0; 3]);
}

#[test]
fn a_lamp_under_the_geometric_horizon_leaves_a_leaning_normal_in_shadow() {
    let sandbox = Sandbox::new();
    sandbox.write("floor.obj", "v -2 0 -2\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nvn 1 1 0\nf 1//1 2//1 3//1 4//1\n");
    let floor = FLOOR.replace("shape = \"quad\"", "mesh = \"floor.obj\"").replace("scale = 12", "scale = 2");
    for count in [1, 5] {
        let lamps = "[[light]]\ntype = \"point\"\nposition = [3, -0.5, 0]\n".repeat(count);
        let image = sandbox.render(&format!("{floor}{lamps}"), "--pass shadow --spp 16");
        assert_eq!((image.middle(), image.channels["A"][8 * 16 + 8]), ([0.0; 3], 1.0), "{count} lamps");
    }
}
