//! Which parameters the pointers of one function lead into.

use foldhash::{HashMap, HashSet};

use super::flow::holder;
use crate::source::syntax::{ExprId, ExprKind, Function, Tree, Type, VariableId};

/// The variables that an address, or the object at one, comes from.
pub fn roots(tree: &Tree, id: ExprId) -> Vec<VariableId> {
    let (mut roots, mut waiting) = (Vec::new(), vec![id]);
    while let Some(id) = waiting.pop() {
        match tree.expr(id).kind {
            ExprKind::Variable(variable) => roots.push(variable),
            ExprKind::Index => waiting.push(tree.address_in(id)),
            ExprKind::Member
            | ExprKind::Arrow
            | ExprKind::Deref
            | ExprKind::AddressOf
            | ExprKind::Step
            | ExprKind::Cast
            | ExprKind::Comma => {
                waiting.push(tree.right(id));
            }
            ExprKind::Assign => waiting.push(tree.left(id)),
            // A function's result may lead wherever its arguments do.
            ExprKind::Binary | ExprKind::Conditional | ExprKind::Call | ExprKind::List => {
                waiting.extend(tree.operands(id).into_iter().filter(|&operand| is_address(tree, operand)));
            }
            _ => {}
        }
    }
    roots
}

/// An image counts, as it leads to memory too.
pub fn is_address(tree: &Tree, id: ExprId) -> bool {
    matches!(tree.types.get(tree.expr(id).ty), Type::Pointer(..) | Type::Array(..) | Type::Image)
}

/// For each variable, those that have been given an address from it.
pub struct Aliases(HashMap<VariableId, HashSet<VariableId>>);

impl Aliases {
    pub fn new(tree: &Tree, function: &Function) -> Self {
        let mut takers: HashMap<VariableId, HashSet<VariableId>> = HashMap::default();
        for assign in tree.exprs_of(function).filter(|&id| tree.expr(id).kind == ExprKind::Assign) {
            if is_address(tree, tree.right(assign))
                && let Some(taker) = holder(tree, tree.left(assign))
            {
                for root in roots(tree, tree.right(assign)) {
                    takers.entry(root).or_default().insert(taker);
                }
            }
        }
        Self(takers)
    }

    /// The variable, and all that may lead where it does.
    pub fn of(&self, variable: VariableId) -> Vec<VariableId> {
        let (mut found, mut seen, mut next) = (vec![variable], HashSet::from_iter([variable]), 0);
        while let Some(giver) = found.get(next) {
            found.extend(self.0.get(giver).into_iter().flatten().filter(|&&taker| seen.insert(taker)));
            next += 1;
        }
        found
    }
}
