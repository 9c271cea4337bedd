//! Goes on with the measurements that a run has left open, a slice at a time.
//!
//! Rounds are only ever added, to intervals that hold however often they are looked at. So the run's
//! risk covers all that is shown here, which it would not if a measurement began anew.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::dropping::{Patience, drop_losers};
use super::measurement::Measurement;
use super::pace::MAX_ROUNDS;
use super::samples::Samples;
use crate::plan::Misfit;
use crate::results::{Outcome, Stop};
use crate::run::{TimingContext, VariantError};

/// For all the measurements of a run.
const TIME: Duration = Duration::from_secs(15);
/// The figures on screen change this often.
const SLICE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Sharpening {
    /// They take turns.
    open: VecDeque<Samples>,
    spent: Duration,
    /// The least satisfying reason for which a measurement has ended for good.
    stop: Option<Stop>,
}

impl Sharpening {
    /// Takes a measurement that has just ended for this reason, and keeps it if it is worth going on with.
    pub(super) fn offer(&mut self, samples: Samples, stop: Stop) {
        if samples.is_quick() && samples.is_open() && samples.rounds() < MAX_ROUNDS {
            self.open.push_back(samples);
        } else {
            self.stop = self.stop.max(Some(stop));
        }
    }

    pub fn is_over(&self) -> bool {
        self.open.is_empty()
    }

    /// Samples for one slice or until a cancel, and puts the figures into the outcome of the run.
    pub fn advance(&mut self, context: TimingContext, outcome: &mut Outcome) {
        let mut time = Duration::ZERO;
        if let Some(mut samples) = self.open.pop_front() {
            let started = (context.clock)();
            let ended = Measurement::new(context, &mut samples).extend(SLICE);
            time = (context.clock)() - started;
            // One device may be ahead of another, and samples pair up by their position.
            samples.truncate(samples.rounds());
            samples.update_statistics();
            let sampled = samples.positions();
            if samples.is_open() {
                drop_losers(&mut samples, Patience::UntilClear, None);
            }
            for timed in samples.figures(&sampled) {
                Arc::make_mut(&mut outcome.variants[timed.id]).record_times(timed);
            }
            match ended.map_err(|failed| *failed) {
                Ok(()) | Err((_, VariantError::Cancelled | VariantError::Interrupted(_))) => {
                    let stop = match samples.rounds() {
                        _ if !samples.is_open() => Stop::Clear,
                        MAX_ROUNDS.. => Stop::SampleLimit,
                        _ => Stop::TimeUp,
                    };
                    self.offer(samples, stop);
                }
                Err((role, error)) => {
                    self.stop = Some(Stop::TimeUp);
                    for id in samples.variants_in(role) {
                        error.clone().apply_to(Arc::make_mut(&mut outcome.variants[id]), Misfit::SwitchedOff);
                    }
                }
            }
        }
        outcome.rank();
        self.spent += time;
        let stop = self.stop.filter(|_| self.is_over()).unwrap_or(Stop::TimeUp);
        if self.spent >= TIME {
            self.open.clear();
        }
        outcome.stop = outcome.stop.map(|(_, before)| (stop, before + time));
        outcome.is_sharpening = !self.is_over();
    }
}
