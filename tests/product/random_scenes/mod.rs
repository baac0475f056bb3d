//! Property tests of the reference on random small scenes. `SHADOWREF_SCENES=FIRST..END` picks other seeds.

mod generate;
mod naive;
mod properties;
