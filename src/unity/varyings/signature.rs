//! Rewrites the outputs in a vertex function's signature as the text of a struct.

use super::token::Token;

/// A signature whose closing parenthesis may be still to come, since `#if` lines can stand among its parameters.
#[derive(Clone)]
pub struct Signature {
    /// The name of the struct that stands for its outputs.
    pub name: Token,
    pub returned: Token,
    pub has_out_parameters: bool,
    parentheses: usize,
}

impl Signature {
    pub fn new(returned: &Token, function: &Token) -> Self {
        let name = function.with_text(format!("{}Outputs", function.text));
        Self { name, returned: returned.clone(), has_out_parameters: false, parentheses: 1 }
    }

    /// The fields that `tokens` add and, if the signature ends in them, what follows it.
    pub fn read<'a>(&mut self, tokens: &'a [Token]) -> (Vec<Token>, Option<&'a [Token]>) {
        let closing = tokens.iter().position(|token| {
            self.parentheses = self.parentheses + usize::from(token.is("(")) - usize::from(token.is(")"));
            self.parentheses == 0
        });
        let mut depth = 0;
        let divides = |token: &Token| {
            depth += i32::from(token.is("(") || token.is("<")) - i32::from(token.is(")") || token.is(">"));
            depth == 0 && token.is(",")
        };
        let is_out = |token: &Token| token.is("out") || token.is("inout");
        let mut fields = Vec::new();
        for parameter in tokens[..closing.unwrap_or(tokens.len())].split(divides) {
            if let Some(out) = parameter.iter().find(|token| is_out(token)) {
                self.has_out_parameters = true;
                fields.extend(parameter.iter().filter(|token| !is_out(token) && !token.is("in")).cloned());
                fields.push(out.with_text(";"));
            }
        }
        let Some(rest) = closing.map(|index| &tokens[index + 1..]) else { return (fields, None) };
        if !self.returned.is("void") {
            fields.extend([self.returned.clone(), self.returned.with_text("returnValue")]);
            fields.extend(rest.get(..2).filter(|semantic| semantic[0].is(":")).into_iter().flatten().cloned());
            fields.push(self.returned.with_text(";"));
        }
        fields.push(self.returned.with_text("}"));
        (fields, Some(rest))
    }
}
