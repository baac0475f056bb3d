//! The acceleration structure: a two-level, 8-wide BVH, traversed with SIMD. It knows no materials.

mod ball;
mod build;
mod bvh8;
mod collapse;
mod huge_pages;
mod packet;
mod ray;
mod single;
mod sphere;
#[cfg(test)]
mod tests;
mod traverse;
mod triangles;
mod two_level;

pub use packet::PACKET;
pub use ray::{CONTINUE, Hit, STOP};
pub use two_level::{Bvh, PlacedShape};
