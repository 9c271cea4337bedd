//! Splits one directive line into tokens, on demand.

use crate::data::Number;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::text::literal;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(Number),
    Word(String),
    Text(String),
    /// Its value, and what stands between its quotes.
    Character(i64, String),
    Symbol(&'static str),
    End,
}

/// Longer ones first, so that `<<` is not read as two `<`.
const SYMBOLS: [&str; 32] = [
    "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "<", ">", "&", "|", "^", "~",
    "!", "?", ":", "(", ")", "[", "]", "{", "}", ",", ".", "=", ";",
];

/// A cursor over a stretch of a line. A trailing `//` comment counts as the end.
#[derive(Clone)]
pub struct Tokens {
    line: Location,
    position: usize,
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Tokens {
    pub fn new(line: &Location) -> Self {
        Self { line: line.clone(), position: line.span().start }
    }

    fn unread(&self) -> &str {
        &self.line.text[self.position..self.line.span().end]
    }

    pub fn next(&mut self) -> Result<(Token, Location)> {
        self.position += self.unread().len() - self.unread().trim_start().len();
        let rest = self.unread();
        let here = |len: usize| self.line.at(self.position..self.position + len);
        let starts_number = rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
        let (token, len) = match rest.chars().next() {
            None => (Token::End, 0),
            Some(_) if rest.starts_with("//") => (Token::End, 0),
            Some(_) if starts_number => {
                let len = number_length(rest);
                let malformed = || {
                    here(len)
                        .error(format!("`{}` is not a number", &rest[..len]))
                        .hint("write numbers like 42, 0xff, 2.5, 1e-3, 0x1.8p3 or 64K")
                };
                (Token::Number(number(&rest[..len]).ok_or_else(malformed)?), len)
            }
            Some(c) if is_word_char(c) => {
                let len = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
                (Token::Word(rest[..len].to_owned()), len)
            }
            Some(quote @ ('"' | '\'')) => {
                let unclosed = || {
                    here(rest.len())
                        .error("this text has no closing quote")
                        .hint(format!("end it with {quote}"))
                };
                let inside = inside_quotes(rest).ok_or_else(unclosed)?;
                let token = match literal::character(inside) {
                    Some(value) if quote == '\'' => Token::Character(value, inside.to_owned()),
                    _ => Token::Text(inside.to_owned()),
                };
                (token, inside.len() + 2)
            }
            Some(c) => {
                let stray = || {
                    here(1)
                        .error(format!("`{c}` (U+{:04X}) means nothing in a directive", c as u32))
                        .hint("retype it in plain ASCII")
                };
                let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)).ok_or_else(stray)?;
                (Token::Symbol(symbol), symbol.len())
            }
        };
        let at = here(len);
        self.position += len;
        Ok((token, at))
    }

    /// The next token. One that cannot be read looks like the end until [`Self::next`] reports it.
    pub fn peek(&self) -> Token {
        self.clone().next().map_or(Token::End, |(token, _)| token)
    }

    /// Takes the next token if it is this symbol or word.
    pub fn eat(&mut self, spelling: &str) -> Option<Location> {
        let mut ahead = self.clone();
        let (_, at) = ahead.next().ok().filter(|(_, at)| at.spelling() == spelling)?;
        *self = ahead;
        Some(at)
    }

    pub fn require(&mut self, spelling: &str) -> Result<Location> {
        self.eat(spelling).ok_or_else(|| self.expected(&format!("`{spelling}`")))
    }

    /// Takes a name. `what` describes it in the error.
    pub fn word(&mut self, what: &str) -> Result<Location> {
        match self.peek() {
            Token::Word(_) => Ok(self.next()?.1),
            _ => Err(self.expected(what)),
        }
    }

    /// Takes the rest of the line as written, less any comment.
    pub fn rest(&mut self) -> Location {
        let rest = self.unread();
        let comment = outside_quotes(rest).find(|&(at, _)| rest[at..].starts_with("//"));
        let text = rest[..comment.map_or(rest.len(), |(at, _)| at)].trim_end();
        let span = self.position + text.len() - text.trim_start().len()..self.position + text.len();
        self.position = span.end;
        self.line.at(span)
    }

    /// Requires the end of the line. A C programmer's `;` before it is fine.
    pub fn finish(&mut self) -> Result<()> {
        self.eat(";");
        match self.clone().next()? {
            (Token::End, _) => Ok(()),
            _ => Err(self.expected("the end of the directive")),
        }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        match self.clone().next() {
            Ok((Token::End, at)) => at.error(format!("expected {what}, but the line ends")),
            Ok((_, at)) => at.error(format!("expected {what}, found `{}`", at.spelling())),
            Err(unreadable) => unreadable,
        }
    }
}

/// What stands between the quote that starts `text` and its partner, with its escapes as they are written.
/// A Windows path may end in a backslash, so an escaped quote closes a text that no other does.
fn inside_quotes(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let rest = &text[1..];
    let is_unescaped = |at: &usize| (at - rest[..*at].trim_end_matches('\\').len()).is_multiple_of(2);
    let mut quotes = rest.match_indices(quote).map(|(at, _)| at);
    Some(&rest[..quotes.clone().find(is_unescaped).or(quotes.next())?])
}

/// The characters of free text, with their offsets, less all that is quoted.
pub fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted_until = 0;
    text.char_indices().filter(move |&(at, _)| {
        if at >= quoted_until
            && let Some(inside) = inside_quotes(&text[at..])
        {
            quoted_until = at + inside.len() + 2;
        }
        at >= quoted_until
    })
}

fn number_length(text: &str) -> usize {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let exponent = if is_hex { ['p', 'P'] } else { ['e', 'E'] };
    let is_exponent_sign = |at: usize, c: char| matches!(c, '+' | '-') && text[..at].ends_with(exponent);
    text.char_indices()
        .find(|&(at, c)| !(is_word_char(c) || c == '.' || is_exponent_sign(at, c)))
        .map_or(text.len(), |(at, _)| at)
}

fn number(text: &str) -> Option<Number> {
    let without_suffix = text.trim_end_matches(['u', 'U', 'l', 'L']);
    if let Some(value) = literal::hex_float(text.strip_suffix(['f', 'F', 'l', 'L']).unwrap_or(text)) {
        return Some(Number::Float(value));
    }
    for (prefix, radix) in [("0x", 16), ("0X", 16), ("0b", 2)] {
        if let Some(digits) = without_suffix.strip_prefix(prefix) {
            return i128::from_str_radix(digits, radix).ok().map(Number::Int);
        }
    }
    let scaled = [(['K', 'k'], 10), (['M'; 2], 20), (['G'; 2], 30)]
        .into_iter()
        .find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, 1i128 << shift)));
    let (digits, scale) = scaled.unwrap_or((without_suffix, 1));
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return digits.parse::<i128>().ok()?.checked_mul(scale).map(Number::Int);
    }
    let value =
        Number::Float(digits.strip_suffix(['f', 'F']).unwrap_or(digits).parse::<f64>().ok()? * scale as f64);
    Some(if scale > 1 { value.exact_int().map_or(value, Number::Int) } else { value })
}
