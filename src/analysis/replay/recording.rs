//! Runs the debugger's copy, with as much room for events as it turns out to need.

use std::collections::HashMap;
use std::sync::Arc;

use super::copy::Purpose;
use super::event::{ArrayId, Event, Place};
use super::guarded::Replay;
use super::launcher::{self, Run};
use super::log::{LARGEST_LOG, Log};
use super::orders::{Detail, Kept, Orders};
use super::site::{AccessKind, Site, SiteId};
use super::tables::Brief;
use crate::analysis::trace::{Outputs, TraceError};
use crate::device::WorkerLease;
use crate::plan::Plan;
use crate::source::syntax::{Scope, Tree};

/// In uints of events. The first two are for all recorded work-items together.
const FIRST_ROOM: usize = 1 << 20;
const MOST_ROOM: usize = LARGEST_LOG / 2 / size_of::<u32>();
const FIRST_WATCH_SHARE: usize = 1 << 18;
const MOST_WATCH_SHARE: usize = MOST_ROOM / 4 * 3;

pub struct Recording {
    /// For each of the pipeline's buffers, its result if that was asked for and the run has changed it.
    pub outputs: Outputs,
    /// Whether some recorded work-item has left only its first events. All have the same share of the log.
    pub is_cut_short: bool,
    /// How many writes have met a watch. The log may have fewer.
    pub watched_writes: u64,
    pub lacks_first_watched: bool,
    pub lacks_last_watched: bool,
    log: Log,
    /// The arrays whose subscripts these sites check.
    subscripted: HashMap<SiteId, ArrayId>,
}

impl Recording {
    /// In the order in which they happened. Another work-item's may come between those of one.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.log.events().map(|event| match event.is_held_back.then(|| self.subscripted.get(&event.site)) {
            Some(Some(&array)) => {
                Event { place: Some(Place { array, offset: event.offset, size: 1 }), ..event }
            }
            _ => event,
        })
    }
}

impl Replay {
    /// `probed` is the program's tree with calls of [`super::PROBE`] added.
    pub fn for_debugger(
        lease: &mut WorkerLease,
        plan: &Arc<Plan>,
        probed: Option<Tree>,
    ) -> Result<Self, TraceError> {
        launcher::prepare(lease, Self::write(plan, probed, Purpose::Debug)?)
    }

    /// Starts from the first launch each time. It builds the copy again if the lease has another worker.
    pub fn run(&self, lease: &mut WorkerLease, orders: &Orders) -> Result<Recording, TraceError> {
        let all = self.pipeline.launches.len();
        let launches = orders.last_launch.map_or(all, |last| all.min(last + 1));
        let items: usize = orders.recorded.iter().map(|own| own.items.len()).sum();
        let mut run = |item_share: usize, watch_share: usize, watch_skip: usize| {
            let brief = Brief {
                launches,
                skips_from: orders.runs_recorded_groups_only.then_some(launches - 1),
                listed: &orders.recorded,
                watches: &orders.watches,
                watches_from: orders.watches_from,
                detail: match orders.detail {
                    Detail::Accesses => 1,
                    Detail::Probes => 2,
                    Detail::Everything => 3,
                },
                guards_all: orders.guards_all,
                item_share,
                watch_share,
                watch_skip,
                capacity: item_share * items + watch_share,
                ..Brief::default()
            };
            launcher::run(lease, self, &brief, orders.keeps_outputs)
        };
        let item_share = FIRST_ROOM / items.max(1);
        let (mut watch_share, mut watch_skip) =
            (if orders.watches.is_empty() { 0 } else { FIRST_WATCH_SHARE }, 0);
        let mut done = run(item_share, watch_share, watch_skip)?;
        let watched = done.log.watched_words();
        let lacks_watched = watched > watch_share && orders.kept != Kept::First;
        if done.log.needed_share() > 0 || lacks_watched {
            // A racy kernel may take a little longer the second time.
            let grown = |needed: usize, least: usize, most: usize| (needed / 8 * 9).clamp(least, most);
            match orders.kept {
                Kept::Last if lacks_watched => watch_skip = watched - watch_share / 2,
                Kept::All => watch_share = grown(watched, watch_share, MOST_WATCH_SHARE),
                _ => {}
            }
            let item_share = grown(done.log.needed_share(), item_share, MOST_ROOM / items.max(1));
            done = run(item_share, watch_share, watch_skip)?;
        }
        let Run { log, outputs, .. } = done;
        Ok(Recording {
            outputs,
            is_cut_short: log.needed_share() > 0,
            watched_writes: log.watched_writes(),
            lacks_first_watched: watch_skip > 0,
            lacks_last_watched: log.watched_words() > watch_skip + watch_share,
            log,
            subscripted: self.subscripted(),
        })
    }

    fn subscripted(&self) -> HashMap<SiteId, ArrayId> {
        let array_of = |site: &Site| match site {
            Site::Access(access) if access.kind == AccessKind::Subscript => {
                match access.origins.as_deref()? {
                    &[only] if self.tree().variable(only).scope != Scope::Param => {
                        Some(ArrayId::Variable(only))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        self.sites.iter().enumerate().filter_map(|(id, site)| Some((id, array_of(site)?))).collect()
    }
}
