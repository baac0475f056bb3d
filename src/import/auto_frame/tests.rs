use super::*;
use crate::camera::Sensor;
use crate::import::read_toml;
use crate::import::tests::seeded;
use proptest::prelude::*;
use std::path::Path;

fn auto_framed(text: &str, size: [usize; 2]) -> Description {
    let mut scene = read_toml(&format!("format = 1\n{text}"), Path::new("")).unwrap();
    auto_frame(&mut scene, size).unwrap();
    scene
}

#[test]
fn a_scene_s_own_ground_is_neither_framed_nor_doubled() {
    let scene =
        auto_framed("object = [{ shape = 'quad', scale = 100 }, { shape = 'box', position = [0, 0.5, 0] }]", [64, 64]);
    assert_eq!(scene.objects.len(), 2);
    assert!(scene.camera.unwrap().position.length() < 10.0);
}

#[test]
fn a_scene_s_own_light_is_kept_and_exposed_for() {
    let scene = auto_framed(
        "object = [{ shape = 'box' }]\nlight = [{ type = 'sun', direction = [0, -1, 0], intensity = 3217 }]",
        [64, 64],
    );
    assert!(scene.lights.len() == 1 && scene.sky.is_none());
    assert!((scene.camera.unwrap().exposure + 10.0).abs() < 0.01);
}

#[test]
fn the_sun_comes_round_to_the_front_only_for_glass_before_a_backdrop() {
    for (wall, from_front) in [("0, 0, -1", true), ("0, 0, 1", false), ("40, 0, -1", false)] {
        let wall = format!("{{ shape = 'box', scale = [12, 12, 0.1], position = [{wall}] }}");
        let scene = auto_framed(
            &format!("material.glass.transmission = 1\nobject = [{wall}, {{ shape = 'box', material = 'glass' }}]"),
            [64, 64],
        );
        assert_eq!(light_direction(&scene.lights[0].kind, DVec3::ZERO).z < 0.0, from_front, "{wall}");
        assert!(scene.camera.unwrap().position.z > 0.0);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_whole_shadow_is_in_view_and_spans_much_of_it(
        sides in [0.001f64..1.0, 0.001f64..1.0, 0.001f64..1.0],
        magnitude in -3..4,
        turn in 0.0..360f64,
        size in [120usize..240, 120usize..240],
    ) {
        let scale = sides.map(|side| side * 10f64.powi(magnitude));
        let scene = auto_framed(&format!("[[object]]\nshape = 'box'\nscale = {scale:?}\nrotate = [0, {turn:?}, 0]\nposition = [9e3, 70, 0]"), size);
        let (sun, floor) = (light_direction(&scene.lights[0].kind, DVec3::ZERO), loose_bounds(&scene.objects)[1]);
        let sensor = Sensor::new(&scene.camera.unwrap(), floor.centre());
        let mut pixels = Vec::new();
        for corner in box_corners(&scene.objects).next().unwrap() {
            let shadow = corner + sun * (floor.max.y - corner.y) / sun.y;
            prop_assert!(corner.y > floor.max.y && floor.covers(shadow));
            let pixel = sensor.project((shadow - floor.centre()).as_vec3()).unwrap().pixel;
            pixels.push(DVec3::new((pixel % size[0]) as f64 / size[0] as f64, (pixel / size[0]) as f64 / size[1] as f64, 0.0));
        }
        prop_assert!(WorldBounds::of(pixels).size().max_element() > 0.4);
    }
}
