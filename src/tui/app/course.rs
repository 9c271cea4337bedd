//! What the course's keys do, and when they apply.

use ratatui::layout::Rect;

use super::App;
use crate::diagnostic::{Diagnostic, Result};
use crate::session::Update;
use crate::tui::actions::{ACTIONS, Action};
use crate::tui::bars::standing;
use crate::tui::keys::{self, Key, MOTIONS};
use crate::tui::lesson::{COURSE_KEYS, CourseAction, Lesson};
use crate::tui::message::Effect;
use crate::tui::overlay::{CoursePage, Overlay};
use crate::tui::widgets::Scroll;

impl App {
    /// Makes the playground that of an exercise. It starts on the source, which is what a student works on.
    pub fn teach(&mut self, lesson: Lesson) {
        self.notice = lesson.folder.restore(lesson.exercise()).err();
        self.state.settings.task = Some(lesson.exercise().task.clone());
        self.state.lesson = Some(lesson);
        self.panes.show(0);
    }

    /// A mark holds until the next save.
    pub(super) fn follow_answer(&mut self, update: &Update) {
        let Some(lesson) = &mut self.state.lesson else { return };
        match update {
            Update::Outcome(outcome) if outcome.save != self.state.latest.save => lesson.forget_mark(),
            Update::Marked(mark) => {
                let is_first = lesson.mark.is_none();
                self.notice = lesson.receive(mark).err().or(self.notice.take());
                // Any error of the run itself has had the cursor already.
                if is_first && self.first_error().is_none() {
                    self.point_at(mark.reason().and_then(|reason| reason.location.as_ref()));
                }
            }
            _ => {}
        }
    }

    pub(super) fn course_action(&self, key: Key) -> Option<CourseAction> {
        self.state.lesson.as_ref().and_then(|_| keys::action(COURSE_KEYS, key))
    }

    pub(super) fn act_in_course(&mut self, action: CourseAction, screen: Rect) -> Result<()> {
        let Some(lesson) = &mut self.state.lesson else { return Ok(()) };
        match action {
            CourseAction::Hint => self.open_hints(false, screen)?,
            CourseAction::Task => self.open_page(CoursePage::Task(Scroll::default())),
            CourseAction::Next => {
                let next = lesson.next().ok_or_else(|| Diagnostic::note("this is the last exercise"))?;
                self.go_to_exercise(next);
            }
            CourseAction::Previous => {
                let previous = lesson.at.checked_sub(1);
                self.go_to_exercise(previous.ok_or_else(|| Diagnostic::note("this is the first exercise"))?);
            }
            CourseAction::List => {
                lesson.states = lesson.folder.states();
                let selected = lesson.at;
                self.open_page(CoursePage::List { selected });
            }
            CourseAction::Solution if !lesson.is_solved() => {
                self.tell("the solution opens once you have solved it; h gives a hint")
            }
            CourseAction::Solution => match lesson.exercise().solution_text() {
                Some(text) => self.open_page(CoursePage::Solution(text, Scroll::default())),
                None => self.tell("this exercise comes without a solution"),
            },
            CourseAction::Reproduce => self.reproduce()?,
            CourseAction::Reset => {
                lesson.folder.restore(lesson.exercise())?;
                match lesson.folder.reset(lesson.exercise())? {
                    Some(copy) => self.tell(format!("started over; your version is in {}", copy.display())),
                    None => self.tell("the file is as it was given"),
                }
            }
        }
        Ok(())
    }

    fn open_page(&mut self, page: CoursePage) {
        self.overlay = Some(Overlay::Course(page));
    }

    fn go_to_exercise(&mut self, at: usize) {
        if let Some(lesson) = self.state.lesson.as_mut().filter(|lesson| lesson.at != at) {
            lesson.destination = Some(at);
            self.effects.push(Effect::Leave);
        }
    }

    /// Reading the hints again gives none away, unless `wants_more`.
    fn open_hints(&mut self, wants_more: bool, screen: Rect) -> Result<()> {
        let Some(lesson) = &mut self.state.lesson else { return Ok(()) };
        if lesson.exercise().hints.is_empty() {
            return Err(Diagnostic::note("this exercise has no hints"));
        }
        if wants_more || lesson.folder.hints(lesson.at).is_empty() {
            self.notice = lesson.folder.show_next_hint(lesson.at).err();
        }
        let page = self.state.lesson.as_ref().map(|lesson| CoursePage::hints(&self.state, lesson, screen));
        self.overlay = page.map(Overlay::Course);
        Ok(())
    }

    /// Runs the playground as marking did when the answer failed, so that every pane can look into it.
    fn reproduce(&mut self) -> Result<()> {
        let trial = self.state.lesson.as_ref().and_then(|lesson| lesson.mark.as_ref()?.trial.clone());
        let trial = trial.ok_or_else(|| Diagnostic::note("your answer has not failed on other inputs"))?;
        let inputs = standing::inputs(&trial);
        let settings = &mut self.state.settings;
        let before = (settings.overrides.clone(), settings.run.seed);
        if before != (trial.overrides.clone(), trial.seed) {
            self.undo.push(before);
        }
        (settings.overrides, settings.run.seed) = (trial.overrides, trial.seed);
        self.apply_settings(&inputs);
        self.tell(format!("the panes now show the run with {inputs}; u goes back"));
        Ok(())
    }

    /// A key that means nothing to the page closes it, and is given back to do what it always does.
    pub(super) fn press_in_page(
        &mut self,
        mut page: CoursePage,
        key: Key,
        screen: Rect,
    ) -> Result<Option<Key>> {
        let Some(lesson) = &self.state.lesson else { return Ok(None) };
        if let Some(motion) = keys::action(MOTIONS, key) {
            page.navigate(motion, &self.state, lesson, screen);
            self.open_page(page);
            return Ok(None);
        }
        match (page, self.course_action(key)) {
            (CoursePage::List { selected }, _) if key == Key::Enter => self.go_to_exercise(selected),
            (CoursePage::Task(_), Some(CourseAction::Hint)) => self.open_hints(true, screen)?,
            (CoursePage::List { .. }, Some(CourseAction::List))
            | (CoursePage::Task(_), Some(CourseAction::Task))
            | (CoursePage::Solution(..), Some(CourseAction::Solution)) => {}
            (_, Some(action)) => self.act_in_course(action, screen)?,
            _ if key == Key::Enter || keys::action(ACTIONS, key) == Some(Action::Leave) => {}
            _ => return Ok(Some(key)),
        }
        Ok(None)
    }
}
