//! What the names in an expression stand for.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Expr, Formula};
use crate::data::{Array, Number};
use crate::diagnostic::Result;
use crate::host::Cancel;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Number),
    /// A macro's text that is no number, such as `add`.
    Word(String),
}

impl Value {
    pub fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Word(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => f.write_str(word),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Env {
    /// `let` and `define`.
    pub values: BTreeMap<String, Value>,
    /// By-value arguments, each an array of one element.
    pub arguments: BTreeMap<String, Arc<Array>>,
    pub buffers: BTreeMap<String, Arc<Array>>,
    /// Buffers that have no values yet, for a better message than "unknown name".
    pub outputs: Vec<String>,
    pub cancel: Cancel,
}

impl Env {
    /// The value of an expression that has no index.
    pub fn number(&self, expr: &Expr) -> Result<Number> {
        Ok(Formula::bind(expr, self, None)?.block(0, 1)?.get(0))
    }

    /// A whole number of at least `least`. `what` names it in the error.
    pub fn count(&self, expr: &Expr, least: usize, what: &str) -> Result<usize> {
        let number = self.number(expr)?;
        let count =
            number.exact_int().and_then(|value| usize::try_from(value).ok()).filter(|&count| count >= least);
        count.ok_or_else(|| {
            let found = match expr.text() {
                text if text == number.to_string() => format!("not {number}"),
                text => format!("but `{text}` is {number}"),
            };
            let error = expr.at.error(format!("{what} must be a whole number from {least} to 2^64, {found}"));
            if number == Number::Int(0) && expr.text().contains('/') {
                error.hint("`/` rounds down; ceil_div(a, b) rounds up")
            } else {
                error
            }
        })
    }

    pub fn knows(&self, name: &str) -> bool {
        self.values.contains_key(name) || self.arguments.contains_key(name) || self.buffers.contains_key(name)
    }
}
