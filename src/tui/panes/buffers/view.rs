//! Draws the pane: a line of figures, the chosen view, and any guesses.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Text};

use super::shown::{Shown, summing_up};
use super::{grid, picture, plot, readout, table};
use crate::data::{self, Rule, Tolerance};
use crate::guess::Guess;
use crate::lang::View;
use crate::output::phrases;
use crate::text::human;
use crate::tui::background::Slow;
use crate::tui::clip::draw_text;
use crate::tui::pane::Slot;
use crate::tui::state::State;
use crate::tui::widgets::{placeholder, span};

fn guesses<'a>(shown: &Shown<'a>) -> &'a [Guess] {
    shown.variant.plan.as_ref().map_or(&[], |plan| &plan.guesses)
}

/// The line of figures, the view and the line of guesses.
fn areas(slot: Slot, shown: &Shown) -> [Rect; 3] {
    let has_guesses = !guesses(shown).is_empty() && slot.inner().height > 4;
    Layout::vertical([Constraint::Length(1), Constraint::Fill(1), Constraint::Length(has_guesses.into())])
        .areas(slot.inner())
}

fn is_too_small(body: Rect) -> bool {
    body.height < 2 || body.width < 16
}

/// How many elements an arrow key moves by: those under one cell.
pub fn stride(slot: Slot, shown: &Shown) -> usize {
    let [_, body, _] = areas(slot, shown);
    match shown.view {
        _ if is_too_small(body) => 1,
        View::Table | View::Hex => 1,
        View::Plot | View::Histogram => plot::stride(body, shown),
        View::Heatmap | View::Image | View::Difference => picture::stride(body, shown),
    }
}

/// The rows that a page key moves by: no more than are in view.
pub fn page(slot: Slot, shown: &Shown) -> usize {
    let [_, body, _] = areas(slot, shown);
    usize::from(body.height).saturating_sub(3).max(1)
}

/// Asks for what [`draw`] cannot work out within a frame.
pub fn ask(slot: Slot, state: &State, shown: &Shown) {
    let [_, body, _] = areas(slot, shown);
    state.background.ask(summing_up(shown.array));
    if let Some(count) = count_of_changes(shown) {
        state.background.ask(count);
    }
    match shown.view {
        _ if is_too_small(body) => {}
        View::Table | View::Hex => {}
        View::Plot => plot::ask_for_values(body, state, shown),
        View::Histogram => plot::ask_for_histogram(body, state, shown),
        View::Heatmap | View::Image | View::Difference => picture::ask(body, state, shown, slot.is_covered),
    }
}

pub fn draw(frame: &mut Frame, slot: Slot, state: &State, shown: &Shown) {
    let [top, body, bottom] = areas(slot, shown);
    draw_text(frame, top, figures(state, shown));
    let list = human::join(guesses(shown).iter().map(|guess| guess.what.setting()), "; ");
    let label = span(" guessed (see Log): ", state.theme.warning);
    draw_text(frame, bottom, Line::from(vec![label, span(list, state.theme.dim)]));
    match shown.view {
        _ if is_too_small(body) => {}
        View::Table | View::Hex => draw_values(frame, body, state, shown),
        View::Plot => plot::draw_values(frame, body, state, shown),
        View::Histogram => plot::draw_histogram(frame, body, state, shown),
        View::Heatmap | View::Image | View::Difference => {
            picture::draw(frame, body, state, shown, slot.is_covered)
        }
    }
}

/// The grid or the list, over the readout and the ids as far as there is room.
fn draw_values(frame: &mut Frame, area: Rect, state: &State, shown: &Shown) {
    let readout = (shown.is_grid() || shown.wrong().is_some()).then(|| readout::with_inputs(state, shown));
    let ids = readout::groups(state, shown);
    let lines: Vec<Line> = readout.into_iter().chain(ids).take(usize::from(area.height) - 2).collect();
    let [body, below] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(lines.len() as u16)]).areas(area);
    if shown.is_grid() {
        grid::draw(frame, body, state, shown);
    } else {
        table::draw(frame, body, state, shown);
    }
    draw_text(frame, below, lines);
}

/// Says why there is no buffer, or shows what the variant printed.
pub fn draw_without_buffer(frame: &mut Frame, area: Rect, state: &State) {
    let printf = state.variant().map_or("", |variant| &variant.printf);
    if state.variant_with_buffers().is_some() {
        placeholder(
            frame,
            area,
            state,
            "These results were let go to save memory. Press r to run again and keep them.",
        );
    } else if !printf.is_empty() {
        let lines =
            printf.lines().take(area.height.into()).map(|line| span(format!(" {line}"), state.theme.text));
        draw_text(frame, area, Text::from_iter(lines));
    } else if !state.is_busy() {
        placeholder(frame, area, state, "This variant has no buffers to show.");
    }
}

fn figures(state: &State, shown: &Shown) -> Line<'static> {
    let text = if shown.summary(state).is_some() {
        phrases::summary(shown.array)
    } else {
        "summing up…".to_owned()
    };
    let mut line = Line::from_iter(shown.wrong().map(|wanted| {
        span(
            format!(" ✗ {} of {} wrong ", wanted.wrong.len(), human::count(shown.array.lanes())),
            state.theme.bad,
        )
    }));
    if let Some(still) = shown.still {
        line.extend(still.problem.as_ref().map(|problem| {
            let (mark, style) = state.theme.severity(problem.severity);
            span(format!(" {mark} {} ", problem.message), style)
        }));
        line.extend(still.place.as_ref().map(|place| span(format!(" {place} "), state.theme.text)));
    }
    line.push_span(span(format!(" {text}"), state.theme.dim));
    let changes = count_of_changes(shown).and_then(|count| state.background.value(count));
    if let Some(count @ 1..) = changes.as_deref() {
        line.push_span(span(format!("  *{count} changed"), state.theme.changed));
    }
    line
}

/// How many values differ from the last run's.
fn count_of_changes(shown: &Shown) -> Option<Slow<usize>> {
    let previous = shown.buffer.previous.clone().filter(|previous| previous.id != shown.array.id)?;
    let (key, array) = (("changed", previous.id), shown.array.clone());
    let count = move || {
        let differences = data::compare(&array, &previous, |scalar| Rule::stated(Tolerance::EXACT, scalar));
        differences.map_or(0, |found| found.mismatch.count)
    };
    Some(shown.pass(key, count))
}
