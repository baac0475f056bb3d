//! How a command ends.

/// How a command that ran to its end came out.
pub enum Outcome {
    Passed,
    /// A threshold or check failed.
    Failed,
    /// Ctrl-C stopped it early.
    Interrupted,
}
