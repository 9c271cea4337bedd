//! A buffer as a line against its index, or as a histogram.

use std::ops::Range;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::canvas::{self, Canvas};
use ratatui::widgets::{Sparkline, SparklineBar};
use rayon::prelude::*;

use super::readout;
use super::shown::Shown;
use crate::data::{Array, Summary};
use crate::output::phrases;
use crate::stats;
use crate::text::human;
use crate::tui::background::Slow;
use crate::tui::clip::draw_text;
use crate::tui::state::State;
use crate::tui::widgets::{axes, placeholder, span};

const LABEL_WIDTH: u16 = 9;
/// In the built-in themes, the series before it look like the wanted line, or green.
const RIVAL_SERIES: usize = 4;

/// The least and the greatest value under each column of dots.
type Envelope = Vec<Option<(f64, f64)>>;

/// One lane of each element. Wanted values are read with the result's number of lanes.
#[derive(Clone, Copy, Hash)]
struct Lane {
    index: usize,
    per_element: usize,
}

impl Lane {
    fn of(shown: &Shown) -> Self {
        Self { index: shown.lane, per_element: shown.array.layout.lanes() }
    }
}

fn values(array: &Array, lane: Lane, elements: impl Iterator<Item = usize>) -> impl Iterator<Item = f64> {
    elements
        .filter_map(move |element| array.get(element * lane.per_element + lane.index))
        .map(|value| value.float())
        .filter(|value| value.is_finite())
}

/// Looks at no more than `most` elements per column.
fn envelope(array: &Array, lane: Lane, window: &Range<usize>, columns: usize, most: usize) -> Envelope {
    let column = |at: usize| {
        let elements =
            window.start + at * window.len() / columns..window.start + (at + 1) * window.len() / columns;
        values(array, lane, elements.take(most))
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    };
    if most == usize::MAX && window.len() > 1 << 16 {
        (0..columns).into_par_iter().map(column).collect()
    } else {
        (0..columns).map(column).collect()
    }
}

/// The cells of a row that the labels and the margin leave for the plot.
fn plot_width(area: Rect) -> usize {
    usize::from(area.width - LABEL_WIDTH - 2)
}

/// Draws the labels round a plot and the readout under it, and returns the room for the plot itself.
fn frame_plot(
    frame: &mut Frame,
    area: Rect,
    state: &State,
    vertical: [String; 2],
    horizontal: [String; 2],
    readout: Line,
) -> Rect {
    let [body, last] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    draw_text(frame, last, readout);
    axes(frame, body, state, LABEL_WIDTH, vertical, horizontal)
}

/// The elements in view, and the columns of dots that they are spread over.
fn window(area: Rect, shown: &Shown) -> (Range<usize>, usize) {
    let len = shown.array.len();
    let count = (len >> shown.cursor.zoom.min(len.ilog2())).max(2).min(len);
    let start = shown.element.saturating_sub(count / 2).min(len - count);
    (start..start + count, (2 * plot_width(area)).min(count))
}

/// The elements under one cell, or 1 if each has its own column of dots.
pub fn stride(area: Rect, shown: &Shown) -> usize {
    let (window, columns) = window(area, shown);
    if columns == window.len() { 1 } else { 2 * window.len() / columns }
}

/// The rival's buffer, if it is worth a line of its own.
fn plotted_rival<'a>(shown: &Shown<'a>) -> Option<(&'a str, &'a Arc<Array>)> {
    shown.distinct_rival().filter(|(_, rival)| rival.ty == shown.array.ty)
}

/// Each line's values and colour. The buffer's own comes last, and so lies on top.
fn lines<'a>(state: &State, shown: &Shown<'a>) -> Vec<(&'a Arc<Array>, Color)> {
    let theme = &state.theme;
    let rival = plotted_rival(shown).map(|(_, rival)| (rival, theme.series(RIVAL_SERIES)));
    let wanted = shown.wanted().filter(|wanted| wanted.values.id != shown.array.id);
    let want = wanted.map(|wanted| (&wanted.values, theme.warning.fg.unwrap_or_default()));
    rival.into_iter().chain(want).chain([(shown.array, theme.series(0))]).collect()
}

/// For each cell across the plot, whether a wrong element lies under it.
fn wrong_cells(area: Rect, shown: &Shown) -> Option<Slow<Vec<bool>>> {
    let (wanted, lanes) = (shown.wrong()?.clone(), shown.array.layout.lanes());
    let ((window, columns), width) = (window(area, shown), plot_width(area));
    let key = ("wrong cells", wanted.values.id, wanted.wrong.len(), window.clone(), width);
    Some(shown.pass(key, move || {
        let mut cells = vec![false; width];
        let start = |column: usize| (window.start + column * window.len() / columns) * lanes;
        for column in (0..columns).filter(|&at| wanted.wrong.first_in(start(at)..start(at + 1)).is_some()) {
            cells[column * (2 * width - 1) / (columns.max(2) - 1) / 2] = true;
        }
        cells
    }))
}

fn exact_envelope(area: Rect, shown: &Shown, array: &Arc<Array>) -> Slow<Envelope> {
    let ((window, columns), array, lane) = (window(area, shown), array.clone(), Lane::of(shown));
    let key = ("plot", array.id, lane, window.clone(), columns);
    shown.pass(key, move || envelope(&array, lane, &window, columns, usize::MAX))
}

pub fn ask_for_values(area: Rect, state: &State, shown: &Shown) {
    for (array, _) in lines(state, shown) {
        state.background.ask(exact_envelope(area, shown, array));
    }
    if let Some(cells) = wrong_cells(area, shown) {
        state.background.ask(cells);
    }
}

pub fn draw_values(frame: &mut Frame, area: Rect, state: &State, shown: &Shown) {
    let (theme, lane) = (&state.theme, Lane::of(shown));
    let (window, columns) = window(area, shown);
    // A few samples per column serve until every element has been looked at.
    let trace = |array: &Arc<Array>| {
        let exact = state.background.value(exact_envelope(area, shown, array));
        exact.unwrap_or_else(|| Arc::new(envelope(array, lane, &window, columns, 8)))
    };
    let rival = plotted_rival(shown);
    let traces: Vec<(Color, Arc<Envelope>)> =
        lines(state, shown).into_iter().map(|(array, colour)| (colour, trace(array))).collect();
    let Some((least, most)) = traces
        .iter()
        .flat_map(|(_, trace)| trace.iter().flatten().copied())
        .chain(shown.still.map(|still| (still.scale.min, still.scale.max)).filter(|(min, max)| min <= max))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    else {
        return placeholder(frame, area, state, "There is no finite value to plot here.");
    };
    let mut readout = readout::got_and_want(state, shown);
    // The readout is the legend too.
    let colours = [theme.series(0), theme.warning.fg.unwrap_or_default()];
    readout.spans.iter_mut().zip(colours).for_each(|(span, colour)| span.style = Style::new().fg(colour));
    readout.extend(rival.map(|(name, rival)| {
        span(
            format!("   {name}: {}", phrases::element(rival, shown.element)),
            Style::new().fg(theme.series(RIVAL_SERIES)),
        )
    }));
    readout.extend(shown.group_lines().iter().map(|text| span(format!("   {text}"), theme.accent)));
    let marks = u16::from(shown.wrong().is_some() && area.height > 4);
    let [marks, rest] = Layout::vertical([Constraint::Length(marks), Constraint::Fill(1)]).areas(area);
    if let Some(cells) = wrong_cells(area, shown).and_then(|cells| state.background.value(cells)) {
        let cells: String = cells.iter().map(|&is_wrong| if is_wrong { '✗' } else { ' ' }).collect();
        draw_text(frame, marks, span(format!("{:>1$} {cells}", "wrong", LABEL_WIDTH.into()), theme.bad));
    }
    let plot = frame_plot(
        frame,
        rest,
        state,
        [least, most].map(human::figure),
        [window.start, window.end - 1].map(|index| index.to_string()),
        readout,
    );
    let margin = if most > least { 0.0 } else { most.abs().max(1.0) };
    let (bottom, top) = (least - margin, most + margin);
    let paint = |context: &mut canvas::Context| {
        let cursor = ((shown.element - window.start) * columns / window.len()) as f64;
        context.draw(&canvas::Line::new(cursor, bottom, cursor, top, theme.dim.fg.unwrap_or_default()));
        for (colour, trace) in &traces {
            let mut last: Option<(f64, f64)> = None;
            for (x, (low, high)) in
                trace.iter().enumerate().filter_map(|(x, range)| Some((x as f64, (*range)?)))
            {
                let (from_x, from_y) = last.replace((x, low.midpoint(high))).unwrap_or((x, low));
                context.draw(&canvas::Line::new(from_x, from_y, x, from_y.clamp(low, high), *colour));
                context.draw(&canvas::Line::new(x, low, x, high, *colour));
            }
        }
    };
    let canvas = Canvas::default()
        .marker(Marker::Braille)
        .background_color(theme.text.bg.unwrap_or_default())
        .x_bounds([0.0, (columns.max(2) - 1) as f64])
        .y_bounds([bottom, top]);
    frame.render_widget(canvas.paint(paint), plot);
}

/// Equal ranges of values, from the least to the greatest.
#[derive(Clone, Copy)]
struct Bins {
    summary: Summary,
    end: f64,
    count: usize,
}

impl Bins {
    /// `None` until some values are known to be finite.
    fn of(area: Rect, state: &State, shown: &Shown) -> Option<Self> {
        let summary = shown.scale(state).filter(|summary| summary.finite > 0)?;
        let room = plot_width(area);
        if shown.array.layout.scalar(shown.lane).is_float() {
            return Some(Self { summary, end: summary.max, count: room });
        }
        // Bins of whole numbers must be equally many wide, or the bars would ripple.
        let numbers = summary.max - summary.min + 1.0;
        let width = (numbers / room as f64).ceil();
        let count = (numbers / width).ceil();
        Some(Self { summary, end: summary.min + count * width, count: (count as usize).clamp(1, room) })
    }

    fn fill(self, values: impl IntoIterator<Item = f64>) -> Vec<u64> {
        stats::histogram(values, self.summary.min, self.end, self.count)
    }

    fn counts(self, shown: &Shown) -> Slow<Vec<u64>> {
        let (array, lane) = (shown.array.clone(), Lane::of(shown));
        shown.pass(("histogram", lane, self.count), move || {
            let share =
                |start: usize| self.fill(values(&array, lane, start..array.len().min(start + (1 << 16))));
            let add = |a: Vec<u64>, b: Vec<u64>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
            (0..array.len()).into_par_iter().step_by(1 << 16).map(share).reduce(|| vec![0; self.count], add)
        })
    }
}

pub fn ask_for_histogram(area: Rect, state: &State, shown: &Shown) {
    if let Some(bins) = Bins::of(area, state, shown) {
        state.background.ask(bins.counts(shown));
    }
}

pub fn draw_histogram(frame: &mut Frame, area: Rect, state: &State, shown: &Shown) {
    let Some(bins) = Bins::of(area, state, shown) else {
        return placeholder(frame, area, state, "There is nothing to count yet.");
    };
    let Some(counts) = state.background.value(bins.counts(shown)) else {
        return placeholder(frame, area, state, "Counting…");
    };
    let (summary, room) = (bins.summary, plot_width(area));
    let own = values(shown.array, Lane::of(shown), std::iter::once(shown.element));
    let own_bin = bins.fill(own).iter().position(|&count| count > 0);
    let mut readout = readout::got_and_want(state, shown);
    readout
        .spans
        .splice(1..1, own_bin.map(|bin| span(format!(", in a bar of {}", counts[bin]), Style::new())));
    let plot = frame_plot(
        frame,
        area,
        state,
        [0, counts.iter().copied().max().unwrap_or(0)].map(|count| count.to_string()),
        [summary.min, summary.max].map(human::figure),
        readout,
    );
    let bar = |cell: usize| {
        let bin = cell * bins.count / room;
        SparklineBar::from(counts[bin])
            .style(Some(Style::new().fg(state.theme.series(usize::from(own_bin == Some(bin))))))
    };
    frame.render_widget(Sparkline::default().data((0..room).map(bar)), plot);
}
