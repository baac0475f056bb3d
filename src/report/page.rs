//! `report.html`: one file, which needs no network.

use super::encoded::error_scale;
use super::planes::Grid;
use super::table::{self, bytes};
use crate::compare::{Aggregate, Artefact, CAUSES, MethodResult, Metric, Record, shares};
use crate::error::{Error, Result};
use crate::images::DisplayTransform;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use std::path::{MAIN_SEPARATOR, Path};

const TEMPLATE: &str = include_str!("page/report.html");
const STYLE: &str = include_str!("page/report.css");
const SCRIPT: &str = concat!(
    include_str!("page/state.js"),
    include_str!("page/address.js"),
    include_str!("page/planes.js"),
    include_str!("page/pictures.js"),
    include_str!("page/viewer.js"),
    include_str!("page/playback.js"),
    include_str!("page/zoom.js"),
    include_str!("page/probe.js"),
    include_str!("page/table.js"),
    include_str!("page/plot.js"),
    include_str!("page/timeline.js"),
    include_str!("page/keys.js"),
);

/// What each of [`CAUSES`] means.
const CAUSE_HELP: [&str; CAUSES.len()] = [
    "The map's texels are too coarse, or its bias moves the shadow. A large, tightly fitted map removes this part.",
    "The light has a size, so true shadows soften with distance from the caster. The method's edges do not match.",
    "What the method assumes about surfaces: what casts at all, its colour, the order of layers, Fresnel loss and a \
     solid's thickness.",
    "Filters multiply wavelength by wavelength. The product of their RGB colours is another colour.",
    "Glass bends light and gathers it into caustics. Shadow maps and shadow rays go straight through.",
];

/// Packed planes, which the page unpacks only when it shows them.
pub struct Block {
    pub view: usize,
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn page(record: &Record, blocks: Vec<Block>) -> Result<String> {
    let record = &without_folder(record);
    let columns = table::columns(record);
    let row = |method: &MethodResult| {
        context! {
            cells => Serde(columns.iter().map(|column| column.cell(method)).collect::<Vec<_>>()),
            shares => Serde(method.why.as_ref().map(|why| shares(why.parts()))),
        }
    };
    // Base64 has no character that is special in HTML.
    let embedded = |Block { view, name, bytes }| {
        context! { view, name, text => Value::from_safe_string(BASE64_STANDARD.encode(bytes)) }
    };
    let errors = record.methods.iter().map(|method| method.overall.error);
    let has_why = record.methods.iter().any(|method| method.why.is_some());
    let display = context! {
        stride => Grid::new(record.size, record.views.iter().any(|view| view.is_frame)).stride,
        heat => Serde(error_scale().to_bitmap(&DisplayTransform::default()).texels),
        artefacts => Serde(Artefact::ALL.map(|artefact| artefact.color())),
        metric => metric_name(record),
        ranked_name => ranked_name(record),
        ranked => record.methods.iter().map(|method| method.error(record.ranked_by)).collect::<Vec<_>>(),
    };
    let context = context! {
        record => Serde(record),
        display,
        facts => facts(record),
        rows => record.methods.iter().map(row).collect::<Vec<_>>(),
        columns => Serde(&columns),
        blocks => blocks.into_iter().map(embedded).collect::<Vec<_>>(),
        causes => Serde(has_why.then_some(CAUSES)),
        cause_help => Serde(CAUSE_HELP),
        artefacts => Serde(Artefact::ALL.map(|artefact| (artefact.name(), artefact.color()))),
        largest_error => errors.fold(record.noise_floor.max(1e-3), f64::max),
        scale => BASE64_STANDARD.encode(error_scale().to_png(&DisplayTransform::default())?),
        style => Value::from_safe_string(STYLE.to_owned()),
        script => Value::from_safe_string(SCRIPT.to_owned()),
    };
    // The name's extension turns on HTML escaping.
    let page = Environment::new().render_named_str("report.html", TEMPLATE, context);
    page.map_err(|cause| Error::new(format!("cannot fill in the report: {cause}")))
}

/// The page is sent to others, who need not learn where its author keeps the scene.
fn without_folder(record: &Record) -> Record {
    let (path, mut shared) = (Path::new(&record.scene), record.clone());
    shared.scene = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if let Some(folder) = path.parent().filter(|folder| folder.is_absolute() && folder.parent().is_some()) {
        let prefix = format!("{}{MAIN_SEPARATOR}", folder.display());
        let of_methods = shared.methods.iter_mut().flat_map(|method| &mut method.warnings);
        for text in shared.warnings.iter_mut().chain(&mut shared.notes).chain(of_methods) {
            *text = text.replace(&prefix, "");
        }
    }
    shared
}

/// The title of the column that ranks.
fn metric_name(record: &Record) -> &'static str {
    match record.ranked_by.metric {
        Metric::Error => "error",
        Metric::Visible => "visible",
        Metric::WorstFlip => "patch",
    }
}

/// Such as `mean error`.
pub fn ranked_name(record: &Record) -> String {
    let aggregate = match record.ranked_by.aggregate {
        _ if record.views.len() == 1 => "",
        Aggregate::Mean => "mean ",
        Aggregate::Worst => "worst ",
    };
    format!("{aggregate}{}", metric_name(record))
}

pub fn noise_floor(record: &Record) -> String {
    let known = record.views.iter().all(|view| view.noise_floor.is_some());
    if known { format!("{:.3}", record.noise_floor) } else { "unknown".to_owned() }
}

/// Such as `256 spp`, or a range over the views.
pub fn samples(record: &Record) -> String {
    let each = || record.views.iter().map(|view| view.spp);
    match each().min().zip(each().max()) {
        Some((least, most)) if least < most => format!("{least} to {most} spp"),
        _ => format!("{} spp", each().max().unwrap_or(0)),
    }
}

/// The headline figures.
fn facts(record: &Record) -> Vec<Value> {
    let of_method = |title: &str, method: &MethodResult| {
        let memory = method.bytes().map(|count| format!(" in {}", bytes(count))).unwrap_or_default();
        let tie = if method.tied { ", tied" } else { "" };
        let detail = format!("{} {:.3}{memory}{tie}", ranked_name(record), method.error(record.ranked_by));
        context! { title, value => method.name.clone(), detail, is_name => true }
    };
    let best = record.methods.first();
    let (title, is_runner_up): (_, fn(&MethodResult) -> bool) = if record.methods.iter().any(MethodResult::traces_rays)
    {
        ("Lowest error without rays", |method| method.cost.is_some() && !method.traces_rays())
    } else {
        ("Best for its memory", |method| method.best_trade_off)
    };
    let runner_up = record.methods.iter().find(|method| is_runner_up(method));
    let runner_up = runner_up.filter(|method| best.is_some_and(|best| best.name != method.name));
    let mut scored = vec![format!("{}×{}", record.size[0], record.size[1])];
    scored.extend((record.views.len() > 1).then(|| format!("{} views", record.views.len())));
    scored.extend(record.region.iter().map(|region| format!("region {region}")));
    scored.extend((!record.receivers.is_empty()).then(|| format!("on {}", record.receivers.join(", "))));
    let facts = [
        best.map(|method| of_method("Lowest error", method)),
        runner_up.map(|method| of_method(title, method)),
        Some(
            context! { title => "Noise floor", value => noise_floor(record), detail => "smaller differences are ties" },
        ),
        Some(context! { title => "Reference", value => samples(record), detail => scored.join(" · ") }),
    ];
    facts.into_iter().flatten().collect()
}
