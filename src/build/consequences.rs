//! Tells the compiler's errors that come of a missing feature from the user's own.

use std::collections::HashSet;
use std::sync::Arc;

use super::doubt::Doubt;
use super::{Program, dialect, hints, lack};
use crate::device::protocol::{DeviceInfo, Feature};
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::source::Token;
use crate::source::syntax::{Role, Undeclared, built_ins};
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

/// A missing feature that an error tells of.
#[derive(Clone)]
struct Cause {
    feature: Feature,
    /// Where it is used.
    at: Option<Location>,
    /// If not, a mistake could give the same error.
    is_sure: bool,
}

/// Puts a missing feature in the place of the errors that come of it, and keeps the user's own.
/// `None` if none comes of one: a mere mention of a feature may be harmless.
pub fn explain(
    program: &Program,
    found: &[Diagnostic],
    installed: &[Arc<DeviceInfo>],
) -> Option<Vec<Diagnostic>> {
    let mentions = lack::mentions(program);
    // NVIDIA's compiler only warns of an unknown function, and then fails on its result.
    let counts = |found: &&Diagnostic| found.is_error() || hints::unknown_name_in(&found.message).is_some();
    let errors: Vec<Diagnostic> =
        found.iter().filter(counts).map(|found| found.clone().with_severity(Severity::Error)).collect();
    let causes: Vec<_> = errors.iter().map(|error| cause(error, program, &mentions)).collect();
    let surest = causes.iter().flatten().min_by_key(|cause| !cause.is_sure).cloned();
    let Cause { feature, at, .. } = if errors.is_empty() { likeliest(program, &mentions)? } else { surest? };
    let caused = errors.iter().zip(&causes).filter(|(_, cause)| cause.is_some());
    let doubt = Doubt::new(program, &mentions, caused.filter_map(|(error, _)| error.location.as_ref()));

    let (mut own, mut doubtful, mut has_tripped) = (Vec::new(), Vec::new(), false);
    for (error, cause) in errors.iter().zip(&causes) {
        let is_in_doubt = error.location.as_ref().is_none_or(|at| doubt.covers(at));
        match (cause, is_mistake_anywhere(error, program)) {
            (Some(Cause { is_sure: true, .. }), _) => {}
            (Some(_), _) => doubtful.push(error.clone()),
            // A compiler reads on after an error, and trips over what it has failed to read.
            (None, Some(false)) if is_in_doubt || has_tripped => {}
            (None, None) if is_in_doubt => doubtful.push(error.clone()),
            (None, _) => own.push(error.clone()),
        }
        has_tripped |= cause.is_some();
    }
    doubtful.extend(skipped_names(program, &errors));
    let mut unsupported = lack::unsupported(&program.device, feature, installed).at(at.as_ref());
    if !doubtful.is_empty() {
        let told = doubtful.iter().map(|error| match &error.location {
            Some(at) => format!("{}:{}: {}", at.file, at.line, error.message),
            None => error.message.clone(),
        });
        let more = format!(". These errors may come of it, or be yours: {}", human::join(told, "; "));
        unsupported.hint = unsupported.hint.map(|hint| hint + &more);
    }
    own.push(unsupported);
    Some(own)
}

/// The undeclared names that the compiler has not come to, as it skips what it cannot read.
fn skipped_names(program: &Program, errors: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut told: HashSet<&str> = errors.iter().flat_map(|error| hints::quoted(&error.message)).collect();
    let names = program.tree.undeclared.iter().filter(|used| !is_extension(used)).map(|used| used.name);
    names
        .filter(|name| told.insert(name.spelling()))
        .map(|name| {
            Diagnostic::kernel(format!("'{}' is not declared", name.text)).at(&program.unit.locate(name))
        })
        .collect()
}

fn cause(error: &Diagnostic, program: &Program, mentions: &[(Feature, Token)]) -> Option<Cause> {
    if is_mistake_anywhere(error, program) == Some(true) {
        return None;
    }
    let (message, unknown) = (&error.message, hints::unknown_name_in(&error.message));
    // A misspelled name may start like a built-in one.
    let is_sure = unknown.is_none_or(built_ins::is_listed);
    let names = |token: &Token| {
        hints::quoted(message).any(|quoted| quoted.contains(token.spelling()))
            || (token.is("pipe") && message.contains("for pipe and image"))
    };
    // The mention of a program-scope variable is its name, which may be any letter.
    let mut words = mentions.iter().filter(|(feature, _)| *feature != Feature::ProgramScopeVariables);
    if let Some(&(feature, token)) = words.find(|(_, token)| names(token)) {
        return Some(Cause { feature, at: Some(program.unit.locate(token)), is_sure });
    }
    let here = |(feature, is_sure)| Cause { feature, at: error.location.clone(), is_sure };
    // A device without a feature declares none of its names.
    let misses_a_built_in = unknown.is_some_and(built_ins::is_reserved) || error.location.is_none();
    let by_name = || Some(Cause { is_sure, ..likeliest(program, mentions).filter(|_| misses_a_built_in)? });
    by_wording(message, program, mentions).map(here).or_else(by_name)
}

/// The missing feature whose lack compilers word this way, and whether no mistake would be worded the same.
fn by_wording(message: &str, program: &Program, mentions: &[(Feature, Token)]) -> Option<(Feature, bool)> {
    use Feature::{Atomics, GenericAddressSpace, ProgramScopeVariables};
    let has_any = |signs: &[&str]| signs.iter().any(|words| message.contains(words));
    let lacks = |feature: Feature| !program.device.supports(feature);
    if let Some((feature, _)) = PLAIN_SIGNS.iter().find(|(feature, signs)| lacks(*feature) && has_any(signs))
    {
        return Some((*feature, true));
    }
    // The next two are mistakes in OpenCL C 1, so they count only where the source or its options ask for more.
    let states_modern = program.flags.standard().is_some_and(|standard| standard >= "CL2");
    let is_modern = states_modern || mentions.iter().any(|(feature, _)| feature.is_modern());
    if lacks(GenericAddressSpace) && is_modern && needs_generic_pointer(message) {
        return Some((GenericAddressSpace, lack::is_among(GenericAddressSpace, mentions)));
    }
    let has_variables = lack::is_among(ProgramScopeVariables, mentions);
    if lacks(ProgramScopeVariables)
        && (states_modern || has_variables)
        && has_any(&dialect::LASTING_VARIABLE_ERRORS)
    {
        return Some((ProgramScopeVariables, has_variables));
    }
    // A device without all of these has fewer forms of them.
    (lack::is_among(Atomics, mentions) && message.ends_with("_explicit'")).then_some((Atomics, false))
}

/// Whether the error would go if a pointer without an address space, which is now a private one, could point anywhere.
fn needs_generic_pointer(message: &str) -> bool {
    let is_private = |ty: &str| ty.split('*').next().is_some_and(|pointee| pointee.contains("__private"));
    let mut types = hints::quoted(message).filter(|ty| ty.contains('*'));
    if message.contains("__constant") {
        false
    } else if message.contains("non-overlapping address spaces") || message.starts_with("casting ") {
        types.any(is_private)
    } else if message.contains("changes address space") {
        let target = if message.starts_with("initializing ") { types.next() } else { types.last() };
        target.is_some_and(is_private)
    } else {
        message.contains("'generic'")
    }
}

/// For a failure that names no feature. Compilers do name `half` and `double`.
fn likeliest(program: &Program, mentions: &[(Feature, Token)]) -> Option<Cause> {
    let (feature, token) =
        mentions.iter().find(|(feature, _)| !matches!(feature, Feature::Half | Feature::Double))?;
    Some(Cause { feature: *feature, at: Some(program.unit.locate(*token)), is_sure: true })
}

/// Whether a device with every feature would report it too. clplay's own parser knows them all.
/// `None` if there is no telling.
fn is_mistake_anywhere(error: &Diagnostic, program: &Program) -> Option<bool> {
    let tree = &program.tree;
    match hints::unknown_name_in(&error.message) {
        // The parser takes any name of this family for a built-in.
        Some(name) if name.starts_with("CLK_") => {
            Some(!built_ins::is_listed(name) && built_ins::nearest_constant(name).is_some())
        }
        // It may be called before it is declared.
        Some(name) if tree.function(name).is_some() => None,
        Some(name) => Some(tree.undeclared.iter().any(|used| used.name.is(name) && !is_extension(used))),
        None if error.message.starts_with("expected ") => Some(tree.errors > 0),
        None => INDEPENDENT_ERRORS.iter().any(|words| error.message.contains(words)).then_some(true),
    }
}

/// Extensions add more sub-group functions than the parser lists.
fn is_extension(used: &Undeclared) -> bool {
    used.role == Role::Function && used.name.text.contains("sub_group_")
}
