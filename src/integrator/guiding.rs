//! Path guiding: where the light at a vertex comes from, learned in the pilot (Müller, Gross and Novák 2017).
//!
//! A k-d tree over vertices, one for each main direction of their normals, holds a directional quadtree in each leaf.

use crate::geometry::Bounds;
use crate::parallel;
use crate::sampling::{Quadtree, TrainingSample, warp};
use glam::{Vec2, Vec3};

/// Six directions of the normal, and media.
const CLASSES: usize = 7;
/// A cell is split while it has more samples than this.
const CELL_SAMPLES: usize = 1500;
/// Samples from photons are few, and are not shared out more thinly than this.
const CELL_PHOTONS: usize = 600;
/// The shares of guided directions that a cell may take.
const FRACTIONS: [f32; 3] = [0.4, 0.65, 0.85];
/// Guiding costs time and stratification, so it must promise to divide the second moment by these: in a cell, and overall.
const LEAST_GAIN: f64 = 1.15;
const LEAST_TOTAL_GAIN: f64 = 1.2;

/// Light that a path found by leaving a vertex.
#[derive(Debug, Clone, Copy)]
pub struct GuidingSample {
    pub position: Vec3,
    /// The geometric normal; zero in a medium.
    pub normal: Vec3,
    pub direction: Vec3,
    /// An estimate of the integral of the squared contribution over the solid angle.
    pub moment: f32,
    pub bsdf_pdf: f32,
    pub is_from_photon: bool,
}

#[derive(Default)]
pub struct GuidingField {
    /// Indices into `nodes`; `None` where no cell guides.
    roots: [Option<u32>; CLASSES],
    nodes: Vec<KdNode>,
    cells: Vec<Option<GuidingCell>>,
}

#[derive(Clone, Copy)]
struct KdNode {
    /// 3 for a leaf.
    axis: u32,
    plane: f32,
    /// The first of two children, or a leaf's cell.
    index: u32,
}

const LEAF: u32 = 3;

pub struct GuidingCell {
    directions: Quadtree,
    /// The probability of sampling it rather than the BSDF.
    pub fraction: f32,
}

/// What guides the directions at one vertex.
#[derive(Clone, Copy, Default)]
pub struct Guides<'a> {
    pub learned: Option<&'a GuidingCell>,
    pub lamp: Option<LampGuide>,
}

/// Directions toward a lamp in a medium. The light that it scatters into a ray goes as one over the angle
/// between them, which gives BSDF sampling an infinite variance (Georgiev et al. 2013).
#[derive(Clone, Copy)]
pub struct LampGuide {
    pub to_lamp: Vec3,
}

impl LampGuide {
    /// The probability of sampling it rather than the BSDF.
    pub const FRACTION: f32 = 0.35;

    /// s = sin(θ/2) is the square of a uniform number. With dω = 8π s ds, the pdf is 1 / (16π s^1.5).
    pub fn sample(&self, u: Vec2) -> Vec3 {
        let (azimuth, radius) = warp::concentric(u);
        let half_sine = radius.powi(4);
        let local = (azimuth * 2.0 * half_sine * (1.0 - half_sine * half_sine).sqrt())
            .extend(1.0 - 2.0 * half_sine * half_sine);
        warp::Frame::around(self.to_lamp).to_world(local)
    }

    /// The pdf of the mixture with a BSDF that has `bsdf_pdf`.
    pub fn mix(&self, direction: Vec3, bsdf_pdf: f32) -> f32 {
        let half_sine = (direction.distance(self.to_lamp) / 2.0).max(1e-7);
        Self::FRACTION / (16.0 * std::f32::consts::PI * half_sine * half_sine.sqrt())
            + (1.0 - Self::FRACTION) * bsdf_pdf
    }
}

impl GuidingField {
    pub fn fit(samples: &[GuidingSample]) -> Self {
        let mut classes: [Vec<GuidingSample>; CLASSES] = Default::default();
        samples.iter().for_each(|sample| classes[class_of(sample.normal)].push(*sample));
        let (mut field, mut groups, mut spans) = (Self::default(), Vec::new(), Vec::new());
        for samples in &mut classes {
            let (root, first) = (field.nodes.len(), groups.len());
            field.nodes.push(KdNode { axis: LEAF, plane: 0.0, index: 0 });
            field.split(root, samples, &mut groups);
            spans.push((root as u32, first..groups.len()));
        }
        let fits = parallel::map(groups, GuidingCell::fit);
        // Looking cells up costs every vertex, so a few cells that gain are not enough.
        let total = |part: usize| fits.iter().map(|(_, moments)| moments[part]).sum::<f64>();
        if total(0) <= LEAST_TOTAL_GAIN * total(1) {
            return Self::default();
        }
        field.cells = fits.into_iter().map(|(cell, _)| cell).collect();
        for (slot, (root, cells)) in field.roots.iter_mut().zip(spans) {
            *slot = field.cells[cells].iter().any(Option::is_some).then_some(root);
        }
        field
    }

    #[inline(always)]
    pub fn cell(&self, position: Vec3, normal: Vec3) -> Option<&GuidingCell> {
        let (mut node, position) = (self.nodes[self.roots[class_of(normal)]? as usize], position.to_array());
        while let Some(&coordinate) = position.get(node.axis as usize) {
            node = self.nodes[node.index as usize + usize::from(coordinate >= node.plane)];
        }
        self.cells[node.index as usize].as_ref()
    }

    fn split<'s>(&mut self, node: usize, samples: &'s mut [GuidingSample], groups: &mut Vec<&'s [GuidingSample]>) {
        if !should_split(samples) {
            self.nodes[node] = KdNode { axis: LEAF, plane: 0.0, index: groups.len() as u32 };
            return groups.push(samples);
        }
        let (axis, middle) =
            (Bounds::of(samples.iter().map(|sample| sample.position)).size().max_position(), samples.len() / 2);
        let plane =
            samples.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis])).1.position
                [axis];
        let (children, (low, high)) = (self.nodes.len(), samples.split_at_mut(middle));
        self.nodes[node] = KdNode { axis: axis as u32, plane, index: children as u32 };
        self.nodes.extend([self.nodes[node]; 2]);
        self.split(children, low, groups);
        self.split(children + 1, high, groups);
    }
}

fn should_split(samples: &[GuidingSample]) -> bool {
    let photons = samples.iter().filter(|sample| sample.is_from_photon);
    let moment = |sample: &GuidingSample| f64::from(sample.moment);
    let photons_lead = || 2.0 * photons.clone().map(moment).sum::<f64>() > samples.iter().map(moment).sum();
    samples.len() > CELL_SAMPLES
        && (photons.clone().count() > CELL_PHOTONS || !photons.clone().any(|_| true) || !photons_lead())
}

#[inline(always)]
fn class_of(normal: Vec3) -> usize {
    let axis = normal.abs().max_position();
    if normal == Vec3::ZERO { CLASSES - 1 } else { 2 * axis + usize::from(normal[axis] < 0.0) }
}

impl GuidingCell {
    /// `None` where guiding would not pay; and the second moment before and after.
    fn fit(samples: &[GuidingSample]) -> (Option<Self>, [f64; 2]) {
        let unguided = samples.iter().map(|sample| f64::from(sample.moment / sample.bsdf_pdf)).sum();
        match Self::best_fit(samples).filter(|&(_, guided)| unguided > LEAST_GAIN * guided) {
            Some((cell, guided)) => (Some(cell), [unguided, guided]),
            None => (None, [unguided; 2]),
        }
    }

    fn best_fit(samples: &[GuidingSample]) -> Option<(Self, f64)> {
        let training = samples.iter().map(|sample| {
            let (point, jacobian) = warp::inverse_octahedral(sample.direction);
            TrainingSample::new(point.as_dvec2(), sample.moment / jacobian)
        });
        let (mut directions, _) = Quadtree::fit(&mut training.collect::<Vec<_>>())?;
        if directions.resolution() < 1.0 / 64.0 {
            directions = directions.dilated(0.2);
        }
        let mut cell = Self { directions, fraction: 0.0 };
        let mut guided = [0.0; FRACTIONS.len()];
        for sample in samples {
            let pdf = cell.pdf(sample.direction);
            for (sum, fraction) in guided.iter_mut().zip(FRACTIONS) {
                *sum += f64::from(sample.moment / (fraction * pdf + (1.0 - fraction) * sample.bsdf_pdf));
            }
        }
        let (least, fraction) = guided.into_iter().zip(FRACTIONS).min_by(|a, b| a.0.total_cmp(&b.0))?;
        cell.fraction = fraction;
        Some((cell, least))
    }

    /// A direction, and its pdf per steradian.
    #[inline(always)]
    pub fn sample(&self, select: f32, u: Vec2) -> (Vec3, f32) {
        let (point, pdf) = self.directions.sample(select.into(), u);
        let (direction, jacobian) = warp::octahedral(point.as_vec2());
        (direction, pdf * jacobian)
    }

    #[inline(always)]
    pub fn pdf(&self, direction: Vec3) -> f32 {
        let (point, jacobian) = warp::inverse_octahedral(direction);
        self.directions.pdf(point.as_dvec2()) * jacobian
    }

    /// The pdf of the mixture, from its own and the BSDF's.
    #[inline(always)]
    pub fn mix(&self, own_pdf: f32, bsdf_pdf: f32) -> f32 {
        self.fraction * own_pdf + (1.0 - self.fraction) * bsdf_pdf
    }
}
