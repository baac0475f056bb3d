mod mis;
mod reuse;

use super::sampler::STRATIFIED_BATCHES;

/// The index of a batch that shares its sequence with that of no other `number`.
fn independent(number: u64) -> u64 {
    number * 2 * u64::from(STRATIFIED_BATCHES)
}
