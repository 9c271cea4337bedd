//! The marks of `clplay mark` for people.

use crate::results::{Criterion, Mark};
use crate::text::human;

/// Why it has failed, in one line and with its place. Empty if it has passed.
pub fn reason(mark: &Mark) -> String {
    let Some(error) = mark.reason() else { return String::new() };
    let place = error.location.as_ref().map(|at| match *at.file == *mark.file {
        true => format!("line {}: ", at.line),
        false => format!("{}:{}: ", at.file, at.line),
    });
    place.unwrap_or_default() + error.message.lines().next().unwrap_or_default()
}

pub fn line(mark: &Mark) -> String {
    let line = match mark.failed {
        None => format!("passed    {}", mark.file),
        Some(Criterion::Task) => format!("unmarked  {}", mark.file),
        Some(_) => format!("FAILED    {}  ({})", mark.file, reason(mark)),
    };
    human::printable(&line).replace('\n', " ") + "\n"
}

pub fn tally(marks: &[Mark]) -> String {
    let count = |failed| marks.iter().filter(|mark| mark.failed == failed).count();
    let (passed, unmarked) = (count(None), count(Some(Criterion::Task)));
    let rest = if unmarked > 0 { format!(", {unmarked} unmarked") } else { String::new() };
    format!("\n{passed} passed, {} failed{rest}\n", marks.len() - passed - unmarked)
}
