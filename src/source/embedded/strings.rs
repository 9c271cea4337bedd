//! Reads a host file as tokens in which each run of adjacent literals is one decoded string.

use std::ops::Range;

use super::expression::{Assembly, Change, Text};
use super::lexer::{Kind, Lexer, Token, closers};
use super::literal::{self, Language};
use super::mapped::Mapped;
use super::stringify::{self, Macros};
use super::{dead_code, escapes, kernel};

pub struct Host<'a> {
    pub text: &'a str,
    pub language: Language,
    pub tokens: Vec<Token<'a>>,
    pub strings: Vec<Text>,
    pub comments: Vec<Range<usize>>,
    pub dead_comments: Vec<Range<usize>>,
}

/// The `//` comments that are first on their line.
fn leading_comments(text: &str, tokens: &[Token]) -> Vec<Range<usize>> {
    let leads = |token: &&Token| {
        let before = text[..token.start].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    };
    let comments = tokens.iter().filter(|token| token.kind == Kind::LineComment).filter(leads);
    comments.map(|token| token.start..token.end()).collect()
}

impl<'a> Host<'a> {
    pub fn read(text: &'a str, language: Language) -> Self {
        let (mut live, dead) = dead_code::split(&Lexer::new(text, language).collect::<Vec<_>>());
        let (comments, dead_comments) = (leading_comments(text, &live), leading_comments(text, &dead));
        let mut host =
            Self { text, language, tokens: Vec::new(), strings: Vec::new(), comments, dead_comments };
        live.retain(|token| token.kind != Kind::LineComment);
        host.decode(&live);
        for string in &mut host.strings {
            string.starts_kernel = kernel::starts_in(string.value.text());
        }
        host
    }

    fn decode(&mut self, tokens: &[Token<'a>]) {
        let text = self.text;
        let macros = (self.language == Language::C).then(|| Macros::find(text, tokens));
        let closers = closers(tokens, &["("], &[")"]);
        let mut index = 0;
        while let Some(&token) = tokens.get(index) {
            index += 1;
            let language = self.language;
            if token.kind == Kind::Literal
                && let Some(literal) = literal::at(text, token.start, language)
            {
                let string = self.string_at(token);
                let field = escapes::decode(text, &literal, language, &mut string.value);
                string.change = string.change.or(field.map(|at| Change { at, how: Assembly::Formatted }));
            } else if token.kind == Kind::Name
                && let Some(macros) = &macros
                && let Some(&close) = closers.get(index).filter(|close| **close < tokens.len())
                && self.tokens.last().is_none_or(|last| last.text != "define")
                && macros.stringifies(token.text, self.is_at_value())
            {
                let argument = &tokens[index + 1..close];
                index = close + 1;
                match macros.first_expansion(token.text, argument) {
                    // Such a value is as unknown as that of any other macro, and spoils no neighbour.
                    Some(_) if argument.len() == 1 => self.tokens.push(token),
                    expansion => {
                        let string = self.string_at(token);
                        stringify::decode(text, argument, &mut string.value);
                        let replaced = expansion.map(|at| Change { at, how: Assembly::Replaced });
                        let cut = macros
                            .first_host_condition(argument)
                            .map(|at| Change { at, how: Assembly::Concatenated });
                        string.change = string.change.or(replaced).or(cut);
                    }
                }
            } else if language == Language::C && token.text == "endl" {
                self.tokens.truncate(self.tokens.len() - if self.ends_with_std() { 2 } else { 0 });
                self.string_at(token).value.put("\n", token.start..token.end());
            } else {
                self.tokens.push(token);
            }
        }
    }

    fn ends_with_std(&self) -> bool {
        matches!(&self.tokens[..], [.., name, colons] if name.text == "std" && colons.text == "::")
    }

    /// A macro that starts a declaration or statement gives code, unless it is the first thing in the file.
    fn is_at_value(&self) -> bool {
        self.tokens
            .last()
            .is_none_or(|last| last.kind != Kind::LineEnd && !matches!(last.text, ";" | "}" | ")"))
    }

    /// The string that the token continues, or a new one.
    fn string_at(&mut self, token: Token<'a>) -> &mut Text {
        if self.language == Language::Rust || !self.tokens.last().is_some_and(Token::is_string) {
            self.tokens.push(Token { kind: Kind::String(self.strings.len()), ..token });
            let value = Mapped::default();
            self.strings.push(Text { value, opens_at: token.start, change: None, starts_kernel: false });
        }
        let last = self.strings.len() - 1;
        &mut self.strings[last]
    }
}
