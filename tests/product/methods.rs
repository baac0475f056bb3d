//! Each real-time method gives what its idea promises, and has the artefact that it has on a GPU.

use crate::casters::*;
use crate::compare::{command, compare, named, number};
use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near};
use shadowref::{Casting, Fragment, Lookup, Method, Pass, Scene, Settings, ShadowMethod, Translucency};

/// One step of an 8-bit map.
const BYTE: f32 = 1.0 / 255.0;
const LAYERED: [&str; 4] = ["fourier", "moments", "deep", "ray-traced"];

/// A white shelf that fills the view at `height`, and that the camera sees.
fn shelf(height: f32) -> String {
    thing("color = 1", &format!("shape = \"quad\"\nscale = 6\nposition = [0, {height}, 0]"))
}

#[test]
fn every_registered_method_is_listed_casts_a_shadow_and_is_compared_and_tuned() {
    let (sandbox, veil) = (Sandbox::new(), at_noon(&[sheet("color = 0\nalpha = 0.75", 1.0)]));
    let (listing, text) = (sandbox.ok(&["methods", "--json"]).json(), sandbox.ok(&["methods"]).stdout);
    let names: Vec<_> = listing["methods"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    let record = compare(&sandbox, &veil, "--spp 2 --method all");
    for name in &names {
        assert!(text.contains(&format!("\n  {name} ")), "{name}");
        assert_eq!(shadow(&at_noon(&[sheet(BLACK, 1.0)]), name).middle(), [0.0; 3], "{name}");
        // The veil passes 25%. A binary method passes nothing, and a dither is noisy.
        let passed = shadow(&veil, name).middle()[1];
        assert!(if *name == "none" { passed == 1.0 } else { passed < 0.35 }, "{name} passes {passed}");
        assert!(number(&named(&record, name)["cost"]["bytes"]) > 0.0, "{name}");
    }
    let tuned = sandbox.ok(&command("tune", "--spp 2 --max-memory 64KiB --json")).json();
    assert_eq!(tuned["methods_tried"], serde_json::json!(names));
}

#[test]
fn a_custom_method_can_clip_one_class_of_material_and_blend_another() {
    /// Keeps blended surfaces whose alpha is over a half, and halves the light at each layer of glass.
    struct Hybrid;

    impl ShadowMethod for Hybrid {
        type Value = f32;

        fn casting(&self, kind: Translucency) -> Casting {
            if kind == Translucency::Glass { Casting::Blended } else { Casting::Clipped }
        }

        fn keeps(&self, fragment: &Fragment) -> bool {
            fragment.alpha() > 0.5
        }

        fn clear(&self) -> Vec<f32> {
            vec![1.0]
        }

        fn blend(&self, texel: &mut [f32], _: &Fragment) {
            texel[0] *= 0.5;
        }

        fn visibility(&self, lookup: &Lookup<f32>) -> [f32; 3] {
            lookup.attenuate(|texel, _| [texel[0]; 3])
        }
    }

    let method = Method::custom("hybrid:resolution=64", Hybrid).unwrap();
    for (veil, expected) in [("alpha = 0.4", 0.5), ("alpha = 0.6", 0.0)] {
        let scene = Scene::from_toml(&at_noon(&[sheet(AMBER, 1.0), sheet(veil, 2.0)]), ".").unwrap();
        let rendering = scene.render(&method, Pass::Shadow, Settings::default()).unwrap();
        assert_near(rendering.picture.pixel(8, 8), [expected; 3], 1e-5);
    }
}

#[test]
fn none_casts_nothing_and_opaque_makes_glass_black() {
    let glass = at_noon(&[sheet(AMBER, 1.0)]);
    assert_eq!(shadow(&glass, "none").middle(), [1.0; 3]);
    assert_eq!(shadow(&glass, "opaque").middle(), [0.0; 3]);
    assert_eq!(shadow(&at_noon(&[sheet(BLACK, 1.0)]), "none").middle(), [0.0; 3]);
}

#[test]
fn a_masked_card_is_cut_by_alpha_test_and_square_under_opaque() {
    let sandbox = Sandbox::new();
    write_mask(&sandbox, "card.png", 64, |x, _| if x < 32 { 0 } else { 255 });
    let scene = at_noon(&[sheet("texture = \"card.png\"\nalpha_cutoff = 0.5", 1.0)]);
    for (method, left) in
        [("alpha-test", 1.0), ("colored", 1.0), ("urp", 1.0), ("opaque", 0.0), ("urp:masked=opaque", 0.0)]
    {
        let image = sandbox.render(&scene, &format!("--pass shadow --method {method}"));
        assert_eq!([image.pixel(5, 8), image.pixel(10, 8)], [[left; 3], [0.0; 3]], "{method}");
    }
}

#[test]
fn alpha_test_is_all_or_nothing() {
    let passed = |material, method| shadow(&at_noon(&[sheet(material, 1.0)]), method).middle()[1];
    assert_eq!(passed("alpha = 0.49", "alpha-test"), 1.0);
    assert_eq!(passed("alpha = 0.5", "alpha-test"), 0.0);
    assert_eq!(passed("alpha = 0.3\nalpha_cutoff = 0.2", "alpha-test"), 0.0);
    assert_eq!(passed("alpha = 0.3\nalpha_cutoff = 0.4", "alpha-test:cutoff=0.1"), 0.0, "the uncut alpha is tested");
    assert_eq!(passed("transmission = 1", "alpha-test"), 1.0);
    assert_eq!(passed("transmission = 1", "alpha-test:test=alpha"), 0.0);
}

#[test]
fn coverage_makes_bands_and_equal_layers_do_not_add() {
    let sandbox = Sandbox::new();
    write_mask(&sandbox, "ramp.png", 256, |x, _| x as u8);
    let ramp = close_up(&at_noon(&[sheet("texture = \"ramp.png\"", 1.0)]), 1.9);
    let image = sandbox.render(&ramp, "--pass shadow --spp 1 --method alpha-test:coverage=4");
    let mut bands: Vec<_> = (0..16).map(|x| (image.pixel(x, 8)[0] * 1000.0).round()).collect();
    bands.dedup();
    assert_eq!(bands, [1000.0, 750.0, 500.0, 250.0, 0.0]);
    let two = at_noon(&[sheet(VEIL, 1.0), sheet(VEIL, 2.0)]);
    assert_near(shadow(&two, "alpha-test:coverage=4").middle(), [0.5; 3], 1e-5);
}

#[test]
fn colored_keeps_the_tint_and_transmittance_its_luminance() {
    let pane = at_noon(&[sheet("transmission = 0.9\nior = 1\ncolor = [0.8, 0.4, 0.1]", 1.0)]);
    assert_near(shadow(&pane, "colored").middle(), [0.72, 0.36, 0.09], BYTE / 2.0);
    assert_near(shadow(&pane, "transmittance").middle(), [0.417; 3], BYTE / 2.0);
}

#[test]
fn an_eight_bit_map_rounds_after_each_layer() {
    // 255 × 0.999 rounds back to 255, so a hundred such sheets pass everything, and not 0.905.
    let faint: Vec<_> = (1..=100).map(|layer| sheet("color = 0\nalpha = 0.001", layer as f32 / 50.0)).collect();
    assert_eq!(shadow(&at_noon(&faint), "colored:resolution=64").middle(), [1.0; 3]);
    assert_near(shadow(&at_noon(&faint), "ray-traced").middle(), [0.9048; 3], 1e-3);
}

#[test]
fn a_map_without_depth_tints_what_is_in_front_of_the_pane() {
    let above = from_above(&at_noon(&[sheet(AMBER, 1.0), shelf(2.0)]));
    assert_near(shadow(&above, "colored").middle(), AMBER_RGB, BYTE);
    for method in ["colored:depth=true", "transmittance:depth=true", "stochastic", "moments", "deep", "voxel", "wicked"]
    {
        assert_near(shadow(&above, method).middle(), [1.0; 3], 1e-3);
    }
}

#[test]
fn with_one_depth_a_receiver_between_two_panes_gets_both() {
    let between = from_above(&at_noon(&[sheet("alpha = 0.5", 1.0), shelf(2.0), sheet("alpha = 0.5", 3.0)]));
    assert_near(shadow(&between, "colored:depth=true").middle(), [0.25; 3], BYTE);
    // Wicked Engine drops the pane that the shelf hides.
    for method in ["wicked", "moments", "deep", "voxel", "ray-traced"] {
        assert_near(shadow(&between, method).middle(), [0.5; 3], 0.005);
    }
}

#[test]
fn an_opaque_penumbra_and_a_tint_never_multiply() {
    // The card's edge runs through the middle, and a coarse map spreads it over many pixels.
    let card = thing(BLACK, "shape = \"quad\"\nscale = 4\nposition = [2, 1, 0]");
    let scene = at_noon(&[card, thing(VEIL, "shape = \"quad\"\nscale = 9\nposition = [0, 2, 0]")]);
    let row = |method: &str| {
        let image = shadow(&scene, &format!("{method}:resolution=32,kernel=7 --size 64x64 --spp 1"));
        (0..64).map(|x| image.pixel(x, 32)[0]).collect::<Vec<_>>()
    };
    let (opaque, colored, deep) = (row("none"), row("colored"), row("deep"));
    assert!(opaque.iter().filter(|lit| (0.1..0.9).contains(*lit)).count() >= 4);
    for x in 0..64 {
        assert_near([colored[x], deep[x], 0.0], [opaque[x].min(0.5), opaque[x] * 0.5, 0.0], BYTE);
    }
}

#[test]
fn only_hashed_dither_multiplies_layers() {
    let two = at_noon(&[sheet(VEIL, 1.0), sheet(VEIL, 2.0)]);
    for (pattern, expected) in [("hashed", 0.25), ("bayer4", 0.5), ("bayer8", 0.5), ("noise", 0.5)] {
        let image = shadow(&two, &format!("dither:pattern={pattern},resolution=512 --size 64x64 --spp 16"));
        assert_near(image.middle(), [expected; 3], 0.02);
    }
}

#[test]
fn dither_has_grain_and_no_colour_while_stochastic_has_hue_noise() {
    let pane = at_noon(&[sheet(AMBER, 1.0)]);
    let dither = shadow(&pane, "dither:resolution=256 --size 256x256");
    assert!(grain(&dither) > 0.1 && dither.channels["R"] == dither.channels["B"]);
    assert_ne!(dither, shadow(&pane, "dither:resolution=256 --size 256x256 --seed 1"));
    let stochastic = shadow(&pane, "stochastic:resolution=256 --size 256x256");
    assert_near(stochastic.middle(), AMBER_RGB, 0.025);
    let hues = (96..160).map(|x| stochastic.pixel(x, 128)).map(|[red, green, _]| green / red);
    assert!(hues.clone().fold(0.0, f32::max) - hues.fold(1.0, f32::min) > 0.2);
}

#[test]
fn dither_shimmers_where_transmittance_does_not() {
    let scene = at_noon(&[sheet(VEIL, 1.0)]);
    let change = |method: &str| {
        let [still, moved] = ["[0, -1, 0]", "[0.003, -1, 0.002]"].map(|direction| {
            shadow(&scene.replacen("[0, -1, 0]", direction, 1), &format!("{method}:resolution=128 --size 64x64"))
        });
        (24..40).map(|x| (still.pixel(x, 32)[0] - moved.pixel(x, 32)[0]).abs()).sum::<f32>() / 16.0
    };
    assert!(change("dither") > 0.003, "{}", change("dither"));
    assert!(change("transmittance") < 1e-5);
}

#[test]
fn layered_methods_end_on_the_product() {
    let scene = at_noon(&[sheet(AMBER, 1.0), sheet("alpha = 0.75", 3.0)]);
    for method in LAYERED.iter().chain(&["voxel"]) {
        assert_near(shadow(&scene, method).middle(), [0.2, 0.1, 0.025], 0.002);
    }
    for method in ["fourier", "moments", "deep"] {
        assert_near(shadow(&scene, &format!("{method}:channels=grey")).middle(), [0.4634 / 4.0; 3], 0.001);
    }
}

#[test]
fn fourier_shades_a_receiver_ahead_of_a_sheet() {
    // Clear sheets at 1 m and 3 m put the veil at depth 0.5 of a range of 2.4 m, and the shelf at 0.48.
    let clear = "transmission = 1\nior = 1";
    let scene = from_above(&at_noon(&[sheet(clear, 1.0), sheet(VEIL, 2.0), sheet(clear, 3.0), shelf(2.048)]));
    assert_near(shadow(&scene, "fourier:depth_bias=0").middle(), [0.862; 3], 0.002);
    assert_eq!(shadow(&scene, "deep").middle(), [1.0; 3]);
}

#[test]
fn filtering_coefficients_darkens_an_edge() {
    // The same filter weights w give 1 − 0.9w when results are filtered, and 0.1ʷ when coefficients are.
    let scene = at_noon(&[sheet("color = 0\nalpha = 0.9", 1.0)]);
    let render = |method| shadow(&scene, &format!("{method}:resolution=32,kernel=7 --size 64x64 --spp 1"));
    let weight = (1.0 - render("deep").pixel(15, 32)[0]) / 0.9;
    assert!((0.2..0.8).contains(&weight));
    for method in ["fourier", "moments"] {
        assert_near(render(method).pixel(15, 32), [0.1_f32.powf(weight); 3], 0.002);
    }
}

#[test]
fn each_face_of_a_solid_takes_half_its_thickness_whatever_the_chord() {
    let ink = "transmission = 1\nior = 1\nthin = false\nattenuation_color = 0.5\nattenuation_distance = 1";
    let ball = at_noon(&[thing(ink, "shape = \"sphere\"\nscale = 2\nposition = [0, 2, 0]")]);
    for method in LAYERED {
        let image = shadow(&ball, method);
        assert_near(image.pixel(8, 8), [0.25; 3], 0.002);
        assert_near(image.pixel(10, 8), [0.25; 3], 0.002);
    }
    // Voxels fill the inside. The pixel's middle is 0.637 m off the axis, where the chord is 1.54 m.
    assert_near(shadow(&ball, "voxel --spp 16").pixel(10, 8), [0.346; 3], 0.01);
}

#[test]
fn a_heterogeneous_medium_is_sliced() {
    // Two cells along X with densities 0 and 2: the halves' outer quarters are homogeneous.
    let sandbox = Sandbox::new();
    let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1, 1), }\n";
    let parts = [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header.as_bytes(), &[0; 4], &2.0_f32.to_le_bytes()];
    sandbox.write("grid.npy", parts.concat());
    let smoke = "transmission = 1\nior = 1\nthin = false\nscattering = 0.25\ndensity = { file = \"grid.npy\" }";
    let cloud = thing(smoke, "shape = \"box\"\nscale = [4, 2, 3]\nposition = [0, 2, 0]");
    for method in ["fourier:resolution=128", "deep:resolution=128", "voxel:grid=64", "ray-traced"] {
        let flags = format!("--pass shadow --method {method}");
        let floor = sandbox.render(&at_noon(std::slice::from_ref(&cloud)), &flags);
        assert_near(floor.pixel(1, 8), [1.0; 3], 0.002);
        assert_near(floor.pixel(14, 8), [(-1.0_f32).exp(); 3], 0.005);
        // Half way down, the approximations of the curve over depth show.
        let inside = sandbox.render(&from_above(&at_noon(&[cloud.clone(), shelf(2.0)])), &flags);
        assert_near(inside.pixel(14, 8), [(-0.5_f32).exp(); 3], 0.04);
    }
}

#[test]
fn voxels_blur_lose_contact_and_lengthen_a_slanted_path() {
    let level = at_noon(&[sheet(VEIL, 1.0)]);
    let edge = |method| penumbra_pixels(&shadow(&level, &format!("{method} --size 128x128")), 0.5);
    assert!(edge("voxel:grid=12") >= 6 && edge("colored") <= 1);
    assert!(shadow(&at_noon(&[sheet(VEIL, 0.1)]), "voxel:grid=12").middle()[0] > 0.9);
    // At 60° the path through the sheet is twice as long.
    let slanted = at_noon(&[sheet(VEIL, 0.2)]).replacen("[0, -1, 0]", "[1.73205, -1, 0]", 1);
    assert_near(shadow(&slanted, "voxel").middle(), [0.25; 3], 0.002);
}

#[test]
fn a_cone_widens_with_the_light_and_a_ray_does_not() {
    let scene = at_noon(&[sheet(VEIL, 2.0)]).replacen("angle = 0", "angle = 10", 1);
    let edge = |march| penumbra_pixels(&shadow(&scene, &format!("voxel:march={march} --size 128x128 --spp 1")), 0.5);
    assert!(edge("cone") >= 7 && edge("ray") <= 2, "{} and {}", edge("cone"), edge("ray"));
}

#[test]
fn ray_traced_penumbrae_are_true_but_keep_their_grain() {
    // The middle of the view is the middle of a penumbra, where half the sun shows.
    let card = thing(BLACK, "shape = \"quad\"\nscale = 8\nposition = [4, 4, 0]");
    let scene = close_up(&at_noon(&[card]).replacen("angle = 0", "angle = 20", 1), 0.04);
    let render = |flags| shadow(&scene, &format!("ray-traced:{flags} --size 64x64"));
    let (few, antialiased, many) = (render("samples=1 --spp 1"), render("samples=1 --spp 64"), render("samples=64"));
    assert!(grain(&few) > 0.45 && grain(&antialiased) > 0.45 && grain(&many) < 0.05);
    assert_near(many.middle(), [0.5; 3], 0.01);
}

#[test]
fn no_method_loses_light_to_fresnel() {
    let scene = format!("{FLOOR}{NOON}{}", sheet("transmission = 1\nior = 1.5", 1.0));
    for method in LAYERED.iter().chain(&["colored", "voxel", "stochastic"]) {
        assert_eq!(shadow(&scene, method).middle(), [1.0; 3], "{method}");
    }
}
