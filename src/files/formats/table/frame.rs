//! Finds where in a file its numbers stand: inside empty columns, beside row numbers, and under headings.

use std::io;
use std::ops::Range;

use encoding_rs::Encoding;

use super::delimiter::Delimiter;
use super::heading::Heading;
use super::rows::{Row, Rows, unreadable};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Stream;
use crate::text::{self, Pieces};

pub struct Frame<'a> {
    file: &'a mut dyn Stream,
    encoding: &'static Encoding,
    pub delimiter: Delimiter,
    pub columns: Range<usize>,
    /// The rows above the numbers.
    top: usize,
    /// The row that may name the columns.
    header: Option<usize>,
}

/// What heads a table whose rows pandas or R has numbered, in a first column that has no name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbered {
    Names,
    /// Columns without names are numbered too.
    Numbers,
}

impl<'a> Frame<'a> {
    pub fn find(file: &'a mut dyn Stream) -> Result<Self> {
        let encoding = text::encoding_of(&mut *file).map_err(unreadable)?;
        let delimiter = pieces(file, encoding).and_then(Delimiter::of).map_err(unreadable)?;
        let mut frame = Self { file, encoding, delimiter, columns: 0..usize::MAX, top: 0, header: None };
        let last = frame.drop_empty_edges()?;
        let numbered = frame.numbered()?;
        frame.columns.start += usize::from(numbered.is_some());
        let dropped = usize::from(numbered == Some(Numbered::Numbers));
        let (top, width) = frame.first_values(dropped, last.width(&frame.columns))?;
        // Only a header leaves the column of row numbers unnamed, so that one is in no doubt.
        frame.check_headings(usize::from(numbered.is_some()).min(top)..top, width)?;
        Ok(Self { top, header: (dropped..top).last(), ..frame })
    }

    /// Reads the rows of values from their start.
    pub fn values(&mut self) -> Result<Rows<'_>> {
        self.rows_from(self.top)
    }

    /// The names in the header, if there are just so many.
    pub fn names(&mut self, count: usize) -> Result<Option<Vec<String>>> {
        let (Some(header), mut names) = (self.header, Vec::new()) else { return Ok(None) };
        self.rows_from(header)?.next(|cell| {
            names.extend((names.len() <= count).then(|| cell.text.to_owned()));
            Ok(())
        })?;
        Ok((names.len() == count).then_some(names))
    }

    /// Whether the header has so many names. In `Price, net` the comma is part of one.
    pub fn names_each_column(&mut self, count: usize) -> Result<bool> {
        let (Some(header), mut names) = (self.header, 0) else { return Ok(false) };
        self.rows_from(header)?.next(|cell| {
            names += usize::from(!cell.is_padded);
            Ok(())
        })?;
        Ok(names == count)
    }

    fn rows_from(&mut self, first: usize) -> Result<Rows<'_>> {
        let pieces = pieces(self.file, self.encoding).map_err(unreadable)?;
        let mut rows = Rows::new(pieces, self.delimiter, self.columns.clone());
        rows.skip(first)?;
        Ok(rows)
    }

    /// Spreadsheets keep the empty columns around a table. Returns the last row.
    fn drop_empty_edges(&mut self) -> Result<Row> {
        let (mut rows, mut start, mut end, mut last) = (self.rows_from(0)?, usize::MAX, 0, None);
        loop {
            let (mut own_start, mut own_end, mut has_number) = (start, end, false);
            let row = rows.next(|cell| {
                if !cell.text.is_empty() {
                    (own_start, own_end) = (own_start.min(cell.column), own_end.max(cell.column + 1));
                    has_number = has_number || cell.is_number();
                }
                Ok(())
            })?;
            if row.is_none() {
                break;
            }
            if has_number {
                (start, end) = (own_start, own_end);
            }
            last = row;
        }
        self.columns = start..end;
        last.filter(|_| start < end).ok_or_else(no_numbers)
    }

    fn numbered(&mut self) -> Result<Option<Numbered>> {
        let columns = self.columns.clone();
        let mut rows = self.rows_from(0)?;
        let (mut is_unnamed, mut counts_up, mut has_name) = (false, true, false);
        let header = rows.next(|cell| {
            match cell.column.saturating_sub(columns.start) {
                0 => is_unnamed = cell.text.is_empty(),
                next if is_unnamed => {
                    counts_up &= cell.text.parse() == Ok(next - 1);
                    has_name = has_name || !cell.is_number();
                }
                _ => {}
            }
            Ok(())
        })?;
        let width = header.map_or(0, |header| header.width(&columns));
        // Other numbers may be a first row of values that lacks one.
        if !is_unnamed || width < 2 || !(counts_up || has_name) {
            return Ok(None);
        }
        let mut previous: Option<usize> = None;
        loop {
            let mut number = None;
            let row = rows.next(|cell| {
                if cell.column == columns.start {
                    number = cell.text.parse().ok();
                }
                Ok(())
            })?;
            let Some(row) = row else { break };
            let follows = |number| previous.map_or(number <= 1, |previous| number == previous + 1);
            if row.width(&columns) != width || !number.is_some_and(follows) {
                return Ok(None);
            }
            previous = number;
        }
        Ok(previous.map(|_| if counts_up { Numbered::Numbers } else { Numbered::Names }))
    }

    /// The position and the width of the first row of values. One that is half numbers counts, as it may have a typo.
    fn first_values(&mut self, mut position: usize, last_width: usize) -> Result<(usize, usize)> {
        let mut rows = self.rows_from(position)?;
        loop {
            let (mut width, mut numbers) = (0, 0);
            let row = rows.next(|cell| {
                width += 1;
                numbers += usize::from(cell.is_number());
                Ok(())
            })?;
            row.ok_or_else(no_numbers)?;
            if numbers == width || (2 * numbers >= width && width == last_width) {
                return Ok((position, width));
            }
            position += 1;
        }
    }

    fn check_headings(&mut self, positions: Range<usize>, width: usize) -> Result<()> {
        let columns = self.columns.clone();
        let mut rows = self.rows_from(positions.start)?;
        for _ in positions {
            let mut heading = Heading::default();
            let row = rows.next(|cell| {
                heading.add(cell);
                Ok(())
            })?;
            heading.check(row.is_some_and(|row| row.width(&columns) == width))?;
        }
        Ok(())
    }
}

fn pieces<'a>(
    file: &'a mut dyn Stream,
    encoding: &'static Encoding,
) -> io::Result<Pieces<&'a mut dyn Stream>> {
    file.rewind()?;
    Ok(Pieces::new(file, encoding))
}

fn no_numbers() -> Diagnostic {
    Diagnostic::input("it has no row of numbers")
        .hint("separate numbers with commas, semicolons, tabs or spaces, and remove columns of text")
}
