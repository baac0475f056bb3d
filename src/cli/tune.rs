//! `shadowref tune`: the best methods and options for a scene, within a budget.

use super::Outcome;
use super::console::Console;
use super::eval_flags::{self, EvalFlags, EvalInputs};
use super::flags::{parse_positive, quantity};
use crate::compare::{Candidate, Comparison, CostBudget, DeviceClass, Record, ResultImages, TuneResult, Tuner};
use crate::error::{Error, Result};
use crate::raster::{ENGINES, MethodSpec};
use crate::render::Method;
use crate::report::{self, ReportWriter};
use std::path::PathBuf;

/// Search methods and options for the least error within a budget
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref tune tree.toml --max-memory 8MiB
  shadowref tune tree.glb --target mobile --engine urp --sun scene --sun turn:90")]
pub struct TuneArgs {
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    scene: PathBuf,
    /// Search only this engine's pipeline, and say which results are stock settings: a preset, such as `urp`
    #[arg(long, value_name = "PRESET", value_parser = parse_engine)]
    engine: Option<MethodSpec>,
    /// Use this shadow pass, from `render`, `merge` or `compare`, as the reference
    #[arg(long, value_name = "FILE.exr")]
    reference: Option<PathBuf>,
    /// Write a report of the winners to this folder, as `compare` does
    #[arg(short, long, aliases = ["output", "report"], value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Sets every limit; the flags below override it
    #[arg(long, help_heading = HEADING, value_enum, ignore_case = true)]
    target: Option<DeviceClass>,
    /// Limit on GPU memory, such as 16MiB [default: 256MiB]
    #[arg(long, help_heading = HEADING, value_name = "SIZE", value_parser = parse_bytes)]
    max_memory: Option<u64>,
    /// Limit on texture reads per shaded pixel
    #[arg(long, help_heading = HEADING, value_name = "N")]
    max_taps: Option<u32>,
    /// Limit on shadow rays per shaded pixel
    #[arg(long, help_heading = HEADING, value_name = "N")]
    max_rays: Option<u32>,
    /// Limit on light-space passes
    #[arg(long, help_heading = HEADING, value_name = "N")]
    max_passes: Option<u32>,
    /// Limit on shimmer, as `compare --shimmer` scores it, on a walk and on a turn
    #[arg(long, help_heading = HEADING, value_name = "X", value_parser = parse_positive)]
    max_shimmer: Option<f32>,
    /// Limit on the share of the image with a visible error, in any view, such as 0.02
    #[arg(long, help_heading = HEADING, value_name = "X", value_parser = parse_positive)]
    max_visible: Option<f32>,
    #[command(flatten)]
    eval_flags: EvalFlags,
}

const HEADING: &str = "Budget";

fn parse_engine(text: &str) -> Result<MethodSpec> {
    let name = text.split(':').next().unwrap_or_default().trim().to_lowercase();
    if ENGINES.iter().any(|preset| preset.name == name) {
        return text.parse();
    }
    Err(Error::unknown("engine", &name, ENGINES.iter().map(|preset| preset.name)))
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
    fn budget(&self) -> CostBudget {
        let target = CostBudget::of(self.target);
        CostBudget {
            bytes: self.max_memory.unwrap_or(target.bytes),
            taps: self.max_taps.or(target.taps),
            rays: self.max_rays.or(target.rays),
            passes: self.max_passes.or(target.passes),
            shimmer: self.max_shimmer.or(target.shimmer),
            visible: self.max_visible,
        }
    }
}

pub fn run(args: TuneArgs, console: &Console) -> Result<Outcome> {
    let EvalInputs { mut views, settings, record } = args.eval_flags.load(&args.scene, console)?;
    let printed = record.warnings.len();
    let references = eval_flags::references(args.reference.as_deref(), &mut views)?;
    // A folder that cannot be written should fail before the search, not after it.
    args.out.as_ref().map(|out| ReportWriter::new(out, views.len(), std::iter::empty())).transpose()?;
    let tuner =
        Tuner { views: &views, references, settings: settings.clone(), budget: args.budget(), engine: args.engine };
    let tuned = tuner.run(record.clone(), console)?;
    let mut page = None;
    if let Some(out) = &args.out {
        let candidates: Vec<_> =
            tuned.winners.iter().map(|spec| Candidate::Method(Method::RealTime(spec.clone()))).collect();
        let (mut writer, mut record) =
            (ReportWriter::new(out, views.len(), candidates.iter().map(Candidate::name))?, record);
        let comparison = Comparison {
            views,
            candidates,
            settings,
            references: tuned.references.clone(),
            why: false,
            shimmer: false,
        };
        comparison.run(&mut record, &mut |images: ResultImages| writer.add(&images), console)?;
        console.catch_interrupts();
        writer.write(&mut record)?;
        page = Some(writer.page_path());
    }
    eval_flags::warn(&tuned.record, printed, console);
    if args.json {
        console.print_json(&tuned);
    } else {
        console.print(summary(&tuned));
        page.iter().for_each(|page| console.print(format_args!("report: {}", page.display())));
    }
    Ok(if tuned.record.methods.is_empty() { Outcome::Failed } else { Outcome::Passed })
}

fn summary(TuneResult { record, limits, tried, engine, nearest_miss, .. }: &TuneResult) -> String {
    let counts = [(limits.taps, "taps"), (limits.rays, "rays"), (limits.passes, "passes")];
    let mut within = vec![report::bytes(limits.bytes)];
    within.extend(counts.into_iter().filter_map(|(limit, what)| Some(format!("{} {what}", limit?))));
    within.extend(limits.shimmer.map(|limit| format!("shimmer {limit}")));
    within.extend(limits.visible.map(|limit| format!("visible {limit}")));
    let within = within.join(", ");
    if record.methods.is_empty() {
        let mut lines = vec![format!("none of the {tried} settings that were tried fits within {within}")];
        if let Some(miss) = nearest_miss {
            let nearest = Record { methods: vec![miss.result.clone()], ..record.clone() };
            lines.extend(["the nearest miss:".to_owned(), report::trade_offs(&nearest)]);
            for broken in &miss.broken {
                let shown = |value: f64| match broken.name {
                    "memory" => report::bytes(value as u64),
                    _ => ((value * 1e4).round() / 1e4).to_string(),
                };
                lines.push(format!(
                    "it breaks --max-{}: it needs {}, and the limit is {}",
                    broken.name,
                    shown(broken.value),
                    shown(broken.limit)
                ));
            }
        }
        return lines.join("\n");
    }
    let mut lines = vec![report::trade_offs(record), String::new()];
    lines.push(format!("the Pareto front of {tried} settings tried, within {within}"));
    lines.extend(engine.iter().map(|engine| {
        let (error, memory) = (engine.error(record.ranked_by), report::bytes(engine.bytes().unwrap_or(0)));
        format!("{} before tuning: {} {error:.3} in {memory}", engine.name, report::ranked_name(record))
    }));
    let best = record.methods.iter().find(|method| method.rank == 1);
    lines.extend(
        best.and_then(|best| best.worst_view.as_ref()).map(|view| format!("the best setting's worst view: {view}")),
    );
    lines.push(report::reference_line(record));
    lines.join("\n")
}
