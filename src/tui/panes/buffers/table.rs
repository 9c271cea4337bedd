//! Values as a list, one element to a line: inputs beside outputs, one column per lane.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::cells::{self, Mark, right_aligned};
use super::shown::Shown;
use crate::data::{Array, Number};
use crate::output::beside;
use crate::results::{BufferResult, VariantResult};
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::state::State;
use crate::tui::widgets::{span, window};

/// No screen has room for more of one buffer's lanes.
const LANES_NEARBY: usize = 24;

struct Column {
    title: String,
    /// Each with one character after it, which marks a change or a difference.
    cells: Vec<(String, Style)>,
    has_cursor: bool,
}

impl Column {
    fn width(&self) -> usize {
        self.cells.iter().map(|(text, _)| text.width()).fold(self.title.width() + 1, usize::max) + 1
    }
}

/// Inputs first.
pub fn in_order(variant: &VariantResult) -> Vec<&BufferResult> {
    let mut buffers: Vec<&BufferResult> =
        variant.buffers.iter().filter(|buffer| buffer.after.is_some()).collect();
    buffers.sort_by_key(|buffer| buffer.is_written);
    buffers
}

struct Builder<'a> {
    state: &'a State,
    shown: &'a Shown<'a>,
    rows: Range<usize>,
}

impl Builder<'_> {
    /// One lane of `values`, which are read as if they had the type and the shape of `like`.
    /// A lane without a mark is left blank.
    fn column(
        &self,
        title: String,
        (values, like): (&Array, &Array),
        lane: usize,
        mark: impl Fn(usize) -> Option<Mark>,
    ) -> Column {
        let cell = |row: usize| {
            let at = beside::element(&self.shown.array.shape, row, &like.shape)? * like.layout.lanes() + lane;
            let (mark, style) = mark(at)?;
            let text = cells::text(values.get(at), like.layout.scalar(at), self.shown.view);
            Some((format!("{text}{mark}"), style))
        };
        Column {
            title,
            cells: self.rows.clone().map(|row| cell(row).unwrap_or_default()).collect(),
            has_cursor: false,
        }
    }

    fn columns(&self, buffer: &BufferResult, array: &Array) -> Vec<Column> {
        let (theme, shown) = (&self.state.theme, self.shown);
        let (is_current, lanes) = (buffer.name == shown.buffer.name, array.layout.lanes());
        let nearby = if is_current {
            shown.lane.saturating_sub(LANES_NEARBY)..lanes.min(shown.lane + LANES_NEARBY)
        } else {
            0..lanes.min(LANES_NEARBY)
        };
        // A long name would make every lane's column wide.
        let is_named = |lane: usize| {
            buffer.name.len() <= 3 || lane.is_multiple_of(4) || (is_current && lane == shown.lane)
        };
        let is_flat = beside::shape(&shown.array.shape, &array.shape).is_none();
        let title = |lane: usize| {
            let name = if is_named(lane) { &buffer.name[..] } else { "" };
            format!("{name}{}{}", array.ty.lane_path(lane), if is_flat { " (flat)" } else { "" })
        };
        let mut columns = Vec::new();
        if let Some(before) =
            buffer.before.as_ref().filter(|before| buffer.is_written && before.ty == array.ty)
        {
            columns.extend(nearby.clone().map(|lane| {
                self.column(format!("{} before", title(lane)), (before, before), lane, |_| {
                    Some((' ', theme.dim))
                })
            }));
        }
        // Beside each lane of a vector, or beside another buffer, only missed values are worth their room.
        let wanted =
            buffer.wanted.as_ref().filter(|wanted| (is_current && lanes == 1) || !wanted.wrong.is_empty());
        let rival = if lanes == 1 && wanted.is_none() { shown.rival } else { shown.distinct_rival() };
        for lane in nearby {
            let mark = |at: usize| Some(cells::own_mark(theme, buffer, array, at));
            columns.push(Column {
                has_cursor: is_current && lane == shown.lane,
                ..self.column(title(lane), (array, array), lane, mark)
            });
            if let Some(wanted) = wanted {
                let mark = |at: usize| cells::wanted_mark(theme, wanted, at);
                columns.push(self.column("want".into(), (&wanted.values, array), lane, mark));
                if is_current && lanes == 1 && !wanted.wrong.is_empty() {
                    columns.push(self.deltas(&wanted.values, |at| wanted.wrong.contains(at)));
                }
            }
            if let Some((name, rival)) = rival.filter(|_| is_current) {
                let mark = |at: usize| Some(cells::rival_mark(theme, array, rival, at));
                columns.push(self.column(name.to_owned(), (rival, array), lane, mark));
                columns.extend((lanes == 1 && rival.id != array.id).then(|| self.deltas(rival, |_| true)));
            }
        }
        columns
    }

    /// How far the buffer on show is from `other`, in the rows that count.
    fn deltas(&self, other: &Array, counts: impl Fn(usize) -> bool) -> Column {
        let delta = |row: usize| match (self.shown.array.get(row), other.get(row)) {
            (a, b) if Number::is_same(a, b) || !counts(row) => String::new(),
            (Some(Number::Int(a)), Some(Number::Int(b))) => format!("{:+} ", a - b),
            (Some(a), Some(b)) => format!("{} ", human::figure(a.float() - b.float())),
            _ => String::new(),
        };
        Column {
            title: "Δ".into(),
            cells: self.rows.clone().map(|row| (delta(row), self.state.theme.bad)).collect(),
            has_cursor: false,
        }
    }
}

/// As many columns as fit round the cursor's: its next two first, then those before it, then more.
fn visible(columns: &[Column], room: usize) -> Range<usize> {
    let cursor = columns.iter().position(|column| column.has_cursor).unwrap_or(0);
    let fits = |range: Range<usize>| {
        columns.get(range).is_some_and(|columns| columns.iter().map(Column::width).sum::<usize>() <= room)
    };
    let end = (cursor + 1..=cursor + 3).rfind(|&end| fits(cursor..end)).unwrap_or(cursor + 1);
    let start = (0..=cursor).find(|&start| fits(start..end)).unwrap_or(cursor);
    start..(end..=columns.len()).rfind(|&end| fits(start..end)).unwrap_or(end)
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State, shown: &Shown) {
    let theme = &state.theme;
    let height = usize::from(area.height) - 1;
    let builder = Builder { state, shown, rows: window(shown.element, shown.array.len(), height) };
    let columns: Vec<Column> = in_order(shown.variant)
        .into_iter()
        .flat_map(|buffer| buffer.after.iter().flat_map(|array| builder.columns(buffer, array)))
        .collect();
    let index = |row: usize| human::join(beside::coordinates(&shown.array.shape, row), ", ");
    let index_width = builder.rows.clone().map(|row| index(row).len()).max().unwrap_or(0).max(2);
    let in_view = visible(&columns, usize::from(area.width).saturating_sub(index_width + 4));

    let mut titles = Line::from(span(
        format!(" {:>index_width$}{}", "i", if in_view.start > 0 { " ‹" } else { "  " }),
        theme.dim,
    ));
    titles.extend(columns[in_view.clone()].iter().map(|column| {
        span(
            right_aligned(&format!("{} ", column.title), column.width()),
            if column.has_cursor { theme.accent } else { theme.dim },
        )
    }));
    titles.extend((in_view.end < columns.len()).then(|| span("›", theme.dim)));
    let mut lines = vec![titles];
    for (at, row) in builder.rows.clone().enumerate() {
        let starts_group = shown.starts_group(row, 1);
        let is_current = row == shown.element;
        let mut line = Line::from(vec![
            span(if is_current { "▸" } else { " " }, theme.accent),
            span(
                format!("{:>index_width$}{}", index(row), if starts_group { " ┬" } else { "  " }),
                theme.dim,
            ),
        ]);
        line.extend(
            columns[in_view.clone()]
                .iter()
                .map(|column| span(right_aligned(&column.cells[at].0, column.width()), column.cells[at].1)),
        );
        lines.push(line.style(if is_current { theme.selection } else { Style::new() }));
    }
    draw_text(frame, area, lines);
}
