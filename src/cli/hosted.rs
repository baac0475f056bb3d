//! `compare` and `figure` inside another program, on a scene and with methods that it holds in memory.

use super::candidates::MethodList;
use super::console::{Console, Transcript};
use super::{compare, figure};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::scene::Scene;
use clap::Parser;
use std::sync::Arc;

#[derive(Parser)]
#[command(no_binary_name = true, color = clap::ColorChoice::Never)]
enum HostedCommand {
    Compare(Box<compare::CompareArgs>),
    Figure(Box<figure::FigureArgs>),
}

/// Runs the command in `words`. Its scene is only a name, and any `methods` take the place of its `--method`.
pub fn run(
    words: &[String],
    scene: &Scene,
    methods: Vec<MethodList>,
    progress: Arc<dyn Progress + Send>,
) -> Result<Transcript> {
    // Some flags require a `--method`.
    let placeholder = (!methods.is_empty()).then_some("--method=none");
    let (name, flags) = (words.iter().take(1).map(String::as_str), words.iter().skip(1).map(String::as_str));
    let command = HostedCommand::try_parse_from(name.chain(placeholder).chain(flags)).map_err(|cause| {
        let text = cause.to_string();
        let lines = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        let lines = lines.map(|line| line.trim_start_matches("error: ")).filter(|line| !line.trim().is_empty());
        Error::new(lines.collect::<Vec<_>>().join("\n"))
    })?;
    let (console, or_default) = (Console::hosted(progress), |own| if methods.is_empty() { own } else { methods });
    match command {
        HostedCommand::Compare(mut args) => {
            let inputs = args.eval_flags.inputs(scene, &args.scene, &console)?;
            args.method = or_default(args.method);
            compare::run_on(*args, inputs, &console)?
        }
        HostedCommand::Figure(mut args) => {
            let inputs = args.eval_flags.inputs(scene, &args.scene, &console)?;
            args.method = or_default(args.method);
            figure::run_on(*args, inputs, &console)?
        }
    };
    Ok(console.into_transcript())
}
