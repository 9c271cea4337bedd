//! The contents of a local array over a timeline.

use std::sync::Arc;

use super::Value;
use crate::data::{Layout, Type};

#[derive(Clone, Debug)]
pub struct LocalArray {
    pub name: Arc<str>,
    /// That of an element.
    pub ty: Type,
    pub layout: Layout,
    /// The outermost first. It is empty for a variable that is no array.
    pub shape: Vec<usize>,
    /// For each lane, its bits in order, each with the first step that sees them. Those past the start of a very long store are not known.
    pub changes: Vec<Vec<(u32, Option<u64>)>>,
}

/// What a step does to an element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub is_read: bool,
    pub is_written: bool,
}

impl LocalArray {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// An element just before the step runs. It is unset until all its lanes have been written.
    pub fn value(&self, step: usize, index: usize) -> Value {
        let (lanes, mut bytes) = (self.layout.lanes(), vec![0; self.layout.stride]);
        for (lane, changes) in self.changes[index * lanes..][..lanes].iter().enumerate() {
            let seen = changes.partition_point(|&(from, _)| from as usize <= step);
            let Some(last) = seen.checked_sub(1) else { return Value::Unset };
            let Some(bits) = changes[last].1 else { return Value::Unknown };
            let own = &mut bytes[self.layout.bytes_of(lane)];
            own.copy_from_slice(&bits.to_le_bytes()[..own.len()]);
        }
        Value::Data { ty: self.ty.clone(), bytes }
    }
}
