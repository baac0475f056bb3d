//! Aims a camera at a set of points.

use crate::camera::{Camera, Lens};
use glam::DVec3;

const FOV: f64 = 30.0;
/// The fraction of the frame's width or height that the points fill.
const FILL: f64 = 0.92;

/// The tangents of half the view's width and height.
fn half_view([width, height]: [usize; 2]) -> [f64; 2] {
    let down = (FOV / 2.0).to_radians().tan();
    [down * width as f64 / height as f64, down]
}

/// Unit vectors right and up for a level camera that faces along `forward`.
fn axes(forward: DVec3) -> [DVec3; 2] {
    let right = forward.cross(DVec3::Y).normalize();
    [right, right.cross(forward)]
}

/// The nearest camera that faces along the unit vector `forward` and sees all `points`, which lie around `centre`.
pub fn fit_camera(points: &[DVec3], centre: DVec3, forward: DVec3, size: [usize; 2]) -> Camera {
    let (axes, slopes) = (axes(forward), half_view(size).map(|slope| slope * FILL));
    let max_along =
        |direction: DVec3| points.iter().map(|&point| (point - centre).dot(direction)).fold(f64::MIN, f64::max);
    // Move two opposite frustum planes inward until each touches a point; the camera lies where they intersect.
    let [(across, back), (up, further_back)] = [0, 1].map(|index| {
        let [high, low] = [1.0, -1.0].map(|side| max_along(axes[index] * side - forward * slopes[index]));
        ((high - low) / 2.0, (high + low) / (2.0 * slopes[index]))
    });
    let distance = back.max(further_back);
    let look_at = centre + axes[0] * across + axes[1] * up;
    let lens = Lens::Perspective { fov: FOV };
    Camera { position: look_at - forward * distance, look_at, up: DVec3::Y, lens, size, exposure: 0.0 }
}

/// Where the corner rays of a camera from [`fit_camera`] meet the plane at height `level`.
pub fn ground_footprint(camera: &Camera, level: f64) -> [DVec3; 4] {
    let forward = (camera.look_at - camera.position).normalize();
    let ([right, up], [across, down]) = (axes(forward), half_view(camera.size));
    [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(x, y)| {
        let ray = forward + right * across * x + up * down * y;
        camera.position + ray * (level - camera.position.y) / ray.y
    })
}
