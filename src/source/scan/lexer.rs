//! Splits C into tokens, dropping comments and white space.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub text: Arc<str>,
    /// Counts from 1.
    pub line: usize,
    /// Bytes from the start of the line.
    pub offset: usize,
    /// First on its line, once continued lines are joined.
    pub leads: bool,
    /// Has white space or a comment before it.
    pub spaced: bool,
}

impl Lexeme {
    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

const OPERATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=", "##",
];

/// Bytes up to the first newline that no backslash continues.
fn line_length(text: &str) -> usize {
    text.match_indices('\n').map(|(at, _)| at).find(|&at| !text[..at].ends_with('\\')).unwrap_or(text.len())
}

fn token_length(text: &str, first: char) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let end = |stop: &mut dyn FnMut(usize, char) -> bool| {
        text.char_indices().skip(1).find(|&(at, c)| stop(at, c)).map_or(text.len(), |(at, _)| at)
    };
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        end(&mut |at, c| {
            !(is_word(c)
                || c == '.'
                || (matches!(c, '+' | '-') && text[..at].ends_with(['e', 'E', 'p', 'P'])))
        })
    } else if is_word(first) {
        end(&mut |_, c| !is_word(c))
    } else if matches!(first, '"' | '\'') {
        let mut escaped = false;
        let close = end(&mut |_, c| {
            let closes = !escaped && (c == first || c == '\n');
            escaped = c == '\\' && !escaped;
            closes
        });
        close + usize::from(text[close..].starts_with(first))
    } else {
        OPERATORS
            .iter()
            .find(|operator| text.starts_with(**operator))
            .map_or(first.len_utf8(), |operator| operator.len())
    }
}

pub fn lex(source: &str) -> Vec<Lexeme> {
    let mut lexemes = Vec::new();
    let (mut at, mut line, mut line_start) = (0, 1, 0);
    let (mut leads, mut spaced) = (true, false);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let blank = match first {
            '/' if rest.starts_with("//") => line_length(rest),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '\\' if rest.starts_with("\\\n") => 2,
            _ if first.is_whitespace() => first.len_utf8(),
            _ => 0,
        };
        let len = if blank > 0 { blank } else { token_length(rest, first) };
        if blank == 0 {
            lexemes.push(Lexeme { text: rest[..len].into(), line, offset: at - line_start, leads, spaced });
        }
        (leads, spaced) = (first == '\n' || (leads && blank > 0), blank > 0);
        for (newline, _) in rest[..len].match_indices('\n') {
            (line, line_start) = (line + 1, at + newline + 1);
        }
        at += len;
    }
    lexemes
}

/// The index of the bracket that closes the one at `open`, or the end if none does.
pub fn closing(tokens: &[Lexeme], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Lexeme| {
        depth += nesting(token);
        depth <= 0
    };
    tokens.iter().skip(open).position(closes).map_or(tokens.len(), |at| open + at)
}

/// The tokens between the bracket at `open` and its partner.
pub fn inside(tokens: &[Lexeme], open: usize) -> &[Lexeme] {
    tokens.get(open + 1..closing(tokens, open)).unwrap_or_default()
}

pub fn nesting(token: &Lexeme) -> i32 {
    match &*token.text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// Splits at each `separator` that no bracket encloses.
pub fn split<'a>(tokens: &'a [Lexeme], separator: &str) -> Vec<&'a [Lexeme]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += nesting(token);
        depth == 0 && token.is(separator)
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_vanish_and_positions_stay() {
        let tokens = lex("a /* x\n */ <<= 1e-3f; // b \\\n c\n#  p(\"\\\"//\")");
        let texts: Vec<&str> = tokens.iter().map(|token| &*token.text).collect();
        assert_eq!(texts, ["a", "<<=", "1e-3f", ";", "#", "p", "(", "\"\\\"//\"", ")"]);
        assert_eq!((tokens[1].line, tokens[1].offset, tokens[1].leads), (2, 4, false));
        assert_eq!((tokens[4].line, tokens[4].leads), (4, true));
    }
}
