//! One entry of `variants`.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::code::Code;
use super::debug::Answers;
use super::profile::{Budget, Profile};
use super::scalar::Scalar;
use crate::data::{Difference, Number};
use crate::device::protocol;
use crate::lang::expr::Value;
use crate::results::{self, Check, Outcome, StageResult, Timing, VariantId, VariantResult};
use crate::stats::Comparison;
use crate::variants::Param;

#[derive(Serialize)]
pub struct Variant<'a> {
    name: &'a str,
    status: &'static str,
    #[serde(serialize_with = "params")]
    params: &'a [Param],
    device: &'a str,
    baseline: Option<&'a str>,
    global: Option<&'a [usize]>,
    local: Option<&'a [usize]>,
    offset: Option<&'a [usize]>,
    guesses: Vec<String>,
    printf: &'a str,
    outputs: Vec<Output<'a>>,
    mismatch: Option<Mismatch<'a>>,
    time_ns: Option<Time<'a>>,
    verdict: Option<&'static str>,
    ratio: Option<Ratio>,
    place: Option<&'static str>,
    ratio_to_best: Option<f64>,
    dropped: bool,
    same_as: Option<&'a str>,
    launch_ns: Option<u64>,
    clock: Option<Clock>,
    bytes: Option<Work>,
    flops: Option<Work>,
    gb_per_s: Option<f64>,
    gflop_per_s: Option<f64>,
    peak: Option<Peak>,
    steps: Vec<Step>,
    transfers: Option<Share>,
    waits: Option<Share>,
    counts: Option<Counts>,
    previous: Option<Previous<'a>>,
    budgets: Vec<Budget<'a>>,
    profile: Option<Profile<'a>>,
    code: Option<Code<'a>>,
    #[serde(flatten)]
    answers: Answers<'a>,
}

impl<'a> Variant<'a> {
    pub fn of(id: VariantId, outcome: &'a Outcome) -> Self {
        let (result, rank) = (&*outcome.variants[id], outcome.ranking.rank(id));
        let launch = result.plan.as_ref().map(|plan| plan.first_launch());
        let guesses = result.plan.iter().flat_map(|plan| &plan.guesses);
        let outputs = result.buffers.iter().filter(|buffer| buffer.is_output());
        Self {
            name: &result.name,
            status: result.status.word(),
            params: &result.key().params,
            device: &result.device().name,
            baseline: outcome.baseline_of(result).map(|baseline| baseline.name.as_str()),
            global: launch.map(|launch| &launch.global[..]),
            local: launch.and_then(|launch| launch.local.as_deref()),
            offset: launch.and_then(|launch| launch.offset.as_deref()),
            guesses: guesses.map(|guess| guess.what.to_string()).collect(),
            printf: &result.printf,
            outputs: outputs
                .map(|buffer| Output {
                    name: &buffer.name,
                    r#type: buffer.ty.to_string(),
                    shape: &buffer.shape,
                    checked_by: match buffer.check {
                        Check::Expect => Some("expect"),
                        Check::Baseline => Some("baseline"),
                        Check::Reference | Check::Unchecked => None,
                    },
                })
                .collect(),
            mismatch: Mismatch::of(result),
            time_ns: Time::of(&result.timing),
            verdict: result.verdict.map(|verdict| verdict.word()),
            ratio: result.comparison.map(Ratio::of),
            place: rank.map(|rank| rank.place.word()),
            ratio_to_best: rank.map(|rank| rank.ratio),
            dropped: result.timing.is_dropped,
            same_as: result.same_as.map(|first| outcome.variants[first].name.as_str()),
            launch_ns: result.launch_ns(),
            clock: result.clock.map(Clock::of),
            bytes: result.bytes().map(Work::of),
            flops: result.flops().map(Work::of),
            gb_per_s: result.gigabytes_per_second(),
            gflop_per_s: result.gigaflops(),
            peak: result
                .peak
                .map(|peak| Peak { gb_per_s: peak.gigabytes_per_second, gflop_per_s: peak.gigaflops }),
            transfers: result.transfers().map(Share::of),
            waits: result.waits().map(Share::of),
            steps: result.stages().into_iter().map(Step::of).collect(),
            counts: result.counts.as_ref().map(Counts::of),
            previous: result.change.as_ref().map(Previous::of),
            budgets: result.budgets.iter().flatten().map(Budget::of).collect(),
            profile: Profile::of(result, outcome),
            code: result.listing.as_deref().map(Code::of),
            answers: result.answers.as_deref().map(Answers::of).unwrap_or_default(),
        }
    }
}

/// An object, in the order of the variant's name.
pub fn params<S: Serializer>(params: &[Param], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(params.iter().map(|param| {
        let value = match &param.value {
            Value::Number(number) => Scalar::of(*number),
            Value::Word(word) => Scalar::Text(word.clone()),
        };
        (&param.name, value)
    }))
}

#[derive(Serialize)]
struct Clock {
    source: &'static str,
    factor: Option<f64>,
    flaw: Option<&'static str>,
}

impl Clock {
    fn of(clock: protocol::Clock) -> Self {
        let (source, flaw) = match clock {
            protocol::Clock::Events => ("events", None),
            protocol::Clock::Scaled(_) => ("scaled_events", None),
            protocol::Clock::Host(flaw) => ("host", Some(flaw.word())),
        };
        Self { source, factor: clock.factor(), flaw }
    }
}

#[derive(Serialize)]
struct Output<'a> {
    name: &'a str,
    r#type: String,
    shape: &'a [usize],
    checked_by: Option<&'static str>,
}

#[derive(Serialize)]
struct Mismatch<'a> {
    buffer: &'a str,
    count: usize,
    first: WrongValue,
    worst: WrongValue,
}

#[derive(Serialize)]
struct WrongValue {
    index: usize,
    lane: usize,
    got: Option<Scalar>,
    want: Option<Scalar>,
    abs: Scalar,
    rel: Scalar,
    ulp: Option<u64>,
}

impl<'a> Mismatch<'a> {
    fn of(result: &'a VariantResult) -> Option<Self> {
        let (buffer, mismatch) = result.mismatch.as_ref()?;
        let lanes = result.buffer(buffer)?.ty.lanes();
        let value = |found: &Difference| WrongValue {
            index: found.lane / lanes,
            lane: found.lane % lanes,
            got: found.got.map(Scalar::of),
            want: found.want.map(Scalar::of),
            abs: Scalar::of(Number::Float(found.absolute())),
            rel: Scalar::of(Number::Float(found.relative())),
            ulp: found.ulps(),
        };
        Some(Self {
            buffer,
            count: mismatch.count,
            first: value(&mismatch.first),
            worst: value(&mismatch.worst),
        })
    }
}

#[derive(Serialize)]
struct Time<'a> {
    median: u64,
    min: u64,
    p95: u64,
    samples: &'a [u64],
}

impl<'a> Time<'a> {
    fn of(timing: &'a Timing) -> Option<Self> {
        let spread = timing.spread?;
        let [median, min, p95] = [spread.median, spread.min, spread.p95].map(|ns| ns.round() as u64);
        Some(Self { median, min, p95, samples: &timing.samples })
    }
}

#[derive(Serialize)]
struct Ratio {
    estimate: f64,
    low: f64,
    high: f64,
}

impl Ratio {
    fn of(Comparison { ratio, .. }: Comparison) -> Self {
        Self { estimate: ratio.estimate, low: ratio.low, high: ratio.high }
    }
}

#[derive(Serialize)]
struct Work {
    amount: f64,
    modelled: bool,
}

impl Work {
    fn of(work: results::Work) -> Self {
        Self { amount: work.amount, modelled: work.is_modelled }
    }
}

#[derive(Serialize)]
struct Peak {
    gb_per_s: f64,
    gflop_per_s: f64,
}

#[derive(Serialize)]
struct Step {
    kernel: String,
    launches: usize,
    median_ns: Option<f64>,
    local_memory: u64,
    private_memory: Option<u64>,
    registers: Option<u64>,
    spilled_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Share {
    count: usize,
    median_ns: Option<f64>,
}

impl Share {
    fn of(results::Share { count, median_ns }: results::Share) -> Self {
        Self { count, median_ns }
    }
}

impl Step {
    fn of(stage: StageResult) -> Self {
        Self {
            kernel: stage.kernel,
            launches: stage.launches,
            median_ns: stage.median_ns,
            local_memory: stage.local_memory,
            private_memory: stage.private_memory,
            registers: stage.registers.map(|registers| registers.used),
            spilled_bytes: stage.registers.map(|registers| registers.spilled_bytes),
        }
    }
}

#[derive(Serialize)]
struct Counts {
    instructions: u64,
    memory: BTreeMap<String, Accesses>,
    block_copies: u64,
    scaled: bool,
}

#[derive(Serialize)]
struct Accesses {
    accesses: u64,
    bytes: u64,
}

impl Counts {
    fn of(counts: &results::Counts) -> Self {
        let memory = counts.memory.iter();
        let memory = memory
            .map(|(kind, own)| (kind.replace(' ', "_"), Accesses { accesses: own.count, bytes: own.bytes }));
        Self {
            instructions: counts.instructions,
            memory: memory.collect(),
            block_copies: counts.block_copies,
            scaled: counts.is_scaled,
        }
    }
}

#[derive(Serialize)]
struct Previous<'a> {
    since: &'a str,
    unchanged: bool,
    output_changed: bool,
    verdict: Option<&'static str>,
    ratio: Option<Ratio>,
}

impl<'a> Previous<'a> {
    fn of(change: &'a results::Change) -> Self {
        Self {
            since: &change.since,
            unchanged: change.is_unchanged,
            output_changed: change.has_new_output,
            verdict: change.comparison.map(|found| found.verdict.word()),
            ratio: change.comparison.map(Ratio::of),
        }
    }
}
