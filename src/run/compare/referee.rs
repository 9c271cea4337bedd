//! Holds one buffer against the same buffer of another variant. A close miss is settled by more launches.

use std::collections::HashMap;
use std::sync::Arc;

use crate::data::Array;
use crate::device::WorkerLease;
use crate::device::protocol::DeviceInfo;
use crate::diagnostic::Result;
use crate::plan::Plan;
use crate::run::verify::matching::{self, Matched};
use crate::run::verify::rounding::{self, Excuses, Subject};

/// The noise of each baseline's buffer, by the id of its array. All its followers share it.
pub type BaselineNoise = HashMap<u64, Excuses>;

pub struct Referee<'a, 'b, 'c> {
    pub lease: &'a mut WorkerLease<'b>,
    /// For a variant on another device.
    pub other_lease: &'a dyn Fn(&DeviceInfo) -> WorkerLease<'c>,
    pub known: &'a mut BaselineNoise,
}

impl Referee<'_, '_, '_> {
    /// `got` is a result of `plan`, and `want` one of the `baseline`. Without that, only the rounding of
    /// `plan` itself is allowed for.
    pub fn hold(
        &mut self,
        buffer: &str,
        (plan, got): (&Plan, &Array),
        (baseline, want): (Option<&Plan>, &Arc<Array>),
    ) -> Result<Matched> {
        let mut matched = matching::against(plan, buffer, got, want)?;
        if plan.is_unordered(buffer) {
            return Ok(matched);
        }
        if let Some(plan) = baseline {
            let (mut excuses, subject) =
                (self.known.remove(&want.id).unwrap_or_default(), Subject { plan, buffer, result: want });
            self.on_device(plan, |lease| excuses.of_baseline(lease, subject, got, &mut matched));
            self.known.insert(want.id, excuses);
        }
        let subject = Subject { plan, buffer, result: got };
        self.on_device(plan, |lease| Excuses::default().of_tested(lease, subject, got, &mut matched));
        rounding::excuse_without_inputs(subject, &mut matched);
        Ok(matched)
    }

    /// Devices take turns, so the workers of another one are idle.
    fn on_device(&mut self, plan: &Plan, work: impl FnOnce(&mut WorkerLease)) {
        let device = &plan.program.device;
        if device.index == self.lease.device().index {
            work(self.lease)
        } else {
            work(&mut (self.other_lease)(device))
        }
    }
}
