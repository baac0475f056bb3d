//! Finds the combination of open keywords under which a struct takes the most slots.

use super::outline::{DependencySlice, KeywordSet};
use super::token::TokenCounter;
use super::variant::StructVariant;
use crate::error::Error;
use crate::sort;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

/// The number of tokens that all the searches in one file may process: about a second's worth.
pub const TOKEN_BUDGET: usize = 20_000_000;

/// Unity sets these by platform or XR mode, so they are off unless the user defines them.
const CLOSED_PREFIXES: [&str; 4] = ["SHADER_API_", "SHADER_STAGE_", "STEREO_", "UNITY_COMPILER_"];

/// For each keyword set that affects a struct, the keywords that a variant may take from it. The first is the default.
pub struct KeywordSpace(Vec<Vec<Option<Rc<str>>>>);

pub struct WorstCase {
    pub variant: Option<StructVariant>,
    /// Whether every combination was tried.
    pub exhaustive: bool,
    /// The first combination that could not be counted.
    pub failure: Option<(Vec<Rc<str>>, Error)>,
}

impl KeywordSpace {
    /// `on` and `off` are the keywords that the user has fixed.
    pub fn new(slice: &DependencySlice, on: &[&str], off: &[&str]) -> Self {
        let tested = slice.tested();
        let is_free = |name: &&Rc<str>| {
            !slice.outline.declares(name) && !CLOSED_PREFIXES.iter().any(|start| name.starts_with(start))
        };
        let free = sort::unique(tested.iter().filter(is_free).cloned().collect());
        let alone = free.into_iter().map(|name| KeywordSet { keywords: vec![name], optional: true });
        // Last first, so that the file's own sets overrule those of `unity.hlsl`.
        let sets = slice.outline.keyword_sets.iter().rev().cloned().chain(alone);
        let (mut seen, mut choices) = (HashSet::new(), Vec::new());
        for KeywordSet { mut keywords, optional } in sets {
            keywords.retain(|keyword| seen.insert(keyword.clone()) && !off.contains(&&**keyword));
            if keywords.iter().any(|keyword| on.contains(&&**keyword)) {
                continue;
            }
            // To this struct, a keyword that it never tests is the same as none.
            let mut options: Vec<_> = keywords.into_iter().map(|keyword| tested.get(&keyword).cloned()).collect();
            options.splice(..0, optional.then_some(None));
            let mut distinct = HashSet::new();
            options.retain(|option| distinct.insert(option.clone()));
            if options.iter().any(Option::is_some) {
                choices.push(options);
            }
        }
        Self(choices)
    }

    /// The keywords that can be on or off, sorted.
    pub fn open(&self) -> Vec<Rc<str>> {
        sorted(self.0.iter().filter(|options| options.len() > 1).flatten())
    }

    /// The keywords of the default variant: the first of each set that has no `_`.
    pub fn defaults(&self) -> Vec<Rc<str>> {
        self.keywords(&vec![0; self.0.len()])
    }

    fn keywords(&self, picks: &[usize]) -> Vec<Rc<str>> {
        sorted(self.0.iter().zip(picks).map(|(options, &pick)| &options[pick]))
    }

    /// Tries every combination if that fits `budget` at `cost` tokens each, and otherwise hill-climbs.
    pub fn worst(&self, slice: &DependencySlice, cost: usize, budget: usize) -> WorstCase {
        let combinations = self.0.iter().fold(1, |product: usize, options| product.saturating_mul(options.len()));
        let exhaustive = combinations.saturating_mul(cost) <= budget;
        let worst = WorstCase { variant: None, exhaustive, failure: None };
        let mut search = KeywordSearch { choices: self, slice, budget: budget.saturating_mul(2), worst };
        if exhaustive {
            (0..combinations).for_each(|number| _ = search.evaluate(&self.picks(number)));
        } else {
            // A field that needs two keywords at once is found only by starting with all of them on.
            search.hill_climb(self.0.iter().map(|options| options.len() - 1).collect());
            search.hill_climb(vec![0; self.0.len()]);
        }
        search.worst
    }

    fn picks(&self, mut number: usize) -> Vec<usize> {
        let digit = |options: &Vec<_>| {
            let pick = number % options.len();
            number /= options.len();
            pick
        };
        self.0.iter().map(digit).collect()
    }
}

fn sorted<'a>(options: impl Iterator<Item = &'a Option<Rc<str>>>) -> Vec<Rc<str>> {
    sort::unique(options.flatten().cloned().collect())
}

/// Ordered by slots, the lower limit and lanes; on a tie, the variant with the fewest keywords is reported.
type SlotCost = (usize, Reverse<usize>, usize, Reverse<usize>);

fn slot_cost(variant: &StructVariant) -> SlotCost {
    let StructVariant { layout, limit, keywords, .. } = variant;
    (layout.vectors.len(), Reverse(limit.slots), layout.lanes(), Reverse(keywords.len()))
}

struct KeywordSearch<'a> {
    choices: &'a KeywordSpace,
    slice: &'a DependencySlice<'a>,
    budget: usize,
    worst: WorstCase,
}

impl KeywordSearch<'_> {
    fn evaluate(&mut self, picks: &[usize]) -> Option<SlotCost> {
        if self.budget == 0 {
            self.worst.exhaustive = false;
            return None;
        }
        let mut work = TokenCounter::default();
        let outcome = StructVariant::new(self.slice, self.choices.keywords(picks), &mut work);
        // An error quotes its line, which takes a walk through the file.
        let quoting = if outcome.is_err() { self.slice.name.source.text.len() / 16 } else { 0 };
        self.budget = self.budget.saturating_sub(work.done() + picks.len() + quoting);
        let variant = outcome
            .map_err(|error| _ = self.worst.failure.get_or_insert((self.choices.keywords(picks), error)))
            .ok()??;
        let found = Some(slot_cost(&variant));
        if found > self.worst.variant.as_ref().map(slot_cost) {
            self.worst.variant = Some(variant);
        }
        found
    }

    /// Changes one set at a time for as long as that raises the cost.
    fn hill_climb(&mut self, mut picks: Vec<usize>) {
        let mut reached = self.evaluate(&picks);
        loop {
            let before = reached;
            for (set, options) in self.choices.0.iter().enumerate() {
                for option in 0..options.len() {
                    let kept = std::mem::replace(&mut picks[set], option);
                    match self.evaluate(&picks) {
                        found if found > reached => reached = found,
                        _ => picks[set] = kept,
                    }
                }
            }
            if reached == before {
                return;
            }
        }
    }
}
