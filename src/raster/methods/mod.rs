//! The registry of methods. Each method's file defines its `METHOD`, and one line here registers it.

pub mod babylon_dither;
mod channels;
mod depth16;
mod entry;
#[cfg(test)]
mod testing;
pub mod threejs_colored;
mod tune_space;
pub mod wicked;

pub use entry::{MethodEntry, MethodInput};
pub use tune_space::{Knob, TuneSpace};

/// Declares the modules and lists their entries, so that no method can be compiled without being registered.
/// `cargo fmt` does not look inside a macro: format these files with `rustfmt src/raster/methods/*.rs`.
macro_rules! registry {
    ($(mod $method:ident;)*) => {
        $(pub mod $method;)*

        /// Every built-in method, in the order in which they are listed.
        pub const METHODS: &[&MethodEntry] = &[$(&$method::METHOD),*];
    };
}

registry! {
    mod none;
    mod opaque;
    mod alpha_test;
    mod transmittance;
    mod colored;
    mod dither;
    mod stochastic;
    mod fourier;
    mod moments;
    mod deep;
    mod voxel;
    mod ray_traced;
}

/// The methods that an engine preset can pick for one class of material.
pub fn stand_ins() -> impl Iterator<Item = &'static MethodEntry> {
    METHODS.iter().copied().filter(|method| method.can_stand_in())
}
