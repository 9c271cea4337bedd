//! Tells a table's headings from values that are spelled in a way that cannot be read.

use super::cell::Cell;
use crate::diagnostic::{Diagnostic, Result};

/// What programs write for a value that is missing, or true or false.
const STAND_INS: [&str; 19] = [
    "NA", "N/A", "n/a", "<NA>", "NaT", "null", "NULL", "None", "nil", "\\N", "-", "–", "?", "true", "false",
    "True", "False", "TRUE", "FALSE",
];
const C_SUFFIXES: [char; 7] = ['f', 'F', 'u', 'U', 'l', 'L', 'h'];
/// More letters in a row are a word, as in `2theta`, and no unit.
const LONGEST_UNIT: usize = 3;

/// What is seen of a row above the numbers.
#[derive(Default)]
pub struct Heading {
    /// Of its first cell that is not empty.
    first: Option<Kind>,
    filled: usize,
    words: usize,
    numbers: usize,
    has_word: bool,
    /// What would be wrong with it as a row of values.
    mistake: Option<Diagnostic>,
}

impl Heading {
    pub fn add(&mut self, cell: Cell) {
        let is_number = cell.is_number();
        if !is_number && self.mistake.is_none() {
            self.mistake = Some(cell.not_a_number());
        }
        if !cell.text.is_empty() {
            let kind = if is_number { Kind::Number } else { Kind::of_text(cell.text) };
            self.first.get_or_insert(kind);
            self.filled += 1;
            self.words += usize::from(kind == Kind::Word);
            self.numbers += usize::from(kind == Kind::Number);
            self.has_word |= has_word(cell.text);
        }
    }

    /// Refuses a row that may be values with a mistake in them.
    pub fn check(self, is_as_wide_as_table: bool) -> Result<()> {
        let is_heading = match (self.words, self.numbers) {
            (0, _) => self.filled == 0,
            (_, 0) => true,
            // A title may hold a number, as in `Run 3`, but is no row of the table.
            _ if is_as_wide_as_table => false,
            (words, _) => self.first == Some(Kind::Word) || (2 * words >= self.filled && self.has_word),
        };
        match self.mistake {
            Some(mistake) if !is_heading => Err(mistake.hint(
                "write a plain number, or nan for a missing value; if the line is a title or a header, start it with #",
            )),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Also one that only C would read, such as `1.5f`.
    Number,
    /// Such as `50%` or `NA`, which is a name only among words.
    Doubtful,
    Word,
}

impl Kind {
    /// For a cell that does not read as a number.
    fn of_text(text: &str) -> Self {
        let bare = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_spreadsheet_error =
            text.len() > 1 && text.starts_with('#') && !text.contains(char::is_lowercase);
        if text.contains('.') && text.trim_end_matches(C_SUFFIXES).parse::<f64>().is_ok() {
            Self::Number
        } else if STAND_INS.contains(&text)
            || is_spreadsheet_error
            || (bare.starts_with(char::is_numeric) && !is_label(bare))
        {
            Self::Doubtful
        } else {
            Self::Word
        }
    }
}

/// Of the texts that start with a digit: words, ordinals, dates and ranges.
fn is_label(text: &str) -> bool {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let has_dash = text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b'-');
    let is_date = ['/', '.'].into_iter().any(|mark| {
        let parts: Vec<&str> = text.split([mark, ' ']).take(3).collect();
        parts.len() == 3
            && parts.iter().all(|part| part.parse::<u16>().is_ok())
            && parts.iter().any(|part| part.len() == 4)
    });
    !is_hex && (has_word(text) || has_dash || is_date)
}

/// Whether it has letters that are no unit.
fn has_word(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.any(|word| word.chars().count() > LONGEST_UNIT || ["st", "nd", "rd", "th"].contains(&word))
}
