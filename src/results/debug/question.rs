//! What the debugger can be asked.

use std::ops::Range;

use super::Value;
use crate::source::syntax::VariableId;

/// Why does some memory hold what it does?
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// At the end of the run.
    Element(Element),
    /// When one of the reads of an earlier answer about the same variant was made.
    Read(Lead),
}

/// An element of a buffer, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// Its final name.
    pub buffer: String,
    /// Counted through the whole buffer. They lie in one element.
    pub lanes: Range<usize>,
}

/// What it takes to find a read again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lead {
    pub launch: usize,
    pub group: u64,
    pub item: usize,
    /// How many reads of the same bytes the work-item had made before.
    pub repeat: usize,
    pub array: ArrayId,
    pub bytes: Range<i64>,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ArrayId {
    /// A position among a replay's buffers. An image is one too.
    Buffer(usize),
    /// A variable in any address space, or a kernel's parameter that points to local memory.
    Variable(VariableId),
}

/// The work-group to step through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// A position among the launches. `None` is the first timed one that can reach `line`.
    pub launch: Option<usize>,
    pub line: Option<Line>,
    /// Missing numbers are 0.
    pub group: Vec<usize>,
    /// In OpenCL C. Another list costs a build.
    pub expressions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The end of a file's name. `None` is the main file.
    pub file: Option<String>,
    pub number: usize,
}

/// The values of some expressions just before a line runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Print {
    pub line: Line,
    /// None stands for all the variables in scope.
    pub expressions: Vec<String>,
    /// As in a [`Focus`].
    pub launch: Option<usize>,
    pub group: Vec<usize>,
}

/// What `clplay debug` asks of each variant. With neither question, it asks why the first wrong value is there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Queries {
    /// An element, as the user has written it.
    pub why: Option<String>,
    /// The reads to follow one after another, each by its position among those of the last write.
    pub follow: Vec<usize>,
    pub print: Option<Print>,
}
