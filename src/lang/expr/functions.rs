//! The named functions and constants of expressions.

use std::f64::consts;

use serde::{Deserialize, Serialize};

use super::operators::{ArithmeticError, Binary, NEEDS_INTEGERS, TOO_LARGE};
use crate::data::{Number, Scalar, Totals};

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Float1(fn(f64) -> f64),
    Float2(fn(f64, f64) -> f64),
    Float3(fn(f64, f64, f64) -> f64),
    Cast(Scalar),
    /// Gives a float if any argument is one.
    Generic(usize, fn(&[Number]) -> Result<Number, ArithmeticError>),
    /// Gives an integer whatever the arguments are.
    Integer(usize, fn(&[Number]) -> Result<i128, ArithmeticError>),
}

use Function::{Float1, Float2, Float3, Generic, Integer};

/// The initializers that are written like calls.
pub const GENERATORS: [&str; 5] = ["random", "normal", "range", "sorted", "file"];
/// These take a whole buffer.
pub const REDUCTIONS: [&str; 5] = ["sum", "min", "max", "mean", "len"];

/// One that depends on the buffer's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reduction {
    Sum,
    Min,
    Max,
    Mean,
}

impl Reduction {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Sum, Self::Min, Self::Max, Self::Mean].into_iter().find(|own| own.name() == name)
    }

    pub fn name(self) -> &'static str {
        REDUCTIONS[self as usize]
    }

    /// For a buffer of so many `lanes`.
    pub fn of(self, totals: &Totals, lanes: usize) -> Number {
        match self {
            Self::Sum => totals.sum,
            Self::Min => totals.min,
            Self::Max => totals.max,
            Self::Mean => Number::Float(totals.sum.float() / lanes as f64),
        }
    }
}

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("abs", Generic(1, |x| Binary::Max.apply(x[0], Binary::Subtract.apply(Number::Int(0), x[0])?))),
    ("acos", Float1(f64::acos)),
    ("acosh", Float1(f64::acosh)),
    ("asin", Float1(f64::asin)),
    ("asinh", Float1(f64::asinh)),
    ("atan", Float1(f64::atan)),
    ("atan2", Float2(f64::atan2)),
    ("atanh", Float1(f64::atanh)),
    ("cbrt", Float1(f64::cbrt)),
    ("ceil", Float1(f64::ceil)),
    ("ceil_div", Integer(2, ceil_div)),
    ("clamp", Generic(3, |x| Binary::Min.apply(Binary::Max.apply(x[0], x[1])?, x[2]))),
    ("copysign", Float2(f64::copysign)),
    ("cos", Float1(f64::cos)),
    ("cosh", Float1(f64::cosh)),
    ("erf", Float1(libm::erf)),
    ("erfc", Float1(libm::erfc)),
    ("exp", Float1(f64::exp)),
    ("exp10", Float1(libm::exp10)),
    ("exp2", Float1(f64::exp2)),
    ("expm1", Float1(f64::exp_m1)),
    ("fabs", Float1(f64::abs)),
    ("floor", Float1(f64::floor)),
    ("fma", Float3(f64::mul_add)),
    ("fmax", Float2(f64::max)),
    ("fmin", Float2(f64::min)),
    ("fmod", Float2(|a, b| a % b)),
    ("hypot", Float2(f64::hypot)),
    ("isinf", Integer(1, |x| Ok(x[0].float().is_infinite().into()))),
    ("isnan", Integer(1, |x| Ok(x[0].float().is_nan().into()))),
    ("log", Float1(f64::ln)),
    ("log10", Float1(f64::log10)),
    ("log1p", Float1(f64::ln_1p)),
    ("log2", Float1(f64::log2)),
    ("mad", Float3(f64::mul_add)),
    ("mix", Float3(|a, b, share| a + (b - a) * share)),
    ("popcount", Integer(1, |x| Ok(whole(x[0])?.count_ones().into()))),
    ("pow", Float2(f64::powf)),
    ("rint", Float1(f64::round_ties_even)),
    ("round", Float1(f64::round)),
    ("round_up", Integer(2, |x| ceil_div(x)?.checked_mul(whole(x[1])?).ok_or(TOO_LARGE))),
    ("rsqrt", Float1(|x| x.sqrt().recip())),
    ("sign", Float1(|x| if x == 0.0 { x } else { x.signum() })),
    ("sin", Float1(f64::sin)),
    ("sinh", Float1(f64::sinh)),
    ("sqrt", Float1(f64::sqrt)),
    ("tan", Float1(f64::tan)),
    ("tanh", Float1(f64::tanh)),
    ("trunc", Float1(f64::trunc)),
];

fn whole(number: Number) -> Result<i128, ArithmeticError> {
    number.exact_int().ok_or(NEEDS_INTEGERS)
}

fn ceil_div(args: &[Number]) -> Result<i128, ArithmeticError> {
    match (whole(args[0])?, whole(args[1])?) {
        (_, ..=0) => Err("the second argument must be at least 1"),
        (a, b) => Ok(a.div_euclid(b) + i128::from(a.rem_euclid(b) != 0)),
    }
}

pub fn constant(name: &str) -> Option<Number> {
    Some(match name {
        "pi" | "PI" | "M_PI" | "M_PI_F" => Number::Float(consts::PI),
        "M_E" | "M_E_F" => Number::Float(consts::E),
        "inf" | "INFINITY" => Number::Float(f64::INFINITY),
        "nan" | "NAN" => Number::Float(f64::NAN),
        "FLT_MAX" => Number::Float(f32::MAX.into()),
        "INT_MAX" => Number::Int(i32::MAX.into()),
        "INT_MIN" => Number::Int(i32::MIN.into()),
        "UINT_MAX" => Number::Int(u32::MAX.into()),
        "true" => Number::Int(1),
        "false" => Number::Int(0),
        _ => return None,
    })
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        let listed = FUNCTIONS.iter().find(|(listed, _)| *listed == name).map(|(_, function)| *function);
        listed.or_else(|| Scalar::named(name).map(Self::Cast))
    }

    pub fn arity(self) -> usize {
        match self {
            Float1(_) | Self::Cast(_) => 1,
            Float2(_) => 2,
            Float3(_) => 3,
            Generic(arity, _) | Integer(arity, _) => arity,
        }
    }

    pub fn gives_float(self, any_argument_is_float: bool) -> bool {
        match self {
            Float1(_) | Float2(_) | Float3(_) => true,
            Self::Cast(scalar) => scalar.is_float(),
            Generic(..) => any_argument_is_float,
            Integer(..) => false,
        }
    }

    pub fn apply(self, args: &[Number]) -> Result<Number, ArithmeticError> {
        match self {
            Float1(f) => Ok(Number::Float(f(args[0].float()))),
            Float2(f) => Ok(Number::Float(f(args[0].float(), args[1].float()))),
            Float3(f) => Ok(Number::Float(f(args[0].float(), args[1].float(), args[2].float()))),
            Self::Cast(scalar) => Ok(scalar.cast(args[0])),
            Generic(_, f) => f(args),
            Integer(_, f) => f(args).map(Number::Int),
        }
    }
}
