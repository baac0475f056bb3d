//! Gives each visibly wrong pixel its artefact, if it is one of those that have a name.

use super::edges;
use super::passes::{Passes, VISIBLE};
use super::sightlines::SightlineCache;
use crate::math::luminance;
use crate::parallel;
use crate::scene::Scene;
use glam::Vec3;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Artefact {
    /// Shadow where nothing is in the light's way.
    Acne,
    /// Light through something opaque.
    Leak,
    /// A gap between a caster and its shadow: peter-panning.
    Detached,
    /// The wrong colour or strength of light at a translucent caster.
    Tint,
    /// An aliased edge.
    Stepped,
}

impl Artefact {
    pub const ALL: [Self; 5] = [Self::Acne, Self::Leak, Self::Detached, Self::Tint, Self::Stepped];

    pub fn name(self) -> &'static str {
        ["acne", "leak", "detached", "tint", "stepped"][self as usize]
    }

    /// In an overlay, as sRGB codes. They are from the palette of Okabe and Ito, which suits colour blindness.
    pub fn color(self) -> [u8; 3] {
        [[213, 94, 0], [240, 228, 66], [86, 180, 233], [204, 121, 167], [0, 158, 115]][self as usize]
    }
}

/// The share of the scored pixels that each artefact has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Artefacts {
    pub acne: f64,
    pub leak: f64,
    pub detached: f64,
    pub tint: f64,
    pub stepped: f64,
}

impl Artefacts {
    pub fn from_fn(share: impl Fn(Artefact) -> f64) -> Self {
        let [acne, leak, detached, tint, stepped] = Artefact::ALL.map(share);
        Self { acne, leak, detached, tint, stepped }
    }

    pub fn of(&self, artefact: Artefact) -> f64 {
        [self.acne, self.leak, self.detached, self.tint, self.stepped][artefact as usize]
    }
}

pub struct ArtefactMap {
    pub pixels: Vec<Option<Artefact>>,
    pub shares: Artefacts,
}

/// What is known of a pixel before its neighbours are.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Nothing,
    /// It is wrong, but has a value that the truth has next to it.
    OnEdge,
    /// Each of these may yet turn out to be a displaced edge.
    Dark,
    Bright,
    BrightAtContact,
    Tinted,
}

impl ArtefactMap {
    pub fn new(scene: &Scene, passes: &Passes, sightlines: &SightlineCache) -> Self {
        let count = passes.weights.len();
        let findings = parallel::tabulate(count, |pixel| examine(scene, passes, sightlines, pixel));
        let displaced = edges::displaced(passes, (0..count).filter(|&it| findings[it] == Finding::OnEdge).collect());
        let mut pixels = parallel::tabulate(count, |pixel| match findings[pixel] {
            Finding::Nothing | Finding::OnEdge => None,
            Finding::Dark => Some(Artefact::Acne),
            Finding::Bright | Finding::BrightAtContact => Some(Artefact::Leak),
            Finding::Tinted => Some(Artefact::Tint),
        });
        let is_stepped =
            |index: usize| edges::is_stepped(passes, displaced[index].0 as usize, displaced[index].1 as usize);
        for (&(pixel, _), is_stepped) in displaced.iter().zip(parallel::tabulate(displaced.len(), is_stepped)) {
            if findings[pixel as usize] != Finding::Tinted {
                pixels[pixel as usize] = is_stepped.then_some(Artefact::Stepped);
            }
        }
        mark_detached(passes, &findings, &mut pixels);
        let mut counts = [0.0; Artefact::ALL.len()];
        pixels.iter().flatten().for_each(|&artefact| counts[artefact as usize] += 1.0);
        let scored = passes.weights.iter().filter(|&&weight| weight > 0.0).count().max(1) as f64;
        Self { pixels, shares: Artefacts::from_fn(|artefact| counts[artefact as usize] / scored) }
    }
}

fn examine(scene: &Scene, passes: &Passes, sightlines: &SightlineCache, pixel: usize) -> Finding {
    let test = passes.test_rgb(pixel);
    let is_outside = |(low, high): (Vec3, Vec3)| (low - test).max(test - high).max_element() > VISIBLE;
    if !passes.counts(pixel) || !is_outside((passes.true_rgb(pixel), passes.true_rgb(pixel))) {
        return Finding::Nothing;
    }
    let (sign, level, (low, high)) = (passes.sign(pixel), luminance(test), passes.true_range(pixel, 1));
    if !is_outside((low, high)) {
        return if sign == 0 { Finding::Nothing } else { Finding::OnEdge };
    }
    // A silhouette mixes receivers, which a few samples of the G-buffer weigh differently from the reference.
    if !passes.neighbours(pixel).all(|other| passes.counts(other)) {
        return Finding::Nothing;
    }
    let lines = sightlines.get(scene, pixel);
    let is_filtered = lines.has_filter_before || lines.has_filter_behind && sign <= 0;
    if is_filtered && is_outside(passes.true_range(pixel, passes.length(0.01, 2).into())) {
        Finding::Tinted
    } else if level > luminance(high).max(1.0 - lines.blocked) + VISIBLE {
        if lines.is_contact { Finding::BrightAtContact } else { Finding::Bright }
    } else if level < luminance(low).min(lines.clear) - VISIBLE {
        Finding::Dark
    } else {
        Finding::Nothing
    }
}

/// A lit patch at a caster's foot is a detached shadow if it is more than a sliver, opens onto true light, and has more
/// shadow beyond it than leaking light.
fn mark_detached(passes: &Passes, findings: &[Finding], pixels: &mut [Option<Artefact>]) {
    let mut is_seen = vec![false; findings.len()];
    let is_contact = |pixel: usize| findings[pixel] == Finding::BrightAtContact;
    for first in (0..findings.len()).filter(|&pixel| is_contact(pixel)) {
        let mut patch = Vec::from_iter((!std::mem::replace(&mut is_seen[first], true)).then_some(first));
        let (mut next, mut is_wide, mut is_open, mut shadow_less_leak) = (0, false, false, 0);
        while let Some(&pixel) = patch.get(next) {
            is_wide |= passes.neighbours(pixel).all(is_contact);
            for other in passes.neighbours(pixel) {
                match findings[other] {
                    Finding::BrightAtContact if !std::mem::replace(&mut is_seen[other], true) => patch.push(other),
                    Finding::OnEdge => is_open = true,
                    Finding::Bright => shadow_less_leak -= 1,
                    Finding::Nothing if passes.counts(other) && passes.sign(other) == 0 => shadow_less_leak += 1,
                    _ => {}
                }
            }
            next += 1;
        }
        if is_wide && is_open && shadow_less_leak > 0 {
            patch.into_iter().for_each(|pixel| pixels[pixel] = Some(Artefact::Detached));
        }
    }
}
