//! What keywords mean for shadows: in words, and as options of the `urp` method.

use super::names::{Keywords, PassType};

const SUN: &str = "_MAIN_LIGHT_SHADOWS";
const CASCADES: &str = "_MAIN_LIGHT_SHADOWS_CASCADE";
const SCREEN: &str = "_MAIN_LIGHT_SHADOWS_SCREEN";
const LAMPS: &str = "_ADDITIONAL_LIGHT_SHADOWS";
const CLIP: &str = "_ALPHATEST_ON";
const RECEIVE_OFF: &str = "_RECEIVE_SHADOWS_OFF";
/// Each filter's width in texels, in the order in which `Shadows.hlsl` tests them. Plain soft is the
/// light's choice, which is Medium by default.
const FILTERS: [(&str, u8); 4] =
    [("_SHADOWS_SOFT_LOW", 3), ("_SHADOWS_SOFT_MEDIUM", 5), ("_SHADOWS_SOFT_HIGH", 7), ("_SHADOWS_SOFT", 5)];

/// Keywords whose loss shows in shadows, but for which `urp` has no option.
const OTHER_LOSSES: [(&str, &str); 7] = [
    (
        "_CASTING_PUNCTUAL_LIGHT_SHADOW",
        "casters are biased as for a sun under point and spot lights, which brings acne or gaps",
    ),
    ("SHADOWS_SHADOWMASK", "baked shadows of the shadow mask are gone"),
    ("LIGHTMAP_SHADOW_MIXING", "real-time shadows no longer mix with baked ones"),
    ("LIGHTMAP_ON", "the lightmap is not read, so baked light and shadow are gone"),
    ("SHADOWS_SCREEN", "the built-in pipeline's sun casts no shadow on this surface"),
    ("SHADOWS_DEPTH", "the built-in pipeline's depth shadows are gone"),
    ("SHADOWS_CUBE", "the built-in pipeline's point lights cast no shadow"),
];

/// The shadows that one variant draws, when the pipeline was set up for the request.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShadowFeatures {
    sun: Option<SunMaps>,
    lamps: bool,
    receives: bool,
    kernel: Option<u8>,
    /// The filter for which the pipeline biases the casters, whatever the shader then does.
    biased_for: Option<u8>,
    casters_clip: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum SunMaps {
    One,
    Cascaded,
    /// The pipeline draws cascades, and the shader reads only the first.
    FirstCascade,
}

impl ShadowFeatures {
    /// A caster's keywords say nothing about receivers, and the reverse, so the other side is assumed to be correct.
    pub fn new(pass_type: PassType, drawn: &Keywords, requested: &Keywords) -> Self {
        let intact = Self {
            sun: Some(SunMaps::One),
            lamps: true,
            receives: true,
            kernel: None,
            biased_for: None,
            casters_clip: true,
        };
        if pass_type == PassType::SHADOW_CASTER {
            return Self { casters_clip: drawn.has(CLIP), ..intact };
        }
        let kernel = |keywords: &Keywords| {
            FILTERS.into_iter().find(|(keyword, _)| keywords.has(keyword)).map(|(_, width)| width)
        };
        let sun = match (drawn.has(CASCADES) || drawn.has(SCREEN), requested.has(CASCADES)) {
            (true, _) => Some(SunMaps::Cascaded),
            (false, cascaded) => drawn.has(SUN).then_some(if cascaded { SunMaps::FirstCascade } else { SunMaps::One }),
        };
        Self {
            sun,
            lamps: drawn.has(LAMPS),
            receives: !drawn.has(RECEIVE_OFF),
            kernel: kernel(drawn),
            biased_for: kernel(requested),
            ..intact
        }
    }

    /// The method that draws these shadows.
    pub fn method(&self) -> String {
        let lights = match (self.sun.is_some() && self.receives, self.lamps && self.receives) {
            (false, false) => return NO_SHADOWS.to_owned(),
            (true, false) => "sun",
            (false, true) => "lamps",
            (true, true) => "all",
        };
        let maps = match self.sun {
            Some(SunMaps::Cascaded) => ",cascades=4",
            // The first of four has half the atlas's width, and ends at 6.7% of the 50 m.
            Some(SunMaps::FirstCascade) => ",cascades=1,resolution=1024,distance=3.35",
            _ => "",
        };
        let filter = match (self.kernel, self.biased_for) {
            (Some(kernel), _) => format!(",filter=pcf,kernel={kernel}"),
            (None, Some(kernel)) => format!(",filter=hard,depth_bias={0},normal_bias={0}", f32::from(kernel) / 2.0),
            (None, None) => String::new(),
        };
        format!("urp:shadows={lights}{maps}{filter}{}", if self.casters_clip { "" } else { ",masked=opaque" })
    }
}

pub const NO_SHADOWS: &str = "urp:shadows=off";

/// What drawing `selected` in place of `requested` does to shadows.
pub fn effects(pass_type: PassType, selected: &Keywords, requested: &Keywords) -> Vec<String> {
    let (wanted, got) =
        (ShadowFeatures::new(pass_type, requested, requested), ShadowFeatures::new(pass_type, selected, requested));
    let lost = requested.without(selected);
    let sun = [SUN, CASCADES, SCREEN].into_iter().filter(|keyword| lost.has(keyword)).collect::<Vec<_>>().join(" ");
    let soft = FILTERS.into_iter().map(|(keyword, _)| keyword).find(|keyword| lost.has(keyword)).unwrap_or_default();
    let has_shadows = got.receives && (got.sun.is_some() || got.lamps);
    let rules = [
        (wanted.receives && wanted.sun.is_some() && got.sun.is_none(), &*sun, "no sun shadow falls on this surface"),
        (
            got.sun == Some(SunMaps::FirstCascade),
            CASCADES,
            "only the first cascade is read, so the sun's shadow ends near the camera",
        ),
        (
            wanted.receives && wanted.lamps && !got.lamps,
            LAMPS,
            "no shadow of a point or spot light falls on this surface",
        ),
        (
            has_shadows && wanted.kernel.is_some() && got.kernel.is_none(),
            soft,
            "shadows have hard edges, yet keep the larger bias of soft ones",
        ),
        (
            !has_shadows && wanted.kernel.is_some() && got.kernel.is_none(),
            soft,
            "any shadow that came back would have hard edges",
        ),
        (got.kernel.is_some() && got.kernel != wanted.kernel, soft, "shadows are filtered at another quality"),
        (has_shadows && !wanted.receives, RECEIVE_OFF, "shadows appear on a surface that should receive none"),
        (
            wanted.casters_clip && !got.casters_clip,
            CLIP,
            "the caster no longer clips, so whole cards cast a full shadow",
        ),
        (
            got.casters_clip && lost.has(CLIP),
            CLIP,
            "whole cards are drawn; their shadow is up to pass type 8, so check that too",
        ),
    ];
    let others = OTHER_LOSSES.into_iter().map(|(keyword, effect)| (lost.has(keyword), keyword, effect));
    let applying = rules.into_iter().chain(others).filter(|&(applies, ..)| applies);
    applying.map(|(_, keyword, effect)| format!("Without {keyword}, {effect}.")).collect()
}
