//! Indices that constant memory and registers serve badly.

use super::finding::{Finding, about, array_name};
use super::pattern::Pattern;
use super::stages::Stage;
use crate::analysis::profile::cost::Part;
use crate::results::profile::{AccessKind, AccessProfile, Cause, Counter, LineProfile, MemorySpace, Model};

/// Addresses in a request. A warp over two rows of a group may well have two.
const MOST_ADDRESSES: f64 = 2.0;

pub fn constant(stage: &Stage, access: &AccessProfile) -> Option<Finding> {
    let addresses = access.transactions as f64 / access.requests as f64;
    // AMD's GPUs read it like global memory once the lanes differ.
    if access.space != MemorySpace::Constant || stage.model == Model::Amd || addresses <= MOST_ADDRESSES {
        return None;
    }
    // A copy to local memory is the cure.
    let fills_local = |other: &AccessProfile| {
        (other.space, other.kind) == (MemorySpace::Local, AccessKind::Store)
            && other.at.is_on_line_of(&access.at)
    };
    if stage.accesses().any(fills_local) {
        return None;
    }
    let name = array_name(access);
    let message = format!(
        "a warp reads {} different addresses of {name}, and constant memory serves one at a time",
        about(addresses)
    );
    let hint = match Pattern::of(&access.example.request) {
        Pattern::Adjacent { .. } => {
            format!("pass {name} as `global const`, which serves neighbours together")
        }
        _ => format!("let each group copy {name} to local memory, or pass it as `global const`"),
    };
    let waste = (access.transactions - access.requests) as f64 * stage.weights().constant_pass;
    Some(Finding::of_access(access, Cause::DivergentConstant, waste, message, hint))
}

pub fn private_array(stage: &Stage, line: &LineProfile) -> Option<Finding> {
    let waste = Part::PrivateArrays.cost(&line.counters, stage.model);
    if waste == 0.0 {
        return None;
    }
    let (message, hint) = if line.counters[Counter::VectorLanesStored] > 0 {
        (
            "a vector is subscripted at run time, so all of it is stored to slow memory each time",
            "pick the lane with `shuffle`, as in `shuffle(v, (uint2)(i)).x`",
        )
    } else {
        (
            "a private array is indexed at run time, so it lies in slow memory and not in registers",
            "index it only with constants or in loops of a fixed length, which can be unrolled; or move it \
             to local memory, with get_local_id(0) as the last index",
        )
    };
    Some(Finding::new(&line.at, Cause::PrivateIndexing, waste, message.into(), hint.into()))
}
