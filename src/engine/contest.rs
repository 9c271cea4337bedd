//! Times the variants of one problem size side by side, in rounds of random order.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::evaluation::Evaluation;
use super::faults::Failure;
use super::pace::{Budget, Pace};
use super::pool::{self, Lane, Pool};
use super::{Outcome, Progress, Status, Stop, Timing, VariantResult};
use crate::device::protocol::{Job, Memory, Reply, Request, Sample};
use crate::device::supervisor::WorkerError;
use crate::plan::{Buffer, Variant};
use crate::stats::{self, Comparison, Interval, Margins, Spread, Verdict};

/// The chance that any interval of one run misses its true ratio, however many there are.
pub const RISK: f64 = 0.01;
/// About what a sample costs besides its kernels.
const SAMPLE_OVERHEAD: Duration = Duration::from_micros(50);

/// Held while a CPU device is being timed. Whatever else would compute takes it first.
pub static QUIET: Mutex<()> = Mutex::new(());

/// Whose times a contestant takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Role {
    pub variant: usize,
    /// It is the variant's build from an earlier save.
    pub is_earlier: bool,
}

struct Contestant {
    role: Role,
    result: Arc<VariantResult>,
    plan: Arc<Variant>,
    timing: Timing,
}

/// The contestants of one device, and the worker that runs them.
struct Track<'a> {
    pool: &'a Pool,
    lane: Lane<'a>,
    members: Vec<usize>,
}

/// Two contestants to compare.
#[derive(Clone, Copy)]
struct Pair {
    own: usize,
    baseline: usize,
}

pub struct Contest<'a> {
    evaluation: &'a Evaluation<'a>,
    contestants: Vec<Contestant>,
    tracks: Vec<Track<'a>>,
    pairs: Vec<Pair>,
    /// For each interval.
    risk: f64,
}

/// A fault, and where it happened.
pub struct Mishap {
    fault: WorkerError,
    track: usize,
    contestant: usize,
}

impl Contestant {
    /// Whether a launch really changes the buffer.
    fn changes(&self, buffer: &Buffer) -> bool {
        let seen = self.result.buffer(&buffer.final_name);
        buffer.may_change && seen.is_none_or(|seen| seen.is_written || seen.is_target)
    }

    /// The buffers that a launch changes and that the next one may read.
    fn spoiled_buffers(&self) -> impl Iterator<Item = &str> {
        let may_be_read =
            |buffer: &Buffer| buffer.usage.read || buffer.contents.is_some() || buffer.memory == Memory::Pipe;
        let buffers = self.plan.timed.buffers.iter();
        buffers.filter(move |buffer| self.changes(buffer) && may_be_read(buffer)).map(|buffer| &*buffer.name)
    }

    fn job(&self, restored: &HashSet<&str>) -> Job {
        let mut job = self.plan.timed.job(&self.plan.program);
        for (buffer, planned) in job.buffers.iter_mut().zip(&self.plan.timed.buffers) {
            buffer.restore = restored.contains(buffer.name.as_str());
            buffer.may_change = self.changes(planned) || buffer.restore;
        }
        job
    }

    fn margins_against(&self, baseline: &Self) -> Margins {
        let is_cpu = self.result.device.is_cpu() || baseline.result.device.is_cpu();
        let usual = if is_cpu { Margins::CPU } else { Margins::GPU };
        let median = baseline.timing.median().unwrap_or(1.0);
        let tick = stats::tick(self.timing.samples.iter().chain(&baseline.timing.samples).copied()) as f64;
        // Samples that are all equal share a divisor that is no clock's step.
        usual.for_time(median, if tick >= median { tick.min(1000.0) } else { tick })
    }

    /// For one that is compared with nothing: whether its median is known well enough.
    fn is_median_tight(&self) -> bool {
        let times = self.timing.samples.iter().map(|&ns| ns.max(1) as f64).collect();
        Interval::of_median(times, RISK)
            .is_some_and(|median| median.is_sure && median.half_width() <= self.margins_against(self).same)
    }
}

impl<'a> Contest<'a> {
    /// `None` if no variant is fit to be timed. Those in `withdrawn` run without their earlier builds.
    pub fn new(
        evaluation: &'a Evaluation<'a>,
        variants: Range<usize>,
        withdrawn: &HashSet<usize>,
        risk: f64,
    ) -> Option<Self> {
        let mut contest =
            Self { evaluation, contestants: Vec::new(), tracks: Vec::new(), pairs: Vec::new(), risk };
        for variant in variants {
            let result = evaluation.board.variant(variant);
            if result.status != Status::Ok {
                continue;
            }
            let baseline = result.baseline.filter(|_| result.is_comparable);
            let baseline = baseline.and_then(|variant| contest.find(Role { variant, is_earlier: false }));
            let Some(own) = contest.enter(Role { variant, is_earlier: false }, &result) else { continue };
            let earlier = evaluation
                .earlier
                .get(&result.name)
                .filter(|_| races_earlier_self(&result) && !withdrawn.contains(&variant))
                .and_then(|(_, old)| contest.enter(Role { variant, is_earlier: true }, old));
            contest.pairs.extend(baseline.into_iter().chain(earlier).map(|baseline| Pair { own, baseline }));
        }
        (!contest.contestants.is_empty()).then_some(contest)
    }

    fn find(&self, role: Role) -> Option<usize> {
        self.contestants.iter().position(|contestant| contestant.role == role)
    }

    /// Adds a contestant to the track of its device, and returns its index.
    fn enter(&mut self, role: Role, result: &Arc<VariantResult>) -> Option<usize> {
        let (at, plan) = (self.contestants.len(), result.plan.clone()?);
        self.contestants.push(Contestant { role, result: result.clone(), plan, timing: Timing::default() });
        let pool = self.evaluation.pool_of(role.variant);
        match self.tracks.iter_mut().find(|track| std::ptr::eq(track.pool, pool)) {
            Some(track) => track.members.push(at),
            None => {
                let lane = pool.lane(self.evaluation.settings.limits, self.evaluation.cancel);
                self.tracks.push(Track { pool, lane, members: vec![at] });
            }
        }
        Some(at)
    }

    /// Samples until the answer is clear or the time is up. Returns which, and the time taken.
    pub fn run(
        &mut self,
        budget: Budget,
        progress: &dyn Fn(f64) -> Progress,
    ) -> Result<(Stop, Duration), Mishap> {
        self.evaluation.board.update(|outcome| outcome.progress = progress(0.0));
        let mut round = self.warm_up()?;
        self.wait_for_spares();
        let started = Instant::now();
        if let Some(rounds) = budget.settling_rounds(round) {
            round = self.sample(rounds)?;
            self.contestants.iter_mut().for_each(|contestant| contestant.timing = Timing::default());
        }
        let needed = Interval::values_needed(self.risk) + 2;
        let mut pace = Pace { budget, needed, rounds: 0, round, elapsed: started.elapsed() };
        loop {
            let rounds = pace.next_batch();
            pace.round = self.sample(rounds)?;
            pace.rounds += rounds;
            let comparisons = self.compare();
            let is_tight = self.is_tight(&comparisons);
            pace.elapsed = started.elapsed();
            self.evaluation.board.update(|outcome| {
                outcome.progress = progress(pace.share_done());
                self.show(&comparisons, outcome);
            });
            if let Some(stop) = pace.stop(is_tight) {
                return Ok((stop, pace.elapsed));
            }
        }
    }

    /// What went wrong, and with whom.
    pub fn explain(&mut self, Mishap { fault, track, contestant }: Mishap) -> (Failure, Role) {
        if matches!(fault, WorkerError::Refused(..)) {
            self.tracks[track].lane.replace_worker();
        }
        let Contestant { role, plan, .. } = &self.contestants[contestant];
        (Failure::of_launch(fault, &plan.timed, &plan.program, " while it was being timed"), *role)
    }

    /// Loads and launches every contestant once, and returns about how long a round takes.
    fn warm_up(&mut self) -> Result<Duration, Mishap> {
        let mut round = Duration::ZERO;
        for track in 0..self.tracks.len() {
            let Track { lane, members, .. } = &mut self.tracks[track];
            for &contestant in members.iter() {
                let program = &self.contestants[contestant].plan.program;
                let loaded = lane.load(program.id, || program.source());
                loaded.map_err(|fault| Mishap { fault, track, contestant })?;
            }
            let request = Request::Contest { jobs: self.jobs(track), cold: self.evaluation.settings.cold };
            for sample in self.ask(track, request)? {
                round += Duration::from_nanos(sample.ns) + SAMPLE_OVERHEAD;
            }
        }
        Ok(round)
    }

    /// What is put back before a sample is decided for all contestants alike, as restoring a buffer
    /// also warms the cache.
    fn jobs(&self, track: usize) -> Vec<Job> {
        let restored = self.contestants.iter().flat_map(Contestant::spoiled_buffers).collect();
        self.tracks[track].members.iter().map(|&at| self.contestants[at].job(&restored)).collect()
    }

    /// A spare worker that is still warming up would take a core from the kernels.
    fn wait_for_spares(&self) {
        let Evaluation { subjects, settings, cancel, .. } = self.evaluation;
        let is_cpu = self.tracks.iter().any(|track| track.pool.entry.info.is_cpu());
        while is_cpu && !cancel.is_set() && !subjects.iter().all(|(_, pool)| pool.tend(settings.limits)) {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Takes `rounds` samples of each contestant, and returns the time per round.
    fn sample(&mut self, rounds: usize) -> Result<Duration, Mishap> {
        let started = Instant::now();
        let mut tracks: Vec<usize> = (0..self.tracks.len()).collect();
        fastrand::shuffle(&mut tracks);
        for track in tracks {
            let members = self.tracks[track].members.len();
            let mut order: Vec<usize> = (0..rounds).flat_map(|_| 0..members).collect();
            order.chunks_mut(members).for_each(fastrand::shuffle);
            let samples = self.ask(track, Request::Sample(order.clone()))?;
            for (job, sample) in order.into_iter().zip(samples) {
                self.contestants[self.tracks[track].members[job]].timing.push(sample);
            }
        }
        Ok(started.elapsed() / rounds as u32)
    }

    fn ask(&mut self, track: usize, request: Request) -> Result<Vec<Sample>, Mishap> {
        let Track { pool, lane, members } = &mut self.tracks[track];
        let _quiet = pool.entry.info.is_cpu().then(|| QUIET.lock());
        let fault = match lane.call(request).map(|answer| answer.reply) {
            Ok(Reply::Samples(samples)) => return Ok(samples),
            Ok(_) => pool::unexpected(),
            Err(fault) => fault,
        };
        let job = match &fault {
            WorkerError::Died(death) => death.position.0,
            WorkerError::Refused(_, position) => position.0,
            WorkerError::Cancelled => 0,
        };
        Err(Mishap { fault, track, contestant: members[job.min(members.len() - 1)] })
    }

    fn margins(&self, pair: Pair) -> Margins {
        self.contestants[pair.own].margins_against(&self.contestants[pair.baseline])
    }

    /// Brings the statistics up to date, and returns one comparison for each pair.
    fn compare(&mut self) -> Vec<Option<Comparison>> {
        for Contestant { timing, .. } in &mut self.contestants {
            timing.spread = Spread::of(&timing.samples);
        }
        let samples = |at: usize| &self.contestants[at].timing.samples;
        let compare = |&pair: &Pair| {
            Comparison::of(samples(pair.own), samples(pair.baseline), self.margins(pair), self.risk)
        };
        self.pairs.iter().map(compare).collect()
    }

    /// Whether more samples would add nothing.
    fn is_tight(&self, comparisons: &[Option<Comparison>]) -> bool {
        let gate = self.evaluation.settings.fail_slower.map(|share| 1.0 + share);
        let is_settled = |pair: Pair, found: Comparison| {
            let straddles_gate = gate.is_some_and(|gate| (found.ratio.low..found.ratio.high).contains(&gate));
            found.is_tight(self.margins(pair)) && !straddles_gate
        };
        let paired: HashSet<usize> = self.pairs.iter().flat_map(|pair| [pair.own, pair.baseline]).collect();
        let mut alone = (0..self.contestants.len()).filter(|at| !paired.contains(at));
        let mut pairs = self.pairs.iter().zip(comparisons);
        pairs.all(|(&pair, found)| found.is_some_and(|found| is_settled(pair, found)))
            && alone.all(|at| self.contestants[at].is_median_tight())
    }

    /// Puts the figures so far into the outcome.
    fn show(&self, comparisons: &[Option<Comparison>], outcome: &mut Outcome) {
        for Contestant { role, timing, .. } in self.contestants.iter().filter(|own| !own.role.is_earlier) {
            let result = Arc::make_mut(&mut outcome.variants[role.variant]);
            result.timing = timing.clone();
            result.forget_comparisons();
            result.verdict = (result.baseline == Some(role.variant)).then_some(Verdict::Baseline);
        }
        for (pair, &comparison) in self.pairs.iter().zip(comparisons) {
            let result = Arc::make_mut(&mut outcome.variants[self.contestants[pair.own].role.variant]);
            match &mut result.change {
                Some(change) if self.contestants[pair.baseline].role.is_earlier => {
                    change.comparison = comparison;
                }
                _ => {
                    result.comparison = comparison;
                    result.verdict = comparison.map(|found| found.verdict);
                }
            }
        }
    }
}

/// Whether a variant is timed against its build from the earlier save. One that disagrees with its
/// baseline gets no verdict that way either.
fn races_earlier_self(result: &VariantResult) -> bool {
    let disagrees = result.baseline.is_some() && !result.is_comparable;
    !disagrees && result.change.as_ref().is_some_and(|change| !change.is_unchanged && !change.has_new_sizes)
}
