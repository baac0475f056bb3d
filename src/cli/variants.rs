//! `shadowref variants`: which shader variant a Unity player draws, and what that does to shadows.

use super::{Console, Outcome};
use crate::error::Result;
use crate::variants::{Collection, PassType, Prediction, Request, Verdict};
use crate::{files, limits};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Predict which shader variant Unity draws, and what that does to shadows
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shadowref variants Forest.shadervariants --keywords \"_MAIN_LIGHT_SHADOWS _SHADOWS_SOFT\" --strict"
)]
pub struct Args {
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
}

#[derive(Serialize)]
struct Json<T> {
    format: u32,
    #[serde(flatten)]
    result: T,
}

#[derive(Serialize)]
struct Many<'a> {
    requests: &'a [Prediction],
    fallbacks: usize,
}

pub fn run(args: Args, console: &Console) -> Result<Outcome> {
    let text = files::read_text(&args.file, limits::COLLECTION_BYTES)?;
    let collection = Collection::parse(&text).map_err(|error| error.in_file(&args.file))?;
    let is_exact = match (&args.keywords, &args.requests) {
        (Some(keywords), _) => one(&args, &collection, Request::parse(keywords)?, console)?,
        (None, Some(path)) => many(&args, &collection, path, console)?,
        (None, None) => list(&args, collection, console).map(|()| true)?,
    };
    Ok(if is_exact || !args.strict { Outcome::Passed } else { Outcome::Failed })
}

impl Args {
    /// The flags fill in what a request leaves open.
    fn complete(&self, Request { keywords, shader, pass_type }: Request) -> Request {
        Request { keywords, shader: shader.or_else(|| self.shader.clone()), pass_type: pass_type.or(self.pass_type) }
    }

    fn print(&self, result: impl Serialize, text: impl std::fmt::Display, console: &Console) {
        if self.json { console.print_json(&Json { format: 1, result }) } else { console.print(text) }
    }
}

fn list(args: &Args, mut collection: Collection, console: &Console) -> Result<()> {
    collection.narrow(&args.complete(Request::default())).map_err(|error| error.in_file(&args.file))?;
    args.print(&collection, &collection, console);
    Ok(())
}

fn one(args: &Args, collection: &Collection, request: Request, console: &Console) -> Result<bool> {
    let prediction = Prediction::new(collection, &args.complete(request)).map_err(|error| error.in_file(&args.file))?;
    prediction.warnings.iter().for_each(|warning| console.warn(warning));
    args.print(&prediction, &prediction, console);
    if prediction.verdict != Verdict::Exact {
        console.note(CAVEAT);
    }
    Ok(prediction.verdict == Verdict::Exact)
}

fn many(args: &Args, collection: &Collection, path: &Path, console: &Console) -> Result<bool> {
    let text = files::read_text(path, limits::COLLECTION_BYTES)?;
    let requests = Request::parse_many(&text).map_err(|error| error.in_file(path))?;
    let (mut predictions, mut report) = (Vec::new(), String::new());
    for (line, request) in requests {
        let place =
            |error: crate::Error| error.at_line(line, text.lines().nth(line - 1).unwrap_or_default()).in_file(path);
        let prediction = Prediction::new(collection, &args.complete(request)).map_err(place)?;
        prediction.warnings.iter().for_each(|warning| console.warn(format!("{}:{line}: {warning}", path.display())));
        if prediction.verdict != Verdict::Exact {
            report += &format!("{}:{line}: {prediction}\n\n", path.display());
        }
        predictions.push(prediction);
    }
    let fallbacks = predictions.iter().filter(|prediction| prediction.verdict != Verdict::Exact).count();
    report += &format!("Requests: {}. Without their exact variant: {fallbacks}.", predictions.len());
    args.print(Many { requests: &predictions, fallbacks }, report, console);
    if fallbacks > 0 {
        console.note(CAVEAT);
    }
    Ok(fallbacks == 0)
}

const CAVEAT: &str =
    "this is a prediction: Unity does not document its choice, and a build may hold more variants than its collection";
