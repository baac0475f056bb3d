//! The sky, ready to be looked up and sampled.

use super::Sky;
use crate::images::Image;
use crate::math::luminance;
use crate::sampling::Distribution1D;
use crate::spectrum::{SampledSpectrum, SampledWavelengths, Spectrum};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

#[derive(Debug)]
pub struct EnvironmentLight {
    spectrum: Spectrum,
    map: Option<Map>,
}

#[derive(Debug)]
struct Map {
    picture: Arc<Image>,
    /// In whole turns about +Y.
    turn: f32,
    rows: Distribution1D,
    columns: Vec<Distribution1D>,
}

impl EnvironmentLight {
    pub fn new(sky: &Sky) -> Self {
        let map = sky.map.as_ref().map(|picture| Map::new(picture.clone(), sky.rotate / 360.0));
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

    /// Whether [`Self::sample`] gives anything. An even sky is best found by the surface's own samples.
    pub fn is_sampled(&self) -> bool {
        self.map.as_ref().is_some_and(|map| map.rows.total() > 0.0)
    }

    /// A direction in proportion to the map's brightness.
    pub fn sample(&self, random: Vec2) -> Option<Vec3> {
        let map = self.map.as_ref().filter(|_| self.is_sampled())?;
        let (row, down) = map.rows.sample_discrete(random.y.into());
        let (column, across) = map.columns[row].sample_discrete(random.x.into());
        let place = Vec2::new(column as f32 + across, row as f32 + down) / map.size();
        let ((sin, cos), (radius, height)) = (((place.x - 0.5 - map.turn) * TAU).sin_cos(), (place.y * PI).sin_cos());
        Some(Vec3::new(sin * radius, height, -cos * radius))
    }

    /// The density of [`Self::sample`] per steradian.
    #[inline]
    pub fn pdf(&self, direction: Vec3) -> f32 {
        let Some(map) = self.map.as_ref().filter(|_| self.is_sampled()) else { return 0.0 };
        let place = map.place(direction);
        let (column, row) =
            ((place.x as usize).min(map.picture.width - 1), (place.y as usize).min(map.picture.height - 1));
        let chance = map.rows.pmf(row);
        if chance == 0.0 {
            return 0.0;
        }
        let radius = direction.x.hypot(direction.z).max(1e-9);
        chance * map.columns[row].pmf(column) * map.size().element_product() / (TAU * PI * radius)
    }
}

impl Map {
    fn new(picture: Arc<Image>, turn: f32) -> Self {
        let mut map = Self { picture, turn, rows: Distribution1D::default(), columns: Vec::new() };
        let (width, height) = (map.picture.width, map.picture.height);
        // Blending spreads a texel over its neighbours, and each shares a corner with them.
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let weight = |x: usize, y: usize| {
            corners.iter().map(|corner| luminance(map.colour(Vec2::new(x as f32, y as f32) + *corner))).sum()
        };
        let columns: Vec<_> = (0..height).map(|y| Distribution1D::new((0..width).map(|x| weight(x, y)))).collect();
        let area = |y: usize| ((y as f32 + 0.5) / height as f32 * PI).sin();
        map.rows = Distribution1D::new(columns.iter().enumerate().map(|(y, row)| row.total() as f32 * area(y)));
        map.columns = columns;
        map
    }

    fn size(&self) -> Vec2 {
        Vec2::new(self.picture.width as f32, self.picture.height as f32)
    }

    /// Where `direction` falls, in texels.
    fn place(&self, direction: Vec3) -> Vec2 {
        let across = (direction.x.atan2(-direction.z) / TAU + 0.5 + self.turn).rem_euclid(1.0);
        Vec2::new(across, direction.x.hypot(direction.z).atan2(direction.y) / PI) * self.size()
    }

    fn colour(&self, place: Vec2) -> Vec3 {
        let Image { width, height, rgb, .. } = &*self.picture;
        let (low, share) = ((place - 0.5).floor(), (place - 0.5).fract_gl());
        let texel = |x: f32, y: f32| {
            rgb[(y as usize).min(height - 1) * width + (x + *width as f32) as usize % width].max(Vec3::ZERO)
        };
        let row = |y: f32| texel(low.x, y).lerp(texel(low.x + 1.0, y), share.x);
        row(low.y).lerp(row(low.y + 1.0), share.y)
    }
}
