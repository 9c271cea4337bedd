//! Sorts the variants of one device into groups that share a program, in the order to run them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::evaluation::Evaluation;
use super::pool::Pool;
use crate::build::{Bundle, Flags, Program};

/// Only the main worker runs variants with more bytes than this, and only in their own order, so
/// that the memory in use stays that of one.
pub const LARGE_BYTES: usize = 64 << 20;
/// A larger bundle would gain little, and keep its first results waiting.
const BUNDLE_SIZE: usize = 16;

/// Each program with the index of its subject.
pub type Programs = Vec<(usize, Arc<Program>)>;

pub struct Group {
    pub program: Arc<Program>,
    pub members: Vec<usize>,
    /// The bundle that its program is in, and whether some lane has tried to build that.
    pub bundle: Option<Arc<(Arc<Bundle>, OnceLock<()>)>>,
}

impl Evaluation<'_> {
    pub fn groups(&self, pool: &Pool, programs: &mut Programs) -> Vec<Group> {
        let mut known: HashMap<(usize, Flags), Arc<Program>> = programs
            .iter()
            .map(|(subject, program)| ((*subject, program.flags.clone()), program.clone()))
            .collect();
        let mut waiting = Vec::new();
        for (at, entrant) in
            self.entrants.iter().enumerate().filter(|(at, _)| std::ptr::eq(self.pool_of(*at), pool))
        {
            let flags = &entrant.sketch.flags;
            let program = known.entry((entrant.subject, flags.clone())).or_insert_with(|| {
                let code = self.subjects[entrant.subject].0.code.clone();
                let program = Arc::new(Program::new(code, flags.clone(), pool.entry.info.clone()));
                programs.push((entrant.subject, program.clone()));
                program
            });
            waiting.push((at, program.clone()));
        }

        let mut old_plans = self.earlier.values().filter_map(|(_, old)| old.plan.as_ref());
        if !self.earlier.is_empty() && old_plans.all(|old| old.timed.size() <= LARGE_BYTES) {
            let is_focused = |at: usize| self.settings.focus.as_ref() == Some(&self.entrants[at].sketch.name);
            waiting.sort_by_cached_key(|(at, program)| (!self.is_edited(*at, program), !is_focused(*at)));
        }

        let (mut groups, mut positions) = (Vec::new(), HashMap::new());
        for (at, program) in waiting {
            let position = *positions.entry(Arc::as_ptr(&program)).or_insert(groups.len());
            if position == groups.len() {
                groups.push(Group { program, members: Vec::new(), bundle: None });
            }
            groups[position].members.push(at);
        }
        self.bundle(&mut groups);
        groups
    }

    fn is_edited(&self, at: usize, program: &Program) -> bool {
        let sketch = &self.entrants[at].sketch;
        let Some(old) = self.earlier.get(&sketch.name).and_then(|(_, old)| old.plan.as_ref()) else {
            return false;
        };
        sketch
            .kernels
            .iter()
            .any(|kernel| old.program.outline.fingerprint(kernel) != program.outline.fingerprint(kernel))
    }

    /// The first program is built alone, so that the first result comes no later than it must.
    fn bundle(&self, groups: &mut [Group]) {
        let mut unbuilt: Vec<&mut Group> =
            groups.iter_mut().skip(1).filter(|group| !self.builds.knows(&group.program)).collect();
        let alike = unbuilt.chunk_by_mut(|a, b| {
            Bundle::admits(&a.program, &a.program) && Bundle::admits(&a.program, &b.program)
        });
        for chunk in alike.flat_map(|run| run.chunks_mut(BUNDLE_SIZE)).filter(|chunk| chunk.len() > 1) {
            let bundle = Bundle { members: chunk.iter().map(|group| group.program.clone()).collect() };
            let shared = Arc::new((Arc::new(bundle), OnceLock::new()));
            chunk.iter_mut().for_each(|group| group.bundle = Some(shared.clone()));
        }
    }
}
