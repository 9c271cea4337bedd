//! Text: decoding what users have written, and wording what they read.

mod encoding;
pub mod human;
pub mod literal;

pub use encoding::{Pieces, decode, decode_exactly, encode_like, encoding_of, is_fence};

/// Whether `word` is one of the `words`, which have a space between each two.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|own| own == word)
}
