//! The columns of a ranking, for the terminal and for the page.

use crate::compare::{Artefact, MethodResult, Record};
use crate::error::listed;
use crate::raster::{Basis, Cost};
use serde::Serialize;

#[derive(Serialize)]
pub struct TableColumn {
    pub title: &'static str,
    pub help: &'static str,
    /// Whether it is left out of the ranking in the terminal, which is narrow.
    #[serde(skip)]
    page_only: bool,
    #[serde(skip)]
    cell: fn(&MethodResult) -> Option<TableCell>,
}

#[derive(Serialize)]
pub struct TableCell {
    pub text: String,
    /// To sort by.
    pub value: Option<f64>,
}

const fn column(title: &'static str, help: &'static str, cell: fn(&MethodResult) -> Option<TableCell>) -> TableColumn {
    TableColumn { title, help, page_only: false, cell }
}

const fn page_only(column: TableColumn) -> TableColumn {
    TableColumn { page_only: true, ..column }
}

const RANK: &str = "rank";
const METHOD: &str = "method";
const NEEDS: &str = "needs";
const BASIS: &str = "basis";

const COLUMNS: &[TableColumn] = &[
    column(RANK, "Methods that the reference's noise cannot tell apart share a rank.", |method| {
        let text = format!("{}{}", method.rank, if method.tied { "=" } else { "" });
        Some(TableCell { text, value: Some(method.rank as f64) })
    }),
    column(METHOD, "As it was typed.", |method| Some(TableCell { text: method.name.clone(), value: None })),
    column(
        "error",
        "FLIP summed over the receivers, per unit of true shadow. Framing does not change it; acne anywhere counts.",
        |method| score(method.overall.error),
    ),
    column("worst", "The error in the method's worst view.", |method| {
        score(method.worst_error).filter(|_| method.views.len() > 1)
    }),
    column("visible", "The share of the whole image whose FLIP is over 0.2, on the chosen display.", |method| {
        percent(method.overall.visible)
    }),
    column("patch", "The mean FLIP of the worst patch, half a degree wide.", |method| score(method.overall.worst_flip)),
    column("FLIP", "The mean perceived difference: 0 is the same, 1 as different as can be.", |method| {
        score(method.overall.flip)
    }),
    column("SSIM", "Structural similarity: 1 is the same.", |method| score(method.overall.ssim)),
    column("RMSE", "The root mean square difference of the shadow passes.", |method| score(method.overall.rmse)),
    column(
        "shimmer",
        "How much the error changes in one small step of the camera or sun, per unit of true shadow.",
        |method| method.shimmer.and_then(score),
    ),
    column("turning", "The same as the camera turns on the spot.", |method| method.turn_shimmer.and_then(score)),
    column("flicker", "The same from each frame to the next.", |method| method.flicker.and_then(score)),
    column("pop", "The most that the error of any patch changes from one frame to the next.", |method| {
        method.pop.and_then(score)
    }),
    page_only(column("acne", "Shadow where nothing is in the light's way.", |method| percent(method.artefacts.acne))),
    page_only(column("leak", "Light through something opaque.", |method| percent(method.artefacts.leak))),
    page_only(column("detached", "A gap between a caster and its shadow.", |method| {
        percent(method.artefacts.detached)
    })),
    page_only(column("tint", "The wrong colour or strength of light at a translucent caster.", |method| {
        percent(method.artefacts.tint)
    })),
    page_only(column("stepped", "Aliased edges. These five are shares of the scored pixels.", |method| {
        percent(method.artefacts.stepped)
    })),
    column("memory", "GPU memory for maps, voxels or the ray-tracing tree.", |method| {
        method.bytes().map(|count| TableCell { text: bytes(count), value: Some(count as f64) })
    }),
    column("passes", "Times that casters are drawn from a light.", |method| cost(method, |it| it.passes.into())),
    column("fragments", "Fragments rasterised in those passes.", |method| {
        cost(method, |it| it.fragments.total() as f64)
    }),
    page_only(column("discarding", "Of those, the ones whose shader may discard them.", |method| {
        cost(method, |it| it.fragments.discarding as f64)
    })),
    page_only(column("blended", "Of those, the ones that read and write a colour target.", |method| {
        cost(method, |it| it.fragments.blended as f64)
    })),
    column("taps", "Texture reads for each shaded pixel.", |method| cost(method, |it| it.taps_per_pixel.into())),
    column("rays", "Shadow rays for each shaded pixel.", |method| {
        cost(method, |it| it.rays_per_pixel.into()).filter(|cell| cell.value != Some(0.0))
    }),
    column("texel", "The side of a texel at the receivers in view.", |method| {
        let side = method.cost?.texel_cm?;
        Some(TableCell { text: format!("{} cm", three_significant_digits(side.into())), value: Some(side.into()) })
    }),
    page_only(column(NEEDS, "Whether the engine has a setting for each option, or which need custom code.", needs)),
    page_only(column(
        BASIS,
        "Whether an engine drew it, or how far our model of that engine has been checked.",
        |method| method.basis.map(|basis| TableCell { text: basis.words().to_owned(), value: None }),
    )),
];

fn needs(method: &MethodResult) -> Option<TableCell> {
    let keys: Vec<_> = method.custom_code.as_ref()?.iter().filter_map(|option| option.split('=').next()).collect();
    let text = if keys.is_empty() { "stock settings".to_owned() } else { format!("code for {}", keys.join(", ")) };
    Some(TableCell { text, value: Some(keys.len() as f64) })
}

fn score(value: f64) -> Option<TableCell> {
    Some(TableCell { text: format!("{value:.3}"), value: Some(value) })
}

fn percent(share: f64) -> Option<TableCell> {
    Some(TableCell { text: format!("{:.2}%", 100.0 * share), value: Some(share) })
}

fn cost(method: &MethodResult, amount: fn(&Cost) -> f64) -> Option<TableCell> {
    let value = amount(method.cost.as_ref()?);
    Some(TableCell { text: scaled(value, 1000.0, &["", "k", "M", "G"]), value: Some(value) })
}

/// Such as `16 MiB`.
pub fn bytes(count: u64) -> String {
    scaled(count as f64, 1024.0, &[" B", " KiB", " MiB", " GiB"])
}

fn scaled(amount: f64, base: f64, units: &[&str]) -> String {
    let power = (1..units.len()).take_while(|&power| amount >= base.powi(power as i32)).count();
    format!("{}{}", three_significant_digits(amount / base.powi(power as i32)), units[power])
}

fn three_significant_digits(value: f64) -> f64 {
    if value >= 100.0 { value.round() } else { format!("{value:.2e}").parse().unwrap_or(value) }
}

impl TableColumn {
    pub fn cell(&self, method: &MethodResult) -> TableCell {
        (self.cell)(method).unwrap_or(TableCell { text: "-".to_owned(), value: None })
    }
}

/// The columns in which some method has a value.
pub fn columns(record: &Record) -> Vec<&'static TableColumn> {
    COLUMNS.iter().filter(|column| record.methods.iter().any(|method| (column.cell)(method).is_some())).collect()
}

/// A longer name is cut short in the terminal's tables.
const LONGEST_NAME: usize = 48;

fn long_names(record: &Record) -> impl Iterator<Item = &str> {
    record.methods.iter().map(|method| method.name.as_str()).filter(|name| name.chars().count() > LONGEST_NAME)
}

/// The name of `method`, or its beginning and the number of its line in [`full_names`].
pub fn short_name(record: &Record, method: &MethodResult) -> String {
    const KEPT: usize = 32;
    match long_names(record).position(|name| name == method.name) {
        Some(index) => format!("{:.KEPT$}…[{}]", method.name, index + 1),
        None => method.name.clone(),
    }
}

/// A numbered line for each name that [`short_name`] cuts.
pub fn full_names(record: &Record) -> Vec<String> {
    long_names(record).zip(1..).map(|(name, number)| format!("[{number}] {name}")).collect()
}

/// The ranking, for the terminal.
pub fn ranking(record: &Record) -> String {
    let columns = columns(record).into_iter().filter(|column| !column.page_only);
    let starred = |method: &MethodResult| short_name(record, method) + if method.best_trade_off { " *" } else { "" };
    let texts = |column: &TableColumn| match column.title {
        METHOD => texts(METHOD, record, starred),
        title => texts(title, record, |method| column.cell(method).text),
    };
    aligned(&columns.map(texts).collect::<Vec<_>>(), |index| index < 2)
}

/// The Pareto front that `tune` found, for the terminal. Each line ends in a flag to paste, which may be long.
pub fn trade_offs(record: &Record) -> String {
    let shown = [
        "error", "worst", "visible", "shimmer", "turning", "acne", "leak", "tint", "memory", "passes", "taps", "rays",
        NEEDS,
    ];
    let columns: Vec<_> = columns(record).into_iter().filter(|column| shown.contains(&column.title)).collect();
    let mut table: Vec<_> = columns.iter().map(|it| texts(it.title, record, |method| it.cell(method).text)).collect();
    table.push(texts(METHOD, record, |method| format!("--method {}", method.name)));
    aligned(&table, |index| columns.get(index).is_none_or(|column| column.title == NEEDS))
}

/// For the terminal: each method's artefacts and, over several views, its worst one.
pub fn findings(record: &Record) -> String {
    let mut table = vec![texts(METHOD, record, |method| short_name(record, method))];
    let columns =
        columns(record).into_iter().filter(|it| Artefact::ALL.iter().any(|artefact| artefact.name() == it.title));
    table.extend(columns.map(|column| texts(column.title, record, |method| column.cell(method).text)));
    let (numbers, has_frames) = (1..table.len(), record.views.iter().any(|view| view.is_frame));
    if record.methods.iter().any(|method| method.basis.is_some()) {
        table.push(texts(BASIS, record, |method| method.basis.map_or("", Basis::words).to_owned()));
    }
    if record.views.len() > 1 {
        let title = if has_frames { "worst frame" } else { "worst view" };
        table.push(texts(title, record, |method| method.worst_view.clone().unwrap_or_default()));
    }
    if has_frames {
        let most = record.methods.iter().map(|method| method.worst_error).fold(f64::MIN_POSITIVE, f64::max);
        table.push(texts("error over time", record, |method| sparkline(method, most)));
        table.push(texts("pops at", record, |method| listed(&method.pops)));
    }
    aligned(&table, |index| !numbers.contains(&index))
}

/// One bar for each view, or for the worst of several where there are many. A dot is a view with nothing lit.
fn sparkline(method: &MethodResult, most: f64) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    const LONGEST: usize = 32;
    let groups = method.views.chunks(method.views.len().div_ceil(LONGEST).max(1));
    let errors =
        groups.map(|views| views.iter().filter(|it| !it.is_all_umbra).map(|it| it.score.error).reduce(f64::max));
    errors.map(|error| error.map_or('·', |error| BARS[((error / most * 8.0) as usize).min(7)])).collect()
}

fn texts(title: &str, record: &Record, text: impl Fn(&MethodResult) -> String) -> Vec<String> {
    [title.to_owned()].into_iter().chain(record.methods.iter().map(text)).collect()
}

fn aligned(columns: &[Vec<String>], to_the_left: impl Fn(usize) -> bool) -> String {
    let mut lines = vec![String::new(); columns.first().map_or(0, Vec::len)];
    for (index, column) in columns.iter().enumerate() {
        let width = column.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        for (line, text) in lines.iter_mut().zip(column) {
            *line += &if to_the_left(index) { format!("{text:<width$}  ") } else { format!("{text:>width$}  ") };
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_are_cut_in_the_tables_and_numbered() {
        let long = |last: &str| format!("urp:{}{last}", "cascades=2,".repeat(12));
        let names = [long("mips=off"), "opaque".to_owned(), long("mips=box")];
        let methods = names.iter().map(|name| MethodResult { name: name.clone(), ..MethodResult::default() }).collect();
        let record = Record { methods, ..Record::new(String::new(), Default::default()) };
        for table in [ranking(&record), findings(&record)] {
            assert!(table.lines().all(|line| line.chars().count() < 120), "{table}");
            let rows = table.lines().skip(1).zip(["…[1] ", "opaque ", "…[2] "]);
            assert_eq!(rows.filter(|(row, name)| row.contains(name)).count(), 3, "{table}");
        }
        assert_eq!(full_names(&record), [format!("[1] {}", names[0]), format!("[2] {}", names[2])]);
    }

    #[test]
    fn bytes_read_in_binary_units() {
        let sizes = [0, 1023, 1024, 2048 * 2048 * 4, 3 << 19, 1_400_000, 5 << 40].map(bytes);
        assert_eq!(sizes, ["0 B", "1023 B", "1 KiB", "16 MiB", "1.5 MiB", "1.34 MiB", "5120 GiB"]);
    }
}
