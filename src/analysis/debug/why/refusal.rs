//! Finds the test that has kept a work-item from a store.

use std::ops::Range;

use foldhash::HashMap;

use crate::analysis::debug::describe::{self, Describer};
use crate::analysis::debug::outline::{self, Outline, Stop};
use crate::analysis::debug::{stores, variables};
use crate::analysis::replay::{AccessKind, Action, ArrayId, Event, Replay, Site, SiteId};
use crate::results::debug::{Exit, Test, Value};
use crate::source::{self, syntax::StmtKind};

/// A turn that leads past a store.
struct Turn<'a> {
    /// The position of the test's event, or of the stop of a `switch`.
    event: usize,
    test: &'a Stop,
    exit: Option<(Exit, &'a Stop)>,
    store: SiteId,
}

/// The tokens of stores, and of the calls that lead to them.
struct Ways(Vec<(u32, SiteId)>);

impl Ways {
    fn to(replay: &Replay, stores: &[SiteId]) -> Self {
        let tree = replay.tree();
        let token =
            |&store: &SiteId| Some((tree.expr(describe::access_at(replay, store)?.expr).token, store));
        let direct: Vec<(u32, SiteId)> = stores.iter().filter_map(token).collect();
        let exprs = tree.functions.iter().flat_map(|function| tree.exprs_of(function));
        let calls = exprs.filter(|&id| outline::calls_own_function(tree, id)).filter_map(|call| {
            let reachable = tree.reachable(&tree.token(call).text);
            let is_reached = |token: u32| reachable.iter().any(|own| own.tokens.contains(&(token as usize)));
            Some((tree.expr(call).token, direct.iter().find(|(token, _)| is_reached(*token))?.1))
        });
        Self(direct.iter().copied().chain(calls).collect())
    }

    fn within(&self, tokens: Range<u32>) -> Option<SiteId> {
        self.0.iter().find(|(token, _)| tokens.contains(token)).map(|(_, store)| *store)
    }
}

/// `events` are all those of a work-item that should have made the `store` once more after so many `visits`.
/// Also gives the store that it has missed, which may be another one to the same array.
pub fn find(
    describer: &mut Describer,
    events: &[Event],
    array: ArrayId,
    store: SiteId,
    visits: usize,
) -> Option<(Test, SiteId)> {
    let (replay, launch) = (describer.replay, events.first()?.by.launch);
    let outline =
        Outline::of(replay.tree(), &replay.plan.program.unit, &replay.pipeline.launches[launch].kernel);
    let all: Vec<SiteId> = stores::stores_to(replay, launch, array).iter().map(|(site, _)| *site).collect();
    let (own, any) = (Ways::to(replay, &[store]), Ways::to(replay, &all));
    let made: Vec<usize> = (0..events.len())
        .filter(|&at| events[at].site == store && events[at].action == Action::Write)
        .collect();
    let start = made[..visits.min(made.len())].last().copied().unwrap_or(0);
    let window = start..made.get(visits).copied().unwrap_or(events.len());
    let best = |wanted: &Ways, others: &Ways| {
        let turns = window.clone().filter_map(|at| turn(replay, &outline, &events[..=at], wanted, others));
        let (loops, branches): (Vec<Turn>, Vec<Turn>) = turns.partition(|turn| turn.test.kind.is_loop());
        // Every loop ends, so that is the cause only if there is no other and the store never came again.
        branches.into_iter().next().or(loops.into_iter().next_back().filter(|_| window.end == events.len()))
    };
    // A test that has only led it to another store to the array is the last to be blamed.
    let turn = best(&own, &any)
        .or_else(|| best(&any, &any).filter(|_| made.is_empty()))
        .or_else(|| best(&own, &Ways(Vec::new())))?;
    Some((described(describer, &outline, &events[..=turn.event], &turn)?, turn.store))
}

/// The last of the `events`, if it leads past a `wanted` store and not to `any` other.
fn turn<'a>(
    replay: &Replay,
    outline: &'a Outline,
    events: &[Event],
    wanted: &Ways,
    any: &Ways,
) -> Option<Turn<'a>> {
    let (tree, (last, earlier)) = (outline.tree, events.split_last()?);
    let (Site::Test(id) | Site::Stop(id)) = replay.sites[last.site] else { return None };
    let (stop, tokens) = (&outline.stops[outline.position(id)?], &tree.statement(id).tokens);
    let here = |store| Turn { event: earlier.len(), test: stop, exit: None, store };
    if let Site::Test(_) = replay.sites[last.site] {
        let other = if stop.kind == StmtKind::If { stop.body.end..tokens.end } else { 0..0 };
        let (taken, skipped) =
            if last.value == [1] { (stop.body.clone(), other) } else { (other, stop.body.clone()) };
        return wanted.within(skipped).filter(|_| any.within(taken).is_none()).map(here);
    }
    let kinds = || tree.enclosing(id).map(|outer| tree.statement(outer));
    let (exit, left) = match stop.kind {
        StmtKind::Switch => return wanted.within(stop.body.clone()).map(here),
        StmtKind::Return => (Exit::Return, kinds().last()?),
        StmtKind::Goto => (Exit::Goto, kinds().last()?),
        StmtKind::Continue => (Exit::Continue, kinds().find(|outer| outer.kind.is_loop())?),
        StmtKind::Break => {
            (Exit::Break, kinds().find(|outer| outer.kind.is_loop() || outer.kind == StmtKind::Switch)?)
        }
        _ => return None,
    };
    // To leave a loop is to miss the stores of its later rounds too.
    let loops = kinds().filter(|outer| outer.kind.is_loop() && outer.tokens.start >= left.tokens.start);
    let start =
        loops.last().filter(|_| exit != Exit::Continue).map_or(tokens.end, |outer| outer.tokens.start);
    let store = wanted.within(start..left.tokens.end)?;
    let guard = tree.enclosing(id).find(|&outer| tree.statement(outer).kind == StmtKind::If)?;
    let event =
        earlier.iter().rposition(|own| matches!(replay.sites[own.site], Site::Test(id) if id == guard))?;
    Some(Turn { event, test: &outline.stops[outline.position(guard)?], exit: Some((exit, stop)), store })
}

/// The last of the `events` is the turn's.
fn described(describer: &mut Describer, outline: &Outline, events: &[Event], turn: &Turn) -> Option<Test> {
    let (replay, tree) = (describer.replay, outline.tree);
    let condition = tree.statement(turn.test.id).condition?;
    let is_its_stop =
        |event: &Event| matches!(replay.sites[event.site], Site::Stop(id) if id == turn.test.id);
    let (before, during) = events.split_at(events.iter().rposition(is_its_stop)?);
    let mut current: HashMap<_, Value> = HashMap::default();
    for event in before {
        let change =
            variables::change(describer, event, |id| current.get(&id).cloned().unwrap_or(Value::Unset));
        current.extend(change);
    }
    let named = tree.parts(condition).filter_map(|part| tree.as_variable(part));
    let known = named.filter_map(|id| Some((tree.variable(id).name.text.to_string(), current.remove(&id)?)));
    let mut values: Vec<(String, Value)> =
        known.filter(|(_, value)| matches!(value, Value::Data { .. })).collect();
    for event in during.iter().filter(|event| event.action == Action::Read) {
        let is_in_test = |expr| tree.parts(condition).any(|part| part == expr);
        let access = describe::access(replay, event)
            .filter(|own| own.kind != AccessKind::Subscript && is_in_test(own.expr));
        let read = access.map(|access| describer.accessed(event, access, None));
        values.extend(read.map(|(cell, value)| (cell.label, value)).filter(|read| !values.contains(read)));
    }
    Some(Test {
        at: replay.locate(condition),
        text: source::spell(tree.text(condition).iter().copied()),
        holds: (turn.test.kind != StmtKind::Switch).then(|| events[events.len() - 1].value == [1]),
        values,
        exit: turn.exit.map(|(exit, stop)| (exit, stop.at.clone())),
    })
}
