//! Figures for documentation: labelled panels, insets, error maps and plots, and tables of the scores.

mod canvas;
mod chart;
mod contact_sheet;
mod data;
mod font;
mod format;
mod insets;
mod latex;
mod light_ray;
mod line_profile;
mod panels;
mod pdf;
mod pdf_font;
mod plots;
mod request;
mod section;
mod style;
mod svg;
mod sweep;
mod table;

pub use contact_sheet::{Thumbnail, contact_sheet};
pub use data::FigureData;
pub use format::{FigureFormat, PageFormat, bitmap};
pub use request::{FigureLayout, FigurePart, FigureRequest, SceneShot};
pub use style::MAX_INSETS;
pub use sweep::ParameterSweep;
pub use table::markdown;
