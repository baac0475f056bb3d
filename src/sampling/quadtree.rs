//! A piecewise-constant distribution on the unit square, fitted to weighted samples (after Müller, Gross and Novák 2017).
//!
//! It is a linear quadtree: its leaves are stored in Morton order, so sampling and the pdf are each one binary search.

use crate::math::select_nth;
use crate::sort;
use glam::{DVec2, Vec2};

/// The finest cells are 2 to the minus this wide.
const DEPTH: u32 = 31;

#[derive(Debug, Clone)]
pub struct Quadtree {
    leaves: Vec<Leaf>,
    /// The probability of all leaves up to and including each.
    cdf: Vec<f64>,
}

#[derive(Debug, Clone, Copy)]
struct Leaf {
    cell: Cell,
    pdf: f32,
}

/// A square of the tree. Cells sort with each before those that it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    /// The Morton code of its lowest corner.
    start: u64,
    depth: u32,
}

/// A point at which an integrand f was sampled.
#[derive(Debug, Clone, Copy)]
pub struct TrainingSample {
    code: u64,
    /// f² / pdf, an estimate of the integrand's second moment.
    moment: f32,
}

impl TrainingSample {
    pub fn new(point: DVec2, moment: f32) -> Self {
        Self { code: morton(point), moment }
    }

    fn point(&self) -> DVec2 {
        Cell { start: self.code, depth: DEPTH }.corner()
    }
}

impl Cell {
    const ROOT: Self = Self { start: 0, depth: 0 };

    #[inline(always)]
    fn side(self) -> f64 {
        f64::from_bits(u64::from(1023 - self.depth) << 52)
    }

    fn area(self) -> f64 {
        self.side() * self.side()
    }

    fn end(self) -> u64 {
        self.start + (1 << (2 * (DEPTH - self.depth)))
    }

    #[inline(always)]
    fn corner(self) -> DVec2 {
        DVec2::new(f64::from(even_bits(self.start)), f64::from(even_bits(self.start >> 1))) / f64::from(1u32 << DEPTH)
    }

    fn children(self) -> [Self; 4] {
        let depth = self.depth + 1;
        [0, 1, 2, 3].map(|index: u64| Self { start: self.start + (index << (2 * (DEPTH - depth))), depth })
    }

    fn containing(point: DVec2, depth: u32) -> Self {
        Self { start: morton(point) >> (2 * (DEPTH - depth)) << (2 * (DEPTH - depth)), depth }
    }
}

impl Quadtree {
    pub fn uniform() -> Self {
        Self::from_masses(&[(Cell::ROOT, 1.0)])
    }

    /// The distribution of least variance, which gives each leaf the root of its second moment (Rath et al. 2020),
    /// and the sum of those roots. `None` if no sample counts.
    pub fn fit(samples: &mut [TrainingSample]) -> Option<(Self, f64)> {
        samples.sort_unstable_by_key(|sample| sample.code);
        let ceiling = clipping_level(samples.iter().map(|sample| sample.moment).collect());
        samples.iter_mut().for_each(|sample| sample.moment = sample.moment.min(ceiling));
        let mut masses = Vec::new();
        let total = subdivide(Cell::ROOT, samples, &Cluster::of(samples), &mut masses);
        total.is_normal().then(|| (Self::from_masses(&masses), total))
    }

    /// The mixture of `parts` by their weights.
    pub fn mix(parts: &[(&Self, f64)]) -> Self {
        Self::sum(parts.iter().flat_map(|&(tree, weight)| tree.masses().map(move |(c, m)| (c, m * weight))).collect())
    }

    /// It with `share` of each dense leaf's probability spread over its surroundings, which covers the edges of a
    /// support that the samples just missed.
    pub fn dilated(&self, share: f64) -> Self {
        let mut masses = Vec::new();
        for (cell, mass) in self.masses() {
            let is_dense = cell.depth > 2 && mass > cell.area() && mass * self.leaves.len() as f64 > 0.05;
            masses.push((cell, if is_dense { mass * (1.0 - share) } else { mass }));
            for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].into_iter().filter(|_| is_dense) {
                let beyond = cell.corner() + (corner * 2.0 - 0.5) * cell.side();
                masses.push((Cell::containing(beyond, cell.depth - 1), mass * share / 4.0));
            }
        }
        Self::sum(masses)
    }

    /// The side of its smallest leaf.
    pub fn resolution(&self) -> f64 {
        self.leaves.iter().map(|leaf| leaf.cell.side()).fold(1.0, f64::min)
    }

    /// A point and its pdf. `select` picks the leaf, so that nearby values give nearby leaves, and `u` the point in it.
    #[inline(always)]
    pub fn sample(&self, select: f64, u: Vec2) -> (DVec2, f32) {
        self.sample_with(select, |_| u)
    }

    /// The same, where `u` is told the start and the width of the range of `select` that picks the leaf.
    #[inline(always)]
    pub fn sample_with(&self, select: f64, u: impl FnOnce([f64; 2]) -> Vec2) -> (DVec2, f32) {
        let index = self.cdf.partition_point(|&sum| sum <= select).min(self.leaves.len() - 1);
        let (Leaf { cell, pdf }, start) = (self.leaves[index], if index > 0 { self.cdf[index - 1] } else { 0.0 });
        (cell.corner() + u([start, self.cdf[index] - start]).as_dvec2() * cell.side(), pdf)
    }

    #[inline(always)]
    pub fn pdf(&self, point: DVec2) -> f32 {
        let code = morton(point);
        self.leaves[self.leaves.partition_point(|leaf| leaf.cell.start <= code).max(1) - 1].pdf
    }

    fn masses(&self) -> impl Iterator<Item = (Cell, f64)> {
        self.leaves.iter().map(|leaf| (leaf.cell, f64::from(leaf.pdf) * leaf.cell.area()))
    }

    /// From cells that tile the square, in order.
    fn from_masses(masses: &[(Cell, f64)]) -> Self {
        let total: f64 = masses.iter().map(|(_, mass)| mass).sum();
        let leaves = masses.iter().map(|&(cell, mass)| Leaf { cell, pdf: (mass / total / cell.area()) as f32 });
        let mut sum = 0.0;
        let cdf = masses.iter().map(|(_, mass)| {
            sum += mass;
            sum / total
        });
        Self { leaves: leaves.collect(), cdf: cdf.collect() }
    }

    /// From cells that may overlap, in any order.
    fn sum(mut masses: Vec<(Cell, f64)>) -> Self {
        fn tile(cell: Cell, density: f64, within: &[(Cell, f64)], tiles: &mut Vec<(Cell, f64)>) {
            let (own, mut rest) = within.split_at(within.partition_point(|(other, _)| *other == cell));
            let density = density + own.iter().map(|(_, mass)| mass).sum::<f64>() / cell.area();
            if rest.is_empty() {
                return tiles.push((cell, density * cell.area()));
            }
            for child in cell.children() {
                let inside;
                (inside, rest) = rest.split_at(rest.partition_point(|(other, _)| other.start < child.end()));
                tile(child, density, inside, tiles);
            }
        }
        sort::by_key(&mut masses, |(cell, _)| *cell);
        let mut tiles = Vec::new();
        tile(Cell::ROOT, 0.0, &masses, &mut tiles);
        Self::from_masses(&tiles)
    }
}

/// Where the samples with the largest moments lie: their median, and their median distance from it.
struct Cluster {
    centre: DVec2,
    radius: f64,
}

impl Cluster {
    fn of(samples: &[TrainingSample]) -> Self {
        if samples.len() < 4 {
            return Self { centre: DVec2::ZERO, radius: 1.0 };
        }
        let mut moments: Vec<_> = samples.iter().map(|sample| sample.moment).collect();
        let least = select_nth(&mut moments, samples.len().saturating_sub(32));
        let median = |value: &dyn Fn(DVec2) -> f64| {
            let largest = samples.iter().filter(|sample| sample.moment >= least);
            let mut values: Vec<_> = largest.map(|sample| value(sample.point())).collect();
            sort::by(&mut values, f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(1.0)
        };
        let centre = DVec2::new(median(&|point| point.x), median(&|point| point.y));
        Self { centre, radius: median(&|point| point.distance(centre)) }
    }

    /// The size of the region that `sample` can speak for.
    fn scale_at(&self, sample: &TrainingSample) -> f64 {
        sample.point().distance(self.centre).max(self.radius)
    }
}

/// The level at which to clip importance weights before learning from them, so that one outlier cannot undo what many
/// samples show (Koblents and Míguez 2015). It shapes only the next pdf, and so biases nothing.
pub fn clipping_level(mut weights: Vec<f32>) -> f32 {
    weights.retain(|&weight| weight > 0.0);
    let clipped = weights.len().isqrt() / 2;
    weights.len().checked_sub(clipped + 1).map_or(f32::INFINITY, |index| select_nth(&mut weights, index))
}

/// Appends the leaves of `cell` with their masses, and returns the sum of these.
fn subdivide(cell: Cell, samples: &[TrainingSample], cluster: &Cluster, leaves: &mut Vec<(Cell, f64)>) -> f64 {
    /// A cell with fewer samples is not split.
    const FEWEST: usize = 8;
    /// Noise alone lowers the estimated variance by about leaves / (4 × samples); a split must beat that well.
    const PENALTY: f64 = 0.6;
    let moments = || samples.iter().map(|sample| f64::from(sample.moment));
    let (moment, first) = (moments().sum::<f64>(), leaves.len());
    let whole = (moment * cell.area()).sqrt();
    // The edge of a small cluster often lies in a large cell. Its few samples must not stand for all of that.
    let effective = moment * moment / moments().map(|moment| moment * moment).sum::<f64>();
    let heaviest = || samples.iter().max_by(|a, b| a.moment.total_cmp(&b.moment));
    let is_too_wide =
        effective < FEWEST as f64 && heaviest().is_some_and(|sample| cell.side() > 2.0 * cluster.scale_at(sample));
    if (samples.len() >= FEWEST || is_too_wide) && cell.depth < DEPTH && moment > 0.0 {
        let mut rest = samples;
        let children = cell.children().map(|child| {
            let (inside, first);
            (inside, rest) = rest.split_at(rest.partition_point(|sample| sample.code < child.end()));
            first = leaves.len();
            (subdivide(child, inside, cluster, leaves), first..leaves.len())
        });
        let split: f64 = children.iter().map(|(mass, _)| mass).sum();
        if is_too_wide || whole > split * (1.0 + PENALTY * (leaves.len() - first - 1) as f64 / effective) {
            // Laplace's rule: a child in which nothing was seen may still hold about one sample's worth.
            let unseen = split / (effective + if is_too_wide { 16.0 } else { 2.0 });
            for (mass, range) in children {
                let smoothed = mass * (1.0 - unseen / split) + unseen / 4.0;
                for (_, leaf) in &mut leaves[range] {
                    *leaf = if mass > 0.0 { *leaf * smoothed / mass } else { smoothed };
                }
            }
            return split;
        }
        leaves.truncate(first);
    }
    leaves.push((cell, whole));
    whole
}

#[inline(always)]
fn morton(point: DVec2) -> u64 {
    let spread = |coordinate: f64| {
        let mut bits = u64::from(((coordinate * f64::from(1u32 << DEPTH)) as u32).min((1 << DEPTH) - 1));
        for (shift, mask) in [16, 8, 4, 2, 1].into_iter().zip(&MORTON_MASKS[1..]) {
            bits = (bits | bits << shift) & mask;
        }
        bits
    };
    spread(point.x) | spread(point.y) << 1
}

#[inline(always)]
fn even_bits(code: u64) -> u32 {
    let mut bits = code & MORTON_MASKS[5];
    for (shift, mask) in [1, 2, 4, 8, 16].into_iter().zip(MORTON_MASKS[..5].iter().rev()) {
        bits = (bits | bits >> shift) & mask;
    }
    bits as u32
}

const MORTON_MASKS: [u64; 6] = [
    0x0000_0000_ffff_ffff,
    0x0000_ffff_0000_ffff,
    0x00ff_00ff_00ff_00ff,
    0x0f0f_0f0f_0f0f_0f0f,
    0x3333_3333_3333_3333,
    0x5555_5555_5555_5555,
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::Rng;

    /// The indicator of a disc a millionth of the square wide.
    fn disc(point: DVec2) -> f32 {
        f32::from(point.distance(DVec2::new(0.5, 0.3)) < 5e-7)
    }

    #[test]
    fn a_fit_to_a_speck_integrates_it_with_little_noise() {
        let mut rng = Rng::new(1);
        let near = |rng: &mut Rng| DVec2::new(0.5, 0.3) + (rng.two().as_dvec2() - 0.5) * 1e-6;
        let points = (0..2000).map(|_| near(&mut rng)).filter(|&point| disc(point) > 0.0);
        let mut samples: Vec<_> = points.map(|point| TrainingSample::new(point, 1e-12)).collect();
        let fitted = Quadtree::fit(&mut samples).unwrap().0.dilated(0.1);
        let tree = Quadtree::mix(&[(&fitted, 0.9), (&Quadtree::uniform(), 0.1)]);
        let estimates = (0..4096).map(|index| {
            let (point, pdf) = tree.sample((f64::from(index) + 0.5) / 4096.0, rng.two());
            assert_eq!(tree.pdf(point), pdf);
            f64::from(disc(point) / pdf)
        });
        let area = estimates.sum::<f64>() / 4096.0;
        assert!((area / (std::f64::consts::PI * 25e-14) - 1.0).abs() < 0.03, "{area}");
    }

    #[test]
    fn a_few_samples_across_a_large_cell_s_edge_do_not_spoil_a_fit() {
        let mut rng = Rng::new(3);
        let points: Vec<_> = (0..100).map(|_| DVec2::new(0.5 - 3e-7, 0.3) + rng.two().as_dvec2() * 1e-5).collect();
        assert!((1..8).contains(&points.iter().filter(|point| point.x < 0.5).count()));
        let mut samples: Vec<_> = points.iter().map(|&point| TrainingSample::new(point, 1.0)).collect();
        let (tree, _) = Quadtree::fit(&mut samples).unwrap();
        let near =
            (0..1000).filter(|&index| tree.sample(f64::from(index) / 1000.0, rng.two()).0.distance(points[0]) < 1e-4);
        assert!(near.count() > 700);
    }

    #[test]
    fn a_fit_to_a_constant_adds_under_a_percent_of_variance() {
        let mut rng = Rng::new(2);
        let mut samples: Vec<_> = (0..4000).map(|_| TrainingSample::new(rng.two().as_dvec2(), 1.0)).collect();
        let (tree, _) = Quadtree::fit(&mut samples).unwrap();
        let second_moment: f64 = tree.leaves.iter().map(|leaf| leaf.cell.area() / f64::from(leaf.pdf)).sum();
        assert!(second_moment < 1.01, "{second_moment}");
    }
}
