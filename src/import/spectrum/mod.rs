//! Spectra, as a spectrophotometer or a spreadsheet saves them.

mod columns;
mod table;
#[cfg(test)]
mod tests;

pub use table::{ColorRole, SpectrumTable, VISIBLE};

use crate::error::Result;
use crate::scene::Description;
use crate::spectrum::Color;
use crate::{files, limits};
use std::path::Path;

/// The spectrum in the file at `path`. What was assumed goes to `scene`.
pub fn read(path: &Path, role: ColorRole, scene: &mut Description) -> Result<Color> {
    let text = files::read_text(path, limits::SPECTRUM_FILE)?;
    scene.sources.push(path.to_owned());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    SpectrumTable::parse(&text)
        .and_then(|table| table.into_color(role, &name, scene))
        .map_err(|error| error.in_file(path))
}
