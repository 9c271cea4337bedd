//! Why a variant has no result, in the user's terms.

use std::collections::HashSet;

use super::Status;
use crate::build::Program;
use crate::device::protocol::{Access, Argument, DriverError, Overrun, Phase, Step};
use crate::device::supervisor::{WorkerError, WorkerExit};
use crate::diagnostic::{Blame, Diagnostic};
use crate::plan::{Obstacle, Pass};
use crate::text::human;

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
        let status =
            if diagnostic.blame == Blame::Device { Status::Unsupported } else { Status::LaunchError };
        Self::Unfit(status, Box::new(diagnostic), obstacle)
    }

    fn of_death(death: &WorkerExit, mut diagnostic: Diagnostic) -> Self {
        if let Some(words) = death.last_words() {
            diagnostic.message += &format!(": {words}");
        }
        if death.is_from_outside() {
            return Self::Interrupted(Box::new(
                diagnostic.hint("use smaller buffers, or close other programs"),
            ));
        }
        Self::new(if death.timeout.is_some() { Status::Timeout } else { Status::Crash }, diagnostic)
    }

    pub fn of_build(fault: WorkerError) -> Self {
        match fault {
            WorkerError::Cancelled => Self::Cancelled,
            WorkerError::Refused(refusal, _) => {
                let message = format!("the device cannot be used: {}", describe(&refusal));
                Self::new(Status::BuildError, Diagnostic::device(message).hint("run `clplay doctor`"))
            }
            WorkerError::Died(death) => {
                let hint = match death.timeout {
                    Some(_) => "simplify the code, or raise --build-timeout",
                    None => "this is a bug in the driver; undo the last edit, or try another device",
                };
                let message = format!("while building, the compiler {}", death.cause());
                Self::of_death(&death, Diagnostic::kernel(message).hint(hint))
            }
        }
    }

    /// `when` is empty for the verified launch, or else like " while it was being timed".
    pub fn of_launch(fault: WorkerError, pass: &Pass, program: &Program, when: &str) -> Self {
        let step_at = |position: usize| pass.steps.get(position).unwrap_or(&pass.steps[0]);
        match fault {
            WorkerError::Cancelled => Self::Cancelled,
            WorkerError::Refused(refusal, (_, step)) => refused(&refusal, pass, step_at(step), program),
            WorkerError::Died(death) => {
                if let Some(stray) = death.stray.filter(|stray| stray.buffer < pass.buffers.len()) {
                    return Self::new(Status::OutOfBounds, overrun(&stray, pass, program));
                }
                let kernel = &step_at(death.position.1).kernel;
                Self::of_death(
                    &death,
                    died(&death, kernel, when).at(program.kernel_location(kernel).as_ref()),
                )
            }
        }
    }
}

const CRASH_CAUSES: &str = "the usual causes are a wild pointer or index, a huge private array, recursion, \
    or a barrier that only part of a group reaches; `clplay check` finds most of them";

fn died(death: &WorkerExit, kernel: &str, when: &str) -> Diagnostic {
    let cause = death.cause();
    let (message, hint) = match (death.phase, death.timeout) {
        (Phase::Running(_), Some(_)) => (
            format!("`{kernel}` timed out{when}: it {cause}"),
            "look for a loop that never ends; if the kernel is only slow, raise --timeout",
        ),
        (_, Some(_)) => (
            format!("while preparing `{kernel}`{when}, the driver {cause}"),
            "raise --build-timeout, or try another device",
        ),
        (Phase::Preparing, None) => {
            (format!("while moving the data of `{kernel}`{when}, the worker {cause}"), CRASH_CAUSES)
        }
        (_, None) => (format!("`{kernel}` {cause}{when}"), CRASH_CAUSES),
    };
    Diagnostic::kernel(message).hint(hint)
}

fn describe(refusal: &DriverError) -> String {
    match refusal {
        DriverError::Call { function, name, .. } => format!("{function} failed with {name}"),
        DriverError::System(cause) => cause.clone(),
        _ => "OpenCL is no longer available".into(),
    }
}

fn is_lack_of_memory(refusal: &DriverError) -> bool {
    match refusal {
        DriverError::Call { function, name, .. } => {
            ["ALLOCATION", "HOST_MEMORY", "BUFFER_SIZE"].iter().any(|words| name.contains(words))
                || (function.starts_with("clCreate") && name.contains("RESOURCES"))
        }
        DriverError::System(cause) => cause.contains("allocate memory"),
        _ => false,
    }
}

/// The launch errors that planning cannot foresee.
fn refused(refusal: &DriverError, pass: &Pass, step: &Step, program: &Program) -> Failure {
    let (device, kernel, cause) = (&program.device.name, &step.kernel, describe(refusal));
    let local = step.local.as_ref().map_or("auto".to_owned(), |local| human::join(local, "×"));
    let range = format!("global size {} and local size {local}", human::join(&step.global, "×"));
    let (function, name) = match refusal {
        DriverError::Call { function, name, .. } => (function.as_str(), name.as_str()),
        _ => ("", ""),
    };
    let error = |blame: Blame, message: String, hint: &str| {
        Diagnostic::error(blame, message).hint(hint).at(program.kernel_location(kernel).as_ref())
    };
    match function {
        _ if name.contains("IMAGE_FORMAT") => {
            let message = format!("{device} does not support the format of one of the images");
            Failure::unfit(error(
                Blame::Device,
                message,
                "every device has rgba8, rgba32f and the other rgba formats",
            ))
        }
        _ if is_lack_of_memory(refusal) => {
            let size = human::bytes(pass.size() as u64);
            let message = format!("{device} ran out of memory for {size} of buffers ({cause})");
            Failure::unfit(error(
                Blame::Input,
                message,
                "use smaller sizes, or close other programs that use the device",
            ))
        }
        "clEnqueueNDRangeKernel" => {
            let message = format!("{device} refuses to launch `{kernel}` with {range} ({name})");
            let hint = "try a smaller local size: the kernel may need more registers or local memory than a group can have";
            Failure::unfit(error(Blame::Input, message, hint))
        }
        "clWaitForEvents" | "clFinish" | "the kernel" | "clEnqueueReadBuffer" => {
            let message = format!("`{kernel}` faulted on {device} with {range} ({name})");
            let hint = "this usually means an access far outside a buffer; `clplay check`, or a CPU device, tells where";
            Failure::new(Status::Crash, error(Blame::Kernel, message, hint))
        }
        _ => {
            let message = format!("{device} cannot run `{kernel}` with {range}: {cause}");
            Failure::new(Status::LaunchError, error(Blame::Device, message, "try another device"))
        }
    }
}

/// The steps that may have made a stray access, one for each kernel, and never none.
pub fn suspects<'a>(stray: &Overrun, pass: &'a Pass, program: &Program) -> Vec<&'a Step> {
    let position =
        |step: &Step| step.arguments.iter().position(|given| *given == Argument::Buffer(stray.buffer));
    let does_so = |step: &Step| {
        let param = program.outline.function(&step.kernel)?.params.get(position(step)?)?;
        let usage = program.usage(&step.kernel).param(&param.name);
        Some(usage.atomic || if stray.access == Access::Write { usage.written } else { usage.read })
    };
    let mut steps: Vec<&Step> = pass.steps.iter().filter(|step| does_so(step) == Some(true)).collect();
    if steps.is_empty() {
        steps = pass.steps.iter().filter(|step| position(step).is_some()).collect();
    }
    let mut seen = HashSet::new();
    steps.retain(|step| seen.insert(&step.kernel));
    if steps.is_empty() { vec![&pass.steps[0]] } else { steps }
}

/// "`fill` wrote out[60], but out has 60 elements".
pub fn overrun(stray: &Overrun, pass: &Pass, program: &Program) -> Diagnostic {
    let buffer = &pass.buffers[stray.buffer];
    let (name, index) = (&buffer.name, stray.nearest.div_euclid(buffer.ty.size() as i64));
    let verb = match stray.access {
        Access::Write => "wrote",
        Access::Read => "read",
        Access::Unknown => "accessed",
    };
    let steps = suspects(stray, pass, program);
    let who = human::join(steps.iter().map(|step| format!("`{}`", step.kernel)), " or ");
    let length = human::plural(buffer.len(), "element");
    let diagnostic = Diagnostic::kernel(format!("{who} {verb} {name}[{index}], but {name} has {length}"))
        .at(program.kernel_location(&steps[0].kernel).as_ref());
    if buffer.is_length_guessed && index >= 0 {
        return Diagnostic { blame: Blame::Input, ..diagnostic }.hint(format!(
            "the length was a guess, and no length within reason fits the other guesses; \
             state it with `//@ arg {name}[LENGTH]`, and the scalars too"
        ));
    }
    let items = steps[0].global.iter().product::<usize>();
    let advice = match index {
        ..0 => "the index went below 0; clamp it, as in max(i - 1, 0), or guard the access".to_owned(),
        0xffff_0000..=0xffff_ffff => {
            format!("this is {} as a uint: an unsigned index went below 0; guard the access", index as i32)
        }
        _ if items > buffer.len() => {
            format!("there are {items} work-items; guard the access with `if (i < n)`, or make {name} longer")
        }
        _ => format!("the last index is {}; check the bounds, or make {name} longer", buffer.len() - 1),
    };
    diagnostic.hint(advice + ". `clplay check` names the line")
}
