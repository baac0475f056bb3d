//! Density grids, from a file or procedural.

pub mod cloud;
pub mod npy;

use crate::material::Density;
use crate::parallel;

fn grid_from_fn(size: [usize; 3], value: impl Fn([usize; 3]) -> f32 + Sync) -> Density {
    let [across, up, deep] = size;
    let cell = |index: usize| value([index % across, index / across % up, index / across / up]);
    Density::dense(size, parallel::tabulate(across * up * deep, cell))
}
