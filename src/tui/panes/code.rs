//! The generated code of two variants side by side.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::{frame_pane, placeholder, scrolled, span};
use crate::output::phrases;
use crate::text::human;
use crate::tui::action::Pane;
use crate::tui::state::State;

/// Sets the operation apart from its address and its operands.
fn instruction(state: &State, text: &str) -> Line<'static> {
    let mut words = text.split_whitespace();
    let operation = words
        .find(|word| !word.ends_with(':') && !word.starts_with('@'))
        .filter(|word| word.starts_with(char::is_alphabetic));
    match operation.and_then(|operation| Some((operation, text.rsplit_once(&format!(" {operation}"))?))) {
        Some((operation, (before, after))) => Line::from(vec![
            span(format!(" {before} "), state.theme.dim),
            span(operation, state.theme.syntax("keyword")),
            span(after, Style::new()),
        ]),
        None => Line::from(span(format!(" {text}"), state.theme.dim)),
    }
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let outcome = state.shown();
    let inner =
        frame_pane(frame, area, state, Pane::Code, "as the driver generated it", state.staleness(outcome));
    let Some(own) = state.variant() else { return placeholder(frame, inner, state, "Nothing has run yet.") };
    let variants: Vec<_> = state.rival_of(own, outcome).into_iter().chain([own]).collect();
    let listing = |name: &String| state.listings.get(name).and_then(Option::as_ref);
    let longest = variants
        .iter()
        .filter_map(|variant| listing(&variant.name)?.as_ref().ok())
        .map(|listing| listing.text.lines().count())
        .max()
        .unwrap_or(0);
    let halves = Layout::horizontal(vec![Constraint::Fill(1); variants.len()]).spacing(1).split(inner);
    for (variant, &half) in variants.into_iter().zip(halves.iter()) {
        let [title, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(half);
        let (rows, across) = scrolled(state, Pane::Code, longest, body);
        let mut facts: Vec<String> =
            variant.stages().iter().map(phrases::resources).filter(|facts| !facts.is_empty()).collect();
        match listing(&variant.name) {
            None => placeholder(
                frame,
                body,
                state,
                if state.is_busy() { "Waiting for the run to end…" } else { "Asking the driver…" },
            ),
            Some(Err(error)) => placeholder(
                frame,
                body,
                state,
                &format!("{}. {}", error.message, error.hint.as_deref().unwrap_or_default()),
            ),
            Some(Ok(listing)) => {
                facts.insert(0, human::plural(listing.text.lines().count(), "line"));
                let lines: Vec<Line> = listing
                    .text
                    .lines()
                    .skip(rows.start)
                    .take(rows.len())
                    .map(|text| instruction(state, text))
                    .collect();
                frame.render_widget(Paragraph::new(lines).scroll((0, across)), body);
            }
        }
        frame.render_widget(
            Line::from(vec![
                span(format!(" {}  ", variant.name), state.theme.accent),
                span(facts.join(", "), state.theme.dim),
            ]),
            title,
        );
    }
}
