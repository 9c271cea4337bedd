//! Follows steps that have deferred parts, and gives the plain steps that they come to.
//!
//! A worker does so as it runs them. The main process does it again, from the values that the worker has noted.

use super::deferred::{Allowed, Halt, HaltCause, StepFormula, Target};
use super::steps::{Argument, Loop, Origin, Repeat, Step, Swaps};
use crate::data::Number;
use crate::host::limits;
use crate::lang::SizeKind;
use crate::lang::expr::{Counters, Literal};

/// What carries the steps out.
pub trait Machine {
    type Error;

    /// Takes a launch or a transfer, with the buffers that it is really given.
    fn perform(&mut self, step: Step) -> Result<(), Stop<Self::Error>>;

    fn value(&mut self, formula: &StepFormula, state: &State) -> Result<Number, Stop<Self::Error>>;
}

pub enum Stop<E> {
    Halted(Halt),
    Failed(E),
}

#[derive(Clone, Debug)]
pub struct State {
    pub swaps: Swaps,
    pub counters: Counters,
}

pub struct Followed<E> {
    /// Up to the stop, if there was one. Nothing in them is deferred.
    pub steps: Vec<Step>,
    pub state: State,
    pub stop: Option<Stop<E>>,
}

/// The steps are over so many `buffers`.
pub fn follow<M: Machine>(steps: &[Step], buffers: usize, machine: &mut M) -> Followed<M::Error> {
    let state = State { swaps: Swaps::none(buffers), counters: Counters::new() };
    let (mut walk, mut taken) = (Walk { machine, state, performed: 0, rounds: 0 }, Vec::new());
    let stop = walk.steps(steps, &mut taken).err();
    Followed { steps: taken, state: walk.state, stop }
}

struct Walk<'a, M> {
    machine: &'a mut M,
    state: State,
    performed: usize,
    rounds: usize,
}

type Outcome<M, T = ()> = Result<T, Stop<<M as Machine>::Error>>;

fn halt<E>(formula: &StepFormula, cause: HaltCause) -> Stop<E> {
    Stop::Halted(Halt { place: formula.place, cause })
}

impl<M: Machine> Walk<'_, M> {
    fn steps(&mut self, steps: &[Step], taken: &mut Vec<Step>) -> Outcome<M> {
        for step in steps {
            match step {
                Step::Launch(_) | Step::Transfer(_) => self.perform(step.clone(), taken)?,
                Step::Deferred(step, formulas) => {
                    let mut step = Step::clone(step);
                    for (target, formula) in formulas {
                        set(&mut step, target, self.value(formula, target.allowed())?);
                    }
                    // An empty frontier needs no launch, and OpenCL 1.2 allows none.
                    if !matches!(&step, Step::Launch(launch) if launch.global.contains(&0)) {
                        self.perform(step, taken)?;
                    }
                }
                Step::Swap(pair) => {
                    self.state.swaps.swap(*pair);
                    taken.push(step.clone());
                }
                Step::Repeat(repeat) => {
                    let mut rounds = Repeat::default();
                    let ended = repeat.rounds().try_for_each(|body| self.round(body, &mut rounds));
                    taken.push(Step::Repeat(rounds));
                    ended?;
                }
                Step::Loop(open) => {
                    let mut rounds = Repeat::default();
                    let ended = self.open_loop(open, &mut rounds);
                    taken.push(Step::Repeat(rounds));
                    ended?;
                }
            }
        }
        Ok(())
    }

    fn perform(&mut self, step: Step, taken: &mut Vec<Step>) -> Outcome<M> {
        let actual = self.state.swaps.apply(&step);
        taken.push(step);
        self.performed += 1;
        self.machine.perform(actual)
    }

    fn value(&mut self, formula: &StepFormula, allowed: Allowed) -> Outcome<M, Number> {
        let value = Literal(self.machine.value(formula, &self.state)?);
        if allowed.has(value) {
            Ok(value.0)
        } else {
            Err(halt(formula, HaltCause::NotAllowed(value, allowed)))
        }
    }

    fn round(&mut self, body: &[Step], rounds: &mut Repeat) -> Outcome<M> {
        let mut taken = Vec::new();
        let ended = self.steps(body, &mut taken);
        rounds.push_round(taken);
        self.rounds += 1;
        ended
    }

    fn open_loop(&mut self, Loop { count, counter, body, until }: &Loop, rounds: &mut Repeat) -> Outcome<M> {
        let most = self.value(count, Allowed::COUNT)?.int() as usize;
        for round in 0..most {
            // Rounds are limited too, since they need not launch anything.
            if self.performed >= limits::LAUNCHES || self.rounds >= 2 * limits::LAUNCHES {
                return Err(halt(until.as_ref().unwrap_or(count), HaltCause::TooLong));
            }
            self.state.counters.extend(counter.clone().map(|counter| (counter, round)));
            self.round(body, rounds)?;
            if let Some(until) = until
                && self.machine.value(until, &self.state)?.is_true()
            {
                return Ok(());
            }
        }
        until.as_ref().map_or(Ok(()), |until| Err(halt(until, HaltCause::NeverMet(most))))
    }
}

/// The `value` is one that the target allows.
fn set(step: &mut Step, target: &Target, value: Number) {
    let whole = value.int() as usize;
    let (lanes, bytes, scalar) = match (step, target) {
        (Step::Launch(launch), &Target::Size { kind, dimension }) => {
            let sides = match kind {
                SizeKind::Global => Some(&mut launch.global),
                SizeKind::Local => launch.local.as_mut(),
                SizeKind::Offset => launch.offset.as_mut(),
            };
            return sides.into_iter().for_each(|sides| sides[dimension] = whole);
        }
        (Step::Launch(launch), &Target::LocalLength { argument, element, .. }) => {
            return launch.arguments[argument] = Argument::Local(whole * element);
        }
        (Step::Launch(launch), &Target::Pointer { argument, element, .. }) => {
            return launch.arguments[argument].point_at(whole * element);
        }
        (Step::Launch(launch), Target::Lanes { argument: Some(argument), bytes, scalar }) => {
            let Argument::Value(lanes) = &mut launch.arguments[*argument] else { return };
            (lanes, bytes, scalar)
        }
        (Step::Transfer(transfer), Target::Lanes { bytes, scalar, .. }) => {
            let Origin::Element(lanes) = &mut transfer.from else { return };
            (lanes, bytes, scalar)
        }
        _ => return,
    };
    lanes[bytes.clone()].chunks_mut(scalar.size()).for_each(|lane| scalar.write(value, lane));
}
