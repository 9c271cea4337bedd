//! Where a run gets its variants from.
//!
//! To add a source, write a file with a [`Proposer`] and a [`StartProposer`] function, and list that
//! function in [`super::PROPOSERS`], before the sweep. A flag that asks for it is a field of [`Selection`].

use super::{Space, Spec};
use crate::diagnostic::{Diagnostic, Result};

/// What there is to choose from, and what the user has asked for.
pub struct Selection<'a> {
    /// Those of all workloads, in their order.
    pub spaces: &'a [Space],
    /// The names from `-k`; none stand for all.
    pub only: &'a [String],
}

/// How a variant has fared.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "a sweep runs every point, however the others fared")]
pub struct Score<'a> {
    pub spec: &'a Spec,
    /// It ran, and met its checks.
    pub has_passed: bool,
    pub median_ns: Option<f64>,
}

pub trait Proposer {
    /// The next batch, which is verified and timed before another is asked for. `scores` are those of
    /// all variants so far.
    ///
    /// The run puts the batch in order, and passes over what has already run or what `-k` leaves
    /// out. It ends with the first batch that brings nothing new. A variant finds its counterpart
    /// only in its own batch or in those before.
    fn propose(&mut self, scores: &[Score]) -> Result<Vec<Spec>>;

    /// Whether to ask for another batch.
    fn has_more(&self) -> bool;

    /// What it has to say of the directives, after its first batch.
    fn warnings(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

/// Gives `None` if the user has not asked for what this source offers.
pub type StartProposer = fn(&Selection) -> Option<Box<dyn Proposer>>;
