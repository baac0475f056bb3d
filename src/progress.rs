//! How long jobs report to, and are stopped by, their caller.

/// Watches a long job, and may cancel it. Every method may be called from any thread.
pub trait Progress: Sync {
    /// A stage called `label` begins, with about `total` units of work.
    fn begin(&self, _label: &str, _total: u64) {}

    /// The stage now seems to hold `total` units in all.
    fn expect(&self, _total: u64) {}

    /// `units` more are done.
    fn advance(&self, _units: u64) {}

    /// Whether the job should stop as soon as it can.
    fn cancelled(&self) -> bool {
        false
    }
}

/// Watches nothing.
pub struct Silent;

impl Progress for Silent {}
