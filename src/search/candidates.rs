//! Finds allowed points for the model to rate: anywhere in a grid, and close to a given one.

use fastrand::Rng;

use super::allowed::Allowed;
use super::values::Values;

/// The changes that may be tried to mend the rules that a point breaks.
const MOST_REPAIRS: usize = 12;
/// Where allowed points are rare, a call makes do with those that so many tests of rules have found.
const MOST_TESTS: usize = 2000;

pub struct Candidates<'a> {
    pub allowed: &'a Allowed,
    pub axes: &'a [Values],
}

impl Candidates<'_> {
    /// Up to `count`. Every other one has round sizes on its long axes.
    pub fn anywhere(&self, count: usize, random: &mut Rng) -> Vec<Vec<usize>> {
        let is_affordable = self.allowed.grid.budget(MOST_TESTS);
        let draw = |number: usize| {
            let drawn = self.allowed.draw(random);
            if !number.is_multiple_of(2) {
                return drawn;
            }
            let mut picks = drawn
                .unwrap_or_else(|| self.axes.iter().map(|values| random.usize(..values.len())).collect());
            for (pick, values) in picks.iter_mut().zip(self.axes) {
                *pick = values.round_pick(random).unwrap_or(*pick);
            }
            self.repaired(picks, None, random)
        };
        (0..count).take_while(|_| is_affordable()).filter_map(draw).collect()
    }

    /// Each has another value on one axis, and on more only where a rule demands it.
    pub fn near(&self, picks: &[usize], random: &mut Rng) -> Vec<Vec<usize>> {
        let mut moves = Vec::new();
        for (axis, values) in self.axes.iter().enumerate() {
            moves.extend(values.moves(picks[axis], random).into_iter().map(|pick| (axis, pick)));
        }
        random.shuffle(&mut moves);
        let is_affordable = self.allowed.grid.budget(MOST_TESTS);
        let make = |(axis, pick)| {
            let mut moved = picks.to_vec();
            moved[axis] = pick;
            self.repaired(moved, Some(axis), random)
        };
        moves.into_iter().take_while(|_| is_affordable()).filter_map(make).collect()
    }

    /// Changes one axis of a broken rule at a time, but never the `kept` one.
    fn repaired(&self, mut picks: Vec<usize>, kept: Option<usize>, random: &mut Rng) -> Option<Vec<usize>> {
        let grid = &self.allowed.grid;
        for _ in 0..MOST_REPAIRS {
            let Some(broken) = grid.rules.iter().find(|rule| !grid.holds(rule, &picks)) else {
                return Some(picks);
            };
            let others: Vec<usize> = broken.axes.iter().copied().filter(|&axis| Some(axis) != kept).collect();
            let axis = random.choice(others)?;
            let before = picks[axis];
            let mending = self.axes[axis].moves(before, random).into_iter().find(|&pick| {
                picks[axis] = pick;
                grid.holds(broken, &picks)
            });
            picks[axis] = mending.unwrap_or(before);
        }
        None
    }
}
