//! A guarded copy with the launches that it is to make.

use std::sync::Arc;

use super::copy::{self, GuardedCopy, Purpose};
use super::event::ArrayId;
use super::pipeline::Pipeline;
use super::site::{AccessSite, Site, SiteId};
use crate::analysis::rewrite;
use crate::analysis::trace::{TraceError, choose_local_sizes};
use crate::diagnostic::Location;
use crate::plan::Plan;
use crate::source::syntax::{ExprId, Tree};

/// It borrows nothing, and may be kept for more runs.
pub struct Replay {
    pub plan: Arc<Plan>,
    pub pipeline: Pipeline,
    pub sites: Vec<Site>,
    probed: Option<Tree>,
    pub(super) copy: GuardedCopy,
    /// In order. The log knows each by its position here.
    pub(super) arrays: Vec<ArrayId>,
    /// If the copy is a draft, the steps that each work-item may take.
    pub(super) draft_steps: Option<u32>,
}

impl Replay {
    /// Some local sizes may still be open.
    pub(super) fn write(
        plan: &Arc<Plan>,
        probed: Option<Tree>,
        purpose: Purpose,
    ) -> Result<Self, TraceError> {
        let (program, mut pipeline) = (&plan.program, Pipeline::of(plan));
        choose_local_sizes(&mut pipeline.launches, &pipeline.stages, program);
        let tree = probed.as_ref().unwrap_or(&program.tree);
        let (copy, sites) = copy::write(program, tree, purpose);
        for kernel in pipeline.stages.iter().map(|stage| &stage.signature.info.name) {
            rewrite::ensure_parsed(program, kernel).map_err(TraceError::Unreadable)?;
            if let Some(&jump) =
                tree.reachable(kernel).iter().find_map(|own| copy.out_of_step.get(&own.name.text))
            {
                return Err(TraceError::Tangled(program.unit.locate(jump)));
            }
        }
        let variables = copy.slots.numbers.keys().copied().map(ArrayId::Variable);
        let arrays = (0..pipeline.buffers.len()).map(ArrayId::Buffer).chain(variables).collect();
        Ok(Self { plan: plan.clone(), pipeline, sites, probed, copy, arrays, draft_steps: None })
    }

    pub fn is_draft(&self) -> bool {
        self.draft_steps.is_some()
    }

    /// That which the sites and the variables belong to.
    pub fn tree(&self) -> &Tree {
        self.probed.as_ref().unwrap_or(&self.plan.program.tree)
    }

    pub fn access_at(&self, site: SiteId) -> Option<&AccessSite> {
        if let Site::Access(access) = &self.sites[site] { Some(access) } else { None }
    }

    /// As much of an expression as stands on the line of its operator.
    pub fn locate(&self, expr: ExprId) -> Location {
        rewrite::locate(&self.plan.program.unit, self.tree(), expr)
    }
}
