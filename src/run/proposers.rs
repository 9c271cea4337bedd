//! Asks the sources of variants in turn.

use std::collections::VecDeque;

use super::RunContext;
use crate::diagnostic::Result;
use crate::variants::{Proposer, Score, Selection, Space, Spec};

/// Those that have more to offer.
pub struct Proposers(VecDeque<Box<dyn Proposer>>);

impl Proposers {
    pub fn start(context: &RunContext, spaces: &[Space]) -> Self {
        let selection = Selection { spaces, only: &context.options.only };
        Self(context.proposers.iter().filter_map(|start| start(&selection)).collect())
    }

    pub fn has_more(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn next_batch(&mut self, scores: &[Score]) -> Result<Vec<Spec>> {
        let Some(proposer) = self.0.front_mut() else { return Ok(Vec::new()) };
        let specs = proposer.propose(scores)?;
        if specs.is_empty() || !proposer.has_more() {
            self.0.pop_front();
        }
        Ok(specs)
    }
}
