//! Tells a name that a host would define from a slip of the finger.

use std::collections::HashSet;

use crate::build::Program;
use crate::data::Type;
use crate::guess::words::words;
use crate::source::Token;
use crate::source::syntax::{ExprId, ExprKind, Scope, Tree, built_ins};

/// The macros, functions, types and constants of a source, and its variables in these scopes.
pub fn declared_names(program: &Program, scopes: &[Scope]) -> impl Iterator<Item = &'static str> {
    let tree = &program.tree;
    let variables = tree.variables.iter().filter(|variable| scopes.contains(&variable.scope));
    let macros = program.unit.notes.macros.iter().copied();
    let names = variables
        .map(|variable| variable.name.text)
        .chain(macros)
        .chain(tree.functions.iter().map(|function| function.name.text))
        .chain(tree.named_types.keys().copied());
    names.map(|name| name.as_str()).chain(tree.constants.keys().copied())
}

pub struct KnownNames {
    declared: HashSet<&'static str>,
    miscased: HashSet<&'static str>,
}

impl KnownNames {
    pub fn of(program: &Program) -> Self {
        let scopes = [Scope::Program, Scope::Param, Scope::Block, Scope::Static];
        Self { declared: declared_names(program, &scopes).collect(), miscased: miscased(&program.tree) }
    }

    /// `uses` counts how often the name occurs. A type is seldom misspelt twice in the same way.
    pub fn may_be_meant_by(&self, name: &str, uses: usize) -> bool {
        let is_near_type = || Type::built_ins().any(|ty| is_slip(name, &ty.to_string()));
        self.miscased.contains(name)
            || built_ins::nearest_constant(name).is_some()
            || self.declared.iter().any(|known| is_slip(name, known))
            || (uses == 1 && !name.contains(char::is_uppercase) && is_near_type())
    }
}

/// The undeclared names that differ only in case from a variable of their function. One that is
/// compared with that variable or assigned to it, as in `n < N`, is meant to differ.
fn miscased(tree: &Tree) -> HashSet<&'static str> {
    let (mut alike, mut contrasted) = (HashSet::new(), HashSet::new());
    for function in &tree.functions {
        let declared =
            tree.variables_of(function).iter().filter(|variable| variable.scope != Scope::Undeclared);
        let own: HashSet<String> = declared.map(|variable| variable.name.text.to_lowercase()).collect();
        for id in tree.exprs_of(function) {
            let name = tree.token(id).spelling();
            if tree.is_undeclared(id) && own.contains(&name.to_lowercase()) {
                alike.insert(name);
                if meets_variable(tree, id) {
                    contrasted.insert(name);
                }
            }
        }
    }
    &alike - &contrasted
}

fn meets_variable(tree: &Tree, id: ExprId) -> bool {
    let name = tree.token(id).spelling();
    tree.ancestors(id).take(4).any(|user| {
        let is_contrast = tree.is_binary(user, &["<", "<=", ">", ">=", "==", "!="])
            || tree.expr(user).kind == ExprKind::Assign;
        let is_variable = |token: &Token| !token.is(name) && token.text.eq_ignore_ascii_case(name);
        let sides = || [tree.left(user), tree.right(user)].map(|side| tree.token(side));
        is_contrast && sides().iter().any(is_variable)
    })
}

fn is_slip(name: &str, known: &str) -> bool {
    // `TILE_X` beside `TILE_Y`, or `real4` beside `real`, is one of a family.
    let stem = |name: &str| {
        let mut words = words(name);
        words.retain(|word| word.len() > 1);
        words
    };
    let is_sibling = stem(name) == stem(known)
        && name.len().abs_diff(known.len()) <= 1
        && name.replace('_', "") != known.replace('_', "");
    let is_swap = name.len() == known.len()
        && name.chars().all(|c| known.contains(c))
        && known.chars().all(|c| name.contains(c));
    name == known || ((name.len() > 3 || is_swap) && strsim::osa_distance(name, known) == 1 && !is_sibling)
}
