//! Runs every `shadowref` command in the `sh` blocks of the README and the docs, small.

use crate::sandbox::{Sandbox, files_under, shipped};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

const COPIED: [&str; 4] = ["scenes", "reference_images", "examples", "tests/fixtures"];
const SMALL: [(&str, &str); 2] = [("--size", "48x27"), ("--spp", "4")];

fn pages() -> Vec<PathBuf> {
    let files = files_under(&shipped("docs")).into_iter().chain(files_under(&shipped("examples")));
    let pages = files.chain([shipped("README.md")]);
    pages.filter(|path| path.is_file() && path.extension().is_some_and(|end| end == "md")).collect()
}

fn commands(page: &str) -> Vec<String> {
    let page = page.replace("\r\n", "\n").replace("\\\n", " ");
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks.flat_map(str::lines).filter_map(|line| line.trim().strip_prefix("shadowref ")).map(str::to_owned).collect()
}

/// The arguments, up to any pipe or redirection, made small. Nothing may open a browser.
fn arguments(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let words =
        shlex::split(command).unwrap().into_iter().take_while(|word| !["|", ">", "&&"].contains(&word.as_str()));
    let mut words: Vec<_> = words.filter(|word| word != "--open").collect();
    // A suite states its own sizes, and would be stale at any other.
    if words[0] != "check" && sandbox.ok(&[&words[0], "--help"]).stdout.contains("--spp <N>") {
        for (flag, value) in SMALL {
            if let Some(at) = words.iter().position(|word| word == flag) {
                words.drain(at..at + 2);
            }
            words.extend([flag.to_owned(), value.to_owned()]);
        }
    }
    words
}

/// A command must exit with 0, or with 1 if a comment after it says `exits 1`.
fn faults(page: &Path) -> Vec<String> {
    let sandbox = Sandbox::new();
    COPIED.iter().for_each(|folder| sandbox.copy_shipped(folder));
    let fault = |command: &String| {
        let run = sandbox.run(&arguments(&sandbox, command).iter().map(String::as_str).collect::<Vec<_>>());
        let expected = i32::from(command.contains("exits 1"));
        (run.status != expected).then(|| format!("{}: {command}\n{}{}", page.display(), run.stdout, run.stderr))
    };
    commands(&std::fs::read_to_string(page).unwrap()).iter().filter_map(fault).collect()
}

#[test]
fn commands_are_taken_from_sh_blocks_only() {
    let page = "```sh\ncd x\nshadowref a \\\n--b\n```\nshadowref c\n```text\nshadowref d\n```\n";
    assert_eq!(commands(page), ["a  --b"]);
}

#[test]
fn every_documented_command_runs() {
    let faults: Vec<_> = pages().par_iter().flat_map(|page| faults(page)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
