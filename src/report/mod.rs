//! The outputs of a comparison: a table, `metrics.json`, images and `report.html`.

mod encoded;
mod names;
mod page;
mod planes;
mod spool;
mod staging;
mod table;
mod writer;

pub use encoded::error_scale;
pub use page::ranked_name;
pub use table::{bytes, findings, full_names, ranking, short_name, trade_offs};
pub use writer::ReportWriter;

use crate::compare::Record;

/// A line about the references behind `record`.
pub fn reference_line(record: &Record) -> String {
    let [width, height] = record.size;
    let views = if record.views.len() > 1 { format!(", {} views", record.views.len()) } else { String::new() };
    format!("reference: {width}x{height}{views}, {}, noise floor {}", page::samples(record), page::noise_floor(record))
}
