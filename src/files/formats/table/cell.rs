//! What one cell of a table holds.

use crate::data::Number;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub line: usize,
    /// From 0.
    pub column: usize,
    pub text: &'a str,
    /// Known only where spaces separate the cells.
    pub is_quoted: bool,
    /// A space stands between it and the mark before it.
    pub is_padded: bool,
}

impl Cell<'_> {
    /// With either decimal mark.
    pub fn is_number(self) -> bool {
        self.number('.').or_else(|| self.number(',')).is_some()
    }

    /// Its value if `point` is the decimal mark. Other marks must group thousands properly.
    pub fn number(self, point: char) -> Option<Number> {
        let text = self.text;
        if text.contains('\u{2212}') {
            return Cell { text: &text.replace('\u{2212}', "-"), ..self }.number(point);
        }
        let plain =
            |text: &str| text.parse().map(Number::Int).or_else(|_| text.parse().map(Number::Float)).ok();
        // Most cells need no more than this.
        if point == '.'
            && let Some(number) = plain(text)
        {
            return Some(number);
        }
        let (whole, rest) = text.split_at(text.find([point, 'e', 'E']).unwrap_or(text.len()));
        let separators = [if point == '.' { ',' } else { '.' }, ' ', '\'', '\u{a0}', '\u{202f}'];
        let is_grouped = whole.split_once(separators).is_none_or(|(lead, groups)| {
            let lead = lead.trim_start_matches(['-', '+']);
            (1..=3).contains(&lead.len())
                && !lead.starts_with('0')
                && groups.split(separators).all(|group| group.len() == 3)
        });
        if !is_grouped || (point == ',' && rest.contains('.')) {
            return None;
        }
        let hex = || i128::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(Number::Int);
        plain(&(whole.replace(separators, "") + &rest.replacen(point, ".", 1))).or_else(hex)
    }

    pub fn place(self) -> String {
        format!("line {}, column {}", self.line, self.column + 1)
    }

    pub fn not_a_number(self) -> Diagnostic {
        let found = match self.text {
            "" => "is empty".to_owned(),
            text => format!("holds `{text:.60}`, which is not a number"),
        };
        Diagnostic::input(format!("{} {found}", self.place()))
    }
}

/// A spreadsheet's errors, such as `#DIV/0!` and `#N/A`, are no comments.
pub fn is_comment(first_cell: &str) -> bool {
    let Some(rest) = first_cell.strip_prefix('#') else { return false };
    let is_code = !rest.contains(|c: char| c.is_lowercase() || c == ' ');
    !(is_code && (rest.ends_with(['!', '?']) || ["N/A", "NV"].contains(&rest)))
}
