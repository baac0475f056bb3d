//! Shimmer, or temporal instability: how much a method's error changes under small moves of the camera and the sun.
//!
//! Every frame is shaded at the same surface points: the camera's steps refit the shadow maps, but the G-buffer stays
//! that of the still camera. So an error that is fixed in world space does not count, and one that crawls does.

use super::evaluator::Evaluator;
use super::views::{has_sun, pixel_centre, with_suns};
use crate::camera::{Camera, Sensor};
use crate::error::Result;
use crate::images::Image;
use crate::parallel;
use crate::progress::Progress;
use crate::raster::{self, FitBounds, GBuffer, MethodSpec};
use crate::render::{self, Budget, ReferenceSpec};
use crate::scene::{Pass, Scene};
use glam::{DQuat, DVec3, Vec2};
use std::sync::Arc;

/// The camera takes the first half of the steps and the sun the second; with no sun, the camera takes all.
const STEPS: usize = 8;
/// A fraction of the view's height: a slow walk, in steps that are unlikely to be a whole number of texels.
const CAMERA_STEP: f64 = 0.0037;
const SUN_STEP_DEGREES: f64 = 0.02;
/// Every reference frame uses the same random numbers, so that most noise cancels between frames.
const TRUTH_SPP: u32 = 16;

/// The frames of a short camera and sun motion, and their references.
pub struct ShimmerSequence<'a> {
    evaluator: &'a Evaluator,
    frames: Vec<ShimmerFrame>,
    /// Traced with straight RGB rays, whose noise varies less between frames than that of caustics and spectra.
    pub truth: Vec<Image>,
    /// Whether each pixel's receiver stays in the moving camera's view. No map need cover the others.
    in_view: Vec<bool>,
}

struct ShimmerFrame {
    /// The scene from the moving camera.
    scene: Scene,
    framing: FitBounds,
    /// The still camera's G-buffer, under this frame's sun.
    receivers: Arc<GBuffer>,
}

/// One method's result over the sequence.
pub struct Shimmer {
    /// The mean change of the pass's error in one step, per unit of true shadow.
    pub score: f64,
    pub frames: Vec<Image>,
}

impl<'a> ShimmerSequence<'a> {
    pub fn new(evaluator: &'a Evaluator, progress: &dyn Progress) -> Result<Self> {
        let camera_steps = if has_sun(&evaluator.scene) { STEPS / 2 } else { STEPS };
        let (spp, seed) = (GBuffer::DEFAULT_SPP, evaluator.settings.seed);
        let options = ReferenceSpec::straight(false).options(Pass::Shadow, seed);
        let (mut frames, mut truth) = (Vec::new(), Vec::new());
        for sun_steps in 0..=STEPS - camera_steps {
            let still = with_suns(&evaluator.scene, |direction| sun_after(direction, sun_steps));
            let receivers = Arc::new(GBuffer::new(&still, spp, seed));
            let image = render::reference(&still, options, Budget::spp(TRUTH_SPP), progress)?.image;
            for steps in if sun_steps == 0 { 0 } else { camera_steps }..=camera_steps {
                let scene = still.with_camera(camera_after(&still, steps));
                frames.push(ShimmerFrame {
                    framing: FitBounds::new(&scene, spp, seed),
                    scene,
                    receivers: receivers.clone(),
                });
                truth.push(Image::clone(&image));
            }
        }
        let in_view = seen_by_both(&evaluator.scene, frames[STEPS].scene.sensor());
        Ok(Self { evaluator, frames, truth, in_view })
    }

    pub fn shimmer(&self, spec: &MethodSpec, progress: &dyn Progress) -> Result<Shimmer> {
        let mut frames: Vec<Image> = Vec::new();
        for ShimmerFrame { scene, framing, receivers } in &self.frames {
            let seed = self.evaluator.settings.seed;
            let mut image = raster::render_with_fit(scene, spec, receivers, Some(framing), seed, progress)?.image;
            if let Some(first) = frames.first() {
                let left_behind = (0..image.rgb.len()).filter(|&pixel| !self.in_view[pixel]);
                left_behind.for_each(|pixel| image.rgb[pixel] = first.rgb[pixel]);
            }
            frames.push(image);
        }
        let change: f64 = frames.windows(2).zip(self.truth.windows(2)).map(|(it, truth)| self.change(it, truth)).sum();
        Ok(Shimmer { score: change / STEPS as f64 / self.evaluator.shadow_area(), frames })
    }

    /// The weighted change of error from the first of two frames to the second.
    fn change(&self, frames: &[Image], truth: &[Image]) -> f64 {
        let error = |frame: usize, pixel: usize| frames[frame].rgb[pixel] - truth[frame].rgb[pixel];
        let change = |pixel| (error(1, pixel) - error(0, pixel)).abs().element_sum() / 3.0;
        let weights = self.evaluator.weights.iter().enumerate().filter(|(pixel, _)| self.in_view[*pixel]);
        weights.map(|(pixel, weight)| f64::from(weight * change(pixel))).sum()
    }
}

/// For each pixel of `scene`, whether `other` sees its receiver too.
fn seen_by_both(scene: &Scene, other: &Sensor) -> Vec<bool> {
    let sensor = scene.sensor();
    let seen = |pixel: usize| {
        let centre = pixel_centre(pixel, sensor.width);
        // The camera moves right and onward, so the lower left corner is the first to leave.
        let corner = scene.receiver(&sensor.ray(centre + Vec2::new(-0.49, 0.49)));
        corner.is_none_or(|receiver| other.project(receiver.position).is_some())
    };
    parallel::tabulate(sensor.pixel_count(), seen)
}

/// The camera moves to its right and a little forward, at a pace that suits the distance of its target.
fn camera_after(scene: &Scene, steps: usize) -> Camera {
    let (camera, sensor) = (scene.camera(), scene.sensor());
    let height = sensor.footprint(camera.position.distance(camera.look_at) as f32) * sensor.height as f32;
    let ahead = if sensor.perspective { sensor.forward } else { sensor.up };
    let shift = (sensor.right * 0.8 + ahead * 0.6).as_dvec3() * (f64::from(height) * CAMERA_STEP * steps as f64);
    Camera { position: camera.position + shift, look_at: camera.look_at + shift, ..*camera }
}

fn sun_after(direction: DVec3, steps: usize) -> DVec3 {
    // About a slanted axis, so that both the height and the bearing change.
    let (first, second) = direction.normalize().any_orthonormal_pair();
    DQuat::from_axis_angle(first * 0.8 + second * 0.6, (SUN_STEP_DEGREES * steps as f64).to_radians()) * direction
}
