//! Notes and warnings for the user, each kept once.

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Remarks {
    pub notes: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
}

impl Remarks {
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.insert(warning.into());
    }

    pub fn extend(&mut self, other: Self) {
        self.notes.extend(other.notes);
        self.warnings.extend(other.warnings);
    }
}
