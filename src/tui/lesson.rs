//! The exercise that is open in `clplay learn`, how its answer stands, and the course's keys.

use std::path::PathBuf;
use std::sync::Arc;

use super::keys::Key::Char;
use super::keys::{Binding, Topic};
use crate::course::{AnswerState, Exercise, StudentFolder};
use crate::diagnostic::Result;
use crate::results::Mark;
use crate::session::has_directives_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CourseAction {
    Hint,
    Task,
    Next,
    Previous,
    List,
    Solution,
    Reproduce,
    Reset,
}

use CourseAction::*;

const COURSE: Topic = Topic::Focused("Course");

/// Only the pane that has the focus comes before these.
pub const COURSE_KEYS: &[Binding<CourseAction>] = &[
    Binding(COURSE, &[(Char('h'), Hint), (Char('T'), Task)], "a hint; the whole task"),
    Binding(COURSE, &[(Char('n'), Next), (Char('p'), Previous)], "next, previous exercise"),
    Binding(COURSE, &[(Char('l'), List)], "list the exercises"),
    Binding(COURSE, &[(Char('s'), Solution)], "the solution, once solved"),
    Binding(COURSE, &[(Char('i'), Reproduce)], "run the size that failed"),
    Binding(COURSE, &[(Char('X'), Reset)], "start over; keeps a copy"),
];

pub struct Lesson {
    pub folder: StudentFolder,
    /// The open exercise's position.
    pub at: usize,
    /// Of each exercise.
    pub states: Vec<AnswerState>,
    /// That of the latest save, once it has come.
    pub mark: Option<Arc<Mark>>,
    /// Whether that answer's `//@` lines are not the course's, so that the panes show another run.
    pub has_other_directives: bool,
    /// The exercise to open when this one is left.
    pub destination: Option<usize>,
}

impl Lesson {
    /// At the first exercise that is not solved.
    pub fn first(folder: StudentFolder) -> Self {
        let lesson = Self::new(folder, 0);
        Self { at: lesson.first_unsolved().unwrap_or(0), ..lesson }
    }

    fn new(folder: StudentFolder, at: usize) -> Self {
        Self {
            states: folder.states(),
            folder,
            at,
            mark: None,
            has_other_directives: false,
            destination: None,
        }
    }

    /// `None` if the student has left the course.
    pub fn into_destination(self) -> Option<Self> {
        Some(Self::new(self.folder, self.destination?))
    }

    pub fn exercise(&self) -> &Exercise {
        &self.folder.course.exercises[self.at]
    }

    pub fn file(&self) -> PathBuf {
        self.folder.file(self.exercise())
    }

    pub fn state(&self) -> AnswerState {
        self.states[self.at]
    }

    pub fn is_solved(&self) -> bool {
        self.state() == AnswerState::Solved
    }

    pub fn solved_count(&self) -> usize {
        self.states.iter().filter(|&&state| state == AnswerState::Solved).count()
    }

    fn first_unsolved(&self) -> Option<usize> {
        self.states.iter().position(|&state| state != AnswerState::Solved)
    }

    /// After the last exercise comes the first that was skipped.
    pub fn next(&self) -> Option<usize> {
        match self.at + 1 {
            next if next < self.states.len() => Some(next),
            _ => self.first_unsolved().filter(|&skipped| skipped != self.at),
        }
    }

    pub fn forget_mark(&mut self) {
        self.mark = None;
        self.states[self.at] = self.folder.state(self.exercise());
    }

    /// The mark counts even if it cannot be stored.
    pub fn receive(&mut self, mark: &Arc<Mark>) -> Result<()> {
        self.has_other_directives =
            mark.source.as_ref().is_some_and(|answer| !has_directives_of(answer, &self.exercise().task));
        let stored = self.folder.record(self.at, mark);
        self.mark = Some(mark.clone());
        self.states[self.at] = self.folder.state(self.exercise());
        stored
    }
}
