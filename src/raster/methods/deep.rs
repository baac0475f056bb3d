//! `deep`: a deep shadow map (Lokovic and Veach 2000) with a fixed number of nodes, compressed as in adaptive
//! volumetric shadow maps (Salvi et al. 2010).

use super::channels::{CHANNELS, channels_knob};
use super::entry::{Constructor, MethodEntry};
use super::tune_space::{Knob, TuneSpace};
use crate::limits;
use crate::raster::options::{IntRange, OptionKey, OptionValues};
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};
use arrayvec::ArrayVec;
use glam::Vec3;
use half::f16;

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&NODES, &CHANNELS],
    tune_space: || TuneSpace::new(vec![channels_knob(), Knob::of(NODES.each(&[2, 4]))]),
    ..MethodEntry::new(
        "deep",
        "is inserted into a short sorted list of layers in each texel",
        Constructor::Map(|input| MapMethod::with_map(Deep::new(input.options))),
    )
};

const NODES: OptionKey<IntRange> = OptionKey::new("nodes", IntRange(1, limits::DEEP_NODES), 8, "nodes per texel");

struct Deep {
    nodes: usize,
    channels: usize,
}

/// A depth, and the transmittance behind it. Unused nodes come last, infinitely deep.
#[derive(Clone, Copy)]
struct DeepNode {
    depth: f32,
    behind: [f16; 3],
}

/// A texel's nodes in full precision, with room to insert one more.
type NodeList = ArrayVec<(f32, Vec3), { limits::DEEP_NODES + 1 }>;

impl Deep {
    fn new(options: &OptionValues) -> Self {
        Self { nodes: options.get(&NODES), channels: options.get(&CHANNELS) }
    }
}

#[inline]
fn transmittance(texel: &[DeepNode], depth: f32) -> [f32; 3] {
    texel.iter().take_while(|node| node.depth < depth).last().map_or([1.0; 3], |node| node.behind.map(f16::to_f32))
}

/// Merges into its predecessor the node whose removal changes the area under the curve least (Salvi et al. 2010).
fn compress(nodes: &mut NodeList) {
    let areas = nodes.windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 - pair[1].1).element_sum());
    if let Some((before, _)) = areas.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
        nodes[before].1 = nodes.remove(before + 1).1;
    }
}

impl ShadowMethod for Deep {
    type Value = DeepNode;

    fn clear(&self) -> Vec<DeepNode> {
        vec![DeepNode { depth: f32::INFINITY, behind: [f16::ONE; 3] }; self.nodes]
    }

    fn bytes_per_texel(&self) -> usize {
        self.nodes * (size_of::<f32>() + self.channels * size_of::<f16>())
    }

    #[inline]
    fn blend(&self, texel: &mut [DeepNode], fragment: &Fragment) {
        if fragment.transmittance() == [1.0; 3] {
            return;
        }
        let used = texel.iter().take_while(|node| node.depth.is_finite());
        let mut nodes = NodeList::new();
        nodes.extend(used.map(|node| (node.depth, Vec3::from(node.behind.map(f16::to_f32)))));
        let index = nodes.partition_point(|node| node.0 <= fragment.depth());
        nodes.insert(index, (fragment.depth(), nodes[..index].last().map_or(Vec3::ONE, |node| node.1)));
        let layer = fragment.transmittance_in(self.channels);
        nodes[index..].iter_mut().for_each(|node| node.1 *= layer);
        if nodes.len() > self.nodes {
            compress(&mut nodes);
        }
        for (node, &(depth, behind)) in texel.iter_mut().zip(&nodes) {
            *node = DeepNode { depth, behind: behind.to_array().map(f16::from_f32) };
        }
    }

    fn blocker_depth(&self, texel: &[DeepNode]) -> Option<f32> {
        Some(texel[0].depth).filter(|depth| depth.is_finite())
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<DeepNode>) -> [f32; 3] {
        lookup.attenuate(transmittance)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_near, texel};
    use super::*;

    fn visibility(nodes: usize, depths: &[f32], depth: f32) -> [f32; 3] {
        let layers: Vec<_> = depths.iter().map(|&depth| (depth, 0.5)).collect();
        transmittance(&texel(&Deep { nodes, channels: 3 }, &layers), depth)
    }

    #[test]
    fn layers_that_fit_are_exact_in_any_order() {
        for (depth, expected) in [(0.1, 1.0), (0.3, 0.5), (0.6, 0.25), (0.9, 0.125)] {
            assert_near(visibility(3, &[0.8, 0.2, 0.5], depth), expected, 0.0);
        }
    }

    #[test]
    fn too_many_layers_shade_early_by_draw_order_and_end_exact() {
        // Front to back, 0.6 and 0.9 fold into 0.3. Back to front, 0.9 folds into 0.6, and 0.3 into 0.1.
        let (forward, backward) = ([0.1, 0.3, 0.6, 0.9], [0.9, 0.6, 0.3, 0.1]);
        for (depth, expected) in [(0.2, [0.5, 0.25]), (0.4, [0.0625, 0.25]), (1.0, [0.0625; 2])] {
            assert_near(visibility(2, &forward, depth), expected[0], 0.0);
            assert_near(visibility(2, &backward, depth), expected[1], 0.0);
        }
    }
}
