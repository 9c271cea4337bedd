//! One buffer on the device, and what it is known to hold.

use ocl::core::{Event, Mem};

use super::canary::Canaries;
use super::cl::Result;
use super::devices::Device;
#[cfg(unix)]
use super::guard::Region;
use super::pointers::{Extent, Pointers};
use super::queue::{LARGEST_PATTERN, Queue};
use crate::data::{ReadMapping, SharedName};
use crate::device::protocol::{Access, Buffer, Inspection, Memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Holds {
    Unknown,
    Marker(u8),
    Data(u64),
}

enum Fence {
    None,
    Canaries(Canaries),
    #[cfg(unix)]
    Pages(Region),
}

/// First contents kept at hand, so that restoring them between samples is quick.
enum Pristine {
    Host(ReadMapping),
    Device(Mem),
}

pub struct Slot {
    /// These two are declared before the fence, so that they are released before the memory under them.
    pointers: Pointers,
    pub mem: Mem,
    fence: Fence,
    canary: Option<u8>,
    memory: Memory,
    shape: Vec<usize>,
    pub size: usize,
    holds: Holds,
    pristine: Option<(u64, Pristine)>,
    /// An element that no driver repeats, and a buffer full of it to copy from.
    repeated: Option<(Vec<u8>, Mem)>,
}

impl Slot {
    pub fn new(queue: &Queue, device: &Device, buffer: &Buffer) -> Result<Self> {
        let size = buffer.size();
        let (fence, mem) = match buffer.memory {
            Memory::Image(kind, format) => (Fence::None, queue.image(kind, format, &buffer.shape)?),
            Memory::Pipe => (Fence::None, queue.pipe(buffer.ty.size(), size / buffer.ty.size())?),
            // The simulator checks bounds itself, and knows a buffer only by its parent's.
            Memory::Linear if device.info.is_simulator() => (Fence::None, queue.buffer(size)?),
            #[cfg(unix)]
            Memory::Linear if device.info.is_cpu() => {
                let region = Region::new(size)?;
                // SAFETY: the slot owns the region and releases the buffer first.
                let mem = unsafe { queue.buffer_over(region.start(), size) }?;
                (Fence::Pages(region), mem)
            }
            Memory::Linear => Canaries::new(queue, size, device.alignment, device.info.max_allocation)
                .map(|(canaries, mem)| (Fence::Canaries(canaries), mem))?,
        };
        Ok(Self {
            pointers: Pointers::default(),
            mem,
            fence,
            canary: None,
            memory: buffer.memory,
            shape: buffer.shape.clone(),
            size,
            holds: Holds::Unknown,
            pristine: None,
            repeated: None,
        })
    }

    #[cfg(unix)]
    pub fn region(&self) -> Option<&Region> {
        match &self.fence {
            Fence::Pages(region) => Some(region),
            _ => None,
        }
    }

    /// Places the buffer inside its fence, and surrounds it with the canary.
    pub fn surround(&mut self, queue: &Queue, inspection: &Inspection) -> Result<()> {
        let is_set = self.canary.replace(inspection.canary) == Some(inspection.canary);
        match &mut self.fence {
            Fence::Canaries(canaries) if !is_set => canaries.set(queue, inspection.canary)?,
            #[cfg(unix)]
            Fence::Pages(region) => {
                if region.place(inspection.flush_alignment) {
                    self.pointers = Pointers::default();
                    // SAFETY: the slot owns the region and releases the buffer first.
                    self.mem = unsafe { queue.buffer_over(region.start(), self.size) }?;
                    self.holds = Holds::Unknown;
                }
                region.slack().into_iter().for_each(|slack| slack.fill(inspection.canary));
            }
            _ => {}
        }
        Ok(())
    }

    /// The accesses outside the buffer, as offsets from its start.
    pub fn strays(&mut self, queue: &Queue) -> Result<Vec<(Access, i64)>> {
        match (&mut self.fence, self.canary) {
            (Fence::Canaries(canaries), Some(canary)) => canaries.strays(queue, canary),
            #[cfg(unix)]
            (Fence::Pages(region), Some(canary)) => {
                let mut found = region.faults();
                let [before, after] = region.slack();
                found.extend(
                    super::canary::strays(before, -(before.len() as i64), canary)
                        .chain(super::canary::strays(after, self.size as i64, canary)),
                );
                Ok(found)
            }
            _ => Ok(Vec::new()),
        }
    }

    pub fn mark_changed(&mut self) {
        self.holds = Holds::Unknown;
    }

    /// Gives the buffer its first contents, unless it has them.
    pub fn fill(&mut self, queue: &Queue, buffer: &Buffer, marker: Option<u8>) -> Result<Option<Event>> {
        let wanted = match (&buffer.contents, marker) {
            _ if buffer.is_cleared => return Ok(None),
            (Some((id, _)), _) => Holds::Data(*id),
            (None, Some(marker)) => Holds::Marker(marker),
            (None, None) => return Ok(None),
        };
        if self.memory == Memory::Pipe {
            // A pipe cannot be emptied, only replaced.
            self.mem = queue.pipe(buffer.ty.size(), self.size / buffer.ty.size())?;
            return Ok(None);
        }
        if self.holds == wanted {
            return Ok(None);
        }
        let event = match (&buffer.contents, &self.pristine) {
            (Some((id, _)), Some((kept, Pristine::Device(copy)))) if id == kept => {
                queue.copy(copy, &self.mem, self.size)?
            }
            (Some((id, _)), Some((kept, Pristine::Host(bytes)))) if id == kept => self.write(queue, bytes)?,
            (Some((_, name)), _) => self.write(queue, &name.map()?)?,
            _ => self.repeat(queue, &[marker.unwrap_or(0)])?,
        };
        self.holds = wanted;
        Ok(Some(event))
    }

    /// Writes these bytes over and over, through all of it.
    pub fn repeat(&mut self, queue: &Queue, element: &[u8]) -> Result<Event> {
        let element = if element.iter().all(|byte| *byte == element[0]) { &element[..1] } else { element };
        // Images have no such fill, and after one the simulator takes all but 16 bytes for uninitialized.
        if matches!(self.fence, Fence::None) {
            return self.write(queue, &element.repeat(self.size / element.len()));
        }
        if element.len().is_power_of_two() && element.len() <= LARGEST_PATTERN {
            return queue.fill(&self.mem, element, self.size);
        }
        let full = match self.repeated.take() {
            Some((known, full)) if known == element => full,
            _ => {
                let full = queue.buffer(self.size)?;
                queue.write(&full, 0, &element.repeat(self.size / element.len()))?;
                full
            }
        };
        queue.copy(&self.repeated.insert((element.to_vec(), full)).1, &self.mem, self.size)
    }

    /// `None` if the device has no pointer to that byte.
    pub fn pointer(&mut self, queue: &Queue, device: &Device, offset: usize) -> Result<Option<&Mem>> {
        let extent = match &self.fence {
            Fence::Canaries(canaries) => canaries.extent(),
            _ => Extent { parent: &self.mem, start: 0, size: self.size },
        };
        self.pointers.get(queue, device, extent, offset)
    }

    pub fn keep_pristine(
        &mut self,
        queue: &Queue,
        device: &Device,
        id: u64,
        name: &SharedName,
    ) -> Result<()> {
        if self.pristine.as_ref().is_none_or(|(kept, _)| *kept != id) {
            let bytes = name.map()?;
            let on_device = (self.memory == Memory::Linear && !device.info.is_cpu())
                .then(|| queue.buffer(self.size).ok())
                .flatten();
            let on_device = on_device.filter(|copy| queue.write(copy, 0, &bytes).is_ok());
            self.pristine = Some((id, on_device.map_or(Pristine::Host(bytes), Pristine::Device)));
        }
        Ok(())
    }

    fn write(&self, queue: &Queue, bytes: &[u8]) -> Result<Event> {
        match self.memory {
            // SAFETY: the slice has the size of the whole image.
            Memory::Image(..) => unsafe { queue.write_image(&self.mem, &self.shape, &bytes[..self.size]) },
            _ => queue.write(&self.mem, 0, bytes),
        }
    }

    /// Whether [`Self::read`] can take a part.
    pub fn is_linear(&self) -> bool {
        self.memory == Memory::Linear
    }

    pub fn read(&self, queue: &Queue, offset: usize, bytes: &mut [u8]) -> Result<Event> {
        match self.memory {
            // SAFETY: the slice has the size of the whole image.
            Memory::Image(..) => unsafe { queue.read_image(&self.mem, &self.shape, &mut bytes[..self.size]) },
            _ => queue.read(&self.mem, offset, bytes),
        }
    }
}
