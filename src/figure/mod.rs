//! Figures for documentation: labelled panels, insets, error maps and plots, and tables of the scores.

mod canvas;
mod chart;
mod data;
mod font;
mod format;
mod insets;
mod light_ray;
mod line_profile;
mod panels;
mod plots;
mod request;
mod section;
mod style;
mod sweep;
mod table;

pub use data::FigureData;
pub use format::FigureFormat;
pub use request::{FigureLayout, FigurePart, FigureRequest};
pub use style::MAX_INSETS;
pub use sweep::ParameterSweep;
pub use table::markdown;
