//! A 16-bit target that keeps the nearest depth written to it.

pub const CLEAR: u16 = u16::MAX;

/// Rounds away from the light, so that a surface never shadows itself.
#[inline]
pub fn write(stored: &mut u16, depth: f32) {
    *stored = (*stored).min((depth * f32::from(CLEAR) + 1.0) as u16);
}

#[inline]
pub fn is_before(stored: u16, depth: f32) -> bool {
    f32::from(stored) < depth * f32::from(CLEAR)
}

#[inline]
pub fn depth(stored: u16) -> Option<f32> {
    (stored != CLEAR).then(|| f32::from(stored) / f32::from(CLEAR))
}
