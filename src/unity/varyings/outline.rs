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
}

impl OutlineStep {
    fn tokens(&self) -> &[Token] {
        match &self.action {
            StepKind::Branch { condition: tokens, .. }
            | StepKind::Struct { text: tokens, .. }
            | StepKind::Requirement { keywords: tokens, .. } => tokens,
            StepKind::Define(definition) | StepKind::Constant(definition) => &definition.body,
            StepKind::Undefine | StepKind::PackMatrix { .. } => &[],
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
    /// What the function of `#pragma vertex` returns.
    pub vertex_output: Option<Rc<str>>,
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
            StepKind::Requirement { .. } | StepKind::PackMatrix { .. } => self.pragmas.push(index),
            _ => self.declarations.entry(step.name.text.clone()).or_default().push(index),
        }
        self.steps.push(step);
        index
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declarations.contains_key(name)
    }

    pub fn slice<'a>(&'a self, name: &'a Token, work: &mut TokenCounter) -> Result<DependencySlice<'a>> {
        let declaring = |name: &Token| self.declarations.get(&name.text).into_iter().flatten().copied();
        let (mut steps, mut names) = (HashSet::new(), HashSet::new());
        let mut pending: Vec<usize> = declaring(name).chain(self.pragmas.iter().copied()).collect();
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
            pending.extend(step.tokens().iter().filter(|token| names.insert(&token.text)).flat_map(declaring));
        }
        Ok(DependencySlice { outline: self, name, steps: sort::unique(steps.into_iter().collect()) })
    }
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
