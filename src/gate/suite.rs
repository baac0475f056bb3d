//! The suite file.

use crate::compare::{Capture, ScoreMask};
use crate::error::{Error, Result};
use crate::import::Spanned;
use crate::metrics::{PixelsPerDegree, Score};
use crate::render::{Budget, Method};
use crate::scene::Shot;
use crate::{files, images, import, limits};
use serde::Deserialize;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const DEFAULT_MAX_DRIFT: f64 = 0.004;

/// The cases that `shadowref check` compares with their references and their blessed images.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(title = "shadowref suite"))]
pub struct SuiteFile {
    /// The version of this format: 1.
    #[serde(rename = "format")]
    #[cfg_attr(test, schemars(range(min = 1, max = 1)))]
    _format: u32,
    #[serde(default, rename = "case")]
    #[cfg_attr(test, schemars(with = "Vec<CaseTable>"))]
    cases: Vec<Spanned<CaseTable>>,
}

/// One method, or one capture from another renderer, on one scene. Paths are relative to the suite.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(rename = "Case"))]
struct CaseTable {
    /// Unique in the suite, whatever its letter case.
    name: String,
    /// A scene or a model.
    scene: String,
    /// `NAME[:key=value,…]`, as `--method` takes it. Give this or `image`.
    method: Option<String>,
    /// Another renderer's shadow pass or, with `unshadowed`, its view with shadows on.
    image: Option<String>,
    /// The same view with shadows off.
    unshadowed: Option<String>,
    /// The same view with the lights off.
    unlit: Option<String>,
    /// The reference's samples per pixel; by default the scene's, or 256.
    #[cfg_attr(test, schemars(range(min = 1)))]
    spp: Option<u32>,
    /// Render the reference until its RMS standard error is under this.
    noise: Option<f32>,
    /// Width and height in pixels; by default the camera's.
    size: Option<[usize; 2]>,
    /// A view's name, or any other text that `--camera` takes.
    camera: Option<String>,
    /// The direction that sunlight travels, or any text that `--sun` takes.
    sun: Option<SunValue>,
    /// The time in seconds at which an animated scene is posed.
    at: Option<f64>,
    /// The only animation that plays.
    clip: Option<String>,
    /// The highest `error` that passes.
    max_error: Option<f64>,
    /// The highest share of the image with a visible error that passes.
    max_visible: Option<f64>,
    /// The highest FLIP of the worst patch that passes.
    max_worst_flip: Option<f64>,
    /// The viewing conditions of those two: "phone", "monitor" (the default), "tv", "headset", or pixels per degree.
    display: Option<DisplayValue>,
    /// The mean change from the blessed image that passes, per pixel of shadow. The default is 0.004.
    max_drift: Option<f64>,
    /// Score only this rectangle: [x, y, width, height] in pixels, or text such as "25%,50%,50%,50%".
    region: Option<RegionValue>,
    /// Score only the shadows on these objects or materials.
    #[serde(default)]
    receivers: Vec<String>,
    /// An EXR of the true shadow pass from `render` or `merge`, used in place of rendering one.
    reference: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "a region is [x, y, width, height] in pixels, or text such as \"0,50%,100%,50%\"")]
#[cfg_attr(test, schemars(rename = "Region"))]
enum RegionValue {
    Pixels([u32; 4]),
    Text(String),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Sun"))]
#[serde(untagged, expecting = "a sun is [x, y, z], or text such as \"turn:90\"")]
enum SunValue {
    Direction([f64; 3]),
    Text(String),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Display"))]
#[serde(untagged, expecting = "a display is a name such as \"phone\", or a number of pixels per degree")]
enum DisplayValue {
    Number(f64),
    Name(String),
}

/// A suite whose values are in range and whose paths are resolved.
pub struct Suite {
    pub path: PathBuf,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub scene: PathBuf,
    pub subject: CaseSubject,
    pub budget: Budget,
    pub size: Option<[usize; 2]>,
    pub shot: Shot,
    pub clip: Option<String>,
    pub max_error: Option<f64>,
    max_visible: Option<f64>,
    max_worst_flip: Option<f64>,
    pub display: PixelsPerDegree,
    pub max_drift: f64,
    pub scope: ScoreMask,
    pub reference: Option<PathBuf>,
}

impl Case {
    pub fn notes(&self) -> Vec<String> {
        if let CaseSubject::Method(method) = &self.subject { method.notes() } else { Vec::new() }
    }

    /// A message for each of `max_visible` and `max_worst_flip` that `score` is over.
    pub fn noticeable(&self, score: &Score) -> Vec<String> {
        let limits =
            [("visible", score.visible, self.max_visible), ("worst_flip", score.worst_flip, self.max_worst_flip)];
        let over = |(name, value, most): (&str, f64, Option<f64>)| {
            most.filter(|&most| value > most).map(|most| format!("{name} {value:.4} is over its max_{name} of {most}"))
        };
        limits.into_iter().filter_map(over).collect()
    }
}

/// What a case tests.
pub enum CaseSubject {
    Method(Method),
    Capture(Capture),
}

impl CaseSubject {
    /// Its method as typed, or `image`.
    pub fn label(&self) -> String {
        match self {
            Self::Method(method) => method.to_string(),
            Self::Capture(_) => "image".to_owned(),
        }
    }
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, limits::SUITE_BYTES)?;
        let cases = parse(&text, path.parent().unwrap_or(Path::new(""))).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), cases })
    }

    /// The cases called `names`, or all of them if there are no names.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Case>> {
        let known = || self.cases.iter().map(|case| case.name.as_str());
        if let Some(unknown) = names.iter().find(|name| !known().any(|known| known == *name)) {
            return Err(Error::unknown("case", unknown, known()).in_file(&self.path));
        }
        Ok(self.cases.iter().filter(|case| names.is_empty() || names.contains(&case.name)).collect())
    }
}

fn parse(text: &str, folder: &Path) -> Result<Vec<Case>> {
    let text = &import::normalized_toml(text);
    let file: SuiteFile = import::parse_toml(text)?;
    // Names become file names, and many file systems ignore letter case.
    let mut names = HashSet::new();
    let mut resolve = |table: CaseTable| {
        if !names.insert(table.name.to_lowercase()) {
            return Err(Error::new(format!("two cases are called `{}`", table.name)).with_fix("rename one"));
        }
        table.resolve(folder)
    };
    let cases = file.cases.into_iter().map(|table| (table.offset(), table.into_inner()));
    cases.map(|(offset, table)| resolve(table).map_err(|error| error.at_offset(text, offset))).collect()
}

impl CaseTable {
    fn resolve(self, folder: &Path) -> Result<Case> {
        self.check_ranges()?;
        let budget = Budget { spp: self.spp, noise: self.noise, time: None };
        budget.check()?;
        let path = |name: &String| folder.join(name.replace('\\', "/"));
        let [image, unshadowed, unlit, reference] =
            [&self.image, &self.unshadowed, &self.unlit, &self.reference].map(|name| name.as_ref().map(path));
        let subject = match (&self.method, image, unshadowed, unlit) {
            (Some(method), None, None, None) => CaseSubject::Method(method.parse()?),
            (None, Some(_), None, Some(_)) => return Err(Error::new("`unlit` needs `unshadowed`")),
            (None, Some(image), unshadowed, unlit) => CaseSubject::Capture(Capture { image, unshadowed, unlit }),
            _ => return Err(Error::new("a case has either `method`, or `image` with any `unshadowed` and `unlit`")),
        };
        let region = self.region.map(|region| match region {
            RegionValue::Pixels([x, y, width, height]) => format!("{x},{y},{width},{height}").parse(),
            RegionValue::Text(text) => text.parse(),
        });
        let sun = self.sun.map(|sun| match sun {
            SunValue::Direction([x, y, z]) => format!("{x},{y},{z}").parse(),
            SunValue::Text(text) => text.parse(),
        });
        let display = self.display.map(|display| match display {
            DisplayValue::Number(number) => number.to_string().parse(),
            DisplayValue::Name(name) => name.parse(),
        });
        Ok(Case {
            shot: Shot {
                camera: self
                    .camera
                    .map(|text| text.parse())
                    .transpose()
                    .map_err(|error: Error| error.within("`camera`"))?,
                sun: sun.transpose().map_err(|error: Error| error.within("`sun`"))?,
                time: self.at,
            },
            clip: self.clip,
            max_visible: self.max_visible,
            max_worst_flip: self.max_worst_flip,
            display: display.transpose()?.unwrap_or_default(),
            name: self.name,
            scene: path(&self.scene),
            subject,
            budget,
            size: self.size,
            max_error: self.max_error,
            max_drift: self.max_drift.unwrap_or(DEFAULT_MAX_DRIFT),
            scope: ScoreMask { region: region.transpose()?, receivers: self.receivers },
            reference,
        })
    }

    fn check_ranges(&self) -> Result<()> {
        let limit = |value: f64| value.is_finite() && value >= 0.0;
        let rules = [
            (!self.name.trim().is_empty() && !self.name.contains(char::is_control), "`name` must be one line of text"),
            (self.max_error.is_none_or(limit), "`max_error` must be a number, 0 or more"),
            (self.max_visible.is_none_or(limit), "`max_visible` must be a number, 0 or more"),
            (self.max_worst_flip.is_none_or(limit), "`max_worst_flip` must be a number, 0 or more"),
            (self.at.is_none_or(|at| at.abs() <= limits::COORDINATE), "`at` must be a number of seconds"),
            (self.clip.is_none() || self.at.is_some(), "`clip` needs `at`"),
            (self.max_drift.is_none_or(limit), "`max_drift` must be a number, 0 or more"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::new(rule)),
            None => self.size.map_or(Ok(()), images::check_size),
        }
    }
}
