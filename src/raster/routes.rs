//! Sorts a light's receivers into its maps, and notes the tiles that they will read.

use super::layout::Layout;
use super::map::Demand;
use super::receivers::{Points, Sample};
use super::settings::Filter;
use crate::parallel;

/// Which map of a layout each point reads.
pub struct Routes {
    pub faces: Vec<Option<u8>>,
    pub demands: Vec<Demand>,
    pub tally: Tally,
}

/// Counts over lit points.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    /// Those that read a map.
    pub mapped: u64,
    /// Those that no map reaches.
    pub unmapped: u64,
    /// The sum of the sides of the texels that are read, in metres.
    pub texel_sum: f64,
}

impl Tally {
    pub fn plus(self, other: Self) -> Self {
        let texel_sum = self.texel_sum + other.texel_sum;
        Self { mapped: self.mapped + other.mapped, unmapped: self.unmapped + other.unmapped, texel_sum }
    }
}

impl Routes {
    pub fn new(layout: &Layout, points: Points, filter: Filter) -> Self {
        const CHUNK: usize = 8192;
        // A penumbra may be any width.
        let reads_anywhere = filter == Filter::Pcss && layout.light_size > 0.0;
        let demands: Vec<_> = layout.faces.iter().map(|face| Demand::new(face.projection.side)).collect();
        let mut faces = vec![None; points.samples.len()];
        let chunks = faces.chunks_mut(CHUNK).zip(points.samples.chunks(CHUNK)).zip(points.weights.chunks(CHUNK));
        let route = |((faces, samples), weights): ((&mut [Option<u8>], &[Sample]), &[f32])| {
            let mut tally = Tally::default();
            for ((route, sample), _) in faces.iter_mut().zip(samples).zip(weights).filter(|(_, weight)| **weight > 0.0)
            {
                let Some(face) = layout.face_of(sample.position).filter(|_| layout.strength(sample.position) > 0.0)
                else {
                    tally.unmapped += 1;
                    continue;
                };
                let projection = &layout.faces[face].projection;
                let local = projection.local(sample.position);
                demands[face].want_around(projection.place(local));
                *route = Some(face as u8);
                tally.mapped += 1;
                tally.texel_sum += f64::from(projection.texel_at(local.z));
            }
            tally
        };
        let tallies = parallel::map(chunks, route);
        demands.iter().filter(|demand| reads_anywhere && !demand.is_empty()).for_each(Demand::want_all);
        Self { faces, demands, tally: tallies.into_iter().fold(Tally::default(), Tally::plus) }
    }
}
