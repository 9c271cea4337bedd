//! Why a question has no answer.

use crate::analysis::trace::TraceError;
use crate::device::WorkerError;
use crate::device::protocol::DriverError;
use crate::diagnostic::Diagnostic;

const TRY_ELSEWHERE: &str = "try another device";

/// The first error of the compiler's, if the copy has not built.
pub fn compiler_words(error: &TraceError) -> Option<&str> {
    let TraceError::Worker(WorkerError::Driver(DriverError::Build { log, .. }, _)) = error else {
        return None;
    };
    let first = log.lines().find_map(|line| line.split_once("error: ")).map(|(_, words)| words);
    // PoCL puts the place after the word, and others before it.
    Some(first.map_or("the compiler gives no reason", without_place))
}

fn without_place(mut words: &str) -> &str {
    while let Some((place, rest)) = words.split_once(": ")
        && place.ends_with(|last: char| last.is_ascii_digit() || last == '>')
        && place.contains(':')
    {
        words = rest;
    }
    words.trim()
}

pub fn explain(error: TraceError) -> Diagnostic {
    let failure = |reason: &str, hint: &str| Diagnostic::device(format!("no replay, as {reason}")).hint(hint);
    if let Some(words) = compiler_words(&error) {
        return failure("its copy of the program does not build", TRY_ELSEWHERE).aside(words);
    }
    match error {
        TraceError::Unreadable(at) => {
            failure("clplay cannot read all of the kernel", "write this part in plain OpenCL C")
                .at(at.as_ref())
        }
        TraceError::Tangled(at) => {
            failure("this jump crosses a barrier", "write it with loops and `if`s").at(&at)
        }
        TraceError::Worker(WorkerError::Driver(error, _)) => {
            failure(&format!("its copy of the program cannot run: {error}"), "use smaller buffers or groups")
        }
        TraceError::Worker(WorkerError::Died(exit)) => {
            let is_slow = exit.cause.is_timeout();
            let hint = if is_slow { "use a smaller range, or raise --timeout" } else { TRY_ELSEWHERE };
            failure(&format!("its copy of the program {}", exit.cause.describe()), hint)
        }
        TraceError::Worker(WorkerError::Cancelled) => failure("it was cancelled", "ask again"),
        TraceError::TooLarge => failure("it would take too much memory", "use smaller groups"),
        _ => failure("it went outside its buffers", "look for the cause with `clplay check`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_compilers_words_come_without_their_place() {
        for log in [
            "error: /tmp/a.cl:3:9: no member named 'q': 1",
            "error: /tmp/a.cl:3:9 <Spelling=/tmp/a.cl:7:1>: no member named 'q': 1",
            "Compilation started\n1:3:9: error: no member named 'q': 1\nfailed",
        ] {
            let error = WorkerError::from(DriverError::Build { code: String::new(), log: log.into() }).into();
            assert_eq!(compiler_words(&error), Some("no member named 'q': 1"));
        }
    }
}
