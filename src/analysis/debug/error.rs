//! Why a question has no answer.

use crate::analysis::trace::TraceError;
use crate::build::first_error;
use crate::device::WorkerError;
use crate::device::protocol::DriverError;
use crate::diagnostic::Diagnostic;

const TRY_ELSEWHERE: &str = "try another device";

/// The first error of the compiler's, if the copy has not built.
pub fn compiler_words(error: &TraceError) -> Option<&str> {
    let TraceError::Worker(WorkerError::Driver(DriverError::Build { log, .. }, _)) = error else {
        return None;
    };
    Some(first_error(log))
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
        TraceError::Worker(WorkerError::Driver(DriverError::Machine(fault), _)) => {
            failure(&fault.to_string(), &fault.fix())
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
        TraceError::Miscompiled => failure("this driver miscompiles its copy of the program", TRY_ELSEWHERE),
        TraceError::TooLarge => failure("it would take too much memory", "use smaller groups"),
        _ => failure("it went outside its buffers", "look for the cause with `clplay check`"),
    }
}
