//! Tables: their cells for any format, and their columns lined up as text.

use unicode_width::UnicodeWidthStr;

pub struct Column {
    pub title: &'static str,
    pub is_numeric: bool,
}

/// Has no column that is empty in every row.
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<const N: usize>(columns: [Column; N], rows: Vec<[String; N]>) -> Self {
        let is_used: [bool; N] = std::array::from_fn(|at| rows.iter().any(|row| !row[at].is_empty()));
        fn used<T, const N: usize>(cells: [T; N], is_used: [bool; N]) -> Vec<T> {
            cells.into_iter().zip(is_used).filter_map(|(cell, is_used)| is_used.then_some(cell)).collect()
        }
        Self {
            columns: used(columns, is_used),
            rows: rows.into_iter().map(|row| used(row, is_used)).collect(),
        }
    }
}

pub fn words(title: &'static str) -> Column {
    Column { title, is_numeric: false }
}

pub fn numbers(title: &'static str) -> Column {
    Column { title, is_numeric: true }
}

/// Columns that are empty in every row are left out. A row may end early, and its last cell then
/// runs on without widening its column. Those in `right` are aligned to the right.
pub fn align(rows: &[Vec<String>], right: &[usize]) -> Vec<String> {
    align_painted(rows, right, |_, _, cell| cell.to_owned())
}

/// `paint` gets each cell's row, column and text, and may add what takes no room, such as colour.
pub fn align_painted(
    rows: &[Vec<String>],
    right: &[usize],
    paint: impl Fn(usize, usize, &str) -> String,
) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let runs_on = |row: &[String], column: usize| column + 1 == row.len() && row.len() < columns;
    let mut widths = vec![0; columns];
    for row in rows {
        for (column, cell) in row.iter().enumerate().filter(|(column, _)| !runs_on(row, *column)) {
            widths[column] = widths[column].max(cell.width());
        }
    }
    let line = |(at, row): (usize, &Vec<String>)| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            if widths[column] == 0 && cell.is_empty() {
                continue;
            }
            let padding = " ".repeat(widths[column].saturating_sub(cell.width()));
            let cell = paint(at, column, cell);
            let is_right = right.contains(&column) && !runs_on(row, column);
            line += &if is_right { format!("{padding}{cell}  ") } else { format!("{cell}{padding}  ") };
        }
        line.trim_end().to_owned()
    };
    rows.iter().enumerate().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_row_runs_on_and_an_empty_column_vanishes() {
        let rows = [&["a", "1", "", "x"][..], &["変数", "100", "", "y"], &["c", "went wrong"]];
        let rows = rows.map(|row| row.iter().map(ToString::to_string).collect());
        let lines = align(&rows, &[1]);
        assert_eq!(lines, ["a       1  x", "変数  100  y", "c     went wrong"]);
    }
}
