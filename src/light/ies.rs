//! A luminaire's measured intensity by direction, in the coordinates of IES LM-75.

use glam::Vec3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Photometry {
    A,
    B,
    C,
}

#[derive(Debug)]
pub struct IesProfile {
    /// The file's text, for `export`.
    pub source: String,
    pub photometry: Photometry,
    /// In degrees, rising. Neither is empty.
    pub vertical: Vec<f32>,
    pub horizontal: Vec<f32>,
    /// For each horizontal angle, one for each vertical one.
    pub candela: Vec<f32>,
}

impl IesProfile {
    pub fn peak(&self) -> f32 {
        self.candela.iter().copied().fold(0.0, f32::max)
    }

    /// The candela along the unit vector `local`: Z is the axis, X is the horizontal 0° of type C and Y its 90°.
    pub fn at(&self, local: Vec3) -> f32 {
        let Vec3 { x, y, z } = local;
        let [vertical, horizontal] = match self.photometry {
            Photometry::C => [x.hypot(y).atan2(z), y.atan2(x)],
            Photometry::B => [y.atan2(z), x.atan2(y.hypot(z))],
            Photometry::A => [y.atan2(x.hypot(z)), x.atan2(z)],
        }
        .map(f32::to_degrees);
        let vertical = if self.vertical[0] >= 0.0 { vertical.abs() } else { vertical };
        let (Some((row, down)), Some((plane, next, across))) =
            (locate(&self.vertical, vertical), self.planes(horizontal))
        else {
            return 0.0;
        };
        let count = self.vertical.len();
        let in_plane = |plane: usize| {
            let values = &self.candela[plane * count..][..count];
            values[row] + (values[(row + 1).min(count - 1)] - values[row]) * down
        };
        in_plane(plane) + (in_plane(next) - in_plane(plane)) * across
    }

    /// The two planes around the horizontal `angle`, and the share of the second. The range of angles states the symmetry.
    fn planes(&self, angle: f32) -> Option<(usize, usize, f32)> {
        let (first, last, count) =
            (self.horizontal[0], self.horizontal[self.horizontal.len() - 1], self.horizontal.len());
        let folded = match self.photometry {
            _ if count == 1 => first,
            Photometry::A | Photometry::B if first >= 0.0 => angle.abs(),
            Photometry::A | Photometry::B => angle,
            Photometry::C if first == 0.0 && last <= 90.0 => (90.0 - (90.0 - angle.abs()).abs()).min(last),
            Photometry::C if first == 0.0 && last <= 180.0 => angle.abs().min(last),
            Photometry::C if first == 90.0 && last == 270.0 && angle.abs() < 90.0 => 180.0 - angle,
            Photometry::C => first + (angle - first).rem_euclid(360.0),
        };
        if self.photometry == Photometry::C && folded > last {
            return Some((count - 1, 0, (folded - last) / (first + 360.0 - last).max(1e-3)));
        }
        locate(&self.horizontal, folded).map(|(plane, share)| (plane, (plane + 1).min(count - 1), share))
    }
}

/// The last of `angles` that is not above `angle`, and the share of the way to the next. `None` outside their range.
fn locate(angles: &[f32], angle: f32) -> Option<(usize, f32)> {
    let index = angles.partition_point(|&other| other <= angle).checked_sub(1)?;
    match angles.get(index + 1) {
        Some(next) => Some((index, (angle - angles[index]) / (next - angles[index]))),
        None => (angle <= angles[index] + 1e-4).then_some((index, 0.0)),
    }
}
