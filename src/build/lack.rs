//! A feature that the source needs and the device lacks: which errors come of that, and what to do about it.

use std::collections::HashSet;
use std::sync::Arc;

use super::doubt::Doubt;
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
    (Feature::DeviceEnqueue, &["blocks support disabled", "block pointer types", "enclosing block literal"]),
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
pub fn mentions(program: &Program) -> Vec<(Feature, Token)> {
    let mut used = dialect::needed_features(&program.tree, None);
    used.retain(|(feature, _)| !program.device.supports(*feature));
    used
}

/// A missing feature without which the kernel cannot run, whatever its compiler accepts.
pub fn vital(program: &Program, kernel: &str) -> Option<(Feature, Token)> {
    dialect::needed_features(&program.tree, Some(kernel)).into_iter().find(|&(feature, _)| {
        matches!(feature, Feature::DeviceEnqueue | Feature::Pipes | Feature::Images)
            && !program.device.supports(feature)
    })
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
    let causes: Vec<_> = errors.iter().map(|error| cause(error, program, &mentions)).collect();
    let first = causes.iter().position(Option::is_some);
    let is_mentioned = |feature: Feature| mentions.iter().any(|(mentioned, _)| *mentioned == feature);
    let surest = causes.iter().flatten().min_by_key(|(feature, _)| !is_mentioned(*feature)).cloned();
    let (feature, location) = if errors.is_empty() { likeliest(program, &mentions)? } else { surest? };
    let caused = errors.iter().zip(&causes).filter(|(_, cause)| cause.is_some());
    let doubt = Doubt::new(program, &mentions, caused.filter_map(|(error, _)| error.location.as_ref()));

    let (mut own, mut doubtful) = (Vec::new(), Vec::new());
    for (at, &error) in errors.iter().enumerate().filter(|(at, _)| causes[*at].is_none()) {
        let is_in_doubt = error.location.as_ref().is_none_or(|at| doubt.covers(at));
        match is_mistake_anywhere(error, program) {
            Some(true) => own.push(error.clone()),
            // A compiler reads on after an error, and trips over what it has failed to read.
            Some(false) if is_in_doubt || first < Some(at) => {}
            None if is_in_doubt => doubtful.push(error.clone()),
            _ => own.push(error.clone()),
        }
    }
    doubtful.extend(skipped_names(program, &errors));
    let mut lack = unsupported(&program.device, feature, installed).at(location.as_ref());
    if !doubtful.is_empty() {
        let told = doubtful.iter().map(|error| match &error.location {
            Some(at) => format!("{}:{}: {}", at.file, at.line, error.message),
            None => error.message.clone(),
        });
        let more = format!(". These errors may come of it, or be yours: {}", human::join(told, "; "));
        lack.hint = lack.hint.map(|hint| hint + &more);
    }
    own.push(lack);
    Some(own)
}

/// The undeclared names that the compiler has not come to, as it skips what it cannot read.
fn skipped_names(program: &Program, errors: &[&Diagnostic]) -> Vec<Diagnostic> {
    let mut told: HashSet<&str> = errors.iter().flat_map(|error| hints::quoted(&error.message)).collect();
    let names = program.tree.undeclared.iter().map(|used| used.name);
    names
        .filter(|name| !is_extension(&name.text) && told.insert(name.spelling()))
        .map(|name| {
            Diagnostic::kernel(format!("'{}' is not declared", name.text)).at(&program.unit.locate(name))
        })
        .collect()
}

/// The missing feature that an error tells of, and where it is used.
fn cause(
    error: &Diagnostic,
    program: &Program,
    mentions: &[(Feature, Token)],
) -> Option<(Feature, Option<Location>)> {
    if is_mistake_anywhere(error, program) == Some(true) {
        return None;
    }
    let quotes = |token: &Token| {
        hints::quoted(&error.message).any(|quoted| quoted.contains(token.spelling()))
            || (token.is("pipe") && error.message.contains("for pipe and image"))
    };
    if let Some((feature, token)) = mentions.iter().find(|(_, token)| quotes(token)) {
        return Some((*feature, Some(program.unit.locate(*token))));
    }
    let is_modern = program.flags.standard().is_some_and(|standard| standard >= "CL2")
        || mentions.iter().any(|(feature, _)| feature.is_modern());
    let has_any = |signs: &[&str]| signs.iter().any(|words| error.message.contains(words));
    // These are mistakes in OpenCL C 1, so they count only where the source or its options ask for more.
    let modern = [
        (Feature::GenericAddressSpace, is_modern && needs_generic_pointer(&error.message)),
        (Feature::ProgramScopeVariables, is_modern && has_any(&dialect::LASTING_VARIABLE_ERRORS)),
    ];
    let mut signed = PLAIN_SIGNS.iter().map(|(feature, signs)| (*feature, has_any(signs))).chain(modern);
    if let Some((feature, _)) =
        signed.find(|&(feature, is_signed)| is_signed && !program.device.supports(feature))
    {
        return Some((feature, error.location.clone()));
    }
    // A device without a feature declares none of its names, or fewer forms of them.
    let misses_a_built_in = hints::unknown_name_in(&error.message).is_some_and(built_ins::is_reserved)
        || error.message.ends_with("_explicit'");
    if misses_a_built_in || error.location.is_none() { likeliest(program, mentions) } else { None }
}

/// Whether the error would go if a pointer without an address space, which is now a private one, could point anywhere.
fn needs_generic_pointer(message: &str) -> bool {
    let is_private = |ty: &str| ty.split('*').next().is_some_and(|pointee| pointee.contains("__private"));
    let mut types = hints::quoted(message).filter(|ty| ty.contains('*'));
    if message.contains("non-overlapping address spaces") || message.starts_with("casting ") {
        types.any(is_private)
    } else if message.contains("changes address space") {
        let target = if message.starts_with("initializing ") { types.next() } else { types.last() };
        target.is_some_and(is_private)
    } else {
        message.contains("'generic'")
    }
}

/// For a failure that names no feature. Compilers do name `half` and `double`.
fn likeliest(program: &Program, mentions: &[(Feature, Token)]) -> Option<(Feature, Option<Location>)> {
    let (feature, token) =
        mentions.iter().find(|(feature, _)| !matches!(feature, Feature::Half | Feature::Double))?;
    Some((*feature, Some(program.unit.locate(*token))))
}

/// Whether a device with every feature would report it too. clplay's own parser knows them all.
/// `None` if there is no telling.
fn is_mistake_anywhere(error: &Diagnostic, program: &Program) -> Option<bool> {
    let tree = &program.tree;
    match hints::unknown_name_in(&error.message) {
        // The parser takes any name of this family for a built-in.
        Some(name) if name.starts_with("CLK_") => Some(built_ins::is_misspelled_constant(name)),
        Some(name) => Some(tree.undeclared.iter().any(|used| used.name.is(name)) && !is_extension(name)),
        None if error.message.starts_with("expected ") => Some(tree.errors > 0),
        None => INDEPENDENT_ERRORS.iter().any(|words| error.message.contains(words)).then_some(true),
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
