//! Finds the test that has kept a work-item from a store.

use std::ops::Range;

use foldhash::HashMap;

use super::course::{Course, Frame};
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
    /// The tokens that it leads to instead.
    taken: Range<u32>,
}

/// The tokens of stores, and of the calls that lead to them.
struct Ways(Vec<(u32, SiteId)>);

impl Ways {
    fn to(replay: &Replay, stores: &[SiteId]) -> Self {
        let tree = replay.tree();
        let token = |&store: &SiteId| Some((tree.expr(replay.access_at(store)?.expr).token, store));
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

/// The store that a work-item should have made.
pub struct Wanted<'a> {
    pub array: ArrayId,
    pub store: SiteId,
    /// How often it should have made it before.
    pub visits: usize,
    /// The events of another work-item, up to its like store.
    pub model: Option<&'a [Event<'a>]>,
}

/// `events` are all those of the work-item. Also gives the store that it has missed, which may be another one
/// to the same array.
pub fn find(describer: &mut Describer, events: &[Event], wanted: &Wanted) -> Option<(Test, SiteId)> {
    let (replay, launch) = (describer.replay, events.first()?.by.launch);
    let outline =
        Outline::of(replay.tree(), &replay.plan.program.unit, &replay.pipeline.launches[launch].kernel);
    let all = stores::stores_to(replay, launch, wanted.array);
    // Without a model, a store that serves several arrays does not tell which of its calls is meant.
    let own = all.iter().filter(|(_, own)| own.origins.as_ref().is_some_and(|origins| origins.len() == 1));
    let own: Vec<SiteId> = own.map(|(site, _)| *site).collect();
    let any = Ways::to(replay, &own);
    let turn = match wanted.model {
        Some(model) => by_model(replay, &outline, events, model, &any),
        None if own.contains(&wanted.store) => by_visits(replay, &outline, events, wanted, &any),
        None => None,
    }?;
    Some((described(describer, &outline, &events[..=turn.event], &turn)?, turn.store))
}

/// The turn away from the calls and the rounds in which the `model` has made its last event.
fn by_model<'a>(
    replay: &Replay,
    outline: &'a Outline,
    events: &[Event],
    model: &[Event],
    any: &Ways,
) -> Option<Turn<'a>> {
    let (store, none) = (model.last()?.site, Ways(Vec::new()));
    let mut course = Course::new(replay, outline);
    model.iter().for_each(|event| course.pass(event));
    let (goal, mut course) = (course.frames, Course::new(replay, outline));
    let mut turns: Vec<Turn> = Vec::new();
    for (at, event) in events.iter().enumerate() {
        course.pass(event);
        let Some((here, callers)) = course.frames.split_last() else { continue };
        let Some(there) = goal.get(callers.len()).filter(|_| goal.starts_with(callers)) else { continue };
        if here == there && matches!(replay.sites[event.site], Site::Stop(_)) {
            // It has come this far, so no earlier turn has kept it away.
            turns.clear();
            continue;
        }
        let way = Ways(vec![(outline.stops[there.stop].token, store)]);
        let found = turn(replay, outline, &events[..=at], &way, &none);
        turns.extend(found.filter(|own| is_in_round(outline, own, here, there)));
    }
    // A `switch` may well have chosen the right case.
    let mut first = turns.into_iter().min_by_key(|own| own.test.kind == StmtKind::Switch)?;
    // If it has only been led to another store to the array, what has kept it from that one counts.
    let others = Ways(any.0.iter().copied().filter(|(token, _)| first.taken.contains(token)).collect());
    let is_next_round =
        |event: &Event| matches!(replay.sites[event.site], Site::Stop(id) if id == first.test.id);
    let later = (first.event + 1..events.len()).take_while(|&at| {
        !is_next_round(&events[at]) && others.0.iter().all(|(_, store)| *store != events[at].site)
    });
    let mut turns = later.filter_map(|at| turn(replay, outline, &events[..=at], &others, &others));
    if let Some(inner) = turns.find(|own| first.taken.contains(&own.test.token)) {
        first = inner;
    }
    Some(first)
}

/// Whether a turn `here` lies in the same round of each loop as the store `there`, or leaves that loop before it.
fn is_in_round(outline: &Outline, turn: &Turn, here: &Frame, there: &Frame) -> bool {
    let (own, wanted) = (&outline.stops[here.stop].loops, &outline.stops[there.stop].loops);
    let shared = own.iter().zip(wanted).take_while(|(a, b)| a == b).count();
    let Some(first) = (0..shared).find(|&at| here.rounds[at] != there.rounds[at]) else { return true };
    let leaves = match turn.exit {
        Some((Exit::Return | Exit::Goto, _)) => true,
        Some((Exit::Break, _)) => first + 1 == own.len(),
        Some((Exit::Continue, _)) => false,
        None => own[first] == here.stop,
    };
    leaves && here.rounds[first] < there.rounds[first]
}

/// The first turn after the store was last made.
fn by_visits<'a>(
    replay: &Replay,
    outline: &'a Outline,
    events: &[Event],
    &Wanted { store, visits, .. }: &Wanted,
    any: &Ways,
) -> Option<Turn<'a>> {
    let own = Ways::to(replay, &[store]);
    let made: Vec<usize> = (0..events.len())
        .filter(|&at| events[at].site == store && events[at].action == Action::Write)
        .collect();
    let start = made[..visits.min(made.len())].last().copied().unwrap_or(0);
    let window = start..made.get(visits).copied().unwrap_or(events.len());
    let best = |wanted: &Ways, others: &Ways| {
        let turns = window.clone().filter_map(|at| turn(replay, outline, &events[..=at], wanted, others));
        let (loops, branches): (Vec<Turn>, Vec<Turn>) = turns.partition(|turn| turn.test.kind.is_loop());
        // Every loop ends, so that is the cause only if there is no other and the store never came again.
        branches.into_iter().next().or(loops.into_iter().next_back().filter(|_| window.end == events.len()))
    };
    // A test that has only led it to another store to the array is the last to be blamed.
    best(&own, any)
        .or_else(|| best(any, any).filter(|_| made.is_empty()))
        .or_else(|| best(&own, &Ways(Vec::new())))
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
    let here = |store| Turn { event: earlier.len(), test: stop, exit: None, store, taken: 0..0 };
    if let Site::Test(_) = replay.sites[last.site] {
        let other = if stop.kind == StmtKind::If { stop.body.end..tokens.end } else { 0..0 };
        let (taken, skipped) =
            if last.value == [1] { (stop.body.clone(), other) } else { (other, stop.body.clone()) };
        let store = wanted.within(skipped).filter(|_| any.within(taken.clone()).is_none())?;
        return Some(Turn { taken, ..here(store) });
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
    // A test around the whole loop or `switch` has no say in a jump within it.
    if tree.statement(guard).tokens.start < left.tokens.start {
        return None;
    }
    let event =
        earlier.iter().rposition(|own| matches!(replay.sites[own.site], Site::Test(id) if id == guard))?;
    Some(Turn {
        event,
        test: &outline.stops[outline.position(guard)?],
        exit: Some((exit, stop)),
        ..here(store)
    })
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
