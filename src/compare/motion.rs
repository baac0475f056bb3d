//! Temporal instability: how much a method's error changes from one frame to the next.
//!
//! Every frame of a sequence is shaded at the same surface points: the camera's steps refit the shadow maps, but the
//! G-buffer stays that of the evaluator's camera. So an error that is fixed in world space does not count, and one that
//! crawls does.

use super::evaluator::Evaluator;
use crate::camera::Camera;
use crate::error::{Error, Result};
use crate::images::Image;
use crate::math::mean;
use crate::metrics::ErrorMap;
use crate::parallel;
use crate::progress::Progress;
use crate::raster::{self, FitBounds, GBuffer};
use crate::render::{self, Budget, Method, ReferenceSpec};
use crate::scene::{Pass, Scene};
use glam::{DQuat, DVec3};
use std::sync::Arc;

/// In the shimmer path, the camera takes the first half of the steps and the sun the second; with no sun, it takes all.
const STEPS: usize = 8;
/// A fraction of the view's height: a slow walk, in steps that are unlikely to be a whole number of texels.
const CAMERA_STEP: f64 = 0.0037;
const SUN_STEP_DEGREES: f64 = 0.02;
/// The turning path: 90° a second at 60 frames a second.
const TURN_STEPS: usize = 4;
const TURN_STEP_DEGREES: f64 = 1.5;
/// Every reference frame uses the same random numbers, so that most noise cancels between frames. Between a user's
/// frames, where lights may move far, `--spp` raises this.
const TRUTH_SPP: u32 = 16;
/// A pop is measured over a square whose side is the image's height over this.
const POP_PATCHES: usize = 16;

/// Consecutive frames, and their references.
pub struct FrameSequence<'a> {
    evaluator: &'a Evaluator,
    frames: Vec<Frame>,
    /// Whether each pixel's receiver stays in view. No map need cover the others.
    in_view: Vec<bool>,
}

struct Frame {
    /// The scene from the moving camera.
    scene: Scene,
    framing: FitBounds,
    /// The still camera's G-buffer of this frame's objects and lights.
    receivers: Arc<GBuffer>,
    /// Traced with straight RGB rays, whose noise varies less between frames than that of caustics and spectra.
    truth: Arc<Image>,
}

/// One method's result over a sequence.
pub struct Instability {
    /// The mean change of the pass's error in one step, per unit of true shadow.
    pub flicker: f64,
    /// The mean change of the patch that changes most in one step.
    pub pop: f64,
    pub frames: Vec<Image>,
}

impl<'a> FrameSequence<'a> {
    /// Small steps of the camera, and then of the sun.
    pub fn shimmer(evaluator: &'a Evaluator, progress: &dyn Progress) -> Result<Self> {
        let camera_steps = if evaluator.scene.has_sun() { STEPS / 2 } else { STEPS };
        let frame = |step: usize| {
            let scene = evaluator.scene.with_suns(&|direction| sun_after(direction, step.saturating_sub(camera_steps)));
            scene.with_camera(camera_after(&scene, step.min(camera_steps)))
        };
        Self::new(evaluator, (0..=STEPS).map(frame).collect(), TRUTH_SPP, progress)
    }

    /// The camera turns on the spot.
    pub fn turning(evaluator: &'a Evaluator, progress: &dyn Progress) -> Result<Self> {
        let (scene, camera) = (&evaluator.scene, evaluator.scene.camera());
        let frame = |step: usize| {
            let turn = DQuat::from_axis_angle(camera.up.normalize(), (TURN_STEP_DEGREES * step as f64).to_radians());
            scene
                .with_camera(Camera { look_at: camera.position + turn * (camera.look_at - camera.position), ..*camera })
        };
        Self::new(evaluator, (0..=TURN_STEPS).map(frame).collect(), TRUTH_SPP, progress)
    }

    /// From the frame `previous` to the evaluator's.
    pub fn step_from(previous: &Scene, evaluator: &'a Evaluator, progress: &dyn Progress) -> Result<Self> {
        let truth_spp = evaluator.settings.budget.spp.unwrap_or(0).max(TRUTH_SPP);
        Self::new(evaluator, vec![previous.clone(), evaluator.scene.clone()], truth_spp, progress)
    }

    /// Of at least two `scenes`.
    fn new(evaluator: &'a Evaluator, scenes: Vec<Scene>, truth_spp: u32, progress: &dyn Progress) -> Result<Self> {
        let (spp, seed, mut frames) = (GBuffer::DEFAULT_SPP, evaluator.settings.seed, Vec::<Frame>::new());
        let options = ReferenceSpec::straight(false).options(Pass::Shadow, seed);
        let is_static = scenes.iter().all(|scene| scene.shares_world_with(&scenes[0]));
        for scene in scenes {
            let still = scene.with_camera(*evaluator.scene.camera());
            let (receivers, truth) = match frames.last().filter(|last| last.scene.shares_world_with(&scene)) {
                Some(last) => (last.receivers.clone(), last.truth.clone()),
                None if is_static => (GBuffer::new(&still, spp, seed).into(), evaluator.reference.image.clone()),
                None => {
                    let truth = render::reference(&still, options, Budget::spp(truth_spp), progress)?.image;
                    (GBuffer::new(&still, spp, seed).into(), truth)
                }
            };
            if progress.cancelled() {
                return Err(Error::cancelled());
            }
            frames.push(Frame { framing: FitBounds::new(&scene, spp, seed), scene, receivers, truth });
        }
        let stays = |pixel: usize, Frame { scene, receivers, .. }: &Frame| {
            receivers.shares_receiver(&frames[0].receivers, pixel) && receivers.is_in_frame(pixel, scene.sensor())
        };
        let in_view = parallel::tabulate(evaluator.weights.len(), |pixel| frames.iter().all(|it| stays(pixel, it)));
        Ok(Self { evaluator, frames, in_view })
    }

    pub fn truth(&self) -> Vec<Image> {
        self.frames.iter().map(|frame| Image::clone(&frame.truth)).collect()
    }

    /// Whether `method` can be fitted to one camera while it shades the receivers of another.
    pub fn takes(method: &Method) -> bool {
        matches!(method, Method::RealTime(_) | Method::External(_))
    }

    pub fn measure(&self, method: &Method, progress: &dyn Progress) -> Result<Instability> {
        let mut frames: Vec<Image> = Vec::new();
        for Frame { scene, framing, receivers, .. } in &self.frames {
            let seed = self.evaluator.settings.seed;
            let mut image = match method {
                Method::RealTime(spec) => {
                    raster::render_with_fit(scene, spec, receivers, Some(framing), seed, progress)?.image
                }
                Method::External(method) => method.render(scene, (receivers, Some(framing)), seed, progress)?,
                _ => return Err(Error::new(format!("`{method}` gives only an image"))),
            };
            if let Some(first) = frames.first() {
                let left_behind = (0..image.rgb.len()).filter(|&pixel| !self.in_view[pixel]);
                left_behind.for_each(|pixel| image.rgb[pixel] = first.rgb[pixel]);
            }
            frames.push(image);
        }
        let steps: Vec<_> = frames.windows(2).zip(self.frames.windows(2)).map(|(it, own)| self.step(it, own)).collect();
        let pop = steps.iter().map(|step| step.1).fold(0.0, f64::max);
        Ok(Instability { flicker: mean(steps.iter().map(|step| step.0)), pop, frames })
    }

    /// The flicker and the pop from the first of two frames to the second.
    fn step(&self, images: &[Image], frames: &[Frame]) -> (f64, f64) {
        let (weights, Image { width, height, .. }) = (&self.evaluator.weights, &images[0]);
        let error = |frame: usize, pixel: usize| images[frame].rgb[pixel] - frames[frame].truth.rgb[pixel];
        let mut values = parallel::tabulate(weights.len(), |pixel| match self.in_view[pixel] && weights[pixel] > 0.0 {
            true => (error(1, pixel) - error(0, pixel)).abs().element_sum() / 3.0,
            false => 0.0,
        });
        let total: f64 = values.iter().zip(weights.iter()).map(|(change, weight)| f64::from(weight * change)).sum();
        let least = self.evaluator.least_visible_weight();
        parallel::update(&mut values, |pixel, change| *change = change.min(1.0) * f32::from(weights[pixel] > least));
        let worst = ErrorMap { width: *width, height: *height, values }.worst_patch((height / POP_PATCHES).max(4));
        (total / self.evaluator.shadow_area(), worst.flip)
    }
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
