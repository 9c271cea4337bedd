//! The tree of a bound expression. What is constant is worked out as the tree is built.

use std::sync::Arc;

use super::functions::{Function, Reduction};
use super::operators::{Binary, NEEDS_INTEGERS};
use super::rounding::{self, Estimate};
use crate::data::{Array, Number, Scalar};
use crate::diagnostic::{Location, Result};

/// The variables that every formula over a buffer starts with. Those of `sum` follow.
pub const INDICES: [&str; 4] = ["i", "row", "col", "lane"];
pub const LANE: usize = 3;

pub struct Node {
    pub op: Op,
    pub is_float: bool,
    /// In roundoffs: the error of a constant, or the part of a function's that is absolute.
    pub error: f64,
    pub at: Location,
}

pub enum Op {
    Constant(Number),
    Variable(usize),
    Binary(Binary, Box<[Node; 2]>),
    Choice(Box<[Node; 3]>),
    Call(Function, Vec<Node>),
    Load(Box<Load>),
    /// The count, then the term, which sees one more variable.
    Sum(Box<[Node; 2]>),
    /// Of the buffer of this name, whose values only a run will tell.
    Total(Reduction, String),
}

/// Reads the lane at `first + Σ index × step`.
pub struct Load {
    pub name: String,
    pub array: Arc<Array>,
    pub first: usize,
    pub subscripts: Vec<Subscript>,
}

pub struct Subscript {
    pub index: Node,
    pub bound: usize,
    pub step: usize,
}

pub fn constant(number: Number, at: &Location) -> Node {
    let error = Estimate::term(number.float()).error;
    Node { error, ..Node::new(Op::Constant(number), number.is_float(), at) }
}

/// A constant that was worked out. A float keeps the rounding error of its terms.
pub fn folded(number: Number, estimate: impl FnOnce() -> Estimate, at: &Location) -> Node {
    let node = constant(number, at);
    if number.is_float() { Node { error: estimate().error, ..node } } else { node }
}

pub fn variable(index: usize, at: &Location) -> Node {
    Node::new(Op::Variable(index), false, at)
}

impl Node {
    pub fn new(op: Op, is_float: bool, at: &Location) -> Self {
        Self { op, is_float, error: 0.0, at: at.clone() }
    }

    /// For a constant.
    fn estimate(&self) -> Estimate {
        Estimate { value: self.constant().map_or(f64::NAN, Number::float), error: self.error }
    }

    pub fn constant(&self) -> Option<Number> {
        match self.op {
            Op::Constant(number) => Some(number),
            _ => None,
        }
    }

    /// That of the function which it calls.
    pub fn callee(&self) -> Option<&str> {
        match self.op {
            Op::Call(Function::Cast(scalar), _) => Some(scalar.name()),
            _ => Some(self.at.spelling().trim_start_matches(['(', ' ', '\t']).split_once('(')?.0.trim()),
        }
    }

    fn float_if(self, wanted: bool) -> Self {
        match self.constant() {
            _ if self.is_float || !wanted => self,
            Some(number) => constant(Number::Float(number.float()), &self.at),
            None => {
                let at = self.at.clone();
                Self::new(Op::Call(Function::Cast(Scalar::Double), vec![self]), true, &at)
            }
        }
    }

    pub fn truth(self) -> Result<Self> {
        let at = self.at.clone();
        binary(Binary::NotEqual, self, constant(Number::Int(0), &at), &at)
    }
}

pub fn binary(operator: Binary, left: Node, right: Node, at: &Location) -> Result<Node> {
    // One that cannot be folded may sit in a branch that is never taken, so its fault waits.
    if let Some(Ok(value)) = left.constant().zip(right.constant()).map(|(a, b)| operator.apply(a, b)) {
        return Ok(folded(value, || Estimate::binary(operator, left.estimate(), right.estimate()), at));
    }
    let any_float = left.is_float || right.is_float;
    if any_float && operator.apply(Number::Float(1.0), Number::Float(1.0)).is_err() {
        return Err(at.error(NEEDS_INTEGERS).hint("convert with int(…) or uint(…)"));
    }
    let sides = [left.float_if(any_float), right.float_if(any_float)];
    Ok(Node::new(Op::Binary(operator, Box::new(sides)), any_float && !operator.is_comparison(), at))
}

pub fn choice(condition: Node, then: Node, otherwise: Node, at: &Location) -> Node {
    let is_float = then.is_float || otherwise.is_float;
    let (then, otherwise) = (then.float_if(is_float), otherwise.float_if(is_float));
    match condition.constant() {
        Some(known) if known.is_true() => then,
        Some(_) => otherwise,
        None => Node::new(Op::Choice(Box::new([condition, then, otherwise])), is_float, at),
    }
}

pub fn call(name: &str, function: Function, args: Vec<Node>, at: &Location) -> Node {
    let error = rounding::absolute_error(name);
    let constants: Option<Vec<Number>> = args.iter().map(Node::constant).collect();
    if let Some(Ok(value)) = constants.map(|constants| function.apply(&constants)) {
        let estimates: Vec<Estimate> = args.iter().map(Node::estimate).collect();
        return folded(value, || Estimate::call(function, &estimates, error), at);
    }
    let is_float = function.gives_float(args.iter().any(|arg| arg.is_float));
    Node { error, ..Node::new(Op::Call(function, args), is_float, at) }
}
