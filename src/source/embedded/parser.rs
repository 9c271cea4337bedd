//! A cursor over the host's tokens, and the sums that have been found in them.

use std::collections::HashSet;

use super::expression::{Change, Part, Parts, Sum, Value, join, lone_name, single};
use super::lexer::{Kind, Token, closers};
use super::lists::Lists;
use super::literal::Language;
use super::strings::Host;

/// How many tokens the length of a string is taken to have at most.
const MAX_LENGTH: usize = 12;

pub struct Parser<'a> {
    pub host: &'a Host<'a>,
    pub lists: &'a Lists<'a>,
    /// The joined lists that have no element yet, and so need no separator before the next.
    empty_lists: HashSet<&'a str>,
    pub closers: Vec<usize>,
    pub position: usize,
    /// The index of the token that closes the brackets in hand.
    pub end: usize,
    pub depth: usize,
    /// That of the Python statement in hand.
    pub indent: usize,
    /// Where the statement or argument in hand starts.
    pub statement: usize,
    pub sums: Vec<Sum<'a>>,
}

impl<'a> Parser<'a> {
    pub fn new(host: &'a Host<'a>, lists: &'a Lists<'a>) -> Self {
        let closers = closers(&host.tokens, &["(", "[", "{"], &[")", "]", "}"]);
        Self {
            host,
            lists,
            empty_lists: HashSet::new(),
            closers,
            position: 0,
            end: host.tokens.len(),
            depth: 0,
            indent: 0,
            statement: 0,
            sums: Vec::new(),
        }
    }

    pub fn is(&self, language: Language) -> bool {
        self.host.language == language
    }

    /// Past the brackets in hand, every token is an empty line end.
    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.token(Some(self.position + count).filter(|index| *index < self.end))
    }

    pub fn before(&self, index: usize, count: usize) -> Token<'a> {
        self.token(index.checked_sub(count))
    }

    fn token(&self, index: Option<usize>) -> Token<'a> {
        let none = Token { kind: Kind::LineEnd, start: 0, text: "" };
        index.and_then(|index| self.host.tokens.get(index)).copied().unwrap_or(none)
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.ahead(0);
        self.position += 1;
        token
    }

    pub fn begin_statement(&mut self) {
        self.statement = self.position;
        if self.is(Language::Python) && self.before(self.position, 1).kind == Kind::LineEnd {
            let before = &self.host.text[..self.ahead(0).start];
            self.indent = before.bytes().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        }
    }

    /// A Python string that is a statement of its own reaches no compiler.
    pub fn is_at_docstring(&self) -> bool {
        let is_alone =
            [self.before(self.position, 1), self.ahead(1)].iter().all(|token| token.kind == Kind::LineEnd);
        self.is(Language::Python) && self.ahead(0).is_string() && is_alone
    }

    /// Skips `&`, `*`, the `#` of a macro's parameter, and casts to pointers.
    pub fn skip_prefixes(&mut self) {
        loop {
            let token = self.ahead(0);
            if token.kind == Kind::Symbol && matches!(token.text, "&" | "*" | "#") {
                self.position += 1;
            } else if token.text == "(" && self.before(self.closers[self.position], 1).text == "*" {
                self.position = self.closers[self.position] + 1;
            } else {
                return;
            }
        }
    }

    /// Whether C joins what comes next to the operand that began with `left`, as in `"…" MACRO "…"`.
    pub fn is_adjacent_to(&self, left: Token) -> bool {
        let next = self.ahead(0);
        let is_value =
            |token: Token| token.kind == Kind::Name || token.kind == Kind::Symbol && token.text == "#";
        let has_string = left.is_string() && is_value(next) || is_value(left) && next.is_string();
        self.is(Language::C) && (has_string || left.looks_like_macro() && next.looks_like_macro())
    }

    /// Skips the likes of `#ifdef` between two literals, since only the host's build knows what they choose.
    pub fn skip_directives_between_strings(&mut self, left: Token) -> bool {
        let mut count = 0;
        while left.is_string() && self.ahead(count).kind == Kind::Directive {
            while self.ahead(count).kind != Kind::LineEnd {
                count += 1;
            }
            count += 1;
        }
        let skips = count > 0 && (self.ahead(count).is_string() || self.ahead(count).text == ";");
        self.position += if skips { count } else { 0 };
        skips
    }

    /// Keeps a value that goes somewhere that is not followed.
    pub fn keep(&mut self, parts: Parts<'a>) {
        if parts.len() > 1 || parts.iter().any(|part| matches!(part.value, Value::Text(_))) {
            self.sums.push(Sum { parts, ..Sum::default() });
        }
    }

    pub fn keep_all(&mut self, values: Vec<Parts<'a>>) -> Parts<'a> {
        values.into_iter().for_each(|parts| self.keep(parts));
        single(Value::Unknown)
    }

    pub fn keep_elements(&mut self, mut elements: Vec<Parts<'a>>, at: usize) -> Parts<'a> {
        for parts in elements.iter_mut().filter(|parts| lone_name(parts).is_none()) {
            parts.push(Part { value: Value::ElementEnd, at: Some(at) });
        }
        self.keep_all(elements)
    }

    pub fn assign(&mut self, name: &'a str, parts: Parts<'a>) {
        if parts.is_empty() {
            self.empty_lists.insert(name);
        } else {
            self.empty_lists.remove(name);
        }
        let is_guarded = matches!(self.before(self.statement, 1).text, ")" | ":" | "else");
        let mut sum = Sum { parts, target: Some(name), level: self.depth + self.indent, change: None };
        sum.level += usize::from(is_guarded && sum.extends());
        self.sums.push(sum);
    }

    pub fn append(&mut self, name: &'a str, added: Parts<'a>, at: usize) {
        let mut parts = single(Value::Name(name));
        join(&mut parts, added, at);
        self.assign(name, parts);
    }

    /// A list that the host joins is followed as the string that it will give.
    pub fn push(&mut self, list: &'a str, element: Parts<'a>, at: usize) {
        let mut added = if self.empty_lists.contains(list) { Vec::new() } else { self.separator(list) };
        join(&mut added, element, at);
        self.append(list, added, at);
    }

    pub fn separator(&self, list: &str) -> Parts<'a> {
        self.lists.separator(list).map(single).unwrap_or_default()
    }

    /// Whether the brackets just read hold a string and its length, as in `{src.c_str(), src.size()}`.
    pub fn follows_sized_string(&self, elements: &[Parts]) -> bool {
        let last = (2..MAX_LENGTH).map(|count| self.before(self.position, count));
        let mut names = last.take_while(|token| token.text != ",").filter(|token| token.kind == Kind::Name);
        let is_length =
            |name: String| name.ends_with("size") || name.ends_with("sizeof") || name.contains("len");
        self.is(Language::C) && elements.len() == 2 && names.any(|name| is_length(name.text.to_lowercase()))
    }

    /// The result of a change to `subject`, into which the arguments go whole.
    pub fn change(&mut self, subject: Parts<'a>, change: Change, arguments: Vec<Parts<'a>>) -> Parts<'a> {
        self.sums.push(Sum { parts: subject, change: Some(change), ..Sum::default() });
        let mut result = Vec::new();
        for parts in arguments {
            result.push(Part { value: Value::Inserted(self.sums.len()), at: Some(change.at) });
            self.sums.push(Sum { parts, ..Sum::default() });
        }
        result.extend(single(Value::Unknown));
        result
    }
}
