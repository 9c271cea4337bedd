//! The generated code of two variants side by side.

use std::collections::HashMap;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::analysis::Listing;
use crate::diagnostic::Result;
use crate::output::phrases;
use crate::results::VariantResult;
use crate::session::{Command, Update};
use crate::text::human;
use crate::tui::keys::{Hint, Motion};
use crate::tui::message::Effect;
use crate::tui::pane::{COMPARING_HINTS, Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, placeholder, span};
use crate::variants::VariantKey;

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

/// The rival, if there is one, and the selected variant.
fn shown(state: &State) -> Vec<&Arc<VariantResult>> {
    let Some(own) = state.variant() else { return Vec::new() };
    state.rival_of(own, state.shown()).into_iter().chain([own]).collect()
}

#[derive(Default)]
pub struct CodePane {
    /// Those of the latest run that have been asked for; `None` until the answer comes.
    listings: HashMap<VariantKey, Option<Result<Listing>>>,
    scroll: Scroll,
}

impl CodePane {
    fn listing(&self, variant: &VariantResult) -> Option<&Result<Listing>> {
        self.listings.get(variant.key())?.as_ref()
    }

    /// The lines of the longer listing.
    fn len(&self, state: &State) -> usize {
        let listings = shown(state).into_iter().filter_map(|variant| self.listing(variant)?.as_ref().ok());
        listings.map(|listing| listing.text.lines().count()).max().unwrap_or(0)
    }

    fn draw_listing(&self, frame: &mut Frame, area: Rect, state: &State, variant: &VariantResult) {
        let [title, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
        let mut facts: Vec<String> =
            variant.stages().iter().map(phrases::resources).filter(|facts| !facts.is_empty()).collect();
        match self.listing(variant) {
            None if state.is_busy() => placeholder(frame, body, state, "Waiting for the run to end…"),
            None => placeholder(frame, body, state, "Asking the driver…"),
            Some(Err(error)) => {
                let text = format!("{}. {}", error.message, error.hint.as_deref().unwrap_or_default());
                placeholder(frame, body, state, &text);
            }
            Some(Ok(listing)) => {
                facts.insert(0, human::plural(listing.text.lines().count(), "line"));
                let rows = self.scroll.rows(self.len(state), body.height);
                let lines = listing.text.lines().skip(rows.start).take(rows.len());
                frame.render_widget(
                    self.scroll.paragraph(lines.map(|text| instruction(state, text)).collect()),
                    body,
                );
            }
        }
        let name = span(format!(" {}  ", variant.name), state.theme.accent);
        frame.render_widget(Line::from(vec![name, span(facts.join(", "), state.theme.dim)]), title);
    }
}

impl Pane for CodePane {
    fn title(&self) -> &'static str {
        "Code"
    }

    fn hints(&self) -> &'static [Hint<'static>] {
        COMPARING_HINTS
    }

    fn placement(&self) -> Placement {
        Placement::Wide
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        self.scroll.apply(motion, self.len(state), slot.inner().height.saturating_sub(1));
        Vec::new()
    }

    fn receive(&mut self, update: &Update, state: &State) {
        match update {
            Update::Outcome(outcome) if outcome.run != state.latest.run => self.listings.clear(),
            Update::Listing(variant, listing) => {
                if let Some(asked) = self.listings.get_mut(variant.key()) {
                    *asked = Some(listing.clone());
                }
            }
            _ => {}
        }
    }

    /// Asks for the code of the variants on screen, once the run has ended.
    fn refresh(&mut self, _: Slot, state: &State) -> Vec<Request> {
        let mut requests = Vec::new();
        for variant in shown(state) {
            if state.latest.is_finished() && !self.listings.contains_key(variant.key()) {
                self.listings.insert(variant.key().clone(), None);
                requests.push(Request::Do(Effect::Send(Command::Disassemble(variant.clone()))));
            }
        }
        requests
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        slot.draw_border(frame, state, self.title(), "as the driver generated it", Some(state.shown()));
        let variants = shown(state);
        if variants.is_empty() {
            return placeholder(frame, slot.inner(), state, "Nothing has run yet.");
        }
        let halves =
            Layout::horizontal(vec![Constraint::Fill(1); variants.len()]).spacing(1).split(slot.inner());
        for (variant, &half) in variants.into_iter().zip(halves.iter()) {
            self.draw_listing(frame, half, state, variant);
        }
    }
}
