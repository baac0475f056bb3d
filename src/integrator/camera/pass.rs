//! One pass of camera samples over the image, tile by tile and packet by packet.

use super::irradiance::ReceiverVertex;
use super::path::{PathIntegrator, PixelSample, Scratch, Start};
use super::receiver::set_receiver;
use super::tile::{FilmTile, HIT_COST, PassTotals, PathPart, PixelSums};
use crate::accel::PACKET;
use crate::geometry::Ray;
use crate::integrator::mis::MisStrategies;
use crate::integrator::path_state::PathState;
use crate::integrator::sampler::{BatchSequence, PathSampler, WavelengthMode};
use crate::math::hash;
use crate::medium::MediumStack;
use crate::parallel;
use crate::sampling::Sobol;
use crate::scene::{HitList, ReceiverQuery};
use crate::simd::dispatch;
use arrayvec::ArrayVec;
use glam::Vec2;
use std::ops::Range;
use std::sync::Mutex;

pub const TILE: usize = 8;

/// A pixel's samples, and how many paths bounce from them in all. If the second is the larger, it is a multiple.
#[derive(Debug, Clone, Copy)]
pub struct SampleCounts {
    pub samples: u32,
    pub bounces: u32,
    /// The probability that it has those bounces in one batch.
    pub bounce_probability: f32,
    /// Whether it shares its paths with its tile.
    pub reuses_paths: bool,
    /// In the shadow pass, the light samples for each of its samples: a power of two.
    pub light_samples: u32,
    /// In the shadow pass, whether its samples crowd toward its border: see [`toward_border`].
    pub favours_border: bool,
}

impl SampleCounts {
    pub fn new(samples: u32, bounces: u32) -> Self {
        Self { samples, bounces, bounce_probability: 1.0, reuses_paths: true, light_samples: 1, favours_border: false }
    }

    #[inline(always)]
    pub fn mean_bounces(&self) -> f32 {
        self.bounces as f32 * self.bounce_probability
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathReuse {
    Off,
    /// Reusable light is summed apart, but not reconnected.
    Measured,
    On,
}

pub struct CameraPass<'a> {
    pub strategies: &'a MisStrategies<'a>,
    pub sequence: BatchSequence,
    pub reuse: PathReuse,
    pub wavelength_mode: WavelengthMode,
    pub counts: &'a (dyn Fn(usize) -> SampleCounts + Sync),
    /// Whether samples are independent and each is summed on its own, so that their variance can be measured.
    pub is_pilot: bool,
    /// The tiles, of which there is one in this many, that record samples for path guiding.
    pub training_stride: Option<usize>,
    /// Told how many more pixels are done; returns false to give up.
    pub report: &'a (dyn Fn(usize) -> bool + Sync),
}

/// Samples that wait to be traced as a packet, and the space to do it in.
#[derive(Default)]
struct CameraPacket {
    rays: ArrayVec<Ray, PACKET>,
    /// Each with the point that chooses its wavelengths.
    samples: ArrayVec<(PixelSample, PathSampler, Sobol), PACKET>,
    hits: [HitList; PACKET],
    receivers: [ReceiverQuery; PACKET],
    scratch: [Scratch; 2],
}

/// Warps a point of the pixel by smoothstep, and gives its weight.
///
/// Where E₀ ends, the pixel's ratio depends on whether any sample finds a sliver of lit receiver. Such a sliver lies along
/// the border or in a corner, so this finds far thinner ones, for 1.44 times the variance of anything else.
#[inline(always)]
fn toward_border(u: Vec2) -> (Vec2, f32) {
    (u * u * (3.0 - 2.0 * u), (6.0 * u * (1.0 - u)).element_product())
}

/// What a pixel shares with its tile when paths are reused.
#[derive(Clone, Copy)]
struct TileSequence {
    seed: u64,
    /// The index of its first path.
    first: u32,
}

impl<'a> CameraPass<'a> {
    /// Renders the image, and gives `reduce` each pixel's sums: one, or in a pilot one for each light sample.
    /// `None` if it was given up.
    pub fn render<T: Send + Sync + Copy + Default>(
        &self,
        reduce: &(dyn Fn(&[PixelSums], SampleCounts) -> T + Sync),
    ) -> Option<(Vec<T>, PassTotals)> {
        let sensor = self.strategies.context.scene.sensor();
        // Reuse correlates the noise within a tile, so the grid moves from batch to batch.
        let moves = self.reuse == PathReuse::On && !self.is_pilot;
        let shift = if moves { self.sequence.own_seed() as usize } else { 0 };
        let (size, shift) = ([sensor.width, sensor.height], [shift % TILE, shift / TILE % TILE]);
        let [across, down] = [0, 1].map(|axis| (size[axis] + shift[axis]).div_ceil(TILE));
        let span = |axis: usize, tile: usize| {
            (tile * TILE).saturating_sub(shift[axis])..size[axis].min((tile + 1) * TILE - shift[axis])
        };
        let pixels = Mutex::new(parallel::tabulate(sensor.pixel_count(), |_| T::default()));
        let tiles = parallel::map(0..across * down, |index| {
            (self.report)(0).then_some(())?;
            let (columns, rows) = (span(0, index % across), span(1, index / across));
            let mut own = ArrayVec::<T, { TILE * TILE }>::new();
            let spans = [columns.clone(), rows.clone()];
            let totals = self.render_tile(index, spans, &mut |sums, counts| own.push(reduce(sums, counts)));
            let mut pixels = pixels.lock().ok()?;
            for (y, row) in rows.zip(own.chunks(columns.len())) {
                pixels[y * sensor.width..][columns.clone()].copy_from_slice(row);
            }
            drop(pixels);
            (self.report)(own.len()).then_some(totals)
        });
        let mut totals = PassTotals::default();
        for tile in tiles {
            let mut tile = tile?;
            (totals.discarded, totals.via_targets) =
                (totals.discarded + tile.discarded, totals.via_targets + tile.via_targets);
            totals.guiding.append(&mut tile.guiding);
        }
        let pixels = pixels.into_inner().ok()?;
        Some((pixels, totals))
    }

    /// Gives `output` the sums of each pixel, row by row.
    fn render_tile(
        &self,
        index: usize,
        [columns, rows]: [Range<usize>; 2],
        output: &mut dyn FnMut(&[PixelSums], SampleCounts),
    ) -> PassTotals {
        let (context, sensor) = (self.strategies.context, self.strategies.context.scene.sensor());
        let (left, top, width, height) = (columns.start, rows.start, columns.len(), rows.len());
        let (mut counts, mut slots) = (ArrayVec::<_, { TILE * TILE }>::new(), 0);
        for place in 0..width * height {
            let own = (self.counts)((top + place / width) * sensor.width + left + place % width);
            let first = slots;
            slots += if self.is_pilot { (own.samples * own.light_samples) as usize } else { 1 };
            counts.push((own, first..slots));
        }
        let trains = self
            .training_stride
            .is_some_and(|stride| (hash([self.sequence.seed, index as u64]) as usize).is_multiple_of(stride));
        let seed = hash([self.sequence.own_seed(), left as u64, top as u64]);
        let mut tile = FilmTile::new(slots, seed, !context.is_beauty(), (trains, self.reuse == PathReuse::On));
        let mut packet = Box::<CameraPacket>::default();
        // In Morton order, so that pixels that share a packet lie close together.
        let even_bits = |bits: usize| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
        let places = (0..TILE * TILE).map(|code| [even_bits(code), even_bits(code >> 1)]);
        let mut first = 0u32;
        for [x, y] in places.filter(|&[x, y]| x < width && y < height) {
            let (own, slots) = &counts[y * width + x];
            // An aligned run of a Sobol sequence is stratified, and so are the runs of the tile together.
            first = first.next_multiple_of(own.bounces.max(1));
            let shared = (self.reuse != PathReuse::Off && own.reuses_paths).then_some(TileSequence { seed, first });
            self.sample_pixel([left + x, top + y], (*own, shared), slots.start, &mut packet, &mut tile);
            first += own.bounces;
        }
        self.trace(&mut packet, &mut tile);
        tile.flush();
        counts.into_iter().for_each(|(own, slots)| output(&tile.slots[slots], own));
        tile.totals
    }

    fn sample_pixel(
        &self,
        [x, y]: [usize; 2],
        (counts, shared): (SampleCounts, Option<TileSequence>),
        slot: usize,
        packet: &mut CameraPacket,
        tile: &mut FilmTile<'a>,
    ) {
        let (sensor, SampleCounts { samples, bounces, bounce_probability, light_samples, .. }) =
            (self.strategies.context.scene.sensor(), counts);
        let pixel = y * sensor.width + x;
        let (seed, weight) = (hash([self.sequence.seed, pixel as u64]), 1.0 / samples as f32);
        let position = self.sequence.position;
        let splits = bounces.checked_div(samples).unwrap_or(0).max(1);
        let mean_splits = bounces.min(splits * samples) as f32 * bounce_probability / samples as f32;
        let is_due = bounce_probability == 1.0 || Sobol::new(!seed, position).evenly_spaced(0) < bounce_probability;
        dispatch!(_ => for index in 0..samples {
            let (own, slot, first_split) = match self.is_pilot {
                true => ((seed.wrapping_add(u64::from(index) << 32), 0), slot + (index * light_samples) as usize, 0),
                false => ((seed, position * samples + index), slot, position * bounces + index * splits),
            };
            let (split_sequence, wavelengths) = match shared.filter(|_| !self.is_pilot) {
                Some(TileSequence { seed, first }) => ((seed, first + index * splits), Sobol::new(seed, index)),
                None => ((own.0, first_split), Sobol::new(own.0, own.1)),
            };
            let sampler = PathSampler::new(own.0, own.1);
            let (mut within, light_point) = sampler.start();
            if light_samples > 1 && !self.is_pilot {
                // The better pair of dimensions goes to the light.
                within = light_point;
            }
            let (within, filter_weight) = if counts.favours_border { toward_border(within) } else { (within, 1.0) };
            let splits = if index < bounces && is_due { splits } else { 0 };
            let round = (shared.is_some() && splits > 0).then_some(index as usize);
            let sample = PixelSample {
                pixel, slot, weight, filter_weight, light_samples, light_point, splits, mean_splits, split_sequence,
                round,
            };
            packet.rays.push(sensor.ray(Vec2::new(x as f32, y as f32) + within));
            packet.samples.push((sample, sampler, wavelengths));
            if packet.rays.is_full() {
                self.trace(packet, tile);
            }
        });
    }

    /// Traces the packet's camera rays together, and follows each one's path.
    #[inline(never)]
    fn trace(&self, packet: &mut CameraPacket, tile: &mut FilmTile<'a>) {
        match self.strategies.context.is_beauty() {
            true => self.trace_radiance(packet, tile),
            false => self.trace_irradiance(packet, tile),
        }
        packet.rays.clear();
    }

    fn trace_radiance(&self, packet: &mut CameraPacket, tile: &mut FilmTile<'a>) {
        let CameraPacket { rays, samples, hits, scratch: [own, spare], .. } = packet;
        let context = self.strategies.context;
        context.scene.geometry().find_camera_hits(hits, rays);
        dispatch!(_ => for (lane, (sample, sampler, point)) in samples.drain(..).enumerate() {
            let mut path = self.begin_path(sampler, point, rays[lane], context.camera_media(&rays[lane]));
            tile.slots[sample.slot].work[PathPart::Direct as usize] += HIT_COST * (1 + hits[lane].len()) as f32;
            own.hits.clear();
            own.hits.extend_from_slice(&hits[lane]);
            PathIntegrator::new(self.strategies, tile, &sample).run(&mut path, Start::Traced, own, Some(spare));
        });
    }

    fn trace_irradiance(&self, packet: &mut CameraPacket, tile: &mut FilmTile<'a>) {
        let CameraPacket { rays, samples, receivers, scratch: [Scratch { vertex, .. }, spare], .. } = packet;
        let (context, geometry) = (self.strategies.context, self.strategies.context.scene.geometry());
        geometry.find_receivers(receivers, rays);
        dispatch!(_ => for ((ray, query), (sample, sampler, point)) in rays.iter().zip(receivers).zip(&mut *samples) {
            tile.slots[sample.slot].work[PathPart::Direct as usize] += HIT_COST * (1 + query.hits()) as f32;
            let mut media = context.camera_media(ray);
            let Some((hit, surface)) = query.resolve(geometry, ray, &mut media, &mut vertex.spawn) else { continue };
            let wavelengths = (self.wavelength_mode, PathSampler::wavelength_number(*point));
            ReceiverVertex { context, spawn: &vertex.spawn, media: &media, shading_normal: surface.shading_normal }
                .sample_lights(tile, (sample, sampler), wavelengths, self.is_pilot);
            if sample.splits > 0 {
                set_receiver(vertex, hit, &surface);
                let mut path = self.begin_path(sampler.clone(), *point, *ray, media);
                path.throughput.weight *= sample.filter_weight;
                PathIntegrator::new(self.strategies, tile, sample).split(&mut path, vertex, spare);
            }
        });
        samples.clear();
    }

    #[inline(always)]
    fn begin_path(&self, mut sampler: PathSampler, point: Sobol, ray: Ray, media: MediumStack) -> PathState<'a> {
        let (context, (wavelengths, hero)) =
            (self.strategies.context, sampler.wavelengths_of(point, self.wavelength_mode));
        let mut path = PathState::new(context.shading(wavelengths), sampler, hero, ray, media);
        (path.lobes, path.visits_segments) = (context.lobes, context.has_lamp_in_medium);
        path
    }
}
