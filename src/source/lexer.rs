//! Splits text into C's preprocessing tokens and `//` comments.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use ustr::Ustr;

use super::token::{Place, Token};

#[derive(Clone, Debug)]
pub struct Lexeme<'a> {
    /// Without line splices and trigraphs.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    pub leads: bool,
    pub spaced: bool,
}

impl Lexeme<'_> {
    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//")
    }

    pub fn starts_directive(&self) -> bool {
        self.leads && self.text == "#"
    }

    #[inline]
    pub fn token(&self, place: Place) -> Token {
        Token { text: interned(&self.text), place, leads: self.leads, spaced: self.spaced }
    }
}

/// Half of all tokens are one character, and those need no search.
#[inline]
fn interned(text: &str) -> Ustr {
    static SINGLE: LazyLock<[Ustr; 128]> =
        LazyLock::new(|| std::array::from_fn(|code| char::from(code as u8).to_string().into()));
    if let &[byte] = text.as_bytes() { SINGLE[usize::from(byte)] } else { text.into() }
}

/// Where it has got to. It holds no text, so that a file's reader can keep it beside the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lexer {
    at: usize,
    is_within_line: bool,
    pub ended_in_comment: bool,
}

/// All but the comments.
pub fn lexemes(text: &str) -> impl Iterator<Item = Lexeme<'_>> {
    let mut lexer = Lexer::default();
    std::iter::from_fn(move || lexer.next(text))
}

/// The tokens of a text that belongs to no file.
pub fn tokens(text: &str) -> Vec<Token> {
    lexemes(text).map(|lexeme| lexeme.token(Place::OUTSIDE)).collect()
}

/// Whether two texts have the same tokens, with the same ones at the starts of lines.
pub fn have_same_tokens(a: &str, b: &str) -> bool {
    let tokens = |text| lexemes(text).map(|lexeme| (lexeme.text, lexeme.leads));
    tokens(a).eq(tokens(b))
}

/// Whether a block comment is open at the end of `line`, given whether one was at its start.
pub fn ends_in_comment(line: &str, was_open: bool) -> bool {
    let Some(start) = (if was_open { line.find("*/").map(|end| end + 2) } else { Some(0) }) else {
        return true;
    };
    let mut lexer = Lexer::starting_at(start);
    while lexer.next(line).is_some() {}
    lexer.ended_in_comment
}

impl Lexer {
    pub fn starting_at(at: usize) -> Self {
        Self { at, ..Self::default() }
    }

    #[inline]
    pub fn next<'a>(&mut self, text: &'a str) -> Option<Lexeme<'a>> {
        loop {
            let lexeme = self.next_or_comment(text)?;
            if !lexeme.is_comment() {
                return Some(lexeme);
            }
        }
    }

    /// The next lexeme, unless it is on another line.
    pub fn next_on_line<'a>(&mut self, text: &'a str) -> Option<Lexeme<'a>> {
        let mut ahead = *self;
        let lexeme = ahead.next(text).filter(|lexeme| !lexeme.leads)?;
        *self = ahead;
        Some(lexeme)
    }

    /// Where the next line starts, if only comments are left of this one.
    pub fn end_of_line(&self, text: &str) -> usize {
        let mut reader = Reader { bytes: text.as_bytes(), at: self.at, is_plain: true };
        let mut is_in_line_comment = false;
        while let Some(byte) = reader.take().filter(|&byte| byte != b'\n') {
            if byte == b'/' && !is_in_line_comment && reader.eat(b"*") {
                reader.block_comment();
            } else {
                is_in_line_comment |= byte == b'/';
            }
        }
        reader.at
    }

    /// Takes `<dir//a's.h>` whole, as it is in an `#include`.
    pub fn header_name<'a>(&mut self, text: &'a str) -> Option<Lexeme<'a>> {
        let open = { *self }.next_on_line(text).filter(|open| open.text.starts_with('<'))?;
        let rest = &text[open.span.start..];
        let end = rest.find(['>', '\n']).filter(|&end| rest[end..].starts_with('>'))?;
        self.at = open.span.start + end + 1;
        Some(Lexeme { text: rest[..=end].into(), span: open.span.start..self.at, ..open })
    }

    #[inline]
    pub fn next_or_comment<'a>(&mut self, text: &'a str) -> Option<Lexeme<'a>> {
        let mut reader = Reader { bytes: text.as_bytes(), at: self.at, is_plain: true };
        let mut spaced = false;
        let start = loop {
            spaced |= reader.skip_plain(|byte| byte == b' ');
            let start = reader.past_splices(reader.at);
            (reader.at, reader.is_plain) = (start, true);
            match reader.take() {
                None => return None,
                Some(b'\n') => self.is_within_line = false,
                Some(b' ' | b'\t' | b'\r' | 0x0b | 0x0c) => {}
                Some(b'/') if reader.eat(b"*") => self.ended_in_comment = !reader.block_comment(),
                Some(first) => {
                    reader.rest_of_token(first);
                    break start;
                }
            }
            spaced = true;
        };
        let leads = !std::mem::replace(&mut self.is_within_line, true);
        self.at = reader.at;
        let written = &text[start..reader.at];
        let text = if reader.is_plain { Cow::Borrowed(written) } else { Cow::Owned(cleaned(written)) };
        Some(Lexeme { text: without_digraph(text), span: start..reader.at, leads, spaced })
    }
}

fn cleaned(written: &str) -> String {
    let mut reader = Reader { bytes: written.as_bytes(), at: 0, is_plain: true };
    String::from_utf8_lossy(&std::iter::from_fn(|| reader.take()).collect::<Vec<u8>>()).into_owned()
}

#[inline]
fn without_digraph(text: Cow<str>) -> Cow<str> {
    if !text.starts_with(['<', ':', '%']) {
        return text;
    }
    Cow::Borrowed(match &*text {
        "<:" => "[",
        ":>" => "]",
        "<%" => "{",
        "%>" => "}",
        "%:" => "#",
        "%:%:" => "##",
        _ => return text,
    })
}

/// Gives the bytes as they are after trigraphs and line splices.
#[derive(Clone, Copy)]
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Whether it has met neither.
    is_plain: bool,
}

impl Reader<'_> {
    /// The byte that is written here, and where the next starts.
    fn byte_at(&self, at: usize) -> Option<(u8, usize)> {
        if let [b'?', b'?', third, ..] = self.bytes[at..]
            && let Some(which) = b"=/'()!<>-".iter().position(|&sign| sign == third)
        {
            return Some((b"#\\^[]|{}~"[which], at + 3));
        }
        Some((*self.bytes.get(at)?, at + 1))
    }

    /// Compilers allow blanks between the backslash and the line's end.
    #[inline]
    fn past_splices(&self, mut at: usize) -> usize {
        while matches!(self.bytes.get(at), Some(b'\\' | b'?'))
            && let Some((b'\\', after)) = self.byte_at(at)
        {
            let end = after + self.bytes[after..].iter().take_while(|byte| b" \t\r".contains(byte)).count();
            if self.bytes.get(end) != Some(&b'\n') {
                break;
            }
            at = end + 1;
        }
        at
    }

    #[inline]
    fn take(&mut self) -> Option<u8> {
        match *self.bytes.get(self.at)? {
            b'\\' | b'?' => self.take_odd(),
            plain => {
                self.at += 1;
                Some(plain)
            }
        }
    }

    #[cold]
    fn take_odd(&mut self) -> Option<u8> {
        let (byte, next) = self.byte_at(self.past_splices(self.at))?;
        self.is_plain &= next == self.at + 1;
        self.at = next;
        Some(byte)
    }

    #[inline]
    fn take_if(&mut self, is_wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let mut ahead = *self;
        let byte = ahead.take().filter(|&byte| is_wanted(byte))?;
        *self = ahead;
        Some(byte)
    }

    /// Stops at what may be a trigraph or a splice. Returns whether it has moved.
    #[inline]
    fn skip_plain(&mut self, is_wanted: impl Fn(u8) -> bool) -> bool {
        let count = self.bytes[self.at..]
            .iter()
            .take_while(|&&byte| is_wanted(byte) && byte != b'\\' && byte != b'?')
            .count();
        self.at += count;
        count > 0
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool + Copy) {
        self.skip_plain(is_wanted);
        while self.take_if(is_wanted).is_some() {
            self.skip_plain(is_wanted);
        }
    }

    /// Takes the next byte if it is one of these.
    #[inline]
    fn eat(&mut self, choices: &[u8]) -> bool {
        self.take_if(|byte| choices.contains(&byte)).is_some()
    }

    /// Takes both bytes or neither.
    fn eat_pair(&mut self, pair: &[u8; 2]) {
        let mut ahead = *self;
        if ahead.eat(&pair[..1]) && ahead.eat(&pair[1..]) {
            *self = ahead;
        }
    }

    /// Returns whether it is closed.
    fn block_comment(&mut self) -> bool {
        while let Some(star) = memchr::memchr(b'*', &self.bytes[self.at..]) {
            self.at += star + 1;
            if self.eat(b"/") {
                return true;
            }
        }
        self.at = self.bytes.len();
        false
    }

    #[inline]
    fn rest_of_token(&mut self, first: u8) {
        match first {
            b'0'..=b'9' => self.number(),
            b'.' if self.eat(b"0123456789") => self.number(),
            b'"' | b'\'' => self.quoted(first),
            b'L' if self.eat(b"\"") => self.quoted(b'"'),
            b'L' if self.eat(b"'") => self.quoted(b'\''),
            _ if is_word(first) => self.take_while(is_word),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => {}
            b'/' if self.eat(b"/") => self.take_while(|byte| byte != b'\n'),
            b'.' => self.eat_pair(b".."),
            b'%' if self.eat(b":") => self.eat_pair(b"%:"),
            b'<' | b'>' if self.eat(&[first]) => {
                self.eat(b"=");
            }
            _ => {
                self.eat(second_signs(first));
            }
        }
    }

    fn number(&mut self) {
        while let Some(byte) = self.take_if(|byte| is_word(byte) || byte == b'.') {
            if b"eEpP".contains(&byte) {
                self.eat(b"+-");
            }
        }
    }

    /// A quote that is not closed ends with its line.
    fn quoted(&mut self, quote: u8) {
        while let Some(byte) = self.take_if(|byte| byte != b'\n') {
            if byte == quote {
                return;
            } else if byte == b'\\' {
                self.take_if(|byte| byte != b'\n');
            }
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// The signs that make an operator of two with this one.
fn second_signs(first: u8) -> &'static [u8] {
    match first {
        b'+' => b"+=",
        b'-' => b"-=>",
        b'&' => b"&=",
        b'|' => b"|=",
        b'<' => b"=:%",
        b'%' => b"=>",
        b'*' | b'/' | b'^' | b'!' | b'=' | b'>' => b"=",
        b':' => b">",
        b'#' => b"#",
        _ => b"",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str) -> Vec<&'static str> {
        tokens(source).into_iter().map(Token::spelling).collect()
    }

    #[test]
    fn comments_vanish_and_places_stay() {
        let source = "a /* x\n */ <<= 1e-3f; // b \\\n c\n#  p(\"\\\"//\", '\"')";
        assert_eq!(texts(source), ["a", "<<=", "1e-3f", ";", "#", "p", "(", "\"\\\"//\"", ",", "'\"'", ")"]);
        let found: Vec<_> = lexemes(source).collect();
        assert_eq!((found[1].span.start, found[1].leads, found[4].leads), (11, false, true));
    }

    #[test]
    fn splices_trigraphs_and_digraphs_are_seen_through() {
        assert_eq!(
            texts("ker\\\nnel +\\ \n= a??(1:> /\\\n* *\\\n/ ..5"),
            ["kernel", "+=", "a", "[", "1", "]", ".", ".5"]
        );
    }

    #[test]
    fn a_comment_does_not_open_in_a_string() {
        assert!(!ends_in_comment("p(\"\\\"/*\");", false));
        assert!(ends_in_comment("*/ a /* b", true));
    }
}
