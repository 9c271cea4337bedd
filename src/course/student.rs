//! A student's folder: a copy of each exercise to edit, and the progress file.

use std::path::PathBuf;
use std::sync::Arc;

use super::progress::Progress;
use super::{Course, Exercise, backup};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::files;
use crate::host::limits;
use crate::results::{Criterion, Mark};
use crate::session::{self, Answer, Settings, Submission};
use crate::source::SourceFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerState {
    Untouched,
    /// It has yet to be judged as it is now.
    Changed,
    Failed,
    Solved,
}

impl AnswerState {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Untouched => "·",
            Self::Changed => "?",
            Self::Failed => "✗",
            Self::Solved => "✓",
        }
    }
}

pub struct StudentFolder {
    pub path: PathBuf,
    pub course: Course,
    pub(super) progress: Progress,
}

impl StudentFolder {
    pub fn file(&self, exercise: &Exercise) -> PathBuf {
        self.path.join(exercise.file_name())
    }

    /// As the file is at this moment.
    pub fn state(&self, exercise: &Exercise) -> AnswerState {
        let Ok(answer) = SourceFile::read(&self.file(exercise), None).map(Arc::new) else {
            return AnswerState::Failed;
        };
        let record = self.progress.record(&exercise.name);
        let is_judged = record.judged == Some(exercise.digest(&answer));
        if is_judged && record.passed {
            AnswerState::Solved
        } else if answer.text == exercise.given {
            AnswerState::Untouched
        } else if is_judged {
            AnswerState::Failed
        } else {
            AnswerState::Changed
        }
    }

    pub fn states(&self) -> Vec<AnswerState> {
        self.course.exercises.iter().map(|exercise| self.state(exercise)).collect()
    }

    /// The positions of the answers that were edited since they were last judged.
    pub fn changed(&self) -> Vec<usize> {
        let states = self.states().into_iter().enumerate();
        states.filter(|(_, state)| *state == AnswerState::Changed).map(|(at, _)| at).collect()
    }

    /// Returns what has kept any of them from being judged, or their marks from being stored.
    pub fn judge(&mut self, positions: &[usize], settings: &Settings) -> Vec<Diagnostic> {
        let submission = |&at: &usize| {
            let exercise = &self.course.exercises[at];
            Submission { task: exercise.task.clone(), answer: Answer::File(self.file(exercise)) }
        };
        let submissions: Vec<_> = positions.iter().map(submission).collect();
        let (mut positions, mut problems) = (positions.iter(), Vec::new());
        let take = |mark: Mark| {
            let Some(&at) = positions.next() else { return };
            if mark.failed == Some(Criterion::Task) {
                problems.extend(mark.reason().cloned());
            }
            problems.extend(self.record(at, &mark).err().map(|error| error.with_severity(Severity::Warning)));
        };
        let marked = session::mark_all(&submissions, &settings.unsteered(), take);
        problems.extend(marked.err());
        problems.dedup();
        problems
    }

    /// `at` is the exercise's position. A mark that says nothing about the answer is passed over.
    pub fn record(&mut self, at: usize, mark: &Mark) -> Result<()> {
        let exercise = &self.course.exercises[at];
        let Some(answer) = mark.source.as_ref().filter(|_| mark.failed != Some(Criterion::Task)) else {
            return Ok(());
        };
        let digest = exercise.digest(answer);
        let note = |progress: &mut Progress| {
            let record = progress.record_mut(&exercise.name);
            (record.judged, record.passed) = (Some(digest.clone()), mark.has_passed());
        };
        self.progress.update(&self.path, note).map(drop)
    }

    /// Those that have been shown.
    pub fn hints(&self, at: usize) -> &[String] {
        let Exercise { name, hints, .. } = &self.course.exercises[at];
        &hints[..self.progress.record(name).hints.min(hints.len())]
    }

    pub fn show_next_hint(&mut self, at: usize) -> Result<()> {
        let Exercise { name, hints, .. } = &self.course.exercises[at];
        let count = hints.len().min(self.hints(at).len() + 1);
        let note = |progress: &mut Progress| {
            let record = progress.record_mut(name);
            record.hints = record.hints.max(count);
        };
        self.progress.update(&self.path, note).map(drop)
    }

    /// Puts the file back as it was given. Returns the copy of the student's, if there was a difference.
    pub fn reset(&self, exercise: &Exercise) -> Result<Option<PathBuf>> {
        let path = self.file(exercise);
        let answer = files::read_file(&path, limits::SOURCE_BYTES as u64)?;
        if answer == exercise.given.as_bytes() {
            return Ok(None);
        }
        let copy = backup::keep_copy(&path, &answer)?;
        files::edit_file(&path, &answer, exercise.given.as_bytes())?;
        Ok(Some(copy))
    }
}
