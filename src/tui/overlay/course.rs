//! The course's pages: the list of exercises, the task with its hints, and the solution.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::frame::boxed;
use crate::course::AnswerState;
use crate::text::human;
use crate::tui::bars::task;
use crate::tui::clip::draw_text;
use crate::tui::keys::Motion;
use crate::tui::lesson::Lesson;
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, cells, fit, highlighted, paragraph, span, window};

const WIDEST: u16 = 104;

pub enum CoursePage {
    List { selected: usize },
    Task(Scroll),
    Solution(String, Scroll),
}

impl CoursePage {
    /// Scrolled to the latest hint.
    pub fn hints(state: &State, lesson: &Lesson, screen: Rect) -> Self {
        let mut page = Self::Task(Scroll::default());
        page.navigate(Motion::End, state, lesson, screen);
        page
    }

    pub fn navigate(&mut self, motion: Motion, state: &State, lesson: &Lesson, screen: Rect) {
        let (len, height) = (self.lines(state, lesson, screen).len(), screen.height.saturating_sub(2));
        match self {
            Self::List { selected } => *selected = motion.apply(*selected, len, height.into()),
            Self::Task(scroll) | Self::Solution(_, scroll) => scroll.apply(motion, len, height),
        }
    }

    fn lines(&self, state: &State, lesson: &Lesson, screen: Rect) -> Vec<Line<'static>> {
        let width = usize::from(screen.width.min(WIDEST)).saturating_sub(2);
        match self {
            Self::List { selected } => list(state, lesson, *selected, width),
            Self::Task(_) => task_and_hints(state, lesson, width),
            Self::Solution(text, _) => highlighted(state, text, 0..usize::MAX),
        }
    }

    /// Its title, and what its keys do.
    fn captions(&self, lesson: &Lesson) -> (String, &'static str) {
        let exercise = lesson.exercise();
        let has_more_hints = lesson.folder.hints(lesson.at).len() < exercise.hints.len();
        match self {
            Self::List { .. } => (lesson.folder.course.title.clone(), "enter opens, esc closes"),
            Self::Task(_) if has_more_hints => (exercise.name.clone(), "h gives a hint, esc closes"),
            Self::Task(_) => (exercise.name.clone(), "esc closes"),
            Self::Solution(..) => (format!("A solution of {}", exercise.name), "n goes on, esc closes"),
        }
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let (Some(lesson), screen) = (&state.lesson, frame.area()) else { return };
        let (lines, (title, keys)) = (self.lines(state, lesson, screen), self.captions(lesson));
        let height = lines.len().min(screen.height.into()) as u16 + 2;
        let area = screen.centered(Constraint::Length(WIDEST), Constraint::Length(height));
        let inner = boxed(frame, area, state, &human::printable(&title));
        let (rows, scroll) = match self {
            Self::List { selected } => {
                (window(*selected, lines.len(), inner.height.into()), Scroll::default())
            }
            Self::Task(scroll) | Self::Solution(_, scroll) => {
                (scroll.rows(lines.len(), inner.height), *scroll)
            }
        };
        let more = if rows.len() < lines.len() { "↑↓ for more, " } else { "" };
        scroll.draw(frame, inner, lines[rows].to_vec());
        let border = |y| Rect { y, height: 1, ..inner };
        draw_text(frame, border(inner.bottom()), span(format!(" {more}{keys} "), state.theme.accent));
        if matches!(self, Self::List { .. }) {
            let progress = [vec![span(" ", Style::new())], task::progress(state, lesson)].concat();
            draw_text(frame, border(area.y), Line::from(progress).right_aligned());
        }
    }
}

fn list(state: &State, lesson: &Lesson, selected: usize, width: usize) -> Vec<Line<'static>> {
    let (theme, exercises) = (&state.theme, &lesson.folder.course.exercises);
    let digits = exercises.len().to_string().len();
    let names = exercises.iter().map(|exercise| cells(&exercise.name)).max().unwrap_or(0).min(width / 3);
    let mut lines = Vec::new();
    for (at, (exercise, answer)) in exercises.iter().zip(&lesson.states).enumerate() {
        let sign_style = match answer {
            AnswerState::Solved => theme.good,
            AnswerState::Failed => theme.bad,
            AnswerState::Changed => theme.warning,
            AnswerState::Untouched => theme.dim,
        };
        let (cursor, style) = if at == selected { ("▸", theme.selection) } else { (" ", Style::new()) };
        let name = format!(" {:>digits$} {}  ", at + 1, fit(&exercise.name, names));
        let title = fit(&exercise.text.title, width.saturating_sub(cells(&name) + 3));
        let spans = [
            (cursor, theme.accent),
            (" ", style),
            (answer.sign(), sign_style),
            (&name, style),
            (&title, theme.dim),
        ];
        lines.push(Line::from_iter(spans.map(|(text, own)| span(text, own))).style(style));
    }
    lines
}

fn task_and_hints(state: &State, lesson: &Lesson, width: usize) -> Vec<Line<'static>> {
    let (exercise, shown) = (lesson.exercise(), lesson.folder.hints(lesson.at));
    let mut lines = task::whole(state, &exercise.text, width);
    for (hint, number) in shown.iter().zip(1..) {
        let heading = format!(" Hint {number} of {}", exercise.hints.len());
        lines.extend([Line::default(), Line::from(span(heading, state.theme.accent))]);
        lines.extend(hint.lines().flat_map(|line| paragraph(line, " ", state.theme.text, width)));
    }
    lines
}
