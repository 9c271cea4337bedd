//! Times the variants of one problem size side by side, in rounds of random order.

use std::time::{Duration, Instant};

use super::dropping::drop_losers;
use super::pace::{self, Allowance, Pace};
use super::participants::{Participant, Role};
use super::samples::Samples;
use crate::device::protocol::Sample;
use crate::device::{WorkerError, WorkerLease, quiet};
use crate::results::{Stop, Timed};
use crate::run::{Occasion, TimingContext, VariantError};
use crate::stats::Interval;

/// The error comes with whoever was running.
type Result<T> = std::result::Result<T, Box<(Role, VariantError)>>;

pub struct Ending {
    pub stop: Stop,
    pub time: Duration,
    /// The part of that which an open lead has taken. It is not held against other problem sizes.
    pub overtime: Duration,
}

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
        for (at, participant) in samples.running() {
            let device = participant.result.device();
            match groups.iter_mut().find(|group| group.lease.device().index == device.index) {
                Some(group) => group.members.push(at),
                None => groups.push(DeviceGroup { lease: context.lease(device), members: vec![at] }),
            }
        }
        Self { context, samples, groups, waited: Duration::ZERO }
    }

    /// Samples until the answer is clear or the time is up. `show` gets the share of the work that is done,
    /// and the figures that have changed.
    pub fn run(mut self, allowance: Allowance, show: &mut dyn FnMut(f64, Vec<Timed>)) -> Result<Ending> {
        show(0.0, Vec::new());
        let mut round = self.warm_up()?;
        self.wait_for_spares();
        let started = self.now();
        if let Some(rounds) = allowance.settling_rounds(round) {
            round = self.sample(rounds)?;
            self.samples.truncate(0);
        }
        let fewest = Interval::values_needed(self.samples.risk);
        let mut pace = Pace::new(allowance, self.samples.unit(), fewest, round, self.now() - started);
        let stop = loop {
            let (rounds, sampled) = (pace.next_batch(), self.samples.positions());
            let round = match self.sample(rounds) {
                Err(failed) if matches!(failed.1, VariantError::Cancelled) && self.samples.rounds() > 0 => {
                    break Stop::Interrupted;
                }
                sampled => sampled?,
            };
            self.samples.update_statistics();
            pace.advance(rounds, round, self.now() - started, self.samples.has_race());
            let stop = self.review(&mut pace);
            show(pace.share_done(), self.samples.figures(&sampled));
            if let Some(stop) = stop {
                break stop;
            }
        };
        Ok(Ending { stop, time: pace.elapsed, overtime: pace.overtime() })
    }

    /// Drops the losers that may leave by now, and says why to stop, if at all.
    fn review(&mut self, pace: &mut Pace) -> Option<Stop> {
        let (options, samples) = (self.context.options, &mut *self.samples);
        let gate = options.fail_slower.map(|share| 1.0 + share);
        let wants_overtime = samples.is_lead_open && !(options.may_sharpen() && samples.is_quick());
        if let Some(patience) = pace.patience(wants_overtime)
            && !pace.is_done(samples.is_tight(gate))
        {
            let before = samples.cost();
            drop_losers(samples, patience, gate);
            pace.round = pace.round.mul_f64(samples.cost().div_duration_f64(before));
        }
        pace.stop(samples.is_tight(gate), wants_overtime)
    }

    /// Adds rounds to those of an earlier [`Self::run`], for about this long.
    pub fn extend(mut self, time: Duration) -> Result<()> {
        let mut round = self.warm_up()?;
        self.wait_for_spares();
        let started = self.now();
        while self.now() - started < time && self.samples.rounds() < pace::MAX_ROUNDS {
            let rounds = pace::short_batch(round, self.samples.unit());
            round = self.sample(rounds.min(pace::MAX_ROUNDS - self.samples.rounds()))?;
        }
        Ok(())
    }

    fn now(&self) -> Instant {
        (self.context.clock)() - self.waited
    }

    /// Loads and launches every participant once, and returns about how long a round takes.
    fn warm_up(&mut self) -> Result<Duration> {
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
            let launches = self.ask(group, |lease| lease.prepare_timing(jobs, cold))?;
            for (&member, launch) in self.groups[group].members.iter().zip(launches) {
                let participant = &mut self.samples.participants[member];
                participant.timing.warm_up.get_or_insert(launch.ns);
                participant.warm_up_host_ns = launch.host_ns;
            }
        }
        Ok(self.samples.cost())
    }

    fn wait_for_spares(&self) {
        self.groups.iter().for_each(|group| self.context.wait_for_spares(group.lease.device()));
    }

    /// Takes `rounds` samples of each participant that is still running, and returns the time per round.
    fn sample(&mut self, rounds: usize) -> Result<Duration> {
        let started = self.now();
        let mut groups: Vec<usize> = (0..self.groups.len()).collect();
        fastrand::shuffle(&mut groups);
        for group in groups {
            let members = self.groups[group].members.iter().enumerate();
            let running =
                members.filter(|(_, member)| !self.samples.participants[**member].timing.is_dropped);
            let jobs: Vec<usize> = running.map(|(job, _)| job).collect();
            if jobs.is_empty() {
                continue;
            }
            let mut order = jobs.repeat(rounds);
            order.chunks_mut(jobs.len()).for_each(fastrand::shuffle);
            let samples = self.ask(group, |lease| lease.sample(order.clone()))?;
            for (job, sample) in order.into_iter().zip(samples) {
                self.samples.participants[self.groups[group].members[job]].timing.push(sample);
            }
            for &member in &self.groups[group].members {
                self.samples.participants[member].timing.end_batch();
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
