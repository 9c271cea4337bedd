//! Turns an address on the traced device into an offset in an array, which is the same on any device.

use crate::analysis::trace::{ArraySite, Site, SiteId, Trace};
use crate::device::protocol::Argument;
use crate::plan::Pass;
use crate::results::profile::MemorySpace;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub space: MemorySpace,
    /// `None` for a variable that the kernel itself cannot name. Its offset is then its address.
    pub array: Option<SiteId>,
    pub offset: u64,
}

#[derive(Clone, Copy)]
struct Extent {
    array: SiteId,
    space: MemorySpace,
    start: u64,
    /// Where the kernel's parameter points, which may be further on.
    pointer: u64,
    size: u64,
}

/// The arrays of each traced group. On a CPU, each group may have its local memory elsewhere.
pub struct Addresses(Vec<Vec<Extent>>);

/// In bytes, of a kernel's argument.
pub fn argument_size(argument: &Argument, pass: &Pass) -> u64 {
    match argument {
        Argument::Buffer(buffer) | Argument::Within { buffer, .. } => pass.buffers[*buffer].size() as u64,
        Argument::Local(size) => *size as u64,
        Argument::Null | Argument::Value(_) | Argument::Sampler(_) => 0,
    }
}

impl Addresses {
    pub fn of(trace: &Trace, pass: &Pass) -> Self {
        let mut groups = vec![Vec::new(); trace.sample.groups.len()];
        for (array, site) in trace.sites.iter().enumerate() {
            let Site::Array(ArraySite { space, param, .. }) = site else { continue };
            for event in &trace.events[array] {
                let group = event.group;
                let launch = &trace.launches[trace.sample.groups[group].launch];
                let argument = param.and_then(|param| launch.arguments.get(param.position));
                let size = argument.map_or(event.size, |argument| argument_size(argument, pass));
                let start = event.address.wrapping_sub(argument.map_or(0, Argument::offset) as u64);
                groups[group].push(Extent { array, space: *space, start, pointer: event.address, size });
            }
        }
        Self(groups)
    }

    /// `space` is `None` for a generic pointer. One that leads to no array leads to private memory.
    pub fn place(&self, group: usize, space: Option<MemorySpace>, address: u64) -> Option<Place> {
        let holds_it = |extent: &&Extent| {
            let may_be_meant =
                space.map_or(extent.space != MemorySpace::Constant, |space| space == extent.space);
            may_be_meant && address.wrapping_sub(extent.start) < extent.size
        };
        // Of several pointers into one buffer, the last one before the address is the likeliest.
        match self.0[group].iter().filter(holds_it).min_by_key(|extent| address.wrapping_sub(extent.pointer))
        {
            Some(own) => {
                Some(Place { space: own.space, array: Some(own.array), offset: address - own.start })
            }
            None => space.map(|space| Place { space, array: None, offset: address }),
        }
    }
}
