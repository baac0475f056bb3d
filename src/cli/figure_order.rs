//! The order of a figure's columns, which decides what each `--label` names.

use super::candidates::MethodList;
use crate::compare::Candidate;
use crate::sort;
use clap::{ArgMatches, Command};

/// Where `--method`, `--image` and `--label` stand on the command line.
pub struct FlagOrder {
    methods: Vec<usize>,
    images: Vec<usize>,
    labels: Vec<usize>,
}

impl FlagOrder {
    /// Methods come before images, unless labels among the flags show that the typed order is meant.
    pub fn arrange(&self, candidates: Vec<Candidate>, methods: &[MethodList]) -> Vec<Candidate> {
        if !self.is_interleaved() {
            return candidates;
        }
        let mut images = self.images.iter();
        let place = |candidate: Candidate| {
            let names_it = |list: &MethodList| list.0.iter().any(|method| method.to_string() == candidate.name());
            (methods.iter().position(names_it).map(|list| &self.methods[list]).or_else(|| images.next()), candidate)
        };
        let mut placed: Vec<_> = candidates.into_iter().map(place).collect();
        sort::by_key(&mut placed, |(place, _)| *place);
        placed.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// If the labels may have been meant for the typed order, but do not get it.
    pub fn warning(&self) -> Option<&'static str> {
        let is_reordered = self.images.first().zip(self.methods.last()).is_some_and(|(image, method)| image < method);
        (is_reordered && !self.labels.is_empty() && !self.is_interleaved()).then_some(
            "the labels name the methods first, and then the images; put each --label after what it names to pair them",
        )
    }

    fn is_interleaved(&self) -> bool {
        let last = self.methods.last().max(self.images.last());
        let first = self.methods.iter().chain(&self.images).min();
        self.labels.iter().any(|label| first < Some(label) && Some(label) < last)
    }
}

impl clap::FromArgMatches for FlagOrder {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |flag| matches.indices_of(flag).into_iter().flatten().collect();
        Ok(Self { methods: places("method"), images: places("image"), labels: places("label") })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|order| *self = order)
    }
}

impl clap::Args for FlagOrder {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
