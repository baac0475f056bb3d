//! The nested solids that hold a point, by priority (Schmidt and Budge 2002).

use smallvec::SmallVec;

/// A solid's rank. Where solids overlap, the greatest fills the space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Solid {
    pub priority: i32,
    pub object: u32,
    /// A bit for each kind of ray that it exists for.
    pub visibility: u8,
}

/// What crossing a solid's surface does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Crossing {
    /// Changes the winding number by 1 or −1.
    Wind(i16),
    /// Goes in or out, for a mesh whose normals cannot say which.
    Toggle,
    /// Crosses two faces back to back. Within a solid that was entered by one face they are an inner wall;
    /// otherwise they are its surface, stored twice.
    Twin,
}

/// The solids that a path is in, in ascending rank, each with its winding number. 0 marks one entered by twin faces.
#[derive(Debug, Default, PartialEq)]
pub struct MediumStack(SmallVec<[(Solid, i16); 2]>);

impl Clone for MediumStack {
    #[inline(always)]
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        match self.0[..] {
            [] => {}
            [only] => copy.0.push(only),
            _ => copy.0.extend_from_slice(&self.0),
        }
        copy
    }
}

impl MediumStack {
    #[inline]
    pub fn cross(&mut self, solid: Solid, crossing: Crossing) {
        // Nested solids are mostly crossed at the top of the stack.
        let place = self.0.iter().rposition(|entry| entry.0 <= solid).map_or(0, |below| below + 1);
        let found = place.checked_sub(1).filter(|&index| self.0[index].0 == solid).ok_or(place);
        match (found, crossing) {
            (Err(place), Crossing::Wind(winding)) => self.0.insert(place, (solid, winding)),
            (Err(place), Crossing::Toggle | Crossing::Twin) => self.0.insert(place, (solid, 0)),
            (Ok(index), Crossing::Twin) if self.0[index].1 != 0 => {}
            (Ok(index), Crossing::Wind(winding)) if self.0[index].1 != 0 && self.0[index].1 != -winding => {
                self.0[index].1 = self.0[index].1.saturating_add(winding);
            }
            (Ok(index), _) => drop(self.0.remove(index)),
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The solid that fills the space, among those with the `visibility` bit.
    #[inline(always)]
    pub fn active(&self, visibility: u8) -> Option<Solid> {
        self.0.iter().rev().map(|entry| entry.0).find(|solid| solid.visibility & visibility != 0)
    }
}
