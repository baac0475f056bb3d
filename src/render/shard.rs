//! The part of a render that one machine takes.

use crate::error::{Error, Result};
use crate::limits;
use std::fmt;
use std::str::FromStr;

/// Shard `number` of `count`, from 1. It renders every `count`th batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

/// A shard of a render of `total_spp` samples per pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Share {
    pub shard: Shard,
    pub total_spp: u32,
}

impl Share {
    /// The samples per pixel that this shard renders.
    pub fn spp(&self, batch_spp: u32) -> u32 {
        let batches = (self.shard.number - 1..self.total_spp.div_ceil(batch_spp)).step_by(self.shard.count as usize);
        batches.map(|batch| batch_spp.min(self.total_spp - batch * batch_spp)).sum()
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(number, count)| [number, count].map(|part| part.trim().parse())) {
            Some([Ok(number @ 1..), Ok(count @ ..=limits::SHARDS)]) if number <= count => Ok(Self { number, count }),
            _ => {
                Err(Error::new(format!("expected I/N such as 3/8, with I from 1 to N and N up to {}", limits::SHARDS)))
            }
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_are_dealt_in_turn_and_the_last_may_be_short() {
        let spp = |number, count| Share { shard: Shard { number, count }, total_spp: 19 }.spp(4);
        assert_eq!([1, 2].map(|number| spp(number, 2)), [4 + 4 + 3, 4 + 4]);
        assert_eq!([1, 5, 6].map(|number| spp(number, 7)), [4, 3, 0]);
    }
}
