//! Whether a course is sound: each exercise fails as given, passes with its solution, and fails for
//! each of its wrong answers.

use std::sync::Arc;

use super::contents::INDEX;
use super::{Course, Exercise};
use crate::diagnostic::{Diagnostic, Result};
use crate::results::{Criterion, Mark};
use crate::session::{self, Answer, Settings, Submission};
use crate::source::SourceFile;

const WRONG: &str = "wrong";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Given,
    Solution,
    /// With the WHY of its file's name.
    Wrong(String),
}

impl Role {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Given => "given",
            Self::Solution => "solution",
            Self::Wrong(_) => "wrong",
        }
    }
}

/// An exercise with the marks of all its answers.
pub struct CheckedExercise<'a> {
    pub exercise: &'a Exercise,
    pub marks: Vec<(Role, Mark)>,
    /// A sound exercise has none.
    pub faults: Vec<Diagnostic>,
}

fn faults(exercise: &Exercise, marks: &[(Role, Mark)]) -> Vec<Diagnostic> {
    let name = &exercise.name;
    let is_of_task = |mark: &&Mark| mark.failed == Some(Criterion::Task);
    if let Some(mark) = marks.iter().map(|(_, mark)| mark).find(is_of_task) {
        return mark.diagnostics.iter().filter(|own| own.is_error()).cloned().collect();
    }
    let mut faults: Vec<_> = marks.iter().filter_map(|(role, mark)| fault(role, mark)).collect();
    if exercise.solution.is_none() {
        let missing = Diagnostic::kernel(format!("`{name}` has no solution"));
        faults.push(missing.hint(format!("write one as solutions/{name}.cl")));
    }
    faults
}

fn fault(role: &Role, mark: &Mark) -> Option<Diagnostic> {
    let file = &mark.file;
    let explained = |what: &str| mark.reason().map(|reason| reason.clone().about(format!("{file} {what}")));
    match (role, mark.failed) {
        (Role::Given, None) => Some(
            Diagnostic::kernel(format!("{file} passes as it is given"))
                .hint("leave the student a gap or a fault, or `require` a budget that it does not meet"),
        ),
        (Role::Wrong(_), None) => Some(
            Diagnostic::kernel(format!("{file} is a wrong answer, but passes"))
                .hint("catch it with a stricter `expect`, a `vary` of the size, or a `require`"),
        ),
        (Role::Wrong(_), Some(Criterion::Build)) => explained("never runs, and so shows nothing"),
        (Role::Solution, Some(_)) => explained("fails"),
        (Role::Given | Role::Wrong(_), Some(_)) | (Role::Solution, None) => None,
    }
}

impl Course {
    /// The exercises of these names, or all if there is none.
    pub fn pick(&self, names: &[String]) -> Result<Vec<&Exercise>> {
        let known = || self.exercises.iter().map(|exercise| exercise.name.as_str());
        if let Some(name) = names.iter().find(|name| known().all(|own| own != *name)) {
            return Err(Diagnostic::input(format!("there is no exercise `{name}`")).suggest(name, known()));
        }
        Ok(self.exercises.iter().filter(|own| names.is_empty() || names.contains(&own.name)).collect())
    }

    /// `report` gets each exercise in order, as soon as all its answers are marked.
    pub fn check<'a>(
        &self,
        exercises: &[&'a Exercise],
        settings: &Settings,
        mut report: impl FnMut(CheckedExercise<'a>),
    ) -> Result<()> {
        let (mut submissions, mut roles) = (Vec::new(), Vec::new());
        for &exercise in exercises {
            for (role, answer) in self.answers(exercise)? {
                submissions.push(Submission { task: exercise.task.clone(), answer: Answer::Text(answer) });
                roles.push((exercise, role));
            }
        }
        let (mut roles, mut marks) = (roles.into_iter().peekable(), Vec::new());
        session::mark_all(&submissions, settings, |mark| {
            let Some((exercise, role)) = roles.next() else { return };
            marks.push((role, mark));
            if roles.peek().is_none_or(|(next, _)| next.name != exercise.name) {
                let faults = faults(exercise, &marks);
                report(CheckedExercise { exercise, marks: std::mem::take(&mut marks), faults });
            }
        })
    }

    fn answers(&self, exercise: &Exercise) -> Result<Vec<(Role, Arc<SourceFile>)>> {
        let mut answers = vec![(Role::Given, exercise.task.clone())];
        answers.extend(exercise.solution.clone().map(|solution| (Role::Solution, solution)));
        for stem in self.home.kernels(WRONG) {
            if self.owner(&stem).is_some_and(|owner| owner.name == exercise.name) {
                let why = stem[exercise.name.len()..].trim_start_matches('.').to_owned();
                answers.extend(
                    self.home.read(&format!("{WRONG}/{stem}.cl"))?.map(|own| (Role::Wrong(why), own)),
                );
            }
        }
        Ok(answers)
    }

    /// The exercise of the wrong answer `NAME.WHY`. A NAME may have dots of its own.
    fn owner(&self, stem: &str) -> Option<&Exercise> {
        let fits = |exercise: &&Exercise| format!("{stem}.").starts_with(&format!("{}.", exercise.name));
        self.exercises.iter().filter(fits).max_by_key(|exercise| exercise.name.len())
    }

    /// Warnings of files that look like part of the course, and are not.
    pub fn strays(&self) -> Vec<Diagnostic> {
        let warning = |file: String, what: &str| {
            Diagnostic::warning(format!("{} {what}, and is not checked", self.home.path(&file).display()))
        };
        let mut strays = Vec::new();
        for name in self.home.kernels("") {
            if self.exercises.iter().all(|exercise| exercise.name != name) {
                let stray = warning(format!("{name}.cl"), "is not in the course");
                strays.push(stray.hint(format!("add it to `exercises` in {INDEX}")));
            }
        }
        for stem in self.home.kernels(WRONG).iter().filter(|stem| self.owner(stem).is_none()) {
            let stray = warning(format!("{WRONG}/{stem}.cl"), "belongs to no exercise");
            strays.push(stray.hint("call it NAME.WHY.cl, where NAME is its exercise"));
        }
        strays
    }
}
