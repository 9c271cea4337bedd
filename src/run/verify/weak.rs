//! Finds the checks that cannot tell a right kernel from one that does nothing, or only writes zeros.

use std::sync::Arc;

use super::matching::Strictness;
use crate::data::{self, Array, Rule, Tolerance};
use crate::diagnostic::Diagnostic;
use crate::results::BufferResult;

#[derive(Clone, Copy, PartialEq, Eq)]
enum StandIn {
    Input,
    Zeros,
    /// An output that is never written.
    Nothing,
}

pub struct Weakness {
    pub buffer: String,
    stand_in: StandIn,
    /// The stand-in is just what is wanted, so the tolerance is not to blame.
    is_exact: bool,
    /// And it is just what the kernel gave.
    is_result: bool,
}

/// `passes` says whether the buffer's checks would let it hold an array. With `spells_values`, they want
/// plain numbers, so that zeros are no accident.
pub fn find(
    buffer: &BufferResult,
    spells_values: bool,
    passes: impl Fn(&Arc<Array>, Strictness) -> bool,
) -> Option<Weakness> {
    let result = buffer.after.as_ref()?;
    if result.unwritten.len() == result.lanes() {
        let buffer = buffer.name.clone();
        return Some(Weakness { buffer, stand_in: StandIn::Nothing, is_exact: true, is_result: true });
    }
    // After a `swap` the name may have had another length.
    let input = buffer.before.clone().filter(|input| input.lanes() == result.lanes());
    let stand_ins = [(StandIn::Input, input), (StandIn::Zeros, result.zeros_like().ok().map(Arc::new))];
    stand_ins.into_iter().find_map(|(stand_in, array)| {
        let array = array.filter(|array| passes(array, Strictness::Tolerant))?;
        let is_exact = passes(&array, Strictness::Exact);
        let is_result =
            is_exact && data::is_within(result, &array, |scalar| Rule::stated(Tolerance::EXACT, scalar));
        let is_meant = is_exact && spells_values && stand_in == StandIn::Zeros;
        (!is_meant).then(|| Weakness { buffer: buffer.name.clone(), stand_in, is_exact, is_result })
    })
}

/// Beside a check that can tell, it is fine to want a buffer unchanged, as with a count of errors.
pub fn worth_telling(mut found: Vec<Weakness>, checked_buffers: usize) -> Vec<Weakness> {
    if found.len() < checked_buffers {
        found.retain(|weakness| !weakness.is_result);
    }
    found
}

pub fn mark(weaknesses: &[Weakness], buffers: &mut [BufferResult]) {
    for buffer in buffers {
        buffer.is_check_weak |= weaknesses.iter().any(|weakness| weakness.buffer == buffer.name);
    }
}

impl Weakness {
    pub fn warning(&self) -> Diagnostic {
        let stand_in = match self.stand_in {
            StandIn::Input => "its untouched input",
            StandIn::Zeros => "zeros",
            StandIn::Nothing => "a kernel that never writes it",
        };
        let message = format!("the check of {} is too weak to tell: {stand_in} would pass too", self.buffer);
        Diagnostic::warning(message).hint(if self.is_exact {
            "check each value, on inputs for which it is neither zero nor unchanged"
        } else {
            "state a tighter `tolerance`, or use inputs that change it by more"
        })
    }
}
