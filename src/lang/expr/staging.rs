//! Binds a step's expression when some of its names have no value until the steps run.

use super::bind::Binder;
use super::env::Unknowns;
use super::node::{INDICES, Node, Op};
use super::term::{Index, Term};
use super::{Env, Expr, Formula};
use crate::data::Number;
use crate::diagnostic::Result;

pub enum Staged {
    /// It has turned out to need none of the unknowns.
    Known(Number),
    Deferred(Term),
}

impl Env {
    /// `position` gives a buffer's number in the term.
    pub fn stage(
        &self,
        expr: &Expr,
        unknowns: &Unknowns,
        position: &mut dyn FnMut(&str) -> Result<usize>,
    ) -> Result<Staged> {
        let root = Binder::with_unknowns(self, unknowns).bind(expr)?;
        if needs_any(&root, unknowns) {
            return term(&root, unknowns, position).map(Staged::Deferred);
        }
        Formula::single(root, unknowns.counters.len(), self).map(Staged::Known)
    }
}

fn needs_any(node: &Node, unknowns: &Unknowns) -> bool {
    let any = |nodes: &[Node]| nodes.iter().any(|node| needs_any(node, unknowns));
    match &node.op {
        Op::Constant(_) => false,
        Op::Variable(index) => *index < INDICES.len() + unknowns.counters.len(),
        Op::Binary(_, parts) | Op::Sum(parts) => any(&parts[..]),
        Op::Choice(parts) => any(&parts[..]),
        Op::Call(_, args) => any(args),
        Op::Load(load) => {
            unknowns.buffers.contains(&load.name)
                || load.subscripts.iter().any(|subscript| needs_any(&subscript.index, unknowns))
        }
        Op::Total(..) => true,
    }
}

fn term(node: &Node, unknowns: &Unknowns, position: &mut dyn FnMut(&str) -> Result<usize>) -> Result<Term> {
    let mut of = |node: &Node| term(node, unknowns, position);
    Ok(match &node.op {
        Op::Constant(number) => Term::number(*number),
        Op::Variable(index) => match unknowns.counters.get(index - INDICES.len()) {
            Some(counter) => Term::Counter(counter.clone()),
            None => Term::Variable(index - INDICES.len() - unknowns.counters.len()),
        },
        Op::Binary(operator, sides) => Term::Binary(*operator, Box::new([of(&sides[0])?, of(&sides[1])?])),
        Op::Choice(parts) => Term::Choice(Box::new([of(&parts[0])?, of(&parts[1])?, of(&parts[2])?])),
        Op::Call(_, args) => Term::Call(
            node.callee().unwrap_or_default().to_owned(),
            args.iter().map(of).collect::<Result<_>>()?,
        ),
        Op::Sum(parts) => Term::Sum(Box::new([of(&parts[0])?, of(&parts[1])?])),
        Op::Load(load) => {
            let mut indices = Vec::new();
            for subscript in &load.subscripts {
                indices.push(Index {
                    term: of(&subscript.index)?,
                    bound: subscript.bound,
                    step: subscript.step,
                });
            }
            Term::Load { buffer: position(&load.name)?, first: load.first, indices }
        }
        Op::Total(reduction, name) => Term::Total(*reduction, position(name)?),
    })
}
