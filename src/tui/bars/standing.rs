//! The strip above a course's footer: that the exercise is solved, or why it is not yet.

use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use crate::diagnostic::Diagnostic;
use crate::results::{Criterion, Mark};
use crate::tui::lesson::Lesson;
use crate::tui::state::State;
use crate::tui::widgets::{fit, shortened, span, wrap, wrapped};

/// `None` where the playground's own message says it as well. `has_keys` is whether the course's keys
/// get past the pane that has the focus.
pub fn lines(state: &State, screen: Rect, is_brief: bool, has_keys: bool) -> Option<Vec<Line<'static>>> {
    let lines = in_full(state, state.lesson.as_ref()?, screen, has_keys)?;
    let most = if is_brief && screen.height < 40 { 2 } else { usize::from(screen.height / 4) };
    Some(shortened(lines, most, screen.width.into(), Span::default()))
}

fn in_full(state: &State, lesson: &Lesson, screen: Rect, has_keys: bool) -> Option<Vec<Line<'static>>> {
    let has_error = state.problems().first().is_some_and(|(first, _)| first.is_error());
    let Some(mark) = &lesson.mark else {
        let waiting = || wrap("Right so far. Judging it…", " • ", state.theme.dim, screen.width);
        return (!has_error && state.is_profiling() && !lesson.is_solved()).then(waiting);
    };
    // The error of a run with other settings is what the student has asked to see.
    let is_trying = !state.settings.overrides.is_empty();
    match mark.failed {
        _ if has_error && is_trying => None,
        None if has_error => None,
        None => Some(success(state, lesson, mark, screen.width, has_keys)),
        Some(criterion) if has_error && criterion <= Criterion::Result => None,
        Some(criterion) => Some(failure(state, lesson, mark, criterion, screen.width)),
    }
}

fn success(state: &State, lesson: &Lesson, mark: &Mark, width: u16, has_keys: bool) -> Vec<Line<'static>> {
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
    let mut lines = vec![Line::from(span(fit(&format!(" ✓ {news} {advice}"), width.into()), style))];
    for budget in &mark.budgets {
        lines.extend(wrap(&budget.to_string(), "   ", state.theme.dim, width));
    }
    lines
}

fn failure(
    state: &State,
    lesson: &Lesson,
    mark: &Mark,
    criterion: Criterion,
    width: u16,
) -> Vec<Line<'static>> {
    let has_other_directives =
        mark.source.as_ref().is_some_and(|own| lesson.exercise().has_other_directives(own));
    let lead = match criterion {
        Criterion::Task => "This exercise cannot be judged, which is no fault of your answer.",
        Criterion::Build | Criterion::Result if has_other_directives => {
            "Not solved yet: it is judged by the course's //@ lines, and yours differ."
        }
        Criterion::Build | Criterion::Result => "Not solved yet.",
        Criterion::OtherSizes => {
            "Not solved yet: right here, but not with other inputs. Press i to run those."
        }
        Criterion::Check => "Not solved yet: the values are right, but only by luck. D shows where.",
        Criterion::Budget => "Not solved yet: right, but over its budget. Press 0 to see where it goes.",
    };
    let mut lines = wrap(lead, " ✗ ", state.theme.bad.bold(), width);
    if let Some(reason) = mark.reason() {
        // The course's own file is not on screen, and its lines have other numbers.
        let location = reason.location.clone().filter(|at| *at.file == mark.file);
        let mut reason: Diagnostic = reason.clone();
        reason.location = location;
        let mut detail = wrapped(state, &reason, &reason.message, width);
        detail[0] = Line::from(span(detail[0].to_string().replacen('✗', " ", 1), state.theme.bad));
        lines.extend(detail);
    }
    lines
}
