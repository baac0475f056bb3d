//! The values of a method's own options that `tune` searches.

use crate::raster::options::Assignment;

/// One coordinate of the search: alternatives, of which the best is kept. Each sets one or more options together.
#[derive(Clone)]
pub struct Knob(pub Vec<Vec<Assignment>>);

impl Knob {
    /// Each of `alternatives` sets one option.
    pub fn of(alternatives: Vec<Assignment>) -> Self {
        Self(alternatives.into_iter().map(|alternative| vec![alternative]).collect())
    }
}

#[derive(Default)]
pub struct TuneSpace {
    /// In the order in which they are tuned.
    pub knobs: Vec<Knob>,
    /// Settings to fall back on, in order, while the method is over its budget of taps or rays.
    pub less_work: Vec<Assignment>,
    /// Settings to fall back on, in order, while it is over its memory budget.
    pub less_memory: Vec<Assignment>,
    /// Whether it is tuned however badly it starts, because it scores well only when filtered.
    pub needs_filtering: bool,
}

impl TuneSpace {
    pub fn new(knobs: Vec<Knob>) -> Self {
        Self { knobs, ..Self::default() }
    }
}
