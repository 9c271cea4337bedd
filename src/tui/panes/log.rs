//! All the text of a run: `printf` output, guesses, every message, and the build log.

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::Line;

use super::trust;
use crate::build::Build;
use crate::output::{snippet, tuning};
use crate::results::tuning::Tuning;
use crate::tui::keys::{Hint, Motion};
use crate::tui::pane::{Pane, Request, SCROLLING_HINTS, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, placeholder, span, wrap, wrapped};

const SHOWN_MESSAGES: usize = 100;
const LONGEST_LINE: usize = 600;

#[derive(Default)]
pub struct LogPane {
    scroll: Scroll,
}

impl Pane for LogPane {
    fn title(&self) -> &'static str {
        "Log"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        SCROLLING_HINTS.to_vec()
    }

    fn has_news(&self, state: &State) -> bool {
        state.variant().is_some_and(|variant| !variant.printf.is_empty())
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        self.scroll.apply(motion, Log::of(state, slot).len(), slot.inner().height);
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        slot.draw_border(frame, state, self.title(), "", None);
        let (log, inner) = (Log::of(state, slot), slot.inner());
        if log.len() == 0 {
            return placeholder(frame, inner, state, "Nothing has been built yet.");
        }
        let rows = self.scroll.rows(log.len(), inner.height);
        slot.draw_arrows(frame, state, inner, rows.clone(), log.len());
        let lines = rows.map(|at| log.line(at));
        self.scroll.draw(frame, inner, lines.collect());
    }
}

struct Log<'a> {
    before: Vec<Line<'static>>,
    /// There may be a megabyte of it, so only the lines in view are styled.
    printf: Vec<&'a str>,
    after: Vec<Line<'static>>,
}

fn plain(text: &str) -> Line<'static> {
    let kept = &text[..text.floor_char_boundary(LONGEST_LINE)];
    Line::from(span(format!("   {kept}{}", if kept.len() < text.len() { "…" } else { "" }), Style::new()))
}

impl<'a> Log<'a> {
    fn of(state: &'a State, slot: Slot) -> Self {
        let heading = |text: &str| Line::from(span(format!(" {text}"), state.theme.accent));
        let width = slot.inner().width;
        let stale = state.staleness(state.shown()).map(|stale| format!(" [{stale}]")).unwrap_or_default();
        let mut log = Self { before: Vec::new(), printf: Vec::new(), after: Vec::new() };
        if let Some(variant) = state.variant().filter(|variant| !variant.printf.is_empty()) {
            log.before.push(heading(&format!("printf of {}{stale}", variant.name)));
            log.printf = variant.printf.lines().collect();
        }
        let mut add = |title: &str, lines: Vec<Line<'static>>| {
            if !lines.is_empty() {
                log.after.push(heading(title));
                log.after.extend(lines);
            }
        };
        let guesses = state
            .variant()
            .iter()
            .flat_map(|variant| &variant.plan)
            .flat_map(|plan| &plan.guesses)
            .collect::<Vec<_>>();
        add(
            &format!("guessed; w writes these into the file{stale}"),
            guesses.iter().map(|guess| plain(&guess.what.to_string())).collect(),
        );
        add(
            "overrides; u undoes the last",
            state.settings.overrides.iter().map(|line| plain(line)).collect(),
        );
        add(
            "checker",
            trust::check_in_full(state)
                .iter()
                .flat_map(|text| wrap(text, "   ", Style::new(), width))
                .collect(),
        );
        // A search that has ended advises flags, which a key stands for here.
        let unadvised = state.latest.tuning.as_deref().map(|own| Tuning { end: None, ..own.clone() });
        let account = unadvised.iter().flat_map(tuning::account);
        add("tune", account.flat_map(|text| wrap(&text, "   ", Style::new(), width)).collect());
        add("messages", messages(state, width));
        if let Some(Build { program, compiled }) = latest_build(state) {
            let lines = match compiled.log(program) {
                text if text.is_empty() => vec![Line::from(span("   (empty)", state.theme.dim))],
                text => text.lines().map(plain).collect(),
            };
            add(&format!("build log  {}", program.options), lines);
        }
        log
    }

    fn len(&self) -> usize {
        self.before.len() + self.printf.len() + self.after.len()
    }

    fn line(&self, at: usize) -> Line<'static> {
        let Some(at) = at.checked_sub(self.before.len()) else { return self.before[at].clone() };
        match self.printf.get(at) {
            Some(text) => plain(text),
            None => self.after[at - self.printf.len()].clone(),
        }
    }
}

fn messages(state: &State, width: u16) -> Vec<Line<'static>> {
    let (mut lines, problems) = (Vec::new(), state.problems());
    for (problem, variants) in problems.iter().take(SHOWN_MESSAGES) {
        let headline = snippet::headline(problem, variants, state.latest.variants.len());
        lines.extend(wrapped(state, problem, &headline, width));
    }
    if problems.len() > SHOWN_MESSAGES {
        lines.push(plain(&format!("… and {} more", problems.len() - SHOWN_MESSAGES)));
    }
    lines
}

/// That of the selected variant in the latest run, even where an older run is on show.
fn latest_build(state: &State) -> Option<&Build> {
    let (variants, selected) = (&state.latest.variants, state.variant().map(|variant| variant.key()));
    variants.iter().find(|variant| Some(variant.key()) == selected).or(variants.first())?.build.as_ref()
}
