//! The rules for what the directives leave out. `docs/guessing.md` lists them for users.

mod contents;
mod lessons;
mod range;
mod scalars;
mod tactic;

pub use contents::{image_format, initializer};
pub use lessons::{Approach, Family, Lessons};
pub use range::{default_extent, extent, free_extent, largest_divisor, local_length, local_size};
pub use scalars::Scalars;
pub use tactic::Tactic;

/// Splits `numRows`, `num_rows` and `NUM_ROWS2` into lower-case words.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = '_';
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether the name has one of the space-separated `candidates` as a word. A candidate of four or
/// more letters may be any part of a word, as in `niters`.
fn has_word(name: &str, candidates: &str) -> bool {
    words(name).iter().any(|word| {
        candidates
            .split(' ')
            .any(|candidate| word == candidate || (candidate.len() > 3 && word.contains(candidate)))
    })
}
