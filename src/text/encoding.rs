//! Bytes to text and back, in whatever encoding the user's editor chose.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The encoding of a file that has no byte-order mark.
///
/// No detector crate will do here: they know UTF-16 only by its mark, and `chardetng` takes some
/// Latin-1 kernels that are indented with non-breaking spaces for Chinese.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    // UTF-16 shows in the zero half of each ASCII character.
    let head = &bytes[..bytes.len().min(512)];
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
    let text = decode_exactly(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let is_fence = |line: &str| {
        line.trim()
            .strip_prefix("```")
            .is_some_and(|tag| tag.chars().all(|c| c.is_alphanumeric() || c == '+'))
    };
    text.split_inclusive('\n').map(|line| if is_fence(line) { "\n" } else { line }).collect()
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
}
