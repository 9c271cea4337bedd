//! Who is timed in one measurement, and who is compared with whom.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::RISK;
use crate::device::protocol::{Job, Memory};
use crate::plan::{Buffer, Plan};
use crate::results::{self, Status, Timing, VariantId, VariantResult};
use crate::run::{Earlier, Results};
use crate::stats::{self, Interval, Margins};

/// About what a sample costs besides launching its kernels and waiting for them.
const SAMPLE_OVERHEAD: Duration = Duration::from_micros(50);
const SAMPLES_FOR_COST: usize = 31;
/// Between two, the verdict says it all, and neither can leave without the other.
const FEWEST_IN_A_RACE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variant(VariantId),
    /// That variant's build from an earlier save.
    EarlierBuild(VariantId),
}

pub struct Participant {
    pub role: Role,
    /// Those that get its samples: the one of its role, and the points that run the same code.
    pub variants: Vec<VariantId>,
    pub result: Arc<VariantResult>,
    pub plan: Arc<Plan>,
    pub timing: Timing,
    /// How long the host has waited for the launch before the first round.
    pub warm_up_host_ns: u64,
    /// Whether it may yet be the best of its field.
    pub is_contender: bool,
}

/// Two participants to compare, by their positions. They are one if a point shares its baseline's samples.
#[derive(Clone, Copy)]
pub struct Pair {
    /// Whose verdict it gives.
    pub variant: VariantId,
    pub own: usize,
    pub other: usize,
}

/// Those with equal keys are sampled once.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Now(VariantId),
    /// The identity of its plan.
    Earlier((Option<u64>, u64)),
}

#[derive(Default)]
pub struct Participants {
    pub all: Vec<Participant>,
    pub pairs: Vec<Pair>,
    /// The positions of those in each field that is large enough to drop any.
    pub races: Vec<Vec<usize>>,
    positions: HashMap<Key, usize>,
}

impl Participants {
    /// `None` if none of the variants is fit to be timed.
    pub fn choose(
        variants: Range<VariantId>,
        results: &Results,
        earlier: &Earlier,
        without_earlier: &HashSet<VariantId>,
    ) -> Option<Self> {
        let (mut chosen, mut seats) = (Self::default(), HashMap::new());
        for id in variants.clone() {
            let result = results.get(id);
            let Some(own) = chosen.enter(Role::Variant(id), result) else { continue };
            chosen.all[own].variants.push(id);
            seats.insert(id, own);
            if let Some(baseline) = result.baseline.filter(|&baseline| baseline != id && result.is_comparable)
            {
                let other = chosen.enter(Role::Variant(baseline), results.get(baseline));
                chosen.pairs.extend(other.map(|other| Pair { variant: id, own, other }));
            }
            if let Some(old) = earlier.get(result.key())
                && is_timed_against_earlier_build(result)
                && !without_earlier.contains(&id)
            {
                let other = chosen.enter(Role::EarlierBuild(id), &old.result);
                chosen.pairs.extend(other.map(|other| Pair { variant: id, own, other }));
            }
        }
        for field in results::fields(&results.iter().map(Arc::as_ref).collect::<Vec<_>>()) {
            chosen.enter_field(field.iter().filter_map(|id| seats.get(id).copied()).collect());
        }
        (!chosen.all.is_empty()).then_some(chosen)
    }

    /// The position of the participant in this role, which is added if need be. `None` if it has not passed,
    /// or has no launch to time.
    fn enter(&mut self, role: Role, result: &Arc<VariantResult>) -> Option<usize> {
        let plan =
            result.plan.clone().filter(|plan| result.status == Status::Ok && !plan.launches_nothing())?;
        let key = match role {
            Role::Variant(id) => Key::Now(result.same_as.unwrap_or(id)),
            Role::EarlierBuild(_) => Key::Earlier(plan.identity),
        };
        let position = *self.positions.entry(key).or_insert(self.all.len());
        if position == self.all.len() {
            let (variants, result, timing) = (Vec::new(), result.clone(), Timing::default());
            self.all.push(Participant {
                role,
                variants,
                result,
                plan,
                timing,
                warm_up_host_ns: 0,
                is_contender: false,
            });
        }
        Some(position)
    }

    fn enter_field(&mut self, mut members: Vec<usize>) {
        members.sort_unstable();
        members.dedup();
        members.iter().for_each(|&at| self.all[at].is_contender = true);
        if members.len() >= FEWEST_IN_A_RACE {
            self.races.push(members);
        }
    }
}

/// One that disagrees with its baseline gets no verdict that way either.
fn is_timed_against_earlier_build(result: &VariantResult) -> bool {
    let disagrees = result.is_unstable || (result.baseline.is_some() && !result.is_comparable);
    !disagrees && result.change.as_ref().is_some_and(|change| !change.is_unchanged && !change.has_new_sizes)
}

impl Participant {
    /// Whether a launch really changes the buffer.
    fn changes(&self, buffer: &Buffer) -> bool {
        let seen = self.result.buffer(&buffer.final_name);
        buffer.may_change && seen.is_none_or(|seen| seen.is_written || seen.is_target)
    }

    /// The buffers that a launch changes and that the next one may read.
    pub fn buffers_to_restore(&self) -> impl Iterator<Item = &str> {
        let may_be_read =
            |buffer: &Buffer| buffer.usage.read || buffer.contents.is_some() || buffer.memory == Memory::Pipe;
        let buffers = self.plan.timed.buffers.iter();
        buffers.filter(move |buffer| self.changes(buffer) && may_be_read(buffer)).map(|buffer| &*buffer.name)
    }

    pub fn job(&self, restored: &HashSet<&str>) -> Job {
        let mut job = self.plan.timed.job(&self.plan.program);
        for (buffer, planned) in job.buffers.iter_mut().zip(&self.plan.timed.buffers) {
            buffer.restore = restored.contains(buffer.name.as_str());
            buffer.may_change = self.changes(planned) || buffer.restore;
        }
        job
    }

    /// About how long one more sample will take, by the host's clock.
    pub fn cost(&self) -> Duration {
        let latest = &self.timing.host[self.timing.host.len().saturating_sub(SAMPLES_FOR_COST)..];
        let ns = stats::median(latest).map_or(self.warm_up_host_ns, |ns| ns as u64);
        Duration::from_nanos(ns) + SAMPLE_OVERHEAD
    }

    pub fn margins_against(&self, baseline: &Self) -> Margins {
        let usual = Margins::usual(self.result.device().is_cpu() || baseline.result.device().is_cpu());
        let tick = stats::tick(self.timing.samples.iter().chain(&baseline.timing.samples).copied());
        usual.for_clock(baseline.timing.median().unwrap_or(1.0), tick)
    }

    /// For one that is compared with nothing: whether its median is known well enough.
    pub fn is_median_tight(&self) -> bool {
        let times = self.timing.samples.iter().map(|&ns| ns.max(1) as f64).collect();
        Interval::of_median(times, RISK)
            .is_some_and(|median| median.is_sure && median.half_width() <= self.margins_against(self).same)
    }
}
