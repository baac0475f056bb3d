//! Notes and warnings for the user, without duplicates.

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Diagnostics {
    pub notes: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
}

impl Diagnostics {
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
