//! A buffer as a line against its index, or as a histogram.

use std::ops::Range;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::canvas::{self, Canvas};
use ratatui::widgets::{Paragraph, Sparkline};
use rayon::prelude::*;

use super::Subject;
use crate::data::Array;
use crate::stats;
use crate::text::human;
use crate::tui::panes::{placeholder, span};
use crate::tui::state::State;

/// The least and the greatest value under each column of dots.
type Envelope = Vec<Option<(f64, f64)>>;

fn values(array: &Array, lane: usize, elements: impl Iterator<Item = usize>) -> impl Iterator<Item = f64> {
    elements
        .filter_map(move |element| array.get(element * array.layout.lanes() + lane))
        .map(|value| value.float())
        .filter(|value| value.is_finite())
}

/// Looks at no more than `most` elements per column.
fn envelope(array: &Array, lane: usize, window: &Range<usize>, columns: usize, most: usize) -> Envelope {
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

/// Draws the labels round a plot, and returns the room for the plot itself.
fn axes(
    frame: &mut Frame,
    area: Rect,
    state: &State,
    vertical: [String; 2],
    horizontal: [String; 2],
    readout: Line,
) -> Rect {
    let dim = state.theme.dim;
    let [body, axis, last] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)]).areas(area);
    let [scale, plot, _] =
        Layout::horizontal([Constraint::Length(10), Constraint::Fill(1), Constraint::Length(1)]).areas(body);
    let label = |row: u16| {
        if row == 0 {
            &vertical[1]
        } else if row + 1 == scale.height {
            &vertical[0]
        } else {
            ""
        }
    };
    frame.render_widget(
        Paragraph::new(
            (0..scale.height)
                .map(|row| Line::from(span(format!("{:>9}│", label(row)), dim)))
                .collect::<Vec<_>>(),
        ),
        scale,
    );
    let axis = Rect { x: plot.x, width: plot.width, ..axis };
    frame.render_widget(span(&horizontal[0], dim), axis);
    frame.render_widget(Line::from(span(&horizontal[1], dim)).right_aligned(), axis);
    frame.render_widget(readout, last);
    plot
}

pub fn draw_values(frame: &mut Frame, area: Rect, state: &State, subject: &Subject) {
    let (theme, len, lane) = (&state.theme, subject.array.len(), subject.lane);
    let shown = (len >> state.cursor.zoom.min(len.ilog2())).max(2).min(len);
    let start = subject.element.saturating_sub(shown / 2).min(len - shown);
    let (window, columns) = (start..start + shown, (2 * usize::from(area.width - 11)).min(shown));
    state.cursor.stride.set(2 * shown / columns.max(2) / if columns == shown { 2 } else { 1 });
    // A few samples per column serve until every element has been looked at.
    let trace = |array: &Arc<Array>| {
        let (whole, range) = (array.clone(), window.clone());
        let exact = subject.work_out(state, ("plot", array.id, lane, &window, columns), move || {
            envelope(&whole, lane, &range, columns, usize::MAX)
        });
        exact.unwrap_or_else(|| Arc::new(envelope(array, lane, &window, columns, 8)))
    };
    let rival =
        subject.rival.filter(|(_, rival)| rival.id != subject.array.id && rival.ty == subject.array.ty);
    let traces: Vec<(usize, Arc<Envelope>)> =
        rival.map(|(_, rival)| (1, trace(rival))).into_iter().chain([(0, trace(subject.array))]).collect();
    let Some((least, most)) = traces
        .iter()
        .flat_map(|(_, trace)| trace.iter().flatten().copied())
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    else {
        return placeholder(frame, area, state, "There is no finite value to plot here.");
    };
    let mut readout = Line::from(span(format!(" {}", subject.readout()), Style::new().fg(theme.series(0))));
    readout.extend(rival.map(|(name, rival)| {
        span(
            format!("   {name}: {}", crate::output::phrases::element(rival, subject.element)),
            Style::new().fg(theme.series(1)),
        )
    }));
    readout.extend(state.cursor.shows_groups.then(|| span(format!("   {}", subject.ids()), theme.accent)));
    let plot = axes(
        frame,
        area,
        state,
        [least, most].map(human::figure),
        [window.start, window.end - 1].map(|index| index.to_string()),
        readout,
    );
    let margin = if most > least { 0.0 } else { most.abs().max(1.0) };
    let (bottom, top) = (least - margin, most + margin);
    let paint = |context: &mut canvas::Context| {
        let cursor = ((subject.element - start) * columns / shown) as f64;
        context.draw(&canvas::Line::new(cursor, bottom, cursor, top, theme.dim.fg.unwrap_or_default()));
        for (series, trace) in &traces {
            let mut last: Option<(f64, f64)> = None;
            for (x, (low, high)) in
                trace.iter().enumerate().filter_map(|(x, range)| Some((x as f64, (*range)?)))
            {
                let (from_x, from_y) = last.replace((x, low.midpoint(high))).unwrap_or((x, low));
                context.draw(&canvas::Line::new(
                    from_x,
                    from_y,
                    x,
                    from_y.clamp(low, high),
                    theme.series(*series),
                ));
                context.draw(&canvas::Line::new(x, low, x, high, theme.series(*series)));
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

pub fn draw_histogram(frame: &mut Frame, area: Rect, state: &State, subject: &Subject) {
    let Some(summary) = subject.summary(state).filter(|summary| summary.finite > 0) else {
        return placeholder(frame, area, state, "There is nothing to count yet.");
    };
    let (array, lane, room) = (subject.array.clone(), subject.lane, usize::from(area.width - 11));
    // Bins of whole numbers must be equally many wide, or the bars would ripple.
    let whole = (!array.layout.scalar(lane).is_float())
        .then(|| ((summary.max - summary.min + 1.0) / room as f64).ceil());
    let (bins, end) = whole.map_or((room, summary.max), |width| {
        let bins = ((summary.max - summary.min + 1.0) / width).ceil();
        ((bins as usize).clamp(1, room), summary.min + bins * width)
    });
    let count = move || {
        let share = |start: usize| {
            stats::histogram(
                values(&array, lane, start..array.len().min(start + (1 << 16))),
                summary.min,
                end,
                bins,
            )
        };
        let add = |a: Vec<u64>, b: Vec<u64>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
        (0..array.len()).into_par_iter().step_by(1 << 16).map(share).reduce(|| vec![0; bins], add)
    };
    let Some(counts) = subject.work_out(state, ("histogram", lane, bins), count) else {
        return placeholder(frame, area, state, "Counting…");
    };
    let own = values(subject.array, lane, std::iter::once(subject.element)).next();
    let own_bin = stats::histogram(own, summary.min, end, bins).iter().position(|&count| count > 0);
    let readout = format!(
        " {}{}",
        subject.readout(),
        own_bin.map(|bin| format!(", in a bar of {}", counts[bin])).unwrap_or_default()
    );
    let plot = axes(
        frame,
        area,
        state,
        [0, counts.iter().copied().max().unwrap_or(0)].map(|count| count.to_string()),
        [summary.min, summary.max].map(human::figure),
        Line::from(span(readout, Style::new())),
    );
    let bar = |cell: usize| {
        let bin = cell * bins / room;
        ratatui::widgets::SparklineBar::from(counts[bin])
            .style(Some(Style::new().fg(state.theme.series(usize::from(own_bin == Some(bin))))))
    };
    frame.render_widget(Sparkline::default().data((0..room).map(bar)), plot);
}
