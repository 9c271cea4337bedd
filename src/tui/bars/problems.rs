//! The strip above the footer: one error or warning at a time, with its hint.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::output::{assurance, snippet};
use crate::results::Grade;
use crate::tui::state::State;
use crate::tui::widgets::{wrap, wrapped};

/// The problem at position `at`, under the news of a clean check. There are no lines when all is well.
pub fn lines(state: &State, at: usize, screen: Rect) -> Vec<Line<'static>> {
    [clean_check(state, screen.width), problem(state, at, screen)].concat()
}

/// A check does not judge values, so alone it earns no ✓.
fn clean_check(state: &State, width: u16) -> Vec<Line<'static>> {
    let Some(text) = state.checks.current().and_then(|check| assurance::clean_check(check)) else {
        return Vec::new();
    };
    let grade = if state.latest.grade() == Grade::Verified { Grade::Verified } else { Grade::Ran };
    wrap(&text, &format!(" {} ", grade.mark()), state.theme.grade(grade), width)
}

fn problem(state: &State, at: usize, screen: Rect) -> Vec<Line<'static>> {
    let problems = state.problems();
    let Some((diagnostic, variants)) = problems.get(at).or(problems.first()) else { return Vec::new() };
    let mut headline = snippet::headline(diagnostic, variants, state.latest.variants.len());
    if problems.len() > 1 {
        headline += &format!("  [{} of {}; ! next]", at.min(problems.len() - 1) + 1, problems.len());
    }
    let height = if screen.height < 30 { 5 } else { 7 };
    let mut lines = wrapped(state, diagnostic, &headline, screen.width);
    lines.truncate(if diagnostic.is_error() { height } else { height - 2 });
    lines
}
