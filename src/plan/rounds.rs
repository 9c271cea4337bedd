//! The rounds of a pass's loops, numbered through in the order that they end.

use super::Pass;
use crate::device::protocol::{Repeat, Step, Swaps};

/// Where a pass stands when a round has ended.
#[derive(Clone, Debug)]
pub struct RoundEnd {
    /// How many launches and transfers have been made.
    pub commands: usize,
    pub swaps: Swaps,
    /// Which of the outermost loops it is in, from 1.
    pub repeat: usize,
    /// For each loop around it, from the outermost: its round from 1, and its count.
    pub within: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub struct Rounds {
    /// Round 0 is where the first loop begins. The last is the end of the pass, which is no round of
    /// its own if more steps follow the loops.
    pub ends: Vec<RoundEnd>,
    /// The number of the last true round.
    pub count: usize,
    /// The outermost loops.
    pub repeats: usize,
}

impl Rounds {
    pub fn exist_in(pass: &Pass) -> bool {
        pass.plain_steps().iter().any(|step| matches!(step, Step::Repeat(repeat) if repeat.count() > 0))
    }

    pub fn of(pass: &Pass) -> Self {
        let swaps = Swaps::none(pass.buffers.len());
        let now = RoundEnd { commands: 0, swaps, repeat: 0, within: Vec::new() };
        let mut walk = Walk { now, ends: Vec::new() };
        walk.steps(pass.plain_steps());
        let Walk { now, mut ends } = walk;
        let (count, repeats) = (ends.len().saturating_sub(1), now.repeat);
        if !matches!(pass.plain_steps().last(), Some(Step::Repeat(repeat)) if repeat.count() > 0) {
            ends.push(now);
        }
        Self { ends, count, repeats }
    }

    pub fn last(&self) -> usize {
        self.ends.len() - 1
    }
}

struct Walk {
    now: RoundEnd,
    ends: Vec<RoundEnd>,
}

impl Walk {
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Swap(pair) => self.now.swaps.swap(*pair),
                Step::Repeat(repeat) => self.repeat(repeat),
                _ => self.now.commands += 1,
            }
        }
    }

    fn repeat(&mut self, repeat: &Repeat) {
        if self.ends.is_empty() {
            self.ends.push(self.now.clone());
        }
        self.now.repeat += usize::from(self.now.within.is_empty());
        for (round, body) in repeat.rounds().enumerate() {
            self.now.within.push((round + 1, repeat.count()));
            let earlier = self.ends.len();
            self.steps(body);
            match self.ends[earlier..].last_mut() {
                // With no command since an inner loop's last round, the two end as one.
                Some(inner) if inner.commands == self.now.commands => inner.swaps = self.now.swaps.clone(),
                _ => self.ends.push(self.now.clone()),
            }
            self.now.within.pop();
        }
    }
}
