//! Light that is refracted, mirrored or scattered, against closed forms and conservation of energy.

use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near};

const GLASS: &str = "transmission = 1\nthin = false";
/// What a slab of index 1.5 passes face on: (1 − R)/(1 + R), with R = 0.04.
const SLAB: f32 = 0.96 / 1.04;
/// The share of diffuse light that glass of index 1.5 turns back inside (Walsh 1926).
const TRAPPED: f32 = 0.5963;

fn solid(name: &str, material: &str, placing: &str) -> String {
    format!("[material.{name}]\n{material}\n[[object]]\nshape = \"box\"\nmaterial = \"{name}\"\n{placing}\n")
}

fn slab(name: &str, material: &str, bottom: f32, top: f32) -> String {
    solid(name, material, &format!("scale = [6, {}, 6]\nposition = [0, {}, 0]", top - bottom, bottom.midpoint(top)))
}

#[track_caller]
fn assert_shadow(scene: &str, expected: f32) {
    Sandbox::new().render(scene, "--pass shadow --spp 1024").assert_middle([expected; 3]);
}

#[test]
fn a_clear_slab_passes_all_but_its_fresnel_loss() {
    assert_shadow(&format!("{FLOOR}{NOON}{}", slab("glass", GLASS, 1.0, 1.5)), SLAB);
    let matched = slab("glass", &format!("{GLASS}\nior = 1"), 1.0, 1.5);
    for light in [NOON, "[[light]]\ntype = \"point\"\nposition = [0, 3, 0]\n"] {
        assert_near(
            Sandbox::new().render(&format!("{FLOOR}{light}{matched}"), "--pass shadow --spp 8").middle(),
            [1.0; 3],
            0.0,
        );
    }
}

#[test]
fn a_slab_brings_a_bulb_nearer_even_one_that_rests_on_a_ceiling() {
    // Near the axis, glass of thickness t shortens the way by t (1 − 1/n).
    let scene = format!("{FLOOR}[[light]]\ntype = \"point\"\nposition = [0, 9, 0]\n{}", slab("glass", GLASS, 1.0, 4.0));
    let echoes: f32 = (0..3)
        .map(|bounces| 0.96f32.powi(2) * 0.0016f32.powi(bounces) * (9.0 / (8.0 + 4.0 * bounces as f32)).powi(2))
        .sum();
    for tilt in [0, 10, 20, 30] {
        let ceiling = format!("[[object]]\nshape = \"quad\"\nrotate = [{tilt}, 7, {tilt}]\nposition = [0, 9, 0]\n");
        assert_shadow(&(scene.replace("ortho_height = 4", "ortho_height = 1") + &ceiling), echoes);
    }
}

#[test]
fn a_caustic_under_water_does_not_leak_onto_the_dry_floor_beside_it() {
    // From within the pool, the camera looks through its wall at floor that takes only the sun's direct light.
    let camera = "camera = { position = [0, 0.3, 0], look_at = [1, 0, 0], fov = 4, size = [8, 1] }";
    let floor = "[material.floor]\ncolor = 0.001\n[[object]]\nshape = 'quad'\nmaterial = 'floor'\nscale = 12\n";
    let pool = solid("water", &format!("{GLASS}\nior = 1.33"), "scale = [1.76, 1, 8]");
    let scene = format!("format = 1\n{camera}\n{floor}{pool}{}", NOON.replace("3.14159265", "1570.796"));
    // Radiance is n² times as great in the water, less the 2% that the wall mirrors from the wet floor instead.
    Sandbox::new().render(&scene, "--spp 1024").assert_mean([0.5 * 0.98 * (1.33 * 1.33 + 0.02); 3]);
}

#[test]
fn all_of_a_small_bulb_gets_out_of_the_middle_of_a_globe() {
    let floor = FLOOR.replace("color = 1", "color = 0.01").replace("ortho_height = 4", "ortho_height = 1");
    let bulb = "[[light]]\ntype = \"point\"\nposition = [0, 2, 0]\nradius = 0.005\nintensity = 1256.637\n";
    let globe = solid("globe", GLASS, "position = [0, 2, 0]").replace("\"box\"", "\"sphere\"");
    // The solid angle of the square metre in view, over what it would be without any slant.
    let falloff = 4.0 * (0.25f32 / 4.25).asin() / 0.25;
    Sandbox::new().render(&format!("{floor}{bulb}{globe}"), "--spp 4096").assert_mean([falloff; 3]);
}

#[test]
fn what_casts_no_shadow_takes_a_caustic_once_and_makes_none() {
    let (glass, absent) = (slab("glass", GLASS, 1.0, 1.5), "cast_shadows = false\n");
    let rug = format!("[[object]]\nshape = \"quad\"\nscale = 5\n{absent}[[object]]");
    assert_shadow(&format!("{}{NOON}{glass}", FLOOR.replace("[[object]]", &rug)), SLAB);

    let half_glass = slab("half", "transmission = 0.5\nthin = false\ncolor = 0.01\nior = 1", 0.001, 0.005);
    let bright = NOON.replace("3.14159265", "314.159265");
    let scene = format!("{}{bright}{glass}{half_glass}{absent}", FLOOR.replace("color = 1", "color = 0"));
    Sandbox::new().render(&scene, "--spp 1024").assert_middle([0.5 * SLAB; 3]);

    let mirror = solid("mirror", "metallic = 1", "scale = [0.1, 6, 6]\nposition = [2, 3, 0]");
    let scene = format!("{FLOOR}{}{mirror}{absent}", NOON.replace("[0, -1, 0]\nangle = 0", "[1, -1, 0]\nangle = 10"));
    Sandbox::new().render(&scene, "--spp 256").assert_middle([0.5f32.sqrt(); 3]);
}

#[test]
fn smoke_that_casts_no_shadow_takes_a_caustic() {
    let smoke = slab("smoke", &format!("{GLASS}\nior = 1\nscattering = 0.01"), 0.1, 0.6) + "cast_shadows = false\n";
    let view = FLOOR
        .replace("color = 1", "color = 0")
        .replace("[0, 0.01, 0]", "[0, 0.8, 0]")
        .replace("ortho_height = 4", "ortho_height = 1");
    let scene = format!("{view}{}{}{smoke}", NOON.replace("3.14159265", "1256.637"), slab("glass", GLASS, 1.0, 1.1));
    // Single scattering at an optical depth of 0.005. The rest, and the glass's reflection of it, add about 1.5%.
    let middle = Sandbox::new().render(&scene, "--spp 4096").middle();
    assert_near(middle, [100.0 * 0.005 * SLAB * 1.015; 3], 0.02);
}

#[test]
fn info_prints_what_the_reference_transmits_through_rough_glass() {
    let sandbox = Sandbox::new();
    for (shape, material) in
        [("quad", "transmission = 1"), ("box", "transmission = 1\nthin = false\nattenuation_color = 0.001")]
    {
        let glass =
            solid("glass", &format!("{material}\nroughness = 0.7"), "scale = [12, 0.04, 12]\nposition = [0, 0.05, 0]");
        let image = sandbox.render(&format!("{FLOOR}{NOON}{}", glass.replace("box", shape)), "--pass shadow --spp 512");
        let info = sandbox.ok(&["info", "scene.toml", "--json"]).json();
        let printed = info["material_details"].as_array().unwrap().iter().find(|row| row["name"] == "glass").unwrap();
        assert_near(image.mean(0..16, 0..16), serde_json::from_value(printed["transmittance"].clone()).unwrap(), 0.015);
    }
}

#[test]
fn a_lamp_is_seen_once_through_glass_that_casts_no_shadow() {
    let upward = FLOOR.replace("look_at = [0, 0, 0]", "look_at = [0, 1, 0]").replace("color = 1", "color = 0");
    let lamp = "[[light]]\ntype = \"rect\"\nposition = [0, 3, 0]\ndirection = [0, -1, 0]\nsize = [9, 9]\n";
    let scene = format!("{upward}{lamp}{}cast_shadows = false\n", slab("glass", GLASS, 1.0, 1.5));
    Sandbox::new().render(&scene, "--spp 1024").assert_middle([SLAB; 3]);
}

#[test]
fn size_place_and_handedness_change_nothing() {
    for (unit, shift, mirror) in [(1e-3, 0.0, 1.0), (1e3, 0.0, 1.0), (1.0, 1e4, 1.0), (1.0, 0.0, -1.0f64)] {
        let at = |y: f64| format!("[{shift}, {}, {shift}]", shift + y * unit);
        let scene = format!(
            "format = 1\ncamera = {{ position = {}, look_at = {}, up = [0, 0, -1], fov = 20, size = [16, 16] }}\n{NOON}\
             [[object]]\nshape = \"quad\"\nscale = {}\nposition = {}\n{}",
            at(5.0),
            at(0.0),
            12.0 * unit,
            at(0.0),
            solid(
                "ink",
                &format!("{GLASS}\nattenuation_color = 0.5\nattenuation_distance = {unit}"),
                &format!(
                    "scale = [{}, {unit}, {}]\nrotate = [0, 30, 0]\nposition = {}",
                    3.0 * unit * mirror,
                    3.0 * unit,
                    at(0.5)
                )
            )
        );
        // The box stands on the floor, so light crosses one face only.
        assert_shadow(&scene, 0.96 * 0.5);
    }
}

#[test]
fn touching_solids_have_no_air_between_them() {
    assert_shadow(&format!("{FLOOR}{NOON}{}{}", slab("a", GLASS, 1.0, 1.3), slab("b", GLASS, 1.3, 1.7)), SLAB);
}

#[test]
fn the_higher_priority_fills_an_overlap() {
    let ink = slab("ink", &format!("{GLASS}\nattenuation_color = 0.25"), 1.0, 2.0);
    for (priority, depth) in [(1, 0.5), (-1, 1.0)] {
        let clear =
            solid("clear", GLASS, &format!("scale = [5, 0.5, 5]\nposition = [0, 1.5, 0]\npriority = {priority}"));
        let left = 0.25f32.powf(depth);
        assert_shadow(&format!("{FLOOR}{NOON}{clear}{ink}"), 0.96 * 0.96 * left / (1.0 - (0.04 * left).powi(2)));
    }
}

#[test]
fn a_floor_under_glass_is_as_bright_as_theory_says_from_within_and_from_above() {
    let floor = FLOOR.replace("color = 1", "color = 0.5").replace("ortho_height = 4", "ortho_height = 1");
    let scene = format!("{floor}{NOON}{}", slab("glass", GLASS, 0.0, 0.05));
    let within = 0.5 * 0.96 / (1.0 - 0.5 * TRAPPED);
    Sandbox::new().render(&scene, "--spp 1024").assert_middle([within; 3]);
    Sandbox::new()
        .render(&scene.replace("[0, 0.01, 0]", "[0, 1, 0]"), "--spp 1024")
        .assert_middle([within * 0.96 / 2.25; 3]);
}

#[test]
fn a_pane_mirrors_the_sun_onto_the_floor() {
    let pane = "[material.pane]\ntransmission = 1\n[[object]]\nshape = \"quad\"\nmaterial = \"pane\"\nscale = 6\nrotate = [0, 0, 90]\nposition = [2, 3, 0]\n";
    // One face reflects 0.05024 at 45°.
    assert_shadow(&format!("{FLOOR}{}{pane}", NOON.replace("[0, -1, 0]", "[1, -1, 0]")), 1.0 + 2.0 * 0.05024 / 1.05024);
}

#[test]
fn paper_passes_light_diffusely() {
    let paper = "[material.paper]\ncolor = 0.8\ndiffuse_transmission = 0.5\n[[object]]\nshape = \"quad\"\nmaterial = \"paper\"\nscale = 6\nposition = [0, 0.02, 0]\n";
    assert_shadow(&format!("{FLOOR}{NOON}{paper}"), 0.4);
}

#[test]
fn without_refraction_glass_casts_a_flat_straight_shadow() {
    let ball = slab("glass", GLASS, 1.0, 7.0).replace("\"box\"", "\"sphere\"");
    let picture = Sandbox::new()
        .render(&format!("{FLOOR}{NOON}{ball}"), "--pass shadow --spp 16 --method reference:refraction=false");
    assert_near(picture.middle(), [SLAB; 3], 1e-3);
}

#[test]
fn uneven_smoke_dims_by_its_optical_depth() {
    let sandbox = Sandbox::new();
    let header = format!("{:<117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 4, 1), }");
    let values = [0.0f32, 2.0, 0.5, 1.5].map(f32::to_le_bytes);
    sandbox.write("grid.npy", [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), values.as_flattened()].concat());
    let smoke = slab(
        "smoke",
        &format!("{GLASS}\nior = 1\nattenuation_color = 0.4\ndensity = {{ file = \"grid.npy\" }}"),
        1.0,
        2.0,
    );
    sandbox.render(&format!("{FLOOR}{NOON}{smoke}"), "--pass shadow --spp 1024").assert_middle([0.4; 3]);
}

#[test]
fn smoke_too_thick_to_track_is_refused() {
    let sandbox = Sandbox::new();
    let smoke = slab("tar", &format!("{GLASS}\nscattering = 1e5\ndensity = {{ noise = 2, resolution = 8 }}"), 1.0, 2.0);
    sandbox.write("scene.toml", format!("{FLOOR}{NOON}{smoke}"));
    sandbox.refuses(&["render", "scene.toml", "-o", "out.exr"], &["`tar`", "free paths"]);
}

#[test]
fn whatever_absorbs_nothing_vanishes_in_a_white_furnace() {
    let cloud = "scattering = { spectrum = [[400, 3], [700, 0.3]] }\nanisotropy = 0.4";
    let materials = [
        "color = 1".to_owned(),
        "specular = 1\nroughness = 0.5\ndiffuse_transmission = 0.3\nalpha = 0.7".to_owned(),
        "metallic = 1".to_owned(),
        "transmission = 0.6".to_owned(),
        "metallic = 1\nroughness = 1".to_owned(),
        "transmission = 1\nroughness = 0.8".to_owned(),
        format!("{GLASS}\nroughness = 0.1"),
        format!("{GLASS}\nroughness = 0.8"),
        format!("{GLASS}\nabbe = 5\n{cloud}"),
        format!("{GLASS}\nior = 1\n{cloud}\ndensity = {{ noise = 2, resolution = 8 }}"),
    ];
    for material in materials {
        let ball = solid("m", &material, "scale = 1.5").replace("\"box\"", "\"sphere\"");
        let scene = format!(
            "format = 1\ncamera = {{ position = [0, 0, 5], look_at = [0.4, 0, 0], fov = 4, size = [8, 8] }}\nsky = {{}}\n{ball}"
        );
        Sandbox::new().render(&scene, "--spp 4096").assert_mean([1.0; 3]);
    }
}

#[test]
fn a_prism_turns_blue_further_than_red_as_snell_and_cauchy_say() {
    let sandbox = Sandbox::new();
    // A wedge 0.2 wide with a level top and a base at 20°, thickest toward −X.
    let corners =
        [-0.04, 0.04].map(|z| format!("v -0.1 0 {z}\nv 0.1 0 {z}\nv -0.1 {} {z}\n", -0.2 * 20f32.to_radians().tan()));
    sandbox.write("wedge.obj", corners.concat() + "f 1 3 2\nf 4 5 6\nf 1 2 5 4\nf 2 3 6 5\nf 3 1 4 6\n");
    let objects = format!(
        "[material.flint]\n{GLASS}\nior = 1.6\nabbe = 5\n[[object]]\nmesh = \"wedge.obj\"\nmaterial = \"flint\"\nposition = [1.5, 6, 0]\n"
    );
    // The F and C lines, whose indices differ by (n − 1)/abbe.
    for (nm, index, channel) in [(486.13, 1.68386f32, "B"), (656.27, 1.56386, "R")] {
        let line = format!("color = {{ spectrum = [[{}, 0], [{nm}, 1], [{}, 0]] }}\n", nm - 4.0, nm + 4.0);
        let strip = FLOOR.replace("ortho_height = 4", "ortho_height = 0.1").replace("[16, 16]", "[20, 2]");
        let picture = sandbox.render(&format!("{strip}{NOON}{line}{objects}"), "--pass shadow --spp 4096");
        let excess = picture.channels[channel]
            .iter()
            .enumerate()
            .map(|(pixel, value)| ((pixel % 20) as f32 * 0.05 - 0.475, value - 1.0));
        let (moment, total) = excess.fold((0.0, 0.0), |sum, (x, excess)| (sum.0 + x * excess, sum.1 + excess));
        let turn = (index * 20f32.to_radians().sin()).asin() - 20f32.to_radians();
        let expected = 1.5 - (6.0 - 0.1 * 20f32.to_radians().tan()) * turn.tan();
        assert!((moment / total - expected).abs() < 0.015, "{nm} nm lands at {}, not {expected}", moment / total);
    }
}

#[test]
fn a_tiny_tile_of_glass_under_a_point_light_is_lit_on_every_seed() {
    // The tile takes one 4,000th of the image, which a pilot can miss. The floor has a radiance of 0.8 × 28.3 / 9π,
    // and a thin slab changes that by a few percent.
    let scene = "format = 1\n\
        camera = { position = [0, 5, 0], look_at = [0, 0, 0], ortho_height = 2.56, size = [256, 256] }\n\
        light = [{ type = 'point', position = [0.1, 3, 0], intensity = 28.3 }]\n\
        material.glass = { transmission = 1, thin = false }\n\
        object = [{ shape = 'quad', scale = 20 },\
        { shape = 'box', material = 'glass', scale = [0.04, 0.004, 0.04], position = [0, 0.003, 0] }]";
    for seed in 0..4 {
        let image = Sandbox::new().render(scene, &format!("--spp 32 --seed {seed}"));
        assert_near(image.mean(127..129, 127..129), [0.8; 3], 0.15);
    }
}

#[test]
fn a_glass_ball_at_the_centre_of_an_emissive_enclosure_vanishes() {
    for (shape, seed) in [("sphere", 1), ("sphere", 2), ("box", 1)] {
        let scene = format!(
            "format = 1\ncamera = {{ position = [0, 1.5, 2], look_at = [0, 0, 0], size = [32, 32] }}\n\
             material.glass = {{ transmission = 1, thin = false }}\n\
             material.white = {{ color = 1 }}\nmaterial.wall = {{ color = 0, emission = 1 }}\n\
             object = [{{ shape = 'quad', scale = 3, material = 'white', position = [0, -0.6, 0] }},\
             {{ shape = 'sphere', material = 'glass' }}, {{ shape = '{shape}', scale = 20, material = 'wall' }}]"
        );
        let green = &Sandbox::new().render(&scene, &format!("--spp 256 --seed {seed}")).channels["G"];
        let rms = (green.iter().map(|value| (value - 1.0).powi(2)).sum::<f32>() / green.len() as f32).sqrt();
        assert!(rms < 0.03, "{shape}, seed {seed}: {rms}");
    }
}
