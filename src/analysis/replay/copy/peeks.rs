//! Finds the plain reads that only prepare an atomic. A stale value does them no harm, as the atomic compares again.

use std::collections::HashSet;

use super::atomics::operation;
use super::origins::addressed_object;
use super::writer::Writer;
use crate::source::syntax::{Access, AddressSpace, ExprId, ExprKind, Function, Tree};

/// An access, with the expression that stands for it in some function: itself, or a call that leads to it.
#[derive(Clone, Copy)]
struct Placed {
    at: ExprId,
    access: Access,
}

pub fn find(writer: &Writer, functions: &[&Function]) -> HashSet<ExprId> {
    let (tree, mut peeks) = (writer.tree, HashSet::new());
    let accesses = || functions.iter().flat_map(|function| tree.accesses(function));
    if !accesses().any(|access| compares(tree, &access)) {
        return peeks;
    }
    let counting: Vec<Access> = accesses().filter(|access| counts(tree, access)).collect();
    for function in functions {
        let placed = shared_accesses(tree, function);
        let comparing: Vec<&Placed> = placed.iter().filter(|own| compares(tree, &own.access)).collect();
        for read in placed.iter().filter(|own| !own.access.writes && !own.access.is_atomic) {
            let coincides = |atomic: &Access| may_coincide(writer, &read.access, atomic);
            let is_prepared = |atomic: &&Placed| {
                coincides(&atomic.access) && leads_to(writer, function, read.at, atomic.at)
            };
            if comparing.iter().any(is_prepared) && !counting.iter().any(coincides) {
                peeks.insert(read.access.expr);
            }
        }
    }
    peeks
}

fn operation_of(tree: &Tree, access: &Access) -> Option<&'static str> {
    Some(operation(tree.token(tree.parent(access.expr).filter(|_| access.is_atomic)?).spelling()))
}

fn compares(tree: &Tree, access: &Access) -> bool {
    matches!(operation_of(tree, access), Some("cmpxchg" | "compare_exchange" | "min" | "max"))
}

fn counts(tree: &Tree, access: &Access) -> bool {
    matches!(operation_of(tree, access), Some("add" | "sub" | "inc" | "dec"))
}

fn shared_accesses(tree: &Tree, function: &Function) -> Vec<Placed> {
    let mut placed = Vec::new();
    for at in tree.exprs_of(function) {
        let callees = if tree.expr(at).kind == ExprKind::Call {
            tree.reachable(&tree.token(at).text)
        } else {
            Vec::new()
        };
        let accesses =
            tree.accesses_by(at).chain(callees.into_iter().flat_map(|callee| tree.accesses(callee)));
        placed.extend(
            accesses.filter(|own| own.space != AddressSpace::Private).map(|access| Placed { at, access }),
        );
    }
    placed
}

/// Whether the read comes before the atomic, or in a loop with it, with no barrier between them.
fn leads_to(writer: &Writer, function: &Function, read: ExprId, atomic: ExprId) -> bool {
    let tree = writer.tree;
    let (from, to) = (tree.expr(read).token, tree.expr(atomic).token);
    if read == atomic {
        // Their order is that within the function which is called there.
        return false;
    } else if from < tree.expr(atomic).end {
        return !writer.meetings.has_any_in(&(from..to));
    }
    tree.statements_of(function).map(|id| tree.statement(id)).any(|own| {
        let holds_both = own.tokens.contains(&to) && own.tokens.contains(&from);
        own.kind.is_loop() && holds_both && !writer.meetings.has_any_in(&own.tokens)
    })
}

/// They are in one array, and neither a member nor a constant index tells them apart.
fn may_coincide(writer: &Writer, read: &Access, atomic: &Access) -> bool {
    let tree = writer.tree;
    let (own, other) = (writer.origins.of_object(read.expr), writer.origins.of_pointer(atomic.expr));
    let is_one_array = !own.arrays.is_disjoint(&other.arrays) || own.is_unknown && other.is_unknown;
    let are_apart = |object: ExprId| match (tree.expr(read.expr).kind, tree.expr(object).kind) {
        (ExprKind::Index, ExprKind::Index) => {
            let [own, other] = [read.expr, object].map(|id| tree.count(tree.right(id)));
            own.zip(other).is_some_and(|(own, other)| own != other)
        }
        (ExprKind::Member | ExprKind::Arrow, ExprKind::Member | ExprKind::Arrow) => {
            tree.token(read.expr).text != tree.token(object).text
        }
        _ => false,
    };
    is_one_array && !addressed_object(tree, atomic.expr).is_some_and(are_apart)
}
