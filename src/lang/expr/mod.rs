//! The expressions of directives: parsed once, bound to names, then evaluated a block at a time.

mod bind;
mod column;
mod env;
mod eval;
mod functions;
mod operators;
mod parse;
mod syntax;
mod tokens;

pub use bind::{INDICES, Load, Node, Op};
pub use env::{Env, Target, Value};
pub use eval::Formula;
pub use functions::Function;
pub use operators::Binary;
pub use parse::expression;
pub use syntax::{Expr, Kind};
pub use tokens::{Token, Tokens, outside_quotes};

#[cfg(test)]
mod tests;
