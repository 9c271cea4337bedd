//! Tells which expression a probe's event belongs to, and its value.

use std::ops::Range;

use foldhash::HashMap;

use crate::analysis::debug::describe::{self, Describer};
use crate::analysis::debug::outline;
use crate::analysis::replay::{Event, PROBE, Replay, Site, SiteId};
use crate::results::debug::Value;
use crate::source::syntax::TypeId;

struct Known {
    expression: usize,
    ty: TypeId,
    /// Its own, and those of the functions that it calls.
    tokens: Vec<Range<usize>>,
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
            Some((id, Known { expression, ty: expr.ty, tokens: tokens.collect() }))
        });
        Self(known.collect())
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
