//! Chooses the functions to instrument, and gives them more parameters.

use std::collections::HashMap;
use std::ops::Range;

use ustr::{Ustr, UstrSet};

use super::edits::Edits;
use crate::source::Token;
use crate::source::syntax::{ExprKind, Function, StmtKind, Tree, built_ins};

pub fn broken_statement(tree: &Tree, function: &Function) -> Option<Token> {
    let mut statements = tree.statements_of(function).map(|id| tree.statement(id));
    let broken = statements.find(|statement| statement.kind == StmtKind::Broken)?;
    Some(tree.tokens.get(broken.tokens.start as usize).copied().unwrap_or(function.name))
}

/// Whether calls of its name may be meant for a built-in function, and so must stay as they are.
pub fn overloads_built_in(tree: &Tree, function: &Function) -> bool {
    let head = &tree.tokens[function.tokens.start..tree.body(function).tokens.start as usize];
    built_ins::is_function(&function.name.text)
        && head.iter().any(|token| token.text.contains("overloadable"))
}

/// Whether it has assembly, or gives a pointer to a function of the compiler's own, such as `__builtin_memcpy`.
pub fn uses_intrinsics(tree: &Tree, function: &Function) -> bool {
    let is_unknown = |name: &str| !built_ins::is_function(name) && tree.function(name).is_none();
    let is_pointer = |id| tree.types.pointee(tree.expr(id).ty).is_some();
    let mut calls = tree.exprs_of(function).filter(|&id| tree.expr(id).kind == ExprKind::Call);
    calls.any(|id| is_unknown(&tree.token(id).text) && tree.operands_backwards(id).any(is_pointer))
        || tree
            .tokens_of(function)
            .iter()
            .any(|token| token.is("__asm__") || token.is("__asm") || token.is("asm"))
}

/// The tokens of each `^{ … }`. A block may run in another kernel, so it is not traced.
pub fn blocks(tree: &Tree, function: &Function) -> Vec<Range<u32>> {
    let lists = tree.exprs_of(function).filter(|&id| tree.expr(id).kind == ExprKind::List);
    lists.filter(|&id| tree.token(id).is("^")).map(|id| tree.expr(id).token..tree.expr(id).end).collect()
}

pub struct Functions<'a> {
    pub traced: Vec<&'a Function>,
    /// Those that no kernel needs, and the kernels that did not parse.
    pub dropped: Vec<&'a Function>,
}

impl<'a> Functions<'a> {
    /// All kernels are traced in one copy, so that they share its build.
    pub fn choose(tree: &'a Tree) -> Self {
        let mut needed = UstrSet::default();
        for kernel in tree.kernels() {
            let reachable = tree.reachable(&kernel.name.text);
            if reachable.iter().all(|function| broken_statement(tree, function).is_none()) {
                needed.extend(reachable.iter().map(|function| function.name.text));
            }
        }
        // A function that is only named, as under `sizeof` or in a block outside functions, has to stay too.
        let named = names_used(tree, &needed);
        let (kept, dropped): (Vec<_>, _) =
            tree.functions.iter().partition(|own| named.contains(&own.name.text));
        let is_traced = |own: &&Function| needed.contains(&own.name.text) && !overloads_built_in(tree, own);
        Self { traced: kept.into_iter().filter(is_traced).collect(), dropped }
    }

    /// Gives each traced function the parameters that `added` has for its name, and each of its calls the
    /// arguments. Those are for code that is not traced, and a later [`prepend`] takes their place.
    pub fn add_params(&self, tree: &Tree, edits: &mut Edits, added: impl Fn(Ustr) -> Added) {
        let tokens = &tree.tokens;
        let traced: UstrSet = self.traced.iter().map(|function| function.name.text).collect();
        for (at, pair) in tokens.windows(2).enumerate() {
            if traced.contains(&pair[0].text) && pair[1].is("(") {
                prepend(tree, edits, at, added(pair[0].text).arguments);
            } else if matches!(pair[0].spelling(), "inline" | "__inline" | "__inline__") {
                // C has no code for an `inline` function that has grown too large to be inlined.
                edits.erase(at..at + 1);
            }
        }
        for &at in tree.function_heads.iter().filter(|&&at| traced.contains(&tokens[at].text)) {
            prepend(tree, edits, at, added(tokens[at].text).params);
        }
    }
}

pub struct Added {
    pub params: &'static str,
    pub arguments: &'static str,
}

/// The `needed` functions, and all whose names they or the code outside functions hold.
fn names_used(tree: &Tree, needed: &UstrSet) -> UstrSet {
    let mut mentions: HashMap<_, isize> = HashMap::new();
    for token in tree.outside(false).flatten().chain(tree.functions.iter().map(|function| &function.name)) {
        *mentions.entry(token.text).or_default() += 1;
    }
    for &at in &tree.function_heads {
        *mentions.entry(tree.tokens[at].text).or_default() -= 1;
    }
    let outside = mentions.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name);
    let mut pending: Vec<_> = outside.chain(needed.iter().copied()).collect();
    let mut used = UstrSet::default();
    while let Some(name) = pending.pop() {
        for function in tree.overloads(name).filter(|_| !used.contains(&name)) {
            let called = tree.tokens_of(function).windows(2).filter(|pair| pair[1].is("("));
            pending.extend(called.map(|pair| pair[0].text));
        }
        used.insert(name);
    }
    used
}

/// Puts `first` at the start of the brackets that follow the name at `at`.
pub fn prepend(tree: &Tree, edits: &mut Edits, at: usize, first: &str) {
    let tokens = &tree.tokens;
    let Some(open) = (at..tokens.len()).find(|&open| tokens[open].is("(")) else { return };
    let is_at = |ahead: usize, text: &str| tokens.get(open + ahead).is_some_and(|token| token.is(text));
    let is_void = is_at(1, "void") && is_at(2, ")");
    if is_void {
        edits.erase(open + 1..open + 2);
    }
    edits.replace(open, format!("({first}{}", if is_void || is_at(1, ")") { "" } else { "," }));
}
