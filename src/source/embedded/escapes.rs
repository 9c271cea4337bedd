//! The value of a literal, as its language reads it.

use super::literal::{Language, Literal, past_splices};
use super::mapped::Mapped;
use crate::text::literal::escape;

enum Escape {
    Char(char),
    Byte(u8),
    Nothing,
    /// The backslash is part of the value.
    Unknown,
}

/// Adds the literal's value to `value`, and tells where its first field is.
pub fn decode(text: &str, literal: &Literal, language: Language, value: &mut Mapped) -> Option<usize> {
    let text = &text[..literal.body.end];
    let is_special = |c: char| c == '\\' && !literal.raw || matches!(c, '{' | '}') && literal.fields;
    let mut field = None;
    let mut at = literal.body.start;
    while let Some(length) = text[at..].find(is_special) {
        let start = at + length;
        value.copy(text, at..start);
        at = start + 1;
        if !text[start..].starts_with('\\') {
            value.copy(text, start..at);
            if text[at..].starts_with(&text[start..at]) {
                at += 1;
            } else {
                field.get_or_insert(start);
            }
            continue;
        }
        let (escape, end) = read(text, start, language, literal.bytes);
        at = end;
        match escape {
            // The compiler reads no further than a NUL.
            Escape::Char('\0') | Escape::Byte(0) => return field,
            Escape::Char(c) => value.put(c.encode_utf8(&mut [0; 4]), start..at),
            Escape::Byte(first) => {
                // One character can take several escapes.
                let mut bytes = vec![first];
                while !first.is_ascii()
                    && text[at..].starts_with('\\')
                    && let (Escape::Byte(byte @ 0x80..0xc0), end) = read(text, at, language, true)
                {
                    bytes.push(byte);
                    at = end;
                }
                value.put(&String::from_utf8_lossy(&bytes), start..at);
            }
            Escape::Nothing => {}
            Escape::Unknown => value.copy(text, start..at),
        }
    }
    value.copy(text, at..text.len());
    field
}

/// The escape whose backslash is at `start`, and its end.
fn read(text: &str, start: usize, language: Language, bytes: bool) -> (Escape, usize) {
    if text[start + 1..].starts_with('\n') {
        let rest = &text[start + 2..];
        let rest = if language == Language::Rust { rest.trim_start_matches([' ', '\t', '\n']) } else { rest };
        return (Escape::Nothing, text.len() - rest.len());
    }
    let at = if language == Language::C { past_splices(text, start + 1) } else { start + 1 };
    let Some(letter) = text[at..].chars().next() else { return (Escape::Unknown, start + 1) };
    let next = at + letter.len_utf8();
    let character = |code| Escape::Char(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
    let unit = |(code, end)| (if bytes { Escape::Byte(code as u8) } else { character(code) }, end);
    let has_unicode = language != Language::Python || !bytes;
    match letter {
        '0'..='7' => unit(number(text, at, 8, if language == Language::Rust { 1 } else { 3 })),
        'x' => unit(number(text, next, 16, if language == Language::C { usize::MAX } else { 2 })),
        'u' if has_unicode && text[next..].starts_with('{') => {
            let (code, end) = number(text, next + 1, 16, 6);
            (character(code), end + usize::from(text[end..].starts_with('}')))
        }
        'u' | 'U' if has_unicode => {
            let (code, end) = number(text, next, 16, if letter == 'u' { 4 } else { 8 });
            (character(code), end)
        }
        // There is no table of names here, and outside comments OpenCL C has no use for such a character.
        'N' if has_unicode && text[next..].starts_with('{') => {
            let end = text[next..].find('}').map_or(text.len(), |length| next + length + 1);
            (Escape::Char(char::REPLACEMENT_CHARACTER), end)
        }
        _ => match escape(letter) {
            Some(c) => (Escape::Char(c), next),
            None if language == Language::C => (Escape::Char(letter), next),
            None => (Escape::Unknown, start + 1),
        },
    }
}

fn number(text: &str, start: usize, radix: u32, most_digits: usize) -> (u32, usize) {
    let digits = text[start..].chars().take(most_digits).map_while(|c| c.to_digit(radix));
    digits.fold((0, start), |(code, end), digit| (code.wrapping_mul(radix).wrapping_add(digit), end + 1))
}
