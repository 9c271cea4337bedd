//! What one operator or call costs, from its spelling and its type alone.

use crate::source::syntax::{ExprId, ExprKind, Tree, Type};
use crate::text::is_among;

/// The floating-point functions that compare, pick or move, and so are no arithmetic.
const NO_FLOPS: &str = "fabs copysign fmin fmax min max maxmag minmag clamp step sign select bitselect \
    shuffle shuffle2 floor ceil round rint trunc nan nextafter";
/// A GPU has an instruction for the `native_` forms. The exact ones take a few more, or a whole routine.
const SHORT_ROUTINES: &str = "sqrt rsqrt exp exp2 exp10";
const LONG_ROUTINES: &str = "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt cos cosh \
    cospi erf erfc expm1 fmod hypot lgamma lgamma_r log log2 log10 log1p pow pown powr remainder remquo rootn sin \
    sincos sinh sinpi tan tanh tanpi tgamma";
const SHORT_ROUTINE: u64 = 8;
const LONG_ROUTINE: u64 = 24;

/// For one work-item.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arithmetic {
    pub operations: u64,
    pub flops: u64,
}

/// Whether it is a float, and its lanes.
fn number(tree: &Tree, id: ExprId) -> (bool, u64) {
    match tree.type_of(id) {
        Type::Number(scalar, lanes) => (scalar.is_float(), lanes as u64),
        _ => (false, 1),
    }
}

/// Its operands count by themselves. `is_constant` tells which the compiler knows.
pub fn of(tree: &Tree, id: ExprId, is_constant: impl Fn(ExprId) -> bool) -> Arithmetic {
    let ((is_float, lanes), word) = (number(tree, id), tree.token(id).spelling());
    let (operations, flops) = match (tree.expr(id).kind, word.trim_end_matches('=')) {
        _ if is_constant(id) => (0, 0),
        (ExprKind::Assign, "") => (0, 0),
        (ExprKind::Binary | ExprKind::Assign, operator @ ("+" | "-" | "*" | "/" | "%")) => {
            let is_float = is_float || number(tree, tree.right(id)).0;
            let divides = matches!(operator, "/" | "%") && !is_constant(tree.right(id));
            (if divides { SHORT_ROUTINE } else { 1 }, u64::from(is_float))
        }
        (ExprKind::Step, _) => (1, u64::from(is_float)),
        (ExprKind::Binary | ExprKind::Assign | ExprKind::Unary | ExprKind::Conditional, _) => (1, 0),
        (ExprKind::Call, _) if tree.function(word).is_none() => return call(tree, id, word),
        _ => (0, 0),
    };
    Arithmetic { operations: operations * lanes, flops: flops * lanes }
}

fn call(tree: &Tree, id: ExprId, name: &str) -> Arithmetic {
    let starts = |prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
    if starts("as_") {
        return Arithmetic::default();
    }
    if starts("get_ vload vstore read_ write_ atom async_ work_group_ sub_group_") {
        return Arithmetic { operations: 1, flops: 0 };
    }
    let lanes = tree.operands_backwards(id).map(|arg| number(tree, arg).1).max().unwrap_or(1);
    let flops = match name.trim_start_matches("fast_") {
        _ if !number(tree, id).0 || starts("convert_") || is_among(name, NO_FLOPS) => 0,
        "fma" | "mad" | "length" => 2 * lanes,
        "dot" => 2 * lanes - 1,
        "mix" | "distance" | "normalize" => 3 * lanes,
        "cross" => 9,
        _ => lanes,
    };
    let operations = match name {
        "length" | "distance" | "normalize" => flops + SHORT_ROUTINE,
        _ if is_among(name, SHORT_ROUTINES) => SHORT_ROUTINE * lanes,
        _ if is_among(name, LONG_ROUTINES) => LONG_ROUTINE * lanes,
        _ => flops.max(lanes),
    };
    Arithmetic { operations, flops }
}
