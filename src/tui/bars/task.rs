//! The top of a course's screen: where the student is, and the task.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::header;
use crate::course::{Block, TaskText};
use crate::tui::clip::draw_text;
use crate::tui::lesson::Lesson;
use crate::tui::state::State;
use crate::tui::widgets::{fit, paragraph, shortened, span};

const BAR_CELLS: usize = 14;
/// Longer lines are hard to read.
const WIDEST_TEXT: usize = 120;

/// Any progress fills one cell, and only all of it fills the last.
pub fn progress(state: &State, lesson: &Lesson) -> Vec<Span<'static>> {
    let (solved, all) = (lesson.solved_count(), lesson.states.len());
    let filled = (solved * BAR_CELLS / all).max(solved.min(1));
    vec![
        span("█".repeat(filled), state.theme.good),
        span("░".repeat(BAR_CELLS - filled), state.theme.border),
        span(format!(" {solved} of {all} solved "), state.theme.dim),
    ]
}

/// Takes the place of the playground's top line. `ticks` turns the spinner.
pub fn draw_header(frame: &mut Frame, area: Rect, state: &State, lesson: &Lesson, ticks: usize) {
    let theme = &state.theme;
    let status = match &lesson.mark {
        _ if state.is_busy() => span(header::activity(state, ticks), theme.warning),
        Some(mark) if mark.has_passed() => span("✓ solved", theme.good),
        Some(_) => span("✗ not solved yet", theme.bad),
        // The profiles are the last work that follows a run.
        None if state.is_profiling() => span("judging", theme.warning),
        None => span("not judged", theme.dim),
    };
    let room = usize::from(area.width).saturating_sub(status.width() + 2);
    let place = format!(" {}. {}", lesson.at + 1, lesson.exercise().name);
    let mut left = Line::from(span(format!("{}  ", fit(&place, room).trim_end()), theme.accent));
    let progress = Line::from(progress(state, lesson));
    if left.width() + progress.width() <= room {
        left.extend(progress);
    }
    draw_text(frame, area, left);
    draw_text(frame, area, Line::from(vec![status, span(" ", theme.text)]).right_aligned());
}

/// The title and then the rest, with no blank lines.
pub fn whole(state: &State, text: &TaskText, width: usize) -> Vec<Line<'static>> {
    let (style, width) = (state.theme.text, width.min(WIDEST_TEXT));
    let body = text.body.iter().flat_map(|block| match block {
        Block::Prose(words) => paragraph(words, " ", style, width),
        Block::Verbatim(line) => vec![Line::from(span(format!(" {line}"), style))],
    });
    paragraph(&text.title, " ", style.bold(), width).into_iter().chain(body).collect()
}

/// As much as a third of the screen holds. With `is_brief`, only the first line.
pub fn lines(state: &State, screen: Rect, is_brief: bool) -> Vec<Line<'static>> {
    let Some(lesson) = &state.lesson else { return Vec::new() };
    let most = if is_brief { 1 } else { usize::from(screen.height / 3).max(1) };
    let width = usize::from(screen.width);
    shortened(
        whole(state, &lesson.exercise().text, width),
        most,
        width,
        span(" T shows all", state.theme.dim),
    )
}
