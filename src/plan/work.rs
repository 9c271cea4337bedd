//! The `bytes` and `flops` of one run.

use crate::diagnostic::Result;
use crate::lang::expr::{Env, Expr};

pub fn amount(expr: &Expr, env: &Env) -> Result<f64> {
    let amount = env.number(expr)?.float();
    if amount.is_finite() && amount >= 0.0 {
        return Ok(amount);
    }
    Err(expr
        .at
        .error(format!("the work of a run cannot be {amount}"))
        .hint("give the bytes or operations of one run"))
}
