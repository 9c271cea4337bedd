//! What must be known of a table's values before the first is stored: their shape and their decimal mark.

use super::cell::Cell;
use super::delimiter::Delimiter;
use super::frame::Frame;
use crate::diagnostic::{Diagnostic, Result};

pub struct Survey {
    pub values: usize,
    pub rows: usize,
    /// All rows are equally wide.
    pub is_grid: bool,
    pub point: char,
    /// The first row of a wrong width. A cell that is no number tells more, so this waits until all are read.
    pub ragged: Option<Diagnostic>,
}

impl Survey {
    pub fn of(frame: &mut Frame) -> Result<Self> {
        let (columns, delimiter) = (frame.columns.clone(), frame.delimiter);
        let (mut rows, mut marks) = (frame.values()?, Marks::default());
        let (mut values, mut count, mut first, mut odd) = (0, 0, None, None);
        let mut starts_quoted = false;
        while let Some(row) = rows.next(|cell| {
            marks.add(cell);
            if cell.column == 0 {
                starts_quoted = cell.is_quoted;
            } else if starts_quoted && !cell.is_quoted {
                return Err(row_name(cell.line));
            }
            Ok(())
        })? {
            let first = *first.get_or_insert(row);
            values += row.width(&columns);
            count += 1;
            if odd.is_none() && row.width(&columns) != first.width(&columns) {
                odd = Some((count, row, first));
            }
        }
        let ragged = odd.filter(|_| delimiter != Delimiter::Spaces).and_then(|(position, row, first)| {
            let (own, width) = (row.width(&columns), first.width(&columns));
            let message = format!("line {} has {own} values, but line {} has {width}", row.line, first.line);
            // The last row may be short, as in a list wrapped over lines.
            (own > width || position < count).then(|| {
                Diagnostic::input(message)
                    .hint("if the commas are decimal marks, separate the values with semicolons")
            })
        });
        Ok(Self { values, rows: count, is_grid: odd.is_none(), point: marks.decide(delimiter)?, ragged })
    }
}

/// R's `write.table` quotes a row's name, and none of its numbers.
fn row_name(line: usize) -> Diagnostic {
    Diagnostic::input(format!("line {line} starts with a row name in quotes, which is no value"))
        .hint("save it with `write.csv`, or with `row.names = FALSE`")
}

/// The first cell that speaks for each decimal mark, and the first with a comma that suits both; each with its line.
#[derive(Default)]
struct Marks {
    point: Option<(usize, String)>,
    comma: Option<(usize, String)>,
    ambiguous: Option<(usize, String)>,
}

impl Marks {
    fn add(&mut self, cell: Cell) {
        if !cell.text.contains(['.', ',']) {
            return;
        }
        let first = match (cell.number('.'), cell.number(',')) {
            (Some(_), None) => &mut self.point,
            (None, Some(_)) => &mut self.comma,
            (Some(_), Some(_)) if cell.text.contains(',') => &mut self.ambiguous,
            _ => return,
        };
        first.get_or_insert_with(|| (cell.line, cell.text.to_owned()));
    }

    /// A file where `1,234` could be read both ways is refused.
    fn decide(self, delimiter: Delimiter) -> Result<char> {
        match (self.point, self.comma, self.ambiguous) {
            (Some((line, point)), Some((other_line, comma)), _) => {
                let message = format!(
                    "line {line} has `{point}` with a decimal point, but line {other_line} has `{comma}` with a decimal comma"
                );
                Err(Diagnostic::input(message).hint("use one of them throughout"))
            }
            (None, Some(_), _) => Ok(','),
            (None, None, Some((line, cell))) => {
                let message =
                    format!("`{cell}` on line {line} is ambiguous: its comma may mark decimals or thousands");
                Err(Diagnostic::input(message).hint(match delimiter {
                    Delimiter::Mark(b';') => "save it with decimal points, or with other than three decimals",
                    _ => "save it with decimal points and no thousands separators",
                }))
            }
            _ => Ok('.'),
        }
    }
}
