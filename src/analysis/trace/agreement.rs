//! Holds the outputs of the traced run against those of the plain one.

use std::sync::Arc;

use super::error::TraceError;
use super::execution::Outputs;
use super::launcher::Launcher;
use crate::data::{Array, Misses, same_bytes};
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::run::matching;

/// `has_free_order` tells whether atomics may add the same numbers in another order on each run.
pub fn confirm(
    launcher: &mut Launcher,
    variant: &VariantResult,
    traced: Outputs,
    has_free_order: bool,
) -> Result<(), TraceError> {
    let (plan, buffers) = (launcher.plan, &launcher.plan.timed.buffers);
    let kept = buffers.iter().map(|buffer| variant.buffer(&buffer.final_name));
    // A result that was let go to save memory has to be made again.
    let plain = if kept.clone().flatten().any(|result| result.after.is_none()) {
        launcher.plain()?
    } else {
        kept.map(|result| result?.after.clone()).collect()
    };
    for ((buffer, traced), plain) in buffers.iter().zip(traced).zip(plain) {
        let [traced, plain] = [traced, plain].map(|result| result.or(buffer.contents.clone()));
        if let (Some(traced), Some(plain)) = (traced, plain)
            && !buffer.is_scratch
            && !agree(plan, &buffer.final_name, &traced, &plain, has_free_order)
        {
            return Err(TraceError::Disagrees {
                buffer: buffer.final_name.clone(),
                is_unstable: variant.is_unstable,
            });
        }
    }
    Ok(())
}

/// The copy may round in another way, since its compiler fuses other operations.
fn agree(plan: &Plan, name: &str, traced: &Array, plain: &Arc<Array>, has_free_order: bool) -> bool {
    let is_excused = |misses: Misses| has_free_order && misses.mismatch.is_rounding;
    traced.id == plain.id
        || same_bytes(&traced.bytes, &plain.bytes)
        || matching::against(plan, name, traced, plain)
            .is_ok_and(|matched| matched.misses.is_none_or(is_excused))
}
