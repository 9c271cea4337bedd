//! A file's lines with their messages under them.

use std::collections::BTreeMap;

use ratatui::text::{Line, Span};

use crate::diagnostic::{Blame, Diagnostic, Location, Severity};
use crate::source::SourceFile;
use crate::tui::heat;
use crate::tui::pane::Slot;
use crate::tui::state::State;
use crate::tui::widgets::{cells, excerpt, highlighted, paragraph, shortened, span};

const MESSAGES_PER_LINE: usize = 2;
const MOST_CARETS: usize = 40;
/// With less room than this beside its carets, a message that must be wrapped goes under them.
const NARROWEST_MESSAGE: usize = 40;

/// What stands under a line.
pub struct Messages {
    /// That of the first.
    pub severity: Severity,
    count: usize,
    rows: Vec<Line<'static>>,
}

/// A file as it is laid out in a pane.
pub struct Page {
    pub lines: usize,
    /// By the number of their line.
    pub messages: BTreeMap<usize, Messages>,
}

impl Page {
    /// `across` is how far the code is scrolled sideways. The messages stay in view.
    pub fn of(file: &SourceFile, slot: Slot, across: usize, state: &State) -> Self {
        let mut page = Self { lines: file.text.lines().count(), messages: BTreeMap::new() };
        let width = usize::from(slot.inner().width).saturating_sub(page.margin());
        let mut add = |at: &Location, severity, rows: &dyn Fn() -> Vec<Line<'static>>| {
            if at.file == file.name {
                let own =
                    page.messages.entry(at.line).or_insert(Messages { severity, count: 0, rows: Vec::new() });
                own.count += 1;
                if own.count <= MESSAGES_PER_LINE {
                    own.rows.extend(rows());
                } else if own.count == MESSAGES_PER_LINE + 1 {
                    own.rows.push(span("… and more", state.theme.dim).into());
                }
            }
        };
        for (problem, _) in state.problems() {
            let Some(at) = &problem.location else { continue };
            // A course tells a kernel's fault in full under the panes, and leaves this room to the code.
            let most = match state.lesson {
                Some(_) if problem.blame == Blame::Kernel => usize::from(!at.text.starts_with("//@")),
                _ => usize::MAX,
            };
            let rows =
                || shortened(underlined(state, problem, at, across, width), most, width, Span::default());
            add(at, problem.severity, &rows);
        }
        for advice in state.profile().iter().flat_map(|profile| &profile.advice) {
            let indent = cells(&advice.at.text[..advice.at.text.len() - advice.at.text.trim_start().len()]);
            let lead = format!("{}└ ", " ".repeat(indent.min(width / 3)));
            add(&advice.at, Severity::Warning, &|| {
                paragraph(&advice.message, &lead, state.theme.warning, width)
            });
        }
        page
    }

    pub fn digits(&self) -> usize {
        self.lines.to_string().len()
    }

    /// The room for the heat is always kept, so that the code does not move when a profile arrives.
    pub fn margin(&self) -> usize {
        self.digits() + 2 + heat::WIDTH
    }

    /// For each row, the number of its line, and its text if it is part of a message.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Option<&Line<'static>>)> {
        (1..=self.lines).flat_map(|number| {
            let messages = self.messages.get(&number).into_iter().flat_map(|own| &own.rows);
            [None].into_iter().chain(messages.map(Some)).map(move |message| (number, message))
        })
    }
}

/// Carets under the place, and then the message. A place that is out of view is quoted first.
fn underlined(
    state: &State,
    problem: &Diagnostic,
    at: &Location,
    across: usize,
    width: usize,
) -> Vec<Line<'static>> {
    let (_, style) = state.theme.severity(problem.severity);
    let mut rows = Vec::new();
    let start = match cells(&at.text[..at.span().start]).checked_sub(across) {
        Some(start) if start + 1 < width => start,
        _ => {
            let (text, place) = excerpt(at, 0, width);
            rows.extend(highlighted(state, &text, 0..1));
            place.start
        }
    };
    let count = cells(at.spelling()).min(MOST_CARETS).min(width.saturating_sub(start)).max(1);
    let carets = format!("{}{} ", " ".repeat(start), "^".repeat(count));
    if carets.len() + cells(&problem.message).min(NARROWEST_MESSAGE) < width {
        rows.extend(paragraph(&problem.message, &carets, style, width));
    } else {
        rows.push(span(carets, style).into());
        rows.extend(paragraph(&problem.message, "", style, width));
    }
    rows
}
