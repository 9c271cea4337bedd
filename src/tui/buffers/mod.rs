//! The buffers pane: a table or a picture of one buffer, around a cursor.
//!
//! A frame reads only as many values as it has cells, so it takes no longer for a gigabyte.

mod control;
mod picture;
mod pixels;
mod plot;
mod subject;
mod table;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::action::Pane;
use super::panes::{frame_pane, placeholder, span};
use super::state::State;
use crate::lang::directive::View;
use crate::output::phrases;
use crate::text::human;
pub use control::{act, go_to, jump, move_cursor};
pub use pixels::Pixels;
pub use subject::{BufferCursor, Subject};

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let Some(subject) = Subject::of(state) else {
        let inner = frame_pane(frame, area, state, Pane::Buffers, "", None);
        let printf =
            state.variant().map(|variant| variant.printf.as_str()).filter(|printf| !printf.is_empty());
        return match (printf, state.variant_with_buffers()) {
            (_, Some(_)) => placeholder(
                frame,
                inner,
                state,
                "These results were let go to save memory. Press r to run again and keep them.",
            ),
            (Some(printf), _) => frame.render_widget(
                ratatui::text::Text::from_iter(
                    printf
                        .lines()
                        .take(inner.height.into())
                        .map(|line| span(format!(" {line}"), state.theme.text)),
                ),
                inner,
            ),
            _ => placeholder(
                frame,
                inner,
                state,
                if state.is_busy() { "" } else { "This variant has no buffers to show." },
            ),
        };
    };
    let detail = format!(
        "{}  {}  {}  of {}",
        subject.buffer.name,
        subject.array.describe(),
        subject.view.word(),
        subject.variant.name
    );
    let inner = frame_pane(frame, area, state, Pane::Buffers, &detail, state.staleness(subject.outcome));
    let guesses = subject
        .variant
        .plan
        .as_ref()
        .map(|plan| &plan.guesses)
        .filter(|guesses| !guesses.is_empty() && inner.height > 4);
    let [top, body, bottom] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(guesses.is_some().into()),
    ])
    .areas(inner);
    frame.render_widget(summary(state, &subject), top);
    if let Some(guesses) = guesses {
        let list = human::join(guesses.iter().map(|guess| guess.directive.trim_start_matches("arg ")), "; ");
        frame.render_widget(
            Line::from(vec![span(" guessed (see Log): ", state.theme.warning), span(list, state.theme.dim)]),
            bottom,
        );
    }
    match subject.view {
        _ if body.height < 2 || body.width < 16 => {}
        View::Table | View::Hex => table::draw(frame, body, state, &subject),
        View::Plot => plot::draw_values(frame, body, state, &subject),
        View::Histogram => plot::draw_histogram(frame, body, state, &subject),
        View::Heatmap | View::Image | View::Difference => picture::draw(frame, body, state, &subject),
    }
}

fn summary(state: &State, subject: &Subject) -> Line<'static> {
    let text =
        subject.summary(state).map_or_else(|| "summing up…".to_owned(), |_| phrases::summary(subject.array));
    let mut line = Line::from(span(format!(" {text}"), state.theme.dim));
    if let Some(previous) = subject.buffer.previous.clone().filter(|previous| previous.id != subject.array.id)
    {
        let array = subject.array.clone();
        let count = move || {
            crate::data::compare(&array, &previous, |scalar, _| {
                crate::data::Rule::stated(crate::data::Tolerance::EXACT, scalar)
            })
            .map_or(0, |found| found.count)
        };
        let changed = subject.work_out(
            state,
            ("changed", subject.buffer.previous.as_ref().map(|previous| previous.id)),
            count,
        );
        line.extend(
            changed
                .filter(|count| **count > 0)
                .map(|count| span(format!("  *{count} changed"), state.theme.changed)),
        );
    }
    line
}
