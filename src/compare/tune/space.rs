//! The search space: seeds, and the shared options' knobs. A method's own knobs are in its registry entry.

use crate::compare::evaluator::Evaluator;
use crate::compare::views::pixel_centre;
use crate::error::Result;
use crate::raster::shared::{
    BLEED_REDUCTION, CASCADES, CONTACT, CULL, CullMode, DEPTH_BIAS, DISTANCE, EXTENT, FILTER, FilterKind, KERNEL,
    LAMP_RESOLUTION, MAX_LAMPS, MIPS, MipMode, NORMAL_BIAS, Prefilter, RESOLUTION, SNAP, SunFit,
};
use crate::raster::{Assignment, Basis, Knob, METHODS, MethodSpec, Translucency, pick_key, stand_ins, translucencies};
use crate::scene::Scene;
use glam::Vec3;

pub const RESOLUTIONS: [usize; 8] = [64, 128, 256, 512, 1024, 2048, 4096, 8192];
const SEED_RESOLUTION: usize = 512;
const LAMP_COUNTS: [usize; 6] = [16, 8, 4, 2, 1, 0];

/// `spec` with `assignments`; `None` if it rejects them, already has those values, or would lose its engine's model.
pub fn apply(spec: &MethodSpec, assignments: &[Assignment]) -> Option<MethodSpec> {
    let mut changes = assignments.iter().filter(|it| spec.option(it.key) != Some(&it.value)).peekable();
    changes.peek()?;
    let changed = changes.try_fold(spec.clone(), |spec, it| spec.with(it.key, &it.value)).ok()?;
    (changed.basis() == spec.basis() || changed.basis() == Some(Basis::Checked)).then_some(changed)
}

/// The knobs of `spec`, those that matter most first.
pub fn knobs(spec: &MethodSpec, evaluators: &[Evaluator]) -> Vec<Knob> {
    let mut knobs: Vec<_> = spec.tune_spaces().into_iter().flat_map(|space| space.knobs).collect();
    let filter = |kind| vec![FILTER.set(kind)];
    let pcf = |kernel| vec![FILTER.set(FilterKind::Pcf), KERNEL.set(kernel)];
    let bias = |depth, normal| vec![DEPTH_BIAS.set(depth), NORMAL_BIAS.set(normal)];
    knobs.extend(fit_knob(spec, evaluators));
    let prefilters = [Prefilter::Variance, Prefilter::Exponential, Prefilter::ExponentialVariance, Prefilter::Moments];
    let prefiltered = prefilters.map(|kind| vec![FILTER.set(FilterKind::Prefiltered(kind)), KERNEL.set(3)]);
    let compared = [filter(FilterKind::Hard), pcf(3), pcf(5), pcf(7), filter(FilterKind::Pcss)];
    knobs.push(Knob(compared.into_iter().chain(prefiltered).collect()));
    knobs.extend(spec.settings().filter.prefilter().map(|_| Knob::of(BLEED_REDUCTION.each(&[0.0, 0.2, 0.4]))));
    knobs.push(spec.engine_bias_knob().unwrap_or(Knob(vec![
        bias(0.5, 0.0),
        bias(0.5, 0.5),
        bias(1.0, 0.5),
        bias(1.0, 1.0),
        bias(2.0, 1.0),
        bias(2.0, 2.0),
    ])));
    knobs.push(Knob::of(CONTACT.each(&[0.0, 0.1, 0.4])));
    let counts = lamp_counts(evaluators);
    if !counts.is_empty() {
        // More lamps may fit only with smaller maps.
        let sizes = [Some(128), Some(256), Some(512)];
        let more = counts.into_iter().rev().chain([None]).filter(|count| *count != Some(0));
        let pairs = more.flat_map(|count| sizes.map(|size| vec![MAX_LAMPS.set(count), LAMP_RESOLUTION.set(size)]));
        knobs.push(Knob(pairs.chain([vec![MAX_LAMPS.set(Some(0))]]).collect()));
    }
    // Only a preset has mips and culling on by default.
    if spec.is_preset() {
        knobs.extend([MIPS.each(&[MipMode::Coverage, MipMode::Off]), CULL.each(&[CullMode::None])].map(Knob::of));
    }
    knobs
}

/// How a sun's maps are fitted: the cascades, either over every receiver or, so that they stay put, to a set distance.
fn fit_knob(spec: &MethodSpec, evaluators: &[Evaluator]) -> Option<Knob> {
    evaluators
        .iter()
        .any(|evaluator| evaluator.scene.sensor().perspective && evaluator.scene.has_sun())
        .then_some(())?;
    let mut fits = vec![Vec::new()];
    if !spec.is_preset() {
        fits.extend(covering_distance(evaluators, spec).map(|distance| vec![distance, SNAP.set(true)]));
    }
    let cascaded =
        |fit: Vec<Assignment>| CASCADES.each(&[1, 2, 4]).into_iter().map(move |count| [&fit[..], &[count]].concat());
    Some(Knob(fits.into_iter().flat_map(cascaded).collect()))
}

/// The caps on casting lamps that would leave some out, in falling order.
fn lamp_counts(evaluators: &[Evaluator]) -> Vec<Option<usize>> {
    let emitters = evaluators.iter().take(1).flat_map(|evaluator| evaluator.scene.emitters());
    let lamps = emitters.filter(|emitter| emitter.casts_shadows && emitter.bounding_sphere().is_some()).count();
    LAMP_COUNTS.into_iter().filter(|&count| count < lamps).map(Some).collect()
}

/// The costs that a fallback lowers.
#[derive(Clone, Copy)]
pub enum Relief {
    Memory,
    /// Taps, rays or passes.
    Work,
    Both,
}

/// The cheaper settings that `spec` falls back on, in order, while it is over the budget.
pub fn fallbacks(spec: &MethodSpec, evaluators: &[Evaluator]) -> Vec<(Relief, Assignment)> {
    let mut fallbacks = vec![(Relief::Work, FILTER.set(FilterKind::Hard)), (Relief::Both, CASCADES.set(1))];
    let (spaces, counts) = (spec.tune_spaces(), MAX_LAMPS.each(&lamp_counts(evaluators)));
    fallbacks.extend(spaces.iter().flat_map(|space| &space.less_work).map(|it| (Relief::Work, it.clone())));
    fallbacks.extend(counts.iter().map(|count| (Relief::Work, count.clone())));
    let lamp_sizes = LAMP_RESOLUTION.each(&[Some(256), Some(128)]).into_iter().filter(|_| !counts.is_empty());
    let has_sun = evaluators.iter().any(|evaluator| evaluator.scene.has_sun());
    fallbacks.extend(lamp_sizes.filter(|_| has_sun).map(|size| (Relief::Memory, size)));
    // The method's own savings alternate with smaller maps.
    let mut own = spaces.into_iter().flat_map(|space| space.less_memory);
    for resolution in RESOLUTION.each(&[256, 128, 64]) {
        fallbacks.extend(own.next().into_iter().chain([resolution]).map(|it| (Relief::Memory, it)));
    }
    fallbacks.extend(own.chain(counts).map(|it| (Relief::Memory, it)));
    fallbacks
}

/// One seed for each registered method, or for each that `engine` could use on the scene's translucent casters.
pub fn seeds(evaluators: &[Evaluator], engine: Option<&MethodSpec>, limits_shimmer: bool) -> Result<Vec<MethodSpec>> {
    let mut seeds = match engine {
        Some(engine) => engine_seeds(evaluators, engine),
        None => METHODS.iter().map(|method| method.name.parse()).collect::<Result<_>>()?,
    };
    let snapping = (limits_shimmer && engine.is_none()).then(|| SNAP.set(true));
    // A level may have hundreds of lamps, of which no budget lets more than a few cast.
    let capping =
        lamp_counts(evaluators).first().filter(|most| **most == Some(LAMP_COUNTS[0])).map(|&most| MAX_LAMPS.set(most));
    for assignment in [RESOLUTION.set(SEED_RESOLUTION)].into_iter().chain(snapping).chain(capping) {
        seeds = seeds.into_iter().map(|seed| apply(&seed, std::slice::from_ref(&assignment)).unwrap_or(seed)).collect();
    }
    Ok(seeds)
}

fn engine_seeds(evaluators: &[Evaluator], engine: &MethodSpec) -> Vec<MethodSpec> {
    let fitted = apply(engine, covering_range(evaluators, engine).as_slice()).unwrap_or_else(|| engine.clone());
    let objects = evaluators.iter().take(1).flat_map(|evaluator| translucencies(&evaluator.scene));
    let casting: Vec<_> = objects.filter(|(object, _)| object.cast_shadows).filter_map(|(_, kind)| kind).collect();
    let mut kinds = vec![Translucency::Masked, Translucency::Glass, Translucency::Blended];
    kinds.retain(|kind| casting.contains(kind));
    // Masked materials are usually best left to the alpha test, so the others are also changed without them.
    let groups = [kinds.clone(), kinds.into_iter().filter(|kind| *kind != Translucency::Masked).collect()];
    let picks = groups.iter().flat_map(|kinds| {
        stand_ins().map(|method| kinds.iter().map(|&kind| pick_key(kind).set(method)).collect::<Vec<_>>())
    });
    picks.filter_map(|picks| apply(&fitted, &picks)).chain([fitted.clone()]).collect()
}

/// The shadow distance, or the width of a fixed map, that just covers the true shadow, rounded for typing into the
/// engine. `None` if the engine fits its map to the view.
fn covering_range(evaluators: &[Evaluator], engine: &MethodSpec) -> Option<Assignment> {
    match engine.settings().fit {
        SunFit { extent: None, distance: None, .. } => None,
        SunFit { extent: None, .. } => covering_distance(evaluators, engine),
        _ => {
            let radius = farthest(evaluators, &|scene, point| (point.as_dvec3() + scene.origin()).length() as f32);
            rounded_up(2.0 * radius).map(|metres| EXTENT.set(Some(metres)))
        }
    }
}

fn covering_distance(evaluators: &[Evaluator], spec: &MethodSpec) -> Option<Assignment> {
    let distance = farthest(evaluators, &|scene, point| point.distance(scene.sensor().position));
    rounded_up(distance / (1.0 - spec.settings().fade.border)).map(|metres| DISTANCE.set(Some(metres)))
}

fn farthest(evaluators: &[Evaluator], measure: &dyn Fn(&Scene, Vec3) -> f32) -> f32 {
    evaluators.iter().flat_map(|it| shadowed_points(it).map(|point| measure(&it.scene, point))).fold(0.0, f32::max)
}

/// To two significant figures.
fn rounded_up(metres: f32) -> Option<f32> {
    format!("{:.1e}", metres * 1.05).parse().ok()
}

/// A few thousand of the scored receivers that lie in the reference's shadow.
fn shadowed_points(evaluator: &Evaluator) -> impl Iterator<Item = Vec3> {
    let (sensor, reference) = (evaluator.scene.sensor(), &evaluator.reference.image);
    let pixels = (0..sensor.pixel_count()).step_by((sensor.pixel_count() / 20_000) | 1);
    pixels.filter(|&pixel| evaluator.weights[pixel] > 0.0 && reference.rgb[pixel].min_element() < 0.98).filter_map(
        |pixel| {
            let at = pixel_centre(pixel, sensor.width);
            evaluator.scene.receiver(&sensor.ray(at)).map(|receiver| receiver.position)
        },
    )
}
