//! What a C host has switched off with `#if 0`.

use super::lexer::{Kind, Token};

/// Gives the live tokens, and those between an `#if 0` and its next branch or its end.
pub fn split<'a>(tokens: &[Token<'a>]) -> (Vec<Token<'a>>, Vec<Token<'a>>) {
    let (mut live, mut dead) = (Vec::new(), Vec::new());
    // How many `#if`s have been opened since the `#if 0`, itself included.
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        if token.kind == Kind::Directive && depth > 0 {
            match tokens.get(at + 1).map(|word| word.text) {
                Some("if" | "ifdef" | "ifndef") => depth += 1,
                Some("endif") => depth -= 1,
                Some("else" | "elif") if depth == 1 => depth = 0,
                _ => {}
            }
        }
        if depth > 0 {
            dead.push(*token);
            continue;
        }
        live.push(*token);
        if ends_if_0(&live) {
            depth = 1;
        }
    }
    (live, dead)
}

fn ends_if_0(tokens: &[Token]) -> bool {
    let Some((_, line)) = tokens.split_last().filter(|(last, _)| last.kind == Kind::LineEnd) else {
        return false;
    };
    let last_words = line.iter().rev().filter(|token| token.kind != Kind::LineComment);
    last_words.take(3).map(|token| token.text).eq(["0", "if", "#"])
}
