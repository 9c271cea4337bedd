//! Tells which expression a probe's event belongs to, and its value.

use std::ops::Range;

use foldhash::HashMap;

use crate::analysis::debug::describe::{self, Describer};
use crate::analysis::debug::{outline, variables};
use crate::analysis::replay::{Event, PROBE, Replay, Site, SiteId};
use crate::results::debug::Value;
use crate::source::syntax::{ExprId, ExprKind, Scope, Tree, Type, TypeId, VariableId};

struct Known {
    expression: usize,
    ty: TypeId,
    /// Its own, and those of the functions that it calls.
    tokens: Vec<Range<usize>>,
    /// The variables that it is sure to read, of those that start unset.
    needs: Vec<VariableId>,
}

pub struct ProbeReader(HashMap<SiteId, Known>);

impl ProbeReader {
    /// `order` has the expression of each call, in the order of the source.
    pub fn new(replay: &Replay, order: &[usize]) -> Self {
        let tree = replay.tree();
        let calls: Vec<usize> = (0..tree.tokens.len()).filter(|&at| tree.tokens[at].is(PROBE)).collect();
        let known = replay.sites.iter().enumerate().filter_map(|(id, site)| {
            let Site::Probe(argument) = *site else { return None };
            let expr = tree.expr(argument);
            let expression =
                *order.get(calls.partition_point(|&call| call < expr.start as usize).checked_sub(1)?)?;
            let called = tree.parts(argument).filter(|&part| outline::calls_own_function(tree, part));
            let functions = called.flat_map(|call| tree.reachable(&tree.token(call).text));
            let tokens = functions
                .map(|own| own.tokens.clone())
                .chain(std::iter::once(expr.start as usize..expr.end as usize));
            let read = tree.parts(argument).filter(|&part| is_always_read(tree, part, argument));
            let needs = read.filter_map(|part| tree.as_variable(part)).filter(|&own| starts_unset(tree, own));
            Some((id, Known { expression, ty: expr.ty, tokens: tokens.collect(), needs: needs.collect() }))
        });
        Self(known.collect())
    }

    /// Whether any expression may be without a value, as one of its variables is.
    pub fn may_be_unset(&self) -> bool {
        self.0.values().any(|known| !known.needs.is_empty())
    }

    /// The probe of this event has no value while one of these is unset.
    pub fn needs(&self, event: &Event) -> &[VariableId] {
        self.0.get(&event.site).map_or(&[], |known| &known.needs)
    }

    /// For the last of a work-item's `events`, if that is a probe's.
    pub fn read(&self, describer: &mut Describer, events: &[Event]) -> Option<(usize, Value)> {
        let (replay, (event, earlier)) = (describer.replay, events.split_last()?);
        let known = self.0.get(&event.site)?;
        let stray =
            earlier.last().filter(|last| last.is_held_back).and_then(|last| describe::access(replay, last));
        let token = stray.map(|access| replay.tree().expr(access.expr).token as usize);
        let has_strayed = token.is_some_and(|token| known.tokens.iter().any(|own| own.contains(&token)));
        Some((
            known.expression,
            if has_strayed { Value::OutOfBounds } else { describer.value(event, known.ty) },
        ))
    }
}

fn starts_unset(tree: &Tree, id: VariableId) -> bool {
    let variable = tree.variable(id);
    let mut exprs = tree.functions.iter().flat_map(|function| tree.exprs_of(function));
    variable.scope == Scope::Block
        && variables::is_shown(tree, id)
        && !exprs.any(|own| tree.as_variable(own) == Some(id) && tree.token(own) == variable.name)
}

/// Whether working out the `whole` always takes the value of this part, and not just its address.
fn is_always_read(tree: &Tree, part: ExprId, whole: ExprId) -> bool {
    let Some(outer) = tree.parent(part).filter(|_| part != whole) else { return true };
    let kind = tree.expr(outer).kind;
    let is_choice = kind == ExprKind::Conditional || tree.is_binary(outer, &["&&", "||"]);
    let is_skipped = is_choice && tree.operands(outer).first() != Some(&part);
    let is_address = kind == ExprKind::AddressOf
        || matches!(tree.type_of(part), Type::Array(..)) && kind != ExprKind::Index;
    !is_skipped && !is_address && is_always_read(tree, outer, whole)
}
