//! Where insets go when none is given.

use crate::images::Crop;
use crate::metrics::ErrorMap;

const COUNT: usize = 2;
/// An inset's side is the image's shorter side divided by this.
const FRACTION: usize = 5;
const SMALLEST: usize = 8;

/// Squares around the peaks of the sum of `maps`, the highest first, and disjoint if the image has room.
pub fn worst<'a>(size @ [width, height]: [usize; 2], maps: impl Iterator<Item = &'a ErrorMap>) -> Vec<Crop> {
    let mut total = ErrorMap { width, height, values: vec![0.0; width * height] };
    for map in maps {
        total.values.iter_mut().zip(&map.values).for_each(|(total, error)| *total += error);
    }
    let side = (width.min(height) / FRACTION).max(SMALLEST).min(width).min(height);
    let mut next = || {
        // Searching with a smaller patch centres the inset on the error.
        let patch = total.worst_patch(side / 2);
        let middle = [patch.x + patch.width / 2, patch.y + patch.height / 2];
        let corner = [0, 1].map(|axis| middle[axis].saturating_sub(side / 2).min(size[axis] - side));
        let taken =
            |axis: usize| middle[axis].saturating_sub(side * 3 / 2)..size[axis].min(middle[axis] + side * 3 / 2);
        taken(1).for_each(|y| total.values[y * width..][taken(0)].fill(0.0));
        (patch.flip, Crop { corner, size: [side, side] })
    };
    // The first inset is always returned, and others only while some error is left.
    let found = (0..COUNT).map(|_| next()).enumerate().take_while(|(index, (error, _))| *index == 0 || *error > 0.0);
    found.map(|(_, (_, crop))| crop).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insets_are_centred_on_separate_faults() {
        let spot =
            |x: usize, y: usize, at: usize| (x..x + 10).contains(&(at % 200)) && (y..y + 10).contains(&(at / 200));
        let values = (0..200 * 100).map(|at| 0.5 * f32::from(spot(30, 40, at)) + f32::from(spot(190, 0, at))).collect();
        let insets = worst([200, 100], [ErrorMap { width: 200, height: 100, values }].iter());
        assert_eq!(insets, [[180, 0], [25, 35]].map(|corner| Crop { corner, size: [20, 20] }));
    }
}
