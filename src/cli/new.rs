//! `shadowref new`: a scene to start from, out of those built into the binary.

use super::Outcome;
use super::console::Console;
use crate::error::{Error, Result};
use crate::{files, import, sort};
use clap::builder::PossibleValuesParser;
use include_dir::{Dir, include_dir};
use std::path::{Path, PathBuf};

static SCENES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");
const STARTER: &str = "starter";

/// Write a commented starter scene, one of the examples with its files, or a suite for a scene
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shadowref new mine        writes the starter as mine.toml
  shadowref new window      writes window.toml and its files
  shadowref new art/oak --example tree
  shadowref new shadows/suite --suite level.toml")]
pub struct NewArgs {
    /// The scene or suite to write, with or without .toml. An example's name gives that example
    name: PathBuf,
    /// The example to write under that name
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(examples()))]
    example: Option<String>,
    /// Write a suite for this scene, with a case for each of its views
    #[arg(long, value_name = "SCENE", conflicts_with = "example")]
    suite: Option<PathBuf>,
}

pub fn run(args: NewArgs, console: &Console) -> Result<Outcome> {
    if args.name.file_name().is_none() || args.name.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(Error::new("it names a folder").with_fix("add a name for the scene").in_file(&args.name));
    }
    let mut scene = args.name.clone();
    if files::extension(&scene) != "toml" {
        scene.as_mut_os_string().push(".toml");
    }
    if let Some(subject) = &args.suite {
        return super::new_suite::run(&scene, subject, console);
    }
    let by_name = examples().find(|example| scene.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(example)));
    let example = PathBuf::from(format!("{}.toml", args.example.as_deref().or(by_name).unwrap_or(STARTER)));
    let mut missing = Vec::new();
    for file in files_of(&example)? {
        let path = if file.path() == example { scene.clone() } else { scene.with_file_name(file.path()) };
        if path.symlink_metadata().is_err() {
            files::check_writable(&path)?;
            missing.push((path, file.contents()));
        } else if path == scene
            || !files::read(&path, file.contents().len() as u64).is_ok_and(|old| old == file.contents())
        {
            return Err(Error::new("it already exists").with_fix("choose another name or folder").in_file(&path));
        }
    }
    for (path, contents) in missing {
        files::write(&path, contents)?;
        console.print(path.display());
    }
    if let Ok(word) = shlex::try_quote(&scene.to_string_lossy()) {
        console.note(format_args!("next: shadowref compare {word} --open"));
    }
    Ok(Outcome::Passed)
}

fn examples() -> impl Iterator<Item = &'static str> {
    SCENES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"))
}

/// The files that make up `example`, which only reading it can tell.
fn files_of(example: &Path) -> Result<Vec<&'static include_dir::File<'static>>> {
    let failed = |cause| Error::io("write", &std::env::temp_dir(), cause);
    let scratch = tempfile::tempdir().map_err(failed)?;
    SCENES.extract(&scratch).map_err(failed)?;
    let sources = sort::unique(import::read(&scratch.path().join(example))?.sources);
    Ok(sources.iter().filter_map(|path| SCENES.get_file(path.strip_prefix(&scratch).ok()?)).collect())
}
