//! Shares photons among the lights and the parts of each ball, by what a trial showed them to be worth.

use super::stage::Stage;
use crate::sampling::Distribution1D;
use glam::Vec2;

/// The most cells along a side of a beam, and the trial photons that a cell should get.
const FINEST: usize = 64;
const TRIALS_PER_CELL: usize = 24;
/// The share of photons spread evenly, so that what the trial missed is still found.
const EVEN_SHARE: f32 = 0.1;

/// A *beam* is one light shining on one ball, cut into square cells.
pub struct Guide {
    /// Each beam's light and ball.
    beams: Vec<(usize, usize)>,
    side: usize,
    chances: Distribution1D,
}

pub struct Cell {
    pub index: usize,
    pub light: usize,
    pub aim: usize,
    corner: Vec2,
    size: f32,
    /// Its share of its beam, over its chance.
    pub weight: f32,
}

impl Cell {
    /// The point `within` it, in its beam's unit square.
    pub fn place(&self, within: Vec2) -> Vec2 {
        (self.corner + within) * self.size
    }
}

impl Guide {
    /// An even guide for a trial of this many photons; `None` if there is nothing to shoot.
    pub fn even(stage: &Stage, trials: usize) -> Option<Self> {
        let lights = (0..stage.has_photons.len()).filter(|&light| stage.has_photons[light]);
        let beams: Vec<_> =
            lights.flat_map(|light| (0..stage.targets.aims.len()).map(move |aim| (light, aim))).collect();
        let side = (trials / TRIALS_PER_CELL).checked_div(beams.len())?.isqrt().clamp(1, FINEST);
        Some(Self { chances: Distribution1D::new(std::iter::repeat_n(1.0, beams.len() * side * side)), beams, side })
    }

    pub fn cells(&self) -> usize {
        self.beams.len() * self.side * self.side
    }

    pub fn chance(&self, cell: usize) -> f32 {
        self.chances.pmf(cell)
    }

    /// The cell at `random` in [0, 1). Neighbouring numbers give neighbouring cells.
    #[inline]
    pub fn pick(&self, random: f64) -> Cell {
        let (index, area) = (self.chances.sample_discrete(random).0, self.side * self.side);
        let ((light, aim), corner) =
            (self.beams[index / area], Vec2::new((index % self.side) as f32, (index % area / self.side) as f32));
        Cell {
            index,
            light,
            aim,
            corner,
            size: 1.0 / self.side as f32,
            weight: 1.0 / (area as f32 * self.chances.pmf(index)),
        }
    }

    /// Takes each cell's mean squared contribution under the even guide, and gives cells chances in
    /// proportion to its root. Returns the mean squared contribution that is then to be expected.
    pub fn learn(&mut self, moments: &[f32]) -> f32 {
        let side = self.side as isize;
        let blurred = |index: usize| {
            let (x, y) = (index as isize % side, index as isize / side % side);
            let near = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy)));
            let inside = near.filter(|(dx, dy)| (0..side).contains(&(x + dx)) && (0..side).contains(&(y + dy)));
            inside
                .map(|(dx, dy)| {
                    moments[(index as isize + dy * side + dx) as usize] / (4 << (dx.abs() + dy.abs())) as f32
                })
                .sum::<f32>()
        };
        let roots: Vec<f32> = (0..moments.len()).map(|index| blurred(index).sqrt()).collect();
        let mean = roots.iter().sum::<f32>() / roots.len() as f32;
        if mean.is_normal() {
            self.chances = Distribution1D::new(roots.iter().map(|root| root / mean * (1.0 - EVEN_SHARE) + EVEN_SHARE));
        }
        let count = moments.len() as f32;
        moments.iter().enumerate().map(|(index, moment)| moment / (count * count * self.chances.pmf(index))).sum()
    }
}
