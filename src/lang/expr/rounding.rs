//! How far a kernel's rounding may move a value, from the sizes of the terms that it is made of.
//!
//! Errors are counted in roundoffs, so that one figure serves every float type.

use super::functions::Function;
use super::operators::Binary;
use crate::data::{Number, Terms, roundings_of_sum};

/// Each term may be rounded this often, so that a kernel can reorder and regroup the expression.
const OF_A_TERM: f64 = 4.0;
/// OpenCL allows a division 2.5 ULP, and its least exact functions 16.
const OF_A_DIVISION: f64 = 5.0;
const OF_A_FUNCTION: f64 = 32.0;
/// The `native_` forms of these are exact only to a share of 1, even where their value is near 0.
const EXACT_TO_ONE: [&str; 6] = ["sin", "cos", "tan", "log", "log2", "log10"];
/// The roundoff of a `float`, over which slopes are taken.
const STEP: f64 = 1.0 / (1 << 24) as f64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

/// The error of the function with this name that does not shrink with its value.
pub fn absolute_error(function: &str) -> f64 {
    if EXACT_TO_ONE.contains(&function) { 16.0 } else { 0.0 }
}

impl Estimate {
    #[inline]
    pub fn term(value: f64) -> Self {
        Self { value, error: if value.is_finite() { OF_A_TERM * value.abs() } else { 0.0 } }
    }

    /// `error` is that of all the terms together.
    pub fn sum(terms: Terms, error: f64) -> Self {
        Self { value: terms.sum, error: error + roundings_of_sum(terms.count) * terms.partial_size() }
    }

    pub fn sum_of_stored(terms: Terms) -> Self {
        Self::sum(terms, OF_A_TERM * terms.magnitude)
    }

    /// For the operators that give floats.
    #[inline]
    pub fn binary(operator: Binary, a: Self, b: Self) -> Self {
        let (value, error) = match operator {
            Binary::Add => (a.value + b.value, a.error + b.error),
            Binary::Subtract => (a.value - b.value, a.error + b.error),
            Binary::Multiply => (a.value * b.value, a.error * b.value.abs() + b.error * a.value.abs()),
            Binary::Divide => {
                let value = a.value / b.value;
                (value, (a.error + b.error * value.abs()) / b.value.abs() + OF_A_DIVISION * value.abs())
            }
            Binary::Remainder => (a.value % b.value, a.error + b.error * (a.value / b.value).trunc().abs()),
            _ => {
                let value = if operator == Binary::Min { a.value.min(b.value) } else { a.value.max(b.value) };
                // Even in `half`, only a close call can go the other way.
                let is_close = (a.value - b.value).abs() <= (a.error + b.error) / 1024.0;
                let chosen = if value == a.value { a } else { b };
                (value, if is_close { a.error.max(b.error) } else { chosen.error })
            }
        };
        Self { value, error }
    }

    /// Slopes are taken a little to each side, so that the jump of `floor` at 2.0 excuses nothing.
    pub fn call(function: Function, args: &[Self], absolute_error: f64) -> Self {
        let moved = |arg: usize, by: f64| {
            let mut numbers = [Number::Float(0.0); 3];
            for (at, estimate) in args.iter().enumerate() {
                numbers[at] = Number::Float(estimate.value + if at == arg { by } else { 0.0 });
            }
            function.apply(&numbers[..args.len()]).map_or(f64::NAN, Number::float)
        };
        let value = moved(0, 0.0);
        let mut error = OF_A_FUNCTION * value.abs() + absolute_error;
        for (arg, estimate) in args.iter().enumerate() {
            let rises = [STEP, -STEP].map(|side| {
                let step = side * estimate.error;
                (moved(arg, 2.0 * step) - moved(arg, step)).abs()
            });
            error += rises.into_iter().filter(|rise| rise.is_finite()).fold(0.0, f64::max) / STEP;
        }
        Self { value, error }
    }
}
