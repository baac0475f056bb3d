//! `deep`: a deep shadow map (Lokovic and Veach 2000), kept to a fixed number of steps as in adaptive
//! volumetric shadow maps (Salvi et al. 2010).

use super::channels;
use crate::limits;
use crate::raster::lookup::Lookup;
use crate::raster::method::{Fragment, ShadowMethod};
use crate::raster::options::{self as keys, Options};
use arrayvec::ArrayVec;
use glam::Vec3;
use half::f16;

pub struct Deep {
    nodes: usize,
    channels: usize,
}

/// A depth, and the transmittance behind it. Unused nodes come last, infinitely deep.
#[derive(Clone, Copy)]
pub struct Node {
    depth: f32,
    behind: [f16; 3],
}

/// A texel's nodes while a fragment joins them.
type Steps = ArrayVec<(f32, Vec3), { limits::DEEP_NODES + 1 }>;

impl Deep {
    pub fn new(options: &Options) -> Self {
        Self { nodes: options.whole(&keys::NODES), channels: channels(options) }
    }
}

#[inline]
fn transmittance(texel: &[Node], depth: f32) -> [f32; 3] {
    texel.iter().take_while(|node| node.depth < depth).last().map_or([1.0; 3], |node| node.behind.map(f16::to_f32))
}

/// Folds the step that changes the area under the curve least into the one before it.
fn remove_one(steps: &mut Steps) {
    let areas = steps.windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 - pair[1].1).element_sum());
    if let Some((before, _)) = areas.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
        steps[before].1 = steps.remove(before + 1).1;
    }
}

impl ShadowMethod for Deep {
    type Value = Node;

    fn clear(&self) -> Vec<Node> {
        vec![Node { depth: f32::INFINITY, behind: [f16::ONE; 3] }; self.nodes]
    }

    fn bytes_per_texel(&self) -> usize {
        self.nodes * (size_of::<f32>() + self.channels * size_of::<f16>())
    }

    #[inline]
    fn blend(&self, texel: &mut [Node], fragment: &Fragment) {
        if fragment.transmittance() == [1.0; 3] {
            return;
        }
        let used = texel.iter().take_while(|node| node.depth.is_finite());
        let mut steps = Steps::new();
        steps.extend(used.map(|node| (node.depth, Vec3::from(node.behind.map(f16::to_f32)))));
        let place = steps.partition_point(|step| step.0 <= fragment.depth());
        steps.insert(place, (fragment.depth(), steps[..place].last().map_or(Vec3::ONE, |step| step.1)));
        let passed = fragment.transmittance_in(self.channels);
        steps[place..].iter_mut().for_each(|step| step.1 *= passed);
        if steps.len() > self.nodes {
            remove_one(&mut steps);
        }
        for (node, &(depth, behind)) in texel.iter_mut().zip(&steps) {
            *node = Node { depth, behind: behind.to_array().map(f16::from_f32) };
        }
    }

    fn blocker_depth(&self, texel: &[Node]) -> Option<f32> {
        Some(texel[0].depth).filter(|depth| depth.is_finite())
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<Node>) -> [f32; 3] {
        lookup.attenuate(transmittance)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_near, texel};
    use super::*;

    fn passed(nodes: usize, depths: &[f32], depth: f32) -> [f32; 3] {
        let sheets: Vec<_> = depths.iter().map(|&depth| (depth, 0.5)).collect();
        transmittance(&texel(&Deep { nodes, channels: 3 }, &sheets), depth)
    }

    #[test]
    fn layers_that_fit_are_exact_in_any_order() {
        for (depth, expected) in [(0.1, 1.0), (0.3, 0.5), (0.6, 0.25), (0.9, 0.125)] {
            assert_near(passed(3, &[0.8, 0.2, 0.5], depth), expected, 0.0);
        }
    }

    #[test]
    fn too_many_layers_shade_early_by_draw_order_and_end_exact() {
        // Front to back, 0.6 and 0.9 fold into 0.3. Back to front, 0.9 folds into 0.6, and 0.3 into 0.1.
        let (forward, backward) = ([0.1, 0.3, 0.6, 0.9], [0.9, 0.6, 0.3, 0.1]);
        for (depth, expected) in [(0.2, [0.5, 0.25]), (0.4, [0.0625, 0.25]), (1.0, [0.0625; 2])] {
            assert_near(passed(2, &forward, depth), expected[0], 0.0);
            assert_near(passed(2, &backward, depth), expected[1], 0.0);
        }
    }
}
