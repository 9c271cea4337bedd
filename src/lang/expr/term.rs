//! An expression that a worker evaluates between two steps, on the buffers as they then are.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::functions::{Function, Reduction};
use super::operators::{ArithmeticError, Binary};
use crate::data::{Array, Number, Totals};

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
    Unwritten { buffer: usize, lane: usize },
    OutOfRange { buffer: usize, index: Literal },
}

/// Where a term gets the contents of its buffers.
pub trait Contents {
    type Error: From<TermError>;

    /// A part of the buffer that has this lane, or without one all of it.
    fn part(&mut self, buffer: usize, lane: Option<usize>) -> Result<Part<'_>, Self::Error>;
}

pub struct Part<'a> {
    pub array: &'a Array,
    /// The lanes of the buffer that come before it.
    pub first: usize,
    /// The byte that outputs start full of, if this is one or may have been copied from one.
    pub marker: Option<u8>,
}

impl Part<'_> {
    /// A narrow lane may hold the marker by chance.
    fn is_unwritten(&self, lane: usize) -> bool {
        let bytes = &self.array.bytes[self.array.layout.bytes_of(lane - self.first)];
        self.marker.is_some_and(|marker| bytes.len() >= 4 && bytes.iter().all(|&byte| byte == marker))
    }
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
            &Term::Load { buffer, first, ref indices } => {
                let lane = first + self.offset(buffer, indices)?;
                let part = self.contents.part(buffer, Some(lane))?;
                if part.is_unwritten(lane) {
                    return Err(TermError::Unwritten { buffer, lane }.into());
                }
                Ok(part.array.layout.get(&part.array.bytes, lane - part.first))
            }
            &Term::Total(reduction, buffer) => {
                let whole = self.contents.part(buffer, None)?;
                let lanes = whole.array.lanes();
                if let Some(lane) =
                    whole.marker.and_then(|_| (0..lanes).find(|&lane| whole.is_unwritten(lane)))
                {
                    return Err(TermError::Unwritten { buffer, lane }.into());
                }
                Ok(reduction
                    .of(&Totals::of(whole.array).expect("only a buffer of numbers is reduced"), lanes))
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
