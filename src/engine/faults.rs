//! Why a variant has no result, in the user's terms.

use super::Status;
use crate::compiler::Program;
use crate::diagnostic::{Blame, Diagnostic};
use crate::human;
use crate::plan::{Obstacle, Pass};
use crate::protocol::{Access, Overrun, Phase, Refusal};
use crate::supervisor::{Death, Fault};

#[derive(Clone, Debug)]
pub enum Failure {
    Cancelled,
    /// Someone else killed the worker, so it is worth trying again.
    Interrupted(Box<Diagnostic>),
    Failed(Status, Vec<Diagnostic>),
    /// The device cannot run this configuration. In a sweep it is skipped.
    Unfit(Status, Box<Diagnostic>, Obstacle),
}

impl Failure {
    pub fn new(status: Status, diagnostic: Diagnostic) -> Self {
        Self::Failed(status, vec![diagnostic])
    }

    /// A directive or a data file is wrong.
    pub fn invalid(diagnostic: Diagnostic) -> Self {
        Self::new(Status::LaunchError, diagnostic)
    }

    pub fn unfit(diagnostic: Diagnostic) -> Self {
        Self::blocked(diagnostic, Obstacle::Device)
    }

    pub fn blocked(diagnostic: Diagnostic, obstacle: Obstacle) -> Self {
        Self::Unfit(
            if diagnostic.blame == Blame::Device { Status::Unsupported } else { Status::LaunchError },
            Box::new(diagnostic),
            obstacle,
        )
    }

    fn of_death(death: &Death, message: String, hint: &str) -> (Status, Diagnostic) {
        let said = death
            .last_words()
            .filter(|_| death.timeout.is_none() && death.signal() != Some(libc::SIGSEGV))
            .map(|words| format!(": {words}"));
        (
            if death.timeout.is_some() { Status::Timeout } else { Status::Crash },
            Diagnostic::kernel(message + &said.unwrap_or_default()).hint(hint),
        )
    }

    pub fn of_build(fault: Fault) -> Self {
        match fault {
            Fault::Cancelled => Self::Cancelled,
            Fault::Refused(refusal, _) => Self::new(
                Status::BuildError,
                Diagnostic::device(format!("the device cannot be used: {}", describe(&refusal)))
                    .hint("run `clplay doctor`"),
            ),
            Fault::Died(death) => {
                let hint = if death.timeout.is_some() {
                    "simplify the code, or raise --build-timeout"
                } else {
                    "this is a bug in the driver; undo the last edit, or try another device"
                };
                let (status, diagnostic) =
                    Self::of_death(&death, format!("while building, the compiler {}", death.cause()), hint);
                if death.is_from_outside() {
                    Self::Interrupted(Box::new(diagnostic))
                } else {
                    Self::new(status, diagnostic)
                }
            }
        }
    }

    /// `when` is empty for the verified launch, or else like " while it was being timed".
    pub fn of_launch(fault: Fault, pass: &Pass, program: &Program, when: &str) -> Self {
        let kernel_at =
            |step: usize| pass.steps.get(step).or(pass.steps.first()).map_or("", |step| step.kernel.as_str());
        match fault {
            Fault::Cancelled => Self::Cancelled,
            Fault::Refused(refusal, (_, step)) => {
                refused(&refusal, pass, step, program).map_location(program, kernel_at(step))
            }
            Fault::Died(death) => {
                let kernel = kernel_at(death.position.1);
                if let Some(stray) = death.stray.filter(|stray| stray.buffer < pass.buffers.len()) {
                    return Self::new(Status::OutOfBounds, overrun(&stray, pass, program));
                }
                let (message, hint) = match (death.phase, death.timeout) {
                    (Phase::Preparing, Some(_)) => (
                        format!("while preparing `{kernel}`, the driver {}", death.cause()),
                        "raise --build-timeout, or try another device",
                    ),
                    (_, Some(_)) => (
                        format!("`{kernel}` timed out{when}: it {}", death.cause()),
                        "look for a loop that never ends; if the kernel is only slow, raise --timeout",
                    ),
                    (Phase::Preparing, None) => (
                        format!("while launching `{kernel}`{when}, the driver {}", death.cause()),
                        CRASH_CAUSES,
                    ),
                    (Phase::Running(_), None) => {
                        (format!("`{kernel}` {}{when}", death.cause()), CRASH_CAUSES)
                    }
                };
                let (status, diagnostic) = Self::of_death(&death, message, hint);
                let diagnostic = diagnostic.at(program.kernel_location(kernel).as_ref());
                if death.is_from_outside() {
                    Self::Interrupted(Box::new(
                        diagnostic.hint("use smaller buffers, or close other programs"),
                    ))
                } else {
                    Self::new(status, diagnostic)
                }
            }
        }
    }

    fn map_location(self, program: &Program, kernel: &str) -> Self {
        let at = program.kernel_location(kernel);
        match self {
            Self::Unfit(status, diagnostic, obstacle) => {
                Self::Unfit(status, Box::new(diagnostic.at(at.as_ref())), obstacle)
            }
            Self::Failed(status, diagnostics) => Self::Failed(
                status,
                diagnostics.into_iter().map(|diagnostic| diagnostic.at(at.as_ref())).collect(),
            ),
            other => other,
        }
    }
}

const CRASH_CAUSES: &str = "the usual causes are a wild pointer or index, a huge private array, recursion, or a barrier that only part of a group reaches; `clplay check` finds most of them";

fn describe(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Call { function, name, .. } => format!("{function} failed with {name}"),
        Refusal::System(cause) => cause.clone(),
        _ => "OpenCL is no longer available".into(),
    }
}

/// The launch errors that planning cannot foresee.
fn refused(refusal: &Refusal, pass: &Pass, step: usize, program: &Program) -> Failure {
    let device = &program.device.name;
    let (kernel, range) = pass.steps.get(step).map_or(("", String::new()), |step| {
        let local = step.local.as_ref().map_or("auto".to_owned(), |local| human::join(local, "×"));
        (&step.kernel, format!("global size {} and local size {local}", human::join(&step.global, "×")))
    });
    let (function, name) = if let Refusal::Call { function, name, .. } = refusal {
        (function.as_str(), name.as_str())
    } else {
        ("", "")
    };
    let is_allocation = name.contains("ALLOCATION")
        || name.contains("HOST_MEMORY")
        || name.contains("BUFFER_SIZE")
        || function.starts_with("clCreate") && name.contains("RESOURCES");
    match function {
        _ if name.contains("IMAGE_FORMAT") => Failure::unfit(Diagnostic::device(format!("{device} does not support the format of one of the images")).hint("every device has rgba8, rgba32f and the other rgba formats")),
        _ if is_allocation || describe(refusal).contains("allocate memory") => {
            Failure::unfit(Diagnostic::input(format!("{device} ran out of memory for {} of buffers ({})", human::bytes(pass.size() as u64), describe(refusal))).hint("use smaller sizes, or close other programs that use the device"))
        }
        "clEnqueueNDRangeKernel" => Failure::unfit(Diagnostic::input(format!("{device} refuses to launch `{kernel}` with {range} ({name})")).hint("try a smaller local size: the kernel may need more registers or local memory than a group can have")),
        "clWaitForEvents" | "clFinish" | "the kernel" | "clEnqueueReadBuffer" => {
            Failure::new(Status::Crash, Diagnostic::kernel(format!("`{kernel}` faulted on {device} with {range} ({name})")).hint("this usually means an access far outside a buffer; `clplay check`, or a CPU device, tells where"))
        }
        _ => Failure::new(Status::LaunchError, Diagnostic::device(format!("{device} cannot run `{kernel}` with {range}: {}", describe(refusal))).hint("try another device")),
    }
}

/// "wrote out[60], but out has 60 elements".
pub fn overrun(stray: &Overrun, pass: &Pass, program: &Program) -> Diagnostic {
    let buffer = &pass.buffers[stray.buffer];
    let (name, index) = (&buffer.name, stray.nearest.div_euclid(buffer.ty.size() as i64));
    let verb = match stray.access {
        Access::Write => "wrote",
        Access::Read => "read",
        Access::Unknown => "accessed",
    };
    let users: Vec<_> = pass
        .steps
        .iter()
        .filter(|step| step.arguments.contains(&crate::protocol::Argument::Buffer(stray.buffer)))
        .collect();
    let step = users.first().copied().unwrap_or(&pass.steps[0]);
    let who = if users.iter().all(|other| other.kernel == step.kernel) {
        format!("`{}`", step.kernel)
    } else {
        "a step".to_owned()
    };
    let items = step.global.iter().product::<usize>();
    let hint = match index {
        ..0 => {
            "the first work-item has no element before it; clamp the index with max(i - 1, 0), or guard it"
                .to_owned()
        }
        _ if items > buffer.len() => {
            format!("there are {items} work-items; guard the access with `if (i < n)`, or make {name} longer")
        }
        _ => format!("the last index is {}; check the bounds, or make {name} longer", buffer.len() - 1),
    };
    let mut diagnostic = Diagnostic::kernel(format!(
        "{who} {verb} {name}[{index}], but {name} has {}",
        human::plural(buffer.len(), "element")
    ))
    .hint(hint + ". `clplay check` names the line");
    if buffer.is_length_guessed && index >= 0 {
        diagnostic = Diagnostic { blame: Blame::Input, ..diagnostic }.hint(format!("the length was a guess, and no length within reason fits the other guesses; state it with `//@ arg {name}[LENGTH]`, and the scalars too"));
    }
    diagnostic.at(program.kernel_location(&step.kernel).as_ref())
}
