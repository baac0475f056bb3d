//! The tables of a suite file, their defaults, and the expansion of their lists.

use crate::error::{Error, Result};
use crate::import::Spanned;
use crate::limits;
use serde::Deserialize;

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
    /// The suite's name in reports; by default that of its file, or of its folder if the file is `suite.toml`.
    pub(super) name: Option<String>,
    /// Refuse a blessing in which a case has got worse.
    #[serde(default)]
    pub(super) no_worse: bool,
    /// Keys for every case that does not give them itself.
    #[cfg_attr(test, schemars(with = "Option<CaseTable>"))]
    pub(super) defaults: Option<Spanned<CaseTable>>,
    #[serde(default, rename = "case")]
    #[cfg_attr(test, schemars(with = "Vec<CaseTable>"))]
    pub(super) cases: Vec<Spanned<CaseTable>>,
}

/// One method, or one capture from another renderer, on one scene. Paths are relative to the suite.
#[derive(Deserialize, Clone, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(rename = "Case"))]
pub(super) struct CaseTable {
    /// Unique in the suite, whatever its letter case.
    pub name: Option<String>,
    /// A scene or a model.
    pub scene: Option<String>,
    /// `NAME[:key=value,…]`, as `--method` takes it. Give this or `image`.
    pub method: Option<String>,
    /// Another renderer's shadow pass or, with `unshadowed`, its view with shadows on.
    pub image: Option<String>,
    /// The same view with shadows off.
    pub unshadowed: Option<String>,
    /// The same view with the lights off.
    pub unlit: Option<String>,
    /// The reference's samples per pixel; by default the scene's, or 256.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub spp: Option<u32>,
    /// Render the reference until its RMS standard error is under this.
    pub noise: Option<f32>,
    /// Width and height in pixels; by default the camera's.
    pub size: Option<[usize; 2]>,
    /// A view's name, or any other text that `--camera` takes. A list makes a case of each.
    pub camera: Option<OneOrMany<String>>,
    /// The direction that sunlight travels, or any text that `--sun` takes. A list makes a case of each.
    pub sun: Option<OneOrMany<SunValue>>,
    /// The time in seconds at which an animated scene is posed. A list makes a case of each.
    pub at: Option<OneOrMany<f64>>,
    /// The only animation that plays.
    pub clip: Option<String>,
    /// The highest `error` that passes.
    pub max_error: Option<f64>,
    /// The highest share of the image with a visible error that passes.
    pub max_visible: Option<f64>,
    /// The highest FLIP of the worst patch that passes.
    pub max_worst_flip: Option<f64>,
    /// The viewing conditions of those two: "phone", "monitor" (the default), "tv", "headset", or pixels per degree.
    pub display: Option<DisplayValue>,
    /// The mean change from the blessed image that passes, per pixel of shadow. The default is 0.004.
    pub max_drift: Option<f64>,
    /// Refuse a blessing in which this case has got worse; by default as the suite says.
    pub no_worse: Option<bool>,
    /// Score only this rectangle: [x, y, width, height] in pixels, or text such as "25%,50%,50%,50%".
    pub region: Option<RegionValue>,
    /// Score only the shadows on these objects or materials.
    pub receivers: Option<Vec<String>>,
    /// An EXR of the true shadow pass from `render` or `merge`, used in place of rendering one.
    pub reference: Option<String>,
}

#[derive(Deserialize, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "a region is [x, y, width, height] in pixels, or text such as \"0,50%,100%,50%\"")]
#[cfg_attr(test, schemars(rename = "Region"))]
pub(super) enum RegionValue {
    Pixels([u32; 4]),
    Text(String),
}

#[derive(Deserialize, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Sun"))]
#[serde(untagged, expecting = "a sun is [x, y, z], or text such as \"turn:90\"")]
pub(super) enum SunValue {
    Direction([f64; 3]),
    Text(String),
}

#[derive(Deserialize, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Display"))]
#[serde(untagged, expecting = "a display is a name such as \"phone\", or a number of pixels per degree")]
pub(super) enum DisplayValue {
    Number(f64),
    Name(String),
}

#[derive(Deserialize, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged, expecting = "`camera` is text, `sun` is [x, y, z] or text, and `at` is a number; or a list of them")]
pub(super) enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl SunValue {
    /// As `--sun` takes it.
    fn text(&self) -> String {
        match self {
            Self::Direction([x, y, z]) => format!("{x},{y},{z}"),
            Self::Text(text) => text.clone(),
        }
    }
}

/// One value of each of `camera`, `sun` and `at`, as text.
pub(super) struct Variant {
    pub values: [Option<String>; 3],
    /// What the lists add to the case's name, such as `/gallery/at=2`.
    pub suffix: String,
}

const LIST_KEYS: [&str; 3] = ["camera", "sun", "at"];

impl Variant {
    /// `path` with `{camera}`, `{sun}` and `{at}` filled in. What some file systems refuse becomes `_`.
    pub fn fill(&self, path: &str) -> String {
        let given = LIST_KEYS.iter().zip(&self.values).filter_map(|(key, value)| Some((key, value.as_ref()?)));
        given.fold(path.to_owned(), |path, (key, value)| {
            path.replace(&format!("{{{key}}}"), &value.replace(|c| r#"<>:"/\|?*"#.contains(c), "_"))
        })
    }
}

impl CaseTable {
    /// With the keys that it lacks taken from `defaults`. A `method` and an `image` exclude each other's default.
    pub fn or(self, defaults: &Self) -> Self {
        let mut defaults = defaults.clone();
        if self.method.is_some() {
            (defaults.image, defaults.unshadowed, defaults.unlit) = (None, None, None);
        } else if self.image.is_some() {
            defaults.method = None;
        }
        macro_rules! merged {
            ($($key:ident),*) => { Self { name: self.name, $($key: self.$key.or(defaults.$key)),* } };
        }
        merged! {
            scene, method, image, unshadowed, unlit, spp, noise, size, camera, sun, at, clip, max_error, max_visible,
            max_worst_flip, display, max_drift, no_worse, region, receivers, reference
        }
    }

    /// Every combination of its lists, of which there may be `room`.
    pub fn variants(&self, room: usize) -> Result<Vec<Variant>> {
        let axes = [axis(&self.camera, String::clone), axis(&self.sun, SunValue::text), axis(&self.at, f64::to_string)];
        let count = axes.iter().fold(1, |count: usize, (values, _)| count.saturating_mul(values.len()));
        if count > room {
            let message = format!("the suite has more than {} cases", limits::SUITE_CASES);
            return Err(Error::limit(message).with_fix("split it into several suites"));
        }
        let mut variants = vec![Variant { values: Default::default(), suffix: String::new() }];
        for (index, (key, (values, is_list))) in LIST_KEYS.into_iter().zip(axes).enumerate() {
            if values.is_empty() {
                return Err(Error::new(format!("`{key}` is an empty list")).with_fix("give a value, or leave it out"));
            }
            for (name, path) in [("image", &self.image), ("reference", &self.reference)] {
                if values.len() > 1 && path.as_ref().is_some_and(|path| !path.contains(&format!("{{{key}}}"))) {
                    let error = Error::new(format!("`{key}` is a list, so each of its values needs its own `{name}`"));
                    return Err(error.with_fix(format!("write {{{key}}} in the file's name")));
                }
            }
            let extend = |variant: &Variant, value: &Option<String>| {
                let (mut values, mut suffix) = (variant.values.clone(), variant.suffix.clone());
                if let Some(value) = value.as_ref().filter(|_| is_list) {
                    suffix += &if index == 0 { format!("/{value}") } else { format!("/{key}={value}") };
                }
                values[index].clone_from(value);
                Variant { values, suffix }
            };
            variants = variants.iter().flat_map(|variant| values.iter().map(|value| extend(variant, value))).collect();
        }
        Ok(variants)
    }
}

/// The values of a key as text, and whether they were given as a list.
fn axis<T>(key: &Option<OneOrMany<T>>, text: fn(&T) -> String) -> (Vec<Option<String>>, bool) {
    match key {
        None => (vec![None], false),
        Some(OneOrMany::One(value)) => (vec![Some(text(value))], false),
        Some(OneOrMany::Many(values)) => (values.iter().map(|value| Some(text(value))).collect(), true),
    }
}
