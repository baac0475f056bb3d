//! A suite's cases, checked and resolved.

use super::suite_file::{CaseTable, DisplayValue, RegionValue, SuiteFile, Variant};
use crate::compare::{Capture, ScoreMask};
use crate::error::{Error, Result};
use crate::metrics::{PixelsPerDegree, Score};
use crate::render::{Budget, Method};
use crate::scene::Shot;
use crate::{files, images, import, limits};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const DEFAULT_MAX_DRIFT: f64 = 0.004;

/// A suite whose values are in range and whose paths are resolved.
pub struct Suite {
    pub path: PathBuf,
    pub name: String,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    /// The name of its table, which the cases of one table's lists share.
    group: String,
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
    pub no_worse: bool,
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
        let (name, cases) =
            parse(&text, path.parent().unwrap_or(Path::new(""))).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), name: name.unwrap_or_else(|| default_name(path)), cases })
    }

    /// The cases and tables called `names`, or all cases if there are no names.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Case>> {
        let known = || self.cases.iter().flat_map(|case| [case.name.as_str(), &case.group]);
        if let Some(unknown) = names.iter().find(|name| !known().any(|known| known == *name)) {
            return Err(
                Error::unknown("case", unknown, indexmap::IndexSet::<_>::from_iter(known())).in_file(&self.path)
            );
        }
        let is_named = |case: &&Case| names.is_empty() || names.contains(&case.name) || names.contains(&case.group);
        Ok(self.cases.iter().filter(is_named).collect())
    }
}

fn default_name(path: &Path) -> String {
    let folder = path.parent().and_then(Path::file_name).filter(|_| path.file_stem().is_some_and(|it| it == "suite"));
    folder.or(path.file_stem()).unwrap_or_default().to_string_lossy().into_owned()
}

fn parse(text: &str, folder: &Path) -> Result<(Option<String>, Vec<Case>)> {
    let text = &import::normalized_toml(text);
    let SuiteFile { name, no_worse, defaults, cases: tables, .. } = import::parse_toml(text)?;
    if let Some(named) = defaults.as_ref().filter(|defaults| defaults.name.is_some()) {
        let error = Error::new("`name` cannot have a default").with_fix("give each case its own");
        return Err(error.at_offset(text, named.offset()));
    }
    let mut defaults = defaults.map(import::Spanned::into_inner).unwrap_or_default();
    defaults.no_worse.get_or_insert(no_worse);
    // Names become file names, and many file systems ignore letter case.
    let (mut cases, mut names) = (Vec::new(), HashSet::new());
    let mut add = |table: CaseTable| {
        for variant in table.variants(limits::SUITE_CASES - cases.len())? {
            let case = table.resolve(folder, &variant)?;
            if !names.insert(case.name.to_lowercase()) {
                return Err(Error::new(format!("two cases are called `{}`", case.name)).with_fix("rename one"));
            }
            cases.push(case);
        }
        Ok(())
    };
    for table in tables {
        let offset = table.offset();
        add(table.into_inner().or(&defaults)).map_err(|error| error.at_offset(text, offset))?;
    }
    Ok((name, cases))
}

impl CaseTable {
    fn resolve(&self, folder: &Path, variant: &Variant) -> Result<Case> {
        let missing = |key: &str| Error::new(format!("this case has no `{key}`"));
        let (group, scene) =
            (self.name.as_ref().ok_or_else(|| missing("name"))?, self.scene.as_ref().ok_or_else(|| missing("scene"))?);
        let name = format!("{group}{}", variant.suffix);
        let [camera, sun, at] = &variant.values;
        let at = at.as_ref().and_then(|at| at.parse().ok());
        self.check_ranges(&name, at)?;
        let budget = Budget { spp: self.spp, noise: self.noise, time: None };
        budget.check()?;
        let path = |name: &String| folder.join(name.replace('\\', "/"));
        let [image, unshadowed, unlit, reference] = [&self.image, &self.unshadowed, &self.unlit, &self.reference]
            .map(|name| name.as_ref().map(|name| path(&variant.fill(name))));
        let subject = match (&self.method, image, unshadowed, unlit) {
            (Some(method), None, None, None) => CaseSubject::Method(method.parse()?),
            (None, Some(_), None, Some(_)) => return Err(Error::new("`unlit` needs `unshadowed`")),
            (None, Some(image), unshadowed, unlit) => CaseSubject::Capture(Capture { image, unshadowed, unlit }),
            _ => return Err(Error::new("a case has either `method`, or `image` with any `unshadowed` and `unlit`")),
        };
        let region = self.region.as_ref().map(|region| match region {
            RegionValue::Pixels([x, y, width, height]) => format!("{x},{y},{width},{height}").parse(),
            RegionValue::Text(text) => text.parse(),
        });
        let display = self.display.as_ref().map(|display| match display {
            DisplayValue::Number(number) => number.to_string().parse(),
            DisplayValue::Name(name) => name.parse(),
        });
        Ok(Case {
            shot: Shot {
                camera: camera
                    .as_deref()
                    .map(str::parse)
                    .transpose()
                    .map_err(|error: Error| error.within("`camera`"))?,
                sun: sun.as_deref().map(str::parse).transpose().map_err(|error: Error| error.within("`sun`"))?,
                time: at,
            },
            clip: self.clip.clone(),
            max_visible: self.max_visible,
            max_worst_flip: self.max_worst_flip,
            display: display.transpose()?.unwrap_or_default(),
            name,
            group: group.clone(),
            scene: path(scene),
            no_worse: self.no_worse.unwrap_or_default(),
            subject,
            budget,
            size: self.size,
            max_error: self.max_error,
            max_drift: self.max_drift.unwrap_or(DEFAULT_MAX_DRIFT),
            scope: ScoreMask { region: region.transpose()?, receivers: self.receivers.clone().unwrap_or_default() },
            reference,
        })
    }

    fn check_ranges(&self, name: &str, at: Option<f64>) -> Result<()> {
        let limit = |value: f64| value.is_finite() && value >= 0.0;
        let rules = [
            (!name.trim().is_empty() && !name.contains(char::is_control), "`name` must be one line of text"),
            (self.max_error.is_none_or(limit), "`max_error` must be a number, 0 or more"),
            (self.max_visible.is_none_or(limit), "`max_visible` must be a number, 0 or more"),
            (self.max_worst_flip.is_none_or(limit), "`max_worst_flip` must be a number, 0 or more"),
            (at.is_none_or(|at| at.abs() <= limits::COORDINATE), "`at` must be a number of seconds"),
            (self.clip.is_none() || self.at.is_some(), "`clip` needs `at`"),
            (self.max_drift.is_none_or(limit), "`max_drift` must be a number, 0 or more"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Error::new(rule)),
            None => self.size.map_or(Ok(()), images::check_size),
        }
    }
}
