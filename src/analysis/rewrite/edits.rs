//! Changes to a list of tokens, and the text that they give.

use std::collections::HashMap;
use std::ops::Range;

use crate::source::Token;

#[derive(Clone)]
pub struct Edits<'a> {
    tokens: &'a [Token],
    replaced: HashMap<usize, String>,
    /// These three are the instrumentation proper, which [`Self::plain`] leaves out.
    rewritten: HashMap<usize, String>,
    before: HashMap<usize, String>,
    after: HashMap<usize, String>,
}

impl<'a> Edits<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let [replaced, rewritten, before, after] = Default::default();
        Self { tokens, replaced, rewritten, before, after }
    }

    pub fn replace(&mut self, token: usize, text: impl Into<String>) {
        self.replaced.insert(token, text.into());
    }

    pub fn erase(&mut self, tokens: Range<usize>) {
        tokens.for_each(|token| self.replace(token, ""));
    }

    /// Unlike [`Self::replace`], it is no part of the plain text.
    pub fn rewrite(&mut self, token: u32, text: impl Into<String>) {
        self.rewritten.insert(token as usize, text.into());
    }

    /// Unlike [`Self::erase`], it leaves the tokens in the plain text.
    pub fn hide(&mut self, tokens: Range<u32>) {
        tokens.for_each(|token| self.rewrite(token, ""));
    }

    /// A later edit at the same token goes inside the earlier ones.
    pub fn insert_before(&mut self, token: u32, text: &str) {
        self.before.entry(token as usize).or_default().push_str(text);
    }

    /// After the token before `end`. Here too, a later edit goes inside.
    pub fn insert_at_end(&mut self, end: u32, text: &str) {
        self.after.entry(end as usize - 1).or_default().insert_str(0, text);
    }

    pub fn wrap(&mut self, tokens: Range<u32>, open: &str, close: &str) {
        self.insert_before(tokens.start, open);
        self.insert_at_end(tokens.end, close);
    }

    /// Where the token at `at` of the `original` ones stands now. The debugger may have added some before it.
    pub fn position_of(&self, original: &[Token], at: usize) -> usize {
        let later = self.tokens.iter().skip(at).position(|token| Some(token) == original.get(at));
        later.map_or(self.tokens.len(), |later| at + later)
    }

    fn spelling(&self, token: usize) -> &str {
        self.replaced.get(&token).map_or(self.tokens[token].spelling(), String::as_str)
    }

    /// For `__typeof__`, which needs a copy of an expression that compiles but never runs.
    pub fn plain(&self, tokens: Range<u32>) -> String {
        tokens.map(|token| self.spelling(token as usize)).collect::<Vec<_>>().join(" ")
    }

    /// Each of the `lines` stands before its token, and they are in order.
    pub fn text(&self, lines: impl Iterator<Item = (usize, String)>) -> String {
        let (mut text, mut lines) = (String::new(), lines.peekable());
        for at in 0..self.tokens.len() {
            while let Some((_, line)) = lines.next_if(|(token, _)| *token <= at) {
                text.extend(["\n", &line, "\n"]);
            }
            let (before, after) = (self.before.get(&at), self.after.get(&at));
            let own = self.rewritten.get(&at).map_or(self.spelling(at), String::as_str);
            text.extend([before.map_or("", String::as_str), own, after.map_or("", String::as_str)]);
            text.push(if own == ";" { '\n' } else { ' ' });
        }
        text
    }
}
