//! The sky as an infinite area light.

use super::description::Sky;
use super::emitter::LightSample;
use crate::images::Image;
use crate::math::luminance;
use crate::parallel;
use crate::sampling::Distribution1D;
use crate::spectrum::{SampledSpectrum, SampledWavelengths, Spectrum};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

#[derive(Debug)]
pub struct EnvironmentLight {
    spectrum: Spectrum,
    map: Option<EnvironmentMap>,
}

#[derive(Debug)]
struct EnvironmentMap {
    image: Arc<Image>,
    /// In whole turns about +Y.
    turn: f32,
    rows: Distribution1D,
    columns: Vec<Distribution1D>,
}

impl EnvironmentLight {
    pub fn new(sky: &Sky) -> Self {
        let map = sky.map.as_ref().map(|image| EnvironmentMap::new(image.clone(), sky.rotate / 360.0));
        Self { spectrum: Spectrum::emission(&sky.color, sky.intensity), map }
    }

    #[inline]
    pub fn radiance(&self, direction: Vec3, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        match &self.map {
            Some(map) => self.spectrum.lit(map.colour(map.place(direction)), wavelengths),
            None => self.spectrum.at(wavelengths),
        }
    }

    /// What the map multiplies the sky's colour by in `direction`.
    pub fn texel(&self, direction: Vec3) -> Vec3 {
        self.map.as_ref().map_or(Vec3::ONE, |map| map.colour(map.place(direction)))
    }

    /// Whether [`Self::sample_li`] gives anything. A uniform sky is left to BSDF sampling.
    pub fn is_sampled(&self) -> bool {
        self.map.as_ref().is_some_and(|map| map.rows.total() > 0.0)
    }

    /// A direction toward the map's brighter parts, and the radiance from there.
    pub fn sample_li(&self, u: Vec2, wavelengths: &SampledWavelengths) -> Option<(LightSample, SampledSpectrum)> {
        let map = self.map.as_ref().filter(|_| self.is_sampled())?;
        let (row, down) = map.rows.sample_discrete(u.y.into());
        let (column, across) = map.columns[row].sample_discrete(u.x.into());
        let place = Vec2::new(column as f32 + across as f32, row as f32 + down as f32) / map.size();
        let ((sin, cos), (radius, height)) = (((place.x - 0.5 - map.turn) * TAU).sin_cos(), (place.y * PI).sin_cos());
        let to_light = Vec3::new(sin * radius, height, -cos * radius);
        let pdf = Some(self.pdf(to_light)).filter(|&pdf| pdf > 0.0)?;
        let sample = LightSample { to_light, distance: f32::INFINITY, weight: 1.0 / pdf, pdf };
        Some((sample, self.radiance(to_light, wavelengths)))
    }

    /// The density of [`Self::sample_li`] per steradian.
    #[inline]
    pub fn pdf(&self, direction: Vec3) -> f32 {
        let Some(map) = self.map.as_ref().filter(|_| self.is_sampled()) else { return 0.0 };
        let place = map.place(direction);
        let (column, row) = ((place.x as usize).min(map.image.width - 1), (place.y as usize).min(map.image.height - 1));
        let pmf = map.rows.pmf(row);
        if pmf == 0.0 {
            return 0.0;
        }
        let radius = direction.x.hypot(direction.z).max(1e-9);
        pmf * map.columns[row].pmf(column) * map.size().element_product() / (TAU * PI * radius)
    }
}

impl EnvironmentMap {
    fn new(image: Arc<Image>, turn: f32) -> Self {
        let mut map = Self { image, turn, rows: Distribution1D::default(), columns: Vec::new() };
        let (width, height) = (map.image.width, map.image.height);
        // Bilinear filtering spreads a texel over its neighbours, and each shares a corner with them.
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let weight = |x: usize, y: usize| -> f32 {
            corners.iter().map(|corner| luminance(map.colour(Vec2::new(x as f32, y as f32) + *corner))).sum()
        };
        let weights = parallel::tabulate(width * height, |texel| weight(texel % width, texel / width));
        let area = |y: usize| ((y as f32 + 0.5) / height as f32 * PI).sin();
        let row_sum = |(y, row): (usize, &[f32])| f64::from(row.iter().sum::<f32>() * area(y));
        let sum: f64 = weights.chunks(width).enumerate().map(row_sum).sum();
        // MIS compensation: BSDF sampling finds what is no brighter than the mean (Karlík et al. 2019).
        let mean = (sum / f64::from((0..height).map(area).sum::<f32>()) / width as f64) as f32;
        let compensated = |row: &[f32]| Distribution1D::new(row.iter().map(|weight| weight - 1.001 * mean));
        let columns: Vec<_> = weights.chunks(width).map(compensated).collect();
        map.rows = Distribution1D::new(columns.iter().enumerate().map(|(y, row)| row.total() as f32 * area(y)));
        map.columns = columns;
        map
    }

    fn size(&self) -> Vec2 {
        Vec2::new(self.image.width as f32, self.image.height as f32)
    }

    /// Where `direction` falls, in texels.
    fn place(&self, direction: Vec3) -> Vec2 {
        let across = (direction.x.atan2(-direction.z) / TAU + 0.5 + self.turn).rem_euclid(1.0);
        Vec2::new(across, direction.x.hypot(direction.z).atan2(direction.y) / PI) * self.size()
    }

    fn colour(&self, place: Vec2) -> Vec3 {
        let Image { width, height, rgb, .. } = &*self.image;
        let (low, share) = ((place - 0.5).floor(), (place - 0.5).fract_gl());
        let texel = |x: f32, y: f32| {
            rgb[(y as usize).min(height - 1) * width + (x + *width as f32) as usize % width].max(Vec3::ZERO)
        };
        let row = |y: f32| texel(low.x, y).lerp(texel(low.x + 1.0, y), share.x);
        row(low.y).lerp(row(low.y + 1.0), share.y)
    }
}
