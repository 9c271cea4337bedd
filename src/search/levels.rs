//! Walks through the combinations of connected axes: one axis at a time, with each rule tested as soon as it can be.

use super::grid::Grid;

/// What listing one group may cost: in picks made, and in members kept.
const MOST_STEPS: usize = 1 << 24;
const MOST_LISTED: usize = 1 << 21;
/// And in tests of rules: where so many are sure to be enough, and where it may be in vain.
const MOST_SURE_TESTS: usize = 3 << 19;
const MOST_TESTS: usize = 1 << 17;

pub struct Level {
    pub axis: usize,
    /// Those that have all their picks once this axis has its own.
    pub rules: Vec<usize>,
}

/// The levels of each group. The rule that needs the fewest more combinations always comes next.
pub fn connected(grid: &Grid) -> Vec<Vec<Level>> {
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
    /// Makes the pick, and tells whether the rules allow it.
    pub fn takes(&self, pick: usize, grid: &Grid, picks: &mut [usize]) -> bool {
        picks[self.axis] = pick;
        self.rules.iter().all(|&rule| grid.holds(&grid.rules[rule], picks))
    }
}

/// The number of each allowed combination, unless that costs too much. The last level changes fastest.
pub fn list(levels: &[Level], grid: &Grid) -> Option<Vec<usize>> {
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
