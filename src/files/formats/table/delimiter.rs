//! Finds out what separates a table's cells.

use std::io;

use super::cell::is_comment;

/// Bytes of a line that are enough to judge it by.
const SAMPLE: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delimiter {
    Mark(u8),
    /// Any run of white space.
    Spaces,
}

impl Delimiter {
    /// Judged by the last lines, as titles may hold any punctuation.
    pub fn of(pieces: impl Iterator<Item = io::Result<String>>) -> io::Result<Self> {
        let lines = last_numeric_lines(pieces)?;
        let [before, last] =
            lines.map(|line| line.trim().split('"').step_by(2).collect::<Vec<_>>().join("q"));
        // In `1,5 2,5` the spaces separate; in `1, 5` they only pad.
        let is_spaced = last.split_whitespace().count() > 1 && !last.contains(", ") && !last.contains(" ,");
        let has_comma = !is_spaced && (last.contains(',') || before.contains(','));
        let mark = [b';', b'\t', b'|'].into_iter().find(|&mark| last.contains(char::from(mark)));
        Ok(mark.or(has_comma.then_some(b',')).map_or(Self::Spaces, Self::Mark))
    }

    pub fn byte(self) -> u8 {
        match self {
            Self::Mark(mark) => mark,
            Self::Spaces => b' ',
        }
    }
}

/// The starts of the last two, in order.
fn last_numeric_lines(pieces: impl Iterator<Item = io::Result<String>>) -> io::Result<[String; 2]> {
    let (mut found, mut line) = ([String::new(), String::new()], String::new());
    for piece in pieces.chain([Ok("\n".to_owned())]) {
        for part in piece?.split_inclusive('\n') {
            if line.len() < SAMPLE {
                line.push_str(part);
            }
            if part.ends_with('\n') {
                let first_cell = line.split([',', ';', '\t', '\n']).next().unwrap_or_default();
                if line.contains(|c: char| c.is_ascii_digit()) && !is_comment(first_cell) {
                    found.swap(0, 1);
                    std::mem::swap(&mut found[1], &mut line);
                }
                line.clear();
            }
        }
    }
    Ok(found)
}
