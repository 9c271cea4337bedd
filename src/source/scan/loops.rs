//! The loops of a function.

use std::ops::Range;

use super::lexer::{Lexeme, closing, inside, split};

/// Generated code can have thousands of loops, and the first ones tell enough.
const MOST: usize = 256;

pub struct Loop<'a> {
    pub start: &'a [Lexeme],
    pub condition: &'a [Lexeme],
    pub step: &'a [Lexeme],
    /// Its tokens in the function's body, head included.
    pub span: Range<usize>,
}

pub fn loops(body: &[Lexeme]) -> Vec<Loop<'_>> {
    let read = |at: usize| {
        let (start, condition, step) = match split(inside(body, at + 1), ";")[..] {
            [start, condition, step] => (start, condition, step),
            [condition] => (&[][..], condition, &[][..]),
            _ => return None,
        };
        Some(Loop { start, condition, step, span: at..statement_end(body, at) })
    };
    (0..body.len())
        .filter(|&at| body[at].is("for") || body[at].is("while"))
        .filter_map(read)
        .take(MOST)
        .collect()
}

impl<'a> Loop<'a> {
    /// The `k` of `for (int k = 0; …)`.
    pub fn counter(&self) -> Option<&'a str> {
        self.start.windows(2).find(|pair| pair[1].is("=")).map(|pair| &*pair[0].text)
    }
}

/// Where the statement that starts at `at` ends. An `else` branch is not counted in.
fn statement_end(body: &[Lexeme], mut at: usize) -> usize {
    while let Some(token) = body.get(at) {
        match &*token.text {
            "{" => return closing(body, at),
            ";" => return at,
            "(" | "[" => at = closing(body, at) + 1,
            _ => at += 1,
        }
    }
    body.len()
}
