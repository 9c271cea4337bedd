//! An expression that a worker evaluates between two steps, on the buffers as they then are.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::functions::{Function, Reduction};
use super::operators::{ArithmeticError, Binary};
use crate::data::{Number, Totals};

/// A number that equals another only if their bits do, so that steps can be compared and hashed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Literal(pub Number);

impl Literal {
    fn bits(self) -> (bool, i128) {
        match self.0 {
            Number::Int(value) => (false, value),
            Number::Float(value) => (true, value.to_bits().into()),
        }
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

/// Buffers are known by their positions in a pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Constant(Literal),
    /// That of the `repeat` which has this name for it.
    Counter(String),
    /// That of a `sum`, by the number of sums around that.
    Variable(usize),
    Binary(Binary, Box<[Term; 2]>),
    Choice(Box<[Term; 3]>),
    Call(String, Vec<Term>),
    /// The lane at `first + Σ index × step`.
    Load {
        buffer: usize,
        first: usize,
        indices: Vec<Index>,
    },
    Total(Reduction, usize),
    /// The count, then the term.
    Sum(Box<[Term; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Index {
    pub term: Term,
    pub bound: usize,
    pub step: usize,
}

/// Why a term has no value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TermError {
    Arithmetic(String),
    OutOfRange { buffer: usize, index: Literal },
}

/// Where a term gets the contents of its buffers.
pub trait Contents {
    type Error: From<TermError>;

    fn lane(&mut self, buffer: usize, lane: usize) -> Result<Number, Self::Error>;

    fn totals(&mut self, buffer: usize) -> Result<(Totals, usize), Self::Error>;
}

pub type Counters = BTreeMap<String, usize>;

impl Term {
    pub fn number(number: impl Into<Number>) -> Self {
        Self::Constant(Literal(number.into()))
    }

    pub fn value<C: Contents>(&self, contents: &mut C, counters: &Counters) -> Result<Number, C::Error> {
        Evaluation { contents, counters, variables: Vec::new() }.of(self)
    }

    /// Those that it may read.
    pub fn buffers(&self) -> Vec<usize> {
        let of_all = |terms: &[Self]| terms.iter().flat_map(Self::buffers).collect();
        match self {
            Self::Constant(_) | Self::Counter(_) | Self::Variable(_) => Vec::new(),
            Self::Binary(_, parts) | Self::Sum(parts) => of_all(&parts[..]),
            Self::Choice(parts) => of_all(&parts[..]),
            Self::Call(_, args) => of_all(args),
            Self::Load { buffer, indices, .. } => {
                indices.iter().flat_map(|index| index.term.buffers()).chain([*buffer]).collect()
            }
            Self::Total(_, buffer) => vec![*buffer],
        }
    }
}

struct Evaluation<'a, C> {
    contents: &'a mut C,
    counters: &'a Counters,
    variables: Vec<i128>,
}

impl<C: Contents> Evaluation<'_, C> {
    fn of(&mut self, term: &Term) -> Result<Number, C::Error> {
        let failed = |cause: ArithmeticError| C::Error::from(TermError::Arithmetic(cause.to_owned()));
        match term {
            Term::Constant(Literal(number)) => Ok(*number),
            Term::Counter(name) => Ok(self.counters.get(name).copied().unwrap_or(0).into()),
            Term::Variable(depth) => Ok(Number::Int(self.variables[*depth])),
            Term::Binary(operator, sides) => {
                operator.apply(self.of(&sides[0])?, self.of(&sides[1])?).map_err(failed)
            }
            Term::Choice(parts) => {
                let taken = if self.of(&parts[0])?.is_true() { 1 } else { 2 };
                self.of(&parts[taken])
            }
            Term::Call(name, args) => {
                let args = args.iter().map(|arg| self.of(arg)).collect::<Result<Vec<_>, _>>()?;
                Function::named(name).expect("it was bound by this name").apply(&args).map_err(failed)
            }
            Term::Load { buffer, first, indices } => {
                let lane = self.offset(*buffer, indices)?;
                self.contents.lane(*buffer, first + lane)
            }
            Term::Total(reduction, buffer) => {
                let (totals, lanes) = self.contents.totals(*buffer)?;
                Ok(reduction.of(&totals, lanes))
            }
            Term::Sum(parts) => {
                let mut total = Number::Int(0);
                for variable in 0..self.of(&parts[0])?.int() {
                    self.variables.push(variable);
                    total = Binary::Add.apply(total, self.of(&parts[1])?).map_err(failed)?;
                    self.variables.pop();
                }
                Ok(total)
            }
        }
    }

    fn offset(&mut self, buffer: usize, indices: &[Index]) -> Result<usize, C::Error> {
        let mut lanes = 0;
        for Index { term, bound, step } in indices {
            let index = self.of(term)?;
            match usize::try_from(index.int()) {
                Ok(index) if index < *bound => lanes += index * step,
                _ => return Err(TermError::OutOfRange { buffer, index: Literal(index) }.into()),
            }
        }
        Ok(lanes)
    }
}
