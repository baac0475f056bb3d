//! `shadowref info`: what was imported from a scene or model.

use super::Outcome;
use super::console::Console;
use super::shot_flags::PoseFlags;
use crate::error::Result;
use crate::import::{self, ImportOptions, Summary};
use std::path::PathBuf;

/// Longer lists are cut short, except in JSON.
const MAX_ROWS: usize = 60;

/// Show what was imported from a scene or model, and any problems that would affect its reference
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref info window.toml
  shadowref info lamp.glb --json")]
pub struct InfoArgs {
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    scene: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pose: PoseFlags,
}

pub fn run(args: InfoArgs, console: &Console) -> Result<Outcome> {
    let description = import::read_with(&args.scene, ImportOptions::default(), args.pose.playback(None)?)?;
    let summary = import::summarize(&description, args.pose.at).map_err(|error| error.in_file(&args.scene))?;
    if args.json {
        console.print_json(&summary);
    } else {
        console.print(
            [overview(&summary), materials(&summary), lights(&summary), views(&summary), animations(&summary)]
                .concat()
                .join("\n"),
        );
    }
    summary.notes.iter().for_each(|note| console.note(note));
    summary.warnings.iter().for_each(|warning| console.warn(warning));
    Ok(Outcome::Passed)
}

fn overview(summary: &Summary) -> Vec<String> {
    let mut rows = vec![("triangles", summary.triangles.to_string())];
    rows.extend((summary.spheres > 0).then(|| ("spheres", summary.spheres.to_string())));
    rows.push(("objects", summary.objects.to_string()));
    if let Some(([min, max], units)) = summary.bounds.zip(summary.likely_units) {
        let size = [0, 1, 2].map(|axis| max[axis] - min[axis]);
        // Four digits of the longest side, however far from the origin the model lies.
        let decimals = (3.0 - size.into_iter().fold(0.0, f64::max).log10().floor()).clamp(0.0, 12.0) as usize;
        let joined = |values: [f64; 3], between: &str| values.map(|value| format!("{value:.decimals$}")).join(between);
        rows.push(("bounds", format!("[{}] to [{}]", joined(min, ", "), joined(max, ", "))));
        let caveat = if units == "metres" { "" } else { ", but it is read as metres" };
        rows.push(("size", format!("{}, which suggests {units}{caveat}", joined(size, " × "))));
    }
    rows.push(("camera", summary.camera.unwrap_or("none").to_owned()));
    rows.push(("lights", format!("{}{}", summary.lights, if summary.sky { ", and a sky" } else { "" })));
    rows.push(("materials", summary.materials.to_string()));
    rows.into_iter().map(|(label, value)| format!("{label:<11}{value}")).collect()
}

fn materials(summary: &Summary) -> Vec<String> {
    let details = &summary.material_details;
    let width = details.iter().take(MAX_ROWS).map(|row| row.name.chars().count()).fold(8, usize::max).min(48);
    let header = format!("{:width$}  kind     {:<19}  ior    triangles", "material", "transmittance");
    let rows = details.iter().map(|row| {
        let name = row.name.replace(char::is_control, " ");
        let ior = row.ior.map_or("-".to_owned(), |ior| format!("{ior:.3}"));
        format!("{name:width$}  {:<7}  {:<19}  {ior:<5}  {:>9}", row.kind, rgb(row.transmittance), row.triangles)
    });
    section(header, rows)
}

fn lights(summary: &Summary) -> Vec<String> {
    let rows = summary.light_details.iter();
    let rows = rows.map(|row| {
        let extras = [
            row.ies_peak.map(|peak| format!(" × an IES profile that peaks at {peak}")),
            row.range.map(|range| format!(", range {range} m")),
            row.cookie.then(|| ", a cookie".to_owned()),
            (!row.cast_shadows).then(|| ", no shadows".to_owned()),
        ];
        let extras: String = extras.into_iter().flatten().collect();
        format!("{:<5}  {:<19}  {} {}{extras}", row.kind, rgb(row.color), row.intensity, row.unit)
    });
    section(format!("light  {:<19}  intensity", "colour"), rows)
}

fn views(summary: &Summary) -> Vec<String> {
    let point =
        |point: [f64; 3]| point.map(|coordinate| ((coordinate * 1e3).round() / 1e3 + 0.0).to_string()).join(",");
    let rows = summary.views.iter();
    let rows = rows.map(|it| {
        format!("{:<20}  {}:{}", it.name.replace(char::is_control, " "), point(it.position), point(it.look_at))
    });
    section(format!("{:<20}  position:target", "view"), rows)
}

fn animations(summary: &Summary) -> Vec<String> {
    let rows = summary.animations.iter().map(|clip| {
        let name =
            format!("{}{}", if clip.is_path { "the path of " } else { "" }, clip.name.replace(char::is_control, " "));
        format!("{name:<32}  {}", (clip.seconds * 1e3).round() / 1e3)
    });
    section(format!("{:<32}  seconds", "animation"), rows)
}

fn section(header: String, rows: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let count = rows.len();
    let more = (count > MAX_ROWS).then(|| format!("and {} more, which --json lists", count - MAX_ROWS));
    let heading = (count > 0).then_some([String::new(), header]);
    heading.into_iter().flatten().chain(rows.take(MAX_ROWS)).chain(more).collect()
}

fn rgb(channels: [f32; 3]) -> String {
    channels.map(|channel| format!("{channel:.3}")).join(" ")
}
