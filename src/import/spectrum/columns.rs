//! Finds the wavelengths and values in a text table, under whatever titles and separators.

use super::table::{SpectrumTable, ValueUnit};
use crate::error::{Error, Result};

/// In order of preference. A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = [b';', b'\t', b'|', b',', b' '];
/// The bytes at the start of a file that decide its separator.
const SNIFFED: usize = 1 << 16;
/// Further cells of a row are ignored.
const MOST_COLUMNS: usize = 64;

/// A row that is not blank.
struct TextRow {
    /// The byte offset of its line.
    offset: usize,
    cells: Vec<String>,
}

impl TextRow {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn is_comment(&self) -> bool {
        ["#", "//", "!"].iter().any(|mark| self.cell(0).starts_with(mark))
    }

    /// Whether it could be a reading: two numbers side by side, with at most a label before them.
    fn is_data(&self) -> bool {
        let numeric = || self.cells.iter().filter(|cell| !cell.is_empty()).map(|cell| number(cell).is_some());
        let leads = |skipped: usize| numeric().skip(skipped).take(2).filter(|&is_number| is_number).count() == 2;
        !self.is_comment() && (leads(0) || leads(1))
    }
}

impl SpectrumTable {
    pub fn parse(text: &str) -> Result<Self> {
        let mut rows = split(text, separator(text)?);
        let first = first_reading(&rows).ok_or_else(no_table)?;
        let mut body = rows.split_off(first);
        body.retain(|row| !row.is_comment());
        let sample = body.iter().find(|row| row.is_data()).ok_or_else(no_table)?;
        let header = rows.last().map(|row| aligned(row, sample)).unwrap_or_default();
        let [wavelengths, values] = columns(&header, &body);
        let mut table = Self::of(Vec::new());
        table.read_rows(&body, [wavelengths, values], text)?;
        table.unit = unit(header.get(values).map(String::as_str), &rows, sample.cell(values));
        if sample.cells.iter().filter(|cell| number(cell).is_some()).count() > 2 {
            table.notes.push(format!(
                "columns {} and {} are read, and the others ignored",
                wavelengths + 1,
                values + 1
            ));
        }
        Ok(table)
    }

    fn read_rows(&mut self, rows: &[TextRow], columns: [usize; 2], text: &str) -> Result<()> {
        let last = rows.iter().rposition(|row| number(row.cell(columns[0])).is_some()).unwrap_or(0);
        let mut gaps = 0;
        for row in &rows[..=last] {
            let refuse = |cell: &str| {
                let error = Error::new(format!("expected a number, but found `{cell}`")).at_offset(text, row.offset);
                Err(error.with_fix("keep one table in the file, and start any remark with #"))
            };
            let [wavelength, value] = columns.map(|column| row.cell(column));
            match (number(wavelength), number(value)) {
                (Some(nm), Some(value)) => self.points.push([nm, value]),
                _ if is_missing(value) && (wavelength.is_empty() || number(wavelength).is_some()) => gaps += 1,
                (None, _) => return refuse(wavelength),
                (_, None) => return refuse(value),
            }
        }
        if gaps > 0 {
            self.notes.push(format!("rows without a value are skipped ({gaps} of them)"));
        }
        if let Some(footer) = rows.get(last + 1) {
            self.notes.push(format!("the text after the table, from `{:.40}` on, is ignored", footer.cells.join(" ")));
        }
        Ok(())
    }
}

fn no_table() -> Error {
    let error = Error::new("it has no rows of two numbers");
    error.with_fix("save it as text (CSV), with the wavelength in nm and then the value on each row")
}

/// The separator under which most rows are readings.
fn separator(text: &str) -> Result<u8> {
    let start = &text[..(0..=SNIFFED.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)];
    let readings = |separator: u8| split(start, separator).iter().filter(|row| row.is_data()).count();
    let best = SEPARATORS.into_iter().rev().max_by_key(|&separator| readings(separator)).unwrap_or(b',');
    if best == b',' {
        refuse_bare_decimal_commas(&split(start, best), text)?;
    }
    Ok(best)
}

/// `400,0,25` may be two columns or three.
fn refuse_bare_decimal_commas(rows: &[TextRow], text: &str) -> Result<()> {
    let Some(first) = first_reading(rows) else { return Ok(()) };
    let named_columns = rows[..first].last().map_or(0, |header| header.cells.len());
    let readings = || rows[first..].iter().filter(|row| row.is_data());
    let whole = |row: &TextRow| row.cells.iter().all(|cell| !cell.contains(['.', ',']));
    match readings().find(|row| row.cells.len() > named_columns.max(2)) {
        Some(row) if readings().all(whole) => {
            Err(Error::new("commas seem to separate both the columns and the decimals")
                .at_offset(text, row.offset)
                .with_fix("save it with semicolons or decimal points, or name every column in a header"))
        }
        _ => Ok(()),
    }
}

fn split(text: &str, separator: u8) -> Vec<TextRow> {
    let spaced = separator == b' ';
    let text = if spaced { text.replace('\t', " ") } else { text.to_owned() };
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        let cells = record.iter().map(str::trim).filter(|cell| !(spaced && cell.is_empty()));
        let mut cells: Vec<String> = cells.take(MOST_COLUMNS).map(str::to_owned).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        // The reader's position is before any blank lines that it then skipped.
        let start = record.position()?.byte() as usize;
        let offset = start + text.as_bytes().get(start..)?.iter().take_while(|byte| b"\r\n".contains(byte)).count();
        Some(TextRow { offset, cells })
    };
    reader.records().flatten().filter_map(row).collect()
}

/// The row at which the table starts. A title may hold two numbers too, but the row after it does not.
fn first_reading(rows: &[TextRow]) -> Option<usize> {
    let starts = |pair: &[TextRow]| {
        let shape = |row: &TextRow| row.cells.iter().position(|cell| number(cell).is_some());
        let fellow = pair[1].is_comment() || shape(&pair[0]) == shape(&pair[1]);
        pair[0].is_data() && fellow && (shape(&pair[0]) == Some(0) || pair[1].is_data())
    };
    let sound = rows.windows(2).position(starts).or_else(|| rows.iter().position(TextRow::is_data))?;
    let column = rows[sound].cells.iter().position(|cell| number(cell).is_some())?;
    let damaged = rows[..=sound].windows(2).rev().take_while(|pair| is_damaged_reading(&pair[0], &pair[1], column));
    Some(sound - damaged.count())
}

/// Whether `row` is a reading with a bad cell, which must not pass for a title. The wavelengths are in `column`.
fn is_damaged_reading(row: &TextRow, next: &TextRow, column: usize) -> bool {
    match [row, next].map(|row| number(row.cell(column))) {
        [Some(nm), Some(next_nm)] => (0.5..2.0).contains(&(nm / next_nm)),
        _ => row.cell(column).starts_with(char::is_numeric) && number(row.cell(column + 1)).is_some(),
    }
}

/// The names of the columns of `first`, in lower case; none if `header` does not line up with it.
fn aligned(header: &TextRow, first: &TextRow) -> Vec<String> {
    let names = header.cells.iter().map(|name| name.to_lowercase());
    if header.cells.len() == first.cells.len() { names.collect() } else { Vec::new() }
}

/// The columns of the wavelengths and of the values: by name, or else the first two that hold numbers.
fn columns(header: &[String], body: &[TextRow]) -> [usize; 2] {
    let filled =
        |column: &usize| body.iter().filter(|row| row.is_data()).take(8).any(|row| number(row.cell(*column)).is_some());
    let mut numeric: Vec<usize> = (0..MOST_COLUMNS).filter(filled).collect();
    let counts_rows = |column: usize| {
        let start = number(body[0].cell(column)).filter(|&start| start == 0.0 || start == 1.0);
        start.is_some_and(|start| {
            body.iter().take(8).zip(0..).all(|(row, n)| number(row.cell(column)) == Some(start + f64::from(n)))
        })
    };
    if numeric.len() > 2 && counts_rows(numeric[0]) {
        numeric.remove(0);
    }
    let take = |numeric: &mut Vec<usize>, words: &[&str]| {
        let named =
            |column: &usize| header.get(*column).is_some_and(|name| words.iter().any(|word| name.contains(word)));
        numeric.iter().position(named).map(|index| numeric.remove(index))
    };
    let wavelengths = take(&mut numeric, &["wavel", "w.length", "lambda", "λ", "nm"]);
    let values = take(&mut numeric, &["transm", "%t", "t%"]);
    let mut others = numeric.into_iter();
    [wavelengths, values].map(|named| named.or_else(|| others.next()).unwrap_or(MOST_COLUMNS))
}

/// The unit that a title or the values' `name` states, or else the row above the table.
fn unit(name: Option<&str>, titles: &[TextRow], first_value: &str) -> ValueUnit {
    // A name with spaces does not line up with its column, but it follows the wavelength's.
    let above = titles.last().map(|row| row.cells.join(" ").to_lowercase()).unwrap_or_default();
    // JASCO's instruments and JCAMP state it further up.
    let stated = titles.iter().map(|row| row.cells.join(" ").to_lowercase()).find(|title| title.contains("yunits"));
    let name =
        stated.as_deref().or(name).unwrap_or(if above.contains("wavel") || above.contains("nm") { &above } else { "" });
    let has_word = |words: &[&str]| name.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word));
    if name.contains('%') || has_word(&["percent", "pct"]) || first_value.ends_with('%') {
        ValueUnit::Percent
    } else if (has_word(&["absorbance", "abs", "od"]) || name.contains("optical density")) && !name.contains("transm") {
        ValueUnit::Absorbance
    } else if name == "a" {
        ValueUnit::PerhapsAbsorbance
    } else {
        ValueUnit::Unstated
    }
}

fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "#n/a", "-", "null"].iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// A finite number, with a decimal point or comma, and perhaps its unit.
fn number(cell: &str) -> Option<f64> {
    let digits = cell.trim_end_matches('%').trim_end_matches("nm").trim_end();
    if digits.ends_with(',') {
        return None;
    }
    let value: f64 = digits.replace(',', ".").replace('−', "-").parse().ok()?;
    (value.abs() <= 1e30).then_some(value)
}
