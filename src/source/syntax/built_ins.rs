//! The names that OpenCL C declares by itself.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::types::Type;
use crate::data::{self, Scalar};
use crate::text::{human, is_among};

const WORK_ITEM: &str = "get_work_dim get_global_size get_global_id get_local_size get_enqueued_local_size \
    get_local_id get_num_groups get_group_id get_global_offset get_global_linear_id get_local_linear_id \
    get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups \
    get_sub_group_id get_sub_group_local_id";
const MATH: &str = "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign \
    cos cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb \
    ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow pown powr \
    remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc \
    abs abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat upsample \
    popcount mad24 mul24 degrees mix radians step smoothstep sign cross dot distance length normalize \
    fast_distance fast_length fast_normalize bitselect select shuffle shuffle2 any all";
const FAST_MATH: &str = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan";
pub(super) const RELATIONAL: &str = "isequal isnotequal isgreater isgreaterequal isless islessequal \
    islessgreater isfinite isinf isnan isnormal isordered isunordered signbit";
const OTHERS: &str = "barrier mem_fence read_mem_fence write_mem_fence atomic_work_item_fence atomic_init \
    async_work_group_copy async_work_group_strided_copy wait_group_events prefetch printf to_global to_local \
    to_private get_fence read_pipe write_pipe reserve_read_pipe reserve_write_pipe commit_read_pipe \
    commit_write_pipe is_valid_reserve_id get_pipe_num_packets get_pipe_max_packets enqueue_kernel \
    enqueue_marker get_default_queue ndrange_1D ndrange_2D ndrange_3D retain_event release_event \
    create_user_event is_valid_event set_user_event_status capture_event_profiling_info \
    get_kernel_work_group_size get_kernel_preferred_work_group_size_multiple";
const IMAGE_QUERIES: &str = "width height depth dim array_size channel_data_type channel_order";
const OLD_ATOMICS: &str = "add sub xchg inc dec cmpxchg min max and or xor";
const ATOMICS: &str = "store load exchange compare_exchange_strong compare_exchange_weak fetch_add \
    fetch_sub fetch_or fetch_xor fetch_and fetch_min fetch_max flag_test_and_set flag_clear";
const COLLECTIVES: &str = "barrier all any broadcast reduce_add reduce_min reduce_max scan_exclusive_add \
    scan_exclusive_min scan_exclusive_max scan_inclusive_add scan_inclusive_min scan_inclusive_max \
    reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe";
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

const OPAQUE_TYPES: &str = "sampler_t event_t queue_t ndrange_t clk_event_t reserve_id_t";
const ENUM_TYPES: &str =
    "cl_mem_fence_flags memory_order memory_scope kernel_enqueue_flags_t clk_profiling_info";
const OTHER_CONSTANTS: &str = "__func__ __FUNCTION__ NULL ATOMIC_FLAG_INIT ATOMIC_VAR_INIT MAX_WORK_DIM";
const FLAGS: &str = "LOCAL_MEM_FENCE GLOBAL_MEM_FENCE IMAGE_MEM_FENCE NORMALIZED_COORDS_TRUE NORMALIZED_COORDS_FALSE \
    ADDRESS_NONE ADDRESS_CLAMP ADDRESS_CLAMP_TO_EDGE ADDRESS_REPEAT ADDRESS_MIRRORED_REPEAT FILTER_NEAREST \
    FILTER_LINEAR";
const ENQUEUE_FLAGS: &str = "ENQUEUE_FLAGS_NO_WAIT ENQUEUE_FLAGS_WAIT_KERNEL ENQUEUE_FLAGS_WAIT_WORK_GROUP SUCCESS \
    NULL_EVENT NULL_QUEUE NULL_RESERVE_ID";
const MEMORY_ORDERS: &str = "order_relaxed order_acquire order_release order_acq_rel order_seq_cst scope_work_item \
    scope_sub_group scope_work_group scope_device scope_all_svm_devices scope_all_devices";
const INTEGER_LIMITS: &str = "CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN \
    USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX";
const FLOAT_LIMITS: &str = "MAXFLOAT HUGE_VALF HUGE_VAL INFINITY NAN";
const MATH_CONSTANTS: &str = "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2";
const FLOAT_PROPERTIES: &str = "DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP RADIX MAX MIN EPSILON";

/// Each of the `words`, between each prefix and each suffix.
fn spellings(prefixes: &[&str], words: &str, suffixes: &[&str]) -> Vec<String> {
    let mut names = Vec::new();
    for word in words.split(' ') {
        for prefix in prefixes {
            names.extend(suffixes.iter().map(|suffix| [prefix, word, suffix].concat()));
        }
    }
    names
}

/// The ones in common use.
static CONSTANTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    [
        spellings(&["CLK_"], FLAGS, &[""]),
        spellings(&["CLK_"], ENQUEUE_FLAGS, &[""]),
        spellings(&["memory_"], MEMORY_ORDERS, &[""]),
        spellings(&["M_"], MATH_CONSTANTS, &["", "_F"]),
        spellings(&["FLT_", "DBL_"], FLOAT_PROPERTIES, &[""]),
        spellings(&[""], FLOAT_LIMITS, &[""]),
        spellings(&[""], INTEGER_LIMITS, &[""]),
    ]
    .concat()
});

static FUNCTIONS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let mut names = HashSet::new();
    let mut add = |prefixes: &[&str], words: &str, suffixes: &[&str]| {
        names.extend(spellings(prefixes, words, suffixes))
    };
    for words in [WORK_ITEM, MATH, RELATIONAL, OTHERS] {
        add(&[""], words, &[""]);
    }
    add(&["native_", "half_"], FAST_MATH, &[""]);
    add(&["get_image_"], IMAGE_QUERIES, &[""]);
    add(&["read_image", "write_image"], "f i ui h", &[""]);
    add(&["atomic_", "atom_"], OLD_ATOMICS, &[""]);
    add(&["atomic_"], ATOMICS, &["", "_explicit"]);
    add(&["work_group_", "sub_group_"], COLLECTIVES, &[""]);
    add(&["vload", "vstore"], "2 3 4 8 16", &[""]);
    add(&["vload_half", "vloada_half"], " 2 3 4 8 16", &[""]);
    add(&["vstore_half", "vstorea_half"], " 2 3 4 8 16", &ROUNDINGS);
    for ty in data::Type::built_ins() {
        let name = ty.to_string();
        add(&["as_"], &name, &[""]);
        add(&["convert_"], &name, &ROUNDINGS);
        if !ty.scalar().is_some_and(Scalar::is_float) {
            add(&["convert_"], &format!("{name}_sat"), &ROUNDINGS);
        }
    }
    names
});

pub fn is_function(name: &str) -> bool {
    FUNCTIONS.contains(name)
}

/// The function that a name most likely stands for: one with the same words, or else a near one.
pub fn nearest_function(name: &str) -> Option<&'static str> {
    fn sorted_words(name: &str) -> Vec<String> {
        let mut words: Vec<String> = name.split('_').map(str::to_lowercase).collect();
        words.sort_unstable();
        words
    }
    if is_function(name) {
        return None;
    }
    let (words, all) = (sorted_words(name), || FUNCTIONS.iter().map(String::as_str));
    let reordered = all().filter(|known| sorted_words(known) == words).min();
    reordered.or_else(|| human::nearest(name, all()))
}

/// The constant that a name is one slip away from, or that it is without its `CLK_`.
pub fn nearest_constant(name: &str) -> Option<&'static str> {
    let capitals = name.to_uppercase();
    let is_near = |known: &&str| {
        known.strip_prefix("CLK_") == Some(name)
            || *known == capitals
            || (name.len() > 5 && strsim::osa_distance(known, name) == 1)
    };
    CONSTANTS.iter().map(String::as_str).find(is_near)
}

/// Whether it is a function, a type or a constant that is listed here, and not just of a reserved family.
pub fn is_listed(name: &str) -> bool {
    is_function(name) || named_type(name).is_some() || CONSTANTS.iter().any(|known| known == name)
}

pub fn named_type(name: &str) -> Option<Type> {
    let plain = name.strip_prefix("atomic_").unwrap_or(name);
    let (scalar, lanes) = match (plain, data::Type::named(plain)) {
        (_, Some(ty)) => (ty.scalar()?, ty.lanes()),
        ("size_t" | "uintptr_t", _) => (Scalar::ULong, 1),
        ("ptrdiff_t" | "intptr_t", _) => (Scalar::Long, 1),
        ("flag", _) if plain != name => (Scalar::Int, 1),
        ("bool" | "_Bool", _) => (Scalar::UChar, 1),
        ("void", _) => return Some(Type::Void),
        _ if is_among(name, ENUM_TYPES) => (Scalar::Int, 1),
        _ if is_among(name, OPAQUE_TYPES) => return Some(Type::Opaque),
        _ if ["image1d_", "image2d_", "image3d_"].iter().any(|kind| name.starts_with(kind))
            && name.ends_with("_t") =>
        {
            return Some(Type::Image);
        }
        _ => return None,
    };
    Some(if plain == name { Type::Number(scalar, lanes) } else { Type::Atomic(scalar) })
}

/// The type of a built-in constant. All the floating ones count as `float`.
pub fn constant_type(name: &str) -> Option<Scalar> {
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    let is_math = after(&["M_"]).is_some_and(|rest| {
        is_among(rest.strip_suffix("_F").or(rest.strip_suffix("_H")).unwrap_or(rest), MATH_CONSTANTS)
    });
    let is_property = after(&["FLT_", "DBL_", "HALF_"]).is_some_and(|rest| is_among(rest, FLOAT_PROPERTIES));
    if is_math || is_property || is_among(name, FLOAT_LIMITS) {
        return Some(Scalar::Float);
    }
    let is_flag = after(&["CLK_", "CL_", "FP_FAST_", "FP_ILOGB", "memory_order_", "memory_scope_"]).is_some();
    let limit = integer_limit(name).map(|(_, scalar)| scalar);
    limit.or((is_flag || is_among(name, OTHER_CONSTANTS)).then_some(Scalar::Int))
}

/// The value and type of a name such as `INT_MAX`.
pub fn integer_limit(name: &str) -> Option<(i128, Scalar)> {
    let (ty, end) = name.split_once('_')?;
    let scalar = Scalar::named(&ty.to_lowercase().replace("shrt", "short").replace("schar", "char"));
    let scalar = scalar
        .filter(|scalar| !scalar.is_float() && !ty.contains("SHORT") && ty.starts_with(char::is_uppercase))?;
    let value = match end {
        "MIN" if scalar.is_signed() => scalar.int_range().0,
        "MAX" => scalar.int_range().1,
        "BIT" if ty == "CHAR" => 8,
        _ => return None,
    };
    Some((value, if scalar.size() < 4 { Scalar::Int } else { scalar }))
}

/// Whether a device's compiler may give the name a meaning of its own.
pub fn is_reserved(name: &str) -> bool {
    name.starts_with('_')
        || ["cl_", "POCL", "LLVM"].iter().any(|prefix| name.starts_with(prefix))
        || constant_type(name).is_some()
        || named_type(name).is_some()
        || (name.starts_with(char::is_lowercase) && is_function(name))
}
