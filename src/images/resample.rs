//! Cropping and box-filtered resampling.

use super::Image;
use crate::parallel;
use glam::Vec3;

/// A rectangle of pixels, within its image and not empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Crop {
    pub corner: [usize; 2],
    pub size: [usize; 2],
}

impl Crop {
    pub fn whole(image: &Image) -> Self {
        Self { corner: [0, 0], size: [image.width, image.height] }
    }

    /// For each of `count` output pixels along `axis`, the input pixels that it covers and their weights.
    fn box_weights(&self, axis: usize, count: usize) -> Vec<Vec<(usize, f32)>> {
        let length = self.size[axis];
        let part = |index: usize| {
            // In units of 1 / count of a pixel, so that every edge is a whole number.
            let (start, end) = (index * length, (index + 1) * length);
            let covered = |pixel: usize| end.min((pixel + 1) * count) - start.max(pixel * count);
            let weight = |pixel| (self.corner[axis] + pixel, covered(pixel) as f32 / length as f32);
            (start / count..end.div_ceil(count)).map(weight).collect()
        };
        (0..count).map(part).collect()
    }
}

impl Image {
    /// `crop` resampled with a box filter. Enlarged pixels stay sharp squares.
    pub(crate) fn resampled(&self, crop: Crop, [width, height]: [usize; 2]) -> Self {
        let (columns, rows) = (crop.box_weights(0, width), crop.box_weights(1, height));
        let pixel = |index: usize| -> Vec3 {
            let row =
                |y: usize| columns[index % width].iter().map(move |&(x, weight)| self.rgb[y * self.width + x] * weight);
            rows[index / width].iter().map(|&(y, weight)| row(y).sum::<Vec3>() * weight).sum()
        };
        Self::opaque(width, height, parallel::tabulate(width * height, pixel))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pixel_is_the_mean_of_what_it_covers() {
        let image = Image::opaque(4, 1, [9.0, 0.0, 3.0, 6.0].map(Vec3::splat).to_vec());
        let crop = Crop { corner: [1, 0], size: [3, 1] };
        let row = |width| image.resampled(crop, [width, 2]).rgb[width..].iter().map(|rgb| rgb.x).collect::<Vec<_>>();
        assert_eq!(row(2), [1.0, 5.0]);
        assert_eq!(row(6), [0.0, 0.0, 3.0, 3.0, 6.0, 6.0]);
    }
}
