//! Lets go of the results that do not fit, so that memory does not grow with the variants.

use std::collections::HashSet;

use crate::data::Array;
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
        for buffer in buffers {
            buffer.other_launches.clear();
            if buffer.is_written && !buffer.after.as_ref().is_none_or(|array| self.keep(array, are_needed)) {
                (buffer.after, buffer.previous, buffer.wanted) = (None, None, None);
            }
            // No later variant needs these, but a wrong result is what the user will look at.
            buffer
                .wanted
                .take_if(|wanted| !self.keep(&wanted.values, are_needed && !wanted.wrong.is_empty()));
        }
    }

    fn keep(&mut self, array: &Array, is_needed: bool) -> bool {
        let cost = if is_needed || self.kept.contains(&array.id) { 0 } else { array.bytes.len() };
        let fits = self.viewed_bytes + cost <= VIEWED_BYTES;
        if fits {
            self.kept.insert(array.id);
            self.viewed_bytes += cost;
        }
        fits
    }
}
