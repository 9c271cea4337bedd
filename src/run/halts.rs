//! Says why a pass's steps have stopped early.

use super::VariantError;
use crate::data::label_lane;
use crate::device::protocol::{Allowed, Halt, HaltCause};
use crate::diagnostic::Diagnostic;
use crate::host::limits;
use crate::lang::expr::{Literal, TermError};
use crate::plan::Pass;
use crate::results::Status;
use crate::text::human;

pub fn describe(Halt { place, cause }: &Halt, pass: &Pass) -> Diagnostic {
    let at = &pass.places[*place];
    let text = at.spelling();
    let (message, hint) = match cause {
        HaltCause::NeverMet(rounds) => (
            format!("`{text}` is still false after {}", human::plural(*rounds, "round")),
            "make sure that each round gets closer and resets what it tests; if it only needs longer, raise the count"
                .to_owned(),
        ),
        HaltCause::TooLong => (
            format!("this loop has not ended within the limit of {} launches", limits::LAUNCHES),
            "make sure that it ends; if it only needs longer, loop inside the kernel".to_owned(),
        ),
        HaltCause::TooManyValues => {
            let error = at.error(format!("the steps have worked out more than the limit of {} values", limits::DEFERRED_VALUES));
            return error.hint("repeat less often, or let the kernels read the buffers");
        }
        &HaltCause::NoValue(TermError::Unwritten { buffer, lane }) => {
            let buffer = &pass.buffers[buffer];
            let label = label_lane(&buffer.name, &buffer.ty, &buffer.shape, lane);
            (
                format!("{label} is read here before any step has written it"),
                format!("write it first, as with `fill {} = 0`", buffer.name),
            )
        }
        HaltCause::NoValue(TermError::OutOfRange { buffer, index: Literal(index) }) => {
            let buffer = &pass.buffers[*buffer];
            let size = human::extent(&buffer.shape);
            (
                format!("in `{text}`, the index {index} is out of range for {}[{size}]", buffer.name),
                "guard it with `?:`, or clamp it with min and max".to_owned(),
            )
        }
        HaltCause::NoValue(TermError::Arithmetic(cause)) => {
            (format!("`{text}` has no value at this step: {cause}"), "guard it with `?:`".to_owned())
        }
        HaltCause::NotAllowed(Literal(value), allowed) => {
            let wanted = match allowed {
                Allowed::Whole { least, most } => format!("must be a whole number from {least} to {most}"),
                Allowed::Of(scalar) => format!("must fit {}", human::with_article(scalar.name())),
            };
            (
                format!("`{text}` comes to {value} at this step, but {wanted}"),
                "look at the step that writes it, or convert or clamp it here".to_owned(),
            )
        }
    };
    Diagnostic::kernel(message).at(at).hint(hint)
}

impl VariantError {
    pub fn of_halt(halt: &Halt, pass: &Pass) -> Self {
        let status =
            if halt.cause == HaltCause::TooManyValues { Status::LaunchError } else { Status::Mismatch };
        Self::failed(status, describe(halt, pass))
    }
}
