//! Goes through the expressions of a function, each before its operands, so that their edits go inside its own.

use std::collections::HashSet;
use std::ops::Range;

use super::writer::{Purpose, Writer};
use super::{accesses, built_ins, lockstep, origins, steps};
use crate::analysis::rewrite::{self, Functions, initializes_lasting_variable, reads_plain_constant};
use crate::source::syntax::{Access, AddressSpace, ExprId, ExprKind, Function, Tree, Type};

pub fn rewrite(writer: &mut Writer, function: &Function, functions: &Functions, peeks: &HashSet<ExprId>) {
    let tree = writer.tree;
    let lasting = tree.exprs_of(function).filter(|&id| initializes_lasting_variable(tree, id));
    let left_alone: Vec<Range<u32>> =
        lasting.map(|id| writer.tokens(id)).chain(rewrite::blocks(tree, function)).collect();
    for id in tree.exprs_of(function).rev() {
        if left_alone.iter().any(|tokens| tokens.contains(&tree.expr(id).token)) {
            continue;
        }
        lockstep::agree_on_test(writer, id);
        if tree.expr(id).kind == ExprKind::Call {
            call(writer, id, functions);
        } else if let Some(access) = access_made_by(tree, id) {
            let variable = accesses::private_variable(tree, access.expr);
            match variable {
                Some(variable) if access.writes && writer.purpose == Purpose::Debug => {
                    steps::report_change(writer, id, variable)
                }
                None if is_in_memory(tree, &access) => {
                    accesses::guard(writer, &access, peeks.contains(&access.expr))
                }
                _ => {}
            }
            accesses::guard_subscripts(writer, &access);
        }
    }
}

fn call(writer: &mut Writer, id: ExprId, functions: &Functions) {
    let (tree, name) = (writer.tree, writer.tree.token(id).text);
    match functions.traced.iter().find(|function| function.name.text == name) {
        Some(callee) => {
            let arguments = if callee.is_kernel { "CLPLAY_KERNEL_CALLED" } else { "clplay" };
            rewrite::prepend(tree, &mut writer.edits, tree.expr(id).token as usize, arguments);
        }
        None if steps::is_probe(tree, id) && writer.purpose == Purpose::Debug => steps::probe(writer, id),
        None if tree.function(&name).is_none() => built_ins::guard(writer, id),
        None => {}
    }
}

/// A write belongs to its assignment or step here. That of a declaration is none.
fn access_made_by(tree: &Tree, id: ExprId) -> Option<Access> {
    let object = match tree.expr(id).kind {
        ExprKind::Assign => tree.left(id),
        ExprKind::Step => tree.right(id),
        _ => id,
    };
    let is_declared =
        tree.as_variable(object).is_some_and(|own| tree.variable(own).name == tree.token(object));
    tree.accesses_by(object).next().filter(|access| access.writes == (object != id) && !is_declared)
}

fn is_in_memory(tree: &Tree, access: &Access) -> bool {
    let whole = origins::whole_object(tree, access.expr);
    let has_address = match tree.expr(whole).kind {
        ExprKind::Variable(_) => {
            !(reads_plain_constant(tree, access) || access.space == AddressSpace::Private)
        }
        kind => matches!(kind, ExprKind::Deref | ExprKind::Arrow | ExprKind::Index),
    };
    has_address && !matches!(tree.type_of(access.expr), Type::Opaque | Type::Atomic(_) | Type::Void)
}
