//! Which pixels of a view are scored: a region of the image, and receivers by name.

use crate::error::{Error, Result};
use crate::raster::GBuffer;
use crate::scene::Scene;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// The default scores every lit receiver in view.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScoreMask {
    pub region: Option<Region>,
    /// Names of objects or materials. Empty means all.
    pub receivers: Vec<String>,
}

impl ScoreMask {
    /// The luminance of E₀ in each pixel, and 0 outside the mask. Fails if nothing is left to score.
    pub fn weights(&self, scene: &Scene, receivers: &GBuffer) -> Result<Vec<f32>> {
        let weights = self.masked_weights(scene, receivers)?;
        if weights.iter().any(|&weight| weight > 0.0) {
            return Ok(weights);
        }
        let fix = if *self == Self::default() {
            "aim the camera at an opaque surface that faces a light"
        } else {
            "widen the region, or name receivers that are in view"
        };
        Err(Error::new("there is nothing to score: no lit receiver is in sight").with_fix(fix))
    }

    /// Whether anything is left to score.
    pub fn reaches(&self, scene: &Scene, receivers: &GBuffer) -> Result<bool> {
        Ok(self.masked_weights(scene, receivers)?.iter().any(|&weight| weight > 0.0))
    }

    fn masked_weights(&self, scene: &Scene, receivers: &GBuffer) -> Result<Vec<f32>> {
        let mut weights = receivers.weights();
        if !self.receivers.is_empty() {
            let wanted = self.wanted_objects(scene)?;
            let shares = receivers.coverage(|object| wanted[object]);
            weights.iter_mut().zip(shares).filter(|(_, share)| *share < 0.5).for_each(|(weight, _)| *weight = 0.0);
        }
        if let Some(region) = &self.region {
            let size @ [width, _] = scene.camera().size;
            let [columns, rows] = region.pixels(size)?;
            let outside = |pixel: usize| !(columns.contains(&(pixel % width)) && rows.contains(&(pixel / width)));
            weights.iter_mut().enumerate().filter(|(pixel, _)| outside(*pixel)).for_each(|(_, weight)| *weight = 0.0);
        }
        Ok(weights)
    }

    fn wanted_objects(&self, scene: &Scene) -> Result<Vec<bool>> {
        let description = scene.description();
        let names = || {
            let objects = description.objects.iter();
            objects.map(|object| [&*object.name, description.materials[object.material].name.as_str()])
        };
        let known = || names().flatten().filter(|name| !name.is_empty());
        if let Some(unknown) = self.receivers.iter().find(|name| !known().any(|known| known == *name)) {
            return Err(Error::unknown("object or material", unknown, known()));
        }
        Ok(names().map(|own| self.receivers.iter().any(|name| own.contains(&name.as_str()))).collect())
    }
}

/// A rectangle of the image. It parses from `X,Y,WIDTH,HEIGHT`, each in pixels or with a `%`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Region([ImageLength; 4]);

/// A horizontal or vertical distance in an image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ImageLength {
    Pixels(u32),
    Percent(f64),
}

impl ImageLength {
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().strip_suffix('%') {
            Some(number) => number.trim().parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(Self::Percent),
            None => text.trim().parse().ok().map(Self::Pixels),
        }
    }

    /// The length in pixels, along a side of `side` pixels.
    pub fn along(self, side: usize) -> f64 {
        match self {
            Self::Pixels(pixels) => pixels.into(),
            Self::Percent(percent) => percent / 100.0 * side as f64,
        }
    }
}

impl Region {
    /// Its columns and rows in an image of `size`.
    pub fn pixels(&self, size @ [width, height]: [usize; 2]) -> Result<[Range<usize>; 2]> {
        let spans = [0, 1].map(|axis| {
            let [start, length] = [axis, axis + 2].map(|at| self.0[at].along(size[axis]));
            start.round() as usize..(start + length).round() as usize
        });
        if spans.iter().zip(size).all(|(span, side)| !span.is_empty() && span.end <= side) {
            return Ok(spans);
        }
        Err(Error::new(format!("the region {self} is empty or reaches outside the {width}x{height} image"))
            .with_fix("give X,Y,WIDTH,HEIGHT from the top left corner; percentages suit any size"))
    }
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lengths: Option<Vec<_>> = text.split(',').map(ImageLength::parse).collect();
        lengths.and_then(|lengths| lengths.try_into().ok()).map(Self).ok_or_else(|| {
            Error::new(format!("`{text}` is not a region"))
                .with_fix("write X,Y,WIDTH,HEIGHT, such as 200,100,64,48 or 25%,50%,50%,50%")
        })
    }
}

impl fmt::Display for Region {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths = self.0.map(|length| match length {
            ImageLength::Pixels(pixels) => pixels.to_string(),
            ImageLength::Percent(percent) => format!("{percent}%"),
        });
        out.write_str(&lengths.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_is_in_pixels_or_percent_and_lies_within_the_image() {
        let pixels = |text: &str| text.parse::<Region>().and_then(|region| region.pixels([200, 100])).ok();
        assert_eq!(pixels("10, 20, 30, 40"), Some([10..40, 20..60]));
        assert_eq!(pixels("25%,50%,50%,50%"), Some([50..150, 50..100]));
        for bad in ["0,0,201,10", "0,0,0,10", "1,2,3", "-1,0,5,5", "0,0,nan%,5", "0.25,0,0.5,1", ""] {
            assert_eq!(pixels(bad), None, "{bad}");
        }
    }
}
