//! The solids that hold a point.

use smallvec::SmallVec;

/// Each solid that a path is in, with how many times its surface winds around the path.
#[derive(Debug, Default, PartialEq)]
pub struct MediumStack(SmallVec<[(u32, i32); 2]>);

impl Clone for MediumStack {
    #[inline]
    fn clone(&self) -> Self {
        if self.0.is_empty() { Self::default() } else { Self(SmallVec::from_slice(&self.0)) }
    }
}

impl MediumStack {
    /// Crosses the surface of `object`: `winding` is 1 inward and −1 outward. A mesh whose normals
    /// cannot be trusted passes `None`, and every crossing takes the path in or out.
    #[inline]
    pub fn cross(&mut self, object: u32, winding: Option<i32>) {
        match (self.0.iter().position(|entry| entry.0 == object), winding) {
            (None, _) => self.0.push((object, winding.unwrap_or(1))),
            (Some(index), Some(winding)) if self.0[index].1 + winding != 0 => self.0[index].1 += winding,
            (Some(index), _) => drop(self.0.swap_remove(index)),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The solid, if there is just one.
    #[inline]
    pub fn only(&self) -> Option<u32> {
        if let [(object, _)] = self.0[..] { Some(object) } else { None }
    }

    #[inline]
    pub fn objects(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|entry| entry.0)
    }
}
