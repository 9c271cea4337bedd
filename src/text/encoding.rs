//! Bytes to text and back, in whatever encoding the user's editor chose.

use std::borrow::Cow;
use std::io::{self, Read, Seek};

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Bytes that are decoded at a time.
const PIECE: usize = 1 << 16;
/// Enough bytes to tell UTF-16 by.
const HEAD: usize = 512;
/// What old programs leave at the end of a file.
const PADDING: [char; 2] = ['\u{1a}', '\0'];

/// The encoding of a file that has no byte-order mark.
///
/// No detector crate will do here: they know UTF-16 only by its mark, and `chardetng` takes some
/// Latin-1 kernels that are indented with non-breaking spaces for Chinese.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    // UTF-16 shows in the zero half of each ASCII character.
    let head = &bytes[..bytes.len().min(HEAD)];
    let is_mostly_zero =
        |half: usize| head.iter().skip(half).step_by(2).filter(|&&byte| byte == 0).count() * 4 > head.len();
    if is_mostly_zero(1) {
        UTF_16LE
    } else if is_mostly_zero(0) {
        UTF_16BE
    } else if std::str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        WINDOWS_1252
    }
}

/// The text with its line ends as they were saved.
pub fn decode_exactly(bytes: &[u8]) -> Cow<'_, str> {
    unmarked(bytes).decode(bytes).0
}

/// The bytes of `text`, in the encoding and with the mark of an `original` file.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or((unmarked(original), 0));
    let mut bytes = original[..mark].to_vec();
    // `encoding_rs` reads UTF-16, but does not write it.
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend_from_slice(&encoding.encode(text).0);
    }
    bytes
}

/// Clean text with `\n` line ends. The fence of a block copied from Markdown becomes a blank line.
pub fn decode(bytes: &[u8]) -> String {
    let text =
        with_plain_line_ends(decode_exactly(bytes).trim_start_matches('\u{feff}').trim_end_matches(PADDING));
    text.split_inclusive('\n').map(|line| if is_fence(line) { "\n" } else { line }).collect()
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

pub fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|tag| tag.chars().all(|c| c.is_alphanumeric() || c == '+'))
}

/// The encoding in which [`decode`] would read a file, found without holding the file.
pub fn encoding_of(mut file: impl Read + Seek) -> io::Result<&'static Encoding> {
    let mut head = Vec::new();
    file.by_ref().take(HEAD as u64).read_to_end(&mut head)?;
    if let utf16 = unmarked(&head)
        && !utf16.is_ascii_compatible()
    {
        return Ok(utf16);
    }
    file.rewind()?;
    let mut pieces = Pieces::new(file, UTF_8);
    pieces.try_for_each(|piece| piece.map(drop))?;
    Ok(if pieces.is_malformed { WINDOWS_1252 } else { UTF_8 })
}

/// The text of a file with `\n` line ends, in pieces that are short and never empty. A byte-order mark
/// overrules the encoding.
pub struct Pieces<R> {
    file: R,
    /// `None` after the end.
    decoder: Option<Decoder>,
    /// The end of the last piece, whose meaning depends on what follows.
    held_back: String,
    is_malformed: bool,
}

impl<R: Read> Pieces<R> {
    pub fn new(file: R, encoding: &'static Encoding) -> Self {
        Self { file, decoder: Some(encoding.new_decoder()), held_back: String::new(), is_malformed: false }
    }

    fn read_piece(&mut self) -> io::Result<Option<String>> {
        while let Some(decoder) = &mut self.decoder {
            let (mut bytes, mut text) = (Vec::with_capacity(PIECE), std::mem::take(&mut self.held_back));
            let is_last = self.file.by_ref().take(PIECE as u64).read_to_end(&mut bytes)? < PIECE;
            text.reserve(decoder.max_utf8_buffer_length(PIECE).expect("a piece is short"));
            self.is_malformed |= decoder.decode_to_string(&bytes, &mut text, is_last).2;
            if is_last {
                text.truncate(text.trim_end_matches(PADDING).len());
                self.decoder = None;
            } else {
                let settled = text.trim_end_matches(PADDING).trim_end_matches('\r').len();
                self.held_back = text.split_off(settled.max(text.len().saturating_sub(PIECE)));
            }
            if !text.is_empty() {
                return Ok(Some(with_plain_line_ends(&text)));
            }
        }
        Ok(None)
    }
}

impl<R: Read> Iterator for Pieces<R> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_piece().transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_decodes_to_the_same_text_and_back_to_the_same_bytes() {
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        let files = [
            b"\xef\xbb\xbfcaf\xc3\xa9\r\n".to_vec(),
            b"caf\xe9\r".to_vec(),
            utf16("\u{feff}café\r\n", u16::to_be_bytes),
            utf16("café\n", u16::to_le_bytes),
        ];
        for bytes in files {
            assert_eq!(
                (decode(&bytes).as_str(), &encode_like(&bytes, &decode_exactly(&bytes))),
                ("café\n", &bytes)
            );
        }
    }

    #[test]
    fn a_file_in_pieces_is_the_same_text_wherever_they_part() {
        for ending in [&b"\xc3\xa9\r\r\n\r\r\nb\0\x1a\0"[..], b"\r\n\xe9\0\0c\r"] {
            for start in PIECE - ending.len()..=PIECE {
                let mut file = io::Cursor::new([&vec![b'a'; start], ending].concat());
                let encoding = encoding_of(&mut file).unwrap();
                let text: io::Result<String> = Pieces::new(&file.get_ref()[..], encoding).collect();
                assert_eq!(text.unwrap()[start..], decode(ending));
            }
        }
    }
}
