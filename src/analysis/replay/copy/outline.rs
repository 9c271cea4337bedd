//! How the statements of a function lie within each other, and where their labels and heads are.

use std::collections::HashMap;
use std::ops::Range;

use crate::analysis::rewrite;
use crate::source::syntax::{Function, Stmt, StmtId, StmtKind, Tree};

pub struct Outline<'a> {
    tree: &'a Tree,
    /// In the order of the source, without those in a `^{ … }`.
    pub statements: Vec<StmtId>,
    /// Without the blocks that stand in expressions.
    children: HashMap<StmtId, Vec<StmtId>>,
}

impl<'a> Outline<'a> {
    pub fn of(tree: &'a Tree, function: &Function) -> Self {
        let blocks = rewrite::blocks(tree, function);
        let is_guarded =
            |id: &StmtId| blocks.iter().all(|block| !block.contains(&tree.statement(*id).tokens.start));
        let statements = tree.statements_of(function).filter(is_guarded).collect();
        let mut outline = Self { tree, statements, children: HashMap::new() };
        for &id in &outline.statements {
            if let Some(parent) = tree.statement(id).parent.filter(|_| !outline.is_in_expression(id)) {
                outline.children.entry(parent).or_default().push(id);
            }
        }
        outline
    }

    pub fn children(&self, id: StmtId) -> &[StmtId] {
        self.children.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Whether it is the block of a `({ … })`.
    pub fn is_in_expression(&self, id: StmtId) -> bool {
        let statement = self.tree.statement(id);
        statement.kind == StmtKind::Block && self.tree.tokens[statement.tokens.start as usize - 1].is("(")
    }

    /// Whether more statements may stand beside it, without braces around them all.
    pub fn is_in_sequence(&self, id: StmtId) -> bool {
        self.tree.statement(id).parent.is_some_and(|parent| match self.tree.statement(parent).kind {
            StmtKind::For => self.children(parent)[0] == id,
            kind => kind == StmtKind::Block,
        })
    }

    /// The labels and attributes before a statement.
    pub fn labels(&self, id: StmtId) -> Range<u32> {
        let end = self.tree.statement(id).tokens.start;
        let Some(parent) = self.tree.statement(id).parent else { return end..end };
        let (outer, siblings) = (self.tree.statement(parent), self.children(parent));
        let earlier = siblings.binary_search(&id).ok().and_then(|at| at.checked_sub(1));
        let start = match (outer.kind, earlier.map(|at| self.tree.statement(siblings[at]).tokens.end)) {
            (StmtKind::Block, Some(end)) => end,
            (StmtKind::If, Some(end)) => end + 1,
            (StmtKind::Block | StmtKind::Do, None) => outer.tokens.start + 1,
            (StmtKind::For, None) => outer.tokens.start + 2,
            _ => self.head_end(parent) + 1,
        };
        start..end
    }

    /// Where the test of a `for` stands or would stand.
    pub fn test_start(&self, id: StmtId) -> u32 {
        self.tree.statement(self.children(id)[0]).tokens.end
    }

    /// The bracket that closes the head of an `if`, a `switch` or a loop.
    pub fn head_end(&self, id: StmtId) -> u32 {
        let Stmt { kind, condition, step, .. } = *self.tree.statement(id);
        let end_of = |expr| self.tree.expr(expr).end;
        match (kind, step) {
            (StmtKind::For, Some(step)) => end_of(step),
            (StmtKind::For, None) => condition.map_or_else(|| self.test_start(id), end_of) + 1,
            _ => condition.map_or(0, end_of),
        }
    }
}
