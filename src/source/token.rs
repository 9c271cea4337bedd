//! One token, with the place that it comes from.

use ustr::Ustr;

/// A file's position among those of its [`super::Unit`].
pub type FileId = u16;

/// A token from a macro's body has the place of the macro's use. An argument keeps its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub text: Ustr,
    /// Bytes from the start of the file's code.
    pub offset: u32,
    pub file: FileId,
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
