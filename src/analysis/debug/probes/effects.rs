//! Refuses what is no expression, and one that would change what the kernel does.

use super::{Probe, splice};
use crate::analysis::debug::outline::{self, Outline};
use crate::analysis::replay::PROBE;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Token;
use crate::source::syntax::{Access, AddressSpace, ExprId, ExprKind, StmtId, Tree, Type};

/// Parts of the names of built-in functions that do more than give a value.
const ACTIONS: &str = "barrier fence work_group_ sub_group_ wait_group printf _pipe enqueue_ _event";

pub fn check(outline: &Outline, place: &(StmtId, Vec<Token>)) -> Result<()> {
    let malformed =
        || Diagnostic::input("this is not one expression").hint("write one as in `tile[ly][lx] + 1`");
    if !is_balanced(&place.1) {
        return Err(malformed());
    }
    let (tree, _) = splice(outline, &[&Probe { text: String::new(), places: vec![place.clone()] }]);
    let mut exprs = tree.functions.iter().flat_map(|function| tree.exprs_of(function));
    let call = exprs.find(|&id| tree.expr(id).kind == ExprKind::Call && tree.token(id).is(PROBE));
    let whole =
        call.and_then(|call| tree.operands(call).pop()).filter(|_| tree.errors == outline.tree.errors);
    let whole = whole.ok_or_else(malformed)?;
    if tree.parts(whole).any(|part| has_effect(&tree, part)) {
        return Err(Diagnostic::input("it has a side effect")
            .hint("an expression may only read; keep the result in a variable, and look at that"));
    }
    let is_in_subscript =
        |comma| tree.parent(comma).is_some_and(|outer| tree.expr(outer).kind == ExprKind::Index);
    if tree.parts(whole).any(|part| tree.expr(part).kind == ExprKind::Comma && is_in_subscript(part)) {
        return Err(Diagnostic::input("in OpenCL C, a comma in a subscript drops the first index")
            .hint("write `a[y][x]` for an array, or `a[y * width + x]` for a pointer"));
    }
    if matches!(tree.type_of(whole), Type::Void | Type::Image | Type::Opaque | Type::Function(_)) {
        return Err(Diagnostic::input("it has no value that can be shown")
            .hint("ask for a number, a struct or a pointer"));
    }
    Ok(())
}

fn is_balanced(tokens: &[Token]) -> bool {
    let depth = tokens.iter().try_fold(0u32, |depth, token| match token.spelling() {
        "(" | "[" => Some(depth + 1),
        ")" | "]" => depth.checked_sub(1),
        "{" | "}" | ";" | "#" | "##" | PROBE => None,
        _ => Some(depth),
    });
    depth == Some(0)
}

fn has_effect(tree: &Tree, id: ExprId) -> bool {
    if outline::calls_own_function(tree, id) {
        let mut inside =
            tree.reachable(&tree.token(id).text).into_iter().flat_map(|function| tree.exprs_of(function));
        return inside.any(|own| is_action(tree, own) || writes_outside(tree, own));
    }
    matches!(tree.expr(id).kind, ExprKind::Assign | ExprKind::Step)
        || is_action(tree, id)
        || tree.accesses_by(id).any(|access| access.writes)
}

fn is_action(tree: &Tree, id: ExprId) -> bool {
    let name = tree.token(id).spelling();
    tree.expr(id).kind == ExprKind::Call
        && !outline::calls_own_function(tree, id)
        && !name.starts_with("get_")
        && ACTIONS.split(' ').any(|part| name.contains(part))
}

/// Whether it may change anything but a variable of its own function.
fn writes_outside(tree: &Tree, id: ExprId) -> bool {
    let is_through_pointer = |access: &Access| {
        let mut parts = tree.value_parts(access.expr).filter(|&part| tree.as_variable(part).is_some());
        tree.as_variable(id).is_none() && parts.any(|part| matches!(tree.type_of(part), Type::Pointer(..)))
    };
    let mut writes = tree.accesses_by(id).filter(|access| access.writes);
    writes.any(|access| access.space != AddressSpace::Private || is_through_pointer(&access))
}
