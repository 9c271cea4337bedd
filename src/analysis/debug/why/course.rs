//! Where a work-item is at each of its events: in which calls, and in which round of each loop.

use crate::analysis::debug::outline::Outline;
use crate::analysis::replay::{Event, Replay, Site};

/// A statement that is running.
#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    /// A position among the outline's stops.
    pub stop: usize,
    /// For each of the stop's loops.
    pub rounds: Vec<usize>,
}

pub struct Course<'a> {
    replay: &'a Replay,
    outline: &'a Outline<'a>,
    /// The kernel's comes first.
    pub frames: Vec<Frame>,
    has_entered: bool,
}

impl<'a> Course<'a> {
    pub fn new(replay: &'a Replay, outline: &'a Outline<'a>) -> Self {
        Self { replay, outline, frames: Vec::new(), has_entered: false }
    }

    pub fn pass(&mut self, event: &Event) {
        let (tree, stops) = (self.outline.tree, &self.outline.stops);
        let token = match &self.replay.sites[event.site] {
            Site::Enter(function) => {
                let name = tree.functions[*function].name.text;
                let calls = |own: &Frame| stops[own.stop].calls.iter().any(|&id| tree.token(id).text == name);
                self.frames.truncate(self.frames.iter().rposition(calls).map_or(0, |caller| caller + 1));
                self.has_entered = true;
                return;
            }
            Site::Stop(id) | Site::Test(id) => tree.statement(*id).tokens.start,
            Site::Access(access) => tree.expr(access.expr).token,
            _ => return,
        };
        // A return leaves no event, but the next one lies in a caller.
        let is_around =
            |own: &Frame| tree.functions[stops[own.stop].function].tokens.contains(&(token as usize));
        let depth = self.frames.iter().rposition(is_around);
        self.frames.truncate(depth.map_or(usize::MAX, |depth| depth + 1));
        let Site::Stop(id) = self.replay.sites[event.site] else { return };
        let Some(stop) = self.outline.position(id) else { return };
        let mut rounds = vec![0; stops[stop].loops.len()];
        let is_first = std::mem::take(&mut self.has_entered) && depth.is_none();
        if let Some(last) = self.frames.pop_if(|_| !is_first) {
            for (at, (own, _)) in
                stops[stop].loops.iter().zip(&stops[last.stop].loops).take_while(|(a, b)| a == b).enumerate()
            {
                rounds[at] = last.rounds[at] + usize::from(*own == stop);
            }
        }
        self.frames.push(Frame { stop, rounds });
    }
}
