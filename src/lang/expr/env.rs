//! What the names in an expression stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::{Expr, Functions};
use crate::data::{Array, Number};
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

    /// Without spaces, as in a variant's name.
    pub fn spelling(&self) -> String {
        self.to_string().replace(' ', "")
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

/// The buffer that a formula gives values for.
#[derive(Clone, Debug)]
pub struct Target {
    pub shape: Vec<usize>,
    /// Lanes per element.
    pub lanes: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Env {
    /// `let` and `define`.
    pub values: BTreeMap<String, Value>,
    pub functions: Functions,
    /// The values that are worked out anew for each step that uses them. They hide those among `values`.
    pub formulas: BTreeMap<String, Expr>,
    /// The names among those that are constants of the source's enums.
    pub enums: BTreeSet<&'static str>,
    /// By-value arguments, each an array of one element.
    pub arguments: BTreeMap<String, Arc<Array>>,
    pub buffers: BTreeMap<String, Arc<Array>>,
    /// Buffers that have no values yet, for a better message than "unknown name".
    pub outputs: Vec<String>,
    pub cancel: Cancel,
}

/// The names whose values only a run will tell.
pub struct Unknowns {
    pub counters: Vec<String>,
    /// The environment has their outlines.
    pub buffers: BTreeSet<String>,
}

impl Env {
    pub fn knows(&self, name: &str) -> bool {
        self.values.contains_key(name) || self.arguments.contains_key(name) || self.buffers.contains_key(name)
    }
}
