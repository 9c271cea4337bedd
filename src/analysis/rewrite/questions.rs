//! What an instrumenter must know of a statement or an expression before it adds to it.

use super::part::Part;
use crate::source::syntax::{self, Access, AddressSpace, ExprId, ExprKind, Scope, Stmt, Tree, Type};

/// The position of the first attribute or `asm` that stands before a statement, or else its own.
pub fn start_with_attributes(tree: &Tree, statement: &Stmt) -> usize {
    let mut start = statement.tokens.start as usize;
    while start > 0 && tree.tokens[start - 1].is(")") {
        let mut depth = 0;
        let open = tree.tokens[..start].iter().rposition(|token| {
            depth += i32::from(token.is(")")) - i32::from(token.is("("));
            depth == 0
        });
        let before = &tree.tokens[..open.unwrap_or(0)];
        match before.iter().rposition(|token| !token.text.contains("volatile")) {
            Some(word) if syntax::is_attribute(before[word].spelling()) => start = word,
            _ => break,
        }
    }
    start
}

pub fn has_label(tree: &Tree, statement: &Stmt) -> bool {
    tree.tokens[start_with_attributes(tree, statement) - 1].is(":")
}

/// Whether it is a branch of `?:`, or the right side of `&&` or `||`. With vectors, all sides are worked out.
pub fn is_optional(tree: &Tree, id: ExprId) -> bool {
    let Some(parent) = tree.parent(id) else { return false };
    if tree.expr(parent).kind != ExprKind::Conditional && !tree.is_binary(parent, &["&&", "||"]) {
        return false;
    }
    let test = tree.operands(parent)[0];
    id != test && !matches!(tree.type_of(test), Type::Number(_, 2..))
}

/// Whether it reads a constant that is no array, which a compiler puts into the code itself.
pub fn reads_plain_constant(tree: &Tree, access: &Access) -> bool {
    let variable = tree.as_variable(Part::of(tree, access.expr).holder).map(|id| tree.variable(id));
    variable.is_some_and(|variable| variable.is_const || variable.space == Some(AddressSpace::Constant))
}

/// Such an initializer has to stay a constant, and never runs.
pub fn initializes_lasting_variable(tree: &Tree, id: ExprId) -> bool {
    if tree.expr(id).kind != ExprKind::Assign {
        return false;
    }
    let Some(variable) = tree.as_variable(tree.left(id)).map(|variable| tree.variable(variable)) else {
        return false;
    };
    let lasts = variable.scope == Scope::Static || variable.space == Some(AddressSpace::Constant);
    lasts && variable.name == tree.token(tree.left(id))
}
