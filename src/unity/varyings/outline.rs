//! A program's declarations, each with the `#if` branch that guards it, before any keyword is chosen.
//!
//! Function bodies are dropped, and a struct's [`DependencySlice`] keeps only what can change it. That is what
//! makes it cheap to try every combination of keywords.

use super::macros::Macro;
use super::target::SlotLimit;
use super::token::{Token, TokenCounter};
use crate::error::Result;
use crate::sort;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// Bounds the search for names that `##` can make, which is quadratic in a name's length.
const LONGEST_PASTED_NAME: usize = 96;

#[derive(Debug)]
pub struct OutlineStep {
    /// The name that it declares, or its directive.
    pub name: Token,
    /// The index of the innermost branch that holds it.
    pub guard: Option<usize>,
    pub action: StepKind,
}

#[derive(Debug)]
pub enum StepKind {
    /// `#if` or, with the index of the branch before it, `#elif` or `#else`.
    Branch {
        previous: Option<usize>,
        condition: Vec<Token>,
    },
    /// `#define`, or a `typedef`.
    Define(Rc<Macro>),
    Undefine,
    /// A `static const int`, which may be an array's length.
    Constant(Rc<Macro>),
    /// A run of a struct's text between two directives; the first begins after its name.
    Struct {
        is_first: bool,
        text: Vec<Token>,
    },
    /// A pragma that raises the slot limit: always, or only for variants with one of `keywords`.
    Requirement {
        limit: SlotLimit,
        keywords: Vec<Token>,
    },
    PackMatrix {
        row_major: bool,
    },
    /// From here on `SV_InstanceID` takes a slot.
    InstanceIdIsVarying,
}

impl OutlineStep {
    fn tokens(&self) -> &[Token] {
        match &self.action {
            StepKind::Branch { condition: tokens, .. }
            | StepKind::Struct { text: tokens, .. }
            | StepKind::Requirement { keywords: tokens, .. } => tokens,
            StepKind::Define(definition) | StepKind::Constant(definition) => &definition.body,
            StepKind::Undefine | StepKind::PackMatrix { .. } | StepKind::InstanceIdIsVarying => &[],
        }
    }
}

/// Keywords of which a variant has at most one, from a `multi_compile` or `shader_feature` line.
#[derive(Debug, Clone)]
pub struct KeywordSet {
    pub keywords: Vec<Rc<str>>,
    /// Whether a variant may have none of them.
    pub optional: bool,
}

#[derive(Default)]
pub struct Outline {
    pub steps: Vec<OutlineStep>,
    pub keyword_sets: Vec<KeywordSet>,
    /// Each struct's name, once, in order.
    pub structs: Vec<Token>,
    pub declares_vertex_function: bool,
    /// The struct that the function of `#pragma vertex` returns, or else `signature`.
    pub vertex_output: Option<Token>,
    /// The struct that is made up of that function's return value and `out` parameters.
    pub signature: Option<Token>,
    /// The steps that declare each name.
    declarations: HashMap<Rc<str>, Vec<usize>>,
    pragmas: Vec<usize>,
}

/// The steps that one struct depends on.
pub struct DependencySlice<'a> {
    pub outline: &'a Outline,
    pub name: &'a Token,
    /// Indices into the outline's steps, in rising order.
    pub steps: Vec<usize>,
}

impl Outline {
    /// Appends `step`, and returns its index.
    pub fn push(&mut self, step: OutlineStep) -> usize {
        let index = self.steps.len();
        match step.action {
            StepKind::Branch { .. } => {}
            StepKind::Requirement { .. } | StepKind::PackMatrix { .. } | StepKind::InstanceIdIsVarying => {
                self.pragmas.push(index)
            }
            _ => self.declarations.entry(step.name.text.clone()).or_default().push(index),
        }
        self.steps.push(step);
        index
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declarations.contains_key(name)
    }

    /// Where `name` is first declared as a struct, or else as what may be an alias of one.
    pub fn declaration(&self, name: &str) -> Option<&Token> {
        let mut steps = self.declaring(name).map(|index| &self.steps[index]);
        let is_alias = |step: &&OutlineStep| match (&step.action, step.tokens()) {
            (StepKind::Define(_), [meaning]) => self.declares(&meaning.text),
            _ => false,
        };
        let alias = steps.clone().find(is_alias);
        steps.find(|step| matches!(step.action, StepKind::Struct { .. })).or(alias).map(|step| &step.name)
    }

    /// Names a struct whose text came before its name, as in a `typedef`.
    pub fn rename(&mut self, from: &str, to: &Token) {
        let steps = self.declarations.remove(from).unwrap_or_default();
        steps.iter().for_each(|&index| self.steps[index].name = to.clone());
        self.declarations.entry(to.text.clone()).or_default().extend(steps);
    }

    fn declaring<'a>(&'a self, name: &str) -> impl Iterator<Item = usize> + Clone + use<'a> {
        self.declarations.get(name).into_iter().flatten().copied()
    }

    pub fn slice<'a>(&'a self, name: &'a Token, work: &mut TokenCounter) -> Result<DependencySlice<'a>> {
        let (mut steps, mut words) = (HashSet::new(), HashSet::<&str>::new());
        let mut pending: Vec<usize> = self.declaring(&name.text).chain(self.pragmas.iter().copied()).collect();
        while !pending.is_empty() {
            while let Some(index) = pending.pop() {
                if !steps.insert(index) {
                    continue;
                }
                let step = &self.steps[index];
                work.add(1 + step.tokens().len(), name)?;
                pending.extend(step.guard);
                if let StepKind::Branch { previous, .. } = step.action {
                    pending.extend(previous);
                }
                let fresh = step.tokens().iter().filter(|token| words.insert(&token.text));
                pending.extend(fresh.flat_map(|token| self.declaring(&token.text)));
            }
            // `##` can make the name of a macro that the text never spells, as in `FIELDS_##count`.
            if words.contains("##") {
                let mut pasted = Vec::new();
                for declared in self.declarations.keys().filter(|declared| !words.contains(&***declared)) {
                    let (is_pasted, lookups) = is_concatenation(declared, &words);
                    work.add(1 + lookups / 16, name)?;
                    pasted.extend(is_pasted.then_some(&**declared));
                }
                pending.extend(pasted.iter().flat_map(|declared| self.declaring(declared)));
                words.extend(pasted);
            }
        }
        Ok(DependencySlice { outline: self, name, steps: sort::unique(steps.into_iter().collect()) })
    }
}

/// Whether `name` is some of `words` in a row, and how many look-ups that took to tell.
fn is_concatenation(name: &str, words: &HashSet<&str>) -> (bool, usize) {
    if name.len() > LONGEST_PASTED_NAME {
        return (false, 0);
    }
    let (mut reached, mut lookups) = ([false; LONGEST_PASTED_NAME + 1], 0);
    reached[0] = true;
    for start in 0..name.len() {
        if reached[start] {
            lookups += name.len() - start;
            (start + 1..=name.len())
                .for_each(|end| reached[end] |= name.get(start..end).is_some_and(|part| words.contains(part)));
        }
    }
    (reached[name.len()], lookups)
}

impl<'a> DependencySlice<'a> {
    fn steps(&self) -> impl Iterator<Item = &'a OutlineStep> {
        self.steps.iter().map(|&index| &self.outline.steps[index])
    }

    /// Whether any of its text reads `word`, in any letter case.
    pub fn mentions(&self, word: &str) -> bool {
        self.steps().flat_map(OutlineStep::tokens).any(|token| token.text.eq_ignore_ascii_case(word))
    }

    /// The names that its conditions test, directly or through a macro.
    pub fn tested(&self) -> HashSet<Rc<str>> {
        let is_test =
            |step: &&OutlineStep| matches!(step.action, StepKind::Branch { .. } | StepKind::Requirement { .. });
        let mut pending: Vec<&Token> = self.steps().filter(is_test).flat_map(OutlineStep::tokens).collect();
        let mut names = HashSet::new();
        while let Some(token) = pending.pop() {
            if token.is_name()
                && !["defined", "true", "false"].contains(&&*token.text)
                && names.insert(token.text.clone())
            {
                let steps = self.outline.declarations.get(&token.text).into_iter().flatten();
                pending.extend(steps.flat_map(|&index| self.outline.steps[index].tokens()));
            }
        }
        names
    }
}
