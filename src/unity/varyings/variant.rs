//! Runs the preprocessor over a struct's slice with one combination of keywords.

use super::expression;
use super::layout::StructLayout;
use super::macros::{self, Macro, Macros};
use super::outline::{DependencySlice, StepKind};
use super::syntax::Declarations;
use super::target::SlotLimit;
use super::token::{Token, TokenCounter};
use crate::error::Result;
use std::collections::HashSet;
use std::rc::Rc;

/// A struct as one variant of the shader has it.
pub struct StructVariant {
    /// Its own name, which an alias or a vertex function's signature led to.
    pub name: Token,
    /// Its HLSL, if it is made up of a vertex function's outputs and so is not in the source.
    pub declaration: Option<String>,
    /// The keywords that are on, apart from the user's own.
    pub keywords: Vec<Rc<str>>,
    pub layout: StructLayout,
    /// The slot limit that the file's pragmas set.
    pub limit: SlotLimit,
}

impl StructVariant {
    /// `None` if the struct lies in a branch that is not taken.
    pub fn new(slice: &DependencySlice, keywords: Vec<Rc<str>>, work: &mut TokenCounter) -> Result<Option<Self>> {
        let one = Rc::new(Macro::plain(vec![slice.name.with_text("1")]));
        let mut macros: Macros = keywords.iter().map(|keyword| (keyword.clone(), one.clone())).collect();
        let (mut declarations, mut required) = (Declarations::default(), None::<&SlotLimit>);
        // The branches that are taken, and those that are taken or follow one that is.
        let (mut taken, mut settled) = (HashSet::new(), HashSet::new());
        work.add(slice.steps.len() + keywords.len(), slice.name)?;
        for &index in &slice.steps {
            let step = &slice.outline.steps[index];
            if step.guard.is_some_and(|guard| !taken.contains(&guard)) {
                continue;
            }
            let name = step.name.text.clone();
            match &step.action {
                StepKind::Branch { previous: Some(previous), .. } if settled.contains(previous) => {
                    _ = settled.insert(index)
                }
                StepKind::Branch { condition, .. } => {
                    if expression::holds(condition, &step.name, &macros, work)? {
                        taken.insert(index);
                        settled.insert(index);
                    }
                }
                StepKind::Define(definition) => _ = macros.insert(name, definition.clone()),
                StepKind::Undefine => _ = macros.remove(&name),
                StepKind::Constant(value) => {
                    let value = Macro::plain(macros::expand(&value.body, &macros, work)?);
                    declarations.constants.insert(name, value.into());
                }
                StepKind::Struct { is_first, text } => {
                    let name = resolved(&step.name, &macros, work)?;
                    declarations.add_text(&name, *is_first, macros::expand(text, &macros, work)?);
                }
                StepKind::Requirement { limit, keywords } => {
                    let applies =
                        keywords.is_empty() || keywords.iter().any(|keyword| macros.contains_key(&keyword.text));
                    if applies && required.is_none_or(|best| limit.slots > best.slots) {
                        required = Some(limit);
                    }
                }
                StepKind::PackMatrix { row_major } => declarations.row_major = *row_major,
                StepKind::InstanceIdIsVarying => declarations.instance_id_is_varying = true,
            }
        }
        let limit = required.cloned().unwrap_or_default();
        let meaning = resolved(slice.name, &macros, work)?;
        let found = [slice.name, &meaning].into_iter().find_map(|name| declarations.structs.get(&name.text));
        let Some(mut definition) = found.cloned() else { return Ok(None) };
        let mut declaration = None;
        if slice.outline.signature.as_ref().is_some_and(|signature| signature.text == definition.name.text) {
            match declarations.sole_struct(&definition, work)? {
                Some(inner) => definition = inner,
                None => declaration = Some(definition.hlsl()),
            }
        }
        let layout = StructLayout::new(&definition, &declarations, work)?;
        Ok(Some(Self { name: definition.name, declaration, keywords, layout, limit }))
    }
}

/// The name that `name` stands for, through macros and typedefs.
fn resolved(name: &Token, macros: &Macros, work: &mut TokenCounter) -> Result<Token> {
    Ok(match &macros::expand(std::slice::from_ref(name), macros, work)?[..] {
        [meaning] if meaning.is_name() => meaning.clone(),
        _ => name.clone(),
    })
}
