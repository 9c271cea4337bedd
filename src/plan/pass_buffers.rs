//! The buffers of a pass, gathered as its steps name them, and which name stands for which after the swaps.

use super::Buffer;
use super::buffers::Draft;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::text::human;

pub struct PassBuffers<'a> {
    /// Those of both passes.
    pub drafts: &'a mut Vec<Draft>,
    pub all: Vec<Buffer>,
    /// For the name of each, the buffer that it stands for after the swaps so far.
    swapped: Vec<usize>,
    pairs: Vec<[usize; 2]>,
    /// Whether some swap is made a number of times that only the run will tell.
    has_open_swap: bool,
}

impl<'a> PassBuffers<'a> {
    pub fn new(drafts: &'a mut Vec<Draft>) -> Self {
        Self { drafts, all: Vec::new(), swapped: Vec::new(), pairs: Vec::new(), has_open_swap: false }
    }

    pub fn draft(&self, name: &str) -> Option<&Buffer> {
        self.drafts.iter().map(|draft| &draft.buffer).find(|buffer| buffer.name == name)
    }

    /// The buffer that has this name after the swaps so far.
    pub fn holder_of(&self, name: &str) -> Option<&Buffer> {
        let named = self.all.iter().position(|buffer| buffer.name == name);
        named.map(|named| self.actual(named)).or_else(|| self.draft(name))
    }

    /// That of the buffer which starts with this name.
    pub fn position(&mut self, name: &str, at: Option<&Location>) -> Result<usize> {
        if let Some(known) = self.all.iter().position(|buffer| buffer.name == name) {
            return Ok(known);
        }
        let Some(buffer) = self.draft(name) else {
            let error = Diagnostic::input(format!("no step of this variant uses `{name}`")).at(at);
            return Err(error.suggest(name, self.drafts.iter().map(|draft| draft.buffer.name.as_str())));
        };
        self.all.push(buffer.clone());
        self.swapped.push(self.all.len() - 1);
        Ok(self.all.len() - 1)
    }

    /// The same for a step that is no launch, and so has no part in the rules for `arg` lines between steps.
    pub fn position_of_only(&mut self, name: &str, at: &Location) -> Result<usize> {
        if self.draft(&format!("{name}#1")).is_some() {
            let error =
                at.error(format!("`{name}` starts afresh between the steps, so this could mean either"));
            return Err(error.hint(format!("state `arg {name}` once, and reset it with `fill {name} = 0`")));
        }
        self.position(name, Some(at))
    }

    /// The buffer that now has the name which `named` started with.
    pub fn actual(&self, named: usize) -> &Buffer {
        &self.all[self.swapped[named]]
    }

    pub fn actual_mut(&mut self, named: usize) -> &mut Buffer {
        &mut self.all[self.swapped[named]]
    }

    /// `is_open` says that it stands in a loop whose rounds only the run will tell.
    pub fn swap(&mut self, [a, b]: &[Location; 2], is_open: bool) -> Result<[usize; 2]> {
        let pair = [self.position(a.spelling(), Some(a))?, self.position(b.spelling(), Some(b))?];
        let [first, second] = pair.map(|named| self.actual(named));
        if first.ty != second.ty {
            let error =
                a.error(format!("a buffer of {} cannot be swapped with one of {}", first.ty, second.ty));
            return Err(error.hint("give both the same type"));
        }
        if is_open && first.shape != second.shape {
            let [first, second] = [first, second].map(|buffer| human::extent(&buffer.shape));
            let message = format!("this loop cannot swap a buffer of {first} elements with one of {second}");
            return Err(a
                .error(message)
                .hint("give both the same size, as either may end up with either name"));
        }
        self.swapped.swap(pair[0], pair[1]);
        self.has_open_swap |= is_open;
        if !self.pairs.contains(&pair) {
            self.pairs.push(pair);
        }
        Ok(pair)
    }

    /// Each gets its final name.
    pub fn finish(mut self) -> Vec<Buffer> {
        for (named, &actual) in self.swapped.iter().enumerate() {
            self.all[actual].final_name = self.all[named].name.clone();
        }
        // Any buffer of a chain of swaps may then be given to any step that names one of them.
        if self.has_open_swap {
            // Each turn carries what is known at least one link further.
            for _ in 0..self.pairs.len() {
                self.pairs.iter().for_each(|&pair| share_usage(&mut self.all, pair));
            }
        }
        self.all
    }
}

fn share_usage(all: &mut [Buffer], [a, b]: [usize; 2]) {
    let (usage, may_change) = (all[a].usage.merge(all[b].usage), all[a].may_change || all[b].may_change);
    for at in [a, b] {
        (all[at].usage, all[at].may_change) = (usage, may_change);
    }
}
