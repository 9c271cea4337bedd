//! Counts and draws the points that a grid's rules allow, however few of its combinations they are.
//!
//! Axes that no rule connects are independent, so each group of connected axes is dealt with apart.
//! Within a group, picks are made one axis at a time, and a rule is tested as soon as it can be.

use fastrand::Rng;

use super::grid::Grid;

/// What listing one group may cost: in picks made, and in members kept.
const MOST_STEPS: usize = 1 << 24;
const MOST_LISTED: usize = 1 << 21;
/// And in tests of rules: where so many are sure to be enough, and where it may be in vain.
const MOST_SURE_TESTS: usize = 3 << 19;
const MOST_TESTS: usize = 1 << 17;
/// The values of one axis that a probe looks at, for an estimate.
const GLANCE: usize = 32;
/// An estimate ends with so many probes that found a point, or with so many in all.
const ENOUGH_HITS: usize = 4000;
const MOST_PROBES: usize = 1 << 16;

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

struct Level {
    axis: usize,
    /// Those that have all their picks once this axis has its own.
    rules: Vec<usize>,
}

enum Members {
    /// One axis that no rule reads.
    Free(usize),
    /// The number of each among the group's combinations. The last level changes fastest.
    Listed(Vec<usize>),
    /// Too costly to list. The number is an estimate.
    About(f64),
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

/// The levels of each group. The rule that needs the fewest more combinations always comes next.
fn connected(grid: &Grid) -> Vec<Vec<Level>> {
    let mut open: Vec<usize> =
        (0..grid.rules.len()).filter(|&rule| !grid.rules[rule].axes.is_empty()).collect();
    let (mut groups, mut is_placed) = (Vec::<Vec<Level>>::new(), vec![false; grid.axes.len()]);
    loop {
        let axes_of = |rule: usize| grid.rules[rule].axes.iter().copied();
        let is_begun = |rule: usize| axes_of(rule).any(|axis| is_placed[axis]);
        let missing = |rule: usize| axes_of(rule).filter(|&axis| !is_placed[axis]);
        let cost = |rule| grid.combinations(missing(rule));
        let Some(rule) = open.iter().copied().min_by_key(|&rule| (!is_begun(rule), cost(rule))) else {
            break;
        };
        let mut levels = if is_begun(rule) { groups.pop().unwrap_or_default() } else { Vec::new() };
        for axis in missing(rule).collect::<Vec<_>>() {
            is_placed[axis] = true;
            let rules = open.extract_if(.., |rule| axes_of(*rule).all(|axis| is_placed[axis])).collect();
            levels.push(Level { axis, rules });
        }
        groups.push(levels);
    }
    let free = (0..grid.axes.len()).filter(|&axis| !is_placed[axis]);
    groups.extend(free.map(|axis| vec![Level { axis, rules: Vec::new() }]));
    groups
}

impl Level {
    fn takes(&self, pick: usize, grid: &Grid, picks: &mut [usize]) -> bool {
        picks[self.axis] = pick;
        self.rules.iter().all(|&rule| grid.holds(&grid.rules[rule], picks))
    }
}

impl Group {
    fn new(levels: Vec<Level>, grid: &Grid) -> Self {
        let members = match &levels[..] {
            [only] if only.rules.is_empty() => Members::Free(grid.axes[only.axis].len),
            _ => list(&levels, grid).map_or_else(|| Members::About(estimate(&levels, grid)), Members::Listed),
        };
        Self { levels, members }
    }

    fn len(&self) -> Option<usize> {
        (!matches!(self.members, Members::About(_))).then(|| self.size() as usize)
    }

    fn size(&self) -> f64 {
        match &self.members {
            Members::Free(len) => *len as f64,
            Members::Listed(numbers) => numbers.len() as f64,
            Members::About(size) => *size,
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
        if let Some(len) = self.len() {
            self.place(random.usize(..len), grid, picks);
            return true;
        }
        (0..GLANCE).any(|_| {
            self.levels.iter().all(|level| {
                shuffled(grid.axes[level.axis].len, random)
                    .take(GLANCE)
                    .any(|pick| level.takes(pick, grid, picks))
            })
        })
    }
}

/// All members of a group, unless that costs too much.
fn list(levels: &[Level], grid: &Grid) -> Option<Vec<usize>> {
    if grid.combinations(levels.iter().map(|level| level.axis)) == usize::MAX {
        return None;
    }
    let rules = levels.iter().flat_map(|level| &level.rules);
    let answers = rules.map(|&rule| grid.combinations(grid.rules[rule].axes.iter().copied()));
    let is_sure = answers.fold(0, usize::saturating_add) <= MOST_SURE_TESTS;
    let is_affordable = grid.budget(if is_sure { usize::MAX } else { MOST_TESTS });
    let (mut picks, mut kept) = (vec![0; grid.axes.len()], Vec::new());
    // For each level that has been entered, the next pick to try.
    let mut next = vec![0];
    for _ in 0..MOST_STEPS {
        let Some(pick) = next.pop() else { return Some(kept) };
        let level = &levels[next.len()];
        if pick == grid.axes[level.axis].len {
            continue;
        }
        if !is_affordable() || kept.len() > MOST_LISTED {
            break;
        }
        next.push(pick + 1);
        if !level.takes(pick, grid, &mut picks) {
            continue;
        }
        if next.len() == levels.len() {
            kept.push(
                levels.iter().fold(0, |number, level| number * grid.axes[level.axis].len + picks[level.axis]),
            );
        } else {
            next.push(0);
        }
    }
    None
}

/// Knuth's estimate of a tree's leaves: the mean, over random paths, of the product of their choices.
fn estimate(levels: &[Level], grid: &Grid) -> f64 {
    let (mut picks, mut random) = (vec![0; grid.axes.len()], Rng::with_seed(0));
    let (mut sum, mut probes, mut hits, is_affordable) = (0.0, 0, 0, grid.budget(MOST_TESTS));
    while hits < ENOUGH_HITS && probes < MOST_PROBES && is_affordable() {
        let product = levels.iter().try_fold(1.0, |product, level| {
            let len = grid.axes[level.axis].len;
            let glance = shuffled(len, &mut random).take(GLANCE);
            let taken: Vec<usize> = glance.filter(|&pick| level.takes(pick, grid, &mut picks)).collect();
            picks[level.axis] = *random.choice(&taken)?;
            Some(product * len as f64 * taken.len() as f64 / len.min(GLANCE) as f64)
        });
        sum += product.unwrap_or(0.0);
        probes += 1;
        hits += usize::from(product.is_some());
    }
    sum / probes as f64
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
