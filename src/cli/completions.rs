//! `shadowref completions`: a completion script for a shell.

use super::Outcome;
use super::console::Console;
use crate::error::Result;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref completions bash > ~/.local/share/bash-completion/completions/shadowref
  shadowref completions fish > ~/.config/fish/completions/shadowref.fish")]
pub struct CompletionsArgs {
    /// The shell that will read it
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: CompletionsArgs, mut command: clap::Command, console: &Console) -> Result<Outcome> {
    // Not straight to stdout: the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "shadowref", &mut script);
    console.print(String::from_utf8_lossy(&script).trim_end());
    Ok(Outcome::Passed)
}
