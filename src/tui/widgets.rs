//! The pieces that panes, bars and overlays are drawn from.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::clip::{draw_scrolled, draw_text};
use super::keys::Motion;
use super::state::State;
use crate::diagnostic::{Diagnostic, Location};
use crate::source::ends_in_comment;
use crate::text::human;

/// The only way that text from a kernel, a log or a file name gets onto the screen.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(human::printable(text.as_ref()).replace('\t', "    ").replace('\n', " "), style)
}

/// How many cells a text takes on the screen.
pub fn cells(text: &str) -> usize {
    span(text, Style::new()).width()
}

/// Exactly `width` cells: padded, or cut with an ellipsis.
pub fn fit(text: &str, width: usize) -> String {
    if text.width() <= width {
        return format!("{text}{}", " ".repeat(width - text.width()));
    }
    let mut used = 0;
    let kept: String = text
        .chars()
        .take_while(|c| {
            used += c.width().unwrap_or(1);
            used < width
        })
        .collect();
    if width == 0 { kept } else { fit(&(kept + "…"), width) }
}

/// The first `most` of these lines. If there are more, the last ends in `…` and `advice`.
pub fn shortened(
    mut lines: Vec<Line<'static>>,
    most: usize,
    width: usize,
    advice: Span<'static>,
) -> Vec<Line<'static>> {
    if lines.len() > most {
        lines.truncate(most);
        if let Some(last) = lines.last_mut() {
            let style = last.spans.first().map(|own| own.style).unwrap_or_default();
            let kept = fit(&last.to_string(), width.saturating_sub(advice.width() + 1));
            *last = Line::from(vec![span(format!("{}…", kept.trim_end_matches([' ', '…'])), style), advice]);
        }
    }
    lines
}

/// Says why a pane has nothing to show.
pub fn placeholder(frame: &mut Frame, area: Rect, state: &State, text: &str) {
    draw_text(frame, area, paragraph(text, " ", state.theme.dim, area.width.into()));
}

/// The `height` rows of `len` that keep `cursor` in view, about a third of the way down.
pub fn window(cursor: usize, len: usize, height: usize) -> Range<usize> {
    let start = cursor.saturating_sub(height / 3).min(len.saturating_sub(height));
    start..len.min(start + height)
}

/// One cell per value, as high as its share of the greatest. Zero is blank.
pub fn sparkline(values: impl Iterator<Item = f64> + Clone) -> String {
    let greatest = values.clone().fold(f64::MIN_POSITIVE, f64::max);
    values
        .map(|value| {
            [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((value / greatest * 8.0).ceil() as usize).min(8)]
        })
        .collect()
}

/// These lines of `text`, counted from 0.
pub fn highlighted(state: &State, text: &str, rows: Range<usize>) -> Vec<Line<'static>> {
    let mut in_comment = false;
    let mut lines = Vec::new();
    for (at, text) in text.lines().enumerate().take(rows.end) {
        if at >= rows.start {
            let (mut line, mut done) = (Line::default(), 0);
            for (range, class) in state.highlighter.classes(text, in_comment).iter() {
                line.extend([
                    span(&text[done..range.start], Style::new()),
                    span(&text[range.clone()], state.theme.syntax(class)),
                ]);
                done = range.end;
            }
            let end = text.floor_char_boundary(done + 500);
            line.push_span(span(&text[done..end], Style::new()));
            line.extend((end < text.len()).then(|| span("…", Style::new())));
            lines.push(line);
        }
        in_comment = ends_in_comment(text, in_comment);
    }
    lines
}

/// The line of a place from the byte `first` on, and the cells that the place takes in it. Where the place
/// would not end within `room`, `…` stands for as much of what precedes it as has to go.
pub fn excerpt(at: &Location, first: usize, room: usize) -> (String, Range<usize>) {
    let place = at.span();
    let (before, rest) = (&at.text[first.min(place.start)..place.start], &at.text[place.start..]);
    let width = cells(&at.text[place]);
    let before = if cells(before) + width <= room {
        before.to_owned()
    } else if before.trim().is_empty() {
        " ".repeat(room.saturating_sub(width))
    } else {
        let starts = before.char_indices().rev().map(|(start, _)| &before[start..]);
        format!("…{}", starts.take_while(|kept| cells(kept) + width + 2 < room).last().unwrap_or_default())
    };
    let start = cells(&before);
    (before + rest, start..start + width)
}

/// A diagnostic in full, wrapped to `width`.
pub fn wrapped(state: &State, diagnostic: &Diagnostic, headline: &str, width: u16) -> Vec<Line<'static>> {
    let (mark, style) = state.theme.severity(diagnostic.severity);
    let place = diagnostic
        .location
        .as_ref()
        .map(|at| {
            format!(
                "{}:{}:{}: ",
                at.file.rsplit(std::path::is_separator).next().unwrap_or_default(),
                at.line,
                at.column()
            )
        })
        .unwrap_or_default();
    let hint = diagnostic.hint.iter();
    let hint = hint.flat_map(|hint| wrap(&format!("hint: {hint}"), "   ", state.theme.text, width));
    wrap(&format!("{place}{headline}"), &format!(" {mark} "), style, width).into_iter().chain(hint).collect()
}

/// `lead` takes the first three cells, which stay blank in the later lines.
pub fn wrap(text: &str, lead: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let options =
        textwrap::Options::new(usize::from(width).max(20)).initial_indent(lead).subsequent_indent("   ");
    textwrap::wrap(text, options).into_iter().map(|line| Line::from(span(line, style))).collect()
}

/// Wrapped to leave a cell free on the right. The later lines are indented as far as `lead` is wide.
pub fn paragraph(text: &str, lead: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let indent = " ".repeat(lead.width());
    let options = textwrap::Options::new(width.saturating_sub(1).max(indent.len() + 12));
    let lines = textwrap::wrap(text, options.initial_indent(lead).subsequent_indent(&indent));
    lines.into_iter().map(|line| Line::from(span(line, style))).collect()
}

/// A line across a pane, with a title on the left, and a remark on the right if there is room.
pub fn rule(
    state: &State,
    title: Vec<Span<'static>>,
    remark: Vec<Span<'static>>,
    width: usize,
) -> Line<'static> {
    let stroke = |text: &str| span(text, state.theme.border);
    let mut line = Line::from([vec![stroke("─ ")], title, vec![stroke(" ")]].concat());
    let mut end = Line::from([vec![stroke(" ")], remark, vec![stroke(" ─")]].concat());
    if end.spans.len() == 2 || line.width() + end.width() > width {
        end = Line::default();
    }
    line.push_span(stroke(&"─".repeat(width.saturating_sub(line.width() + end.width()))));
    line.extend(end);
    line
}

/// Writes the values at the ends of a plot's two axes, and returns the room for the plot itself.
pub fn axes(
    frame: &mut Frame,
    area: Rect,
    state: &State,
    label_width: u16,
    [bottom, top]: [String; 2],
    [left, right]: [String; 2],
) -> Rect {
    let dim = state.theme.dim;
    let [body, axis] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    let [scale, plot, _] =
        Layout::horizontal([Constraint::Length(label_width + 1), Constraint::Fill(1), Constraint::Length(1)])
            .areas(body);
    let line = |row: u16| {
        let label = match row {
            0 => &top,
            _ if row + 1 == scale.height => &bottom,
            _ => "",
        };
        Line::from(span(format!("{label:>0$}│", usize::from(label_width)), dim))
    };
    draw_text(frame, scale, Text::from_iter((0..scale.height).map(line)));
    let axis = Rect { x: plot.x, width: plot.width, ..axis };
    let gap = " ".repeat(usize::from(axis.width).saturating_sub(left.width() + right.width()).max(1));
    draw_text(frame, axis, span(format!("{left}{gap}{right}"), dim));
    plot
}

/// How far a text is scrolled.
#[derive(Clone, Copy, Default)]
pub struct Scroll {
    down: usize,
    pub across: u16,
}

impl Scroll {
    /// For a text of `len` lines, of which `height` are in view.
    pub fn apply(&mut self, motion: Motion, len: usize, height: u16) {
        if let Motion::Columns(step) = motion {
            self.across = self.across.saturating_add_signed(8 * step as i16).min(400);
        }
        let (last, page) = (len.saturating_sub(height.into()), usize::from(height).saturating_sub(2).max(1));
        self.down = motion.apply(self.down.min(last), last + 1, page);
    }

    /// The lines in view.
    pub fn rows(self, len: usize, height: u16) -> Range<usize> {
        let first = self.down.min(len.saturating_sub(height.into()));
        first..len.min(first + usize::from(height))
    }

    /// `lines` are those in view.
    pub fn draw(self, frame: &mut Frame, area: Rect, lines: Vec<Line>) {
        draw_scrolled(frame, area, lines, self.across);
    }
}
