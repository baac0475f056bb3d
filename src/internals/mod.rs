//! Ways in for the fuzzers and benchmarks. None of it is part of the public API.

pub mod fuzz;
