//! What to know of how this driver treats a variant that it has built.

use crate::build::{self, Program};
use crate::device::protocol::Feature;
use crate::diagnostic::Diagnostic;
use crate::variants::Spec;

pub fn of(spec: &Spec, program: &Program) -> impl Iterator<Item = Diagnostic> {
    [short_loops, denied_generic_pointers, other_standard]
        .into_iter()
        .filter_map(|remark| remark(spec, program))
}

/// A warning if the kernels have a loop that the device may leave too soon.
fn short_loops(spec: &Spec, program: &Program) -> Option<Diagnostic> {
    let (rounds, tree) = (program.device.longest_loop()?, &program.tree);
    let functions = spec.template.kernels.iter().flat_map(|kernel| tree.reachable(kernel));
    let mut tokens = functions.flat_map(|function| tree.tokens_of(function));
    let keyword = tokens.find(|token| token.is("for") || token.is("while"))?;
    let warning =
        Diagnostic::warning(format!("this driver leaves any loop after {rounds} rounds, finished or not"));
    Some(
        warning
            .at(&program.unit.locate(*keyword))
            .hint("if one is longer, trust neither a pass nor a failure; use PoCL or a later Mesa"),
    )
}

/// A warning if the compiler has taken generic pointers for a device that says it has none.
fn denied_generic_pointers(spec: &Spec, program: &Program) -> Option<Diagnostic> {
    if program.has_generic_pointers() {
        return None;
    }
    let mut needed =
        spec.template.kernels.iter().flat_map(|kernel| build::needed_features(&program.tree, Some(kernel)));
    let (_, token) = needed.find(|(feature, _)| *feature == Feature::GenericAddressSpace)?;
    let warning =
        Diagnostic::warning("the device has no generic address space, though its compiler takes this");
    let hint = "a crash or a wrong value may be the driver's; mark each pointer as global, local or private";
    Some(warning.at(&program.unit.locate(token)).hint(hint))
}

/// A note if the program that runs was not built as the OpenCL C that the file names.
fn other_standard(spec: &Spec, program: &Program) -> Option<Diagnostic> {
    let (stated, built) = (spec.flags.standard()?, program.flags.standard()?);
    (stated != built).then(|| {
        Diagnostic::note(format!("built with -cl-std={built}, as the device lacks a part of {stated}"))
    })
}
