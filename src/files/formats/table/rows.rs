//! The rows of a table, a cell at a time. Not even one row is kept, since it may be the whole file.

use std::io;
use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

use super::cell::{Cell, is_comment};
use super::delimiter::Delimiter;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Stream;
use crate::text::{self, Pieces};

/// Bytes that are kept of a cell. No number is longer.
const LONGEST_CELL: usize = 4096;

#[derive(Clone, Copy)]
pub struct Row {
    pub line: usize,
    /// Its cells, with those outside the columns that are read.
    pub len: usize,
}

impl Row {
    /// The cells that it has in these columns. If it ends before them, its last cell stands in.
    pub fn width(self, columns: &Range<usize>) -> usize {
        self.len.min(columns.end).saturating_sub(columns.start).max(1)
    }
}

/// Passes over blank rows and comments.
pub struct Rows<'a> {
    pieces: Pieces<&'a mut dyn Stream>,
    delimiter: Delimiter,
    columns: Range<usize>,
    parser: csv_core::Reader,
    piece: String,
    /// Bytes of the piece that are parsed.
    position: usize,
    field: Vec<u8>,
    field_len: usize,
}

pub fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::input(format!("it cannot be read: {error}"))
}

impl<'a> Rows<'a> {
    pub fn new(pieces: Pieces<&'a mut dyn Stream>, delimiter: Delimiter, columns: Range<usize>) -> Self {
        let parser = ReaderBuilder::new()
            .delimiter(delimiter.byte())
            .quoting(delimiter != Delimiter::Spaces)
            .terminator(Terminator::Any(b'\n'))
            .build();
        let field = vec![0; 2 * LONGEST_CELL];
        Self { pieces, delimiter, columns, parser, piece: String::new(), position: 0, field, field_len: 0 }
    }

    pub fn skip(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.next(|_| Ok(())).map(drop))
    }

    /// Gives the cells of the next row to `visit`. `None` at the end.
    pub fn next(&mut self, mut visit: impl FnMut(Cell) -> Result<()>) -> Result<Option<Row>> {
        while self.skip_empty_lines()? {
            if let Some(row) = self.row(&mut visit)? {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// `None` for one that is passed over.
    fn row(&mut self, visit: &mut impl FnMut(Cell) -> Result<()>) -> Result<Option<Row>> {
        let (line, columns) = (self.parser.line() as usize, self.columns.clone());
        // Empty cells wait until the row is known not to be blank.
        let (mut len, mut passed, mut has_more, mut is_shown) = (0, 0, true, false);
        while has_more {
            has_more = self.read_field()?;
            if self.delimiter == Delimiter::Spaces && self.field_len == 0 {
                continue;
            }
            let field = String::from_utf8_lossy(&self.field[..self.field_len]);
            let text = field.trim().trim_matches('"').trim();
            if len == 0 && is_comment(text) {
                while has_more {
                    has_more = self.read_field()?;
                }
                return Ok(None);
            }
            let text = if len == 0 && text::is_fence(text) { "" } else { text };
            // `""` on a line of its own is how pandas writes a missing value.
            let is_quoted = self.delimiter == Delimiter::Spaces && field.starts_with('"');
            let is_padded = len > 0 && field.starts_with(' ');
            if passed > 0 || !text.is_empty() || is_quoted {
                for column in passed..=len {
                    if columns.contains(&column) || (!has_more && column == len && len < columns.start) {
                        let text = if column == len { text } else { "" };
                        visit(Cell { line, column, text, is_quoted, is_padded })?;
                        is_shown = true;
                    }
                }
                passed = len + 1;
            }
            len += 1;
        }
        // Spaces at the end of a line hide which cell is its last.
        if passed > 0 && !is_shown {
            visit(Cell { line, column: columns.start, text: "", is_quoted: false, is_padded: false })?;
        }
        Ok((passed > 0).then_some(Row { line, len }))
    }

    /// The parser would skip them too, but then the next row's line would not be known. False at the end.
    fn skip_empty_lines(&mut self) -> Result<bool> {
        loop {
            self.refill()?;
            match self.piece.as_bytes().get(self.position) {
                Some(b'\n') => self.parser.set_line(self.parser.line() + 1),
                next => return Ok(next.is_some()),
            }
            self.position += 1;
        }
    }

    /// Returns whether the row has another field.
    fn read_field(&mut self) -> Result<bool> {
        let mut len = 0;
        loop {
            self.refill()?;
            // What does not fit is written behind the part that is kept, and dropped.
            let (input, output) =
                (&self.piece.as_bytes()[self.position..], &mut self.field[len.min(LONGEST_CELL)..]);
            let (result, read, written) = self.parser.read_field(input, output);
            self.position += read;
            len += written;
            let has_more = match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => continue,
                ReadFieldResult::Field { record_end } => !record_end,
                ReadFieldResult::End => false,
            };
            if len > LONGEST_CELL {
                // Or else its start could pass for a number.
                self.field[LONGEST_CELL - 3..LONGEST_CELL].copy_from_slice(b"...");
            }
            self.field_len = len.min(LONGEST_CELL);
            return Ok(has_more);
        }
    }

    /// Leaves nothing to parse only at the end.
    fn refill(&mut self) -> Result<()> {
        if self.position == self.piece.len() {
            self.piece = self.pieces.next().transpose().map_err(unreadable)?.unwrap_or_default();
            self.position = 0;
            if self.delimiter == Delimiter::Spaces {
                self.piece = self.piece.replace(|c: char| c.is_whitespace() && c != '\n', " ");
            }
        }
        Ok(())
    }
}
