//! Animations.

use super::Index;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: Index,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<Index>,
    pub path: String,
}

#[derive(Deserialize)]
pub struct Sampler {
    pub input: Index,
    pub output: Index,
    pub interpolation: Option<String>,
}
