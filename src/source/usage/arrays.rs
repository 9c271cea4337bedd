//! What a function's arrays of fixed size say about its arguments and its range. Nothing catches
//! an overrun of these, so guesses have to fit them from the start.

use super::flow::{Flow, holder};
use super::loops::Loop;
use crate::source::syntax::{AddressSpace, ExprId, ExprKind, Function, Scope, Tree, Type, VariableId};

/// One `[…]` of a private or local array.
pub struct Subscript {
    pub index: ExprId,
    /// The array's length in this dimension.
    pub len: usize,
    is_store: bool,
}

/// The dimensions of each `local` array of known size.
pub fn local_arrays(tree: &Tree, function: &Function) -> Vec<Vec<usize>> {
    let sides = |mut ty| {
        let mut sides = Vec::new();
        while let Type::Array(item, len) = tree.types.get(ty) {
            sides.push(len?);
            ty = item;
        }
        (!sides.is_empty()).then_some(sides)
    };
    let locals =
        tree.variables_of(function).iter().filter(|variable| variable.space == Some(AddressSpace::Local));
    locals.filter_map(|variable| sides(variable.ty)).collect()
}

/// In the order of the source.
pub fn subscripts(tree: &Tree, function: &Function) -> Vec<Subscript> {
    let subscript = |id: ExprId| {
        let Type::Array(_, Some(len @ 1..)) = tree.types.get(tree.expr(tree.left(id)).ty) else {
            return None;
        };
        let array = tree.variable(holder(tree, id)?);
        let is_own = array.scope == Scope::Block && matches!(tree.types.get(array.ty), Type::Array(..));
        is_own.then(|| Subscript { index: tree.right(id), len, is_store: is_stored_to(tree, id) })
    };
    tree.exprs_of(function)
        .filter(|&id| tree.expr(id).kind == ExprKind::Index)
        .filter_map(subscript)
        .collect()
}

fn is_stored_to(tree: &Tree, mut id: ExprId) -> bool {
    while let Some(parent) = tree.parent(id) {
        match tree.expr(parent).kind {
            ExprKind::Index if tree.left(parent) == id => id = parent,
            ExprKind::Assign => return tree.left(parent) == id && !tree.is_update(parent),
            _ => break,
        }
    }
    false
}

/// `n` and the length of `a`, for `for (k = 0; k < n; k++) a[k] = …`.
pub fn capped_bound(tree: &Tree, each: &Loop, subscripts: &[Subscript]) -> Option<(VariableId, usize)> {
    let condition = each.condition.filter(|&condition| tree.is_binary(condition, &["<", "<=", "!="]))?;
    let (counter, bound) =
        (tree.as_variable(tree.left(condition))?, tree.as_variable(tree.right(condition))?);
    let is_counted = |subscript: &&Subscript| {
        each.exprs.contains(&subscript.index) && tree.as_variable(subscript.index) == Some(counter)
    };
    let len = subscripts.iter().filter(is_counted).map(|subscript| subscript.len).min()?;
    Some((bound, if tree.token(condition).is("<=") { len - 1 } else { len }))
}

impl Subscript {
    /// A dimension and the group's side in it, for `tile[local_id + counter * SIDE] = …`.
    pub fn group_side(&self, tree: &Tree, flow: &Flow, loops: &[Loop]) -> Option<(usize, usize)> {
        let either_way = |id: ExprId, operator: &str| {
            let operands = tree.is_binary(id, &[operator]).then(|| (tree.left(id), tree.right(id)));
            operands.into_iter().flat_map(|(a, b)| [(a, b), (b, a)])
        };
        let is_counter = |id: ExprId| {
            tree.as_variable(id).is_some_and(|own| loops.iter().any(|each| each.counter(tree) == Some(own)))
        };
        if !self.is_store {
            return None;
        }
        either_way(self.index, "+").find_map(|(id, product)| {
            let dimension = flow.plain_id(id, "get_local_id")?;
            let (_, side) = either_way(product, "*").find(|&(factor, _)| is_counter(factor))?;
            Some((dimension, tree.count(side).filter(|side| side.is_power_of_two())?))
        })
    }
}
