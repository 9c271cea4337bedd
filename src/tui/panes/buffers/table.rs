//! Values as text: inputs beside outputs, one column per lane.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::shown::Shown;
use crate::data::{Array, Number};
use crate::lang::View;
use crate::results::{BufferResult, VariantResult};
use crate::text::human;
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
    /// `lanes` is per row, so that a rival of another vector width lines up.
    fn column(
        &self,
        title: String,
        array: &Array,
        lanes: usize,
        lane: usize,
        mark: impl Fn(usize) -> (char, Style),
    ) -> Column {
        let cell = |at: usize| {
            let scalar = array.layout.scalar(at);
            let text = match (array.get(at), self.shown.view) {
                _ if at >= array.lanes() => return Default::default(),
                (None, _) => "·".to_owned(),
                (Some(value), View::Hex) => format!("{:01$x}", scalar.bits(value), 2 * scalar.size()),
                (Some(value), _) => scalar.show(value),
            };
            let (mark, style) = mark(at);
            (format!("{text}{mark}"), style)
        };
        Column {
            title,
            cells: self.rows.clone().map(|row| cell(row * lanes + lane)).collect(),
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
        let title = |lane: usize| {
            format!("{}{}", if is_named(lane) { &buffer.name[..] } else { "" }, array.ty.lane_path(lane))
        };
        let mut columns = Vec::new();
        if let Some(before) =
            buffer.before.as_ref().filter(|before| buffer.is_written && before.ty == array.ty)
        {
            columns.extend(nearby.clone().map(|lane| {
                self.column(format!("{} before", title(lane)), before, lanes, lane, |_| (' ', theme.dim))
            }));
        }
        let rival = shown.rival.filter(|(_, rival)| is_current && (lanes == 1 || rival.id != array.id));
        let first_wrong = shown.variant.first_wrong_in(buffer);
        let mark = |at: usize| match &buffer.previous {
            _ if first_wrong == Some(at) => ('✗', theme.bad),
            Some(previous) if !Number::is_same(array.get(at), previous.get(at)) => ('*', theme.changed),
            _ => (' ', if buffer.is_written { Style::new() } else { theme.dim }),
        };
        for lane in nearby.clone() {
            columns.push(Column {
                has_cursor: is_current && lane == shown.lane,
                ..self.column(title(lane), array, lanes, lane, mark)
            });
            if let Some((name, rival)) = rival {
                let mark = |at: usize| {
                    if Number::is_same(array.get(at), rival.get(at)) {
                        (' ', theme.dim)
                    } else {
                        ('≠', theme.bad)
                    }
                };
                columns.push(self.column(name.to_owned(), rival, lanes, lane, mark));
                columns.extend((lanes == 1 && rival.id != array.id).then(|| self.deltas(array, rival)));
            }
        }
        columns
    }

    fn deltas(&self, own: &Array, rival: &Array) -> Column {
        let delta = |row: usize| match (own.get(row), rival.get(row)) {
            (a, b) if Number::is_same(a, b) => String::new(),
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
    let height = usize::from(area.height) - 1 - usize::from(shown.cursor.shows_groups && area.height > 2);
    let builder = Builder { state, shown, rows: window(shown.element, shown.array.len(), height) };
    let columns: Vec<Column> = in_order(shown.variant)
        .into_iter()
        .flat_map(|buffer| buffer.after.iter().flat_map(|array| builder.columns(buffer, array)))
        .collect();
    let index = |row: usize| match shown.array.shape[..] {
        [.., _, columns] => format!("{}, {}", row / columns, row % columns),
        _ => row.to_string(),
    };
    let index_width = builder.rows.clone().map(|row| index(row).len()).max().unwrap_or(0).max(2);
    let in_view = visible(&columns, usize::from(area.width).saturating_sub(index_width + 4));
    let right =
        |text: &str, width: usize| format!("{}{text}", " ".repeat(width.saturating_sub(text.width())));

    let mut titles = Line::from(span(
        format!(" {:>index_width$}{}", "i", if in_view.start > 0 { " ‹" } else { "  " }),
        theme.dim,
    ));
    titles.extend(columns[in_view.clone()].iter().map(|column| {
        span(
            right(&format!("{} ", column.title), column.width()),
            if column.has_cursor { theme.accent } else { theme.dim },
        )
    }));
    titles.extend((in_view.end < columns.len()).then(|| span("›", theme.dim)));
    let mut lines = vec![titles];
    for (at, row) in builder.rows.clone().enumerate() {
        let starts_group =
            shown.cursor.shows_groups && (row == 0 || shown.group_id(row) != shown.group_id(row - 1));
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
                .map(|column| span(right(&column.cells[at].0, column.width()), column.cells[at].1)),
        );
        lines.push(line.style(if is_current { theme.selection } else { Style::new() }));
    }
    lines.extend(
        shown.cursor.shows_groups.then(|| Line::from(span(format!(" {}", shown.ids()), theme.accent))),
    );
    frame.render_widget(Paragraph::new(lines), area);
}
