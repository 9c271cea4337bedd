//! Lets go of the results that do not fit, so that memory does not grow with the variants.

use std::collections::HashSet;

use crate::results::BufferResult;

/// Results that nothing will be compared with are kept for viewing up to this size in all.
const VIEWED_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Retention {
    /// The ids of the arrays that are held. Identical results share one.
    kept: HashSet<u64>,
    viewed_bytes: usize,
}

impl Retention {
    /// With `are_needed`, the buffers stay whatever their size.
    pub fn admit(&mut self, buffers: &mut [BufferResult], are_needed: bool) {
        for buffer in buffers.iter_mut().filter(|buffer| buffer.is_written) {
            let Some(array) = buffer.after.as_ref().filter(|array| !self.kept.contains(&array.id)) else {
                continue;
            };
            let cost = if are_needed { 0 } else { array.bytes.len() };
            if self.viewed_bytes + cost <= VIEWED_BYTES {
                self.kept.insert(array.id);
                self.viewed_bytes += cost;
            } else {
                (buffer.after, buffer.previous) = (None, None);
            }
        }
    }
}
