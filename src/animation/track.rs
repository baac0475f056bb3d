//! A value over time, with the three interpolations of glTF 2.0, appendix C.

use glam::{DQuat, DVec3};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// A cubic Hermite spline. Each key holds its in-tangent, its value and its out-tangent.
    Cubic,
}

/// It holds its first value before its first key, and its last after its last.
#[derive(Debug, Clone)]
pub struct Track {
    /// In seconds, in ascending order. There is at least one.
    pub times: Vec<f64>,
    /// Key by key, `width` numbers for each value or tangent.
    pub values: Vec<f64>,
    pub width: usize,
    pub interpolation: Interpolation,
}

impl Track {
    /// Through `keys`, whose times rise. A cubic one is a Catmull-Rom spline.
    pub fn through(keys: &[(f64, Vec<f64>)], interpolation: Interpolation) -> Option<Self> {
        let (width, mut values) = (keys.first()?.1.len(), Vec::new());
        for (index, (_, value)) in keys.iter().enumerate() {
            let (before, after) = (&keys[index.saturating_sub(1)], &keys[(index + 1).min(keys.len() - 1)]);
            let slope = |at: usize| (after.1[at] - before.1[at]) / (after.0 - before.0).max(f64::MIN_POSITIVE);
            let tangent: Vec<f64> = (0..width).filter(|_| interpolation == Interpolation::Cubic).map(slope).collect();
            values.extend([&tangent[..], value, &tangent].concat());
        }
        Some(Self { times: keys.iter().map(|key| key.0).collect(), values, width, interpolation })
    }

    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    pub fn at(&self, time: f64) -> Vec<f64> {
        let (key, s) = self.locate(time);
        if s == 0.0 {
            return self.value(key).to_vec();
        }
        let (from, to, span) = (self.value(key), self.value(key + 1), self.times[key + 1] - self.times[key]);
        let blend = |at: usize| {
            if self.interpolation == Interpolation::Linear {
                return from[at] + (to[at] - from[at]) * s;
            }
            let (leaving, arriving) = (self.element(3 * key + 2)[at], self.element(3 * key + 3)[at]);
            let tangents = span * s * (1.0 - s) * ((1.0 - s) * leaving - s * arriving);
            from[at] + (to[at] - from[at]) * s * s * (3.0 - 2.0 * s) + tangents
        };
        (0..self.width).map(blend).collect()
    }

    /// A single value, without a spline's overshoot past its least and greatest keys.
    pub fn bounded(&self, time: f64) -> f64 {
        let keys = || (0..self.times.len()).map(|key| self.value(key)[0]);
        self.at(time)[0].clamp(keys().fold(f64::INFINITY, f64::min), keys().fold(f64::NEG_INFINITY, f64::max))
    }

    pub fn vector(&self, time: f64) -> DVec3 {
        DVec3::from_slice(&self.at(time))
    }

    /// Of a track of quaternions. Linear interpolation is spherical, and takes the short way.
    pub fn rotation(&self, time: f64) -> DQuat {
        let unit = |values: &[f64]| DQuat::from_vec4(glam::DVec4::from_slice(values).normalize_or(glam::DVec4::W));
        match self.locate(time) {
            (key, s) if s > 0.0 && self.interpolation == Interpolation::Linear => {
                unit(self.value(key)).slerp(unit(self.value(key + 1)), s).normalize()
            }
            _ => unit(&self.at(time)),
        }
    }

    /// Of a track of unit vectors. Linear interpolation follows a great circle at a steady rate.
    pub fn direction(&self, time: f64) -> DVec3 {
        let (key, s) = self.locate(time);
        let from = DVec3::from_slice(self.value(key));
        if s > 0.0 && self.interpolation == Interpolation::Linear {
            let (axis, angle) = DQuat::from_rotation_arc(from, DVec3::from_slice(self.value(key + 1))).to_axis_angle();
            return DQuat::from_axis_angle(axis, angle * s) * from;
        }
        self.vector(time).normalize_or(from)
    }

    /// The last key that is not after `time`, and the share of the way to the next one.
    fn locate(&self, time: f64) -> (usize, f64) {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return (next.saturating_sub(1), 0.0);
        }
        (next - 1, (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1]))
    }

    fn value(&self, key: usize) -> &[f64] {
        self.element(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key })
    }

    fn element(&self, index: usize) -> &[f64] {
        &self.values[index * self.width..][..self.width]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spline_with_a_cubics_tangents_is_that_cubic() {
        let (cubic, slope) = (|t: f64| t * t * t - 2.0 * t, |t: f64| 3.0 * t * t - 2.0);
        let times = vec![-1.0, 0.5, 3.0];
        let values = times.iter().flat_map(|&t| [slope(t), cubic(t), slope(t)]).collect();
        let track = Track { times, values, width: 1, interpolation: Interpolation::Cubic };
        for time in [-2.0, -0.3, 0.5, 1.7, 9.0] {
            assert!((track.at(time)[0] - cubic(f64::clamp(time, -1.0, 3.0))).abs() < 1e-12, "{time}");
        }
    }

    #[test]
    fn a_direction_turns_at_a_steady_rate() {
        let track = Track::through(&[(0.0, vec![1.0, 0.0, 0.0]), (9.0, vec![0.0, 1.0, 0.0])], Interpolation::Linear);
        assert!(track.unwrap().direction(3.0).abs_diff_eq(DVec3::new(0.75f64.sqrt(), 0.5, 0.0), 1e-12));
    }
}
