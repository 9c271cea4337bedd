//! The values of a range, once its bounds are numbers. They are worked out one at a time, and never listed.

use crate::data::Number;
use crate::diagnostic::{Location, Result};
use crate::host::limits;
use crate::lang::expr::Binary;

/// The share of a step by which a float may miss the end of its range.
const SLACK: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Progression {
    low: Number,
    step: Number,
    /// The step is a factor.
    is_geometric: bool,
    pub len: usize,
}

impl Progression {
    pub fn new([low, high, step]: [Number; 3], is_geometric: bool, at: &Location) -> Result<Self> {
        let is_huge = |number: &Number| {
            !number.float().is_finite() || !number.is_float() && number.int().unsigned_abs() > 1 << 64
        };
        if let Some(number) = [low, high, step].into_iter().find(is_huge) {
            return Err(at
                .error(format!("a range cannot have {number}"))
                .hint("use finite numbers of up to 64 bits"));
        }
        let flaw = if Binary::Less.apply(high, low).is_ok_and(Number::is_true) {
            Some((format!("there are no values from {low} up to {high}"), "put the lower end first"))
        } else if is_geometric && low.float() <= 0.0 {
            Some((
                format!("a range with a factor cannot start at {low}"),
                "start above 0, and list other values beside it, as in `0, 1 to 64 by *2`",
            ))
        } else if step.float() <= f64::from(is_geometric) {
            let step = format!("{}{step}", if is_geometric { "*" } else { "" });
            Some((
                format!("steps by {step} never lead from {low} up to {high}"),
                "add more than 0, as in `by 8`, or multiply by more than 1, as in `by *2`",
            ))
        } else {
            None
        };
        if let Some((message, hint)) = flaw {
            return Err(at.error(message).hint(hint));
        }
        let whole_high = if high.is_float() { high.float().floor() as i128 } else { high.int() };
        let steps = match (low, step, is_geometric) {
            (Number::Int(low), Number::Int(step), false) => whole_high.saturating_sub(low) / step,
            (Number::Int(low), Number::Int(step), true) => (whole_high / low).max(1).ilog(step).into(),
            (.., false) => ((high.float() - low.float()) / step.float() + SLACK) as i128,
            (.., true) => ((high.float() / low.float()).log(step.float()) + SLACK) as i128,
        };
        if steps >= limits::RANGE_VALUES as i128 {
            let message = format!("this range has more than the limit of {} values", limits::RANGE_VALUES);
            return Err(at.error(message).hint("take larger steps, as in `by 64` or `by *2`"));
        }
        Ok(Self { low, step, is_geometric, len: steps as usize + 1 })
    }

    pub fn nth(&self, at: usize) -> Number {
        match (self.low, self.step, self.is_geometric) {
            (Number::Int(low), Number::Int(step), false) => Number::Int(low + at as i128 * step),
            (Number::Int(low), Number::Int(step), true) => Number::Int(low * step.pow(at as u32)),
            (low, step, false) => {
                let (low, added) = (low.float(), at as f64 * step.float());
                rounded(low + added, low.abs().max(added))
            }
            (low, step, true) => {
                let value = low.float() * libm::pow(step.float(), at as f64);
                rounded(value, value)
            }
        }
    }

    /// Whether one of its values reads like `number`.
    pub fn has(&self, number: Number) -> bool {
        let (low, step) = (self.low.float(), self.step.float());
        let at =
            if self.is_geometric { (number.float() / low).log(step) } else { (number.float() - low) / step };
        self.nth((at.round() as usize).min(self.len - 1)).to_string() == number.to_string()
    }
}

/// To 14 digits of its largest term, so that `-0.3 to 0.3 by 0.1` has 0 and 0.3, and nothing a little off.
fn rounded(value: f64, largest_term: f64) -> Number {
    let decimals = (13.0 - largest_term.log10().floor()).clamp(0.0, 340.0) as usize;
    // Adding 0 turns -0 into 0.
    Number::Float(format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0)
}
