//! The strip above the footer: one error or warning at a time, with its hint.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::output::snippet;
use crate::results::Progress;
use crate::tui::state::State;
use crate::tui::widgets::{span, wrapped};

const CLEAN_CHECK: &str =
    " ✓ Oclgrind found no race, invalid access, uninitialized value or divergent barrier";

/// The problem at position `at`. There are no lines when all is well.
pub fn lines(state: &State, at: usize, screen: Rect) -> Vec<Line<'static>> {
    let problems = state.problems();
    let Some((diagnostic, variants)) = problems.get(at).or(problems.first()) else {
        let is_checked = state.checked.as_ref().is_some_and(|checked| checked.progress == Progress::Done);
        return if is_checked { vec![Line::from(span(CLEAN_CHECK, state.theme.good))] } else { Vec::new() };
    };
    let mut headline = snippet::headline(diagnostic, variants, state.latest.variants.len());
    if problems.len() > 1 {
        headline += &format!("  [{} of {}; ! next]", at.min(problems.len() - 1) + 1, problems.len());
    }
    let height = if screen.height < 30 { 5 } else { 7 };
    let mut lines = wrapped(state, diagnostic, &headline, screen.width);
    lines.truncate(if diagnostic.is_error() { height } else { height - 2 });
    lines
}
