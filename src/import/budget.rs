//! Limits decoded size in proportion to stored size, against decompression bombs.

use crate::error::{Error, Result};
use crate::limits;
use std::cell::Cell;

/// One pair is shared by all the models of a scene, so that many small files expand no further than one.
pub struct DecodeBudgets {
    pub geometry: DecodeBudget,
    pub textures: DecodeBudget,
}

impl Default for DecodeBudgets {
    fn default() -> Self {
        let budget = |what, free| DecodeBudget { what, free, stored: Cell::new(0), spent: Cell::new(0) };
        Self {
            geometry: budget("geometry", limits::GLTF_GEOMETRY_BYTES),
            textures: budget("textures", limits::GLTF_TEXTURE_BYTES),
        }
    }
}

/// In bytes.
pub struct DecodeBudget {
    what: &'static str,
    /// The allowance that does not depend on the stored size.
    free: u64,
    stored: Cell<u64>,
    spent: Cell<u64>,
}

impl DecodeBudget {
    /// Raises the allowance for `bytes` that were read from a file.
    pub fn credit(&self, bytes: u64) {
        self.stored.set(self.stored.get() + bytes);
    }

    /// Charges `bytes` of decoded data, and fails if that exceeds the allowance.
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
