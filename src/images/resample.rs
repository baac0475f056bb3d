//! Cropping and resampling.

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

/// One `pixel` of an image of `size`, interpolated bilinearly from the `pixels` of a smaller one.
pub fn enlarged_pixel((pixels, small): (&[Vec3], [usize; 2]), size: [usize; 2], pixel: usize) -> Vec3 {
    let [(left, right, across), (top, bottom, down)] =
        [(0, pixel % size[0]), (1, pixel / size[0])].map(|(axis, index)| {
            let at = ((index as f32 + 0.5) * small[axis] as f32 / size[axis] as f32 - 0.5).max(0.0);
            ((at as usize).min(small[axis] - 1), (at as usize + 1).min(small[axis] - 1), at.fract())
        });
    let row = |y: usize| pixels[y * small[0] + left].lerp(pixels[y * small[0] + right], across);
    row(top).lerp(row(bottom), down)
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

    #[test]
    fn an_enlarged_ramp_is_linear_between_the_pixel_centres_and_flat_beyond() {
        let ramp = [Vec3::ZERO, Vec3::splat(4.0)];
        assert_eq!([4, 5, 6, 7].map(|pixel| enlarged_pixel((&ramp, [2, 1]), [4, 2], pixel).x), [0.0, 1.0, 3.0, 4.0]);
    }
}
