//! Where pictures go: one in the middle, or input, got, want and the map of a wrong buffer side by side.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::shown::Shown;
use super::viewport::Viewport;
use crate::data::Array;
use crate::lang::View;
use crate::output::beside;

const GAP: u16 = 2;
const NARROWEST: u16 = 6;
/// One row is easier to compare along, so two must make the pictures so much larger.
const GAIN_OF_TWO_ROWS: f64 = 1.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Input,
    Got,
    Want,
    Map,
}

pub struct Panel<'a> {
    pub subject: Subject,
    pub array: &'a Arc<Array>,
    pub title: String,
    /// Without height if the picture stands alone.
    pub title_area: Rect,
    pub area: Rect,
    pub viewport: Viewport,
    /// The element in view that stands for the cursor's.
    pub cursor: usize,
}

fn subjects<'a>(shown: &Shown<'a>, canvas: Rect) -> Vec<(Subject, String, &'a Arc<Array>)> {
    let got = (Subject::Got, "got".to_owned(), shown.array);
    let fits = |count: u16| canvas.height > 1 && canvas.width + GAP >= count * (NARROWEST + GAP);
    let Some(wanted) = shown.wrong().filter(|_| shown.view != View::Difference && fits(3)) else {
        return vec![got];
    };
    let input = beside::pictured_input(shown.variant, shown.buffer).filter(|_| fits(4));
    let others = [
        got,
        (Subject::Want, "want".to_owned(), &wanted.values),
        (Subject::Map, format!("{} wrong", wanted.wrong.len()), shown.array),
    ];
    input.map(|(name, input)| (Subject::Input, name, input)).into_iter().chain(others).collect()
}

/// The room of each of `count` pictures of this grid, with its title.
fn rooms(canvas: Rect, count: u16, grid: (usize, usize)) -> Vec<Rect> {
    let size = |across: u16| ((canvas.width + GAP) / across - GAP, canvas.height / count.div_ceil(across));
    let scale = |(width, height): (u16, u16)| {
        (f64::from(width) / grid.0 as f64).min(2.0 * f64::from(height.saturating_sub(1)) / grid.1 as f64)
    };
    let across = if count > 2 && scale(size(2)) > GAIN_OF_TWO_ROWS * scale(size(count)) { 2 } else { count };
    let (width, height) = size(across);
    let room = |at: u16| {
        Rect::new(canvas.x + at % across * (width + GAP), canvas.y + at / across * height, width, height)
    };
    (0..count).map(room).collect()
}

/// An input's columns and rows, and its element nearest to the cursor.
fn input_grid(shown: &Shown, input: &Array) -> ((usize, usize), usize) {
    let own = shown.grid();
    let columns = if let [.., _, columns] = input.shape[..] { columns } else { own.0 };
    let (row, column) = (shown.element / own.0, shown.element % own.0);
    let rows = input.len().div_ceil(columns);
    ((columns, rows), (row.min(rows - 1) * columns + column.min(columns - 1)).min(input.len() - 1))
}

pub fn arrange<'a>(canvas: Rect, shown: &Shown<'a>) -> Vec<Panel<'a>> {
    let subjects = subjects(shown, canvas);
    let title_height = u16::from(subjects.len() > 1);
    let rooms = rooms(canvas, subjects.len() as u16, shown.grid());
    let panel = |((subject, title, array), room): ((Subject, String, &'a Arc<Array>), Rect)| {
        let ((grid, cursor), len) = match subject {
            Subject::Input => (input_grid(shown, array), array.len()),
            _ => ((shown.grid(), shown.element), shown.array.len()),
        };
        let dots = (room.width.into(), 2 * usize::from(room.height - title_height));
        let viewport = Viewport::new(grid, len, cursor, dots, shown.cursor.zoom);
        let (width, height) = (viewport.dots.0 as u16, viewport.dots.1.div_ceil(2) as u16);
        let above = if title_height > 0 { title_height } else { (room.height - height) / 2 };
        let area = Rect::new(room.x + (room.width - width) / 2, room.y + above, width, height);
        Panel {
            subject,
            array,
            title,
            title_area: Rect { height: title_height, ..room },
            area,
            viewport,
            cursor,
        }
    };
    subjects.into_iter().zip(rooms).map(panel).collect()
}
