//! `shadowref variants`: which shader variant a Unity player draws, and what that does to shadows.

use super::eval_flags::{self, EvalFlags, EvalInputs};
use super::{Console, Outcome};
use crate::compare::{Candidate, Comparison, ResultImages};
use crate::error::{Error, Result};
use crate::report::ReportWriter;
use crate::unity::variants::{MatchKind, PassType, Prediction, VariantCollection, VariantRequest};
use crate::{files, limits};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Predict which shader variant Unity draws, and what that does to shadows
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shadowref variants Forest.shadervariants --keywords \"_MAIN_LIGHT_SHADOWS _SHADOWS_SOFT\" --strict"
)]
pub struct VariantsArgs {
    /// A .shadervariants file, or an excerpt of one; with no request, its variants are listed
    file: PathBuf,
    /// The keywords that the renderer asks for, as typed or as pasted from the Frame Debugger or a player's log
    #[arg(short, long, value_name = "\"A B\"", group = "request")]
    keywords: Option<String>,
    /// A file with a request on each line
    #[arg(long, value_name = "FILE", group = "request")]
    requests: Option<PathBuf>,
    /// The shader, if there are several: its guid or the start of it, its fileID, or GUID:FILEID
    #[arg(long, value_name = "GUID", allow_negative_numbers = true)]
    shader: Option<String>,
    /// Unity's PassType, by number or name: 13 draws URP's colour, 8 casts shadows [default: the colour pass]
    #[arg(long, value_name = "N")]
    pass_type: Option<PassType>,
    /// Exit with 1 unless every request has its exact variant
    #[arg(long, requires = "request")]
    strict: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Draw this scene's shadows with the requested and the selected variant, and score both
    #[arg(long, requires = "keywords")]
    scene: Option<PathBuf>,
    /// The folder for the report and images of --scene
    #[arg(short, long, alias = "output", value_name = "DIR", default_value = "shadowref-out", requires = "scene")]
    out: PathBuf,
    #[command(flatten)]
    eval_flags: EvalFlags,
}

#[derive(Serialize)]
struct VariantsJson<T> {
    format: u32,
    #[serde(flatten)]
    result: T,
}

#[derive(Serialize)]
struct SingleRequestJson<'a> {
    #[serde(flatten)]
    prediction: &'a Prediction,
    damage: Option<ShadowImpact>,
}

/// The shadow error of the requested and of the selected variant in a scene.
#[derive(Serialize)]
struct ShadowImpact {
    requested_error: f64,
    selected_error: f64,
    noise_floor: f64,
    report: String,
}

#[derive(Serialize)]
struct RequestListJson<'a> {
    requests: &'a [Prediction],
    fallbacks: usize,
}

pub fn run(args: VariantsArgs, console: &Console) -> Result<Outcome> {
    let text = files::read_text(&args.file, limits::COLLECTION_BYTES)?;
    let collection = VariantCollection::parse(&text).map_err(|error| error.in_file(&args.file))?;
    let is_exact = match (&args.keywords, &args.requests) {
        (Some(keywords), _) => predict_one(&args, &collection, VariantRequest::parse(keywords)?, console)?,
        (None, Some(path)) => predict_many(&args, &collection, path, console)?,
        (None, None) => list(&args, collection, console).map(|()| true)?,
    };
    Ok(if is_exact || !args.strict { Outcome::Passed } else { Outcome::Failed })
}

impl VariantsArgs {
    /// The flags fill in what a request leaves open.
    fn complete(&self, VariantRequest { keywords, shader, pass_type }: VariantRequest) -> VariantRequest {
        VariantRequest {
            keywords,
            shader: shader.or_else(|| self.shader.clone()),
            pass_type: pass_type.or(self.pass_type),
        }
    }

    fn print(&self, result: impl Serialize, text: impl std::fmt::Display, console: &Console) {
        if self.json { console.print_json(&VariantsJson { format: 1, result }) } else { console.print(text) }
    }
}

fn list(args: &VariantsArgs, mut collection: VariantCollection, console: &Console) -> Result<()> {
    args.complete(VariantRequest::default()).narrow(&mut collection).map_err(|error| error.in_file(&args.file))?;
    args.print(&collection, &collection, console);
    Ok(())
}

fn predict_one(
    args: &VariantsArgs,
    collection: &VariantCollection,
    request: VariantRequest,
    console: &Console,
) -> Result<bool> {
    let prediction = Prediction::new(collection, &args.complete(request)).map_err(|error| error.in_file(&args.file))?;
    prediction.warnings.iter().for_each(|warning| console.warn(warning));
    let damage = args.scene.as_deref().map(|scene| damage(args, scene, &prediction, console)).transpose()?;
    let mut text = prediction.to_string();
    if let Some(ShadowImpact { requested_error, selected_error, noise_floor, report }) = &damage {
        text += &format!("\n\nError against the reference (noise floor {noise_floor:.4}):");
        text += &format!("\n  requested  {requested_error:.4}  {}", prediction.requested_method);
        text += &format!("\n  selected   {selected_error:.4}  {}\nreport: {report}", prediction.selected_method);
    }
    args.print(SingleRequestJson { prediction: &prediction, damage }, text, console);
    if prediction.verdict != MatchKind::Exact {
        console.note(CAVEAT);
    }
    Ok(prediction.verdict == MatchKind::Exact)
}

fn damage(args: &VariantsArgs, scene: &Path, prediction: &Prediction, console: &Console) -> Result<ShadowImpact> {
    let EvalInputs { views, settings, mut record } = args.eval_flags.load(scene, console)?;
    let printed = record.warnings.len();
    let mut methods = vec![&prediction.requested_method, &prediction.selected_method];
    methods.dedup();
    let candidates: Vec<_> =
        methods.iter().map(|method| method.parse().map(Candidate::Method)).collect::<Result<_>>()?;
    let mut writer = ReportWriter::new(&args.out, views.len(), candidates.iter().map(Candidate::name))?;
    let comparison = Comparison { views, candidates, settings, references: Vec::new(), why: false, shimmer: false };
    comparison.run(&mut record, &mut |images: ResultImages| writer.add(&images), console)?;
    console.catch_interrupts();
    writer.write(&mut record)?;
    eval_flags::warn(&record, printed, console);

    let error = |name: &str| {
        let result = record.methods.iter().find(|method| method.name == name);
        result.map_or(f64::NAN, |method| method.error(record.ranked_by))
    };
    Ok(ShadowImpact {
        requested_error: error(&prediction.requested_method),
        selected_error: error(&prediction.selected_method),
        noise_floor: record.noise_floor,
        report: writer.page_path().display().to_string(),
    })
}

fn predict_many(args: &VariantsArgs, collection: &VariantCollection, path: &Path, console: &Console) -> Result<bool> {
    let text = files::read_text(path, limits::COLLECTION_BYTES)?;
    let requests = VariantRequest::parse_many(&text).map_err(|error| error.in_file(path))?;
    let (mut predictions, mut report) = (Vec::new(), String::new());
    for (line, request) in requests {
        let place = |error: Error| error.at_line(line, text.lines().nth(line - 1).unwrap_or_default()).in_file(path);
        let prediction = Prediction::new(collection, &args.complete(request)).map_err(place)?;
        prediction.warnings.iter().for_each(|warning| console.warn(format!("{}:{line}: {warning}", path.display())));
        if prediction.verdict != MatchKind::Exact {
            report += &format!("{}:{line}: {prediction}\n\n", path.display());
        }
        predictions.push(prediction);
    }
    let fallbacks = predictions.iter().filter(|prediction| prediction.verdict != MatchKind::Exact).count();
    report += &format!("Requests: {}. Without their exact variant: {fallbacks}.", predictions.len());
    args.print(RequestListJson { requests: &predictions, fallbacks }, report, console);
    if fallbacks > 0 {
        console.note(CAVEAT);
    }
    Ok(fallbacks == 0)
}

const CAVEAT: &str =
    "this is a prediction: Unity does not document its choice, and a build may hold more variants than its collection";
