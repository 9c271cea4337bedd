//! The values of one entry over the work-items, or over the elements of a local array.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use super::entries::{self, Entry};
use super::navigator::Place;
use crate::data::{Number, Type};
use crate::output::beside;
use crate::results::debug::{Mark, Value};
use crate::text::human;
use crate::tui::palette::Palette;
use crate::tui::state::State;
use crate::tui::widgets::{cells, fit, span};

/// A longer float is rounded, and a longer value of any kind is cut. The line below has all of it.
const LONGEST_FLOAT: usize = 6;
const LONGEST_VALUE: usize = 30;
/// One dimension is folded into rows of at most this many.
const LONGEST_FOLD: usize = 32;
const SHADES: [&str; 4] = ["░", "▒", "▓", "█"];

/// Short enough for a cell. `·` has no value yet.
pub fn brief(value: &Value) -> String {
    let text = value.to_string();
    match (value, &value.lanes()[..]) {
        (Value::Unset, _) => "·".to_owned(),
        (Value::OutOfBounds, _) => "✗".to_owned(),
        (Value::Pointer { index: 0, bytes: 0, .. }, _) => text + " + 0",
        (Value::Data { ty: Type::Scalar(_), .. }, [Number::Float(float)]) if text.len() > LONGEST_FLOAT => {
            human::figure(*float)
        }
        (Value::Data { ty: Type::Vector(..), .. }, _) => human::join(value.parts().iter().map(brief), ","),
        _ => text,
    }
}

pub struct Grid<'a> {
    place: &'a Place,
    entry: Entry<'a>,
    shape: Vec<usize>,
    len: usize,
    cursor: usize,
    /// For a local array, what the step does to each element.
    marks: Vec<Mark>,
    is_heatmap: bool,
    pub columns: usize,
    cell_width: usize,
    label_width: usize,
    area: Rect,
}

impl<'a> Grid<'a> {
    pub fn new(place: &'a Place, entry: Entry<'a>, cursor: usize, is_heatmap: bool, area: Rect) -> Self {
        let shape = entry.shape(place);
        let (len, last) = (shape.iter().product(), shape[shape.len() - 1]);
        let marks = if let Entry::Local(at, _) = entry {
            place.timeline.marks(at, place.steps_with_calls())
        } else {
            Vec::new()
        };
        let columns = if shape.len() > 1 { last } else { last.min(LONGEST_FOLD) };
        let mut grid = Self {
            place,
            entry,
            shape,
            len,
            cursor,
            marks,
            is_heatmap,
            columns,
            cell_width: 0,
            label_width: 0,
            area,
        };
        grid.label_width =
            if grid.shape.len() > 1 { grid.label(grid.rows() - 1) } else { (len - 1).to_string() }.len();
        grid.cell_width = if is_heatmap { (grid.room() / columns).clamp(1, 3) } else { grid.widest() + 2 };
        if grid.shape.len() == 1 && columns * grid.cell_width > grid.room() {
            grid.columns = 1 << (grid.room() / grid.cell_width).max(1).ilog2();
        }
        grid
    }

    pub fn len(&self) -> usize {
        self.len
    }

    fn rows(&self) -> usize {
        self.len.div_ceil(self.columns)
    }

    /// The lines that it would take to show all of it.
    pub fn height(&self) -> usize {
        self.rows() + 1
    }

    fn room(&self) -> usize {
        usize::from(self.area.width).saturating_sub(self.label_width + 2)
    }

    /// Of all the values that could come into view, and of the headings.
    fn widest(&self) -> usize {
        let reach = usize::from(self.area.height) * self.columns;
        let near = self.cursor.saturating_sub(reach)..self.len.min(self.cursor + reach + self.columns);
        let heading = if self.shape.len() > 1 { (self.columns - 1).to_string().len() - 1 } else { 1 };
        near.map(|index| cells(&self.text(index))).fold(heading, usize::max).clamp(1, LONGEST_VALUE)
    }

    fn label(&self, row: usize) -> String {
        match &self.shape[..] {
            [_] => (row * self.columns).to_string(),
            shape => human::join(beside::coordinates(&shape[..shape.len() - 1], row), ","),
        }
    }

    /// The rows and the columns in view. They move by half a view, so that small moves leave them still.
    fn view(&self) -> (Range<usize>, Range<usize>) {
        let around = |cursor: usize, len: usize, room: usize| {
            let stride = (room / 2).max(1);
            let start = (cursor.saturating_sub(room / 4) / stride * stride).min(len.saturating_sub(room));
            start..len.min(start + room)
        };
        let rows =
            around(self.cursor / self.columns, self.rows(), usize::from(self.area.height).saturating_sub(1));
        (rows, around(self.cursor % self.columns, self.columns, (self.room() / self.cell_width).max(1)))
    }

    /// Arrows to the sides at which there is more.
    pub fn more(&self) -> String {
        let (rows, columns) = self.view();
        let sides = [
            (columns.start > 0, '‹'),
            (rows.start > 0, '˄'),
            (rows.end < self.rows(), '˅'),
            (columns.end < self.columns, '›'),
        ];
        sides.into_iter().filter_map(|(has_more, arrow)| has_more.then_some(arrow)).collect()
    }

    /// The index under a cell of its area.
    pub fn index_at(&self, x: u16, y: u16) -> Option<usize> {
        let (mut rows, mut columns) = self.view();
        let row = rows.nth(y.checked_sub(self.area.y + 1)?.into())?;
        let across = usize::from(x.checked_sub(self.area.x)?).checked_sub(self.label_width + 2)?;
        Some(row * self.columns + columns.nth(across / self.cell_width)?).filter(|&index| index < self.len)
    }

    fn value(&self, index: usize) -> Option<Value> {
        self.entry.value(self.place, self.place.step, index)
    }

    fn text(&self, index: usize) -> String {
        self.value(index).map_or_else(|| "–".to_owned(), |value| brief(&value))
    }

    fn is_idle(&self, index: usize) -> bool {
        self.marks.is_empty() && !self.place.timeline.is_active(self.place.step, index)
    }

    /// What the step is about to do to an element, or whether the last one has changed a variable.
    fn mark(&self, index: usize, state: &State) -> Option<(&'static str, Style)> {
        let (theme, place) = (&state.theme, self.place);
        match (self.entry, self.marks.get(index)) {
            (_, Some(Mark { is_read: true, is_written: true })) => Some(("↕", theme.changed)),
            (_, Some(Mark { is_written: true, .. })) => Some(("↓", theme.changed)),
            (_, Some(Mark { is_read: true, .. })) => Some(("↑", theme.accent)),
            (Entry::Variable(_), _) if !self.is_heatmap => {
                let before = self.entry.value(place, place.step.checked_sub(1)?, index);
                (before != Some(Value::Unset) && before != self.value(index)).then_some(("*", theme.changed))
            }
            _ => None,
        }
    }

    fn table_cell(&self, index: usize, state: &State) -> Span<'static> {
        let text = fit(&self.text(index), self.cell_width - 2).trim_end().to_owned();
        let (text, style) = match self.mark(index, state) {
            _ if self.value(index).is_none() => (text + " ", state.theme.dim),
            _ if self.is_idle(index) => (format!("({text})"), state.theme.dim),
            Some((mark, style)) => (text + mark, style),
            None => (text + " ", Style::new()),
        };
        span(format!("{}{text}", " ".repeat(self.cell_width.saturating_sub(cells(&text)))), style)
    }

    /// The least and the greatest of the values that are painted.
    pub fn range(&self) -> Option<(f64, f64)> {
        let numbers = (0..self.len).filter_map(|index| self.number(index));
        numbers.map(|number| (number, number)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    fn number(&self, index: usize) -> Option<f64> {
        self.value(index)?.number().filter(|number| number.is_finite() && !self.is_idle(index))
    }

    fn heat_cell(&self, index: usize, (low, high): (f64, f64), state: &State) -> Span<'static> {
        let (fill, style) = match self.number(index) {
            Some(number) => paint(state, (number - low) / (high - low).max(f64::MIN_POSITIVE)),
            None if self.is_idle(index) => ("–", state.theme.dim),
            None if matches!(self.value(index), None | Some(Value::Unset)) => ("·", state.theme.dim),
            None => ("?", state.theme.bad),
        };
        let sign =
            if index == self.cursor { Some("+") } else { self.mark(index, state).map(|(mark, _)| mark) };
        let rest = if style.bg.is_some() || SHADES.contains(&fill) { fill } else { " " };
        span(format!("{}{}", sign.unwrap_or(fill), rest.repeat(self.cell_width - 1)), style)
    }

    pub fn lines(&self, state: &State) -> Vec<Line<'static>> {
        let (theme, (rows, columns)) = (&state.theme, self.view());
        let range = if self.is_heatmap { self.range() } else { None }.unwrap_or_default();
        let own: Vec<_> = match self.entry {
            Entry::Local(at, _) => {
                entries::own_accesses(self.place, at).map(|access| access.element).collect()
            }
            _ => Vec::new(),
        };
        let mut lines = vec![self.heading(&columns, state)];
        for row in rows {
            let (pointer, style) =
                if row == self.cursor / self.columns { ('▸', theme.accent) } else { (' ', theme.dim) };
            let mut line =
                Line::from(span(format!("{pointer}{:>1$} ", self.label(row), self.label_width), style));
            for index in
                columns.clone().map(|column| row * self.columns + column).filter(|&index| index < self.len)
            {
                line.push_span(match self.is_heatmap {
                    true => self.heat_cell(index, range, state),
                    false if index == self.cursor => {
                        self.table_cell(index, state).patch_style(theme.selection)
                    }
                    false if own.contains(&index) => {
                        self.table_cell(index, state).patch_style(Style::new().underlined())
                    }
                    false => self.table_cell(index, state),
                });
            }
            lines.push(line);
        }
        lines
    }

    /// A heatmap has room only for every fourth number.
    fn heading(&self, columns: &Range<usize>, state: &State) -> Line<'static> {
        let mut line = Line::from(" ".repeat(self.label_width + 2));
        for column in columns.clone().step_by(if self.is_heatmap { 4 } else { 1 }) {
            let text = match self.is_heatmap {
                true => format!("{column:<0$}", 4 * self.cell_width),
                false => format!("{column:>0$} ", self.cell_width - 1),
            };
            let is_own = column == self.cursor % self.columns;
            line.push_span(span(text, if is_own { state.theme.accent } else { state.theme.dim }));
        }
        line
    }
}

/// What fills a cell of a heatmap at `share`, from 0 to 1. Signs on it stay readable.
pub fn paint(state: &State, share: f64) -> (&'static str, Style) {
    if state.palette == Palette::None {
        return (SHADES[((share * 3.0).round() as usize).min(3)], Style::new());
    }
    let [red, green, blue] = state.theme.ramp(if share.is_nan() { 0.0 } else { share });
    let is_light = 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) > 1280;
    (
        " ",
        Style::new().bg(Color::Rgb(red, green, blue)).fg(if is_light { Color::Black } else { Color::White }),
    )
}
