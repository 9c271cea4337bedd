//! Who has done something in a replay, and how far a replay can be trusted.

use crate::diagnostic::Location;

/// One launch of a variant, whose setup counts too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchInfo {
    /// Counts from 0, and is shown counted from 1.
    pub position: usize,
    /// How many launches the variant has.
    pub of: usize,
    pub kernel: String,
    pub is_setup: bool,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
}

impl LaunchInfo {
    /// How many there are in each dimension.
    pub fn groups(&self) -> Vec<usize> {
        self.global.iter().zip(&self.local).map(|(global, &local)| global.div_ceil(local)).collect()
    }
}

/// A work-item. Each id has as many numbers as its launch has dimensions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    pub global_id: Vec<usize>,
    pub local_id: Vec<usize>,
    pub group_id: Vec<usize>,
}

/// Why a replay may not show what the run did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The results change from one launch to the next.
    Unstable,
    /// The checker has found a race, or two replays have differed.
    Race,
    /// The events behind the answer show a race themselves.
    Conflict(Box<Conflict>),
    /// The kernel uses what this atomic returns, which depends on the order of the work-items.
    AtomicOrder(Location),
    /// The run crashed or went outside a buffer, and the replay holds such accesses back.
    Guarded,
}

/// Two accesses that nothing puts in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The label of their cell.
    pub cell: String,
    pub parties: [Party; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    pub by: Item,
    pub at: Location,
    pub writes: bool,
}
