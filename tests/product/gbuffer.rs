//! `--pass position`, `normal` and `albedo`.

use crate::compare::command;
use crate::sandbox::{Sandbox, assert_near};

/// A floor that rises at 45° toward −Z, behind a pane, in the left half of a view whose pixels are 0.5 m wide.
const RAMP: &str = "format = 1
camera = { position = [100, 9, 0], look_at = [100, 0, 0], up = [0, 0, -1], ortho_height = 2, size = [4, 4] }
light = [{ type = 'sun', direction = [0, -1, 0] }]
material = { paint = { color = [0.2, 0.4, 0.6] }, pane = { transmission = 1 } }
object = [
  { shape = 'quad', material = 'paint', scale = 8, rotate = [45, 0, 0], position = [96, 0, 0] },
  { shape = 'quad', material = 'pane', scale = 8, position = [100, 5, 0] },
]";

#[test]
fn each_pass_holds_the_receiver_at_the_pixel_s_centre() {
    let (sandbox, slope) = (Sandbox::new(), std::f32::consts::FRAC_1_SQRT_2);
    for (pass, expected) in
        [("position", [99.75, 0.75, -0.75]), ("NORMAL", [0.0, slope, slope]), ("albedo", [0.2, 0.4, 0.6])]
    {
        let image = sandbox.render(RAMP, &format!("--pass {pass}"));
        assert_near(image.pixel(1, 0), expected, 1e-3);
        assert_eq!((image.pixel(2, 0), &image.channels["A"][..4]), ([0.0; 3], &[1.0, 1.0, 0.0, 0.0][..]));
    }
    assert!(sandbox.ok(&command("render", "--pass normal -o normal.png")).stderr.contains("codes run from"));
    sandbox.refuses(&command("render", "--pass normal --method dither -o a.exr"), &["leave out --method"]);
    sandbox.refuses(&command("render", "--pass normals -o a.exr"), &["did you mean `normal`"]);
}
