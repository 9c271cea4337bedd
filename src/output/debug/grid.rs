//! The values of one expression at one visit, laid out as the work-items are in their group.

use unicode_width::UnicodeWidthStr;

use crate::output::table;
use crate::results::debug::{Printed, Values};
use crate::text::human;

/// Stands for a work-item that did not come.
const ABSENT: &str = "·";

/// `printed` is not empty. Each row starts with the local id of its first work-item.
pub fn render(values: &Values, printed: &[Printed], width: usize) -> Vec<String> {
    let mut cells = vec![ABSENT.to_owned(); values.items.len()];
    for own in printed {
        cells[own.item] = own.value.to_string();
    }
    let label = |item: usize| format!("{}:", human::id(&values.items[item].local_id));
    let room = width.saturating_sub(label(cells.len() - 1).width());
    let widest = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    // The last groups may be narrower than the others.
    let side = values.items[cells.len() - 1].local_id[0] + 1;
    let fitting = (room / (widest + 2)).max(1);
    // A row that has to be broken is broken where its ids are round.
    let columns = if side <= fitting { side } else { 1 << fitting.ilog2() };
    let mut rows = Vec::new();
    for start in (0..cells.len()).step_by(side) {
        let whole = &cells[start..cells.len().min(start + side)];
        for (piece, own) in whole.chunks(columns).enumerate() {
            if own.iter().any(|cell| cell != ABSENT) {
                let mut row = [&[label(start + piece * columns)], own].concat();
                row.resize(columns + 1, String::new());
                rows.push(row);
            }
        }
    }
    table::align(&rows, &Vec::from_iter(0..=columns))
}
