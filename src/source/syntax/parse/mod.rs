//! A recursive-descent parser that declares names and works out types as it goes.
//!
//! A rule gives `None` where it cannot go on. The statement or declaration around it is then skipped.

mod declarations;
mod expressions;
mod parser;
mod specifiers;
mod statements;

use parser::Parser;
pub use specifiers::is_attribute;

use super::Tree;
use crate::data::Scalar;
use crate::source::Token;

pub fn parse(tokens: Vec<Token>) -> Tree {
    let mut parser = Parser::new(tokens);
    while !parser.peek().is_empty() {
        let start = parser.at;
        if parser.external_declaration().is_none() {
            parser.skip_broken(start);
        }
        // Nothing outside functions runs, and a table can be huge.
        let tree = &mut parser.tree;
        let last = tree.functions.last();
        tree.exprs.truncate(last.map_or(0, |last| tree.body(last).exprs.end.0 as usize));
        tree.statements.truncate(last.map_or(0, |last| last.statements.end as usize));
    }
    let mut tree = parser.tree;
    tree.undeclared.retain(|used| !tree.functions_by_name.contains_key(&used.name.text));
    tree
}

/// Whether the condition of an `#if` holds, if it has a value. All its numbers are of 64 bits.
pub fn condition(tokens: &[Token]) -> Option<bool> {
    let mut parser = Parser::new(tokens.to_vec());
    parser.int = parser.tree.types.scalar(Scalar::Long);
    let condition = parser.expression()?;
    parser.peek().is_empty().then_some(parser.tree.constant(condition)? != 0)
}
