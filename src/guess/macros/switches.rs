//! Macros that an `#if` asks for, such as the choice of a precision.

use std::collections::HashSet;
use std::sync::Arc;

use super::typos::declared_names;
use crate::build::{GuessedMacro, Program};
use crate::guess::words::has_word;
use crate::source::Assumption;
use crate::source::syntax::{Scope, built_ins};

const MOST_SWITCHES: usize = 8;
/// Each try reads the source again. This many bytes in all take about half a second.
const MOST_BYTES: usize = 16 << 20;

/// What keeps a program from being built at all, the worst first. Less is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stops {
    has_no_kernel: bool,
    stated_errors: usize,
}

fn stops(program: &Program) -> Stops {
    Stops {
        has_no_kernel: program.tree.kernels().next().is_none(),
        stated_errors: program.unit.notes.stated_errors,
    }
}

fn undeclared(program: &Program) -> HashSet<&'static str> {
    program.tree.undeclared.iter().map(|used| used.name.spelling()).collect()
}

/// Whether a switch brings what the program has lacked. One that only hides a mistake must not be set.
fn supplies(switch: &GuessedMacro, before: &Program, after: &Program) -> bool {
    if stops(after) != stops(before) {
        return stops(after) < stops(before);
    }
    // A source that is shared with a host or with CUDA keeps their headers from OpenCL this way.
    if before.unit.notes.lacks_header && !after.unit.notes.lacks_header && has_word(switch.name, "opencl ocl")
    {
        return true;
    }
    let (missing, still_missing) = (undeclared(before), undeclared(after));
    declared_names(after, &[Scope::Program])
        .any(|name| name != switch.name && missing.contains(name) && !still_missing.contains(name))
}

fn switch(name: &'static str, value: &str) -> GuessedMacro {
    GuessedMacro { name, value: value.to_owned(), reason: "as an #if needs it" }
}

/// The settings that are worth a try, the likeliest first.
fn candidates(program: &Program) -> Vec<GuessedMacro> {
    let mut switches = Vec::new();
    for Assumption { name, values } in &program.unit.notes.assumptions {
        if !built_ins::is_reserved(name) {
            let numbers =
                values.iter().map(|value| value.as_str()).filter(|value| value.parse::<u32>().is_ok());
            switches.extend(numbers.chain(["1"]).map(|value| switch(name.as_str(), value)));
        }
    }
    switches.sort_by_key(|switch| !is_single_precision(switch));
    switches
}

/// Every device has `float`.
fn is_single_precision(switch: &GuessedMacro) -> bool {
    has_word(switch.name, "single float sp") || switch.name.ends_with("32") || switch.value == "32"
}

/// What it has cost to read a program, in bytes.
fn cost(program: &Program) -> usize {
    if program.unit.notes.refusal.is_some() {
        return MOST_BYTES;
    }
    program.unit.pasted.text.len().max(4 * program.tree.tokens.len()).max(1 << 14)
}

/// The switch that leaves the least to be wished for.
fn best_switch(program: &Program, budget: &mut usize) -> Option<(GuessedMacro, Program)> {
    let mut helpful = Vec::new();
    for switch in candidates(program) {
        if *budget < cost(program) {
            break;
        }
        let tried = program.with_macros([switch.clone()]);
        *budget = budget.saturating_sub(cost(&tried));
        if supplies(&switch, program, &tried) {
            helpful.push((switch, tried));
        }
    }
    helpful.into_iter().min_by_key(|(_, tried)| {
        (stops(tried), tried.unit.notes.errors, tried.unit.notes.lacks_header, undeclared(tried).len())
    })
}

/// Sets switches one at a time, for as long as one supplies something that the program lacks.
///
/// One that only has to be defined, and that the code also uses, stands for itself. It is then among
/// the undeclared names, and gets a value to suit its use.
pub fn turn_on(mut program: Arc<Program>) -> Arc<Program> {
    let mut budget = MOST_BYTES;
    for _ in 0..MOST_SWITCHES {
        let Some((GuessedMacro { name, .. }, switched)) = best_switch(&program, &mut budget) else { break };
        let open = program.with_macros([switch(name, name)]);
        let is_compared = |assumed: &Assumption| assumed.name == name && !assumed.values.is_empty();
        let needs_value = undeclared(&open).contains(name)
            && stops(&open) == stops(&switched)
            && !program.unit.notes.assumptions.iter().any(is_compared);
        program = Arc::new(if needs_value { open } else { switched });
    }
    program
}
