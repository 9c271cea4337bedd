//! The strip above a course's footer: that the exercise is solved, or why it is not yet.

use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use crate::course::AnswerState;
use crate::output::marks;
use crate::results::{Criterion, Mark, Status, Trial};
use crate::text::human;
use crate::tui::lesson::Lesson;
use crate::tui::state::State;
use crate::tui::widgets::{fit, shortened, span, wrap};

const INVITATION: &str = "Your turn: press e to edit the kernel, or h for a hint.";
const OTHER_DIRECTIVES: &str = "Your //@ lines differ from the course's, which judge it.";

/// `None` where the playground has more to say. With `is_brief` it gets two lines, and gives no advice.
/// `has_keys` is whether the course's keys get past the pane that has the focus.
pub fn lines(state: &State, screen: Rect, is_brief: bool, has_keys: bool) -> Option<Vec<Line<'static>>> {
    let (lesson, width) = (state.lesson.as_ref()?, screen.width);
    let has_error = state.problems().first().is_some_and(|(first, _)| first.is_error());
    // The error of a run with other settings is what the student has asked to see.
    if has_error && !state.settings.overrides.is_empty() {
        return None;
    }
    let Some(mark) = &lesson.mark else {
        let note = match state.is_busy() || state.is_profiling() {
            true => "Judging…",
            false if !has_error => "This save was not judged. Press r to run it again.",
            false => return None,
        };
        return Some(wrap(note, " • ", state.theme.dim, width));
    };
    let (mut lines, details) = match mark.failed {
        None => (
            vec![success(state, lesson, width, has_keys)],
            budgets(mark, true, "   ✓ ", state.theme.dim, width),
        ),
        Some(_) if is_brief => (Vec::new(), reason(state, mark, " ✗ ", width)),
        Some(criterion) if criterion != Criterion::Task && lesson.state() == AnswerState::Untouched => {
            // That a kernel with a gap in it gives wrong values is no news.
            let is_news = mark.status != Some(Status::Mismatch) || mark.trial.is_some();
            let details = if is_news { reason(state, mark, " ✗ ", width) } else { Vec::new() };
            (wrap(INVITATION, " ▸ ", state.theme.accent, width), details)
        }
        Some(criterion) => {
            let headline = wrap(&headline(mark, criterion), " ✗ ", state.theme.bad.bold(), width);
            (headline, reason(state, mark, "   ", width))
        }
    };
    if lesson.has_other_directives && (has_error || !mark.has_passed()) && !is_brief {
        lines.extend(wrap(OTHER_DIRECTIVES, " ▲ ", state.theme.warning, width));
    }
    lines.extend(details);
    let most = if is_brief { 2 } else { usize::from(screen.height / 4) };
    Some(shortened(lines, most, width.into(), Span::default()))
}

fn success(state: &State, lesson: &Lesson, width: u16, has_keys: bool) -> Line<'static> {
    let mut keys = Vec::new();
    let is_complete = lesson.solved_count() == lesson.states.len();
    if lesson.next().is_some() && !is_complete {
        keys.push("n for the next exercise");
    }
    if lesson.exercise().solution.is_some() {
        keys.push("s to see the solution");
    }
    let news = if is_complete { "Solved, and so is the whole course!" } else { "Solved!" };
    let advice = match keys.join(", or ") {
        keys if keys.is_empty() => String::new(),
        keys if has_keys => format!("Press {keys}."),
        keys => format!("Press 1, then {keys}."),
    };
    let style = state.theme.good.add_modifier(Modifier::REVERSED | Modifier::BOLD);
    span(fit(&format!(" ✓ {news} {advice}"), width.into()), style).into()
}

/// What kind of failure it is, and the key that helps with it.
fn headline(mark: &Mark, criterion: Criterion) -> String {
    let why = match (criterion, &mark.trial) {
        (Criterion::Task, _) => return "It cannot be judged, which is no fault of your answer.".into(),
        (_, Some(trial)) => &format!("it fails with {}. Press i to run that.", inputs(trial)),
        (Criterion::Check, _) => "right, but the checker finds a fault. Press D to debug.",
        (Criterion::Budget, _) => "right, but it misses its budget. Press 0 to see why.",
        _ if mark.status == Some(Status::BuildError) => "it does not build. Press e to go to the error.",
        _ if mark.status == Some(Status::Mismatch) => "the result is wrong. Press 3 to see it.",
        _ if mark.status == Some(Status::OutOfBounds) => "an index is out of range.",
        _ if mark.status == Some(Status::Timeout) => "it does not finish.",
        _ => return "Not solved yet.".into(),
    };
    format!("Not solved yet: {why}")
}

/// Such as `n = 37`.
pub fn inputs(trial: &Trial) -> String {
    match &trial.overrides[..] {
        [] => "other random inputs".to_owned(),
        lets => human::join(lets.iter().map(|line| line.trim_start_matches("let ")), ", "),
    }
}

/// A budget gets only its figure: the profiler's advice would often be the whole answer.
fn reason(state: &State, mark: &Mark, lead: &str, width: u16) -> Vec<Line<'static>> {
    let missed = budgets(mark, false, lead, state.theme.bad, width);
    let Some(reason) = mark.reason().filter(|_| missed.is_empty()) else { return missed };
    let flags = mark.trial.as_ref().map(|trial| format!(" (with {trial})")).unwrap_or_default();
    let message = marks::place(mark) + reason.detail().trim_end_matches(&flags);
    let hint = reason.hint.iter().flat_map(|hint| wrap(hint, "   ", state.theme.text, width));
    wrap(&message, lead, state.theme.bad, width).into_iter().chain(hint).collect()
}

fn budgets(mark: &Mark, are_met: bool, lead: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let budgets = mark.budgets.iter().filter(|budget| budget.is_met() == are_met);
    budgets.flat_map(|budget| wrap(&budget.to_string(), lead, style, width)).collect()
}
