//! Divides the screen and draws it.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::App;
use crate::tui::bars::{footer, header, problems, tabs, task};
use crate::tui::clip::draw_text;
use crate::tui::keys::Hint;
use crate::tui::layout::PaneId;
use crate::tui::pane::Slot;

pub(super) struct Areas {
    header: Rect,
    task: Rect,
    pub tabs: Rect,
    /// The room for all the panes, and the areas of those on screen.
    body: Rect,
    pub panes: Vec<(PaneId, Rect)>,
    problems: Rect,
    footer: Rect,
}

impl App {
    fn problem_lines(&self, screen: Rect) -> Vec<Line<'static>> {
        let needs_room = self.panes.all[self.panes.focus()].needs_room();
        let standing = self.standing_lines(screen).filter(|_| self.problem == 0);
        standing.unwrap_or_else(|| problems::lines(&self.state, self.problem, screen, needs_room))
    }

    pub(super) fn areas(&self, screen: Rect) -> Areas {
        let [task_lines, problem_lines] = [self.task_lines(screen), self.problem_lines(screen)]
            .map(|lines| Constraint::Length(lines.len() as u16));
        let line = Constraint::Length(1);
        let [header, task, tabs, body, problems, footer] =
            Layout::vertical([line, task_lines, line, Constraint::Fill(1), problem_lines, line])
                .areas(screen);
        Areas { header, task, tabs, body, panes: self.panes.arrange(&self.state, body), problems, footer }
    }

    /// A pane that is not on screen is taken to have all the room.
    pub(super) fn slot(&self, pane: PaneId, areas: &Areas) -> Slot {
        let area = areas.panes.iter().find(|(own, _)| *own == pane).map_or(areas.body, |(_, area)| *area);
        Slot { area, has_focus: pane == self.panes.focus(), is_covered: self.overlay.is_some() }
    }

    pub fn draw(&self, frame: &mut Frame) {
        let (screen, state) = (frame.area(), &self.state);
        if screen.width < 30 || screen.height < 10 {
            return draw_text(frame, screen, "clplay needs 30×10");
        }
        let areas = self.areas(screen);
        match &state.lesson {
            Some(lesson) => task::draw_header(frame, areas.header, state, lesson, self.ticks),
            None => header::draw(frame, areas.header, state, self.ticks),
        }
        draw_text(frame, areas.task, self.task_lines(screen));
        tabs::draw(frame, areas.tabs, &self.panes, state);
        for &(pane, _) in &areas.panes {
            self.panes.all[pane].draw(frame, self.slot(pane, &areas), state);
        }
        draw_text(frame, areas.problems, self.problem_lines(screen));
        self.draw_footer(frame, areas.footer);
        if let Some(overlay) = &self.overlay {
            overlay.draw(frame, state);
        }
    }

    fn draw_footer(&self, frame: &mut Frame, area: Rect) {
        let mut hints: Vec<Hint> = Vec::new();
        if self.state.is_busy() {
            hints.push(("x", if self.state.is_searching() { "stop and confirm" } else { "cancel" }));
        }
        if !self.undo.is_empty() {
            hints.push(("u", "undo"));
        }
        if let Some(lesson) = &self.state.lesson {
            hints.extend(self.course_hints(lesson));
            return footer::draw(frame, area, &self.state, self.notice.as_ref(), &hints);
        }
        let pane = &self.panes.all[self.panes.focus()];
        if self.state.is_too_large() {
            hints.push(("T", "tune"));
        }
        hints.extend(pane.hints(&self.state));
        let plan = self.state.variant().and_then(|variant| variant.plan.as_ref());
        let knob = plan.and_then(|plan| plan.knobs.get(self.knob).or(plan.knobs.first()));
        let knob = knob.map(|knob| format!("{} = {}", knob.name, knob.value));
        if let Some(knob) = &knob {
            let at = if pane.needs_room() { hints.len() } else { hints.len().min(3) };
            hints.insert(at, ("k<>", knob));
        }
        hints.extend([("tab", "pane"), ("?", "help"), ("q", self.leaving)]);
        footer::draw(frame, area, &self.state, self.notice.as_ref(), &hints);
    }
}
