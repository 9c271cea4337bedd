//! Whether numbers fit the type that they are stored in.

use crate::data::{Block, Number, Scalar};
use crate::diagnostic::{Location, Result};
use crate::lang::expr::{Env, Expr};

/// Values that the user spelled out must arrive unchanged.
pub fn check_fit(
    numbers: impl IntoIterator<Item = Number>,
    scalar: Scalar,
    name: &str,
    at: &Location,
) -> Result<()> {
    let Some((position, number)) = numbers.into_iter().enumerate().find(|(_, number)| !scalar.holds(*number))
    else {
        return Ok(());
    };
    let place = if position > 0 { format!(" (at index {position})") } else { String::new() };
    Err(at
        .error(format!("{number}{place} does not fit `{name}`, whose type is {}", scalar.name()))
        .hint(scalar.advice_to_fit()))
}

/// C passes the constant of an enum, such as `1 << 31`, to an `int` and a `uint` alike.
pub fn with_sign_of(scalar: Scalar, number: Number, expr: &Expr, env: &Env) -> Number {
    let is_of_enum = expr.names().into_iter().any(|name| env.enums.contains(name));
    let has_32_bits = Scalar::Int.holds(number) || Scalar::UInt.holds(number);
    if is_of_enum && has_32_bits && matches!(scalar, Scalar::Int | Scalar::UInt) {
        scalar.cast(number)
    } else {
        number
    }
}

pub fn first_that_wraps(block: &Block, scalar: Scalar) -> Option<Number> {
    if scalar.is_float() {
        return None;
    }
    let (least, greatest) = scalar.int_range();
    let (low, high) = (least as i64, greatest.min(i64::MAX.into()) as i64);
    match block {
        Block::Int(values)
            if values.iter().fold(true, |all, &value| all & (value >= low) & (value <= high)) =>
        {
            None
        }
        _ => block.numbers().find(|number| !(least..=greatest).contains(&number.int())),
    }
}
