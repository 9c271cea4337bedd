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
