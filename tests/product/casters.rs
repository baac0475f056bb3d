//! Small scenes for the real-time methods: sheets over a floor, a few lines each.

use crate::sandbox::{Exr, FLOOR, NOON, Sandbox};

/// A sun that crosses 0.5 m along X for each metre that it falls.
pub const SLANTED: &str = "[[light]]\ntype = \"sun\"\ndirection = [0.5, -1, 0]\nangle = 0\nintensity = 3\n";

pub const BLACK: &str = "color = 0";
pub const VEIL: &str = "color = 0\nalpha = 0.5";
pub const AMBER: &str = "transmission = 1\nior = 1\ncolor = [0.8, 0.4, 0.1]";
pub const AMBER_RGB: [f32; 3] = [0.8, 0.4, 0.1];

/// An object with the keys `object`, in a material of its own with the keys `material`.
pub fn thing(material: &str, object: &str) -> String {
    let name: String =
        format!("{material}{object}").replace('-', "m").chars().filter(char::is_ascii_alphanumeric).collect();
    format!("[material.{name}]\n{material}\n[[object]]\nmaterial = \"{name}\"\n{object}\n")
}

/// A level sheet 2 m wide over the middle of the floor. The camera never sees it.
pub fn sheet(material: &str, height: f32) -> String {
    thing(material, &format!("shape = \"quad\"\nscale = 2\nposition = [0, {height}, 0]\ncamera_visible = false"))
}

/// `objects` over the floor, at noon.
pub fn at_noon(objects: &[String]) -> String {
    format!("{FLOOR}{NOON}{}", objects.concat())
}

/// The same scene with the camera 10 m up, so that it sees what is above the floor.
pub fn from_above(scene: &str) -> String {
    scene.replacen("position = [0, 0.01, 0]", "position = [0, 10, 0]", 1)
}

/// The same scene, seen over only `metres`.
pub fn close_up(scene: &str, metres: f32) -> String {
    scene.replacen("ortho_height = 4", &format!("ortho_height = {metres}"), 1)
}

/// The shadow pass under `method`, which further flags may follow.
#[track_caller]
pub fn shadow(scene: &str, method: &str) -> Exr {
    Sandbox::new().render(scene, &format!("--pass shadow --method {method}"))
}

/// The standard deviation of green over the middle quarter of each side.
pub fn grain(image: &Exr) -> f32 {
    let (mean, side) = (image.middle()[1], image.width * 3 / 8..image.width * 5 / 8);
    let pixels = side.clone().flat_map(|y| side.clone().map(move |x| image.pixel(x, y)[1]));
    (pixels.map(|value| (value - mean).powi(2)).sum::<f32>() / side.len().pow(2) as f32).sqrt()
}

/// The pixels of the middle row's left half whose green is well between `dark` and lit.
pub fn penumbra_pixels(image: &Exr, dark: f32) -> usize {
    let share = |x| (image.mean(x..x + 1, image.height * 7 / 16..image.height * 9 / 16)[1] - dark) / (1.0 - dark);
    (0..image.width / 2).filter(|&x| (0.1..0.9).contains(&share(x))).count()
}

/// Writes a black square texture whose alpha is `alpha(x, y)`.
pub fn write_mask(sandbox: &Sandbox, name: &str, side: u32, alpha: impl Fn(u32, u32) -> u8) {
    image::RgbaImage::from_fn(side, side, |x, y| image::Rgba([0, 0, 0, alpha(x, y)])).save(sandbox.path(name)).unwrap();
}
