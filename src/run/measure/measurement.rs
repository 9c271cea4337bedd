//! Times the variants of one problem size side by side, in rounds of random order.

use std::time::{Duration, Instant};

use super::pace::{self, Allowance, Pace};
use super::participants::{Participant, Role};
use super::samples::Samples;
use crate::device::protocol::Sample;
use crate::device::{WorkerError, WorkerLease, quiet};
use crate::results::{Stop, Timed};
use crate::run::{Occasion, TimingContext, VariantError};
use crate::stats::Interval;

/// About what a sample costs besides its kernels.
const SAMPLE_OVERHEAD: Duration = Duration::from_micros(50);

/// The error comes with whoever was running.
type Result<T> = std::result::Result<T, Box<(Role, VariantError)>>;

/// The participants of one device. One worker runs them all, on the same device memory.
struct DeviceGroup<'a> {
    lease: WorkerLease<'a>,
    members: Vec<usize>,
}

pub struct Measurement<'a> {
    context: TimingContext<'a>,
    samples: &'a mut Samples,
    groups: Vec<DeviceGroup<'a>>,
    /// The time spent waiting for the cores, which does not count against the allowance.
    waited: Duration,
}

impl<'a> Measurement<'a> {
    pub fn new(context: TimingContext<'a>, samples: &'a mut Samples) -> Self {
        let mut groups: Vec<DeviceGroup> = Vec::new();
        for (at, participant) in samples.participants.iter().enumerate() {
            let device = participant.result.device();
            match groups.iter_mut().find(|group| group.lease.device().index == device.index) {
                Some(group) => group.members.push(at),
                None => groups.push(DeviceGroup { lease: context.lease(device), members: vec![at] }),
            }
        }
        Self { context, samples, groups, waited: Duration::ZERO }
    }

    /// Samples until the answer is clear or the time is up. Returns which, and the time taken.
    /// `show` gets the share of the work that is done, and the figures so far.
    pub fn run(
        mut self,
        allowance: Allowance,
        show: &mut dyn FnMut(f64, Vec<Timed>),
    ) -> Result<(Stop, Duration)> {
        show(0.0, Vec::new());
        let mut round = self.warm_up()?;
        self.wait_for_spares();
        let started = self.now();
        if let Some(rounds) = allowance.settling_rounds(round) {
            round = self.sample(rounds)?;
            self.samples.truncate(0);
        }
        let needed = Interval::values_needed(self.samples.risk) + 2;
        let gate = self.context.options.fail_slower.map(|share| 1.0 + share);
        let mut pace = Pace { allowance, needed, rounds: 0, round, elapsed: self.now() - started };
        loop {
            let rounds = pace.next_batch();
            pace.round = self.sample(rounds)?;
            pace.rounds += rounds;
            self.samples.update_statistics();
            let is_tight = self.samples.is_tight(gate);
            pace.elapsed = self.now() - started;
            show(pace.share_done(), self.samples.figures());
            if let Some(stop) = pace.stop(is_tight) {
                return Ok((stop, pace.elapsed));
            }
        }
    }

    /// Adds rounds to those of an earlier [`Self::run`], for about this long.
    pub fn extend(mut self, time: Duration) -> Result<()> {
        let mut round = self.warm_up()?;
        self.wait_for_spares();
        let started = self.now();
        while self.now() - started < time && self.samples.rounds() < pace::MAX_ROUNDS {
            round = self.sample(pace::short_batch(round).min(pace::MAX_ROUNDS - self.samples.rounds()))?;
        }
        Ok(())
    }

    fn now(&self) -> Instant {
        (self.context.clock)() - self.waited
    }

    /// Loads and launches every participant once, and returns about how long a round takes.
    fn warm_up(&mut self) -> Result<Duration> {
        let mut round = Duration::ZERO;
        for group in 0..self.groups.len() {
            for member in self.groups[group].members.clone() {
                let program = &self.samples.participants[member].plan.program;
                let loaded = self.groups[group].lease.load(program.id, || program.source());
                loaded.map_err(|error| self.explain(error, group, member))?;
            }
            // Restoring a buffer also warms the cache, so it is done for all participants alike.
            let restored =
                self.samples.participants.iter().flat_map(Participant::buffers_to_restore).collect();
            let jobs = self.groups[group]
                .members
                .iter()
                .map(|&at| self.samples.participants[at].job(&restored))
                .collect();
            let cold = self.context.options.cold;
            for sample in self.ask(group, |lease| lease.prepare_timing(jobs, cold))? {
                round += Duration::from_nanos(sample.ns) + SAMPLE_OVERHEAD;
            }
        }
        Ok(round)
    }

    fn wait_for_spares(&self) {
        self.groups.iter().for_each(|group| self.context.wait_for_spares(group.lease.device()));
    }

    /// Takes `rounds` samples of each participant, and returns the time per round.
    fn sample(&mut self, rounds: usize) -> Result<Duration> {
        let started = self.now();
        let mut groups: Vec<usize> = (0..self.groups.len()).collect();
        fastrand::shuffle(&mut groups);
        for group in groups {
            let members = self.groups[group].members.len();
            let mut order: Vec<usize> = (0..rounds).flat_map(|_| 0..members).collect();
            order.chunks_mut(members).for_each(fastrand::shuffle);
            let samples = self.ask(group, |lease| lease.sample(order.clone()))?;
            for (job, sample) in order.into_iter().zip(samples) {
                self.samples.participants[self.groups[group].members[job]].timing.push(sample);
            }
        }
        Ok((self.now() - started) / rounds as u32)
    }

    fn ask(
        &mut self,
        group: usize,
        request: impl FnOnce(&mut WorkerLease) -> std::result::Result<Vec<Sample>, WorkerError>,
    ) -> Result<Vec<Sample>> {
        let DeviceGroup { lease, members } = &mut self.groups[group];
        let asked = (self.context.clock)();
        let _cores = quiet::for_timing(lease.device(), self.context.cancel);
        self.waited += (self.context.clock)() - asked;
        let error = match request(lease) {
            Ok(samples) => return Ok(samples),
            Err(error) => error,
        };
        // The job that evicts the cache comes after the members.
        let member = members[error.position().job.min(members.len() - 1)];
        Err(self.explain(error, group, member))
    }

    fn explain(&mut self, error: WorkerError, group: usize, member: usize) -> Box<(Role, VariantError)> {
        if matches!(error, WorkerError::Driver(..)) {
            self.groups[group].lease.replace_worker();
        }
        let Participant { role, plan, .. } = &self.samples.participants[member];
        Box::new((*role, VariantError::of_launch(error, &plan.timed, &plan.program, Occasion::Timing)))
    }
}
