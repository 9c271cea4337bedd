//! Notices a table that may be one column of numbers such as `1,5` or `1 234.5`, split at their own marks.

use super::cell::Cell;
use super::delimiter::Delimiter;
use super::frame::Frame;
use crate::data::Scalar;
use crate::diagnostic::{Diagnostic, Result};

/// No number that a person or a spreadsheet writes is longer.
const LONGEST_NUMBER: usize = 64;

/// A warning if every row, separators and all, also reads as one value of the `scalar`.
pub fn warning(frame: &mut Frame, scalar: Scalar, width: usize) -> Result<Option<Diagnostic>> {
    let separator = match frame.delimiter {
        Delimiter::Mark(b',') => ",",
        Delimiter::Spaces if scalar.is_float() => " ",
        _ => return Ok(None),
    };
    if width > 1 && frame.names_each_column(width)? {
        return Ok(None);
    }
    let columns = frame.columns.clone();
    let (mut rows, mut points, mut example) = (frame.values()?, vec!['.', ','], None);
    while !points.is_empty() {
        let mut text = String::new();
        let row = rows.next(|cell| {
            if text.len() <= LONGEST_NUMBER {
                text += if cell.is_padded { ", " } else { separator };
                text += cell.text;
            }
            Ok(())
        })?;
        let Some(row) = row else {
            return Ok(example.map(|(line, text): (usize, String)| doubt(line, &text)));
        };
        let whole = Cell { line: row.line, column: 0, text: &text[1..], is_quoted: false, is_padded: false };
        points.retain(|&point| {
            let is_meant = |number| scalar.holds(number) && (scalar.is_float() || point == '.');
            text.len() <= LONGEST_NUMBER && !text.contains(", ") && whole.number(point).is_some_and(is_meant)
        });
        // Whole numbers with spaces between them are too common a table.
        if row.width(&columns) > 1 && whole.text.contains([',', '.']) {
            example.get_or_insert_with(|| (row.line, whole.text.to_owned()));
        }
    }
    Ok(None)
}

fn doubt(line: usize, text: &str) -> Diagnostic {
    let message =
        format!("`{text}` on line {line} is read as several values, but every line could be one number");
    Diagnostic::warning(message)
        .hint("if it is one column, save it with decimal points and no separators; if not, state the buffer's length")
}
