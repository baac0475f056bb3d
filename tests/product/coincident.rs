//! Coincident surfaces in the beauty pass: which one is seen, and what an emitter among them lights.

use crate::sandbox::{Sandbox, assert_near};

/// It looks down from under a square emitter of 1 m, which is 1 m above a white floor.
const STAGE: &str = "format = 1
camera = { position = [0, 0.5, 0], look_at = [0, 0, 0], up = [0, 0, -1], ortho_height = 0.02, size = [16, 16] }
material.white = { color = 1 }
material.black = { color = 0 }
material.lamp = { color = 0, emission = 1 }
material.decal = { color = 0, alpha = 0.75 }
material.glow = { color = 1, emission = 1, transmission = 1, thin = false, ior = 1 }
material.clear = { transmission = 1, thin = false, ior = 1 }
";

/// The form factor of that square, from a point on its axis (Howell's catalogue, B-3).
fn form_factor() -> f32 {
    let x = 0.5 / 1.25f32.sqrt();
    4.0 / std::f32::consts::PI * x * x.atan()
}

#[track_caller]
fn assert_floor(sandbox: &Sandbox, objects: &str, share: f32) {
    let scene = format!("{STAGE}object = [{{ shape = 'quad', material = 'white', scale = 10 }}, {objects}]");
    assert_near(sandbox.render(&scene, "--spp 64").mean(0..16, 0..16), [share * form_factor(); 3], 0.004);
}

fn square(material: &str, scale: f32) -> String {
    format!("{{ shape = 'quad', material = '{material}', scale = {scale}, position = [0, 1, 0], rotate = [0, 25, 0] }}")
}

#[test]
fn an_emitter_shines_through_what_lies_on_it_and_wins_over_its_ceiling() {
    let sandbox = Sandbox::new();
    assert_floor(&sandbox, &[square("lamp", 1.0), square("decal", 1.0)].join(","), 0.25);
    assert_floor(&sandbox, &[square("black", 30.0), square("lamp", 1.0)].join(","), 1.0);
    assert_floor(&sandbox, &[square("lamp", 1.0), square("lamp", 1.0)].join(","), 1.0);
}

#[test]
fn of_twin_faces_only_the_one_in_front_emits() {
    let sandbox = Sandbox::new();
    sandbox.write("twins.mtl", "newmtl lamp\nKd 0 0 0\nKe 1 1 1\nnewmtl black\nKd 0 0 0\n");
    for (below, share) in [("lamp", 1.0), ("black", 0.0)] {
        let corners = "mtllib twins.mtl\nv -.5 1 -.5\nv .5 1 -.5\nv .5 1 .5\nv -.5 1 .5\n";
        sandbox.write("twins.obj", format!("{corners}usemtl {below}\nf 1 2 3 4\nusemtl lamp\nf 4 3 2 1\n"));
        assert_floor(&sandbox, "{ mesh = 'twins.obj' }", share);
    }
}

#[test]
fn a_solid_that_another_overrides_does_not_emit() {
    let solids = "{ shape = 'box', material = 'glow', scale = 0.4, position = [0, 1.2, 0] },\
        { shape = 'box', material = 'clear', position = [0, 1.2, 0] }";
    assert_floor(&Sandbox::new(), solids, 0.0);
}

#[test]
fn the_first_of_two_coplanar_opaque_surfaces_is_seen() {
    let stage = STAGE.replace("ortho_height = 0.02", "ortho_height = 1");
    for (first, second, expected) in [("white", "black", 1.0), ("black", "white", 0.0)] {
        let quad =
            |name, scale| format!("{{ shape = 'quad', material = '{name}', scale = {scale}, rotate = [0, 25, 20] }}");
        let scene = format!("{stage}sky = {{ color = 1 }}\nobject = [{}, {}]", quad(first, 3.3), quad(second, 10.7));
        assert_near(Sandbox::new().render(&scene, "--spp 16").mean(0..16, 0..16), [expected; 3], 0.01);
    }
}
