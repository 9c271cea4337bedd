//! A 2-D buffer as rows and columns of values, between its inputs and what was wanted of it.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::cells::{self, Mark};
use super::shown::Shown;
use crate::data::{Array, Number, Wanted};
use crate::lang::View;
use crate::output::beside;
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::state::State;
use crate::tui::widgets::{fit, span, window};

const DIVIDER: &str = " │";
/// A digit, its mark and the space before it.
const NARROWEST_CELL: usize = 3;
/// A further grid is shown only if each keeps so many columns.
const LEAST_COLUMNS: usize = 3;
/// A longer float is rounded. The readout has all its digits.
const LONGEST_FLOAT: usize = 6;
const MOST_INPUTS: usize = 3;

#[derive(Clone, Copy)]
enum Role<'a> {
    Input,
    Own,
    Want(&'a Wanted),
    Rival,
}

/// One of the grids side by side.
struct Panel<'a> {
    title: String,
    role: Role<'a>,
    array: &'a Array,
    /// The shape that it is read with.
    shape: &'a [usize],
    cell_width: usize,
}

impl Panel<'_> {
    /// Those that it has of these.
    fn columns(&self, columns: &Range<usize>) -> Range<usize> {
        columns.start..columns.end.min(self.shape[self.shape.len() - 1])
    }

    fn width(&self, columns: &Range<usize>) -> usize {
        (self.columns(columns).len() * self.cell_width).max(self.title.width().min(12) + 1)
    }
}

struct Grid<'a> {
    state: &'a State,
    shown: &'a Shown<'a>,
    /// The cursor's row and column.
    cursor: (usize, usize),
}

impl<'a> Grid<'a> {
    /// The most needed first.
    fn panels(&self) -> Vec<Panel<'a>> {
        let shown = self.shown;
        let own = &shown.array.shape[..];
        let panel =
            |title: String, role, array: &'a Array, shape| Panel { title, role, array, shape, cell_width: 0 };
        let lane_of = |array: &Array| array.ty.lane_path(shown.lane.min(array.layout.lanes() - 1));
        let inputs = shown.inputs().into_iter().take(MOST_INPUTS).filter_map(|(name, input)| {
            Some(panel(name + &lane_of(input), Role::Input, input, beside::shape(own, &input.shape)?))
        });
        let want = shown.wanted().map(|wanted| panel("want".into(), Role::Want(wanted), &wanted.values, own));
        let rival =
            shown.distinct_rival().map(|(name, rival)| panel(name.to_owned(), Role::Rival, rival, own));
        let (urgent, spare) = if shown.wrong().is_some() { (want, None) } else { (None, want) };
        let first = panel(shown.buffer.name.clone() + &lane_of(shown.array), Role::Own, shown.array, own);
        [first].into_iter().chain(urgent).chain(rival).chain(inputs).chain(spare).collect()
    }

    /// The indices of a row in all dimensions but the last.
    fn row_indices(&self, row: usize) -> Vec<usize> {
        let shape = &self.shown.array.shape;
        beside::coordinates(&shape[..shape.len() - 1], row)
    }

    /// `None` where the panel has no value.
    fn cell(&self, panel: &Panel, row: usize, column: usize) -> Option<(String, Mark)> {
        let (theme, shown) = (&self.state.theme, self.shown);
        let element = beside::element_at(panel.shape, &[self.row_indices(row), vec![column]].concat())?;
        let layout = if let Role::Input = panel.role { &panel.array.layout } else { &shown.array.layout };
        let lanes = element * layout.lanes()..(element + 1) * layout.lanes();
        let lane = lanes.start + shown.lane.min(lanes.len() - 1);
        let hides_wrong_lane =
            |wanted: &Wanted| !wanted.wrong.contains(lane) && wanted.wrong.first_in(lanes).is_some();
        let mark = match panel.role {
            Role::Input => (' ', theme.dim),
            Role::Own if shown.wrong().is_some_and(|wanted| hides_wrong_lane(wanted)) => ('!', theme.bad),
            Role::Own => cells::own_mark(theme, shown.buffer, shown.array, lane),
            Role::Want(wanted) => cells::wanted_mark(theme, wanted, lane)?,
            Role::Rival => cells::rival_mark(theme, shown.array, panel.array, lane),
        };
        let value = panel.array.get(lane);
        let text = cells::text(value, layout.scalar(lane), shown.view);
        match value {
            Some(Number::Float(value)) if shown.view == View::Table && text.len() > LONGEST_FLOAT => {
                Some((human::figure(value), mark))
            }
            _ => Some((text, mark)),
        }
    }

    /// Room for `count` columns round the cursor. An input may go on where the buffer ends.
    fn columns(&self, count: usize) -> Range<usize> {
        let start = self.cursor.1.saturating_sub(count / 2).min(self.shown.grid().0.saturating_sub(count));
        start..start + count
    }

    fn cell_width(&self, panel: &Panel, rows: &Range<usize>, columns: &Range<usize>) -> usize {
        let widest = |column: usize| {
            let cells = rows.clone().filter_map(|row| self.cell(panel, row, column));
            cells.map(|(text, _)| text.width()).fold(column.to_string().len(), usize::max)
        };
        panel.columns(columns).map(widest).max().unwrap_or(1) + 2
    }

    /// The panels that fit, from left to right, and the columns that they show.
    fn arrange(&self, rows: &Range<usize>, room: usize) -> (Vec<Panel<'a>>, Range<usize>) {
        let most = (room / NARROWEST_CELL).max(1);
        let width = |panels: &[Panel], count: usize| {
            let widths = panels.iter().map(|panel| panel.width(&self.columns(count)) + DIVIDER.width());
            widths.sum::<usize>() - DIVIDER.width()
        };
        let mut panels = Vec::new();
        for panel in self.panels() {
            let is_vital =
                panels.is_empty() || (matches!(panel.role, Role::Want(_)) && self.shown.wrong().is_some());
            panels.push(Panel { cell_width: self.cell_width(&panel, rows, &self.columns(most)), ..panel });
            if width(&panels, if is_vital { 1 } else { LEAST_COLUMNS }) > room && panels.len() > 1 {
                panels.pop();
                break;
            }
        }
        panels.sort_by_key(|panel| !matches!(panel.role, Role::Input));
        let count = (1..=most).rfind(|&count| width(&panels, count) <= room).unwrap_or(1);
        (panels, self.columns(count))
    }

    fn title(&self, panel: &Panel, columns: &Range<usize>) -> Vec<Span<'static>> {
        let theme = &self.state.theme;
        let more = [(columns.start > 0, " ‹"), (panel.columns(&(0..usize::MAX)).end > columns.end, " ›")];
        let more: String = more.into_iter().filter_map(|(is_more, arrow)| is_more.then_some(arrow)).collect();
        let style = if let Role::Own = panel.role { theme.accent } else { theme.text };
        vec![span(fit(&format!(" {}{more}", panel.title), panel.width(columns)), style)]
    }

    fn heading(&self, panel: &Panel, columns: &Range<usize>) -> Vec<Span<'static>> {
        let theme = &self.state.theme;
        let number = |column: usize| {
            let is_border = matches!(panel.role, Role::Own) && self.shown.starts_group(column, 1);
            let number = cells::right_aligned(&format!("{column} "), panel.cell_width - 1);
            let style = if column == self.cursor.1 { theme.accent } else { theme.dim };
            span(format!("{}{number}", if is_border { '├' } else { ' ' }), style)
        };
        panel.columns(columns).map(number).collect()
    }

    fn values(&self, panel: &Panel, row: usize, columns: &Range<usize>) -> Vec<Span<'static>> {
        let value = |column: usize| {
            let (text, (mark, style)) =
                self.cell(panel, row, column).unwrap_or((String::new(), (' ', Style::new())));
            let style =
                if (row, column) == self.cursor { style.patch(self.state.theme.selection) } else { style };
            span(cells::right_aligned(&format!("{text}{mark}"), panel.cell_width), style)
        };
        panel.columns(columns).map(value).collect()
    }
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State, shown: &Shown) {
    let (theme, (width, height)) = (&state.theme, shown.grid());
    let grid = Grid { state, shown, cursor: (shown.element / width, shown.element % width) };
    let has_titles = area.height > 3;
    let room = usize::from(area.height) - 1 - usize::from(has_titles);
    let tallest = grid.panels().iter().map(|panel| panel.shape[0]).max().unwrap_or(0);
    let start = window(grid.cursor.0, height, room).start;
    let rows = start..(start + room).min(height / shown.array.shape[0] * tallest);
    let label = |row: usize| human::join(grid.row_indices(row), ", ");
    let label_width = rows.clone().map(|row| label(row).len()).max().unwrap_or(0);
    let (panels, columns) = grid.arrange(&rows, usize::from(area.width).saturating_sub(label_width + 2));

    let line = |lead: Vec<Span<'static>>, part: &dyn Fn(&Panel) -> Vec<Span<'static>>| {
        let mut line = Line::from(lead);
        for (at, panel) in panels.iter().enumerate() {
            let spans = part(panel);
            let spare = panel.width(&columns).saturating_sub(spans.iter().map(Span::width).sum());
            line.extend((at > 0).then(|| span(DIVIDER, theme.border)));
            line.extend(spans);
            line.push_span(" ".repeat(spare));
        }
        line
    };
    let blank = || vec![Span::raw(" ".repeat(label_width + 2))];
    let mut lines = Vec::from_iter(has_titles.then(|| line(blank(), &|panel| grid.title(panel, &columns))));
    lines.push(line(blank(), &|panel| grid.heading(panel, &columns)));
    for row in rows {
        let (pointer, style) = if row == grid.cursor.0 { ('▸', theme.accent) } else { (' ', theme.dim) };
        let border = if row < height && shown.starts_group(row * width, width) { '┬' } else { ' ' };
        let lead = span(format!("{pointer}{:>label_width$}{border}", label(row)), style);
        lines.push(line(vec![lead], &|panel| grid.values(panel, row, &columns)));
    }
    draw_text(frame, area, lines);
}
