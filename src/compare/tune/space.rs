//! Where the search starts, and the options that it tries.

use crate::compare::evaluator::Evaluator;
use crate::compare::views::pixel_centre;
use crate::error::Result;
use crate::material::Material;
use crate::raster::{METHODS, Spec};
use crate::scene::Scene;
use glam::Vec3;

pub const RESOLUTIONS: [usize; 8] = [64, 128, 256, 512, 1024, 2048, 4096, 8192];
const FIRST_RESOLUTION: usize = 512;

/// Options that are set together.
pub type Setting = Vec<(&'static str, String)>;

/// Each row holds the rival settings of one knob, those that matter most first.
const KNOBS: &[&[&[(&str, &str)]]] = &[
    &[&[("depth", "true")], &[("depth", "false")]],
    &[&[("channels", "grey")]],
    &[&[("harmonics", "1")], &[("harmonics", "3")]],
    &[&[("nodes", "2")], &[("nodes", "4")]],
    &[&[("grid", "32")], &[("grid", "64")], &[("march", "ray")]],
    &[&[("samples", "1")], &[("samples", "2")], &[("samples", "16")]],
    &[&[("cutoff", "0.3")], &[("cutoff", "0.7")], &[("coverage", "4")]],
    &[&[("pattern", "bayer4")], &[("pattern", "noise")], &[("pattern", "hashed")]],
    &[
        &[("filter", "hard")],
        &[("filter", "pcf"), ("kernel", "3")],
        &[("filter", "pcf"), ("kernel", "5")],
        &[("filter", "pcf"), ("kernel", "7")],
        &[("filter", "pcss")],
    ],
    &[&[("depth_bias", "0.5"), ("normal_bias", "0")], &[("depth_bias", "1"), ("normal_bias", "0.5")]],
];
const CASCADES: &[&[(&str, &str)]] = &[&[("cascades", "1")], &[("cascades", "2")], &[("cascades", "4")]];
/// Only a preset has these wrong to begin with.
const ENGINE_KNOBS: &[&[&[(&str, &str)]]] = &[&[&[("mips", "coverage")], &[("mips", "off")]], &[&[("cull", "none")]]];

/// The methods that a preset can pick for a kind of material.
const STAND_INS: [&str; 8] =
    ["none", "opaque", "alpha-test", "dither", "transmittance", "colored", "stochastic", "moments"];

/// `spec` under `setting`; `None` if it has no such options, or has those values already.
pub fn apply(spec: &Spec, setting: &Setting) -> Option<Spec> {
    let mut changes = setting.iter().filter(|(key, value)| spec.option(key) != Some(value)).peekable();
    changes.peek()?;
    changes.try_fold(spec.clone(), |spec, (key, value)| spec.with(key, value)).ok()
}

pub fn resolution(side: usize) -> Setting {
    vec![("resolution", side.to_string())]
}

pub fn knobs(judges: &[Evaluator], for_engine: bool) -> Vec<Vec<Setting>> {
    let cascades = judges.iter().any(|judge| judge.scene.sensor().perspective).then_some(&CASCADES);
    let rows = KNOBS.iter().chain(cascades).chain(ENGINE_KNOBS.iter().filter(|_| for_engine));
    let owned = |setting: &&[(&'static str, &str)]| setting.iter().map(|&(key, it)| (key, it.to_owned())).collect();
    rows.map(|row| row.iter().map(owned).collect()).collect()
}

/// One start for each method, or for each method that `engine` could use on the scene's translucent materials.
pub fn seeds(judges: &[Evaluator], engine: Option<&Spec>, steady: bool) -> Result<Vec<Spec>> {
    let mut seeds = match engine {
        Some(engine) => engine_seeds(judges, engine),
        None => METHODS.iter().map(|entry| entry.name.parse()).collect::<Result<_>>()?,
    };
    let snapping = (steady && engine.is_none()).then(|| vec![("snap", "true".to_owned())]);
    for setting in [resolution(FIRST_RESOLUTION)].iter().chain(&snapping) {
        seeds = seeds.into_iter().map(|seed| apply(&seed, setting).unwrap_or(seed)).collect();
    }
    Ok(seeds)
}

fn engine_seeds(judges: &[Evaluator], engine: &Spec) -> Vec<Spec> {
    let fitted = apply(engine, &reach(judges, engine)).unwrap_or_else(|| engine.clone());
    let materials = || judges.iter().take(1).flat_map(|judge| &judge.scene.description().materials);
    let kinds =
        ["masked", "glass", "blended"].into_iter().filter(|kind| materials().any(|it| kind_of(it) == Some(kind)));
    let kinds: Vec<_> = kinds.collect();
    // Masked materials are mostly best left to the alpha test, so the others are also changed without them.
    let groups = [kinds.clone(), kinds.into_iter().filter(|kind| *kind != "masked").collect()];
    let settings = groups.iter().flat_map(|kinds| {
        STAND_INS.map(|method| kinds.iter().map(|kind| (*kind, method.to_owned())).collect::<Setting>())
    });
    settings.filter_map(|setting| apply(&fitted, &setting)).chain([fitted.clone()]).collect()
}

fn kind_of(material: &Material) -> Option<&'static str> {
    let kinds = [
        (material.alpha_cutoff.is_some(), "masked"),
        (material.has_glass(), "glass"),
        (material.has_alpha(), "blended"),
    ];
    kinds.into_iter().find(|(is, _)| *is).map(|(_, kind)| kind)
}

/// The shadow distance, or the width of a fixed map, that just covers the true shadow: a number that can be
/// typed into the engine.
fn reach(judges: &[Evaluator], engine: &Spec) -> Setting {
    /// An engine fades its shadows over the last fifth of the distance.
    const UNFADED: f32 = 0.8;
    let farthest = |measure: &dyn Fn(&Scene, Vec3) -> f32| {
        let each = judges.iter().flat_map(|judge| shaded_points(judge).map(|point| measure(&judge.scene, point)));
        each.fold(0.0, f32::max)
    };
    let (key, metres) = match (engine.option("extent"), engine.option("distance")) {
        (Some("view"), Some("fitted")) => return Setting::new(),
        (Some("view"), _) => ("distance", farthest(&|scene, point| point.distance(scene.sensor().position)) / UNFADED),
        _ => ("extent", 2.0 * farthest(&|scene, point| (point.as_dvec3() + scene.origin()).length() as f32)),
    };
    // Two significant figures, rounded up.
    let rounded: Option<f32> = format!("{:.1e}", metres * 1.05).parse().ok();
    rounded.map(|metres| (key, metres.to_string())).into_iter().collect()
}

/// A few thousand of the scored receivers that lie in true shadow.
fn shaded_points(judge: &Evaluator) -> impl Iterator<Item = Vec3> {
    let (view, truth) = (judge.scene.sensor(), &judge.reference.picture);
    let pixels = (0..view.pixel_count()).step_by((view.pixel_count() / 20_000) | 1);
    pixels.filter(|&pixel| judge.weights[pixel] > 0.0 && truth.rgb[pixel].min_element() < 0.98).filter_map(|pixel| {
        let at = pixel_centre(pixel, view.width);
        judge.scene.receiver(&view.ray(at)).map(|receiver| receiver.position)
    })
}
