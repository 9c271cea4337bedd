//! Gets a worker's program ready for a pass that must start as the first one did.

use super::{Occasion, VariantError};
use crate::build::Program;
use crate::device::WorkerLease;
use crate::device::protocol::{Execution, Inspection, MARKER};
use crate::plan::Pass;

/// Only a new build resets a program's own variables. The `setup` then runs again, since a plan keeps what
/// that has written to buffers, but not to those.
pub fn afresh(lease: &mut WorkerLease, program: &Program, setup: Option<&Pass>) -> Result<(), VariantError> {
    if !program.has_state() {
        return lease.load(program.id, || program.source()).map_err(VariantError::of_build);
    }
    lease.rebuild(program.afresh(program.source())).map_err(VariantError::of_build)?;
    let Some(setup) = setup else { return Ok(()) };
    let inspections = vec![Inspection::new(None); setup.buffers.len()];
    let execution =
        Execution { job: setup.job(program), marker: Some(MARKER), is_repeat: false, inspections };
    match lease.execute(execution) {
        Ok(_) => Ok(()),
        Err(error) => {
            lease.replace_worker();
            Err(VariantError::of_launch(error, setup, program, Occasion::Setup))
        }
    }
}
