//! One buffer of a variant after its run, and what it was checked by.

use std::sync::Arc;

use crate::data::{Array, Type, Wanted};
use crate::lang::View;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Check {
    #[default]
    Unchecked,
    Expect,
    /// It was held against the same buffer of its variant's baseline.
    Baseline,
    /// It belongs to a baseline, and another variant's buffer was held against it.
    Reference,
}

#[derive(Clone, Debug)]
pub struct BufferResult {
    /// Its final name.
    pub name: String,
    pub ty: Type,
    pub shape: Vec<usize>,
    /// What the name held before the run; `None` for an output.
    pub before: Option<Arc<Array>>,
    /// `None` if the result was let go to save memory.
    pub after: Option<Arc<Array>>,
    /// The result of the run that this one is compared with.
    pub previous: Option<Arc<Array>>,
    pub is_written: bool,
    /// Whether its kernels are meant to write it, even if they did not.
    pub is_target: bool,
    pub is_scratch: bool,
    pub view: Option<View>,
    pub check: Check,
    /// Whether zeros or the untouched input would pass that check too.
    pub is_check_weak: bool,
    /// `None` if no check wants single values of it, and for a large buffer that meets its `expect`.
    pub wanted: Option<Arc<Wanted>>,
    /// What later launches gave instead of `after`. They are kept until a baseline has judged them.
    pub other_launches: Vec<Arc<Array>>,
}

impl BufferResult {
    pub fn lanes(&self) -> usize {
        self.shape.iter().product::<usize>() * self.ty.lanes()
    }

    pub fn is_output(&self) -> bool {
        self.is_written && !self.is_scratch
    }
}
