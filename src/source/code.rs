//! A unit and its tokens.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Unit;
use super::scan::{Lexeme, lex};
use crate::diagnostic::Location;

#[derive(Debug)]
pub struct Code {
    pub unit: Unit,
    pub tokens: Vec<Lexeme>,
    /// The same for two texts that differ only in comments and layout.
    pub meaning: u64,
}

impl Code {
    pub fn new(unit: Unit) -> Self {
        let tokens = lex(&unit.text);
        let mut hasher = DefaultHasher::new();
        let knows_lines = tokens.iter().any(|token| token.is("__LINE__"));
        for line in tokens.chunk_by(|_, next| !next.leads) {
            // To the preprocessor, spaces and line ends do matter.
            let is_directive = line[0].is("#");
            line.iter().enumerate().for_each(|(at, token)| {
                (&token.text, is_directive && at > 0 && token.spaced, knows_lines.then_some(token.line))
                    .hash(&mut hasher)
            });
            is_directive.then(|| line.len().hash(&mut hasher));
            // The compiler reads a header named by a macro itself, and it may have changed.
            if matches!(line, [_, include, name, ..] if is_directive && include.is("include") && name.is_name())
            {
                fastrand::u64(..).hash(&mut hasher);
            }
        }
        Self { meaning: hasher.finish(), unit, tokens }
    }

    pub fn locate(&self, token: &Lexeme) -> Option<Location> {
        let line = self.unit.locate(token.line)?;
        // A token from a macro has the macro's place but not its length.
        let written = self
            .tokens
            .get(self.token_at(token.line, token.offset))
            .filter(|written| written.line == token.line)
            .unwrap_or(token);
        Some(line.at(token.offset..token.offset + written.text.len()))
    }

    /// The index of the last token that starts at or before this place.
    pub fn token_at(&self, line: usize, offset: usize) -> usize {
        self.tokens.partition_point(|token| (token.line, token.offset) <= (line, offset)).saturating_sub(1)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.tokens.iter().any(|token| token.is(name))
    }

    /// Whether the name occurs in code that an `#if` may switch off, here or on another device.
    pub fn may_switch_off(&self, name: &str) -> bool {
        let mut depth = 0;
        self.tokens.chunk_by(|_, next| !next.leads).any(|line| {
            if let [hash, word, ..] = line
                && hash.is("#")
            {
                match &*word.text {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "endif" => depth -= 1,
                    _ => {}
                }
            }
            depth > 0 && line.iter().any(|token| token.is(name))
        })
    }
}
