//! Shadow mapping (Williams 1978). For each light, `fit` places the maps and `selection` assigns the receivers to
//! them. `pipeline` then draws each map and filters it (`lookup`, `pcss`, `prefilter`) through a [`ShadowMethod`].
//! An engine's model (`engine_maps`, `engine_pass`) takes the place of the fit, the selection and the filter.

mod a_buffer;
mod contact;
mod debug;
mod engine_maps;
mod engine_pass;
mod fit;
mod lookup;
mod method;
mod pcss;
mod pipeline;
mod prefilter;
mod readback;
mod renderer;
mod selection;
mod setup;

pub use engine_maps::{CascadeRange, EngineMaps, EngineModel, MapSelector, ReceiverLookup, ShadowShader};
pub use lookup::Lookup;
pub use method::ShadowMethod;
pub use renderer::{Attenuation, MapMethod, MapRenderer, MapTechnique};
pub use setup::ShadowSetup;
