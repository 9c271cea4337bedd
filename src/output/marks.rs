//! The marks of `clplay mark` for people.

use crate::results::{Criterion, Mark};
use crate::text::human;

/// Why it has failed, in one line and with its place. Empty if it has passed.
pub fn reason(mark: &Mark) -> String {
    place(mark) + mark.reason().and_then(|error| error.message.lines().next()).unwrap_or_default()
}

/// What goes before the reason, such as `line 7: `.
pub fn place(mark: &Mark) -> String {
    match mark.reason().and_then(|error| error.location.as_ref()) {
        Some(at) if *at.file == *mark.file => format!("line {}: ", at.line),
        Some(at) => format!("{}:{}: ", at.file, at.line),
        None => String::new(),
    }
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
