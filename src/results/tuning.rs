//! What a tune has found so far.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::VariantId;
use crate::variants::VariantKey;

/// What has become of a point. The words are those of the journal and the JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// It was verified and timed.
    Right,
    /// It was far slower than the best, and so was not judged.
    CutShort,
    Wrong,
    /// Its results are right, but the checker has found a fault in it.
    Faulty,
    OverBudget,
    BuildError,
    Crash,
    Timeout,
    /// Such as for a group that is too large for the device.
    CannotRun,
}

/// The points of one fate.
#[derive(Clone, Debug, PartialEq)]
pub struct FateCount {
    pub count: usize,
    /// The name of the first of them, and why it was passed over.
    pub example: Option<(String, String)>,
}

/// A point with its time in the search, which is too brief to rest a verdict on.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedPoint {
    pub key: VariantKey,
    pub ns: f64,
}

/// What has ended a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchEnd {
    Points,
    Time,
    /// No untried point was left.
    Space,
}

#[derive(Clone, Debug, Default)]
pub struct Tuning {
    /// The points that `where` allows.
    pub space: u64,
    /// Otherwise that is an estimate.
    pub is_space_exact: bool,
    pub most_points: Option<usize>,
    pub most_time: Option<Duration>,
    pub elapsed: Duration,
    /// Distinct points, with those that the journal had.
    pub tried: usize,
    pub resumed: usize,
    pub fates: BTreeMap<Fate, FateCount>,
    /// The file's own setting, or what stands in for one that does not pass.
    /// In the confirmation it is the outcome's first variant.
    pub baseline: Option<TimedPoint>,
    pub is_baseline_own: bool,
    /// The fastest right point of the search.
    pub leader: Option<TimedPoint>,
    /// `None` while the search goes on, and if it was cancelled.
    pub end: Option<SearchEnd>,
    /// `None` until the confirmation has ended.
    pub winner: Option<VariantId>,
    /// Whether the checker has run the winner, and found nothing.
    pub is_winner_checked: bool,
    /// The other finalists that the winner is not surely faster than.
    pub tied: Vec<VariantId>,
    /// Each swept name with its share of the differences in time, by the search's model. The largest comes first.
    pub importance: Vec<(String, f64)>,
}
