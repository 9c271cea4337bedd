//! One token, with the place that it comes from.

use ustr::Ustr;

/// Where a token comes from, in a form that only its unit's [`super::SourceMap`] can read.
///
/// The lower half of the numbers are offsets into all the included files, laid end to end. The upper
/// half count the tokens that have come out of macros' bodies. The limits keep both in their half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32);

impl Place {
    /// That of a text which is in no file, such as the value of a `-D`.
    pub(super) const OUTSIDE: Self = Self(0);
    pub(super) const FIRST: Self = Self(1);
    const FIRST_EXPANDED: u32 = 1 << 31;

    pub(super) fn after(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u32)
    }

    pub(super) fn since(self, start: Self) -> usize {
        (self.0 - start.0) as usize
    }

    pub(super) fn of_expansion(index: usize) -> Self {
        Self(Self::FIRST_EXPANDED + index as u32)
    }

    pub(super) fn expansion(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_EXPANDED).map(|index| index as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub text: Ustr,
    pub place: Place,
    /// First on its line, once continued lines are joined.
    pub leads: bool,
    /// Has white space or a comment before it.
    pub spaced: bool,
}

impl Token {
    pub fn spelling(self) -> &'static str {
        self.text.as_str()
    }

    pub fn is(self, text: &str) -> bool {
        self.spelling() == text
    }

    pub fn is_name(self) -> bool {
        let text = self.spelling();
        text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
            && !matches!(text.as_bytes().last(), Some(b'"' | b'\''))
    }

    /// Another token in the same place.
    pub fn respelled(self, text: &str) -> Self {
        Self { text: text.into(), ..self }
    }
}

/// The tokens as text, with a space wherever they had any.
pub fn spell(tokens: impl IntoIterator<Item = Token>) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.spelling());
    }
    text
}

/// The lines that start with `#`, and have more than that.
pub fn directive_lines(written: &[Token]) -> impl Iterator<Item = &[Token]> {
    written.chunk_by(|_, next| !next.leads).filter(|line| line.len() > 1 && line[0].is("#"))
}
