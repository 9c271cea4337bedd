//! A place in a timeline that can be found in another: after a save, or in another group.

use std::sync::Arc;

use similar::{Algorithm, DiffTag};

use super::Timeline;

#[derive(Clone, Debug)]
pub struct Bookmark {
    /// The function and the line's text of each statement. Numbers would not survive an edit above.
    outline: Vec<(Arc<str>, String)>,
    statement: usize,
    rounds: Vec<u32>,
    visit: usize,
}

impl Timeline {
    fn outline(&self) -> Vec<(Arc<str>, String)> {
        self.statements.iter().map(|own| (own.function.clone(), own.at.text.trim().to_owned())).collect()
    }

    pub fn bookmark(&self, step: usize) -> Bookmark {
        Bookmark {
            outline: self.outline(),
            statement: self.point(step).statement,
            rounds: self.rounds(step).to_vec(),
            visit: self.visit(step).0,
        }
    }

    /// The same statement in the same rounds, or what comes nearest to that.
    pub fn find(&self, bookmark: &Bookmark) -> usize {
        let changes = similar::capture_diff_slices(Algorithm::Myers, &bookmark.outline, &self.outline());
        let mut changes = changes.iter().map(|change| change.as_tag_tuple());
        let statement = match changes.find(|(_, old, _)| old.contains(&bookmark.statement)) {
            Some((DiffTag::Delete, _, new)) => new.start,
            Some((_, old, new)) => (new.start + bookmark.statement - old.start).min(new.end - 1),
            None => 0,
        };
        let (earlier, later) = self.statements.split_at(statement.min(self.statements.len()));
        let Some(run) = later.iter().chain(earlier.iter().rev()).find(|own| !own.steps.is_empty()) else {
            return 0;
        };
        let same_visit = run.steps[bookmark.visit.min(run.steps.len() - 1)] as usize;
        let mut steps = std::iter::once(same_visit).chain(run.steps.iter().map(|&step| step as usize));
        steps.find(|&step| self.rounds(step) == bookmark.rounds).unwrap_or(same_visit)
    }
}
