//! `shadowref tune`: the best methods and options for a scene, within a budget.

use super::Outcome;
use super::console::Console;
use super::eval_flags::{self, EvalFlags, EvalInputs};
use super::flags::{parse_positive, quantity};
use crate::compare::{Allowance, Target, Tuned, Tuning};
use crate::error::{Error, Result};
use crate::raster::{PRESETS, Spec};
use crate::report;
use std::path::PathBuf;

/// Search methods and options for the least error within a budget
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref tune tree.toml --max-memory 8MiB
  shadowref tune tree.glb --target mobile --engine urp --sun scene --sun turn:90")]
pub struct TuneArgs {
    /// A scene (.toml) or a model (.obj, .gltf, .glb)
    scene: PathBuf,
    /// Search only this engine's pipeline, and say which answers are stock settings: a preset, such as `urp`
    #[arg(long, value_name = "PRESET", value_parser = parse_engine)]
    engine: Option<Spec>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Sets every limit; the flags below override it
    #[arg(long, help_heading = HEADING, value_enum, ignore_case = true)]
    target: Option<Target>,
    /// The most GPU memory, such as 16MiB [default: 256MiB]
    #[arg(long, help_heading = HEADING, value_name = "SIZE", value_parser = parse_bytes)]
    max_memory: Option<u64>,
    /// The most texture reads for each shaded pixel
    #[arg(long, help_heading = HEADING, value_name = "N")]
    max_taps: Option<u32>,
    /// The most shadow rays for each shaded pixel
    #[arg(long, help_heading = HEADING, value_name = "N")]
    max_rays: Option<u32>,
    /// The most light-space passes
    #[arg(long, help_heading = HEADING, value_name = "N")]
    max_passes: Option<u32>,
    /// The most shimmer, as `compare --shimmer` scores it
    #[arg(long, help_heading = HEADING, value_name = "X", value_parser = parse_positive)]
    max_shimmer: Option<f32>,
    #[command(flatten)]
    eval_flags: EvalFlags,
}

const HEADING: &str = "Budget";

fn parse_engine(text: &str) -> Result<Spec> {
    let name = text.split(':').next().unwrap_or_default().trim().to_lowercase();
    if PRESETS.iter().any(|preset| preset.name == name) {
        return text.parse();
    }
    Err(Error::unknown("engine", &name, PRESETS.iter().map(|preset| preset.name)))
}

fn parse_bytes(text: &str) -> Result<u64> {
    let bytes = quantity(text, |unit| match unit {
        "b" => Some(1.0),
        "k" | "kib" => Some(1024.0),
        "m" | "mib" => Some(1024f64.powi(2)),
        "g" | "gib" => Some(1024f64.powi(3)),
        "kb" => Some(1e3),
        "mb" => Some(1e6),
        "gb" => Some(1e9),
        _ => None,
    });
    let bytes = bytes.filter(|bytes| bytes.is_finite() && *bytes >= 1.0);
    bytes.map(|bytes| bytes as u64).ok_or_else(|| Error::new("expected a size with its unit, such as 16MiB or 512KiB"))
}

impl TuneArgs {
    fn allowance(&self) -> Allowance {
        let target = Allowance::of(self.target);
        Allowance {
            bytes: self.max_memory.unwrap_or(target.bytes),
            taps: self.max_taps.or(target.taps),
            rays: self.max_rays.or(target.rays),
            passes: self.max_passes.or(target.passes),
            shimmer: self.max_shimmer.or(target.shimmer),
        }
    }
}

pub fn run(args: TuneArgs, console: &Console) -> Result<Outcome> {
    let EvalInputs { views, settings, record } = args.eval_flags.load(&args.scene, console)?;
    let printed = record.warnings.len();
    let tuned =
        Tuning { views, terms: settings, allowance: args.allowance(), engine: args.engine }.run(record, console)?;
    eval_flags::warn(&tuned.record, printed, console);
    if args.json {
        console.print_json(&tuned);
    } else {
        console.print(summary(&tuned));
    }
    Ok(if tuned.record.methods.is_empty() { Outcome::Failed } else { Outcome::Passed })
}

fn summary(Tuned { record, limits, tried, engine }: &Tuned) -> String {
    let counts = [(limits.taps, "taps"), (limits.rays, "rays"), (limits.passes, "passes")];
    let mut within = vec![report::bytes(limits.bytes)];
    within.extend(counts.into_iter().filter_map(|(most, what)| Some(format!("{} {what}", most?))));
    within.extend(limits.shimmer.map(|most| format!("shimmer {most}")));
    let within = within.join(", ");
    if record.methods.is_empty() {
        return format!("none of the {tried} settings that were tried fits within {within}");
    }
    let mut lines = vec![report::trade_offs(record), String::new()];
    lines.push(format!("the best trade-offs of {tried} settings tried, within {within}"));
    lines.extend(engine.iter().map(|engine| {
        let (error, memory) = (engine.error(record.ranked_by), report::bytes(engine.bytes().unwrap_or(0)));
        format!("{} as it comes: error {error:.3} in {memory}", engine.name)
    }));
    lines.push(report::reference_line(record));
    lines.join("\n")
}
