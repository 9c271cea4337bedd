//! Bytes to text and back, in whatever encoding the user's editor chose.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Clone, Copy, Debug)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        // UTF-16 without a mark shows in the zero half of each ASCII character.
        let head = &bytes[..bytes.len().min(512)];
        let mostly_zero = |half: usize| {
            head.iter().skip(half).step_by(2).filter(|&&byte| byte == 0).count() * 4 > head.len()
        };
        Self(match encoding_rs::Encoding::for_bom(bytes) {
            Some((marked, _)) => marked,
            None if mostly_zero(1) => UTF_16LE,
            None if mostly_zero(0) => UTF_16BE,
            None if std::str::from_utf8(bytes).is_ok() => UTF_8,
            None => WINDOWS_1252,
        })
    }

    /// Keeps the byte-order mark and the line ends, so that [`Self::encode`] can undo it.
    pub fn decode(self, bytes: &[u8]) -> String {
        self.0.decode_without_bom_handling(bytes).0.into_owned()
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self.0 {
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => encoding.encode(text).0.into_owned(),
        }
    }
}

/// Clean UTF-8 with `\n` line ends. The fence of a block copied from Markdown becomes a blank line.
pub fn decode(bytes: &[u8]) -> String {
    let text = Encoding::of(bytes).decode(bytes);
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
            let encoding = Encoding::of(&bytes);
            assert_eq!(
                (decode(&bytes).as_str(), &encoding.encode(&encoding.decode(&bytes))),
                ("café\n", &bytes)
            );
        }
    }
}
