//! `shadowref compare`: the reference, the methods beside it, and a report of how wrong each is.

use super::Outcome;
use super::console::Console;
use super::judging::{self, JudgingFlags, Setup};
use crate::compare::{Capture, Contest, Entrant, Judge, Plate, Record, View};
use crate::error::{Error, Result};
use crate::picture::Exr;
use crate::render::{self, Method};
use crate::report::{self, Folder};
use crate::{limits, raster};
use std::path::PathBuf;
use std::str::FromStr;

/// The five that engines start from, and the main contenders at sizes that games afford.
const DEFAULT_METHODS: [&str; 10] = [
    "none",
    "opaque",
    "alpha-test",
    "transmittance",
    "colored",
    "colored:depth=true,filter=pcss,resolution=1024",
    "dither:filter=pcf",
    "stochastic:resolution=1024",
    "moments:resolution=512",
    "ray-traced",
];

/// Render the true shadow, score real-time methods against it, and write a report
#[derive(clap::Args)]
#[command(
    after_help = "With no --spp, --noise or --time, the reference is rendered to a noise of 0.01, for at most 30 s.

Examples:
  shadowref compare scenes/window.toml --open
  shadowref compare tree.glb --method urp --method alpha-test:filter=pcss --why
  shadowref compare scene.toml --image game=on.png,off.png,unlit.png"
)]
pub struct Args {
    /// A scene (.toml) or a model (.obj, .gltf, .glb)
    scene: PathBuf,
    /// NAME[:key=value,…], `default` or `all`; may be repeated. `shadowref methods` lists them
    #[arg(long, default_value = "default")]
    method: Vec<Methods>,
    /// Another renderer's shadow pass, or its view with shadows on, with shadows off, and with the lights off
    #[arg(long, value_name = "NAME=FILE[,UNSHADOWED[,UNLIT]]", conflicts_with_all = ["camera", "sun"])]
    image: Vec<Image>,
    /// The folder for report.html, metrics.json and the pictures
    #[arg(short, long, value_name = "DIR", default_value = "shadowref-out")]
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
    judging: JudgingFlags,
}

/// What one `--method` names.
#[derive(Clone)]
struct Methods(Vec<Method>);

impl FromStr for Methods {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = match text.trim().to_lowercase().as_str() {
            "all" => raster::names().collect(),
            "default" => DEFAULT_METHODS.to_vec(),
            _ => vec![text],
        };
        names.into_iter().map(str::parse).collect::<Result<_>>().map(Self)
    }
}

#[derive(Clone)]
struct Image {
    name: String,
    capture: Capture,
}

impl FromStr for Image {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::new("expected NAME=FILE[,UNSHADOWED[,UNLIT]], such as game=on.png,off.png");
        // The name has at least one character, which may be `=`.
        let (at, _) = text.match_indices('=').find(|(at, _)| *at > 0).ok_or_else(malformed)?;
        let (name, files) = (&text[..at], text[at + 1..].split(',').map(str::trim).collect::<Vec<_>>());
        if files.len() > 3 || files.contains(&"") || name.trim().is_empty() || name.contains(char::is_control) {
            return Err(malformed());
        }
        let file = |index: usize| files.get(index).map(PathBuf::from);
        let capture = Capture { image: files[0].into(), unshadowed: file(1), unlit: file(2) };
        Ok(Self { name: name.to_owned(), capture })
    }
}

pub fn run(args: Args, console: &Console) -> Result<Outcome> {
    let Setup { views, terms, mut record } = args.judging.load(&args.scene, console)?;
    let printed = record.warnings.len();
    let entrants = entrants(&args, &views)?;
    let reference = match (&args.reference, views.as_slice()) {
        (None, _) => None,
        (Some(path), [view]) => Some(render::read_reference(path, &view.scene)?),
        (Some(_), _) => return Err(Error::new("one --reference cannot serve several views").with_fix("give one view")),
    };
    let mut given_exr = args.reference.as_deref().map(Exr::read).transpose()?;
    let mut folder = Folder::new(&args.out, views.len(), entrants.iter().map(Entrant::name))?;

    let mut keep = |plate: Plate| {
        if plate.entrant.is_none() {
            let Judge { scene, terms, reference, .. } = plate.judge;
            folder.keep_exr(given_exr.take().unwrap_or_else(|| render::reference_exr(scene, terms.seed, reference)));
        }
        folder.keep(&plate)
    };
    let contest = Contest { views, entrants, terms, reference, why: args.why, shimmer: args.shimmer };
    contest.run(&mut record, &mut keep, console)?;
    folder.write(&mut record)?;

    judging::warn(&record, printed, console);
    if args.json {
        console.print_json(&record);
    } else {
        console.print(format_args!("{}\nreport: {}", summary(&record), folder.page_path().display()));
    }
    if args.open
        && let Err(cause) = open::that_detached(folder.page_path())
    {
        console.warn(format_args!("cannot open a browser: {cause}"));
    }
    Ok(Outcome::Passed)
}

/// The methods, each once, and then the images.
fn entrants(args: &Args, views: &[View]) -> Result<Vec<Entrant>> {
    let methods = || args.method.iter().flat_map(|methods| &methods.0);
    let count = methods().count() + args.image.len();
    if count > limits::METHODS {
        return Err(Error::new(format!("there are {count} methods and images, and the limit is {}", limits::METHODS)));
    }
    let mut entrants: Vec<Entrant> = Vec::new();
    let is_taken = |name: &str, entrants: &[Entrant]| entrants.iter().any(|entrant| entrant.name() == name);
    for method in methods() {
        if !is_taken(&method.to_string(), &entrants) {
            entrants.push(Entrant::Method(method.clone()));
        }
    }
    for Image { name, capture } in &args.image {
        if is_taken(name, &entrants) {
            let error = Error::new(format!("two methods or images are called `{name}`"));
            return Err(error.with_fix("give the image a name of its own"));
        }
        let captured = Box::new(capture.read(views[0].scene.camera().size)?);
        entrants.push(Entrant::Capture { name: name.clone(), captured });
    }
    Ok(entrants)
}

fn summary(record: &Record) -> String {
    let mut lines = vec![report::ranking(record), String::new()];
    let reasons = record.methods.iter().filter_map(|it| Some(format!("{}: {}", it.name, it.why.as_ref()?.sentence)));
    lines.extend(reasons);
    lines.extend((lines.len() > 2).then(String::new));
    if record.methods.iter().any(|method| method.tied) {
        lines.push("= tied: closer together than the noise floor".to_owned());
    }
    if record.methods.iter().any(|method| method.best_trade_off) {
        lines.push("* a best trade-off of error against memory".to_owned());
    }
    lines.push(report::reference_line(record));
    lines.join("\n")
}
