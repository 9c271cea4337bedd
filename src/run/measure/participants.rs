//! Who is timed in one measurement, and who is compared with whom.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::RISK;
use crate::device::protocol::{Job, Memory};
use crate::plan::{Buffer, Plan};
use crate::results::{Status, Timing, VariantId, VariantResult};
use crate::run::{Earlier, Results};
use crate::stats::{self, Interval, Margins};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variant(VariantId),
    /// That variant's build from an earlier save.
    EarlierBuild(VariantId),
    /// A baseline whose own batch is over. It keeps its own times; these only pair with its followers'.
    MeasuredBaseline(VariantId),
}

pub struct Participant {
    pub role: Role,
    pub result: Arc<VariantResult>,
    pub plan: Arc<Plan>,
    pub timing: Timing,
}

/// Two participants to compare, by their positions.
#[derive(Clone, Copy)]
pub struct Pair {
    pub own: usize,
    pub other: usize,
}

#[derive(Default)]
pub struct Participants {
    pub all: Vec<Participant>,
    pub pairs: Vec<Pair>,
}

impl Participants {
    /// `None` if none of the variants is fit to be timed.
    pub fn choose(
        variants: Range<VariantId>,
        results: &Results,
        earlier: &Earlier,
        without_earlier: &HashSet<VariantId>,
    ) -> Option<Self> {
        let mut chosen = Self::default();
        for id in variants.clone() {
            let result = results.get(id);
            let Some(own) = chosen.enter(Role::Variant(id), result) else { continue };
            if let Some(baseline) = result.baseline.filter(|&baseline| baseline != id && result.is_comparable)
            {
                let role = if variants.contains(&baseline) {
                    Role::Variant(baseline)
                } else {
                    Role::MeasuredBaseline(baseline)
                };
                let other = chosen.enter(role, results.get(baseline));
                chosen.pairs.extend(other.map(|other| Pair { own, other }));
            }
            if let Some(old) = earlier.get(result.key())
                && is_timed_against_earlier_build(result)
                && !without_earlier.contains(&id)
            {
                let other = chosen.enter(Role::EarlierBuild(id), &old.result);
                chosen.pairs.extend(other.map(|other| Pair { own, other }));
            }
        }
        (!chosen.all.is_empty()).then_some(chosen)
    }

    /// The position of the participant in this role, which is added if need be. `None` if it has not passed,
    /// or has no launch to time.
    fn enter(&mut self, role: Role, result: &Arc<VariantResult>) -> Option<usize> {
        if result.status != Status::Ok {
            return None;
        }
        if let Some(known) = self.all.iter().position(|participant| participant.role == role) {
            return Some(known);
        }
        let plan = result.plan.clone().filter(|plan| !plan.launches_nothing())?;
        self.all.push(Participant { role, result: result.clone(), plan, timing: Timing::default() });
        Some(self.all.len() - 1)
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

    pub fn margins_against(&self, baseline: &Self) -> Margins {
        let is_cpu = self.result.device().is_cpu() || baseline.result.device().is_cpu();
        let usual = if is_cpu { Margins::CPU } else { Margins::GPU };
        let median = baseline.timing.median().unwrap_or(1.0);
        let tick = stats::tick(self.timing.samples.iter().chain(&baseline.timing.samples).copied()) as f64;
        // Samples that are all equal share a divisor that is no clock's step.
        usual.for_time(median, if tick >= median { tick.min(1000.0) } else { tick })
    }

    /// For one that is compared with nothing: whether its median is known well enough.
    pub fn is_median_tight(&self) -> bool {
        let times = self.timing.samples.iter().map(|&ns| ns.max(1) as f64).collect();
        Interval::of_median(times, RISK)
            .is_some_and(|median| median.is_sure && median.half_width() <= self.margins_against(self).same)
    }
}
