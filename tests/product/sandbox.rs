//! A scratch folder in which to run the binary, and a reader for the pictures that it writes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A white floor 12 m wide, seen from just above over 4 m in 16×16 pixels, with +X right and +Z down.
/// Add lights and objects after it.
pub const FLOOR: &str = r#"format = 1
[camera]
position = [0, 0.01, 0]
look_at = [0, 0, 0]
up = [0, 0, -1]
ortho_height = 4
size = [16, 16]
[material.floor]
color = 1
[[object]]
shape = "quad"
material = "floor"
scale = 12
"#;

/// A hard white sun straight down, under which the floor renders as 1.
pub const NOON: &str = "[[light]]\ntype = \"sun\"\ndirection = [0, -1, 0]\nangle = 0\nintensity = 3.14159265\n";

/// A file of the repository.
pub fn shipped(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every file below `folder`, sorted, but for hidden ones and npm's packages.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(Result::unwrap);
    let wanted = |name: &str| name != "node_modules" && !name.starts_with('.');
    let paths = entries.filter(|entry| wanted(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
    let mut files: Vec<_> =
        paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Copies a folder of the repository to the same place here.
    pub fn copy_shipped(&self, folder: &str) {
        for path in files_under(&shipped(folder)) {
            self.write(path.strip_prefix(shipped("")).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shadowref"));
        command.args(args).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(args))
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Run {
        let run = self.run(args);
        assert_eq!(run.status, 0, "{args:?}: {}{}", run.stdout, run.stderr);
        run
    }

    /// Runs a command that must be refused as bad input, with a message that holds each of `words`.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], words: &[&str]) {
        let run = self.run(args);
        assert_eq!(run.status, 2, "{args:?}: {}", run.stderr);
        assert!(words.iter().all(|word| run.stderr.contains(word)), "{words:?} in {}", run.stderr);
    }

    /// Renders the scene whose text is `scene`, with space-separated `flags`.
    #[track_caller]
    pub fn render(&self, scene: &str, flags: &str) -> Exr {
        self.write("scene.toml", scene);
        let mut args = vec!["render", "scene.toml", "-o", "out.exr"];
        args.extend(flags.split_whitespace());
        self.ok(&args);
        Exr::read(&self.path("out.exr"))
    }
}

impl Run {
    pub fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// An EXR as the `exr` crate reads it, without the product's help.
#[derive(Debug, PartialEq)]
pub struct Exr {
    pub width: usize,
    pub height: usize,
    pub channels: HashMap<String, Vec<f32>>,
}

impl Exr {
    pub fn read(path: &Path) -> Self {
        let layer = exr::prelude::read_first_flat_layer_from_file(path).unwrap().layer_data;
        let channels = layer.channel_data.list.iter();
        let channels = channels.map(|c| (c.name.to_string(), c.sample_data.values_as_f32().collect())).collect();
        Self { width: layer.size.0, height: layer.size.1, channels }
    }

    pub fn pixel(&self, x: usize, y: usize) -> [f32; 3] {
        ["R", "G", "B"].map(|name| self.channels[name][y * self.width + x])
    }

    /// The mean colour of the columns `xs` in the rows `ys`.
    pub fn mean(&self, xs: std::ops::Range<usize>, ys: std::ops::Range<usize>) -> [f32; 3] {
        let pixels: Vec<_> = ys.flat_map(|y| xs.clone().map(move |x| self.pixel(x, y))).collect();
        [0, 1, 2].map(|c| (pixels.iter().map(|pixel| f64::from(pixel[c])).sum::<f64>() / pixels.len() as f64) as f32)
    }

    /// Checks a reference's [`Self::middle`] against `expected`, to within its own standard error.
    #[track_caller]
    pub fn assert_middle(&self, expected: [f32; 3]) {
        let stderr = ["R", "G", "B"].map(|name| (name.to_owned(), self.channels[&format!("stderr.{name}")].clone()));
        let per_pixel = Self { channels: stderr.into(), ..*self }.middle().into_iter().fold(0.0, f32::max);
        // The mean of 16 pixels or more has a quarter of that error, or a little over where they share photons.
        let tolerance = 1.5 * per_pixel + 5e-4;
        assert!(tolerance < 0.03, "too noisy to judge: {per_pixel}");
        assert_near(self.middle(), expected, tolerance);
    }

    /// Checks the mean of a reference whose pixels are independent, to within four standard errors.
    #[track_caller]
    pub fn assert_mean(&self, expected: [f32; 3]) {
        let error = |name| {
            self.channels[name].iter().map(|stderr| stderr * stderr).sum::<f32>().sqrt()
                / (self.width * self.height) as f32
        };
        let tolerance = 4.0 * ["stderr.R", "stderr.G", "stderr.B"].map(error).into_iter().fold(0.0, f32::max) + 1e-3;
        assert!(tolerance < 0.03, "too noisy to judge: {tolerance}");
        assert_near(self.mean(0..self.width, 0..self.height), expected, tolerance);
    }

    /// The mean colour of the middle quarter of each side.
    pub fn middle(&self) -> [f32; 3] {
        self.mean(self.width * 3 / 8..self.width * 5 / 8, self.height * 3 / 8..self.height * 5 / 8)
    }
}

#[track_caller]
pub fn assert_near(got: [f32; 3], expected: [f32; 3], tolerance: f32) {
    let close = got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= tolerance);
    assert!(close, "{got:?} is not within {tolerance} of {expected:?}");
}
