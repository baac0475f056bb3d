//! Each artefact in a scene that shows it alone, and the settings that cure it.

use crate::compare::{compare, named, number};
use crate::sandbox::Sandbox;

const ARTEFACTS: [&str; 5] = ["acne", "leak", "detached", "tint", "stepped"];

/// A floor seen from above over 4 m, under a hard sun along `direction`, with `objects` that the camera does not see.
fn from_above(direction: &str, objects: &[&str]) -> String {
    let objects: String = objects.iter().map(|keys| format!("{{ {keys}, camera_visible = false }},")).collect();
    format!(
        "format = 1\n\
        camera = {{ position = [0, 9, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = 4, size = [128, 128] }}\n\
        light = [{{ type = 'sun', direction = {direction}, angle = 0 }}]\n\
        material.amber = {{ transmission = 1, ior = 1, color = [0.8, 0.4, 0.1] }}\n\
        object = [{objects} {{ shape = 'quad', scale = 12 }}]"
    )
}

/// `faulty` must have `artefact` over a share within `shares`, and no other; `sound` must have none.
#[track_caller]
fn assert_alone(artefact: &str, scene: &str, [faulty, sound]: [&str; 2], shares: std::ops::Range<f64>) {
    let record = compare(&Sandbox::new(), scene, &format!("--spp 16 --method {faulty} --method {sound}"));
    for (method, name) in [faulty, sound].into_iter().flat_map(|method| ARTEFACTS.map(|name| (method, name))) {
        let found = &named(&record, method)["artefacts"];
        let expected = if (method, name) == (faulty, artefact) { shares.clone() } else { 0.0..0.001 };
        assert!(expected.contains(&number(&found[name])), "{name} of {method} is not in {expected:?}: {found}");
    }
}

/// A share that is known from the geometry, less the pixels on its edges.
fn about(share: f64) -> std::ops::Range<f64> {
    0.85 * share..1.02 * share
}

#[test]
fn a_map_without_bias_has_acne() {
    let methods = ["opaque:resolution=64,depth_bias=0,normal_bias=0,slope_bias=0", "opaque:resolution=64"];
    assert_alone("acne", &from_above("[1, -1, 0.4]", &[]), methods, 0.3..1.01);
}

#[test]
fn a_culled_roof_leaks() {
    let scene = from_above("[0, -1, 0]", &["shape = 'quad', scale = 2, position = [0, 3, 0]"]);
    assert_alone("leak", &scene, ["opaque:cull=front", "opaque"], about(0.25));
}

#[test]
fn too_much_bias_detaches_a_shadow() {
    // A bias of b along a sun 45° up leaves a gap of b/√2 at the foot of the wall: here 32 texels of 4/128 m.
    let scene =
        from_above("[1, -1, 0]", &["shape = 'quad', scale = [4, 1, 3], rotate = [0, 0, 90], position = [-1, 0, 0]"]);
    let biased = "opaque:extent=16,depth_bias=64,normal_bias=0,slope_bias=0";
    assert_alone("detached", &scene, [biased, "opaque"], about(0.5 / 2f64.sqrt() * 3.0 / 16.0));
}

#[test]
fn a_grey_map_gives_glass_the_wrong_tint() {
    let scene = from_above("[0, -1, 0]", &["shape = 'quad', material = 'amber', scale = 2, position = [0, 1, 0]"]);
    assert_alone("tint", &scene, ["transmittance", "colored"], about(0.25));
}

#[test]
fn a_map_without_depth_paints_glass_on_the_roof_above_it() {
    let scene = from_above("[0, -1, 0]", &["shape = 'quad', material = 'amber', scale = 2, position = [0, -1, 0]"]);
    assert_alone("tint", &scene, ["colored:depth=false", "colored:depth=true"], about(0.25));
}

#[test]
fn a_coarse_map_has_stepped_edges() {
    let scene = from_above("[0, -1, 0]", &["shape = 'quad', scale = 2.4, rotate = [0, 20, 0], position = [0, 1, 0]"]);
    assert_alone("stepped", &scene, ["opaque:resolution=24", "opaque"], 0.005..0.1);
}

#[test]
fn a_capture_has_the_artefacts_of_the_method_that_made_it() {
    let (sandbox, method) = (Sandbox::new(), "opaque:cull=front");
    let scene = from_above("[0, -1, 0]", &["shape = 'quad', scale = 2, position = [0, 3, 0]"]);
    sandbox.render(&scene, &format!("--pass shadow --method {method}"));
    let record = compare(&sandbox, &scene, &format!("--spp 4 --method {method} --image game=out.exr"));
    assert_eq!(named(&record, "game")["artefacts"], named(&record, method)["artefacts"]);
    let overlay = format!("shadowref-out/{}.artefacts.png", named(&record, "game")["pictures"].as_str().unwrap());
    let overlay = image::open(sandbox.path(&overlay)).unwrap().to_rgb8();
    assert_ne!(overlay.get_pixel(64, 64), overlay.get_pixel(4, 4));
}
