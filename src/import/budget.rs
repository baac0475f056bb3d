//! Keeps what files decode to in proportion to what they store.

use crate::error::{Error, Result};
use crate::limits;
use std::cell::Cell;

/// All the models of a scene draw on one pair, so that many small files expand no further than one.
pub struct Budgets {
    pub geometry: Budget,
    pub textures: Budget,
}

impl Default for Budgets {
    fn default() -> Self {
        let budget = |what, free| Budget { what, free, stored: Cell::new(0), spent: Cell::new(0) };
        Self {
            geometry: budget("geometry", limits::GLTF_GEOMETRY_BYTES),
            textures: budget("textures", limits::GLTF_TEXTURE_BYTES),
        }
    }
}

/// In bytes.
pub struct Budget {
    what: &'static str,
    /// What is allowed however little is stored.
    free: u64,
    stored: Cell<u64>,
    spent: Cell<u64>,
}

impl Budget {
    /// Allows for `bytes` more that were read from a file.
    pub fn earn(&self, bytes: u64) {
        self.stored.set(self.stored.get() + bytes);
    }

    /// Refuses `bytes` more of memory, if that is too much.
    pub fn spend(&self, bytes: u64) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        let (what, stored) = (self.what, self.stored.get());
        let limit = self.free + limits::GLTF_EXPANSION * stored;
        if self.spent.get() <= limit {
            return Ok(());
        }
        let [spent, limit] = [self.spent.get(), limit].map(|bytes| bytes >> 20);
        let message =
            format!("the {what} would expand to {spent} MiB in all, and the limit for {stored} bytes is {limit} MiB");
        Err(Error::limit(message).with_fix("if the counts in the file are right, export it without compression"))
    }
}
