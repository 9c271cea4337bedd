//! Puts the calls of probes among a program's tokens.

use super::Probe;
use crate::analysis::debug::outline::{Outline, Stop};
use crate::analysis::replay::PROBE;
use crate::analysis::rewrite::start_with_attributes;
use crate::source::Token;
use crate::source::syntax::{self, Stmt, StmtKind, Tree};

/// The statement that a stop's probes go before. For the first part of a `for`'s head, that is the `for`.
fn host<'a>(tree: &'a Tree, stop: &Stop) -> &'a Stmt {
    let statement = tree.statement(stop.id);
    let outer =
        statement.parent.filter(|outer| outer.first_child() == stop.id).map(|outer| tree.statement(outer));
    outer.filter(|outer| outer.kind == StmtKind::For).unwrap_or(statement)
}

fn is_in_block(tree: &Tree, statement: &Stmt) -> bool {
    statement.parent.is_none_or(|outer| tree.statement(outer).kind == StmtKind::Block)
}

/// Nothing may come between a statement and its attribute.
pub fn has_room(tree: &Tree, stop: &Stop) -> bool {
    let host = host(tree, stop);
    stop.kind.is_loop() || start_with_attributes(tree, host) == host.tokens.start as usize
}

/// Gives the new tree, and for each call in the order of the source, its position among the `probes`.
pub fn splice(outline: &Outline, probes: &[&Probe]) -> (Tree, Vec<usize>) {
    let tree = outline.tree;
    // At one position, the end of a statement comes before the start of the next.
    let mut insertions: Vec<(usize, bool, Vec<Token>, Vec<usize>)> = Vec::new();
    for stop in &outline.stops {
        let own = probes.iter().enumerate().filter_map(|(position, probe)| {
            Some((position, &probe.places.iter().find(|(id, _)| *id == stop.id)?.1))
        });
        let (owners, arguments): (Vec<usize>, Vec<&Vec<Token>>) = own.unzip();
        if owners.is_empty() {
            continue;
        }
        let (host, test) = (host(tree, stop), tree.statement(stop.id).condition);
        let (at, [open, after_each, close]) = match (stop.kind.is_loop(), test) {
            (true, Some(test)) => (tree.expr(test).start, ["", ",", ""]),
            (true, None) => (stop.token, ["", ",", "1"]),
            _ if is_in_block(tree, host) => (host.tokens.start, ["", ";", ""]),
            _ => (host.tokens.start, ["{", ";", ""]),
        };
        let mut words = vec![open];
        for argument in arguments {
            words.extend([PROBE, "(", "("]);
            words.extend(argument.iter().map(|token| token.spelling()));
            words.extend([")", ")", after_each]);
        }
        words.push(close);
        let token =
            |word: &str| Token { spaced: true, leads: false, ..tree.tokens[at as usize].respelled(word) };
        insertions.push((
            at as usize,
            true,
            words.into_iter().filter(|word| !word.is_empty()).map(token).collect(),
            owners,
        ));
        if open == "{" {
            insertions.push((host.tokens.end as usize, false, vec![token("}")], Vec::new()));
        }
    }
    insertions.sort_by_key(|&(at, is_start, ..)| (at, is_start));
    let (mut tokens, mut order, mut copied) = (Vec::new(), Vec::new(), 0);
    for (at, _, inserted, owners) in insertions {
        tokens.extend(&tree.tokens[std::mem::replace(&mut copied, at)..at]);
        tokens.extend(inserted);
        order.extend(owners);
    }
    tokens.extend(&tree.tokens[copied..]);
    (syntax::parse(tokens), order)
}
