//! Which optional features a source uses, and which `-cl-std` gives them.

use crate::device::protocol::{DeviceInfo, Feature};
use crate::source::syntax::{AddressSpace, Scope, Tree};
use crate::source::{Predefined, Token, Unit};

/// How compilers refuse a variable that outlives a launch.
pub const LASTING_VARIABLE_ERRORS: [&str; 2] =
    ["must reside in constant address space", "cannot be declared static"];

const SUB_GROUP_QUERIES: [&str; 3] =
    ["get_num_sub_groups", "get_enqueued_num_sub_groups", "get_max_sub_group_size"];

/// The feature that the token at `at` asks for.
fn feature_of(tokens: &[Token], at: usize) -> Option<Feature> {
    let (name, next) = (tokens[at].spelling(), tokens.get(at + 1).copied());
    if name.len() < 4 {
        return None;
    }
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let (is_called, declares) = (next.is_some_and(|next| next.is("(")), next.is_some_and(Token::is_name));
    let is_type = |scalar: &str| {
        name.strip_prefix(scalar).is_some_and(|lanes| ["", "2", "3", "4", "8", "16"].contains(&lanes))
    };
    Some(match name {
        "enqueue_kernel" | "get_default_queue" if is_called => Feature::DeviceEnqueue,
        "pipe" if declares => Feature::Pipes,
        "read_pipe" | "write_pipe" if is_called => Feature::Pipes,
        "generic" | "__generic" if declares => Feature::GenericAddressSpace,
        "to_global" | "to_local" | "to_private" | "get_fence" if is_called => Feature::GenericAddressSpace,
        _ if is_called
            && starts(&[
                "work_group_reduce_",
                "work_group_scan_",
                "work_group_broadcast",
                "work_group_all",
                "work_group_any",
            ]) =>
        {
            Feature::WorkGroupFunctions
        }
        _ if is_called
            && (starts(&["sub_group_", "intel_sub_group_", "get_sub_group_"])
                || SUB_GROUP_QUERIES.contains(&name)) =>
        {
            Feature::SubGroups
        }
        "atomic_int" | "atomic_uint" | "atomic_long" | "atomic_ulong" | "atomic_float" | "atomic_flag" => {
            Feature::Atomics
        }
        _ if is_called && starts(&["convert_half", "as_half"]) => Feature::Half,
        _ if is_type("double") => Feature::Double,
        // Any device can point at halves and move them with `vload_half`.
        _ if is_type("half") && declares && !next.is_some_and(|next| next.is("const")) => Feature::Half,
        _ if starts(&["image1d_", "image2d_", "image3d_"]) && name.ends_with("_t") => Feature::Images,
        _ => return None,
    })
}

fn features_in<'a>(tokens: &'a [Token], tree: &'a Tree) -> impl Iterator<Item = (Feature, Token)> {
    // A source may define its own function of such a name, as a fallback.
    (0..tokens.len())
        .filter_map(|at| Some((feature_of(tokens, at)?, tokens[at])))
        .filter(|(_, token)| tree.overloads(token.text).next().is_none())
}

/// The features that a kernel uses, or that any code does, each with a place where it does.
pub fn needed_features(tree: &Tree, kernel: Option<&str>) -> Vec<(Feature, Token)> {
    let functions = kernel.map_or_else(|| tree.functions.iter().collect(), |kernel| tree.reachable(kernel));
    let mut found: Vec<_> =
        functions.iter().flat_map(|function| features_in(tree.tokens_of(function), tree)).collect();
    if kernel.is_none() {
        found.extend(tree.outside(false).flat_map(|tokens| features_in(tokens, tree)));
        // Without the word `global`, it is more likely a constant that lacks its own word.
        let globals = tree.variables.iter().filter(|variable| {
            matches!(variable.scope, Scope::Program | Scope::Static)
                && variable.space == Some(AddressSpace::Global)
        });
        found.extend(globals.map(|variable| (Feature::ProgramScopeVariables, variable.name)));
    }
    found
}

pub fn newest_standard(device: &DeviceInfo) -> Option<&'static str> {
    match device.language {
        300.. => Some("CL3.0"),
        200.. => Some("CL2.0"),
        _ => None,
    }
}

/// Whether the name came with OpenCL C 2 or 3, and belongs to no optional feature.
fn is_newer(name: &str) -> bool {
    matches!(
        name,
        "get_global_linear_id"
            | "get_local_linear_id"
            | "get_enqueued_local_size"
            | "work_group_barrier"
            | "ctz"
            | "read_write"
            | "__read_write"
    ) || ["__opencl_c_", "memory_order_", "memory_scope_"].iter().any(|prefix| name.starts_with(prefix))
}

/// Code that an `#if` has switched off does not count.
pub fn wants_modern(unit: &Unit, tree: &Tree) -> bool {
    needed_features(tree, None).iter().any(|(feature, _)| feature.is_modern())
        || tree.tokens.iter().any(|token| token.text.len() > 2 && is_newer(&token.text))
        || unit.notes.consulted.iter().any(|name| is_newer(name))
}

/// Plain pointers and variables outside functions use OpenCL 2 without naming any part of it. And a
/// macro that only the compiler has may switch on code that does name one.
pub fn newer_standard_may_help(log: &str, device: &DeviceInfo) -> bool {
    (newest_standard(device).is_some() && log.split('\'').any(is_newer))
        || (log.contains("changes address space") && device.supports(Feature::GenericAddressSpace))
        || (log.contains("blocks support disabled") && device.supports(Feature::DeviceEnqueue))
        || (LASTING_VARIABLE_ERRORS.iter().any(|words| log.contains(words))
            && device.supports(Feature::ProgramScopeVariables))
}

/// The `__OPENCL_C_VERSION__` of a build.
pub fn language(device: &DeviceInfo, standard: Option<&str>) -> u32 {
    let stated =
        standard.and_then(|standard| standard.trim_start_matches(['C', 'L', 'c', 'l']).parse::<f32>().ok());
    stated.map_or(device.default_language(), |version| (version * 100.0).round() as u32)
}

/// The macros that the device's compiler should define by itself.
pub fn predefined(device: &DeviceInfo, standard: Option<&str>) -> Predefined {
    let version = language(device, standard);
    let versions = [
        ("__OPENCL_C_VERSION__", version),
        ("__OPENCL_VERSION__", device.language),
        ("CL_VERSION_1_0", 100),
        ("CL_VERSION_1_1", 110),
        ("CL_VERSION_1_2", 120),
        ("CL_VERSION_2_0", 200),
        ("CL_VERSION_3_0", 300),
        ("__ENDIAN_LITTLE__", 1),
    ];
    let features = device.macros.iter().filter(|name| version >= 200 || !name.starts_with("__opencl_c_"));
    versions
        .into_iter()
        .chain(features.map(|name| (name.as_str(), 1)))
        .map(|(name, value)| (name.into(), Some(value.to_string())))
        .collect()
}
