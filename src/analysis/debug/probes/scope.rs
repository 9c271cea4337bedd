//! Whether the names in an expression have a meaning at a statement.

use std::collections::HashSet;

use super::splice;
use crate::analysis::debug::outline::{Outline, Stop};
use crate::data::Scalar;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Token;
use crate::source::syntax::{AddressSpace, Scope, Tree, Type, VariableId};

/// The types of the variables among the tokens, with all scalars taken for one.
/// A name that the source does not declare is left to the compiler.
pub fn types_of_names(outline: &Outline, stop: &Stop, tokens: &[Token]) -> Result<Vec<Type>> {
    let (tree, line, mut types) = (outline.tree, stop.at.line, Vec::new());
    let mut seen = HashSet::new();
    let error = |message: String| Diagnostic::input(message).at(&stop.at);
    if !splice::has_room(tree, stop) {
        return Err(
            error("nothing can be worked out before an attribute".into()).hint("choose the next line")
        );
    }
    for (position, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
        let name = token.spelling();
        let is_member = position > 0 && matches!(tokens[position - 1].spelling(), "." | "->");
        if is_member || !seen.insert(name) {
            continue;
        }
        let is_call = tokens.get(position + 1).is_some_and(|next| next.is("("));
        if let Some(&id) = stop.variables.iter().find(|&&id| tree.variable(id).name.is(name)) {
            if !has_value(outline, stop, id) {
                return Err(
                    error(format!("`{name}` has no value yet on line {line}")).hint("choose a later line")
                );
            }
            types.push(match tree.types.get(tree.variable(id).ty) {
                Type::Number(_, 1) => Type::Number(Scalar::Int, 1),
                other => other,
            });
        } else if is_out_of_scope(tree, stop, *token, is_call) {
            let hint = "a value is taken just before its line runs, so choose one after the declaration";
            return Err(error(format!("`{name}` is not in scope on line {line}")).hint(hint));
        } else if is_call
            && tree.reachable(name).iter().any(|own| own.tokens == tree.functions[stop.function].tokens)
        {
            return Err(
                error(format!("`{name}` would call itself on line {line}")).hint("choose a line outside it")
            );
        }
    }
    Ok(types)
}

/// For a name that is no variable of the stop's function there.
fn is_out_of_scope(tree: &Tree, stop: &Stop, name: Token, is_call: bool) -> bool {
    let is_variable = |scopes: &[Scope]| {
        tree.variables.iter().any(|own| own.name.text == name.text && scopes.contains(&own.scope))
    };
    let is_outside_functions = is_variable(&[Scope::Program])
        || tree.function(&name.text).is_some()
        || tree.named_types.contains_key(&name.text)
        || tree.constants.contains_key(name.spelling());
    if is_outside_functions {
        !tree.tokens[..stop.token as usize].iter().any(|earlier| earlier.text == name.text)
    } else {
        !is_call && is_variable(&[Scope::Param, Scope::Block, Scope::Static])
    }
}

/// Whether anything that can run before the stop has named a variable in its scope.
pub fn has_value(outline: &Outline, stop: &Stop, id: VariableId) -> bool {
    let (tree, variable) = (outline.tree, outline.tree.variable(id));
    if variable.scope != Scope::Block || variable.address_space() != AddressSpace::Private {
        return true;
    }
    let outer = stop.loops.iter().map(|&own| &outline.stops[own]).find(|own| own.variables.contains(&id));
    let end = outer.map_or(stop.token, |outer| tree.statement(outer.id).tokens.end);
    let mut exprs = tree.exprs_of(&tree.functions[stop.function]);
    exprs.any(|expr| tree.as_variable(expr) == Some(id) && tree.expr(expr).token < end)
}
