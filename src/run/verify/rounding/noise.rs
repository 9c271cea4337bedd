//! Measures how far rounding moves each value of a result, by launching again on perturbed inputs.
//!
//! The inputs go along a line, in equal steps. The third difference of the results has next to nothing
//! of the function that the kernel computes, and so leaves its rounding.

use std::sync::Arc;

use rayon::prelude::*;

use super::perturb::Perturbation;
use crate::data::{Array, BLOCK, Rule};
use crate::device::WorkerLease;
use crate::plan::Plan;
use crate::run::Occasion;
use crate::run::verify::launch::Launcher;

/// A value's noise can be small by chance in one round, so the largest of several counts.
const FIRST_ROUNDS: u64 = 2;
const ROUNDS: u64 = 8;
/// A third difference is about 4.5 standard deviations of the rounding, or half of that in a long sum.
const MARGIN: f64 = 4.0;
/// A perturbation so large that a jump in the result, once scaled down to rounding, counts for nothing.
const WIDE: f64 = 1.0 / 16.0;

/// One buffer of a variant that has run.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub plan: &'a Plan,
    pub buffer: &'a str,
    pub result: &'a Array,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Probe {
    /// The noise from the inputs' last bits, as far as the value's sensitivity to them explains it.
    Sensitive,
    /// Larger steps too, which reach roundings that the last bits do not. A jump or a kink in the function
    /// then looks like noise, so this needs a cap. The sensitivity counts by itself up to `ceiling`, for
    /// the rounding of what comes from integers or ids.
    AnyScale { ceiling: f64 },
}

/// For each lane of one subject, how far it may be off.
#[derive(Default)]
pub struct Noise {
    rounds: u64,
    allowed: Vec<f64>,
    after_first_rounds: Option<Arc<[f64]>>,
}

impl Noise {
    pub fn so_far(&self) -> Option<&[f64]> {
        (self.rounds > 0).then_some(&self.allowed)
    }

    pub fn after_first_rounds(
        &mut self,
        lease: &mut WorkerLease,
        subject: Subject,
        rule: Rule,
    ) -> Arc<[f64]> {
        while self.rounds < FIRST_ROUNDS {
            self.add_round(lease, subject, rule, Probe::Sensitive);
        }
        self.after_first_rounds.get_or_insert_with(|| self.allowed.as_slice().into()).clone()
    }

    /// False if there are no more. A launch that fails ends them, and excuses nothing.
    pub fn add_round(&mut self, lease: &mut WorkerLease, subject: Subject, rule: Rule, probe: Probe) -> bool {
        if self.rounds == ROUNDS {
            return false;
        }
        self.allowed.resize(subject.result.lanes(), 0.0);
        match (Round { lease, subject, rule, number: self.rounds }).measure(probe) {
            Some(round) => {
                self.allowed.iter_mut().zip(round).for_each(|(most, own)| *most = most.max(own));
                self.rounds += 1;
            }
            None => self.rounds = ROUNDS,
        }
        true
    }
}

struct Round<'a, 'b> {
    lease: &'a mut WorkerLease<'b>,
    subject: Subject<'a>,
    rule: Rule,
    number: u64,
}

impl Round<'_, '_> {
    fn measure(&mut self, probe: Probe) -> Option<Vec<f64>> {
        let roundoff = self.rule.scalar.roundoff();
        let last_bits = (self.rule.rel / 10.0).max(4.0 * roundoff);
        let Probe::AnyScale { ceiling } = probe else {
            let (noise, sensitivity) = (self.noise(last_bits, true)?, self.sensitivity(false)?);
            return Some(noise.into_iter().zip(sensitivity).map(|(a, b)| a.min(b)).collect());
        };
        // Up to the step whose cube is a roundoff. From there on, the function itself would show.
        let growth = (roundoff.cbrt() / last_bits).max(1.0).powf(self.number as f64 / (ROUNDS - 1) as f64);
        let (noise, sensitivity) = (self.noise(last_bits * growth, growth < 20.0)?, self.sensitivity(true)?);
        Some(noise.into_iter().zip(sensitivity).map(|(a, b)| a.max(b.min(ceiling))).collect())
    }

    fn perturbation(&self, share: f64, moves_coarse: bool) -> Perturbation {
        let (output, seed) = (self.rule.scalar, self.number);
        Perturbation { share, steps: None, output, moves_coarse, moves_steering: false, seed }
    }

    fn noise(&mut self, share: f64, moves_steering: bool) -> Option<Vec<f64>> {
        let line = Perturbation { moves_steering, ..self.perturbation(share, false) };
        self.combine(
            &[(1, -3.0), (2, 3.0), (3, -1.0)]
                .map(|(steps, weight)| (Perturbation { steps: Some(steps), ..line }, weight)),
            MARGIN,
        )
    }

    /// Twice the relative bound, of the change that inputs would make if they moved by all their size.
    fn sensitivity(&mut self, moves_coarse: bool) -> Option<Vec<f64>> {
        let scale = 2.0 * self.rule.rel / (WIDE / 3f64.sqrt());
        self.combine(&[(self.perturbation(WIDE, moves_coarse), -1.0)], scale)
    }

    /// For each lane: `scale` times the size of the result plus those of the weighted launches. All are
    /// zero if no input is of the kind that moves.
    fn combine(&mut self, launches: &[(Perturbation, f64)], scale: f64) -> Option<Vec<f64>> {
        let Subject { plan, buffer, result } = self.subject;
        let mut sums = vec![0.0; result.lanes()];
        for (perturbation, weight) in launches {
            let Some(mut pass) = perturbation.apply(plan).ok()? else { return Some(sums) };
            let mut launcher = Launcher::new(self.lease, plan, &pass, Occasion::Verifying);
            let (changed, values) = (launcher.first(&mut String::new()).ok()?, launcher.values);
            pass.follow(&values);
            let at = pass.buffers.iter().position(|own| own.final_name == buffer)?;
            add_change(
                &mut sums,
                result,
                changed[at].as_ref().or(pass.buffers[at].contents.as_deref())?,
                *weight,
            );
        }
        sums.iter_mut().for_each(|sum| *sum = if sum.is_finite() { scale * sum.abs() } else { 0.0 });
        Some(sums)
    }
}

/// The weights add up to -1, so changes give the same sum as values, without the rounding of large numbers.
fn add_change(sums: &mut [f64], before: &Array, after: &Array, weight: f64) {
    sums.par_chunks_mut(BLOCK).enumerate().for_each(|(block, sums)| {
        let [old, new] = [before, after].map(|array| array.read(block * BLOCK, sums.len()).into_floats());
        for (at, sum) in sums.iter_mut().enumerate() {
            let is_written = !after.unwritten.contains(block * BLOCK + at);
            *sum += if is_written { weight * (new[at] - old[at]) } else { f64::NAN };
        }
    });
}
