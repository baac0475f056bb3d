//! The interpolator limits of shader targets and platforms, from the Unity manual.

use crate::error::{Error, Result};
use serde::Serialize;
use std::str::FromStr;

/// The slots that each `#pragma target` guarantees, and its `SHADER_TARGET`.
const MODELS: [(&str, usize, u32); 11] = [
    ("2.0", 8, 20),
    ("2.5", 8, 25),
    ("3.0", 10, 30),
    ("3.5", 15, 35),
    ("4.0", 15, 40),
    ("4.5", 15, 45),
    ("4.6", 15, 46),
    ("5.0", 15, 50),
    ("es3.0", 15, 35),
    ("es3.1", 15, 45),
    ("gl4.1", 15, 46),
];
const FEATURES: [(&str, usize); 4] =
    [("interpolators10", 10), ("interpolators15", 15), ("interpolators32", 32), ("integers", 15)];
/// The slots of each platform and, if it is one graphics API, the macro that Unity defines for it.
const PLATFORMS: [(&str, usize, Option<&str>); 8] = [
    ("gles2", 8, Some("SHADER_API_GLES")),
    ("d3d11_9x", 8, Some("SHADER_API_D3D11_9X")),
    ("sm3", 10, None),
    ("gles3", 16, Some("SHADER_API_GLES3")),
    ("metal", 16, Some("SHADER_API_METAL")),
    ("sm4", 32, None),
    ("sm5", 32, None),
    ("d3d11", 32, Some("SHADER_API_D3D11")),
];

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SlotLimit {
    pub slots: usize,
    /// What sets it, as in `#pragma target 3.0`.
    pub source: String,
    #[serde(skip)]
    shader_target: u32,
    #[serde(skip)]
    api: Option<&'static str>,
}

impl Default for SlotLimit {
    fn default() -> Self {
        Self { slots: 8, source: "Unity's default target, 2.5".into(), shader_target: 25, api: None }
    }
}

impl SlotLimit {
    pub(super) fn of_model(name: &str) -> Result<Self> {
        let is_named = |model: &str| model == name || model.strip_suffix(".0") == Some(name);
        let found = MODELS.into_iter().find(|(model, ..)| is_named(model));
        let (model, slots, shader_target) =
            found.ok_or_else(|| Error::unknown("target", name, MODELS.map(|(model, ..)| model)))?;
        Ok(Self { slots, source: format!("#pragma target {model}"), shader_target, api: None })
    }

    /// `None` for a feature that says nothing of slots.
    pub(super) fn of_feature(name: &str) -> Option<Self> {
        let (_, slots) = FEATURES.into_iter().find(|&(feature, _)| feature == name)?;
        Some(Self { slots, source: format!("#pragma require {name}"), ..Self::default() })
    }

    pub(super) fn shader_target(&self) -> u32 {
        self.shader_target
    }

    pub(super) fn api(&self) -> Option<&'static str> {
        self.api
    }
}

impl FromStr for SlotLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        let platform = PLATFORMS.into_iter().find(|&(platform, ..)| platform == name).map(|(_, slots, api)| Self {
            slots,
            api,
            ..Self::default()
        });
        let limit =
            platform.or_else(|| Self::of_feature(&name)).or_else(|| Self::of_model(&name).ok()).ok_or_else(|| {
                let names = MODELS.iter().map(|model| model.0).chain(FEATURES.map(|feature| feature.0));
                let names = names.chain(PLATFORMS.map(|platform| platform.0));
                Error::new(format!("unknown target `{text}`"))
                    .with_fix(format!("use one of {}", names.collect::<Vec<_>>().join(", ")))
            })?;
        Ok(Self { source: format!("--target {name}"), ..limit })
    }
}

/// The least `#pragma require` that promises `slots`; `None` if none is needed or none is enough.
pub fn requirement(slots: usize) -> Option<String> {
    let enough = FEATURES.into_iter().find(|&(_, required)| required >= slots);
    enough.filter(|_| slots > SlotLimit::default().slots).map(|(feature, _)| format!("#pragma require {feature}"))
}
