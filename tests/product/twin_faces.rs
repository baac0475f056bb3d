//! Faces that game meshes store back to back, against the closed forms of one surface.

use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near};

const SQUARE: &str = "v -3 1 -3\nv -3 1 3\nv 3 1 3\nv 3 1 -3\n";
const UP: &str = "f 1 2 3 4\n";
const DOWN: &str = "f 4 3 2 1\n";

fn shadow(model: &str, material: &str) -> crate::sandbox::Exr {
    let sandbox = Sandbox::new();
    sandbox.write("model.obj", model);
    let object = format!("[material.m]\n{material}\n[[object]]\nmesh = 'model.obj'\nmaterial = 'm'\n");
    sandbox.render(&format!("{FLOOR}{NOON}{object}"), "--pass shadow --spp 256")
}

#[test]
fn twins_are_one_layer_and_layers_that_touch_are_two() {
    for (faces, expected) in [([UP, DOWN], 0.5), ([UP, UP], 0.25)] {
        assert_near(shadow(&format!("{SQUARE}{}", faces.concat()), "alpha = 0.5").middle(), [expected; 3], 1e-5);
    }
    let sheet = |turn| {
        format!(
            "[[object]]\nshape = 'quad'\nmaterial = 'm'\nscale = 6\nposition = [0, 1, 0]\nrotate = [{turn}, 0, 0]\n"
        )
    };
    let scene = format!("{FLOOR}{NOON}[material.m]\nalpha = 0.5\n{}{}", sheet(0), sheet(180));
    assert_near(Sandbox::new().render(&scene, "--pass shadow --spp 16").middle(), [0.25; 3], 1e-5);
}

#[test]
fn a_solid_of_twins_is_that_solid() {
    let faces = [[4, 3, 2, 1], [5, 6, 7, 8], [1, 2, 6, 5], [2, 3, 7, 6], [3, 4, 8, 7], [4, 1, 5, 8]];
    let twins = faces.map(|[a, b, c, d]| format!("f {a} {b} {c} {d}\nf {d} {c} {b} {a}\n")).concat();
    let model = format!("{SQUARE}{}{twins}", SQUARE.replace(" 1 ", " 2 "));
    shadow(&model, "transmission = 1\nthin = false\nattenuation_color = 0.5")
        .assert_middle([0.96 * 0.96 * 0.5 / (1.0 - 0.02 * 0.02); 3]);
}

#[test]
fn each_side_shows_its_own_material() {
    let sandbox = Sandbox::new();
    let camera = |y| {
        format!(
            "camera = {{ position = [0, {y}, 0], look_at = [0, 1, 0], up = [0, 0, 1], ortho_height = 1, size = [4, 4] }}"
        )
    };
    for parts in [[("top", UP), ("bottom", DOWN)], [("bottom", DOWN), ("top", UP)]] {
        sandbox.write(
            "card.obj",
            SQUARE.to_owned() + &parts.map(|(name, face)| format!("usemtl {name}\n{face}")).concat(),
        );
        for (y, expected) in [(2, 0.8), (0, 0.1)] {
            let scene = format!(
                "format = 1\n{}\nsky = {{}}\nmaterial = {{ light = {{ color = 0.8 }}, dark = {{ color = 0.1 }} }}\n\
                 object = [{{ mesh = 'card.obj', override = {{ top = 'light', bottom = 'dark' }} }}]",
                camera(y)
            );
            sandbox.render(&scene, "--spp 256").assert_mean([expected; 3]);
        }
    }
}
