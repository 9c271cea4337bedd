//! What is asked of each buffer, held against its size: what is more than that must have been asked before.

use std::collections::HashMap;

use super::accesses::Counted;
use super::addresses::argument_size;
use crate::analysis::trace::{AccessSite, ArraySite, Site, SiteId, Trace};
use crate::device::protocol::{Argument, Memory};
use crate::plan::Pass;
use crate::results::profile::{AccessKind, AccessProfile, Counter, Counters, Geometry, MemorySpace};

#[derive(Default)]
struct Asked {
    loaded_bytes: u64,
    stored_bytes: u64,
    loaded_sectors: u64,
}

pub struct Traffic<'a> {
    trace: &'a Trace,
    pass: &'a Pass,
    arrays: HashMap<SiteId, Asked>,
}

fn is_global_load(access: &AccessProfile) -> bool {
    (access.space, access.kind) == (MemorySpace::Global, AccessKind::Load)
}

impl<'a> Traffic<'a> {
    pub fn new(trace: &'a Trace, pass: &'a Pass) -> Self {
        Self { trace, pass, arrays: HashMap::new() }
    }

    pub fn add(&mut self, site: &AccessSite, counted: &Counted) {
        for (&array, bytes) in &counted.bytes {
            let asked = self.arrays.entry(array).or_default();
            asked.loaded_bytes += if site.reads { bytes.round() as u64 } else { 0 };
            asked.stored_bytes += if site.writes { bytes.round() as u64 } else { 0 };
        }
        for (array, load) in counted.accesses.iter().filter(|(_, access)| is_global_load(access)) {
            let Some(array) = array else { continue };
            self.arrays.entry(*array).or_default().loaded_sectors += load.transactions;
        }
    }

    /// In bytes, once for each launch, as caches count as empty at its start.
    fn size(&self, array: SiteId) -> u64 {
        let trace = self.trace;
        match (&trace.sites[array], trace.events[array].first()) {
            (Site::Array(ArraySite { param: Some(param), .. }), _) => {
                let launches = trace.launches.iter().filter(|launch| launch.kernel == param.kernel);
                launches.map(|launch| argument_size(&launch.arguments[param.position], self.pass)).sum()
            }
            (_, variable) => variable.map_or(0, |variable| variable.size * trace.launches.len() as u64),
        }
    }

    /// Once all sites are added.
    pub fn repeated_sectors(&self, array: Option<SiteId>, access: &AccessProfile, geometry: Geometry) -> u64 {
        let Some(array) = array.filter(|_| is_global_load(access)) else { return 0 };
        let all = self.arrays[&array].loaded_sectors;
        let repeated = all.saturating_sub(self.size(array).div_ceil(geometry.sector));
        (access.transactions as f64 * repeated as f64 / all.max(1) as f64).round() as u64
    }

    /// The most that global memory moves if its caches are perfect.
    pub fn bytes_moved(&self, totals: &Counters) -> u64 {
        let of_array = |(&array, asked): (&SiteId, &Asked)| {
            let size = self.size(array);
            asked.loaded_bytes.min(size) + asked.stored_bytes.min(size)
        };
        self.arrays.iter().map(of_array).sum::<u64>()
            + image_bytes(self.trace, self.pass, true, totals[Counter::ImageReads])
            + image_bytes(self.trace, self.pass, false, totals[Counter::ImageWrites])
    }
}

/// The trace does not tell one image from another, so the `pixels` are shared out among them by size.
fn image_bytes(trace: &Trace, pass: &Pass, is_read: bool, pixels: u64) -> u64 {
    let (mut all_pixels, mut all_bytes) = (0, 0);
    for launch in &trace.launches {
        for (argument, param) in launch.arguments.iter().zip(&pass.stages[launch.stage].signature.params) {
            if let Argument::Buffer(buffer) = argument
                && let image = &pass.buffers[*buffer]
                && matches!(image.memory, Memory::Image(..))
                && (param.info.is_read_only == is_read || is_read && image.usage.read)
            {
                all_pixels += image.len() as u64;
                all_bytes += image.size() as u64;
            }
        }
    }
    (all_bytes as f64 * (pixels as f64 / all_pixels.max(1) as f64).min(1.0)).round() as u64
}
