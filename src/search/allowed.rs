//! Counts and draws the points that a grid's rules allow, however few of its combinations they are.
//!
//! Axes that no rule connects are independent, so each group of connected axes is dealt with apart.

use fastrand::Rng;

use super::grid::Grid;
use super::levels::{Level, connected, list};
use super::sample::Sample;

/// How many points the rules allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub points: u64,
    /// Otherwise it is an estimate from a sample.
    pub is_exact: bool,
}

impl std::iter::Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self { points: 0, is_exact: true }, |a, b| {
            Self::of(a.points as f64 + b.points as f64, a.is_exact && b.is_exact)
        })
    }
}

impl Count {
    /// Past 2^53, neither a float nor a reader of JSON keeps every digit.
    fn of(points: f64, is_exact: bool) -> Self {
        Self { points: points.round() as u64, is_exact: is_exact && points < 2f64.powi(53) }
    }
}

pub struct Allowed {
    pub grid: Grid,
    groups: Vec<Group>,
    pub count: Count,
}

struct Group {
    /// In the order in which they are picked.
    levels: Vec<Level>,
    members: Members,
}

enum Members {
    /// One axis that no rule reads.
    Free(usize),
    /// By their numbers.
    Listed(Vec<usize>),
    /// Too costly to list.
    Sampled(Sample),
}

impl Allowed {
    pub fn new(grid: Grid) -> Self {
        let groups: Vec<Group> =
            connected(&grid).into_iter().map(|levels| Group::new(levels, &grid)).collect();
        let firsts = vec![0; grid.axes.len()];
        let is_void = grid.rules.iter().any(|rule| rule.axes.is_empty() && !grid.holds(rule, &firsts))
            || groups.iter().any(|group| group.len() == Some(0));
        let count = if is_void {
            Count::of(0.0, true)
        } else {
            Count::of(
                groups.iter().map(Group::size).product(),
                groups.iter().all(|group| group.len().is_some()),
            )
        };
        Self { grid, groups, count }
    }

    /// The point with this number. The count must be exact.
    pub fn nth(&self, mut number: u64) -> Vec<usize> {
        let mut picks = vec![0; self.grid.axes.len()];
        for group in &self.groups {
            let len = group.size() as u64;
            group.place((number % len) as usize, &self.grid, &mut picks);
            number /= len;
        }
        picks
    }

    /// Any point. Where the count is an estimate, the attempt may fail.
    pub fn draw(&self, random: &mut Rng) -> Option<Vec<usize>> {
        if self.count.is_exact && self.count.points == 0 {
            return None;
        }
        let mut picks = vec![0; self.grid.axes.len()];
        self.groups.iter().all(|group| group.draw(&self.grid, &mut picks, random)).then_some(picks)
    }
}

impl Group {
    fn new(levels: Vec<Level>, grid: &Grid) -> Self {
        let members = match &levels[..] {
            [only] if only.rules.is_empty() => Members::Free(grid.axes[only.axis].len),
            _ => list(&levels, grid)
                .map_or_else(|| Members::Sampled(Sample::new(&levels, grid)), Members::Listed),
        };
        Self { levels, members }
    }

    fn len(&self) -> Option<usize> {
        (!matches!(self.members, Members::Sampled(_))).then(|| self.size() as usize)
    }

    fn size(&self) -> f64 {
        match &self.members {
            Members::Free(len) => *len as f64,
            Members::Listed(numbers) => numbers.len() as f64,
            Members::Sampled(sample) => sample.size,
        }
    }

    fn place(&self, member: usize, grid: &Grid, picks: &mut [usize]) {
        let mut number = if let Members::Listed(numbers) = &self.members { numbers[member] } else { member };
        for Level { axis, .. } in self.levels.iter().rev() {
            picks[*axis] = number % grid.axes[*axis].len;
            number /= grid.axes[*axis].len;
        }
    }

    fn draw(&self, grid: &Grid, picks: &mut [usize], random: &mut Rng) -> bool {
        if let Members::Sampled(sample) = &self.members {
            return sample.draw(&self.levels, grid, picks, random);
        }
        self.place(random.usize(..self.size() as usize), grid, picks);
        true
    }
}

/// Each number below `len` once, from a random start and by a random stride.
pub fn shuffled(len: usize, random: &mut Rng) -> impl Iterator<Item = usize> + use<> {
    let (start, mut stride) = (random.usize(..len.max(1)), random.usize(1..len.max(2)));
    while gcd(stride, len) > 1 {
        stride += 1;
    }
    (0..len).map(move |step| ((start as u128 + step as u128 * stride as u128) % len as u128) as usize)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
