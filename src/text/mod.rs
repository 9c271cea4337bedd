//! Text: decoding what users have written, and wording what they read.

mod encoding;
pub mod human;
pub mod literal;

pub use encoding::{decode, decode_exactly, encode_like};
