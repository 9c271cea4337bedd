//! What an array should have held.

use std::sync::Arc;

use super::{Array, LaneSet};

#[derive(Clone, Debug)]
pub struct Wanted {
    /// It has as many lanes as the array, but maybe another type. A lane that nothing was wanted of
    /// is unwritten.
    pub values: Arc<Array>,
    /// The lanes that miss their wanted value by more than the tolerance.
    pub wrong: LaneSet,
}

impl Wanted {
    /// Adds what another check wants of the same array.
    pub fn with(mut self, other: &Self) -> std::io::Result<Self> {
        let (own, theirs) = (&self.values, &other.values);
        let mut values = own.copy()?;
        for lane in 0..own.lanes() {
            match theirs.get(lane) {
                // The value that was missed is the one to show.
                Some(number) if !self.wrong.contains(lane) => own.layout.set(&mut values.bytes, lane, number),
                None if own.unwritten.contains(lane) => values.unwritten.insert(lane),
                _ => {}
            }
        }
        self.wrong.extend(other.wrong.iter());
        Ok(Self { values: Arc::new(values), wrong: self.wrong })
    }
}
