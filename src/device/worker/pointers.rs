//! Memory objects that start inside a buffer.
//!
//! A sub-buffer must start at a multiple of the device's alignment. On a CPU, a second buffer over the same
//! memory can start anywhere. The specification promises nothing of that, so each is tried out first.

use std::collections::HashMap;

use ocl::core::Mem;

use super::cl::Result;
use super::devices::Device;
use super::queue::Queue;

/// More are made anew as they are needed.
const MOST_KEPT: usize = 4096;

/// Where a buffer lies in the memory object that holds it, which is no sub-buffer.
pub struct Extent<'a> {
    pub parent: &'a Mem,
    pub start: usize,
    pub size: usize,
}

/// By their offsets.
#[derive(Default)]
pub struct Pointers {
    kept: HashMap<usize, Mem>,
    /// A kernel does not hold its arguments, so one that was just set must outlive the making of the next.
    older: HashMap<usize, Mem>,
}

impl Pointers {
    /// `None` if the device has no pointer to that byte.
    pub fn get(
        &mut self,
        queue: &Queue,
        device: &Device,
        buffer: Extent,
        offset: usize,
    ) -> Result<Option<&Mem>> {
        if !self.kept.contains_key(&offset) {
            let (origin, size) = (buffer.start + offset, buffer.size - offset);
            let pointer = match queue.sub_buffer(buffer.parent, origin, size) {
                Err(_) if !origin.is_multiple_of(device.alignment) => match device.info.is_cpu() {
                    true => alias(queue, buffer.parent, origin, size)?,
                    false => None,
                },
                made => Some(made?),
            };
            if self.kept.len() == MOST_KEPT {
                self.older = std::mem::take(&mut self.kept);
            }
            self.kept.extend(pointer.map(|pointer| (offset, pointer)));
        }
        Ok(self.kept.get(&offset))
    }
}

/// `None` if the driver has made a copy of the memory.
fn alias(queue: &Queue, parent: &Mem, origin: usize, size: usize) -> Result<Option<Mem>> {
    queue.with_mapped(parent, origin..origin + size, |address| {
        // SAFETY: on a CPU that is where the parent lies, and a slot drops its pointers before that. If the
        // driver has mapped a copy instead, the trial fails, and the alias is dropped before the mapping.
        let alias = unsafe { queue.buffer_over(address, size) }?;
        let (mut before, mut seen) = ([0], [0]);
        queue.read(parent, origin, &mut before)?;
        queue.write(&alias, 0, &[!before[0]])?;
        queue.read(parent, origin, &mut seen)?;
        queue.write(&alias, 0, &before)?;
        Ok((seen != before).then_some(alias))
    })
}
