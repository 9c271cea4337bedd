//! What the profiler's copy of a program and a replay's have in common.
//!
//! A copy is made of the live tokens, so macros and includes are already dealt with.

mod edits;
mod functions;
mod part;
mod questions;

pub use edits::Edits;
pub use functions::{Added, Functions, blocks, overloads_built_in, prepend, uses_intrinsics};
pub use part::{Lanes, Part};
pub use questions::{
    has_label, initializes_lasting_variable, is_optional, reads_plain_constant, start_with_attributes,
};

use crate::build::Program;
use crate::device::protocol::Source;
use crate::diagnostic::Location;
use crate::source::Unit;
use crate::source::syntax::{AddressSpace, ExprId, Tree};
use crate::text::{human, is_among};

/// Fails if the parser has skipped a part of the kernel, with that part's place.
pub fn ensure_parsed(program: &Program, kernel: &str) -> Result<(), Option<Location>> {
    let reachable = program.tree.reachable(kernel);
    match reachable.iter().find_map(|function| functions::broken_statement(&program.tree, function)) {
        None if reachable.is_empty() => Err(None),
        None => Ok(()),
        Some(token) => Err(Some(program.unit.locate(token))),
    }
}

/// The finished copy. `runtime` is the code that the edits call, and `end` comes after the user's own.
pub fn source(
    program: &Program,
    functions: &Functions,
    mut edits: Edits,
    runtime: &str,
    end: &str,
) -> Source {
    functions.dropped.iter().for_each(|function| edits.erase(function.tokens.clone()));
    let text = edits.text(pragmas(program, functions, &edits));
    let options: Vec<&str> = ["-w"].into_iter().chain(program.device.largest_group_option()).collect();
    program.derived_source([&assumptions(program), runtime, &text, end].concat(), &options)
}

/// Those that can change a result. One that unrolls a loop would no longer stand before it.
fn pragmas<'a>(
    program: &'a Program,
    functions: &'a Functions,
    edits: &'a Edits,
) -> impl Iterator<Item = (usize, String)> {
    let is_kept =
        |at: usize| functions.dropped.iter().all(|own| at <= own.tokens.start || at >= own.tokens.end);
    program.unit.notes.pragmas.iter().filter_map(move |(at, words)| {
        let at = &edits.position_of(&program.tree.tokens, *at);
        let matters = words.iter().take(2).any(|word| is_among(&word.text, "OPENCL STDC pack fp"));
        let words = human::join(words.iter().map(|word| word.spelling()), " ");
        (matters && is_kept(*at)).then(|| (*at, format!("#pragma {words}")))
    })
}

/// Fails the build if the compiler has taken another branch of an `#if` than the live tokens come from.
fn assumptions(program: &Program) -> String {
    let names = program.unit.notes.assumptions.iter().map(|assumption| assumption.name.as_str());
    let guard = |name| {
        format!("#ifdef {name}\n#error the compiler defines {name}, which clplay does not know\n#endif\n")
    };
    names.filter(|name| !name.contains('(')).map(guard).collect()
}

/// As much of an expression as stands on the line of its operator.
pub fn locate(unit: &Unit, tree: &Tree, id: ExprId) -> Location {
    let text = tree.text(id);
    let own = unit.locate(tree.token(id));
    let ends = [text[0], text[text.len() - 1]].map(|token| unit.locate(token));
    let spans = ends.iter().filter(|end| end.line == own.line && end.file == own.file).map(Location::span);
    own.at(spans.fold(own.span(), |whole, span| whole.start.min(span.start)..whole.end.max(span.end)))
}

/// A pointer as a number. Where pointers can be generic, an array must have one address whichever kind leads to it.
pub fn address(pointer: &str, space: AddressSpace, has_generic_pointers: bool) -> String {
    if has_generic_pointers && space != AddressSpace::Constant {
        format!("(ulong)(const volatile void *)({pointer})")
    } else {
        format!("(ulong)({pointer})")
    }
}
