//! Measures how far rounding moves each value of a result, by launching again on perturbed inputs.
//!
//! It is only asked about values that have missed a default tolerance, and then only if they are close.

use rayon::prelude::*;

use super::launch::Launcher;
use super::matching::{Matched, share_of_inputs};
use super::perturb::Perturbation;
use crate::data::{Array, BLOCK, Difference, Misses, Rule};
use crate::device::WorkerLease;
use crate::plan::Plan;
use crate::run::Occasion;

/// A value's response to one perturbation can be small by chance, so the largest of several counts.
const LEAST_ROUNDS: u64 = 3;
const MOST_ROUNDS: u64 = 12;
/// A kernel may err by so many times its response to a change in the inputs' last bits.
const MARGIN: f64 = 8.0;
/// A perturbation so large that a jump in the result, once scaled down to rounding, counts for nothing.
const WIDE: f64 = 1.0 / 16.0;
const SAMPLED_MISSES: usize = 1024;

/// One buffer of a variant that has run.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub plan: &'a Plan,
    pub buffer: &'a str,
    pub result: &'a Array,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It gives the wanted values.
    Baseline,
    /// It is under test, so its noise may excuse only very little.
    Tested,
}

/// What is known so far of one subject.
pub struct Noise {
    role: Role,
    rounds: u64,
    /// For each lane. Empty before the first round.
    allowed: Vec<f64>,
}

impl Noise {
    pub fn of_baseline() -> Self {
        Self { role: Role::Baseline, rounds: 0, allowed: Vec::new() }
    }

    pub fn of_tested() -> Self {
        Self { role: Role::Tested, ..Self::of_baseline() }
    }

    /// Takes away the misses of `got` that the subject's rounding explains.
    pub fn excuse(&mut self, lease: &mut WorkerLease, subject: Subject, got: &Array, matched: &mut Matched) {
        let (Some(misses), Some(scalar)) = (&matched.misses, subject.result.layout.coarsest_float()) else {
            return;
        };
        // Where the order is free, a value is not in the same place twice.
        if !misses.mismatch.rule.is_default || subject.plan.is_unordered(subject.buffer) {
            return;
        }
        let rule = Rule::default_for(scalar, share_of_inputs(subject.plan, got.lanes()));
        let want = &*matched.values;
        let ceiling = self.ceiling(subject.plan, want, rule);
        if !are_in_reach(misses, got, want, |_| ceiling) {
            return;
        }
        loop {
            if !self.allowed.is_empty() {
                let allowed = |lane: usize| self.allowed[lane].min(ceiling);
                matched.misses = matched.misses.take().and_then(|misses| misses.beyond(got, want, allowed));
            }
            let Some(misses) = &matched.misses else { return };
            let reach = |lane: usize| match self.rounds {
                ..LEAST_ROUNDS => ceiling,
                _ => ceiling.min(100.0 * self.allowed[lane]),
            };
            if self.rounds == MOST_ROUNDS || !are_in_reach(misses, got, want, reach) {
                return;
            }
            self.add_round(lease, subject, rule);
        }
    }

    /// What no noise excuses. It only ever makes a bound tighter, and saves launches for plain errors.
    fn ceiling(&self, plan: &Plan, want: &Array, rule: Rule) -> f64 {
        match self.role {
            Role::Baseline => {
                let arrays = plan.env.buffers.values().map(|input| &**input).chain([want]);
                let extremes = arrays.flat_map(|array| [array.summary().min, array.summary().max]);
                100.0 * rule.rel * extremes.map(f64::abs).filter(|size| size.is_finite()).fold(0.0, f64::max)
            }
            // A few values may all have cancelled by chance.
            Role::Tested if want.sample().count() < 8 => 30.0 * rule.rel * want.typical_size(),
            Role::Tested => 3.0 * rule.rel * want.typical_size(),
        }
    }

    /// A launch that fails ends the measuring, and excuses nothing.
    fn add_round(&mut self, lease: &mut WorkerLease, subject: Subject, rule: Rule) {
        self.allowed.resize(subject.result.lanes(), 0.0);
        self.rounds += 1;
        match self.measure(lease, subject, rule) {
            Some(round) => self.allowed.iter_mut().zip(round).for_each(|(most, own)| *most = most.max(own)),
            None => self.rounds = MOST_ROUNDS,
        }
    }

    fn measure(&self, lease: &mut WorkerLease, subject: Subject, rule: Rule) -> Option<Vec<f64>> {
        let last_bits = Perturbation {
            share: (rule.rel / 10.0).max(2.0 * rule.scalar.roundoff()),
            output: rule.scalar,
            moves_fine: true,
            moves_steering: true,
            seed: self.rounds,
        };
        let wide = Perturbation { share: WIDE, moves_steering: false, ..last_bits };
        // Twice the tolerance, of a response that is scaled to inputs that move by all their size.
        let scale = 2.0 * rule.rel / (WIDE / 3f64.sqrt());

        let mut allowed = response(lease, subject, last_bits, MARGIN)?;
        // The last bits also set off jumps, such as that of a threshold, and those are no rounding.
        if self.role == Role::Baseline && allowed.iter().any(|&bound| bound > 0.0) {
            let smooth = response(lease, subject, wide, scale)?;
            allowed.iter_mut().zip(smooth).for_each(|(bound, smooth)| *bound = bound.min(smooth));
        }
        // Integers have no last bits to change.
        let coarse = response(lease, subject, Perturbation { moves_fine: false, ..wide }, scale)?;
        allowed.iter_mut().zip(coarse).for_each(|(bound, coarse)| *bound = bound.max(coarse));
        Some(allowed)
    }
}

/// Whether at least one in a hundred of the misses is small enough to be excused yet.
fn are_in_reach(misses: &Misses, got: &Array, want: &Array, reach: impl Fn(usize) -> f64) -> bool {
    let sample: Vec<usize> =
        misses.lanes.iter().step_by(misses.lanes.len().div_ceil(SAMPLED_MISSES)).collect();
    let is_close = |&&lane: &&usize| {
        got.layout.scalar(lane).is_float() && Difference::at(lane, got, want).absolute() <= reach(lane)
    };
    100 * sample.iter().filter(is_close).count() >= sample.len()
}

/// How far each lane of the subject moves, times `scale`. All are zero if no input is of the kind that moves.
fn response(
    lease: &mut WorkerLease,
    Subject { plan, buffer, result }: Subject,
    perturbation: Perturbation,
    scale: f64,
) -> Option<Vec<f64>> {
    let mut moves = vec![0.0; result.lanes()];
    let Some(pass) = perturbation.apply(plan).ok()? else { return Some(moves) };
    let at = pass.buffers.iter().position(|own| own.final_name == buffer)?;
    let changed = Launcher::new(lease, plan, &pass, Occasion::Verifying).first(&mut String::new()).ok()?;
    let moved = changed[at].as_ref().or(pass.buffers[at].contents.as_deref())?;
    moves.par_chunks_mut(BLOCK).enumerate().for_each(|(block, moves)| {
        let [before, after] =
            [result, moved].map(|array| array.read(block * BLOCK, moves.len()).into_floats());
        for (at, own) in moves.iter_mut().enumerate() {
            let distance = (after[at] - before[at]).abs();
            if distance.is_finite() && !moved.unwritten.contains(block * BLOCK + at) {
                *own = scale * distance;
            }
        }
    });
    Some(moves)
}
