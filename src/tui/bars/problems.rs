//! The strip above the footer: one error or warning at a time, with its hint.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::output::{assurance, snippet};
use crate::results::Grade;
use crate::tui::state::State;
use crate::tui::widgets::{shortened, span, wrap, wrapped};

/// From this many rows on, there is room for more lines.
pub const TALL: u16 = 30;
/// From this many on, there is even beside a pane that needs the room.
const VERY_TALL: u16 = 40;

/// The problem at position `at`, under the news of a clean check. There are no lines when all is well.
/// With `is_brief`, a small screen gets only the first line.
pub fn lines(state: &State, at: usize, screen: Rect, is_brief: bool) -> Vec<Line<'static>> {
    if !is_brief || screen.height >= VERY_TALL {
        return [clean_check(state, screen.width), problem(state, at, screen)].concat();
    }
    let lines = [problem(state, at, screen), clean_check(state, screen.width)].concat();
    shortened(lines, 1, screen.width.into(), Span::default())
}

/// A check does not judge values, so alone it earns no ✓.
fn clean_check(state: &State, width: u16) -> Vec<Line<'static>> {
    let Some(text) = state.checks.current().and_then(|check| assurance::clean_check(check)) else {
        return Vec::new();
    };
    if state.failed_check(&state.latest).is_some() {
        return Vec::new();
    }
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
    let height = if screen.height < TALL { 5 } else { 7 };
    let lines = wrapped(state, diagnostic, &headline, screen.width);
    let most = if diagnostic.is_error() { height } else { height - 2 };
    shortened(
        lines,
        most.min(usize::from(screen.height / 3)),
        screen.width.into(),
        span(" 5 shows all", state.theme.dim),
    )
}
