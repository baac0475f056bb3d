//! `shadowref diff`: how far one image is from another.

use super::console::Console;
use super::{Outcome, outputs};
use crate::error::Result;
use crate::images::{self, DisplayTransform, DynamicRange, ImageFile};
use crate::metrics::{self, Difference, Patch, Score};
use crate::parallel;
use std::path::PathBuf;

/// The side of the patch that is reported, in pixels.
const PATCH_SIDE: usize = 16;

/// Measure how far an image is from a reference image
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shadowref diff truth.exr capture.exr --max-flip 0.05 --heatmap error.png")]
pub struct DiffArgs {
    /// The reference image: EXR, PNG, JPEG or Radiance HDR
    reference: PathBuf,
    /// The image to measure, of the same size
    test: PathBuf,
    /// Exit with status 1 if the mean FLIP, from 0 to 1, is above this
    #[arg(long, value_name = "X", value_parser = threshold, allow_negative_numbers = true)]
    max_flip: Option<f64>,
    /// Write each pixel's FLIP as an image, from black (0) to pale yellow (1)
    #[arg(long, value_name = "FILE.png")]
    heatmap: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn threshold(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|limit| (0.0..=1.0).contains(limit)).ok_or("FLIP is a number from 0 to 1, such as 0.05")
}

#[derive(serde::Serialize)]
struct DiffSummary {
    format: u32,
    width: usize,
    height: usize,
    /// Which FLIP it is: "ldr" or "hdr".
    range: &'static str,
    flip: f64,
    ssim: f64,
    rmse: f64,
    psnr: f64,
    max_abs: f64,
    worst_patch: Patch,
    passed: bool,
}

pub fn run(args: DiffArgs, console: &Console) -> Result<Outcome> {
    if let Some(path) = &args.heatmap {
        images::check_writable(path)?;
        outputs::refuse_overwrite(path, [&args.reference, &args.test])?;
    }
    let [reference, test] = read_pair(&args, console)?;
    let range = if reference.range == test.range { test.range } else { DynamicRange::Low };
    let difference = metrics::diff(&reference.image, &test.image, range).map_err(|e| e.in_file(&args.test))?;
    if reference.range != test.range {
        console.note("only one of the images has a high dynamic range, so it was clipped to white");
    }
    if reference.image.alpha != test.image.alpha {
        console.warn("the alpha channels differ, but only colour is measured");
    }
    if let Some(path) = &args.heatmap {
        images::write(path, &difference.map.heat_map(), &DisplayTransform::default())?;
    }
    let summary = DiffSummary::new(&difference, range, args.max_flip);
    if args.json {
        console.print_json(&summary);
    } else {
        console.print(summary.text(args.max_flip));
    }
    Ok(if summary.passed { Outcome::Passed } else { Outcome::Failed })
}

/// The data windows if they line up, since then all pixels can be compared; else the display windows.
fn read_pair(args: &DiffArgs, console: &Console) -> Result<[ImageFile; 2]> {
    let (reference, test) = parallel::join(|| ImageFile::read(&args.reference), || ImageFile::read(&args.test));
    let (reference, test) = (reference?, test?);
    let aligned = reference.lines_up_with(&test);
    let prepare = |stored: ImageFile, path: &PathBuf| {
        let stored = if aligned { stored } else { stored.framed().map_err(|error| error.in_file(path))? };
        stored.notes.iter().for_each(|note| console.note(format!("{}: {note}", path.display())));
        Ok(stored)
    };
    Ok([prepare(reference, &args.reference)?, prepare(test, &args.test)?])
}

impl DiffSummary {
    fn new(Difference { score, map }: &Difference, range: DynamicRange, limit: Option<f64>) -> Self {
        let Score { flip, ssim, rmse, psnr, max_abs, .. } = *score;
        Self {
            format: 1,
            width: map.width,
            height: map.height,
            range: if range == DynamicRange::High { "hdr" } else { "ldr" },
            flip,
            ssim,
            rmse,
            psnr,
            max_abs,
            worst_patch: map.worst_patch(PATCH_SIDE),
            passed: limit.is_none_or(|limit| flip <= limit),
        }
    }

    fn text(&self, limit: Option<f64>) -> String {
        let Self { flip, ssim, rmse, psnr, max_abs, worst_patch: patch, .. } = self;
        let mut lines = vec![
            format!("flip     {flip:.6}  ({})", self.range.to_uppercase()),
            format!("ssim     {ssim:.6}"),
            format!("rmse     {rmse:.6}"),
            format!("psnr     {psnr:.2} dB"),
            format!("max_abs  {max_abs:.6}"),
        ];
        if patch.flip > 0.0 {
            let Patch { x, y, width, height, flip } = patch;
            lines.push(format!("worst    {flip:.6}  (flip of the {width}x{height} pixels from ({x}, {y}))"));
        }
        lines.extend(limit.map(|limit| match self.passed {
            true => format!("passed: flip is within {limit}"),
            false => format!("FAILED: flip is above {limit}"),
        }));
        lines.join("\n")
    }
}
