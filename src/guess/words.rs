//! The words in a name, which hint at what it stands for.

/// Splits `numRows`, `num_rows` and `NUM_ROWS2` into lower-case words.
pub fn words(name: &str) -> Vec<String> {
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
pub fn has_word(name: &str, candidates: &str) -> bool {
    words(name).iter().any(|word| {
        candidates
            .split(' ')
            .any(|candidate| word == candidate || (candidate.len() > 3 && word.contains(candidate)))
    })
}
