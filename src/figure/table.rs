//! The scores as a table in Markdown, CSV or LaTeX. Whatever a name holds, it stays text.

use super::data::FigureData;
use super::latex;
use crate::error::{Error, Result};
use crate::metrics::Score;
use crate::report;

const TITLES: [&str; 6] = ["method", "error", "FLIP", "SSIM", "RMSE", "memory"];

fn figures(score: &Score) -> [f64; 4] {
    [score.error, score.flip, score.ssim, score.rmse]
}

/// The cells of each method, rounded for reading, with its name through `escape` and the lowest error through `bold`.
fn rows(data: &FigureData, escape: fn(&str) -> String, bold: fn(&str) -> String) -> impl Iterator<Item = [String; 6]> {
    data.scored().map(move |(panel, score)| {
        let [error, flip, ssim, rmse] = figures(score).map(|figure| format!("{figure:.3}"));
        let error = if data.is_best(score) { bold(&error) } else { error };
        [escape(&panel.name), error, flip, ssim, rmse, panel.bytes.map(report::bytes).unwrap_or_default()]
    })
}

pub fn markdown(data: &FigureData) -> String {
    let line = |cells: &str| format!("| {cells} |\n");
    let rows = rows(data, markdown_text, |text| format!("**{text}**")).map(|cells| line(&cells.join(" | ")));
    line(&TITLES.join(" | ")) + "|:-|-:|-:|-:|-:|-:|\n" + &rows.collect::<String>()
}

fn markdown_text(name: &str) -> String {
    let escaped =
        |character: char| if r"\`*_[]<>|&~$".contains(character) { format!("\\{character}") } else { character.into() };
    name.chars().map(escaped).collect()
}

pub fn latex(data: &FigureData) -> String {
    let line = |cells: &str| format!("{cells} \\\\\n");
    let rows = rows(data, latex::escape, |text| format!("\\textbf{{{text}}}")).map(|cells| line(&cells.join(" & ")));
    let (titles, rows) = (line(&TITLES.join(" & ")), rows.collect::<String>());
    let macros = latex::macros_for(&rows);
    format!(
        "% Needs \\usepackage{{booktabs}}.\n{macros}\\begin{{tabular}}{{lrrrrr}}\n\\toprule\n{titles}\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}\n"
    )
}

/// For programs: every digit, and memory in bytes.
pub fn csv(data: &FigureData) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::new(format!("cannot make the table: {cause}"));
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["method", "error", "flip", "ssim", "rmse", "bytes"]).map_err(|cause| failed(&cause))?;
    for (panel, score) in data.scored() {
        writer
            .serialize((spreadsheet_text(&panel.name), figures(score), panel.bytes))
            .map_err(|cause| failed(&cause))?;
    }
    writer.into_inner().map_err(|cause| failed(&cause))
}

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe comes first.
fn spreadsheet_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.to_owned() }
}
