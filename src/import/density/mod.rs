//! Density grids, from a file or made up.

pub mod cloud;
pub mod npy;

use crate::material::Density;
use crate::parallel;

fn filled(size: [usize; 3], value: impl Fn([usize; 3]) -> f32 + Sync) -> Density {
    let [across, up, deep] = size;
    let cell = |index: usize| value([index % across, index / across % up, index / across / up]);
    Density { size, values: parallel::tabulate(across * up * deep, cell) }
}
