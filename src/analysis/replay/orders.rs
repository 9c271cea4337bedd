//! What one replay is to run, and what it is to tell of.

use std::ops::Range;

use super::event::Place;

#[derive(Clone, Debug, Default)]
pub struct Orders {
    /// The launches after this one are left out. `None` runs them all.
    pub last_launch: Option<usize>,
    /// Whether the last launch runs only the groups that have recorded work-items. That is far quicker, and
    /// gives the same events unless groups depend on each other, as through an atomic's result.
    pub runs_recorded_groups_only: bool,
    /// Every write that touches one of these leaves an event, whichever work-item makes it.
    /// So does what an atomic has found there.
    /// Each store is held against each watch, so a few dozen are the most that is quick.
    pub watches: Vec<Watch>,
    /// The first launch that a watch on any launch is for.
    pub watches_from: usize,
    pub kept: Kept,
    pub recorded: Vec<Items>,
    pub detail: Detail,
    /// Whether to check the bounds of every work-item's accesses. Those of recorded ones always are.
    /// It is several times slower, and is for a kernel that is not known to stay within its buffers.
    pub guards_all: bool,
    /// Whether to read the buffers back.
    pub keeps_outputs: bool,
}

/// Some bytes whose accesses leave events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watch {
    pub place: Place,
    /// `None` stands for any.
    pub launch: Option<usize>,
    pub group: Option<u64>,
}

/// Which of the watches' events to log, where they are very many. All but the first take a second run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kept {
    #[default]
    First,
    Last,
    /// As far as the largest log holds them.
    All,
}

/// Some work-items of one group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Items {
    pub launch: usize,
    pub group: u64,
    pub items: Range<usize>,
}

/// Which sites leave an event when a recorded work-item passes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Accesses,
    /// And the accesses that are held back.
    Probes,
    Everything,
}
