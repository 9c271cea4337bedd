//! A student's progress, and the check of a course, as text.

use super::look::{self, Look};
use super::{marks, table};
use crate::course::{AnswerState, CheckedExercise, Role, StudentFolder};
use crate::results::Mark;
use crate::text::human;

pub fn progress(folder: &StudentFolder) -> String {
    let (course, states) = (&folder.course, folder.states());
    let rows = course.exercises.iter().zip(&states).map(|(exercise, state)| {
        vec![
            state.sign().to_owned(),
            folder.file(exercise).display().to_string(),
            exercise.text.title.clone(),
        ]
    });
    let lines = table::align(&rows.collect::<Vec<_>>(), &[]).join("\n");
    let solved = states.iter().filter(|&&state| state == AnswerState::Solved).count();
    human::printable(&format!("{lines}\n\n{}: {solved} of {} solved\n", course.title, states.len()))
        .into_owned()
}

/// A line for the exercise, and one for each of its answers.
pub fn checked(checked: &CheckedExercise, look: Look) -> String {
    let ending = if checked.faults.is_empty() { "ok    " } else { "FAILED" };
    let rows: Vec<_> = checked.marks.iter().map(|(role, mark)| answer(role, mark)).collect();
    let mut text = human::printable(&format!("{ending}  {}\n", checked.exercise.name)).into_owned();
    for line in table::align(&rows, &[]) {
        text += &look::cut(&format!("          {line}"), look.columns.unwrap_or(usize::MAX));
        text += "\n";
    }
    text
}

fn answer(role: &Role, mark: &Mark) -> Vec<String> {
    let name = match role {
        Role::Wrong(why) if !why.is_empty() => format!("wrong: {why}"),
        _ => role.word().to_owned(),
    };
    let (result, detail) = match mark.failed {
        Some(criterion) => (format!("fails: {}", criterion.word().replace('_', " ")), marks::reason(mark)),
        None => ("passes".to_owned(), human::join(&mark.budgets, "; ")),
    };
    vec![name, result, detail]
}

pub fn tally(checked: &[CheckedExercise]) -> String {
    let failed = checked.iter().filter(|exercise| !exercise.faults.is_empty()).count();
    let answers = checked.iter().map(|exercise| exercise.marks.len()).sum();
    format!("\n{} ok, {failed} failed; {} marked\n", checked.len() - failed, human::plural(answers, "answer"))
}
