//! Lines up columns of plain text.

use unicode_width::UnicodeWidthStr;

/// Columns that are empty in every row are left out. A row may end early, and its last cell then
/// runs on without widening its column. Those in `right` are aligned to the right.
pub fn align(rows: &[Vec<String>], right: &[usize]) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let counts = |row: &&Vec<String>, column: usize| column + 1 < row.len() || row.len() == columns;
    let widths: Vec<usize> = (0..columns)
        .map(|column| {
            rows.iter()
                .filter(|row| counts(row, column))
                .filter_map(|row| row.get(column))
                .map(|cell| cell.width())
                .max()
                .unwrap_or(0)
        })
        .collect();
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().enumerate().filter(|(column, cell)| widths[*column] > 0 || !cell.is_empty()).map(
                |(column, cell)| {
                    let padding = " ".repeat(widths[column].saturating_sub(cell.width()));
                    if right.contains(&column) && counts(&row, column) {
                        format!("{padding}{cell}")
                    } else {
                        format!("{cell}{padding}")
                    }
                },
            );
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
