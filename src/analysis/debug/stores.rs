//! What the source tells of a launch: where it may touch an array, and whether the order of its groups matters.

use crate::analysis::replay::{AccessKind, AccessSite, ArrayId, Replay, Site, SiteId};
use crate::device::protocol::{Argument, Memory};
use crate::source::syntax::VariableId;

/// Those that a kernel can reach.
fn accesses<'a>(
    replay: &'a Replay,
    kernel: &str,
) -> impl Iterator<Item = (SiteId, &'a AccessSite)> + use<'a> {
    let (tree, reachable) = (replay.tree(), replay.tree().reachable(kernel));
    replay.sites.iter().enumerate().filter_map(move |(id, site)| {
        let Site::Access(access) = site else { return None };
        let token = tree.expr(access.expr).token as usize;
        let is_reached = reachable.iter().any(|function| function.tokens.contains(&token));
        (is_reached && access.kind != AccessKind::Subscript).then_some((id, access))
    })
}

/// Those that may touch the array. The ones that are known to lead there come first.
fn accesses_to(replay: &Replay, launch: usize, array: ArrayId) -> Vec<(SiteId, &AccessSite)> {
    let launch = &replay.pipeline.launches[launch];
    let names: Vec<VariableId> = match array {
        ArrayId::Variable(id) => vec![id],
        ArrayId::Buffer(buffer) => {
            let params = replay.tree().function(&launch.kernel).into_iter().flat_map(|kernel| &kernel.params);
            let bound = params.zip(&launch.arguments).filter(|(_, given)| given.buffer() == Some(buffer));
            bound.map(|(&param, _)| param).collect()
        }
    };
    if names.is_empty() {
        return Vec::new();
    }
    let leads_there = |origins: &Vec<VariableId>| origins.iter().any(|origin| names.contains(origin));
    let mut found: Vec<_> = accesses(replay, &launch.kernel)
        .filter(|(_, own)| own.origins.as_ref().is_none_or(leads_there))
        .collect();
    found.sort_by_key(|(_, access)| access.origins.is_none());
    found
}

pub fn stores_to(replay: &Replay, launch: usize, array: ArrayId) -> Vec<(SiteId, &AccessSite)> {
    if matches!(array, ArrayId::Buffer(buffer) if !replay.pipeline.buffers[buffer].may_change) {
        return Vec::new();
    }
    accesses_to(replay, launch, array).into_iter().filter(|(_, access)| access.writes).collect()
}

/// An atomic of the kernel whose result it goes on with.
pub fn used_atomic<'a>(replay: &'a Replay, kernel: &str) -> Option<&'a AccessSite> {
    accesses(replay, kernel).map(|(_, access)| access).find(|access| access.has_used_result(replay.tree()))
}

/// Whether a group does the same when it runs alone, as it cannot read what another writes.
pub fn has_independent_groups(replay: &Replay, launch: usize) -> bool {
    let own = &replay.pipeline.launches[launch];
    let is_read_and_written = |argument: &Argument| {
        let Some(buffer) = argument.buffer() else { return false };
        if replay.pipeline.buffers[buffer].memory == Memory::Pipe {
            return true;
        }
        let is_plain_read =
            |(_, access): &(SiteId, &AccessSite)| access.reads && access.kind != AccessKind::Atomic;
        !stores_to(replay, launch, ArrayId::Buffer(buffer)).is_empty()
            && accesses_to(replay, launch, ArrayId::Buffer(buffer)).iter().any(is_plain_read)
    };
    !replay.plan.program.has_state()
        && used_atomic(replay, &own.kernel).is_none()
        && !own.arguments.iter().any(is_read_and_written)
}
