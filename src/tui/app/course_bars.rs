//! What a course puts round the panes, for the pane that has the focus.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::App;
use crate::tui::bars::{problems, standing, task};
use crate::tui::keys::{Hint, Key};
use crate::tui::lesson::Lesson;
use crate::tui::pane::Placement;

impl App {
    /// On a small screen, the task gives way only to a pane that cannot do without the room.
    pub(super) fn task_lines(&self, screen: Rect) -> Vec<Line<'static>> {
        let needs_room = self.panes.all[self.panes.focus()].needs_room();
        task::lines(&self.state, screen, needs_room && screen.height < problems::TALL)
    }

    /// A student who has gone to another pane has read the advice, and wants the room.
    pub(super) fn standing_lines(&self, screen: Rect) -> Option<Vec<Line<'static>>> {
        let is_brief = !self.is_on_source() && screen.height < problems::TALL;
        standing::lines(&self.state, screen, is_brief, !self.panes.focus_takes(Key::Char('n')))
    }

    fn is_on_source(&self) -> bool {
        self.panes.all[self.panes.focus()].placement() == Placement::Left
    }

    /// The keys for the last line. A pane that the student has gone to names its own too.
    pub(super) fn course_hints(&self, lesson: &Lesson) -> Vec<Hint<'static>> {
        let own: &[Hint] = match lesson.is_solved() {
            true => &[("n", "next"), ("s", "solution"), ("e", "edit"), ("l", "list")],
            false => &[("e", "edit"), ("h", "hint"), ("l", "list"), ("n", "skip")],
        };
        let is_free = |(key, _): &&Hint| key.chars().all(|key| !self.panes.focus_takes(Key::Char(key)));
        let of_pane = [vec![("1", "source")], self.panes.all[self.panes.focus()].hints(&self.state)].concat();
        let mut hints = match self.is_on_source() {
            true => own.to_vec(),
            false => own[..1].iter().filter(is_free).copied().chain(of_pane).collect(),
        };
        hints.extend([("tab", "pane"), ("?", "help"), ("q", "quit")]);
        hints
    }
}
