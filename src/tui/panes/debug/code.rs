//! The source around the statement that is about to run.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Text};

use super::navigator::Place;
use crate::tui::clip::draw_text;
use crate::tui::state::State;
use crate::tui::widgets::{excerpt, highlighted, span};

/// The lines in view, counted from 0. They stay still if all of the function's statements fit.
pub fn rows(place: &Place, height: usize) -> Range<usize> {
    let own = place.timeline.statement(place.step);
    let len = place.origin.file(&own.at.file).map_or(0, |file| file.text.lines().count());
    let statements = place.timeline.statements.iter();
    let lines = statements.filter(|other| other.function == own.function && other.at.file == own.at.file);
    let (first, last) = lines.fold((own.at.line, own.at.line), |(first, last), other| {
        (first.min(other.at.line), last.max(other.at.line))
    });
    let start = match height.checked_sub(last + 1 - first) {
        Some(spare) => first.saturating_sub(1 + spare.div_ceil(2)),
        None => own.at.line.saturating_sub(1 + height / 2).clamp(first - 1, last - height.max(1)),
    };
    let start = start.min(len.saturating_sub(height));
    start..len.min(start + height)
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State, place: &Place) {
    let (theme, at) = (&state.theme, place.at());
    let Some(file) = place.origin.file(&at.file) else { return };
    let rows = rows(place, area.height.into());
    let digits = file.text.lines().count().to_string().len();
    let number = |row: usize| {
        let mut statements = place.timeline.statements.iter();
        let is_run =
            statements.any(|own| own.at.line == row + 1 && own.at.file == at.file && !own.steps.is_empty());
        let (pointer, style) = match row + 1 == at.line {
            true => ('▶', theme.accent),
            false => (' ', if is_run { Style::new() } else { theme.dim }),
        };
        Line::from(span(format!("{pointer}{:>digits$}", row + 1), style))
    };
    draw_text(frame, area, Text::from_iter(rows.clone().map(number)));

    let margin = (digits as u16 + 2).min(area.width);
    let code = Rect { x: area.x + margin, width: area.width - margin, ..area };
    let mut lines = highlighted(state, &file.text, rows.clone());
    let own = (at.line - 1).checked_sub(rows.start).filter(|&row| row < lines.len());
    let (text, statement) = excerpt(at, 0, code.width.into());
    if let Some(row) = own.filter(|_| text != *at.text) {
        lines[row] = highlighted(state, &text, 0..1).pop().unwrap_or_default();
    }
    draw_text(frame, code, lines);
    if let Some(row) = own {
        let line = Rect { y: area.y + row as u16, height: 1, ..area };
        frame.buffer_mut().set_style(line, theme.selection);
        let [start, end] = [statement.start, statement.end].map(|end| end.min(code.width.into()) as u16);
        frame
            .buffer_mut()
            .set_style(Rect { x: code.x + start, width: end - start, ..line }, Style::new().underlined());
    }
}
