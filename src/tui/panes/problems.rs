//! The strip above the footer: one error or warning at a time, with its hint.

use ratatui::text::Line;

use super::span;
use crate::diagnostic::{Diagnostic, Severity};
use crate::output::snippet;
use crate::tui::state::State;

/// A diagnostic in full, wrapped to `width`.
pub fn wrapped(state: &State, diagnostic: &Diagnostic, headline: &str, width: u16) -> Vec<Line<'static>> {
    let (mark, style) = state.severity_style(diagnostic.severity);
    let place = diagnostic
        .location
        .as_ref()
        .map(|at| format!("{}:{}:{}: ", at.file.rsplit('/').next().unwrap_or_default(), at.line, at.column()))
        .unwrap_or_default();
    let wrap = |text: String, indent: &str, style| {
        let options = textwrap::Options::new(usize::from(width).max(20))
            .initial_indent(indent)
            .subsequent_indent("   ");
        textwrap::wrap(&text, options)
            .into_iter()
            .map(|line| Line::from(span(line, style)))
            .collect::<Vec<_>>()
    };
    let hint = diagnostic.hint.iter().flat_map(|hint| wrap(format!("hint: {hint}"), "   ", state.theme.text));
    wrap(format!("{place}{headline}"), &format!(" {mark} "), style).into_iter().chain(hint).collect()
}

/// Empty when all is well. Only an error gets all of `height`.
pub fn lines(state: &State, width: u16, height: usize) -> Vec<Line<'static>> {
    let problems = state.problems();
    let Some((diagnostic, variants)) = problems.get(state.problem).or(problems.first()) else {
        let is_clean =
            state.checked.as_ref().is_some_and(|checked| checked.progress == crate::engine::Progress::Done);
        return is_clean
            .then(|| {
                Line::from(span(
                    " ✓ Oclgrind found no race, invalid access, uninitialized value or divergent barrier",
                    state.theme.good,
                ))
            })
            .into_iter()
            .collect();
    };
    let count = if problems.len() > 1 {
        format!("  [{} of {}; ! next]", state.problem.min(problems.len() - 1) + 1, problems.len())
    } else {
        String::new()
    };
    let mut lines = wrapped(
        state,
        diagnostic,
        &(snippet::headline(diagnostic, variants, state.latest.variants.len()) + &count),
        width,
    );
    lines.truncate(if diagnostic.severity == Severity::Error { height } else { height - 2 });
    lines
}
