//! Numbers as text: CSV as spreadsheets save it, or separated by white space.

use std::io::{self, Write};

use super::cell::{self, Cell};
use super::out_of_memory;
use crate::data::{Array, Block, Field, Number, Scalar, Type};
use crate::diagnostic::{Diagnostic, Result};

struct Row {
    line: usize,
    /// Columns that were dropped before its first cell.
    skipped: usize,
    cells: Vec<String>,
}

/// A header's names become the fields of the elements. Without one the shape is rows by columns.
pub fn read(text: &str) -> Result<Array> {
    let delimiter = delimiter(text);
    let mut rows = split(text, delimiter)?;
    drop_empty_edges(&mut rows);
    let has_row_numbers = drop_row_numbers(&mut rows);
    let is_number = |cell: &String| is_number(cell);
    // Titles and a header come first. A row that is half numbers is data, perhaps with a typo.
    let is_data = |row: &Row| 2 * row.cells.iter().filter(|cell| is_number(cell)).count() >= row.cells.len();
    let width = rows.last().map_or(0, |row| row.cells.len());
    let is_title = |row: &Row| row.cells.len() != width && !row.cells.iter().all(is_number);
    let first = rows.iter().position(|row| is_data(row) && !is_title(row));
    let first = first.ok_or_else(|| {
        Diagnostic::input("it has no row of numbers")
            .hint("separate numbers with commas, semicolons, tabs or spaces, and remove columns of text")
    })?;
    // Only a header leaves the column of row numbers unnamed.
    for row in &rows[usize::from(has_row_numbers).min(first)..first] {
        check_heading(row, rows[first].cells.len())?;
    }
    let (header, rows) = (first.checked_sub(1).map(|above| &rows[above].cells), &rows[first..]);
    let values = numbers(rows, decimal_mark(rows, delimiter)?)?;
    let width = rows[0].cells.len();
    if delimiter.is_some() {
        check_widths(rows)?;
    }
    let is_grid = rows.iter().all(|row| row.cells.len() == width);
    let (ty, shape) = match header.filter(|names| is_grid && names.len() == width) {
        Some(names) => (record(names, &values), vec![rows.len()]),
        None if is_grid && width > 1 && rows.len() > 1 => {
            (Type::Scalar(widest(values.iter())), vec![rows.len(), width])
        }
        None => (Type::Scalar(widest(values.iter())), vec![values.len()]),
    };
    Array::from_block(ty, shape, &Block::Mixed(values)).map_err(out_of_memory)
}

fn is_number(cell: &str) -> bool {
    number(cell, '.').or_else(|| number(cell, ',')).is_some()
}

/// Refuses a row above the numbers that may be a row of them with a mistake in it.
fn check_heading(row: &Row, width: usize) -> Result<()> {
    let kind = |cell: &String| if is_number(cell) { Cell::Number } else { Cell::of_text(cell) };
    let kinds: Vec<Cell> = row.cells.iter().filter(|cell| !cell.is_empty()).map(kind).collect();
    let count = |kind: Cell| kinds.iter().filter(|own| **own == kind).count();
    let is_heading = match (count(Cell::Word), count(Cell::Number)) {
        (0, _) => kinds.is_empty(),
        (_, 0) => true,
        // A title may hold a number, as in `Run 3`, but is no row of the table.
        _ if row.cells.len() == width => false,
        (words, _) => {
            kinds[0] == Cell::Word
                || (2 * words >= kinds.len() && row.cells.iter().any(|cell| cell::has_word(cell)))
        }
    };
    match row.cells.iter().position(|cell| !is_number(cell)) {
        Some(column) if !is_heading => Err(not_a_number(row, column).hint(
            "write a plain number, or nan for a missing value; if the line is a title or a header, start it with #",
        )),
        _ => Ok(()),
    }
}

fn not_a_number(row: &Row, column: usize) -> Diagnostic {
    let found = match row.cells[column].as_str() {
        "" => "is empty".to_owned(),
        cell => format!("holds `{cell:.60}`, which is not a number"),
    };
    Diagnostic::input(format!("line {}, column {} {found}", row.line, row.skipped + column + 1))
}

fn numbers(rows: &[Row], point: char) -> Result<Vec<Number>> {
    let mut values = Vec::new();
    for row in rows {
        for (column, cell) in row.cells.iter().enumerate() {
            values.push(number(cell, point).ok_or_else(|| {
                not_a_number(row, column)
                    .hint("correct it, or remove its row or column; write nan for a missing value")
            })?);
        }
    }
    Ok(values)
}

/// Only the last row may be short, as in a list wrapped over lines.
fn check_widths(rows: &[Row]) -> Result<()> {
    let width = rows[0].cells.len();
    let is_ragged = |(at, row): &(usize, &Row)| {
        row.cells.len() > width || (row.cells.len() < width && at + 1 < rows.len())
    };
    let Some((_, row)) = rows.iter().enumerate().find(is_ragged) else { return Ok(()) };
    let message =
        format!("line {} has {} values, but line {} has {width}", row.line, row.cells.len(), rows[0].line);
    Err(Diagnostic::input(message)
        .hint("if the commas are decimal marks, separate the values with semicolons"))
}

fn widest<'a>(values: impl Iterator<Item = &'a Number> + Clone) -> Scalar {
    [Scalar::Long, Scalar::ULong]
        .into_iter()
        .find(|scalar| values.clone().all(|value| !value.is_float() && scalar.holds(*value)))
        .unwrap_or(Scalar::Double)
}

fn record(names: &[String], values: &[Number]) -> Type {
    let field = |(column, name): (usize, &String)| Field {
        aliases: Vec::new(),
        name: name.clone(),
        offset: 8 * column,
        ty: Type::Scalar(widest(values[column..].iter().step_by(names.len()))),
    };
    Type::Struct {
        name: "row".into(),
        size: 8 * names.len(),
        fields: names.iter().enumerate().map(field).collect(),
    }
}

/// Judged by the last lines, as titles may hold any punctuation. `None` is white space.
fn delimiter(text: &str) -> Option<u8> {
    let numeric = |line: &&str| {
        line.contains(|c: char| c.is_ascii_digit())
            && !is_comment(line.split([',', ';', '\t']).next().unwrap_or(line))
    };
    let lines: Vec<&str> = text.lines().rev().filter(numeric).take(2).map(str::trim).collect();
    let unquoted = |line: &str| line.split('"').step_by(2).collect::<Vec<_>>().join("q");
    let last = unquoted(lines.first()?);
    // In `1,5 2,5` the spaces separate; in `1, 5` they only pad.
    let spaced = last.split_whitespace().count() > 1 && !last.contains(", ") && !last.contains(" ,");
    let mut candidates = [b';', b'\t', b'|', b','].into_iter().filter(|&mark| mark != b',' || !spaced);
    candidates.find(|&mark| {
        lines.iter().any(|line| {
            unquoted(line).contains(mark as char) && (last.contains(mark as char) || mark == b',')
        })
    })
}

fn split(text: &str, delimiter: Option<u8>) -> Result<Vec<Row>> {
    let clean = |cell: &str| cell.trim().trim_matches('"').trim().to_owned();
    let rows: Vec<Row> = match delimiter {
        None => text
            .lines()
            .enumerate()
            .map(|(at, line)| Row {
                line: at + 1,
                skipped: 0,
                cells: line.split_whitespace().map(clean).collect(),
            })
            .collect(),
        Some(delimiter) => {
            let reader = csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            let row = |record: csv::StringRecord| {
                // The reader's position is before any blank lines that it skipped.
                let line = record.position().map_or(0, |at| {
                    at.line() as usize
                        + text[at.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count()
                });
                Row { line, skipped: 0, cells: record.iter().map(clean).collect() }
            };
            reader
                .into_records()
                .map(|record| record.map(row))
                .collect::<Result<_, _>>()
                .map_err(|error| Diagnostic::input(error.to_string()))?
        }
    };
    Ok(rows
        .into_iter()
        .filter(|row| row.cells.iter().any(|cell| !cell.is_empty()) && !is_comment(&row.cells[0]))
        .collect())
}

/// A spreadsheet's errors, such as `#DIV/0!` and `#N/A`, are no comments.
fn is_comment(first_cell: &str) -> bool {
    let Some(rest) = first_cell.strip_prefix('#') else { return false };
    let is_code = !rest.contains(|c: char| c.is_lowercase() || c == ' ');
    !(is_code && (rest.ends_with(['!', '?']) || ["N/A", "NV"].contains(&rest)))
}

/// Spreadsheets keep the empty columns around a table.
fn drop_empty_edges(rows: &mut [Row]) {
    let filled = |cell: &String| !cell.is_empty();
    let numeric = || rows.iter().filter(|row| row.cells.iter().any(|cell| is_number(cell)));
    let start = numeric().filter_map(|row| row.cells.iter().position(filled)).min();
    let last = numeric().filter_map(|row| row.cells.iter().rposition(filled)).max();
    let Some((start, last)) = start.zip(last) else { return };
    for row in rows {
        row.cells.truncate(last + 1);
        row.skipped = row.cells.drain(..start.min(row.cells.len() - 1)).len();
    }
}

/// pandas and R number the rows in a first column that has no name. Returns whether
/// that was so, and the first row is therefore a header.
fn drop_row_numbers(rows: &mut Vec<Row>) -> bool {
    let [header, data @ ..] = &rows[..] else { return false };
    let counts_from =
        |first: usize| data.iter().zip(first..).all(|(row, number)| row.cells[0].parse() == Ok(number));
    let is_table = header.cells.len() > 1
        && !data.is_empty()
        && data.iter().all(|row| row.cells.len() == header.cells.len());
    if !(is_table && header.cells[0].is_empty() && (counts_from(0) || counts_from(1))) {
        return false;
    }
    // Columns without names are numbered too.
    let names = &header.cells[1..];
    let is_numbered = names.iter().enumerate().all(|(column, name)| name.parse() == Ok(column));
    // Other numbers may be a first row of values that lacks one.
    if !is_numbered && names.iter().all(|name| is_number(name)) {
        return false;
    }
    for row in rows.iter_mut() {
        row.cells.remove(0);
        row.skipped += 1;
    }
    if is_numbered {
        rows.remove(0);
    }
    !is_numbered
}

/// Whether `.` or `,` is the decimal mark. A file where `1,234` could be read both ways is refused.
fn decimal_mark(rows: &[Row], delimiter: Option<u8>) -> Result<char> {
    let cells = || rows.iter().flat_map(|row| row.cells.iter().map(|cell| (row.line, cell)));
    let needs = |mark: char, other: char| {
        cells().find(|(_, cell)| number(cell, mark).is_some() && number(cell, other).is_none())
    };
    match (needs('.', ','), needs(',', '.'), cells().find(|(_, cell)| cell.contains(',') && number(cell, ',').is_some())) {
        (Some((line, point)), Some((other_line, comma)), _) => {
            Err(Diagnostic::input(format!("line {line} has `{point}` with a decimal point, but line {other_line} has `{comma}` with a decimal comma")).hint("use one of them throughout"))
        }
        (None, Some(_), _) => Ok(','),
        (None, None, Some((line, cell))) => Err(Diagnostic::input(format!("`{cell}` on line {line} is ambiguous: its comma may mark decimals or thousands"))
            .hint(if delimiter == Some(b';') { "save it with decimal points, or with other than three decimals" } else { "save it with decimal points and no thousands separators" })),
        _ => Ok('.'),
    }
}

/// Reads a cell whose decimal mark is `point`. Other marks must group thousands properly.
fn number(cell: &str, point: char) -> Option<Number> {
    let cell = cell.replace('\u{2212}', "-");
    let (whole, rest) = cell.split_at(cell.find([point, 'e', 'E']).unwrap_or(cell.len()));
    let groups: Vec<&str> =
        whole.split([if point == '.' { ',' } else { '.' }, ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let lead = groups[0].trim_start_matches(['-', '+']);
    let grouped = (1..=3).contains(&lead.len())
        && !lead.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if groups.len() > 1 && !grouped {
        return None;
    }
    let plain = groups.concat() + &rest.replacen(point, ".", 1);
    if point == ',' && rest.contains('.') {
        return None;
    }
    let hex = || i128::from_str_radix(cell.strip_prefix("0x")?, 16).ok();
    plain.parse().ok().or_else(hex).map(Number::Int).or_else(|| plain.parse().ok().map(Number::Float))
}

/// A grid for a 2-D scalar buffer; otherwise one element per row, with a header if it has lanes.
pub fn write(array: &Array, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let width = match (array.layout.lanes(), &array.shape[..]) {
        (1, [.., _, cols]) => *cols,
        (lanes, _) => lanes,
    };
    if array.layout.lanes() > 1 {
        writer.write_record(
            (0..width).map(|lane| array.ty.lane_path(lane).trim_start_matches('.').to_owned()),
        )?;
    }
    for first in (0..array.lanes()).step_by(width) {
        writer.write_record((first..first + width).map(|lane| array.show(lane).unwrap_or_default()))?;
    }
    writer.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_as_people_save_them_hold_the_same_numbers() {
        for text in [
            "1.5,2\n-3,1234.25",
            "a,b\n1.5,2\n\n-3,1234.25\n,\n",
            "Results, run 3\n\na;b\n1,5;2\n-3;1.234,25\n",
            "Report 2024,,\n,a,b\n,1.5,2\n,-3,\"1,234.25\"\n",
            "# comment\n1.5   2\n\u{2212}3\t 1234.25\n".replace('\t', " ").as_str(),
            "1,5\t2\n-3\t1234,25\n",
            ",0,1\n0,1.5,2\n1,-3,1234.25\n",
            "1,5 2\n-3 1234,25\n",
            "\"1.5\", \"2\"\n\"-3\", \"1.23425e3\"\n",
        ] {
            let array = read(text).unwrap_or_else(|error| panic!("{text:?}: {error:?}"));
            assert_eq!(array.read(0, array.lanes()).into_floats(), [1.5, 2.0, -3.0, 1234.25], "{text:?}");
        }
    }

    #[test]
    fn doubtful_tables_are_refused_with_the_place() {
        for (text, want) in [
            ("1,234;5\n6;7\n", "`1,234` on line 1 is ambiguous"),
            ("1,2\n\n3,x\n", "line 3, column 2 holds `x`"),
            ("1,2\n3,\n5,6\n", "line 2, column 2 is empty"),
            ("1\n2,5\n3\n", "line 2 has 2 values"),
            ("1,5;2.5\n", "decimal comma"),
            ("1,2\n#DIV/0!,4\n5,6\n", "line 2, column 1 holds `#DIV/0!`"),
            (",1,2\n,3,x\n", "line 2, column 3"),
            ("a,b\n", "no row of numbers"),
        ] {
            let message = read(text).unwrap_err().message;
            assert!(message.contains(want), "{text:?}: {message}");
        }
    }

    #[test]
    fn a_first_row_that_may_be_values_is_never_dropped() {
        for (text, want) in [
            ("1.5f\n2\n3\n", "line 1, column 1 holds `1.5f`"),
            ("1.5 kg\n2\n3\n", "line 1, column 2 holds `kg`"),
            ("NA\n2\n3\n", "line 1, column 1 holds `NA`"),
            ("50%,60%\n1,2\n", "line 1, column 1 holds `50%`"),
            ("$5;7 kg\n1;2\n", "line 1, column 1 holds `$5`"),
            ("#N/A\n2\n", "line 1, column 1 holds `#N/A`"),
            ("1,a,b\n1,2,3\n", "line 1, column 2 holds `a`"),
            ("x\t1.5f\n1\t2\n", "line 1, column 1 holds `x`"),
            (",,5\n1,2,3\n7,8,9\n", "line 1, column 1 is empty"),
            (",2.5\n1,2\n2,3\n", "line 1, column 1 is empty"),
            ("x,y\nnull,NA\n1,2\n", "line 2, column 1 holds `null`"),
            ("1,2,3o\n4,5,6\n7\n", "line 1, column 3 holds `3o`"),
            ("1 2 three\n4 5\n", "line 1, column 3 holds `three`"),
            ("1.0D+00 2.0D+00\n4 5\n", "line 1, column 1 holds `1.0D+00`"),
        ] {
            let error = read(text).err().unwrap_or_else(|| panic!("{text:?} was read"));
            assert!(error.message.contains(want) && error.hint.is_some(), "{text:?}: {}", error.message);
        }
    }

    #[test]
    fn real_headers_and_titles_are_passed_over() {
        for heading in [
            "x,y",
            "\"time (s)\",\"load (%)\"",
            "x1,x2",
            "2theta,3D",
            "1st,2nd",
            "mean,50%",
            "EU,NA",
            "2024-01,2024-02",
            "Run,3,of,4\nx,y",
            "2024 results,\nx,y\ns,-",
            "2024,results,of,May\nx,y",
            "05.01.2024\nx,y",
            "#50%,60%",
        ] {
            let array = read(&format!("{heading}\n1,2\n3,4\n")).unwrap_or_else(|error| panic!("{error:?}"));
            assert_eq!(array.read(0, array.lanes()).into_floats(), [1.0, 2.0, 3.0, 4.0], "{heading}");
        }
        let quartiles = read(",25%,75%\n0,1,2\n1,3,4\n").unwrap();
        assert_eq!(quartiles.read(0, 4).into_floats(), [1.0, 2.0, 3.0, 4.0]);
    }

    #[test]
    fn large_integers_stay_exact() {
        assert_eq!(read("18446744073709551615\n1\n").unwrap().get(0), Some(Number::Int(u64::MAX.into())));
    }
}
