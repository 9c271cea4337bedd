//! The generated code of two variants side by side, among its source lines.

use std::collections::HashMap;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::diagnostic::{Location, Result};
use crate::output::code::{self, Entry};
use crate::results::VariantResult;
use crate::results::code::{Instruction, Language, Listing, Row};
use crate::session::{Command, Update};
use crate::tui::clip::draw_text;
use crate::tui::keys::{Hint, Motion};
use crate::tui::message::Effect;
use crate::tui::pane::{COMPARING_HINTS, Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, highlighted, placeholder, span, wrap};
use crate::variants::VariantKey;

/// A listing as it is drawn, so that a frame need not go over all of it.
struct Page {
    /// Each line with whether it is a caveat.
    summary: Vec<(String, bool)>,
    entries: Vec<Entry>,
}

impl Page {
    fn of(listing: &Listing, variant: &VariantResult) -> Self {
        let mut page = Self { summary: Vec::new(), entries: Vec::new() };
        for kernel in &listing.kernels {
            let mut figures = code::summary(kernel, listing.language, variant);
            if listing.kernels.len() > 1 {
                figures[0].insert_str(0, &format!("{}: ", kernel.name));
                // PTX has a head of its own.
                if listing.language != Language::Ptx {
                    page.entries.push(Entry::Code(Row::Other(format!("{}:", kernel.name))));
                }
            }
            page.summary.extend(figures.into_iter().map(|line| (line, false)));
            page.summary.extend(kernel.caveats.iter().map(|caveat| (code::caveat(caveat, kernel), true)));
            page.entries.extend(code::interleave(kernel));
        }
        page
    }

    /// It scrolls with the code, which needs the room on a small screen.
    fn head(&self, state: &State, width: u16) -> Vec<Line<'static>> {
        let style = |is_caveat: bool| if is_caveat { state.theme.dim } else { Style::new() };
        self.summary.iter().flat_map(|(text, is_caveat)| wrap(text, " ", style(*is_caveat), width)).collect()
    }
}

/// Sets the operation apart, in the colour of a warning if it is a gather, a spill or the like.
fn instruction(state: &State, instruction: &Instruction, mark: char) -> Line<'static> {
    let (operation, _) = instruction.parts();
    let (predicate, operands) = instruction.text.split_once(operation).unwrap_or_default();
    let style = if instruction.kind.is_some() { state.theme.warning } else { state.theme.syntax("keyword") };
    Line::from(vec![
        span(format!(" {mark} {}{predicate}", code::address(instruction)), state.theme.dim),
        span(operation, style),
        span(operands, if instruction.kind.is_some() { style } else { Style::new() }),
    ])
}

fn source_line(state: &State, at: &Location, variant: &VariantResult) -> Line<'static> {
    let file = if at.file == variant.code().main.name { String::new() } else { format!("{}:", at.file) };
    let mut line = Line::from(span(format!(" {file}{} │ ", at.line), state.theme.accent));
    line.extend(highlighted(state, code::source_text(at), 0..1).into_iter().flatten());
    line
}

fn entry(state: &State, entry: &Entry, variant: &VariantResult) -> Line<'static> {
    match entry {
        Entry::Source(at) => source_line(state, at, variant),
        Entry::Unplaced(own) => instruction(state, own, '?'),
        Entry::Code(Row::Instruction(own)) => instruction(state, own, ' '),
        Entry::Code(Row::Other(text)) => Line::from(span(format!(" {text}"), state.theme.dim)),
    }
}

fn halves(area: Rect, count: usize) -> Vec<Rect> {
    Layout::horizontal(vec![Constraint::Fill(1); count]).spacing(1).split(area).to_vec()
}

/// The rival, if there is one, and the selected variant.
fn shown(state: &State) -> Vec<&Arc<VariantResult>> {
    let Some(own) = state.variant() else { return Vec::new() };
    state.rival_of(own, state.shown()).into_iter().chain([own]).collect()
}

#[derive(Default)]
pub struct CodePane {
    /// Those of the latest run that have been asked for; `None` until the answer comes.
    pages: HashMap<VariantKey, Option<Result<Page>>>,
    scroll: Scroll,
}

impl CodePane {
    fn page(&self, variant: &VariantResult) -> Option<&Result<Page>> {
        self.pages.get(variant.key())?.as_ref()
    }

    /// The lines of the longer page.
    fn len(&self, state: &State, area: Rect) -> usize {
        let variants = shown(state);
        let len = |(variant, half): (&&Arc<VariantResult>, Rect)| {
            let page = self.page(variant)?.as_ref().ok()?;
            Some(page.head(state, half.width).len() + page.entries.len())
        };
        variants.iter().zip(halves(area, variants.len())).filter_map(len).max().unwrap_or(0)
    }

    fn draw_page(&self, frame: &mut Frame, area: Rect, state: &State, variant: &VariantResult, len: usize) {
        let [title, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
        draw_text(frame, title, Line::from(span(format!(" {}", variant.name), state.theme.accent)));
        match self.page(variant) {
            None if state.is_busy() => placeholder(frame, body, state, "Waiting for the run to end…"),
            None => placeholder(frame, body, state, "Asking the compiler…"),
            Some(Err(error)) => {
                let place = error.location.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
                let text = format!("{place}{}. {}", error.message, error.hint.as_deref().unwrap_or_default());
                placeholder(frame, body, state, &text);
            }
            Some(Ok(page)) => {
                let head = page.head(state, area.width);
                let line = |row: usize| match row.checked_sub(head.len()) {
                    Some(at) => Some(entry(state, page.entries.get(at)?, variant)),
                    None => Some(head[row].clone()),
                };
                let lines = self.scroll.rows(len, body.height).filter_map(line);
                self.scroll.draw(frame, body, lines.collect());
            }
        }
    }
}

impl Pane for CodePane {
    fn title(&self) -> &'static str {
        "Code"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        COMPARING_HINTS.to_vec()
    }

    fn placement(&self) -> Placement {
        Placement::Wide
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        self.scroll.apply(motion, self.len(state, slot.inner()), slot.inner().height.saturating_sub(1));
        Vec::new()
    }

    fn receive(&mut self, update: &Update, state: &State) {
        match update {
            Update::Outcome(outcome) if outcome.run != state.latest.run => self.pages.clear(),
            Update::Listing(variant, listing) => {
                if let Some(asked) = self.pages.get_mut(variant.key()) {
                    *asked = Some(listing.as_ref().map(|own| Page::of(own, variant)).map_err(Clone::clone));
                }
            }
            _ => {}
        }
    }

    /// Asks for the code of the variants on screen, once the run has ended.
    fn refresh(&mut self, _: Slot, state: &State) -> Vec<Request> {
        let mut requests = Vec::new();
        for variant in shown(state) {
            if state.latest.is_finished() && !self.pages.contains_key(variant.key()) {
                self.pages.insert(variant.key().clone(), None);
                requests.push(Request::Do(Effect::Send(Command::Disassemble(variant.clone()))));
            }
        }
        requests
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let target = state.settings.target.as_ref().map(|compiler| compiler.target.name());
        slot.draw_border(frame, state, self.title(), &code::origin(target), Some(state.shown()));
        let variants = shown(state);
        if variants.is_empty() {
            return placeholder(frame, slot.inner(), state, "Nothing has run yet.");
        }
        let len = self.len(state, slot.inner());
        let in_view = self.scroll.rows(len, slot.inner().height.saturating_sub(1));
        slot.draw_arrows(frame, state, slot.inner(), in_view, len);
        for (variant, half) in variants.iter().zip(halves(slot.inner(), variants.len())) {
            self.draw_page(frame, half, state, variant, len);
        }
    }
}
