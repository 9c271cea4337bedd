//! A rough reading of C, Python or Rust as tokens. It keeps nothing, so a caller can stop early.

use super::literal::{self, Language};

const PAIRS: [&str; 11] = ["::", "->", "=>", "==", "!=", "<=", ">=", "+=", "%=", "<<", "##"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Symbol,
    Literal,
    /// Literals that have been decoded, as an index into the host's strings.
    String(usize),
    LineComment,
    /// The `#` that starts a directive of C's preprocessor.
    Directive,
    /// The end of such a directive, or of a Python statement.
    LineEnd,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_string(&self) -> bool {
        matches!(self.kind, Kind::String(_))
    }

    pub fn looks_like_macro(&self) -> bool {
        self.kind == Kind::Name && !self.text.bytes().any(|byte| byte.is_ascii_lowercase())
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    language: Language,
    at: usize,
    depth: usize,
    first_on_line: bool,
    in_directive: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, language: Language) -> Self {
        Self { text, language, at: 0, depth: 0, first_on_line: true, in_directive: false }
    }

    pub fn in_directive(&self) -> bool {
        self.in_directive
    }

    /// Moves on by a token, or by something that is none.
    fn step(&mut self) -> Option<Kind> {
        let python = self.language == Language::Python;
        match &self.text.as_bytes()[self.at..] {
            [b'\n', ..] => {
                self.at += 1;
                self.first_on_line = true;
                let ends = std::mem::take(&mut self.in_directive) || python && self.depth == 0;
                return ends.then_some(Kind::LineEnd);
            }
            [b'\\', b'\n', ..] => self.at += 2,
            [b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c', ..] => self.at += 1,
            [b'#', ..] if python => self.skip_line(),
            [b'#', b'!', next, ..] if self.at == 0 && *next != b'[' => self.skip_line(),
            [b'/', b'*', ..] if !python => self.skip_block_comment(),
            [b'/', b'/', ..] if !python => {
                self.skip_line();
                return Some(Kind::LineComment);
            }
            _ => {
                let kind = self.token();
                self.first_on_line = false;
                return Some(kind);
            }
        }
        None
    }

    fn token(&mut self) -> Kind {
        if let Some(literal) = literal::at(self.text, self.at, self.language) {
            self.at = literal.end;
            return Kind::Literal;
        }
        let c = self.language == Language::C;
        let rest = &self.text.as_bytes()[self.at..];
        let (kind, length) = match rest {
            [b'0'..=b'9', ..] => {
                let is_separator =
                    |i: usize| c && rest[i] == b'\'' && rest.get(i + 1).is_some_and(is_in_name);
                (
                    Kind::Number,
                    (0..rest.len()).take_while(|i| is_in_name(&rest[*i]) || is_separator(*i)).count(),
                )
            }
            [first, ..] if is_in_name(first) => {
                (Kind::Name, rest.iter().take_while(|b| is_in_name(b)).count())
            }
            [b'#', ..] if c && self.first_on_line => (Kind::Directive, 1),
            // In a stringifying macro, the `n` of `\n` is no part of the name after it.
            [b'\\', b'n' | b't' | b'r' | b'\\', ..] if c => (Kind::Symbol, 2),
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair.as_bytes())) => (Kind::Symbol, 2),
            _ => (Kind::Symbol, 1),
        };
        match rest[0] {
            b'(' | b'[' | b'{' => self.depth += 1,
            b')' | b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            _ => self.in_directive |= kind == Kind::Directive,
        }
        self.at += length;
        kind
    }

    fn skip_line(&mut self) {
        let rest = &self.text[self.at..];
        let is_spliced = |end: usize| self.language == Language::C && rest[..end].ends_with('\\');
        self.at +=
            rest.match_indices('\n').map(|(end, _)| end).find(|end| !is_spliced(*end)).unwrap_or(rest.len());
    }

    fn skip_block_comment(&mut self) {
        let mut depth = 1_usize;
        self.at += 2;
        while depth > 0 && self.at < self.text.len() {
            match &self.text.as_bytes()[self.at..] {
                [b'*', b'/', ..] => (depth, self.at) = (depth - 1, self.at + 2),
                [b'/', b'*', ..] if self.language == Language::Rust => {
                    (depth, self.at) = (depth + 1, self.at + 2)
                }
                _ => self.at += 1,
            }
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        while self.at < self.text.len() {
            let start = self.at;
            if let Some(kind) = self.step() {
                return Some(Token { kind, start, text: &self.text[start..self.at] });
            }
        }
        None
    }
}

/// Every byte outside ASCII counts, so that no token ends inside a character.
fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// For each bracket that opens, the index of the one that closes it, or the number of tokens.
pub fn closers(tokens: &[Token], opening: &[&str], closing: &[&str]) -> Vec<usize> {
    let mut closers = vec![tokens.len(); tokens.len()];
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if opening.contains(&token.text) {
            open.push(index);
        } else if closing.contains(&token.text)
            && let Some(opener) = open.pop()
        {
            closers[opener] = index;
        }
    }
    closers
}
