//! When to build a source as another version of OpenCL C than its options name.
//!
//! Under `-cl-std=CL2.0` a compiler takes all of OpenCL 2 for granted, and under `CL3.0` it asks the device.
//! A device of OpenCL 3 need not have the first at all.

use super::{Compiled, Program, dialect, lack};
use crate::device::protocol::Feature;
use crate::source::Token;

/// The program to build instead, if this one would have the compiler assume a feature that the device lacks.
pub fn before_building(program: &Program) -> Option<Program> {
    let is_unsafe = if stated(program) > program.device.language.max(120) {
        lack::mentions(program).iter().any(|(feature, _)| feature.is_modern())
    } else {
        assumes_opencl_2(program) && (uses_mishandled_feature(program) || has_no_kernel_to_run(program))
    };
    is_unsafe.then(|| in_standard_of_device(program))
}

/// The program to try next, if another standard could get this one past the errors of its build.
pub fn after_failure(program: &Program, compiled: &Compiled) -> Option<Program> {
    if assumes_opencl_2(program) && !compiled.is_too_large() {
        return Some(in_standard_of_device(program));
    }
    let is_untried = program.flags.standard().is_none() && program.guessed_standard.is_none();
    (is_untried && dialect::newer_standard_may_help(&compiled.log(program), &program.device))
        .then(|| program.with_newest_standard())
}

/// The program to try next, if the compiler may have died of a feature that it has assumed.
pub fn after_crash(program: &Program) -> Option<Program> {
    (assumes_opencl_2(program) && !lack::mentions(program).is_empty()).then(|| in_standard_of_device(program))
}

/// Whether to go on with the build of [`after_failure`] in the place of the one that has `failed`.
pub fn is_better((program, retried): (&Program, &Compiled), (first, failed): (&Program, &Compiled)) -> bool {
    // A failed build without an error in the source has not come to read it.
    let errors = |compiled: &Compiled| match compiled.errors_in_source() {
        0 if compiled.failure.is_some() => usize::MAX,
        count => count,
    };
    // Only the retry's errors can name a missing feature, so that settles a tie.
    let is_closer = errors(retried) < errors(failed)
        || (errors(retried) == errors(failed)
            && assumes_opencl_2(first)
            && !lack::mentions(first).is_empty());
    // Another standard may switch off the very lines that have failed.
    let [code, first_code] = [program, first].map(|own| own.tree.tokens.iter().map(|token| token.text));
    let is_fair =
        first.flags.standard().is_none() || (code.eq(first_code) && !failed.fails_in_directive(first));
    is_closer && is_fair
}

fn stated(program: &Program) -> u32 {
    program.flags.standard().map_or(0, |standard| dialect::language(&program.device, Some(standard)))
}

/// Whether it names OpenCL C 2.0, for a later device that lacks a part of that.
fn assumes_opencl_2(program: &Program) -> bool {
    let is_lacking = |&feature: &Feature| feature.is_part_of_opencl_2() && !program.device.supports(feature);
    stated(program) == 200 && program.device.language >= 300 && Feature::ALL.iter().any(is_lacking)
}

fn in_standard_of_device(program: &Program) -> Program {
    program.with_standard(dialect::newest_standard(&program.device).unwrap_or("CL1.2"))
}

fn uses_mishandled_feature(program: &Program) -> bool {
    let Program { device, unit, tree, .. } = program;
    let mentions = lack::mentions(program);
    let is_used = |feature: Feature| {
        lack::is_among(feature, &mentions)
            || unit.notes.consulted.iter().any(|name| *name == feature.macro_name())
            || (feature == Feature::ProgramScopeVariables && program.has_state())
            || (feature == Feature::DeviceEnqueue && has_block(&tree.tokens))
    };
    device.mishandled_features().iter().any(|&feature| !device.supports(feature) && is_used(feature))
}

/// A `^` with no operand before it starts a block.
fn has_block(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| pair[1].is("^") && ["(", ",", "=", ";", "{"].contains(&pair[0].spelling()))
}

/// Such a program is built only to find the user's own errors.
fn has_no_kernel_to_run(program: &Program) -> bool {
    let mut kernels = program.tree.kernels().peekable();
    kernels.peek().is_some() && kernels.all(|kernel| lack::vital(program, kernel.name.spelling()).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::{Flags, test_program};
    use crate::device::protocol::DeviceInfo;

    const PIPE: &str = "kernel void k(read_only pipe int p) {}";
    const REDUCTION: &str = "kernel void r(global int *a) { *a = work_group_reduce_add(1); }";

    /// The options that a source of OpenCL C 2.0 is built with instead, on a device without its features.
    fn options_instead(platform: &str, language: u32, text: &str) -> Option<String> {
        let device = DeviceInfo { platform: platform.into(), language, ..DeviceInfo::default() };
        let flags = Flags { options: vec!["-cl-std=CL2.0".into()], ..Flags::default() };
        before_building(&Program::new(test_program(text).code, flags, device.into()))
            .map(|other| other.options)
    }

    #[test]
    fn mesa_never_gets_what_it_mishandles() {
        for text in [
            &format!("{PIPE} kernel void plain() {{}}"),
            "kernel void k() { int (^f)(void) = ^{ return 1; }; }",
            "kernel void k() { static int calls; }",
            REDUCTION,
            "#ifdef __opencl_c_pipes\n#endif",
        ] {
            assert_eq!(options_instead("rusticl", 300, text).as_deref(), Some("-cl-std=CL3.0"), "{text}");
            assert_eq!(options_instead("NVIDIA CUDA", 300, text), None, "{text}");
        }
        assert_eq!(
            options_instead("rusticl", 300, "void f(generic int *pipe) { *pipe = (*pipe) ^ 1; }"),
            None
        );
    }

    #[test]
    fn no_driver_gets_opencl_c_2_for_a_program_that_it_cannot_run() {
        assert_eq!(options_instead("any", 300, PIPE).as_deref(), Some("-cl-std=CL3.0"));
        assert_eq!(options_instead("any", 120, REDUCTION).as_deref(), Some("-cl-std=CL1.2"));
        assert_eq!([200, 210].map(|language| options_instead("any", language, PIPE)), [None, None]);
    }
}
