//! How much a method's error changes as the camera and the sun move a little.
//!
//! Every frame is measured at the same points of the same surfaces: the camera's steps move the maps, but not
//! the picture. So an error that sticks to the ground does not count, and one that crawls over it does.

use super::judge::Judge;
use super::views::{has_sun, with_suns};
use crate::camera::Camera;
use crate::error::Result;
use crate::picture::Picture;
use crate::progress::Progress;
use crate::raster::{self, Receivers, Spec};
use crate::render::{self, Budget, ReferenceSpec};
use crate::scene::{Pass, Scene};
use glam::{DQuat, DVec3, Vec3};

/// The camera takes the first half of the steps and the sun the second; with no sun, the camera takes all.
const STEPS: usize = 8;
/// A share of the view's height: a slow walk, in a step that no whole number of texels is likely to equal.
const CAMERA_STEP: f64 = 0.0037;
const SUN_STEP_DEGREES: f64 = 0.02;
/// Every frame of the truth takes the same samples, so that most of its noise cancels from one to the next.
const TRUTH_SPP: u32 = 16;

/// A view in motion, and how its true shadow changes.
pub struct Motion<'a> {
    judge: &'a Judge,
    /// Each frame's scene, from the still camera and from the moving one.
    scenes: Vec<[Scene; 2]>,
    /// By straight rays, whose noise is steadier than that of caustics.
    pub truth: Vec<Picture>,
}

/// A method in motion.
pub struct Shimmer {
    /// The mean change of the pass's error in one step, per unit of true shadow.
    pub score: f64,
    pub frames: Vec<Picture>,
}

impl<'a> Motion<'a> {
    pub fn new(judge: &'a Judge, progress: &dyn Progress) -> Result<Self> {
        let camera_steps = if has_sun(&judge.scene) { STEPS / 2 } else { STEPS };
        let mut straight = ReferenceSpec::default();
        straight.refraction = false;
        let options = straight.options(Pass::Shadow, judge.terms.seed);
        let mut motion = Self { judge, scenes: Vec::new(), truth: Vec::new() };
        for step in 0..=STEPS {
            let sun_steps = step.saturating_sub(camera_steps);
            let still = with_suns(&judge.scene, |direction| sun_after(direction, sun_steps));
            let truth = match motion.truth.last() {
                Some(unchanged) if sun_steps == 0 => unchanged.clone(),
                _ => render::reference(&still, options, Budget::spp(TRUTH_SPP), progress)?.picture,
            };
            let moving = still.with_camera(camera_after(&still, step - sun_steps));
            motion.truth.push(truth);
            motion.scenes.push([still, moving]);
        }
        Ok(motion)
    }

    pub fn shimmer(&self, spec: &Spec, progress: &dyn Progress) -> Result<Shimmer> {
        let (spp, seed) = (self.judge.receivers.spp(), self.judge.terms.seed);
        let frame = |scenes: &[Scene; 2]| {
            let measured = Receivers::new(&scenes[0], spp, seed);
            raster::render(&scenes[1], spec, &measured, seed, progress).map(|rendered| rendered.picture)
        };
        let frames: Vec<_> = self.scenes.iter().map(frame).collect::<Result<_>>()?;
        let change: f64 = frames.windows(2).zip(self.truth.windows(2)).map(|(it, truth)| self.change(it, truth)).sum();
        Ok(Shimmer { score: change / STEPS as f64 / self.judge.shadow_area(), frames })
    }

    /// The weighted change of error from the first of two frames to the second.
    fn change(&self, frames: &[Picture], truth: &[Picture]) -> f64 {
        let error = |frame: usize, pixel: usize| frames[frame].rgb[pixel] - truth[frame].rgb[pixel];
        let change = |pixel| (error(1, pixel) - error(0, pixel)).abs().dot(Vec3::splat(1.0 / 3.0));
        self.judge.weights.iter().enumerate().map(|(pixel, weight)| f64::from(weight * change(pixel))).sum()
    }
}

/// The camera moves to its right and a little forward, at a pace that suits the distance of its target.
fn camera_after(scene: &Scene, steps: usize) -> Camera {
    let (camera, view) = (scene.camera(), scene.view());
    let height = view.footprint(camera.position.distance(camera.look_at) as f32) * view.height as f32;
    let ahead = if view.perspective { view.forward } else { view.up };
    let shift = (view.right * 0.8 + ahead * 0.6).as_dvec3() * (f64::from(height) * CAMERA_STEP * steps as f64);
    Camera { position: camera.position + shift, look_at: camera.look_at + shift, ..*camera }
}

fn sun_after(direction: DVec3, steps: usize) -> DVec3 {
    // About a slanted axis, so that both the height and the bearing change.
    let (first, second) = direction.normalize().any_orthonormal_pair();
    DQuat::from_axis_angle(first * 0.8 + second * 0.6, (SUN_STEP_DEGREES * steps as f64).to_radians()) * direction
}
