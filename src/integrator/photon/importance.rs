//! The density of camera vertices at any scale, from an octree over importons.

use crate::geometry::Bounds;
use crate::sort;
use glam::{DVec3, Vec3, Vec4};

/// A node with no more importons than this is not split.
const LEAF_IMPORTONS: usize = 64;
const DEEPEST: u32 = 40;

/// A vertex of a camera path.
#[derive(Debug, Clone, Copy)]
pub struct Importon {
    pub position: Vec3,
    /// Zero in a medium.
    pub normal: Vec3,
    /// Its share of the image; in a medium, times the mean free path.
    pub weight: f32,
}

pub struct Importance<'a> {
    /// The weight per square metre, or per cubic metre in a medium.
    pub density: f32,
    /// One from nearby.
    pub importon: &'a Importon,
    /// Whether the importons there have detail as fine as the kernel, so that a narrower one would see more.
    pub is_fine: bool,
}

pub struct ImportanceField {
    /// Sorted so that each node's are a range.
    importons: Vec<Importon>,
    nodes: Vec<OctreeNode>,
    /// The root's lowest corner.
    corner: DVec3,
    pub widest: f64,
    /// The size of the leaves that all but a little of the weight is in or above.
    pub finest: f64,
}

#[derive(Clone, Copy, Default)]
struct OctreeNode {
    /// On surfaces, and in media.
    weights: [f32; 2],
    first: u32,
    count: u32,
    /// The first of eight; 0 in a leaf.
    children: u32,
}

impl ImportanceField {
    /// `None` if there are no `importons`.
    pub fn new(mut importons: Vec<Importon>, scene: Bounds) -> Option<Self> {
        // Off centre, so that floors and walls at round coordinates do not lie between cells.
        let widest = 2.0 * f64::from(scene.size().max_element());
        let corner = scene.centre().as_dvec3() - DVec3::new(0.4321, 0.4567, 0.5432) * widest;
        let mut field = Self { importons: Vec::new(), nodes: vec![OctreeNode::default()], corner, widest, finest: 0.0 };
        let mut leaves = Vec::new();
        field.build(0, (&mut importons, 0), (corner, 0), &mut leaves);
        sort::by_key(&mut leaves, |&(depth, _)| std::cmp::Reverse(depth));
        let mut left = 0.02 * leaves.iter().map(|(_, weight)| weight).sum::<f32>();
        let &(depth, _) = leaves.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        })?;
        Some(Self { importons, finest: widest / f64::from(depth).exp2(), ..field })
    }

    /// The importance at `position`, blurred over `radius`.
    pub fn density(&self, position: Vec3, is_in_medium: bool, radius: f64, u: Vec4) -> Option<Importance<'_>> {
        let jittered = position.as_dvec3() + (u.truncate().as_dvec3() - 0.5) * radius;
        let mut place = Some((jittered - self.corner) / self.widest)
            .filter(|place| place.cmpge(DVec3::ZERO).all() && place.max_element() < 1.0)?;
        let (mut node, mut size) = (&self.nodes[0], self.widest);
        while node.children != 0 && size >= 1.5 * radius {
            let upper = place.cmpge(DVec3::splat(0.5));
            (node, size) = (&self.nodes[(node.children + upper.bitmask()) as usize], size / 2.0);
            place = place * 2.0 - DVec3::from(upper);
        }
        let weight = Some(node.weights[usize::from(is_in_medium)]).filter(|&weight| weight > 0.0)?;
        let importon = &self.importons[(node.first + ((u.w * node.count as f32) as u32).min(node.count - 1)) as usize];
        let density = (f64::from(weight) / size.powi(if is_in_medium { 3 } else { 2 })) as f32;
        Some(Importance { density, importon, is_fine: size < 1.5 * radius })
    }

    fn build(
        &mut self,
        index: usize,
        (importons, first): (&mut [Importon], u32),
        (corner, depth): (DVec3, u32),
        leaves: &mut Vec<(u32, f32)>,
    ) {
        let mut node = OctreeNode { first, count: importons.len() as u32, ..OctreeNode::default() };
        importons
            .iter()
            .for_each(|importon| node.weights[usize::from(importon.normal == Vec3::ZERO)] += importon.weight);
        if importons.len() <= LEAF_IMPORTONS || depth == DEEPEST {
            self.nodes[index] = node;
            return leaves.push((depth, importons.len() as f32));
        }
        node.children = self.nodes.len() as u32;
        self.nodes[index] = node;
        self.nodes.extend([OctreeNode::default(); 8]);
        let half = self.widest / f64::from(depth + 1).exp2();
        let octant = |importon: &Importon| importon.position.as_dvec3().cmpge(corner + half).bitmask();
        importons.copy_from_slice(&sort::by_bucket(importons, 8, |importon| octant(importon) as usize));
        let (mut rest, mut first) = (importons, first);
        for child in 0..8 {
            let own;
            (own, rest) = rest.split_at_mut(rest.partition_point(|importon| octant(importon) <= child));
            let (offset, count) =
                (DVec3::from_array([1, 2, 4].map(|bit| f64::from(child & bit != 0))), own.len() as u32);
            self.build((node.children + child) as usize, (own, first), (corner + offset * half, depth + 1), leaves);
            first += count;
        }
    }
}
