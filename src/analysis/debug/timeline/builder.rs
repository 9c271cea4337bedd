//! Adds one step after another to a timeline, with all that its events change.

use std::ops::Range;

use foldhash::HashMap;

use super::locals::{self, Local};
use super::lockstep::{Frame, Sign};
use super::values::{self, Holder};
use crate::analysis::debug::describe::{self, Describer};
use crate::analysis::debug::outline::Outline;
use crate::analysis::debug::probes::ProbeReader;
use crate::analysis::debug::variables;
use crate::analysis::replay::types;
use crate::analysis::replay::{AccessKind, Action, Event};
use crate::results::debug::{Call, Point, Statement, Step, Timeline, Touch, Value, Variable};
use crate::source::syntax::{Scope, VariableId};

/// For each work-item: its events, what they tell of its way, and their positions in the log.
pub struct Logs<'a> {
    pub events: Vec<Vec<Event<'a>>>,
    pub signs: Vec<Vec<Sign>>,
    pub orders: Vec<Vec<u32>>,
}

pub struct Builder<'a> {
    timeline: Timeline,
    describer: Describer<'a>,
    outline: &'a Outline<'a>,
    probes: &'a ProbeReader,
    logs: &'a Logs<'a>,
    locals: Vec<Local>,
    variables: HashMap<VariableId, usize>,
    /// By the stop and the call of each frame.
    points: HashMap<Vec<(usize, usize)>, u32>,
}

impl<'a> Builder<'a> {
    /// `timeline` has its launch, its items and its expressions.
    pub fn new(
        timeline: Timeline,
        mut describer: Describer<'a>,
        outline: &'a Outline<'a>,
        probes: &'a ProbeReader,
        logs: &'a Logs<'a>,
    ) -> Self {
        let locals = locals::of_launch(&mut describer, timeline.launch.position);
        let (variables, points) = (HashMap::default(), HashMap::default());
        let mut builder = Self { timeline, describer, outline, probes, logs, locals, variables, points };
        for stop in &outline.stops {
            let shown = stop.variables.iter().filter(|&&id| variables::is_shown(outline.tree, id));
            let variables = shown.map(|&id| builder.variable(id)).collect();
            let function = outline.tree.functions[stop.function].name.spelling().into();
            builder.timeline.statements.push(Statement {
                at: stop.at.clone(),
                function,
                variables,
                steps: Vec::new(),
            });
        }
        (0..logs.events.len()).for_each(|item| builder.apply(item, builder.up_to_stop(item, 0), 0));
        builder
    }

    fn variable(&mut self, id: VariableId) -> usize {
        let (tree, Timeline { variables, items, .. }) = (self.outline.tree, &mut self.timeline);
        *self.variables.entry(id).or_insert_with(|| {
            let variable = tree.variable(id);
            variables.push(Variable {
                name: variable.name.spelling().into(),
                type_name: types::type_name(tree, variable.ty),
                is_param: variable.scope == Scope::Param,
                history: values::empty_history(items.len()),
            });
            variables.len() - 1
        })
    }

    fn up_to_stop(&self, item: usize, start: usize) -> Range<usize> {
        let rest = self.logs.signs[item][start..].iter();
        start..start + rest.take_while(|sign| !matches!(sign, Sign::Stop(_) | Sign::Advance)).count()
    }

    /// What a `for` has done on the way to the stop at this position. The others may still have been in its body then.
    fn advance_before(&self, item: usize, position: usize) -> Range<usize> {
        let signs = &self.logs.signs[item][..position];
        let since = signs.iter().rposition(|sign| matches!(sign, Sign::Stop(_))).map_or(0, |last| last + 1);
        self.up_to_stop(item, since).end..position
    }

    pub fn step(&mut self, frames: &[Frame], active: &[(usize, usize)]) {
        let Some(innermost) = frames.last() else { return };
        let (number, stop) = (self.timeline.steps.len() as u32, &self.outline.stops[innermost.stop]);
        let (first_touch, mut has_barrier) = (self.timeline.touches.len() as u32, false);
        for &(item, position) in active {
            self.apply(item, self.advance_before(item, position), number);
            self.add_probes(item, position, number);
            // A variable that is declared in a loop or a helper starts anew each time.
            for &variable in stop.declares.iter().filter_map(|id| self.variables.get(id)) {
                values::keep(&mut self.timeline, Holder::Variable(variable), item, number + 1, Value::Unset);
            }
            let events = self.up_to_stop(item, position + 1);
            has_barrier |= self.logs.signs[item][events.clone()].contains(&Sign::Barrier);
            self.apply(item, events, number + 1);
        }
        let (point, timeline) = (self.point(frames), &mut self.timeline);
        let (first_active, rounds) = (timeline.active.len() as u32, timeline.rounds.len() as u32);
        timeline.active.extend(active.iter().map(|&(item, _)| item as u32));
        timeline.rounds.extend(frames.iter().flat_map(|frame| &frame.rounds));
        timeline.steps.push(Step {
            point,
            active: first_active..timeline.active.len() as u32,
            rounds,
            touches: first_touch..timeline.touches.len() as u32,
        });
        timeline.statements[innermost.stop].steps.push(number);
        timeline.barriers.extend(has_barrier.then_some(number));
        timeline.loop_tests.extend(stop.kind.is_loop().then_some(number));
    }

    fn point(&mut self, frames: &[Frame]) -> u32 {
        let (stops, points, replay) = (&self.outline.stops, &mut self.timeline.points, self.describer.replay);
        let key = frames.iter().map(|frame| (frame.stop, frame.calls)).collect();
        *self.points.entry(key).or_insert_with(|| {
            let call = |pair: &[Frame]| {
                let (caller, callee) = (&stops[pair[0].stop], &stops[pair[1].stop]);
                let made = caller.calls[..pair[0].calls].last();
                Call {
                    function: self.outline.tree.functions[callee.function].name.spelling().into(),
                    at: made.map_or_else(|| caller.at.clone(), |&call| replay.locate(call)),
                }
            };
            points.push(Point {
                statement: frames[frames.len() - 1].stop,
                calls: frames.windows(2).map(call).collect(),
                loops: frames.iter().flat_map(|frame| &stops[frame.stop].loops).copied().collect(),
            });
            points.len() as u32 - 1
        })
    }

    /// Those that have come just before the stop at this position.
    fn add_probes(&mut self, item: usize, position: usize, step: u32) {
        if self.timeline.expressions.is_empty() {
            return;
        }
        let since = self.logs.signs[item][..position].iter().rposition(|sign| matches!(sign, Sign::Stop(_)));
        for last in since.unwrap_or(0)..position {
            if let Some((expression, value)) =
                self.probes.read(&mut self.describer, &self.logs.events[item][..=last])
            {
                let needs = self.probes.needs(&self.logs.events[item][last]).iter();
                let mut histories =
                    needs.filter_map(|id| Some(&self.timeline.variables[*self.variables.get(id)?].history));
                let is_unset =
                    histories.any(|own| self.timeline.value(own, step as usize, item) == Value::Unset);
                let value = if is_unset { Value::Unset } else { value };
                values::keep(&mut self.timeline, Holder::Expression(expression), item, step, value);
            }
        }
    }

    fn apply(&mut self, item: usize, events: Range<usize>, seen_from: u32) {
        for position in events {
            let (event, timeline) = (&self.logs.events[item][position], &self.timeline);
            let current = |id| match self.variables.get(&id) {
                Some(&variable) => {
                    timeline.value(&timeline.variables[variable].history, seen_from as usize, item)
                }
                None => Value::Unset,
            };
            match variables::change(&mut self.describer, event, current) {
                Some((id, value)) => {
                    if let Some(&variable) = self.variables.get(&id) {
                        values::keep(&mut self.timeline, Holder::Variable(variable), item, seen_from, value);
                    }
                }
                None => self.touch(event, self.logs.orders[item][position], seen_from),
            }
        }
    }

    fn touch(&mut self, event: &Event, order: u32, seen_from: u32) {
        let access = describe::access(self.describer.replay, event);
        let is_made =
            access.is_some_and(|access| access.kind != AccessKind::Subscript) && !event.is_held_back;
        let Some(place) = event.place.filter(|_| is_made) else { return };
        let Some(position) = self.locals.iter().position(|local| local.id == place.array) else { return };
        let (local, writes) = (&mut self.locals[position], event.action == Action::Write);
        let lanes = local.lanes(place);
        let lanes = lanes.start as u32..lanes.end as u32;
        self.timeline.touches.push(Touch {
            local: position as u32,
            item: event.by.item as u32,
            lanes,
            writes,
        });
        if writes {
            local.write(event, place, order, seen_from);
        }
    }

    pub fn finish(self) -> Timeline {
        Timeline { locals: self.locals.into_iter().map(|local| local.array).collect(), ..self.timeline }
    }
}
