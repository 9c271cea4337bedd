//! The runs of a replay that one question takes.

use foldhash::HashMap;

use super::{error, stores};
use crate::analysis::replay::{Detail, Event, Items, Orders, Recording, Replay, WorkItem};
use crate::analysis::trace::TraceError;
use crate::device::{WorkerError, WorkerLease};
use crate::diagnostic::Result;
use crate::results::VariantResult;
use crate::results::debug::Doubt;

pub struct Inquiry<'a, 'l> {
    pub replay: &'a Replay,
    pub variant: &'a VariantResult,
    lease: &'a mut WorkerLease<'l>,
    guards_all: bool,
}

impl<'a, 'l> Inquiry<'a, 'l> {
    pub fn new(replay: &'a Replay, variant: &'a VariantResult, lease: &'a mut WorkerLease<'l>) -> Self {
        Self { replay, variant, lease, guards_all: !variant.status.has_completed() }
    }

    pub fn run(&mut self, orders: Orders) -> Result<Recording> {
        let mut orders = Orders { guards_all: self.guards_all, ..orders };
        let mut recording = self.replay.run(self.lease, &orders);
        let has_strayed = match &recording {
            Err(TraceError::Worker(WorkerError::Died(exit))) => !exit.cause.is_timeout(),
            Err(TraceError::Strayed) => true,
            _ => false,
        };
        // The plain run may have gone outside an array too, and got away with it.
        if has_strayed && !self.guards_all {
            (self.guards_all, orders.guards_all) = (true, true);
            recording = self.replay.run(self.lease, &orders);
        }
        recording.map_err(error::explain)
    }

    /// Whether the run has ended with no sign of a fault that makes its results a matter of luck.
    pub fn is_sound(&self) -> bool {
        let has_findings = self.variant.inspection.is_some_and(|found| found.has_findings);
        self.variant.status.has_completed() && !self.variant.is_unstable && !has_findings
    }

    /// Whether the groups of a launch that nobody asks about can be left out.
    pub fn can_skip_groups(&self, launch: usize) -> bool {
        stores::has_independent_groups(self.replay, launch)
    }

    /// Runs no more than it takes to record these.
    pub fn record(&mut self, recorded: Vec<Items>, detail: Detail) -> Result<Recording> {
        let last = recorded.iter().map(|items| items.launch).max().unwrap_or(0);
        let runs_recorded_groups_only = self.can_skip_groups(last);
        self.run(Orders {
            last_launch: Some(last),
            runs_recorded_groups_only,
            recorded,
            detail,
            ..Orders::default()
        })
    }

    /// The same for single work-items, in any order.
    pub fn record_each(
        &mut self,
        items: impl IntoIterator<Item = WorkItem>,
        detail: Detail,
    ) -> Result<Recording> {
        let mut items: Vec<WorkItem> = items.into_iter().collect();
        items.sort_unstable();
        items.dedup();
        let is_next = |a: &WorkItem, b: &WorkItem| *b == WorkItem { item: a.item + 1, ..*a };
        let runs = items
            .chunk_by(is_next)
            .map(|run| Items { items: run[0].item..run[0].item + run.len(), ..alone(run[0]) });
        self.record(runs.collect(), detail)
    }

    /// What casts doubt on all that a replay tells of the launches up to this one, from a `race` that it has shown on.
    pub fn doubts(&self, last: usize, race: Option<Doubt>) -> Vec<Doubt> {
        let mut kernels: Vec<&str> =
            self.replay.pipeline.launches[..=last].iter().map(|own| &*own.kernel).collect();
        kernels.sort_unstable();
        kernels.dedup();
        let atomic = kernels.iter().find_map(|kernel| stores::used_atomic(self.replay, kernel));
        let doubts = [
            race.or(self.variant.inspection.is_some_and(|found| found.has_race).then_some(Doubt::Race)),
            self.variant.is_unstable.then_some(Doubt::Unstable),
            atomic.map(|access| Doubt::AtomicOrder(self.replay.locate(access.expr))),
            self.guards_all.then_some(Doubt::Guarded),
        ];
        doubts.into_iter().flatten().collect()
    }
}

pub fn alone(item: WorkItem) -> Items {
    Items { launch: item.launch, group: item.group, items: item.item..item.item + 1 }
}

pub fn by_item(recording: &Recording) -> HashMap<WorkItem, Vec<Event<'_>>> {
    let mut events: HashMap<WorkItem, Vec<Event>> = HashMap::default();
    recording.events().for_each(|event| events.entry(event.by).or_default().push(event));
    events
}
