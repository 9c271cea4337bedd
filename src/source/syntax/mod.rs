//! Parses live tokens into a typed tree, and tells what its expressions read and write.
//!
//! The parser accepts more than a compiler does. What it cannot read it skips, up to the end of the
//! statement or declaration, so the rest of a broken source is still known.

mod access;
pub mod built_ins;
mod constant;
mod id;
mod literal;
mod parse;
mod statement;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod typing;

pub use access::Access;
pub use id::{ExprId, StmtId, VariableId};
pub use parse::{condition, is_attribute, parse};
pub use statement::{Stmt, StmtKind};
pub use tree::{ExprKind, Function, Role, Scope, Tree, Undeclared, Variable};
pub use types::{AddressSpace, Record, Type, TypeId};
