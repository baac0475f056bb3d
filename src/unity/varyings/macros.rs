//! Macro definitions and their expansion, as in the C preprocessor.

use super::token::{Token, TokenCounter, TokenCursor, check_depth};
use crate::error::Result;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Debug)]
pub struct Macro {
    /// `None` unless it is called like a function.
    parameters: Option<Vec<Rc<str>>>,
    /// Whether the last parameter takes all further arguments.
    is_variadic: bool,
    pub body: Vec<Token>,
}

impl Macro {
    /// Reads what follows the name in a `#define`.
    pub fn parse(tokens: &[Token]) -> Self {
        let is_call = tokens.first().is_some_and(|open| open.is("(") && !open.spaced);
        match tokens.iter().position(|token| token.is(")")).filter(|_| is_call) {
            Some(close) => {
                let list = &tokens[..close];
                let mut names: Vec<_> =
                    list.iter().filter(|token| token.is_name()).map(|name| name.text.clone()).collect();
                let dots = list.iter().position(|token| token.is("."));
                // `rest...` names its own parameter.
                if dots.is_some_and(|dots| !list[dots - 1].is_name()) {
                    names.push("__VA_ARGS__".into());
                }
                Self { parameters: Some(names), is_variadic: dots.is_some(), body: tokens[close + 1..].to_vec() }
            }
            None => Self::plain(tokens.to_vec()),
        }
    }

    pub fn plain(body: Vec<Token>) -> Self {
        Self { parameters: None, is_variadic: false, body }
    }

    /// One argument for each parameter, from what stands between the parentheses of `call`.
    fn arguments<'a>(&self, call: &Token, inside: &'a [Token]) -> Result<Vec<&'a [Token]>> {
        let wanted = self.parameters.as_ref().map_or(0, Vec::len);
        let mut depth = 0;
        let divides = |token: &Token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            depth == 0 && token.is(",")
        };
        let mut arguments: Vec<_> =
            inside.splitn(if self.is_variadic { wanted } else { usize::MAX }, divides).collect();
        let (given, least) = (arguments.len(), wanted - usize::from(self.is_variadic));
        if wanted > 0 && !(least..=wanted).contains(&given) {
            let more = if self.is_variadic { " or more" } else { "" };
            let error = call.error(format!("`{}` takes {least}{more} arguments, and is given {given}", call.text));
            return Err(error.with_fix("give it one argument for each parameter of its #define"));
        }
        arguments.resize(wanted, &[]);
        Ok(arguments)
    }

    /// The body as it reads with or without variable arguments: `__VA_OPT__(…)` and the comma of `, ## __VA_ARGS__`
    /// stay only if there are some.
    fn variadic_body(&self, call: &Token, has_arguments: bool) -> Result<Vec<Token>> {
        let variable = self.parameters.iter().flatten().last();
        let (mut cursor, mut body) = (TokenCursor::new(&self.body, call), Vec::new());
        while cursor.peek().is_some() {
            let token = cursor.take("a token")?;
            match cursor.rest() {
                _ if token.is("__VA_OPT__") && cursor.skip("(") => {
                    let optional = cursor.enclosed("(", ")")?;
                    // The empty argument holds the place, so that a `##` beside it joins nothing else.
                    let placeholder = variable.map(|name| token.with_text(name.clone()));
                    body.extend_from_slice(if has_arguments { optional } else { placeholder.as_slice() });
                }
                [paste, name, ..] if token.is(",") && paste.is("##") && Some(&name.text) == variable => {
                    cursor.skip("##");
                    body.extend(has_arguments.then(|| token.clone()));
                }
                _ => body.push(token.clone()),
            }
        }
        Ok(body)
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
        self.macros
            .get(&name.text)
            .filter(|_| !name.is_inert && !self.active.contains(&name.text))
            .map(|found| &**found)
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
                let is_inert = token.is_inert || self.active.contains(&token.text);
                expanded.push(Token { is_inert, ..token });
                continue;
            };
            let inside = if definition.parameters.is_some() { cursor.enclosed("(", ")")? } else { &[] };
            let replaced = self.substitute(&token, definition, &definition.arguments(&token, inside)?, depth)?;
            self.active.push(token.text);
            expanded.extend(self.expand(&replaced, depth + 1)?);
            self.active.pop();
        }
        Ok(expanded)
    }

    fn substitute(&mut self, call: &Token, called: &Macro, arguments: &[&[Token]], depth: usize) -> Result<Vec<Token>> {
        let parameters = called.parameters.as_deref().unwrap_or_default();
        let body = match arguments.last().filter(|_| called.is_variadic) {
            Some(variable) => {
                self.work.add(called.body.len(), call)?;
                &called.variadic_body(call, !variable.is_empty())?
            }
            None => &called.body,
        };
        let pastes = |index: Option<usize>| index.and_then(|index| body.get(index)).is_some_and(|t| t.is("##"));
        let mut replaced: Vec<Token> = Vec::new();
        // An empty argument leaves `##` nothing to join on to.
        let mut has_left = false;
        for (index, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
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
