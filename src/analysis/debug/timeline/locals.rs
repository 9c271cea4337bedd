//! Follows the contents of a group's local arrays.

use std::ops::Range;

use crate::analysis::debug::describe::Describer;
use crate::analysis::replay::memory;
use crate::analysis::replay::{ArrayId, Event, Place};
use crate::data::Layout;
use crate::results::debug::LocalArray;
use crate::source::syntax::AddressSpace;

pub struct Local {
    pub id: ArrayId,
    pub array: LocalArray,
    bytes: Vec<u8>,
    /// For each lane, the position in the log of the write that it shows.
    newest: Vec<u32>,
}

/// Only a kernel can declare one, or be given one by the host.
pub fn of_launch(describer: &mut Describer, launch: usize) -> Vec<Local> {
    let (replay, tree) = (describer.replay, describer.replay.tree());
    let kernel = tree.function(&replay.pipeline.launches[launch].kernel);
    let ids = kernel.into_iter().flat_map(|kernel| tree.variable_ids(kernel)).map(ArrayId::Variable);
    let local = |id: ArrayId| {
        let memory = describer.memory(id, launch);
        let (layout, lanes) = (Layout::of(&memory.ty), memory.len() * memory.ty.lanes());
        let (name, ty, shape) = (memory.name.clone(), memory.ty.clone(), memory.shape.clone());
        let bytes = vec![0; memory.len() * layout.stride];
        Local {
            id,
            array: LocalArray { name, ty, layout, shape, changes: vec![Vec::new(); lanes] },
            bytes,
            newest: vec![0; lanes],
        }
    };
    ids.filter(|&id| memory::space(tree, id) == AddressSpace::Local)
        .map(local)
        .filter(|own| !own.newest.is_empty())
        .collect()
}

impl Local {
    /// Those that have any of the bytes.
    pub fn lanes(&self, place: Place) -> Range<usize> {
        let (layout, all) = (&self.array.layout, self.newest.len());
        let (start, end) = (place.offset as usize, place.bytes().end as usize);
        let first_after = |byte: usize, is_after: &dyn Fn(Range<usize>) -> bool| {
            (byte / layout.stride * layout.lanes()..all)
                .find(|&lane| is_after(layout.bytes_of(lane)))
                .unwrap_or(all)
        };
        first_after(start, &|own| own.end > start)..first_after(end, &|own| own.start >= end)
    }

    /// `order` is the event's position in the log. Where lockstep has changed the order of two writes, as of
    /// atomics, the one that really came last stays.
    pub fn write(&mut self, event: &Event, place: Place, order: u32, seen_from: u32) {
        for (byte, &written) in self.bytes.iter_mut().skip(place.offset as usize).zip(event.value) {
            *byte = written;
        }
        let known = (place.offset as usize).saturating_add(event.value.len());
        for lane in self.lanes(place) {
            if order < self.newest[lane] {
                continue;
            }
            self.newest[lane] = order;
            let (own, mut bits) = (self.array.layout.bytes_of(lane), [0; 8]);
            bits[..own.len()].copy_from_slice(&self.bytes[own.clone()]);
            let changes = &mut self.array.changes[lane];
            changes.pop_if(|(from, _)| *from == seen_from);
            changes.push((seen_from, (own.start < known).then_some(u64::from_le_bytes(bits))));
        }
    }
}
