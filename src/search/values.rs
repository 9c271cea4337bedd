//! What is known of one axis's values, without listing them if they are many.

use fastrand::Rng;

use super::grid::Axis;

/// Of a longer axis, an even sample is looked at.
const MOST_SEEN: usize = 2048;
/// On a longer axis, a search tries only so many other values at once.
const MOST_MOVES: usize = 32;

pub struct Values {
    axis: Axis,
    /// One for each pick, unless the axis is too long.
    listed: Vec<Option<f64>>,
    /// The distinct numbers that have been seen, in order, each with its first pick.
    sorted: Vec<(f64, usize)>,
    /// The picks of sizes such as 6, 64 or 160, which chance would seldom hit on a long axis.
    round: Vec<usize>,
}

impl Values {
    pub fn new(axis: &Axis) -> Self {
        let seen = axis.len.min(MOST_SEEN);
        let picks =
            (0..seen).map(|at| (at as u128 * (axis.len as u128 - 1) / (seen as u128 - 1).max(1)) as usize);
        let numbers: Vec<_> = picks.clone().map(|pick| axis.number(pick)).collect();
        let mut sorted: Vec<_> =
            numbers.iter().zip(picks).filter_map(|(&number, pick)| Some((number?, pick))).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        sorted.dedup_by_key(|(number, _)| *number);
        let listed = if seen == axis.len { numbers } else { Vec::new() };
        let mut values = Self { axis: axis.clone(), listed, sorted, round: Vec::new() };
        if values.are_sizes() && axis.len > MOST_MOVES {
            let sizes = (0..40).flat_map(|shift| [1u64, 3, 5, 7].map(|odd| (odd << shift) as f64));
            let found = sizes.map(|size| (size, values.pick_at(values.rank(size))));
            values.round =
                found.filter(|&(size, pick)| values.number(pick) == size).map(|(_, pick)| pick).collect();
        }
        values
    }

    pub fn len(&self) -> usize {
        self.axis.len
    }

    /// Whether they have an order that says more than which of them is which.
    pub fn are_ordered(&self) -> bool {
        self.sorted.len() > 2
    }

    pub fn are_sizes(&self) -> bool {
        self.sorted.len() > 1 && self.numbers().all(|number| number >= 1.0 && number.fract() == 0.0)
    }

    /// Those that have been seen, in order.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.sorted.iter().map(|(number, _)| *number)
    }

    pub fn least(&self) -> f64 {
        self.sorted.first().map_or(0.0, |(number, _)| *number)
    }

    pub fn greatest(&self) -> f64 {
        self.sorted.last().map_or(0.0, |(number, _)| *number)
    }

    /// A word counts as the least number.
    pub fn number(&self, pick: usize) -> f64 {
        self.listed.get(pick).copied().unwrap_or_else(|| self.axis.number(pick)).unwrap_or(self.least())
    }

    /// Where a number stands among two or more, from 0 to 1.
    pub fn rank(&self, number: f64) -> f64 {
        let last = self.sorted.len() - 1;
        let below = self.sorted.partition_point(|(own, _)| *own < number).clamp(1, last) - 1;
        let (low, high) = (self.sorted[below].0, self.sorted[below + 1].0);
        (below as f64 + ((number - low) / (high - low)).clamp(0.0, 1.0)) / last as f64
    }

    fn pick_at(&self, rank: f64) -> usize {
        let last = self.sorted.len() - 1;
        let place = rank.clamp(0.0, 1.0) * last as f64;
        if !self.listed.is_empty() {
            return self.sorted[place.round() as usize].1;
        }
        let below = (place as usize).min(last - 1);
        let (low, high) = (self.sorted[below].1 as f64, self.sorted[below + 1].1 as f64);
        (low + (place - below as f64) * (high - low)).round() as usize
    }

    pub fn round_pick(&self, random: &mut Rng) -> Option<usize> {
        random.choice(&self.round).copied()
    }

    /// Picks to try instead of one, in a random order. On a long axis, near and far are equally common.
    pub fn moves(&self, from: usize, random: &mut Rng) -> Vec<usize> {
        let len = self.len();
        let mut picks: Vec<usize> = if len > MOST_MOVES && self.are_ordered() {
            let rank = self.rank(self.number(from));
            let jump = |random: &mut Rng| {
                let distance = libm::pow(len as f64, -random.f64());
                self.pick_at(if random.bool() { rank + distance } else { rank - distance })
            };
            let round = |at: usize, random: &mut Rng| {
                if at.is_multiple_of(2) { self.round_pick(random) } else { None }
            };
            (0..MOST_MOVES).map(|at| round(at, random).unwrap_or_else(|| jump(random))).collect()
        } else {
            random.choose_multiple(0..len, MOST_MOVES)
        };
        picks.retain(|&pick| pick != from);
        random.shuffle(&mut picks);
        picks
    }
}
