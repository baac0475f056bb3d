//! Light that goes straight through layers, against closed forms.

use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near};

/// `count` sheets of `material` over the whole view, a millimetre apart, under a hard sun.
fn sheets(material: &str, count: usize) -> String {
    let sheet = |i| {
        format!(
            "[[object]]\nshape = \"quad\"\nmaterial = \"m\"\nscale = 6\nposition = [0, {}, 0]\n",
            1.0 + 0.001 * i as f32
        )
    };
    format!("{FLOOR}{NOON}[material.m]\n{material}\n{}", (0..count).map(sheet).collect::<String>())
}

fn shadow(scene: &str) -> [f32; 3] {
    Sandbox::new().render(scene, "--pass shadow --spp 64").middle()
}

#[test]
fn a_filter_passes_its_colour_times_its_transmission() {
    assert_near(shadow(&sheets("ior = 1\ntransmission = 0.9\ncolor = [0.8, 0.4, 0.1]", 1)), [0.72, 0.36, 0.09], 1e-3);
}

#[test]
fn faint_sheets_are_not_rounded_away_and_every_layer_counts_once() {
    for (alpha, count) in [(0.099f32, 1), (0.1, 1), (0.01, 200), (0.1, 26), (0.0, 500)] {
        assert_near(
            shadow(&sheets(&format!("color = 0\nalpha = {alpha}"), count)),
            [(1.0 - alpha).powi(count as i32); 3],
            1e-5,
        );
    }
}

#[test]
fn sheets_without_coverage_leave_the_beauty_pass_as_it_was() {
    let sandbox = Sandbox::new();
    let [bare, covered] = [0, 500]
        .map(|count| sandbox.render(&format!("{}[sky]\nintensity = 0.5", sheets("alpha = 0", count)), "--spp 32"));
    assert_near(covered.middle(), bare.middle(), 1e-5);
    assert_near(covered.middle(), [1.5; 3], 0.01);
}

#[test]
fn a_masked_card_casts_only_where_it_is_covered() {
    let sandbox = Sandbox::new();
    image::RgbaImage::from_fn(8, 8, |x, _| image::Rgba([0, 0, 0, if x < 4 { 0 } else { 255 }]))
        .save(sandbox.path("card.png"))
        .unwrap();
    let picture = sandbox.render(&sheets("texture = \"card.png\"\nalpha_cutoff = 0.5", 1), "--pass shadow --spp 16");
    assert_eq!((picture.mean(1..7, 0..16), picture.mean(9..15, 0..16)), ([1.0; 3], [0.0; 3]));
}

#[test]
fn a_floor_under_a_sun_of_pi_shows_its_albedo() {
    let grey = FLOOR.replace("color = 1", "color = { spectrum = [[400, 0.5], [700, 0.5]] }");
    for (floor, albedo) in [(FLOOR, 1.0), (&grey, 0.5)] {
        assert_near(Sandbox::new().render(&format!("{floor}{NOON}"), "--spp 64").middle(), [albedo; 3], 1e-3);
    }
}

#[test]
fn a_pane_loses_light_at_both_faces_and_a_solid_along_its_chord() {
    assert_near(shadow(&sheets("transmission = 1", 1)), [0.96 / 1.04; 3], 1e-4);
    let ink = "transmission = 1\nthin = false\nior = 1\nattenuation_color = 0.5\nattenuation_distance = 2";
    assert_near(
        shadow(
            &sheets(ink, 1)
                .replace("\"quad\"\nmaterial = \"m\"\nscale = 6", "\"box\"\nmaterial = \"m\"\nscale = [6, 1, 6]"),
        ),
        [0.5f32.sqrt(); 3],
        1e-4,
    );
}

#[test]
fn filters_multiply_as_spectra_unless_told_not_to() {
    // Two combs whose teeth alternate: each looks grey, and together they pass nothing.
    let comb = |phase: usize| {
        (0..48)
            .map(|i| format!("[{}, {v}], [{}.99, {v}]", 360 + 10 * i, 369 + 10 * i, v = (i + phase) % 2))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let filter = |phase| format!("transmission = 1\nior = 1\ncolor = {{ spectrum = [{}] }}", comb(phase));
    let second = "[[object]]\nshape = \"quad\"\nmaterial = \"other\"\nscale = 6\nposition = [0, 2, 0]\n";
    let scene = format!("{}{second}[material.other]\n{}", sheets(&filter(0), 1), filter(1));
    assert_near(shadow(&scene), [0.0; 3], 0.01);
    assert_near(
        Sandbox::new().render(&scene, "--pass shadow --spp 16 --method reference:spectral=false").middle(),
        [0.25; 3],
        0.01,
    );
}

#[test]
fn a_filter_that_lies_on_the_floor_tints_it() {
    let scene = sheets("transmission = 1\nior = 1\ncolor = 0.5", 1).replace("position = [0, 1, 0]", "");
    assert_near(shadow(&scene), [0.5; 3], 1e-5);
    assert_near(Sandbox::new().render(&scene, "--spp 64").middle(), [0.25; 3], 1e-3);
}

#[test]
fn an_object_can_hide_from_the_lights_or_from_the_camera() {
    let sandbox = Sandbox::new();
    let scene = |flag: &str| format!("{}{flag} = false\n", sheets("color = 0", 1)).replace("[0, 0.01, 0]", "[0, 5, 0]");
    assert_near(sandbox.render(&scene("camera_visible"), "--pass shadow --spp 8").middle(), [0.0; 3], 0.0);
    let from_below = scene("cast_shadows").replace("[0, 5, 0]", "[0, 0.5, 0]");
    assert_near(sandbox.render(&from_below, "--pass shadow --spp 8").middle(), [1.0; 3], 0.0);
    assert_near(sandbox.render(&from_below, "--spp 64").middle(), [1.0; 3], 1e-3);
}

#[test]
fn many_lights_are_weighed_by_what_they_give() {
    // Six suns from above are blocked; one as strong as them all comes in under the sheet at 10°.
    let low = format!(
        "[[light]]\ntype = \"sun\"\nangle = 0\ndirection = [1, {}, 0]\nintensity = {}\n",
        -10f32.to_radians().tan(),
        6.0 * std::f32::consts::PI / 10f32.to_radians().sin()
    );
    let scene = format!("{}{}{low}", sheets("color = 0", 1), NOON.repeat(5));
    Sandbox::new().render(&scene, "--pass shadow --spp 512").assert_middle([0.5; 3]);
}

#[test]
fn slivers_of_receiver_are_found_and_their_pixels_stay_unbiased() {
    // Pixels are 1 m. The floor is |x| + |z| < 10.02, which takes 0.02% of the pixels whose corners it clips.
    let scene = format!(
        "format = 1\n\
         camera = {{ position = [0, 0.5, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = 64, size = [64, 64] }}\n\
         object = [{{ shape = 'quad', scale = {}, rotate = [0, 45, 0] }}, \
         {{ shape = 'quad', scale = 40, position = [20.25, 1, 0] }}]\n{NOON}",
        10.02 * 2f32.sqrt()
    );
    let image = Sandbox::new().render(&scene, "--pass shadow --spp 256");
    assert_eq!(image.channels["A"].iter().filter(|&&alpha| alpha > 0.0).count(), 4 * (11 * 12 / 2));
    // Of the floor in the pixel from (0, 9) to (1, 10), the part left of x = 0.25 is lit.
    let (lit, floor) = (0.25 * 1.02 - 0.25 * 0.25 / 2.0 - 0.02 * 0.02 / 2.0, 1.0 - 0.98 * 0.98 / 2.0);
    assert_near(image.pixel(32, 41), [lit / floor; 3], 0.01);
}

#[test]
fn a_very_narrow_spot_keeps_its_flux() {
    // From 10 m up, a hard beam of 0.02° lights a disc with an irradiance of 1.
    let radius = 10.0 * 0.02f32.to_radians();
    let scene = format!(
        "format = 1\n\
         camera = {{ position = [0, 0.5, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = {}, size = [32, 32] }}\n\
         material.white = {{ color = 1 }}\nobject = [{{ shape = 'quad', material = 'white' }}]\n\
         light = [{{ type = 'spot', position = [0, 10, 0], direction = [0, -1, 0], intensity = 100, \
         inner_angle = 0.02, outer_angle = 0.02 }}]",
        4.0 * radius
    );
    // The disc is π/16 of the image, and its radiance is 1/π.
    assert_near(Sandbox::new().render(&scene, "--spp 64").mean(0..32, 0..32), [1.0 / 16.0; 3], 0.001);
}
