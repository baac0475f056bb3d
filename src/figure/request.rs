//! What the user asks a figure to show, and how it is laid out.

use super::sweep::SweepGroups;
use crate::compare::Candidate;
use crate::images::{Crop, DisplayTransform, Image};
use crate::render::Budget;
use glam::Vec2;

/// Something that a figure can show, in the order of the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum FigurePart {
    /// The scene with all its light, across the page
    Scene,
    /// The scene under each shadow, with the same sky and bounce light
    Beauty,
    /// Each shadow pass
    Shadow,
    /// Magnified parts of each
    Insets,
    /// Each FLIP map, and a colour bar
    Error,
    /// Each error, SSIM and memory
    Scores,
    /// A plot across a penumbra
    Section,
    /// A plot of transmittance along one light ray
    Depth,
}

/// What a figure is to show. Positions are in pixels, within the camera's image.
pub struct FigureRequest {
    pub candidates: Vec<Candidate>,
    /// Labels that replace the names of the first candidates.
    pub labels: Vec<String>,
    pub sweep_groups: Option<SweepGroups>,
    pub parts: Vec<FigurePart>,
    /// This and the next two are chosen automatically if they are shown but not given.
    pub insets: Vec<Crop>,
    pub section: Option<[Vec2; 2]>,
    pub depth: Option<Vec2>,
    /// The light whose ray is followed.
    pub light: usize,
    pub scene_shot: SceneShot,
}

/// Where the picture of [`FigurePart::Scene`] comes from.
pub enum SceneShot {
    /// What is `None` is as in scoring.
    Rendered { size: Option<[usize; 2]>, budget: Option<Budget> },
    /// In linear light, which is exposed and tone-mapped.
    Linear(Image),
    /// Ready for display.
    Finished(Image),
}

/// How a figure is laid out on the page.
pub struct FigureLayout {
    pub title: Option<String>,
    /// Panels side by side; at least 1.
    pub columns: Option<usize>,
    /// In pixels.
    pub width: usize,
    pub beauty: DisplayTransform,
    pub shadow: DisplayTransform,
}
