//! The bytes that global memory moves at most if its caches are perfect, and empty at each launch.

use std::collections::HashMap;

use super::addresses::argument_size;
use crate::analysis::trace::{AccessSite, ArraySite, Site, SiteId, Trace};
use crate::device::protocol::{Argument, Memory};
use crate::plan::Pass;
use crate::results::profile::{Counter, Counters};

/// The bytes that were asked of each array, and those that were stored in it.
#[derive(Default)]
pub struct Traffic(HashMap<SiteId, [u64; 2]>);

impl Traffic {
    pub fn add(&mut self, site: &AccessSite, array: SiteId, bytes: f64) {
        let [loaded, stored] = self.0.entry(array).or_default();
        *loaded += if site.reads { bytes.round() as u64 } else { 0 };
        *stored += if site.writes { bytes.round() as u64 } else { 0 };
    }

    pub fn bytes_moved(&self, trace: &Trace, pass: &Pass, totals: &Counters) -> u64 {
        let mut moved = 0;
        for (&array, asked) in &self.0 {
            let most = match (&trace.sites[array], trace.events[array].first()) {
                (Site::Array(ArraySite { param: Some(param), .. }), _) => {
                    let launches = trace.launches.iter().filter(|launch| launch.kernel == param.kernel);
                    launches.map(|launch| argument_size(&launch.arguments[param.position], pass)).sum()
                }
                (_, variable) => variable.map_or(0, |variable| variable.size * trace.launches.len() as u64),
            };
            moved += asked.iter().map(|&bytes| bytes.min(most)).sum::<u64>();
        }
        moved
            + image_bytes(trace, pass, true, totals[Counter::ImageReads])
            + image_bytes(trace, pass, false, totals[Counter::ImageWrites])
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
