//! The photon map: a k-d tree of points, for queries of any radius (Jensen 1996).

use crate::geometry::Bounds;
use crate::parallel;
use crate::sampling::Rng;
use glam::Vec3;

const LEAF_SIZE: usize = 8;
/// Larger subtrees are built side by side.
const PARALLEL_SIZE: usize = 1 << 13;

#[derive(Default)]
pub struct PhotonMap {
    /// Each with its photon's number.
    points: Vec<(Vec3, u32)>,
    /// In depth-first order.
    nodes: Vec<PhotonNode>,
}

struct PhotonNode {
    bounds: Bounds,
    first: u32,
    count: u32,
    /// The nodes in its subtree, itself included.
    size: u32,
}

impl PhotonMap {
    pub fn new(mut points: Vec<(Vec3, u32)>) -> Self {
        let mut nodes = Vec::new();
        if !points.is_empty() {
            build(&mut points, 0, &mut nodes);
        }
        Self { points, nodes }
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// Calls `visit(position, photon, weight)` for the points in each node that the kernel `reaches`, which gives its
    /// radius there. A node smaller than that is stood for by one random point, weighted by their number:
    /// that bounds the cost where photons crowd, and leaves the mean as it is.
    #[inline]
    pub fn query(
        &self,
        rng: &mut Rng,
        reaches: impl Fn(&Bounds) -> Option<f32>,
        visit: &mut dyn FnMut(Vec3, u32, f32),
    ) {
        let mut index = 0;
        while let Some(PhotonNode { bounds, first, count, size }) = self.nodes.get(index) {
            let points = &self.points[*first as usize..][..*count as usize];
            index += match reaches(bounds) {
                Some(radius) if bounds.size().max_element() < radius => {
                    let (position, photon) = points[((rng.one() * *count as f32) as usize).min(points.len() - 1)];
                    visit(position, photon, *count as f32);
                    *size as usize
                }
                Some(_) => {
                    points
                        .iter()
                        .take_while(|_| *size == 1)
                        .for_each(|&(position, photon)| visit(position, photon, 1.0));
                    1
                }
                None => *size as usize,
            };
        }
    }
}

fn build(points: &mut [(Vec3, u32)], first: u32, nodes: &mut Vec<PhotonNode>) {
    let (index, bounds) = (nodes.len(), Bounds::of(points.iter().map(|point| point.0)));
    nodes.push(PhotonNode { bounds, first, count: points.len() as u32, size: 1 });
    if points.len() <= LEAF_SIZE {
        return;
    }
    let (axis, middle) = (bounds.size().max_position(), points.len() / 2);
    points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let ((low, high), second) = (points.split_at_mut(middle), first + middle as u32);
    if middle > PARALLEL_SIZE {
        let mut rest = Vec::new();
        parallel::join(|| build(low, first, nodes), || build(high, second, &mut rest));
        nodes.append(&mut rest);
    } else {
        build(low, first, nodes);
        build(high, second, nodes);
    }
    nodes[index].size = (nodes.len() - index) as u32;
}
