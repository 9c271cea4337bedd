//! A function's loops, with the parts of their heads.

use std::ops::Range;

use crate::source::syntax::{ExprId, ExprKind, Function, StmtId, StmtKind, Tree, VariableId};

/// Generated code can have thousands of loops, and the first ones tell enough.
pub const MOST_LOOPS: usize = 256;

pub struct Loop {
    /// The expressions of the first part of a `for`.
    pub start: Vec<ExprId>,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    /// All that is in it, head included.
    pub exprs: Range<ExprId>,
    /// The position of the loop that it is in.
    pub outer: Option<usize>,
}

pub fn loops(tree: &Tree, function: &Function) -> Vec<Loop> {
    let is_loop = |id: &StmtId| tree.statement(*id).kind.is_loop();
    let ids: Vec<StmtId> = tree.statements_of(function).filter(is_loop).take(MOST_LOOPS).collect();
    let read = |&id: &StmtId| {
        let statement = tree.statement(id);
        Loop {
            start: if statement.kind == StmtKind::For { tree.roots(id.first_child()) } else { Vec::new() },
            condition: statement.condition,
            step: statement.step,
            exprs: statement.exprs.clone(),
            outer: tree.enclosing(id).find_map(|outer| ids.binary_search(&outer).ok()),
        }
    };
    ids.iter().map(read).collect()
}

impl Loop {
    /// The `k` of `for (int k = 0; …)`.
    pub fn counter(&self, tree: &Tree) -> Option<VariableId> {
        let mut first = *self.start.first()?;
        while tree.expr(first).kind == ExprKind::Comma {
            first = tree.left(first);
        }
        if tree.expr(first).kind == ExprKind::Assign { tree.as_variable(tree.left(first)) } else { None }
    }
}
