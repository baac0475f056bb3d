//! Finds the programs and packages that a driver needs, or says how to install them.

use super::drivers::{Driver, Host};
use super::process::Child;
use crate::error::{Error, ErrorKind, Result};
use crate::files;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const BROWSERS: [&str; 12] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];
const GODOTS: [&str; 4] = ["godot", "godot4", "godot_console", "/Applications/Godot.app/Contents/MacOS/Godot"];
const BLENDERS: [&str; 3] = [
    "blender",
    "/Applications/Blender.app/Contents/MacOS/Blender",
    r"C:\Program Files\Blender Foundation\Blender 4.5\blender.exe",
];
const PROBE_TIME: Duration = Duration::from_secs(30);

pub struct Installation {
    pub program: PathBuf,
    /// A browser's `node_modules`.
    pub modules: Option<PathBuf>,
}

impl Installation {
    /// Whether its program is a Python with Blender as a module.
    pub fn is_python(&self) -> bool {
        self.program.file_stem().is_some_and(|stem| stem.to_string_lossy().starts_with("python"))
    }
}

/// The folder in which engines are installed for shadowref.
fn home() -> PathBuf {
    let own = || env::home_dir().unwrap_or_default().join(".shadowref").join("engines");
    env::var_os("SHADOWREF_ENGINES").map_or_else(own, PathBuf::from)
}

impl Driver {
    /// The error's fix is the way to install what is missing.
    pub fn find(&self) -> Result<Installation> {
        let only = |program| Installation { program, modules: None };
        match self.host {
            Host::Browser(packages) => {
                let modules = Some(self.modules(packages)?);
                let install = by_system([
                    "apt install chromium",
                    "brew install --cask google-chrome",
                    "winget install Google.Chrome",
                ]);
                Ok(Installation { program: program("Chromium or Chrome", "CHROMIUM", &BROWSERS, install)?, modules })
            }
            Host::Godot => {
                let install = by_system([
                    "put Godot 4.6 from godotengine.org on PATH as `godot`",
                    "brew install --cask godot",
                    "winget install GodotEngine.GodotEngine",
                ]);
                program("Godot", "GODOT", &GODOTS, install).map(only)
            }
            Host::Blender => {
                let has_bpy = |python: &PathBuf| {
                    output(Command::new(python).args(["-c", "import importlib.util as u; assert u.find_spec('bpy')"]))
                        .is_ok()
                };
                let python = || ["python3", "python"].into_iter().flat_map(which::which).find(has_bpy);
                let blender = program("Blender", "BLENDER", &BLENDERS, "pip install \"bpy==4.5.*\"");
                blender
                    .or_else(|missing| python().filter(|_| env::var_os("BLENDER").is_none()).ok_or(missing))
                    .map(only)
            }
            Host::Bevy => {
                let install = "shadowref engines --write drivers && cargo install --path drivers/bevy";
                program("Bevy's driver", "SHADOWREF_BEVY", &["shadowref-bevy"], install).map(only)
            }
        }
    }

    /// The engine's own version.
    pub fn version(&self, found: &Installation) -> Result<String> {
        let said = match (self.host, &found.modules) {
            (Host::Browser(packages), Some(modules)) => {
                let text = files::read_text(&modules.join(packages[0]).join("package.json"), 1 << 20)?;
                serde_json::from_str::<serde_json::Value>(&text).unwrap_or_default()["version"].to_string()
            }
            _ if found.is_python() => {
                let script = "import importlib.metadata as m; print(m.version('bpy'))";
                output(Command::new(&found.program).args(["-c", script]))?
            }
            _ => output(Command::new(&found.program).arg("--version"))?,
        };
        let mut numbers =
            said.split(|letter: char| !letter.is_ascii_digit() && letter != '.').map(|it| it.trim_matches('.'));
        let version = numbers.find(|number| number.contains('.')).map(str::to_owned);
        version.ok_or_else(|| Error::new(format!("{} gives no version", found.program.display())))
    }

    fn modules(&self, packages: &[&str]) -> Result<PathBuf> {
        let here = env::current_dir().unwrap_or_default();
        let projects = [home()].into_iter().chain(here.ancestors().map(Path::to_owned));
        let listed: Vec<_> = env::var_os("NODE_PATH").iter().flat_map(env::split_paths).collect();
        let mut folders = projects.map(|project| project.join("node_modules")).chain(listed);
        folders.find(|folder| packages.iter().all(|name| folder.join(name).join("package.json").is_file())).ok_or_else(
            || {
                let pinned: Vec<_> = packages.iter().map(|name| format!("{name}@{}", self.checked)).collect();
                missing(&format!("the npm package `{}`", packages[0])).with_fix(format!(
                    "npm install --prefix \"{}\" {}",
                    home().display(),
                    pinned.join(" ")
                ))
            },
        )
    }
}

/// The program that the environment `variable` names, or else the first of `names` in [`home`] or on `PATH`.
fn program(title: &str, variable: &str, names: &[&str], install: &str) -> Result<PathBuf> {
    if let Some(named) = env::var_os(variable).filter(|named| !named.is_empty()) {
        let fix = format!("set {variable} to the program, or leave it unset");
        return which::which(&named).map_err(|_| missing(&format!("{} ({variable})", named.display())).with_fix(fix));
    }
    let found = names.iter().find_map(|name| which::which(home().join(name)).or_else(|_| which::which(name)).ok());
    found.ok_or_else(|| missing(title).with_fix(install))
}

fn missing(what: &str) -> Error {
    Error::of_kind(ErrorKind::NotFound, format!("{what} was not found"))
}

fn by_system([linux, macos, windows]: [&str; 3]) -> &str {
    match env::consts::OS {
        "macos" => macos,
        "windows" => windows,
        _ => linux,
    }
}

fn output(command: &mut Command) -> Result<String> {
    Child::spawn(command, None)?.finish(PROBE_TIME, &|| false)
}
