//! Puts a worker's errors into the user's terms.

use super::{VariantError, overruns};
use crate::build::Program;
use crate::device::protocol::{DriverError, Feature, Launch, Meaning, Phase};
use crate::device::{ExitCause, WorkerError, WorkerExit};
use crate::diagnostic::{Blame, Diagnostic};
use crate::plan::{Misfit, Pass};
use crate::results::Status;
use crate::text::human;

/// Why a pass was launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Setup,
    Verifying,
    Timing,
    /// By a simulator or a checker of this name.
    Under(&'static str),
}

impl Occasion {
    /// Follows "the kernel crashed".
    fn phrase(self) -> String {
        match self {
            Self::Setup => " in the setup".into(),
            Self::Verifying => String::new(),
            Self::Timing => " while it was being timed".into(),
            Self::Under(name) => format!(" under {name}"),
        }
    }
}

impl VariantError {
    pub fn of_build(error: WorkerError) -> Self {
        match error {
            WorkerError::Cancelled => Self::Cancelled,
            WorkerError::Driver(DriverError::Machine(fault), _) => {
                Self::failed(Status::BuildError, Diagnostic::machine(&fault))
            }
            WorkerError::Driver(error, _) => {
                let message = format!("the device cannot be used: {error}");
                Self::failed(Status::BuildError, Diagnostic::device(message).hint("run `clplay doctor`"))
            }
            WorkerError::Died(exit) => {
                let hint = match exit.cause {
                    ExitCause::Timeout(_) => "simplify the code, or raise --build-timeout",
                    _ => "this is a bug in the driver; undo the last edit, or try another device",
                };
                let what = format!("while building, the compiler {}", exit.cause.describe());
                Self::of_exit(&exit, Diagnostic::kernel(with_reason(what, &exit)).hint(hint))
            }
        }
    }

    pub fn of_launch(error: WorkerError, pass: &Pass, program: &Program, occasion: Occasion) -> Self {
        let position = error.position().launch;
        let launch =
            || pass.unroll().into_iter().nth(position).unwrap_or_else(|| pass.first_launch().clone());
        match error {
            WorkerError::Cancelled => Self::Cancelled,
            WorkerError::Driver(error, _) => refused(&error, pass, &launch(), program),
            WorkerError::Died(exit) => match exit.stray {
                Some(stray) if stray.buffer < pass.buffers.len() => {
                    Self::failed(Status::OutOfBounds, overruns::describe(&stray, pass, program))
                }
                _ => {
                    let kernel = launch().kernel;
                    Self::of_exit(
                        &exit,
                        died(&exit, &kernel, occasion).at(program.kernel_location(&kernel).as_ref()),
                    )
                }
            },
        }
    }

    fn of_exit(exit: &WorkerExit, diagnostic: Diagnostic) -> Self {
        match exit.cause {
            ExitCause::Killed => {
                Self::Interrupted(diagnostic.hint("use smaller buffers, or close other programs"))
            }
            ExitCause::Timeout(_) => Self::failed(Status::Timeout, diagnostic),
            _ => Self::failed(Status::Crash, diagnostic),
        }
    }
}

fn with_reason(what: String, exit: &WorkerExit) -> String {
    match exit.driver_message() {
        Some(reason) => format!("{what}: {reason}"),
        None => what,
    }
}

const CRASH_CAUSES: &str = "the usual causes are a wild pointer or index, a huge private array, recursion, \
    or a barrier that only part of a group reaches";

fn died(exit: &WorkerExit, kernel: &str, occasion: Occasion) -> Diagnostic {
    let (cause, when) = (exit.cause.describe(), occasion.phrase());
    let (what, hint) = match (exit.phase, exit.cause.is_timeout()) {
        (Phase::Running(_), true) => (
            format!("`{kernel}` timed out{when}: it {cause}"),
            "look for a loop that never ends, or that waits for another work-item; if the kernel is only slow, raise --timeout",
        ),
        (_, true) => (
            format!("while preparing `{kernel}`{when}, the driver {cause}"),
            "raise --build-timeout, or try another device",
        ),
        (Phase::Preparing, false) => {
            (format!("while moving the data of `{kernel}`{when}, the worker {cause}"), CRASH_CAUSES)
        }
        (_, false) => (format!("`{kernel}` {cause}{when}"), CRASH_CAUSES),
    };
    Diagnostic::kernel(with_reason(what, exit)).hint(hint)
}

/// The launch errors that planning cannot foresee.
fn refused(error: &DriverError, pass: &Pass, launch: &Launch, program: &Program) -> VariantError {
    let (device, kernel) = (&program.device.name, &launch.kernel);
    let local = launch.local.as_ref().map_or("auto".to_owned(), |local| human::join(local, "×"));
    let range = format!("global size {} and local size {local}", human::join(&launch.global, "×"));
    let at_kernel = |blame: Blame, message: String, hint: &str| {
        Diagnostic::error(blame, message).hint(hint).at(program.kernel_location(kernel).as_ref())
    };
    match error {
        DriverError::Machine(fault) => VariantError::failed(Status::LaunchError, Diagnostic::machine(fault)),
        DriverError::Halted(halt) => VariantError::of_halt(halt, pass),
        DriverError::Misaligned { buffer, offset, alignment } => {
            let (name, size) = (&pass.buffers[*buffer].name, pass.buffers[*buffer].ty.size());
            let message = format!(
                "`{kernel}` is given {name} + {}, but on {device} a pointer must be a multiple of {alignment} bytes into its buffer",
                offset / size
            );
            let hint = "round the offset, or pass the whole buffer and add the offset in the kernel";
            VariantError::unfit(at_kernel(Blame::Device, message, hint), Misfit::Device)
        }
        // Planning has seen to this wherever it knew the sizes.
        DriverError::Call { meaning: Meaning::LaunchRefused, .. } if launch.uneven_side().is_some() => {
            let message = format!("`{kernel}` comes to {range}, which does not divide it");
            let partial = if program.device.supports(Feature::NonUniformGroups) {
                "for a partial last group, state `options -cl-std=CL2.0` instead".to_owned()
            } else {
                format!("{device} has no non-uniform work-groups")
            };
            let hint = format!(
                "write `global round_up(…, LOCAL)`, and guard the kernel with `if (i < n)`; {partial}"
            );
            VariantError::unfit(at_kernel(Blame::Input, message, &hint), Misfit::Sizes)
        }
        DriverError::Call { meaning: Meaning::UnsupportedImage, .. } => {
            let message = format!("{device} does not support the format of one of the images");
            let hint = "every device has rgba8, rgba32f and the other rgba formats";
            VariantError::unfit(at_kernel(Blame::Device, message, hint), Misfit::Device)
        }
        DriverError::Call { meaning: Meaning::OutOfMemory, .. } | DriverError::OutOfMemory(_) => {
            let size = human::bytes(pass.size() as u64);
            let message = format!("{device} ran out of memory for {size} of buffers ({error})");
            let hint = "use smaller sizes, or close other programs that use the device";
            VariantError::unfit(at_kernel(Blame::Input, message, hint), Misfit::Device)
        }
        DriverError::Call { meaning: Meaning::LaunchRefused, code, .. } => {
            let message = format!("{device} refuses to launch `{kernel}` with {range} ({code})");
            let hint = "try a smaller local size: the kernel may need more registers or local memory than a group can have";
            VariantError::unfit(at_kernel(Blame::Input, message, hint), Misfit::Device)
        }
        DriverError::Call { meaning: Meaning::KernelFaulted, code, .. } => {
            let message = format!("`{kernel}` faulted on {device} with {range} ({code})");
            let hint = "this usually means an access far outside a buffer";
            VariantError::failed(Status::Crash, at_kernel(Blame::Kernel, message, hint))
        }
        _ => {
            let message = format!("{device} cannot run `{kernel}` with {range}: {error}");
            VariantError::failed(Status::LaunchError, at_kernel(Blame::Device, message, "try another device"))
        }
    }
}
