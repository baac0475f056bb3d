//! `shadowref compare`: the reference, the methods beside it, and a report of how wrong each is.

use super::Outcome;
use super::candidates::{ImageArg, MethodList, candidates};
use super::console::Console;
use super::eval_flags::{self, EvalFlags, EvalInputs};
use crate::compare::{Candidate, Comparison, MethodResult, Record, ResultImages};
use crate::error::{Error, Result};
use crate::images::Exr;
use crate::progress::Progress;
use crate::report::{self, ReportWriter};
use std::path::PathBuf;

/// Render the true shadow, score real-time methods against it, and write a report
#[derive(clap::Args)]
#[command(
    after_help = "With no --spp, --noise or --time, the reference is rendered to a noise of 0.01, for at most 30 s.

Examples:
  shadowref compare window.toml --open
  shadowref compare tree.glb --method urp --method alpha-test:filter=pcss --why
  shadowref compare level.toml --method urp --camera all --rank-by visible
  shadowref compare level.toml --method dither:taa=8 --frames 0:1:25
  shadowref compare scene.toml --image game=on.png,off.png,unlit.png"
)]
pub struct CompareArgs {
    /// A scene (.toml) or a model (glTF, FBX, USD, OBJ, PLY, OpenVDB)
    pub scene: PathBuf,
    /// NAME[:key=value,…], `default` or `all`; may be repeated. `shadowref methods` lists them
    #[arg(short, long, default_value = "default")]
    pub method: Vec<MethodList>,
    /// Another renderer's shadow pass, or its view with shadows on, with shadows off, and with the lights off
    #[arg(long, value_name = "NAME=FILE[,UNSHADOWED[,UNLIT]]")]
    image: Vec<ImageArg>,
    /// The folder for report.html, metrics.json and the images
    #[arg(short, long, alias = "output", value_name = "DIR", default_value = "shadowref-out")]
    out: PathBuf,
    /// Use this shadow pass, from `render`, `merge` or an earlier `compare`, as the reference
    #[arg(long, value_name = "FILE.exr")]
    reference: Option<PathBuf>,
    /// Split each method's error by its causes, and say whether a bigger map would help
    #[arg(long)]
    why: bool,
    /// Score how each method's error changes as the camera and sun move, and play the frames in the report
    #[arg(long)]
    shimmer: bool,
    /// Open the report in a browser
    #[arg(long)]
    open: bool,
    /// Print metrics.json in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub eval_flags: EvalFlags,
}

pub fn run(args: CompareArgs, console: &Console) -> Result<Outcome> {
    let inputs = args.eval_flags.load(&args.scene, console)?;
    // Ctrl-C while the files are written must not leave some behind.
    compare(args, inputs, console, &|| console.catch_interrupts())
}

/// For a host, which handles Ctrl-C itself.
pub fn run_on(args: CompareArgs, inputs: EvalInputs, console: &Console) -> Result<Outcome> {
    compare(args, inputs, console, &|| ())
}

fn compare(args: CompareArgs, inputs: EvalInputs, console: &Console, before_writing: &dyn Fn()) -> Result<Outcome> {
    let EvalInputs { mut views, settings, mut record } = inputs;
    let printed = record.warnings.len();
    let candidates = candidates(&args.method, &args.image, views[0].scene.camera().size)?;
    if views.len() > 1 && !args.image.is_empty() {
        return Err(Error::new("an --image shows one view")
            .with_fix("give at most one --camera and one --sun, and no --frames"));
    }
    let references = eval_flags::references(args.reference.as_deref(), &mut views)?;
    let mut writer = ReportWriter::new(&args.out, views.len(), candidates.iter().map(Candidate::name))?;
    if let Some(path) = &args.reference {
        writer.add_exr(Exr::read(path)?);
        writer.spare(path);
    }
    for ImageArg { capture, .. } in &args.image {
        [&capture.image].into_iter().chain(&capture.unshadowed).chain(&capture.unlit).for_each(|it| writer.spare(it));
    }

    let comparison = Comparison { views, candidates, settings, references, why: args.why, shimmer: args.shimmer };
    comparison.run(&mut record, &mut |images: ResultImages| writer.add(&images), console)?;
    before_writing();
    writer.write(&mut record)?;

    eval_flags::warn(&record, printed, console);
    if args.json {
        console.print_json(&record);
    } else {
        console.print(format_args!("{}\nreport: {}", summary(&record), writer.page_path().display()));
    }
    if args.open {
        console.open(&writer.page_path());
    }
    Ok(if console.cancelled() { Outcome::Interrupted } else { Outcome::Passed })
}

fn summary(record: &Record) -> String {
    let mut lines = vec![report::ranking(record), String::new(), report::findings(record), String::new()];
    let reason = |it: &MethodResult| Some(format!("{}: {}", report::short_name(record, it), it.why.as_ref()?.sentence));
    for paragraph in [record.methods.iter().filter_map(reason).collect(), report::full_names(record)] {
        if !paragraph.is_empty() {
            lines.extend(paragraph);
            lines.push(String::new());
        }
    }
    if record.methods.iter().any(|method| method.tied) {
        lines.push("= tied: closer together than the noise floor".to_owned());
    }
    if record.methods.iter().any(|method| method.best_trade_off) {
        lines.push("* on the Pareto front of error against memory".to_owned());
    }
    lines.push(report::reference_line(record));
    lines.join("\n")
}
