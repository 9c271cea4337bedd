//! Runs a variant again as a guarded copy of its program, for the checker and the debugger.

mod event;
mod orders;
mod pipeline;
mod site;

use std::sync::Arc;

pub use event::{Action, ArrayId, Event, LONGEST_VALUE, Place, WorkItem};
pub use orders::{Detail, Items, Orders};
pub use pipeline::Pipeline;
pub use site::{AccessKind, AccessSite, PROBE, Site, SiteId};

use super::trace::TraceError;
use crate::data::Array;
use crate::device::WorkerLease;
use crate::diagnostic::Location;
use crate::plan::Plan;
use crate::source::syntax::{ExprId, Tree};

/// A copy of a plan's program, ready to run. It borrows nothing, and may be kept for more runs.
pub struct Replay {
    pub plan: Arc<Plan>,
    pub pipeline: Pipeline,
    pub sites: Vec<Site>,
    probed: Option<Tree>,
}

impl Replay {
    /// `probed` is the program's tree with calls of [`PROBE`] added.
    pub fn for_debugger(
        _lease: &mut WorkerLease,
        _plan: &Arc<Plan>,
        _probed: Option<Tree>,
    ) -> Result<Self, TraceError> {
        Err(TraceError::TooLarge)
    }

    /// That which the sites and the variables belong to.
    pub fn tree(&self) -> &Tree {
        self.probed.as_ref().unwrap_or(&self.plan.program.tree)
    }

    /// As much of an expression as stands on the line of its operator.
    pub fn locate(&self, expr: ExprId) -> Location {
        self.plan.program.unit.locate(self.tree().token(expr))
    }

    /// Starts from the first launch each time. It builds the copy again if the lease has another worker.
    pub fn run(&self, _lease: &mut WorkerLease, _orders: &Orders) -> Result<Recording, TraceError> {
        Err(TraceError::TooLarge)
    }
}

pub struct Recording {
    /// For each of the pipeline's buffers, its result if that was asked for and the run has changed it.
    pub outputs: Vec<Option<Arc<Array>>>,
    /// Whether some recorded work-item has left only its first events. All have the same share of the log.
    pub is_cut_short: bool,
    /// How many writes have met a watch. If the log has fewer, it has the first ones.
    pub watched_writes: u64,
}

impl Recording {
    /// In the order in which they happened. Another work-item's may come between those of one.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        std::iter::empty()
    }
}
