//! One value as text with its mark, for the list and the grid.

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::data::{Array, Number, Scalar, Wanted};
use crate::lang::View;
use crate::results::BufferResult;
use crate::tui::theme::Theme;

/// One character after a value, and the style of both.
pub type Mark = (char, Style);

/// `·` was never written.
pub fn text(value: Option<Number>, scalar: Scalar, view: View) -> String {
    match (value, view) {
        (None, _) => "·".to_owned(),
        (Some(value), View::Hex) => format!("{:01$x}", scalar.bits(value), 2 * scalar.size()),
        (Some(value), _) => scalar.show(value),
    }
}

pub fn right_aligned(text: &str, width: usize) -> String {
    format!("{}{text}", " ".repeat(width.saturating_sub(text.width())))
}

/// Of a buffer's own lane: wrong, changed since the last run, or neither.
pub fn own_mark(theme: &Theme, buffer: &BufferResult, array: &Array, lane: usize) -> Mark {
    match &buffer.previous {
        _ if buffer.wanted.as_ref().is_some_and(|wanted| wanted.wrong.contains(lane)) => ('✗', theme.bad),
        Some(previous) if !Number::is_same(array.get(lane), previous.get(lane)) => ('*', theme.changed),
        _ => (' ', if buffer.is_written { Style::new() } else { theme.dim }),
    }
}

/// A wanted value stands out where it was missed. `None` where nothing is wanted.
pub fn wanted_mark(theme: &Theme, wanted: &Wanted, lane: usize) -> Option<Mark> {
    if wanted.wrong.contains(lane) {
        return Some((' ', theme.warning));
    }
    wanted.values.get(lane).map(|_| (' ', theme.dim))
}

pub fn rival_mark(theme: &Theme, own: &Array, rival: &Array, lane: usize) -> Mark {
    if Number::is_same(own.get(lane), rival.get(lane)) { (' ', theme.dim) } else { ('≠', theme.bad) }
}
