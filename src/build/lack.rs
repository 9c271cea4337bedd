//! A feature that the source needs and the device lacks: which errors come of that, and what to do about it.

use std::sync::Arc;

use super::{Program, dialect, hints};
use crate::device::protocol::{DeviceInfo, Feature};
use crate::diagnostic::{Diagnostic, Location};
use crate::source::Token;
use crate::source::syntax::built_ins;
use crate::text::human;

/// How compilers name a feature that they miss. These need no word of it in the source.
const PLAIN_SIGNS: [(Feature, &[&str]); 3] = [
    (
        Feature::Half,
        &["type 'half", "cl_khr_fp16", "_half' is not allowed", " half' is not allowed", "name 'half"],
    ),
    (Feature::Double, &["cl_khr_fp64", "name 'double"]),
    (Feature::DeviceEnqueue, &["blocks support disabled"]),
];
/// These are mistakes in OpenCL C 1, so they count only where the source or its options ask for more.
const MODERN_SIGNS: [(Feature, &[&str]); 2] = [
    (Feature::GenericAddressSpace, &["changes address space", "'generic'"]),
    (Feature::ProgramScopeVariables, &dialect::LASTING_VARIABLE_ERRORS),
];
/// Errors that never follow from a declaration that the compiler has failed to read.
const INDEPENDENT_ERRORS: [&str; 8] = [
    "too few arguments",
    "too many arguments",
    "no member named",
    "redefinition of",
    "read-only variable",
    "const-qualified",
    "undeclared label",
    "file not found",
];

/// The features that the device lacks and the source seems to use, each with a word that says so.
fn mentions(program: &Program) -> Vec<(Feature, Token)> {
    let mut used = dialect::needed_features(&program.tree, None);
    used.retain(|(feature, _)| !program.device.supports(*feature));
    used
}

/// Under `-cl-std=CL2.0` a compiler takes all of OpenCL 2 for granted, and under `CL3.0` it asks the device.
/// So where the first would go wrong, this gives the program to build in its place.
pub fn safer(program: &Program) -> Option<Program> {
    let Program { device, flags, unit, tree, .. } = program;
    let is_used = |feature: Feature| {
        mentions(program).iter().any(|(mentioned, _)| *mentioned == feature)
            || unit.notes.consulted.iter().any(|name| *name == feature.macro_name())
            || (feature == Feature::ProgramScopeVariables && program.has_state())
            || (feature == Feature::DeviceEnqueue && has_block(&tree.tokens))
    };
    let is_unsafe = dialect::language(device, flags.standard()) == 200
        && device.mishandled_features().iter().any(|&feature| !device.supports(feature) && is_used(feature));
    is_unsafe.then(|| {
        let mut flags = flags.clone();
        flags.options.retain(|option| !option.starts_with("-cl-std="));
        flags.options.push("-cl-std=CL3.0".into());
        program.with_flags(flags)
    })
}

/// A `^` with no operand before it starts a block.
fn has_block(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| pair[1].is("^") && ["(", ",", "=", ";", "{"].contains(&pair[0].spelling()))
}

/// Puts a missing feature in the place of the errors that come of it, and keeps the user's own.
/// `None` if none comes of one: a mere mention of a feature may be harmless.
pub fn explain(
    program: &Program,
    found: &[Diagnostic],
    installed: &[Arc<DeviceInfo>],
) -> Option<Vec<Diagnostic>> {
    let mentions = mentions(program);
    let errors: Vec<&Diagnostic> = found.iter().filter(|diagnostic| diagnostic.is_error()).collect();
    let mut causes =
        errors.iter().enumerate().filter_map(|(at, error)| Some((at, cause(error, program, &mentions)?)));
    let (first, (feature, location)) =
        if errors.is_empty() { (0, likeliest(program, &mentions)?) } else { causes.next()? };
    // A compiler reads on after an error, and may trip over what it has failed to read.
    let line = |error: &Diagnostic| error.location.as_ref().map(|at| (at.file.clone(), at.line));
    let is_own = |at: usize, error: &Diagnostic| {
        (at < first && line(error) != line(errors[first])) || is_mistake_anywhere(error, program)
    };
    let own =
        errors.iter().enumerate().filter(|(at, error)| is_own(*at, error)).map(|(_, error)| (*error).clone());
    Some(own.chain([unsupported(&program.device, feature, installed).at(location.as_ref())]).collect())
}

/// The missing feature that an error tells of, and where it is used.
fn cause(
    error: &Diagnostic,
    program: &Program,
    mentions: &[(Feature, Token)],
) -> Option<(Feature, Option<Location>)> {
    if is_mistake_anywhere(error, program) {
        return None;
    }
    let quotes =
        |token: &Token| hints::quoted(&error.message).any(|quoted| quoted.contains(token.spelling()));
    if let Some((feature, token)) = mentions.iter().find(|(_, token)| quotes(token)) {
        return Some((*feature, Some(program.unit.locate(*token))));
    }
    let states_modern = program.flags.standard().is_some_and(|standard| standard >= "CL2");
    let modern_signs = MODERN_SIGNS
        .iter()
        .filter(|(feature, _)| states_modern || mentions.iter().any(|(mentioned, _)| mentioned == feature));
    let signed = PLAIN_SIGNS.iter().chain(modern_signs).find(|(feature, signs)| {
        !program.device.supports(*feature) && signs.iter().any(|words| error.message.contains(words))
    });
    if let Some((feature, _)) = signed {
        return Some((*feature, error.location.clone()));
    }
    // A device without a feature declares none of its names, or fewer forms of them.
    let misses_a_built_in = hints::unknown_name_in(&error.message).is_some_and(built_ins::is_reserved)
        || error.message.ends_with("_explicit'")
        || misses_generic_form(error, program);
    if misses_a_built_in || error.location.is_none() { likeliest(program, mentions) } else { None }
}

/// Under `-cl-std=CL2.0`, a device without the generic address space may declare no usable `vload` or `vstore`.
fn misses_generic_form(error: &Diagnostic, program: &Program) -> bool {
    program.flags.standard() == Some("CL2.0")
        && !program.device.supports(Feature::GenericAddressSpace)
        && ["call to 'vload", "call to 'vstore"].iter().any(|words| error.message.contains(words))
}

/// For a failure that names no feature. Compilers do name `half` and `double`.
fn likeliest(program: &Program, mentions: &[(Feature, Token)]) -> Option<(Feature, Option<Location>)> {
    let (feature, token) =
        mentions.iter().find(|(feature, _)| !matches!(feature, Feature::Half | Feature::Double))?;
    Some((*feature, Some(program.unit.locate(*token))))
}

/// Whether a device with every feature would report it too. clplay's own parser knows them all.
fn is_mistake_anywhere(error: &Diagnostic, program: &Program) -> bool {
    let tree = &program.tree;
    match hints::unknown_name_in(&error.message) {
        Some(name) => tree.undeclared.iter().any(|used| used.name.is(name)) && !is_extension(name),
        None if error.message.starts_with("expected ") => tree.errors > 0,
        None => INDEPENDENT_ERRORS.iter().any(|words| error.message.contains(words)),
    }
}

/// Extensions add more sub-group functions than the parser lists.
fn is_extension(name: &str) -> bool {
    name.contains("sub_group_")
}

/// Says that the device lacks `feature`, and which of the `installed` ones has it.
pub fn unsupported(device: &DeviceInfo, feature: Feature, installed: &[Arc<DeviceInfo>]) -> Diagnostic {
    let able: Vec<String> = installed
        .iter()
        .filter(|device| device.obstacle.is_none() && device.supports(feature))
        .map(|device| {
            format!("{} ({}) has it: use -d {}", device.name, device.short_platform(), device.index)
        })
        .collect();
    let elsewhere = if able.is_empty() {
        "no installed device has it; Intel's CPU runtime (intel-opencl-rt on conda-forge) does".to_owned()
    } else {
        human::join(able, "; ")
    };
    let switch = device
        .switch_for(feature)
        .map(|switch| format!(". Or try the driver's experimental support with {switch}"));
    let workaround = match feature {
        Feature::Double => ". Or use float, with constants such as 1.0f",
        Feature::Half => ". Or store halves but compute in float, with vload_half and vstore_half",
        Feature::GenericAddressSpace => ". Or mark each pointer as global, local or private",
        _ => "",
    };
    let message = format!(
        "{} ({}) does not support {} ({})",
        device.name,
        device.short_platform(),
        feature.name(),
        feature.macro_name()
    );
    Diagnostic::device(message).hint(elsewhere + &switch.unwrap_or_default() + workaround)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::{Flags, test_program};

    #[test]
    fn only_what_mesa_mishandles_is_built_as_opencl_c_3() {
        let standard = |platform: &str, text: &str| {
            let device = DeviceInfo { platform: platform.into(), language: 300, ..DeviceInfo::default() };
            let flags = Flags { options: vec!["-cl-std=CL2.0".into()], ..Flags::default() };
            safer(&Program::new(test_program(text).code, flags, device.into())).map(|safer| safer.options)
        };
        for text in [
            "kernel void k(read_only pipe int p) {}",
            "kernel void k() { int (^f)(void) = ^{ return 1; }; }",
            "kernel void k() { static int calls; }",
            "kernel void k(global int *a) { *a = work_group_reduce_add(1); }",
            "#ifdef __opencl_c_pipes\n#endif",
        ] {
            assert_eq!(standard("rusticl", text).as_deref(), Some("-cl-std=CL3.0"), "{text}");
            assert_eq!(standard("NVIDIA CUDA", text), None, "{text}");
        }
        assert_eq!(standard("rusticl", "void f(generic int *pipe) { *pipe = (*pipe) ^ 1; }"), None);
    }
}
