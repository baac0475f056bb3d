//! Ways in for the fuzzers and benchmarks. None of it is part of the public API.

pub mod fuzz;

/// The ray kernels, and what it takes to feed them.
pub mod kernels {
    pub use crate::accel::{Bvh, CONTINUE, Hit, PACKET, PlacedShape, STOP};
    pub use crate::geometry::{Mesh, Ray};
    pub use crate::sampling::warp::Frame;
    pub use crate::sampling::{Rng, warp};
    pub use crate::simd::Backend;
}
