//! `report.html`: one file, which needs no network.

use super::encoded::{EncodedImages, base64, error_scale};
use super::table::{self, bytes};
use crate::compare::{Artefact, CAUSES, MethodResult, Record, shares};
use crate::error::{Error, Result};
use crate::images::DisplayTransform;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use std::path::Path;

const TEMPLATE: &str = include_str!("page/report.html");
const STYLE: &str = include_str!("page/report.css");
const SCRIPT: &str = concat!(
    include_str!("page/state.js"),
    include_str!("page/viewer.js"),
    include_str!("page/zoom.js"),
    include_str!("page/probe.js"),
    include_str!("page/table.js"),
    include_str!("page/plot.js"),
    include_str!("page/timeline.js"),
    include_str!("page/keys.js"),
);

/// `methods` has the images of each of the record's methods; they and `references` go view by view.
pub fn page(record: &Record, references: &[EncodedImages], methods: &[Vec<EncodedImages>]) -> Result<String> {
    let columns = table::columns(record);
    let embedded =
        |encoded_views: &[EncodedImages]| encoded_views.iter().map(EncodedImages::embedded).collect::<Vec<_>>();
    let row = |(method, encoded_views): (&MethodResult, &Vec<EncodedImages>)| {
        context! {
            cells => Serde(columns.iter().map(|column| column.cell(method)).collect::<Vec<_>>()),
            error => format!("{:.3}", method.error(record.ranked_by)),
            shares => Serde(method.why.as_ref().map(|why| shares(why.parts()))),
            image_sets => embedded(encoded_views),
        }
    };
    let errors = record.methods.iter().map(|method| method.overall.error);
    let context = context! {
        title => Path::new(&record.scene).file_name().unwrap_or_default().to_string_lossy().into_owned(),
        record => Serde(record),
        facts => facts(record),
        rows => record.methods.iter().zip(methods).map(row).collect::<Vec<_>>(),
        columns => Serde(&columns),
        references => embedded(references),
        causes => Serde(record.methods.iter().any(|method| method.why.is_some()).then_some(CAUSES)),
        artefacts => Serde(Artefact::ALL.map(|artefact| (artefact.name(), artefact.color()))),
        noise_floor => noise_floor(record),
        largest_error => errors.fold(record.noise_floor.max(1e-3), f64::max),
        scale => base64(&error_scale().to_png(&DisplayTransform::default())?),
        style => Value::from_safe_string(STYLE.to_owned()),
        script => Value::from_safe_string(SCRIPT.to_owned()),
    };
    // The name's extension turns on HTML escaping.
    let page = Environment::new().render_named_str("report.html", TEMPLATE, context);
    page.map_err(|cause| Error::new(format!("cannot fill in the report: {cause}")))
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
        let detail = format!("error {:.3}{memory}{tie}", method.error(record.ranked_by));
        context! { title, value => method.name.clone(), detail, is_name => true }
    };
    let closest = record.methods.first();
    let best_map = record.methods.iter().find(|method| method.best_trade_off && !method.traces_rays());
    let best_map = best_map.filter(|method| closest.is_some_and(|closest| closest.name != method.name));
    let mut scored = vec![format!("{}×{}", record.size[0], record.size[1])];
    scored.extend((record.views.len() > 1).then(|| format!("{} views", record.views.len())));
    scored.extend(record.region.iter().map(|region| format!("region {region}")));
    scored.extend((!record.receivers.is_empty()).then(|| format!("on {}", record.receivers.join(", "))));
    let facts = [
        closest.map(|method| of_method("Closest to the truth", method)),
        best_map.map(|method| of_method("Best for its memory, without rays", method)),
        Some(
            context! { title => "Noise floor", value => noise_floor(record), detail => "smaller differences mean nothing" },
        ),
        Some(context! { title => "Reference", value => samples(record), detail => scored.join(" · ") }),
    ];
    facts.into_iter().flatten().collect()
}
