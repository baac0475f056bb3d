//! Macro definitions and their expansion, as in the C preprocessor.

use super::token::{Token, TokenCounter, TokenCursor, check_depth};
use crate::error::Result;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Debug)]
pub struct Macro {
    /// `None` unless it is called like a function.
    parameters: Option<Vec<Rc<str>>>,
    pub body: Vec<Token>,
}

impl Macro {
    /// Reads what follows the name in a `#define`.
    pub fn parse(tokens: &[Token]) -> Self {
        let is_call = tokens.first().is_some_and(|open| open.is("(") && !open.spaced);
        match tokens.iter().position(|token| token.is(")")).filter(|_| is_call) {
            Some(close) => {
                let names = tokens[..close].iter().filter(|token| token.is_name());
                Self {
                    parameters: Some(names.map(|name| name.text.clone()).collect()),
                    body: tokens[close + 1..].to_vec(),
                }
            }
            None => Self::plain(tokens.to_vec()),
        }
    }

    pub fn plain(body: Vec<Token>) -> Self {
        Self { parameters: None, body }
    }
}

pub type Macros = HashMap<Rc<str>, Rc<Macro>>;

/// `tokens` with every macro replaced. What a macro yields is placed where it was used.
pub fn expand(tokens: &[Token], macros: &Macros, work: &mut TokenCounter) -> Result<Vec<Token>> {
    Expander { macros, work, active: Vec::new() }.expand(tokens, 0)
}

struct Expander<'a> {
    macros: &'a Macros,
    work: &'a mut TokenCounter,
    /// A macro is not replaced within its own expansion.
    active: Vec<Rc<str>>,
}

impl<'a> Expander<'a> {
    fn definition(&self, name: &Token) -> Option<&'a Macro> {
        self.macros.get(&name.text).filter(|_| !self.active.contains(&name.text)).map(|found| &**found)
    }

    fn expand(&mut self, tokens: &[Token], depth: usize) -> Result<Vec<Token>> {
        let Some(first) = tokens.first() else { return Ok(Vec::new()) };
        check_depth(depth, "macros", first)?;
        self.work.add(tokens.len(), first)?;
        let (mut cursor, mut expanded) = (TokenCursor::new(tokens, first), Vec::new());
        while let Some(next) = cursor.peek() {
            // What a macro yields may end in the name of one whose arguments follow.
            let is_called = |last: &mut Token| {
                next.is("(") && self.definition(last).is_some_and(|found| found.parameters.is_some())
            };
            let token = expanded.pop_if(is_called).map_or_else(|| cursor.take("a token").cloned(), Ok)?;
            let definition = self.definition(&token).filter(|found| found.parameters.is_none() || cursor.skip("("));
            let Some(definition) = definition else {
                expanded.push(token);
                continue;
            };
            let inside = if definition.parameters.is_some() { cursor.enclosed("(", ")")? } else { &[] };
            let replaced = self.substitute(&token, definition, &arguments(inside), depth)?;
            self.active.push(token.text);
            expanded.extend(self.expand(&replaced, depth + 1)?);
            self.active.pop();
        }
        Ok(expanded)
    }

    fn substitute(&mut self, call: &Token, called: &Macro, arguments: &[&[Token]], depth: usize) -> Result<Vec<Token>> {
        let parameters = called.parameters.as_deref().unwrap_or_default();
        if !parameters.is_empty() && parameters.len() != arguments.len() {
            let (name, wanted, given) = (&call.text, parameters.len(), arguments.len());
            return Err(call.error(format!("`{name}` takes {wanted} arguments, and is given {given}")));
        }
        let pastes = |index: Option<usize>| index.and_then(|index| called.body.get(index)).is_some_and(|t| t.is("##"));
        let mut replaced: Vec<Token> = Vec::new();
        // An empty argument leaves `##` nothing to join on to.
        let mut has_left = false;
        for (index, token) in called.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let follows_paste = pastes(index.checked_sub(1));
            let mut piece = match parameters.iter().position(|name| *name == token.text) {
                Some(which) if follows_paste || pastes(Some(index + 1)) => arguments[which].to_vec(),
                Some(which) => self.expand(arguments[which], depth + 1)?,
                None => vec![call.with_text(token.text.clone())],
            };
            let joins_last = follows_paste && has_left;
            has_left = joins_last || !piece.is_empty();
            if joins_last && let (Some(last), Some(first)) = (replaced.pop_if(|_| !piece.is_empty()), piece.first_mut())
            {
                *first = call.with_text(format!("{}{}", last.text, first.text));
                self.work.add(first.text.len(), call)?;
            }
            self.work.add(piece.len() + parameters.len(), call)?;
            replaced.extend(piece);
        }
        Ok(replaced)
    }
}

/// Splits at the commas that no parentheses hold.
fn arguments(inside: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let divides = |token: &Token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0 && token.is(",")
    };
    inside.split(divides).collect()
}
