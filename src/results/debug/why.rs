//! Where a value has come from.

use std::sync::Arc;

use super::{Doubt, Item, LaunchInfo, Lead, Value};
use crate::diagnostic::Location;

#[derive(Clone, Debug)]
pub struct Why {
    pub cell: Cell,
    /// What the run left there, or what the read gave.
    pub value: Value,
    /// The `copy` steps that have brought the value there, the last first. The rest is about the cell that it came from.
    pub copies: Vec<Copied>,
    /// In order, so the last one is the answer.
    pub writes: Vec<Write>,
    /// How many came before those listed, and how many after them.
    pub earlier_writes: u64,
    pub later_writes: u64,
    /// What the cell held before any write.
    pub start: Start,
    /// Why nothing has written it, if something could have.
    pub absence: Option<Absence>,
    /// For a read of unwritten memory, the write of the same launch that came too late. It lists no reads.
    pub too_late: Option<Write>,
    /// What the replay has left there, if that is not `value`.
    pub replayed: Option<Value>,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug)]
pub struct Copied {
    pub at: Location,
    pub from: Cell,
}

/// Some bytes of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// A buffer has the name that the directives give it at that launch.
    pub array: Arc<str>,
    /// Flat, in elements. `None` for a pixel between others.
    pub index: Option<i64>,
    /// `out[17]`, `tile[3, 4]`, `p[2].pos.x`, or `in[8:12]` for several elements.
    pub label: String,
    pub is_local: bool,
}

#[derive(Clone, Debug)]
pub struct Write {
    pub at: Location,
    pub launch: Arc<LaunchInfo>,
    pub by: Item,
    /// How often the work-item had made this store before, to any cell.
    pub visit: usize,
    /// As much of the cell in question as it has written.
    pub cell: Cell,
    pub value: Value,
    pub is_atomic: bool,
    /// Those of global, constant and local memory that the work-item had made before, in order.
    pub reads: Vec<Read>,
    /// How many came before those listed.
    pub earlier_reads: usize,
    /// Whether reads after those listed are missing, as the replay could not keep or repeat them.
    pub lacks_reads: bool,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub at: Location,
    pub cell: Cell,
    pub value: Value,
    /// For [`super::Question::Read`]. `None` if it was out of bounds, or its place is not known.
    pub lead: Option<Lead>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// An output, or local memory.
    Unwritten,
    /// An input's initializer, or that of a variable outside the kernels. A guessed one has no place.
    Initializer { text: Option<String>, at: Option<Location>, value: Value },
    /// A `fill`, or a `copy` before the writes.
    Step { at: Location, value: Value },
}

impl Start {
    pub fn at(&self) -> Option<&Location> {
        match self {
            Self::Unwritten => None,
            Self::Initializer { at, .. } => at.as_ref(),
            Self::Step { at, .. } => Some(at),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Absence {
    /// No kernel that is given the array has a store to it.
    NoStore,
    /// It has changed all the same, as through a pipe or an enqueued block.
    Unseen,
    /// Of an element that has writes, the lanes with these labels have none.
    Partly(Vec<String>),
    /// The stores around it follow no rule of the ids, so there is no likely writer.
    NoRule,
    /// No store that was made leads to it, and it is not known where the others would.
    SeveralStores,
    /// The likely writer's global id lies outside the range.
    NoSuchItem { launch: Arc<LaunchInfo>, global_id: Vec<i64> },
    /// The likely writer has run.
    Missed {
        launch: Arc<LaunchInfo>,
        by: Item,
        /// The store that it would have made.
        store: Location,
        /// What turned it away.
        test: Option<Box<Test>>,
        /// The first few cells of the array that it wrote instead. They list no reads.
        elsewhere: Vec<Write>,
    },
}

impl Absence {
    /// The test that has turned the likely writer away, the way out that it took, and the store that it missed.
    pub fn places(&self) -> Vec<&Location> {
        let Self::Missed { store, test, .. } = self else { return Vec::new() };
        let exit = test.iter().flat_map(|test| &test.exit).map(|(_, at)| at);
        let mut places: Vec<_> = test.iter().map(|test| &test.at).chain(exit).chain([store]).collect();
        places.dedup_by(|a, b| a.is_on_line_of(b));
        places
    }
}

#[derive(Clone, Debug)]
pub struct Test {
    pub at: Location,
    /// With its macros expanded.
    pub text: String,
    /// `None` for a `switch`.
    pub holds: Option<bool>,
    /// The variables in it, and the cells that it has read.
    pub values: Vec<(String, Value)>,
    /// The jump that it led to, if the store is not itself under the test.
    pub exit: Option<(Exit, Location)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Return,
    Break,
    Continue,
    Goto,
}

impl Exit {
    pub fn word(self) -> &'static str {
        match self {
            Self::Return => "return",
            Self::Break => "break",
            Self::Continue => "continue",
            Self::Goto => "goto",
        }
    }
}
