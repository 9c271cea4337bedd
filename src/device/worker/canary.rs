//! Buffers between zones of a known byte, which show stray writes on any device.

use ocl::core::Mem;

use super::cl::Result;
use super::pointers::Extent;
use super::queue::Queue;
use crate::device::protocol::Access;

pub struct Canaries {
    parent: Mem,
    zone: usize,
    size: usize,
}

/// The offsets of the first and last byte of `zone` that is no longer `canary`.
pub fn strays(zone: &[u8], zone_offset: i64, canary: u8) -> impl Iterator<Item = (Access, i64)> + use<> {
    let intact = zone.iter().fold(true, |all, &byte| all & (byte == canary));
    let changed = |byte: &u8| *byte != canary;
    let ends =
        if intact { [None; 2] } else { [zone.iter().position(changed), zone.iter().rposition(changed)] };
    ends.into_iter().flatten().map(move |at| (Access::Write, zone_offset + at as i64))
}

impl Canaries {
    /// The zones, and the buffer between them.
    pub fn new(queue: &Queue, size: usize, alignment: usize, max_allocation: u64) -> Result<(Self, Mem)> {
        let room = usize::try_from(max_allocation).unwrap_or(usize::MAX).saturating_sub(size) / 2;
        let zone = (size / 16).clamp(256 << 10, 2 << 20).min(room) / alignment * alignment;
        let parent = queue.buffer(size + 2 * zone)?;
        let buffer = queue.sub_buffer(&parent, zone, size)?;
        Ok((Self { parent, zone, size }, buffer))
    }

    pub fn extent(&self) -> Extent<'_> {
        Extent { parent: &self.parent, start: self.zone, size: self.size }
    }

    fn origins(&self) -> impl Iterator<Item = usize> {
        let zones = if self.zone > 0 { 2 } else { 0 };
        [0, self.zone + self.size].into_iter().take(zones)
    }

    pub fn set(&self, queue: &Queue, canary: u8) -> Result<()> {
        let bytes = vec![canary; self.zone];
        self.origins().try_for_each(|origin| queue.write(&self.parent, origin, &bytes).map(drop))
    }

    pub fn strays(&self, queue: &Queue, canary: u8) -> Result<Vec<(Access, i64)>> {
        let (mut found, mut bytes) = (Vec::new(), vec![0; self.zone]);
        for origin in self.origins() {
            queue.read(&self.parent, origin, &mut bytes)?;
            found.extend(strays(&bytes, origin as i64 - self.zone as i64, canary));
        }
        Ok(found)
    }
}
