//! Macros that an `#if` asks for, such as the choice of a precision.

use std::collections::HashSet;
use std::sync::Arc;

use crate::build::{GuessedMacro, Program};
use crate::guess::words::has_word;
use crate::source::Assumption;
use crate::source::syntax::{Scope, built_ins};

const MOST_SWITCHES: usize = 8;
/// Each try reads the source again. This many bytes in all take about half a second.
const MOST_BYTES: usize = 16 << 20;

/// What is wrong with a program, the worst first. Less is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Lacks {
    has_no_kernel: bool,
    errors: usize,
    names: usize,
}

fn undeclared(program: &Program) -> HashSet<&'static str> {
    program.tree.undeclared.iter().map(|used| used.name.spelling()).collect()
}

fn lacks(program: &Program) -> Lacks {
    let notes = &program.unit.notes;
    Lacks {
        has_no_kernel: program.tree.kernels().next().is_none(),
        errors: notes.errors + usize::from(notes.lacks_header),
        names: undeclared(program).len(),
    }
}

/// Whether `after` has what `before` lacked. A switch that only hides a mistake must not be set.
fn supplies(before: &Program, after: &Program) -> bool {
    let (old, new) = (lacks(before), lacks(after));
    let (missing, still_missing, tree) = (undeclared(before), undeclared(after), &after.tree);
    let macros = after.written().windows(2).filter(|pair| pair[0].is("define")).map(|pair| pair[1].text);
    let variables = tree
        .variables
        .iter()
        .filter(|variable| variable.scope == Scope::Program)
        .map(|variable| variable.name.text);
    let mut declared = macros
        .chain(variables)
        .chain(tree.named_types.keys().copied())
        .chain(tree.functions.iter().map(|function| function.name.text));
    (new.has_no_kernel, new.errors) < (old.has_no_kernel, old.errors)
        || ((new.has_no_kernel, new.errors) == (old.has_no_kernel, old.errors)
            && declared.any(|name| missing.contains(name.as_str()) && !still_missing.contains(name.as_str())))
}

fn settings(Assumption { name, values }: &Assumption) -> Vec<GuessedMacro> {
    let mut values: Vec<&str> =
        values.iter().map(|value| value.as_str()).filter(|value| value.parse::<u32>().is_ok()).collect();
    values.push("1");
    let setting = |value: &str| GuessedMacro {
        name: name.as_str(),
        value: value.to_owned(),
        reason: "as an #if needs it",
    };
    values.into_iter().map(setting).collect()
}

/// Every device has `float`.
fn is_single_precision(switch: &GuessedMacro) -> bool {
    has_word(switch.name, "single float sp") || switch.name.ends_with("32") || switch.value == "32"
}

/// Sets switches one at a time, for as long as one supplies something that the program lacks.
pub fn turn_on(mut program: Arc<Program>) -> Arc<Program> {
    let mut tries = MOST_BYTES / program.unit.pasted.text.len().max(1 << 14);
    for _ in 0..MOST_SWITCHES {
        let assumptions = program.unit.notes.assumptions.iter();
        let mut switches: Vec<_> =
            assumptions.filter(|assumed| !built_ins::is_reserved(&assumed.name)).flat_map(settings).collect();
        switches.sort_by_key(|switch| !is_single_precision(switch));
        switches.truncate(tries);
        tries -= switches.len();
        let tried = switches.into_iter().map(|switch| program.with_macros([switch]));
        let Some(best) = tried.filter(|tried| supplies(&program, tried)).min_by_key(lacks) else { break };
        program = Arc::new(best);
    }
    program
}
