//! Statements stand in one list, each before those that are inside it.

use std::ops::Range;

use super::id::{ExprId, StmtId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StmtKind {
    /// It did not parse. It keeps whatever was found in it.
    Broken,
    Block,
    Declaration,
    /// Also a lone `;`.
    Expression,
    /// Its children are the branch that is taken, and that of its `else`.
    If,
    Switch,
    /// Its children are the first part of its head, and its body.
    For,
    While,
    Do,
    Return,
    Break,
    Continue,
    Goto,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// A function's body has none.
    pub parent: Option<StmtId>,
    /// What an `if`, a `switch` or a loop tests.
    pub condition: Option<ExprId>,
    /// The last part of a `for`'s head.
    pub step: Option<ExprId>,
    /// All that are inside it, however deep.
    pub exprs: Range<ExprId>,
    /// Positions among the tree's tokens. Labels and attributes come before them.
    pub tokens: Range<u32>,
}

impl StmtKind {
    pub fn is_loop(self) -> bool {
        matches!(self, Self::For | Self::While | Self::Do)
    }
}
