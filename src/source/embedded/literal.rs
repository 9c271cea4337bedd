//! Where a string or character literal begins and ends, in each language.

use std::ops::Range;

const MAX_RAW_DELIMITER: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Also C++ and OpenCL C.
    C,
    Python,
    Rust,
}

pub struct Literal {
    /// What is between the quotes. A literal that is not closed runs as far as it could.
    pub body: Range<usize>,
    pub end: usize,
    pub raw: bool,
    /// Whether a numeric escape gives a byte, rather than a character.
    pub bytes: bool,
    /// Whether braces mark fields, as in an f-string.
    pub fields: bool,
}

/// The literal that starts at `start`, with its prefix.
pub fn at(text: &str, start: usize, language: Language) -> Option<Literal> {
    let length = text[start..].bytes().take(4).take_while(u8::is_ascii_alphanumeric).count();
    let (prefix, quote) = (&text[start..start + length], start + length);
    match (language, *text.as_bytes().get(quote)?) {
        (Language::C, b'"' | b'\'') => in_c(text, prefix, quote),
        (Language::Python, b'"' | b'\'') => in_python(text, &prefix.to_ascii_lowercase(), quote),
        (Language::Rust, b'"' | b'\'' | b'#') => in_rust(text, prefix, quote),
        _ => None,
    }
}

/// The first offset from `at` on that is not in a backslash and line end.
pub fn past_splices(text: &str, mut at: usize) -> usize {
    while text.as_bytes()[at..].starts_with(b"\\\n") {
        at += 2;
    }
    at
}

fn in_c(text: &str, prefix: &str, quote: usize) -> Option<Literal> {
    let mut literal = match prefix {
        "" | "u8" | "u" | "U" | "L" => escaped(text, quote, 1, Language::C),
        "R" | "u8R" | "uR" | "UR" | "LR" if text[quote..].starts_with('"') => {
            let length =
                text[quote + 1..].bytes().take(MAX_RAW_DELIMITER + 1).position(|byte| byte == b'(')?;
            raw(text, quote + length + 2, &format!("){}\"", &text[quote + 1..][..length]))
        }
        _ => return None,
    };
    let suffix = text[literal.end..].bytes().take(3).take_while(u8::is_ascii_alphanumeric).count();
    if matches!(&text[literal.end..][..suffix], "s" | "sv") {
        literal.end += suffix;
    }
    Some(literal)
}

fn in_python(text: &str, prefix: &str, quote: usize) -> Option<Literal> {
    if !matches!(prefix, "" | "r" | "b" | "u" | "f" | "br" | "rb" | "fr" | "rf") {
        return None;
    }
    let triple = text[quote..].starts_with("\"\"\"") || text[quote..].starts_with("'''");
    let literal = escaped(text, quote, if triple { 3 } else { 1 }, Language::Python);
    Some(Literal {
        raw: prefix.contains('r'),
        bytes: prefix.contains('b'),
        fields: prefix.contains('f'),
        ..literal
    })
}

fn in_rust(text: &str, prefix: &str, quote: usize) -> Option<Literal> {
    let rest = &text[quote..];
    match prefix {
        "r" | "br" | "cr" => {
            let hashes = rest.bytes().take_while(|byte| *byte == b'#').count();
            let opens = rest[hashes..].starts_with('"');
            opens.then(|| raw(text, quote + hashes + 1, &format!("\"{}", &rest[..hashes])))
        }
        "" | "b" | "c" => {
            // Unlike a character, a lifetime has no closing quote.
            let is_char =
                rest.starts_with("'\\") || rest.starts_with('\'') && rest.chars().nth(2) == Some('\'');
            (is_char || rest.starts_with('"')).then(|| escaped(text, quote, 1, Language::Rust))
        }
        _ => None,
    }
}

fn raw(text: &str, start: usize, closer: &str) -> Literal {
    let close = text[start..].find(closer).map_or(text.len(), |length| start + length);
    let end = (close + closer.len()).min(text.len());
    Literal { body: start..close, end, raw: true, bytes: true, fields: false }
}

fn escaped(text: &str, quote: usize, quotes: usize, language: Language) -> Literal {
    let (bytes, start) = (text.as_bytes(), quote + quotes);
    let closer = &bytes[quote..start];
    let spans_lines = quotes == 3 || language == Language::Rust;
    let literal = |close, end| Literal { body: start..close, end, raw: false, bytes: true, fields: false };
    let mut at = start;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'\\' if language == Language::C && bytes.get(at + 1) != Some(&b'\n') => {
                at = past_splices(text, at + 1) + 1;
            }
            b'\\' => at += 2,
            b'\n' if !spans_lines => return literal(at, at),
            _ if bytes[at..].starts_with(closer) => return literal(at, at + quotes),
            _ => at += 1,
        }
    }
    literal(text.len(), text.len())
}
