//! The integer arithmetic of `#if` lines and array lengths.

use super::macros::{self, Macros};
use super::token::{Token, TokenCounter, TokenCursor, check_depth};
use crate::error::Result;

/// From the loosest binding to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Whether the `condition` after `directive` holds. As in C, a name that is no macro is 0.
pub fn holds(condition: &[Token], directive: &Token, macros: &Macros, work: &mut TokenCounter) -> Result<bool> {
    let known = macros::expand(&resolve_defined(condition, directive, macros)?, macros, work)?;
    // A macro may itself expand to `defined(X)`.
    let known = resolve_defined(&known, directive, macros)?;
    if let Some([name, _]) = known.windows(2).find(|pair| pair[0].is_name() && pair[1].is("(")) {
        let fix = format!("say what it gives, as in --define \"{}(a,b)=1\"", name.text);
        return Err(name.error(format!("unknown macro `{}`", name.text)).with_fix(fix));
    }
    let number =
        |token: Token| if token.is_name() { token.with_text(if token.is("true") { "1" } else { "0" }) } else { token };
    Ok(value(&known.into_iter().map(number).collect::<Vec<_>>(), directive)? != 0)
}

fn resolve_defined(tokens: &[Token], start: &Token, macros: &Macros) -> Result<Vec<Token>> {
    let (mut cursor, mut resolved) = (TokenCursor::new(tokens, start), Vec::new());
    while cursor.peek().is_some() {
        if !cursor.skip("defined") {
            resolved.push(cursor.take("a value")?.clone());
            continue;
        }
        let in_parentheses = cursor.skip("(");
        let name = cursor.take("a macro's name")?;
        if in_parentheses && !name.is(")") {
            cursor.require(")")?;
        }
        // Within an expansion, a defined macro has already been replaced by its value.
        let is_defined = !name.is_name() || macros.contains_key(&name.text);
        resolved.push(name.with_text(if is_defined { "1" } else { "0" }));
    }
    Ok(resolved)
}

/// The value of `tokens`, which follow `start` and hold only numbers and operators.
pub fn value(tokens: &[Token], start: &Token) -> Result<i64> {
    let mut cursor = TokenCursor::new(tokens, start);
    let value = ternary(&mut cursor, 0)?;
    if cursor.peek().is_some() { Err(cursor.missing("an operator")) } else { Ok(value) }
}

fn ternary(cursor: &mut TokenCursor, depth: usize) -> Result<i64> {
    let condition = binary(cursor, 0, depth)?;
    if !cursor.skip("?") {
        return Ok(condition);
    }
    let yes = ternary(cursor, depth + 1)?;
    cursor.require(":")?;
    let no = ternary(cursor, depth + 1)?;
    Ok(if condition != 0 { yes } else { no })
}

fn binary(cursor: &mut TokenCursor, loosest: usize, depth: usize) -> Result<i64> {
    let mut left = unary(cursor, depth)?;
    let level_of = |token: &Token| OPERATORS.iter().position(|level| level.contains(&&*token.text));
    while let Some(level) = cursor.peek().and_then(level_of).filter(|&level| level >= loosest) {
        let operator = cursor.take("an operator")?;
        left = apply(&operator.text, left, binary(cursor, level + 1, depth)?);
    }
    Ok(left)
}

fn unary(cursor: &mut TokenCursor, depth: usize) -> Result<i64> {
    let token = cursor.take("a value")?;
    check_depth(depth, "expressions", token)?;
    match &*token.text {
        "!" => Ok(i64::from(unary(cursor, depth + 1)? == 0)),
        "~" => Ok(!unary(cursor, depth + 1)?),
        "-" => Ok(unary(cursor, depth + 1)?.saturating_neg()),
        "+" => unary(cursor, depth + 1),
        "(" => ternary(cursor, depth + 1).and_then(|value| cursor.require(")").map(|()| value)),
        name if token.is_name() => {
            Err(token.error(format!("unknown constant `{name}`")).with_fix(format!("give it with --define {name}=N")))
        }
        text => integer(text).ok_or_else(|| token.error(format!("expected a whole number below 2^63, not `{text}`"))),
    }
}

fn integer(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

/// Division by zero gives 0, because both sides of `&&` are evaluated here.
fn apply(operator: &str, left: i64, right: i64) -> i64 {
    match operator {
        "||" => i64::from(left != 0 || right != 0),
        "&&" => i64::from(left != 0 && right != 0),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => i64::from(left == right),
        "!=" => i64::from(left != right),
        "<" => i64::from(left < right),
        ">" => i64::from(left > right),
        "<=" => i64::from(left <= right),
        ">=" => i64::from(left >= right),
        "<<" => left.saturating_mul(1 << right.clamp(0, 62)),
        ">>" => left >> right.clamp(0, 63),
        "+" => left.saturating_add(right),
        "-" => left.saturating_sub(right),
        "*" => left.saturating_mul(right),
        "/" => left.checked_div(right).unwrap_or(0),
        _ => left.checked_rem(right).unwrap_or(0),
    }
}
