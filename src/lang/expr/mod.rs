//! The expressions of directives: parsed once, bound to names, then evaluated a block at a time.

mod bind;
mod column;
mod defined;
mod env;
mod estimate;
mod eval;
mod functions;
mod locals;
mod node;
mod operators;
mod parse;
mod rounding;
mod staging;
mod syntax;
mod term;
mod tokens;

pub use defined::{DefinedFunction, Functions};
pub use env::{Env, Target, Unknowns, Value};
pub use eval::Formula;
pub use functions::{Function, GENERATORS, REDUCTIONS, Reduction};
pub use node::{INDICES, Load, Node, Op};
pub use operators::Binary;
pub use parse::expression;
pub use rounding::Estimate;
pub use staging::Staged;
pub use syntax::{Expr, Kind, Range};
pub use term::{Contents, Counters, Index, Literal, Part, Term, TermError};
pub use tokens::{Token, Tokens, outside_quotes};

#[cfg(test)]
mod tests;
