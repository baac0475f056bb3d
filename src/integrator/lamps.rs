//! Which of a scene's lights to sample at a point.

use crate::light::Emitter;
use glam::Vec3;

/// With no more lights than this, each is sampled every time.
pub const FEW: usize = 3;

/// Calls `visit(index, chance)` for every light, or for the one that `pick` draws by its brightness at `point`.
#[inline]
pub fn choose(sources: &[Emitter], point: Vec3, pick: impl FnOnce() -> f32, mut visit: impl FnMut(usize, f32)) {
    if sources.len() <= FEW {
        return (0..sources.len()).for_each(|index| visit(index, 1.0));
    }
    let total = total_importance(sources, point);
    let (target, mut below) = (pick() * total, 0.0);
    for (index, source) in sources.iter().enumerate() {
        let importance = source.importance(point);
        below += importance;
        if target < below {
            return visit(index, importance / total);
        }
    }
}

/// The chance that [`choose`] visits light `index`.
pub fn chance(sources: &[Emitter], point: Vec3, index: usize) -> f32 {
    if sources.len() <= FEW {
        1.0
    } else {
        sources[index].importance(point) / total_importance(sources, point).max(f32::MIN_POSITIVE)
    }
}

fn total_importance(sources: &[Emitter], point: Vec3) -> f32 {
    sources.iter().map(|source| source.importance(point)).sum()
}
