//! Finds the checks that cannot tell a right kernel from one that does nothing, or only writes zeros.

use std::sync::Arc;

use super::matching::Strictness;
use crate::data::{self, Array, Rule, SharedBytes, Tolerance};
use crate::device::protocol::{Origin, Step, Transfer};
use crate::diagnostic::Diagnostic;
use crate::plan::{Pass, Plan};
use crate::results::BufferResult;

#[derive(Clone, Copy, PartialEq, Eq)]
enum StandIn {
    Input,
    /// What the fills and copies alone leave.
    Transferred,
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
    plan: &Plan,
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
    let transferred = transferred(&plan.timed, &buffer.name).filter(|own| own.lanes() == result.lanes());
    let stand_ins = [
        (StandIn::Input, input),
        (StandIn::Transferred, transferred),
        (StandIn::Zeros, result.zeros_like().ok().map(Arc::new)),
    ];
    stand_ins.into_iter().find_map(|(stand_in, array)| {
        let array = array.filter(|array| passes(array, Strictness::Tolerant))?;
        let is_exact = passes(&array, Strictness::Exact);
        let is_result =
            is_exact && data::is_within(result, &array, |scalar| Rule::stated(Tolerance::EXACT, scalar));
        let is_meant = is_exact && spells_values && stand_in == StandIn::Zeros;
        (!is_meant).then(|| Weakness { buffer: buffer.name.clone(), stand_in, is_exact, is_result })
    })
}

/// What a transfer would leave under this final name if no kernel did anything.
fn transferred(pass: &Pass, name: &str) -> Option<Arc<Array>> {
    let commands = if pass.transfers > 0 { pass.commands() } else { return None };
    let own = pass.buffers.iter().position(|buffer| buffer.final_name == name)?;
    let mut holder = own;
    for command in commands.iter().rev() {
        match command {
            Step::Transfer(Transfer { from: Origin::Buffer(from), to, .. }) if *to == holder => {
                holder = *from
            }
            Step::Transfer(Transfer { to, is_deferred: true, .. }) if *to == holder => return None,
            Step::Transfer(Transfer { from: Origin::Element(element), to, .. }) if *to == holder => {
                let buffer = &pass.buffers[holder];
                let bytes = SharedBytes::private(&element.repeat(buffer.len())).ok()?;
                return Some(Arc::new(Array::new(buffer.ty.clone(), buffer.shape.clone(), bytes)));
            }
            _ => {}
        }
    }
    pass.buffers[holder].contents.clone().filter(|_| holder != own)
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
            StandIn::Transferred => "what it is given by `fill` or `copy`",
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
