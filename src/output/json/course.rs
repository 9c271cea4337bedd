//! The objects that `learn` prints: a student's progress, and the check of a course.

use serde::Serialize;

use super::mark::Mark;
use super::run::Diagnostic;
use super::{SCHEMA, line};
use crate::course::{AnswerState, CheckedExercise, Course, StudentFolder};
use crate::diagnostic;

#[derive(Serialize)]
struct Report<'a, T> {
    schema: u32,
    exit_code: u8,
    title: &'a str,
    folder: Option<String>,
    diagnostics: Vec<Diagnostic<'a>>,
    exercises: Vec<T>,
}

#[derive(Serialize)]
struct Progress<'a> {
    name: &'a str,
    file: String,
    solved: bool,
    title: &'a str,
    hints: usize,
    hints_shown: usize,
}

#[derive(Serialize)]
struct Checked<'a> {
    name: &'a str,
    ok: bool,
    diagnostics: Vec<Diagnostic<'a>>,
    answers: Vec<Answer<'a>>,
}

#[derive(Serialize)]
struct Answer<'a> {
    role: &'static str,
    #[serde(flatten)]
    mark: Mark<'a>,
}

fn diagnostics(all: &[diagnostic::Diagnostic]) -> Vec<Diagnostic<'_>> {
    all.iter().map(|own| Diagnostic::of(own, Vec::new(), 0)).collect()
}

pub fn progress(folder: &StudentFolder, problems: &[diagnostic::Diagnostic]) -> String {
    let exercises = folder.course.exercises.iter().enumerate().map(|(at, exercise)| Progress {
        name: &exercise.name,
        file: folder.file(exercise).display().to_string(),
        solved: folder.state(exercise) == AnswerState::Solved,
        title: &exercise.text.title,
        hints: exercise.hints.len(),
        hints_shown: folder.hints(at).len(),
    });
    line(&Report {
        schema: SCHEMA,
        exit_code: diagnostic::exit_code(problems),
        title: &folder.course.title,
        folder: Some(folder.path.display().to_string()),
        diagnostics: diagnostics(problems),
        exercises: exercises.collect(),
    })
}

pub fn check(
    course: &Course,
    all: &[CheckedExercise],
    strays: &[diagnostic::Diagnostic],
    exit_code: u8,
) -> String {
    let exercises = all.iter().map(|checked| Checked {
        name: &checked.exercise.name,
        ok: checked.faults.is_empty(),
        diagnostics: diagnostics(&checked.faults),
        answers: checked
            .marks
            .iter()
            .map(|(role, mark)| Answer { role: role.word(), mark: Mark::of(mark) })
            .collect(),
    });
    line(&Report {
        schema: SCHEMA,
        exit_code,
        title: &course.title,
        folder: None,
        diagnostics: diagnostics(strays),
        exercises: exercises.collect(),
    })
}
