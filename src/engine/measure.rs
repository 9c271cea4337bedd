//! Times the variants side by side, in rounds of random order, until the answer is clear.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::evaluation::Evaluation;
use super::faults::Failure;
use super::pool::{self, Lane, Pool};
use super::{Progress, Status, Stop, Timing, VariantResult, caveats};
use crate::diagnostic::Diagnostic;
use crate::plan::{Obstacle, Variant};
use crate::protocol::{Job, Reply, Request, Sample};
use crate::stats::{self, Comparison, Interval, Margins, Spread, Verdict};
use crate::supervisor::Fault;

/// The chance that any interval of one run misses its true ratio, however many there are.
const RISK: f64 = 0.01;
const USUAL_TIME: Duration = Duration::from_secs(2);
/// Without `--time`, slow kernels get up to this long to reach the rounds that a verdict needs.
const LONGEST_TIME: Duration = Duration::from_secs(20);
/// Less than this says too little about the machine's moods, however tight it looks.
const SHORTEST_TIME: Duration = Duration::from_millis(100);
const BATCH_TIME: Duration = Duration::from_millis(30);
const MAX_ROUNDS: usize = 10_000;

/// Held while a CPU device is being timed. Whatever else would compute takes it first.
pub static QUIET: Mutex<()> = Mutex::new(());

struct Contestant {
    /// The variant that it is, or is the earlier build of.
    variant: usize,
    is_earlier: bool,
    result: Arc<VariantResult>,
    plan: Arc<Variant>,
    lane: usize,
    timing: Timing,
}

/// The contestants of one problem size.
struct Contest<'a> {
    evaluation: &'a Evaluation<'a>,
    lanes: Vec<Lane<'a>>,
    contestants: Vec<Contestant>,
    /// Each comparison: a contestant and its baseline.
    pairs: Vec<(usize, usize)>,
    risk: f64,
}

/// A fault, and the contestant that was running.
type Mishap = (Fault, usize);

fn margins(a: &Contestant, b: &Contestant) -> Margins {
    let usual =
        if a.result.device.is_cpu() || b.result.device.is_cpu() { Margins::CPU } else { Margins::GPU };
    let tick = stats::tick(a.timing.samples.iter().chain(&b.timing.samples).copied());
    let median = b.timing.median().unwrap_or(1.0);
    // Samples that are all equal share a divisor that is no clock's step.
    usual.for_time(median, (tick as f64).min(if tick as f64 >= median { 1000.0 } else { f64::MAX }))
}

impl<'a> Evaluation<'a> {
    pub fn measure(&'a self) {
        let mut sizes: Vec<Range<usize>> = Vec::new();
        for group in self.entrants.chunk_by(|a, b| a.point == b.point) {
            let start = sizes.last().map_or(0, |last| last.end);
            sizes.push(start..start + group.len());
        }
        let comparisons = self.board.read(|outcome| {
            outcome
                .variants
                .iter()
                .enumerate()
                .map(|(at, variant)| {
                    usize::from(variant.is_comparable && variant.baseline != Some(at))
                        + usize::from(variant.change.is_some())
                })
                .sum::<usize>()
        });
        let (mut stop, mut spent) = (None, Duration::ZERO);
        for (done, variants) in sizes.iter().enumerate() {
            let share = |total: Duration| total.saturating_sub(spent) / (sizes.len() - done) as u32;
            let usual = USUAL_TIME.max(Duration::from_millis(500) * sizes.len() as u32);
            let budget =
                self.settings.time.map_or((share(usual).max(SHORTEST_TIME), share(LONGEST_TIME)), |time| {
                    (share(time), share(time))
                });
            let progress =
                |share: f64| Progress::Measuring((done as f64 + share.min(1.0)) / sizes.len() as f64);
            if let Some((reason, time)) =
                self.measure_size(variants.clone(), RISK / comparisons.max(1) as f64, budget, &progress)
            {
                (stop, spent) = (stop.max(Some(reason)), spent + time);
            }
        }
        self.board.update(|outcome| outcome.stop = stop.map(|stop| (stop, spent)));
    }

    /// Starts again without any contestant that fails on the way.
    fn measure_size(
        &'a self,
        variants: Range<usize>,
        risk: f64,
        budget: (Duration, Duration),
        progress: &dyn Fn(f64) -> Progress,
    ) -> Option<(Stop, Duration)> {
        let (mut withdrawn, mut was_interrupted) = (HashSet::new(), false);
        while !self.cancel.is_set() {
            let mut contest = Contest::new(self, variants.clone(), &withdrawn, risk);
            contest.contestants.first()?;
            let (fault, culprit) = match contest.run(budget, progress) {
                Ok(ended) => return Some(ended),
                Err(mishap) => mishap,
            };
            let Contestant { variant, is_earlier, plan, lane, .. } = &contest.contestants[culprit];
            if matches!(fault, Fault::Refused(..)) {
                contest.lanes[*lane].replace_worker();
            }
            match Failure::of_launch(fault, &plan.timed, &plan.program, " while it was being timed") {
                Failure::Cancelled => break,
                Failure::Interrupted(_) if !std::mem::replace(&mut was_interrupted, true) => {}
                _ if *is_earlier => drop(withdrawn.insert(*variant)),
                failure => self.board.edit(*variant, |result| result.fail(failure, Obstacle::SwitchedOff)),
            }
        }
        None
    }
}

impl<'a> Contest<'a> {
    fn new(
        evaluation: &'a Evaluation<'a>,
        variants: Range<usize>,
        withdrawn: &HashSet<usize>,
        risk: f64,
    ) -> Self {
        let (mut pools, mut contestants): (Vec<&Pool>, Vec<Contestant>) = Default::default();
        for variant in variants {
            let result = evaluation.board.variant(variant);
            let pool = evaluation.subjects[evaluation.entrants[variant].subject].1;
            let has_rival =
                result.change.as_ref().is_some_and(|change| !change.is_unchanged && !change.has_new_sizes)
                    && !withdrawn.contains(&variant);
            let earlier = evaluation
                .earlier
                .get(&result.name)
                .filter(|_| has_rival)
                .map(|(_, old)| (old.clone(), true));
            let entries =
                [(result.clone(), false)].into_iter().chain(earlier).filter(|_| result.status == Status::Ok);
            for (plan, result, is_earlier) in
                entries.filter_map(|(result, is_earlier)| Some((result.plan.clone()?, result, is_earlier)))
            {
                let lane = pools.iter().position(|known| std::ptr::eq(*known, pool)).unwrap_or_else(|| {
                    pools.push(pool);
                    pools.len() - 1
                });
                contestants.push(Contestant {
                    variant,
                    is_earlier,
                    result,
                    plan,
                    lane,
                    timing: Timing::default(),
                });
            }
        }
        let find = |variant: usize| contestants.iter().position(|contestant| contestant.variant == variant);
        let pair = |(at, own): (usize, &Contestant)| match own.is_earlier {
            true => Some((at - 1, at)),
            false => find(
                own.result
                    .baseline
                    .filter(|&baseline| baseline != own.variant && own.result.is_comparable)?,
            )
            .map(|baseline| (at, baseline)),
        };
        let pairs = contestants.iter().enumerate().filter_map(pair).collect();
        Self {
            lanes: pools
                .into_iter()
                .map(|pool| pool.lane(evaluation.settings.limits, evaluation.cancel))
                .collect(),
            evaluation,
            contestants,
            pairs,
            risk,
        }
    }

    fn members(&self, lane: usize) -> Vec<usize> {
        (0..self.contestants.len()).filter(|&at| self.contestants[at].lane == lane).collect()
    }

    /// Only what a launch really changes is put back, and an output only if it may be read. That
    /// is decided for all contestants alike, as restoring a buffer also warms the cache.
    fn jobs(&self, members: &[usize]) -> Vec<Job> {
        let changed = |own: &Contestant, buffer: &crate::plan::Buffer| {
            buffer.may_change
                && own
                    .result
                    .buffer(&buffer.final_name)
                    .is_none_or(|shown| shown.is_written || shown.is_target)
        };
        let matters = |buffer: &crate::plan::Buffer| {
            buffer.usage.read || buffer.contents.is_some() || buffer.memory == crate::protocol::Memory::Pipe
        };
        let restored: HashSet<&str> = self
            .contestants
            .iter()
            .flat_map(|own| {
                own.plan.timed.buffers.iter().filter(move |buffer| changed(own, buffer) && matters(buffer))
            })
            .map(|buffer| buffer.name.as_str())
            .collect();
        let job = |own: &Contestant| {
            let mut job = own.plan.timed.job(&own.plan.program);
            for (buffer, planned) in job.buffers.iter_mut().zip(&own.plan.timed.buffers) {
                buffer.restore = restored.contains(buffer.name.as_str());
                buffer.may_change = changed(own, planned) || buffer.restore;
            }
            job
        };
        members.iter().map(|&at| job(&self.contestants[at])).collect()
    }

    fn ask(&mut self, lane: usize, request: Request) -> Result<Vec<Sample>, Mishap> {
        let members = self.members(lane);
        let blame = |fault: Fault| {
            let job = match &fault {
                Fault::Died(death) => death.position.0,
                Fault::Refused(_, position) => position.0,
                Fault::Cancelled => 0,
            };
            (fault, members[job.min(members.len() - 1)])
        };
        let _quiet = self.contestants[members[0]].result.device.is_cpu().then(|| QUIET.lock());
        match self.lanes[lane].call(request).map_err(blame)?.reply {
            Reply::Samples(samples) => Ok(samples),
            _ => Err(blame(pool::unexpected())),
        }
    }

    /// Loads and warms up every contestant, and returns about how long a round takes.
    fn prepare(&mut self) -> Result<Duration, Mishap> {
        let mut round = Duration::ZERO;
        for lane in 0..self.lanes.len() {
            let members = self.members(lane);
            for &at in &members {
                let program = &self.contestants[at].plan.program;
                self.lanes[lane].load(program.id, || program.source()).map_err(|fault| (fault, at))?;
            }
            let warm_up = self.ask(
                lane,
                Request::Contest { jobs: self.jobs(&members), cold: self.evaluation.settings.cold },
            )?;
            round += warm_up.iter().map(|sample| Duration::from_nanos(sample.ns + 50_000)).sum::<Duration>();
        }
        // A spare that is still warming up would take a core from the kernels.
        let is_cpu = self.contestants.iter().any(|contestant| contestant.result.device.is_cpu());
        while is_cpu
            && !self.evaluation.cancel.is_set()
            && !self.evaluation.subjects.iter().all(|(_, pool)| pool.tend(self.evaluation.settings.limits))
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(round)
    }

    /// Takes `rounds` samples of each contestant, and returns the time per round.
    fn batch(&mut self, rounds: usize) -> Result<Duration, Mishap> {
        let started = Instant::now();
        let mut lanes: Vec<usize> = (0..self.lanes.len()).collect();
        fastrand::shuffle(&mut lanes);
        for lane in lanes {
            let members = self.members(lane);
            let mut order: Vec<usize> = (0..rounds).flat_map(|_| 0..members.len()).collect();
            order.chunks_mut(members.len()).for_each(fastrand::shuffle);
            for (position, sample) in order.clone().into_iter().zip(self.ask(lane, Request::Sample(order))?) {
                self.contestants[members[position]].timing.push(sample);
            }
        }
        Ok(started.elapsed() / rounds as u32)
    }

    fn run(
        &mut self,
        (usual, longest): (Duration, Duration),
        progress: &dyn Fn(f64) -> Progress,
    ) -> Result<(Stop, Duration), Mishap> {
        self.evaluation.board.update(|outcome| outcome.progress = progress(0.0));
        let mut round = self.prepare()?;
        let started = Instant::now();
        let rounds_in = |time: Duration, round: Duration| {
            (time.as_nanos() / round.as_nanos().max(1)).clamp(1, 500) as usize
        };
        // Clocks and caches take a moment to settle. One launch of a slow kernel has done that.
        if round < usual / 20 {
            round = self.batch(rounds_in(BATCH_TIME.min(usual / 20), round))?;
            self.contestants.iter_mut().for_each(|contestant| contestant.timing = Timing::default());
        }
        let needed = Interval::values_needed(self.risk) + 2;
        let mut rounds = 0;
        loop {
            let more = rounds_in(
                BATCH_TIME.max(started.elapsed() / 8).min(usual.saturating_sub(started.elapsed())),
                round,
            );
            round = self.batch(more)?;
            rounds += more;
            let limit = if rounds < needed && round * (needed - rounds) as u32 + started.elapsed() < longest {
                longest
            } else {
                usual
            };
            let is_tight = self.publish(progress(
                started.elapsed().as_secs_f64() / usual.max(round * needed as u32).min(limit).as_secs_f64(),
            ));
            let stop = match () {
                () if is_tight && rounds >= needed && started.elapsed() >= SHORTEST_TIME.min(usual / 2) => {
                    Stop::Tight
                }
                () if rounds >= MAX_ROUNDS => Stop::SampleLimit,
                () if started.elapsed() + round > limit => Stop::TimeUp,
                () => continue,
            };
            self.conclude();
            return Ok((stop, started.elapsed()));
        }
    }

    /// Shows the figures so far, and returns whether more samples would add nothing.
    fn publish(&mut self, progress: Progress) -> bool {
        self.contestants
            .iter_mut()
            .for_each(|contestant| contestant.timing.spread = Spread::of(&contestant.timing.samples));
        let gate = self.evaluation.settings.fail_slower.map(|share| 1.0 + share);
        let (mut is_tight, mut comparisons) = (true, Vec::new());
        for (own, baseline) in
            self.pairs.iter().map(|&(own, baseline)| (&self.contestants[own], &self.contestants[baseline]))
        {
            let margins = margins(own, baseline);
            let comparison =
                Comparison::of(&own.timing.samples, &baseline.timing.samples, margins, self.risk);
            is_tight &= comparison.is_some_and(|found| {
                found.is_tight(margins)
                    && gate.is_none_or(|gate| !(found.ratio.low..found.ratio.high).contains(&gate))
            });
            comparisons.push((own.variant, baseline, comparison));
        }
        let paired: HashSet<usize> = self.pairs.iter().flat_map(|&(own, baseline)| [own, baseline]).collect();
        for alone in
            (0..self.contestants.len()).filter(|at| !paired.contains(at)).map(|at| &self.contestants[at])
        {
            let median =
                Interval::of_median(alone.timing.samples.iter().map(|&ns| ns.max(1) as f64).collect(), RISK);
            is_tight &= median
                .is_some_and(|median| median.is_sure && median.half_width() <= margins(alone, alone).same);
        }
        self.evaluation.board.update(|outcome| {
            outcome.progress = progress;
            for contestant in self.contestants.iter().filter(|contestant| !contestant.is_earlier) {
                let result = Arc::make_mut(&mut outcome.variants[contestant.variant]);
                result.timing = contestant.timing.clone();
                (result.comparison, result.verdict) =
                    (None, (result.baseline == Some(contestant.variant)).then_some(Verdict::Baseline));
            }
            for (variant, baseline, comparison) in comparisons {
                let result = Arc::make_mut(&mut outcome.variants[variant]);
                match result.change.as_mut().filter(|_| baseline.is_earlier) {
                    Some(change) => change.comparison = comparison,
                    None => {
                        (result.comparison, result.verdict) =
                            (comparison, comparison.map(|found| found.verdict))
                    }
                }
            }
        });
        is_tight
    }

    fn conclude(&self) {
        let gate = self.evaluation.settings.fail_slower;
        self.evaluation.board.update(|outcome| {
            for contestant in self.contestants.iter().filter(|contestant| !contestant.is_earlier) {
                let baseline = outcome.baseline_of(&contestant.result).map(|baseline| baseline.name.clone()).unwrap_or_default();
                let result = Arc::make_mut(&mut outcome.variants[contestant.variant]);
                let caveats = caveats::of(result);
                result.diagnostics.extend(caveats.into_iter().map(caveats::Caveat::warning));
                if let Some((found, gate)) = result.comparison.zip(gate).filter(|(found, gate)| found.verdict == Verdict::Slower && found.ratio.low > 1.0 + gate) {
                    let message = format!("{} is {:.1}% slower than {baseline}, and surely more than the {}% that --fail-slower allows", result.name, (found.ratio.estimate - 1.0) * 100.0, crate::human::figure(gate * 100.0));
                    result.diagnostics.push(Diagnostic::kernel(message));
                }
            }
        });
    }
}
