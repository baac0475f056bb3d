//! A quick count through an OBJ, after which each section can be read on its own.

use super::statement::Section;
use crate::parallel;
use std::sync::Arc;

/// What the statements before some point of a file have set up.
#[derive(Debug, Clone, Default)]
pub struct State {
    /// Of positions, texture coordinates and normals.
    pub counts: [usize; 3],
    pub triangles: usize,
    /// The last `usemtl`, and the last `s`.
    pub material: Option<Arc<str>>,
    pub smoothing: Option<u32>,
}

/// The state at the start of each section, and then at the end of the last.
pub fn census(sections: &[Section]) -> Vec<State> {
    let changes: Vec<State> = parallel::map(sections, change_in);
    let mut states = vec![State::default()];
    for (index, change) in changes.into_iter().enumerate() {
        let before = &states[index];
        states.push(State {
            counts: [0, 1, 2].map(|kind| before.counts[kind] + change.counts[kind]),
            triangles: before.triangles + change.triangles,
            material: change.material.or_else(|| before.material.clone()),
            smoothing: change.smoothing.or(before.smoothing),
        });
    }
    states
}

/// The group that follows `s`; 0 is flat.
pub fn smoothing_group(values: &str) -> u32 {
    values.trim().parse().unwrap_or(u32::from(values.trim() == "on"))
}

fn change_in(section: &Section) -> State {
    let mut state = State::default();
    for statement in section.statements() {
        match statement.keyword() {
            "v" => state.counts[0] += 1,
            "vt" => state.counts[1] += 1,
            "vn" => state.counts[2] += 1,
            "f" | "fo" => state.triangles += statement.values().split_ascii_whitespace().count().saturating_sub(2),
            "usemtl" => state.material = Some(statement.name().into()),
            "s" => state.smoothing = Some(smoothing_group(statement.values())),
            _ => {}
        }
    }
    state
}
