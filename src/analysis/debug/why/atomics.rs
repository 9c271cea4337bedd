//! Puts the atomics on one cell in the order that they ran in. Each is logged a moment later, so another may overtake it.

use std::collections::VecDeque;

use foldhash::HashMap;

pub struct Change<'a> {
    pub launch: usize,
    /// What the cell held just before. Only an atomic tells that.
    pub found: Option<&'a [u8]>,
    pub left: &'a [u8],
}

impl Change<'_> {
    /// Whether the order of the two is in doubt.
    fn vies_with(&self, other: &Self) -> bool {
        self.launch == other.launch && self.found.is_some() && other.found.is_some()
    }

    fn follows(&self, earlier: &Self) -> bool {
        self.found == Some(earlier.left)
    }
}

/// The positions of the `logged` changes. Any other write keeps its place.
pub fn real_order(logged: &[Change]) -> Vec<usize> {
    let mut order = Vec::new();
    for run in logged.chunk_by(Change::vies_with) {
        let first = order.len();
        let chained = chain(run).unwrap_or_else(|| (0..run.len()).collect());
        order.extend(chained.into_iter().map(|position| first + position));
    }
    order
}

/// How many changes at the end of `order` have no gap between them.
pub fn unbroken_end(logged: &[Change], order: &[usize]) -> usize {
    let is_gap = |pair: &[usize]| {
        let (earlier, later) = (&logged[pair[0]], &logged[pair[1]]);
        later.vies_with(earlier) && !later.follows(earlier)
    };
    order.len() - order.windows(2).rposition(is_gap).map_or(0, |gap| gap + 1)
}

/// An order in which each finds what the last has left, as near to the log's as may be. That is an Eulerian path.
///
/// A log that begins in the middle of the run also has stragglers from before. They go first.
fn chain(run: &[Change]) -> Option<Vec<usize>> {
    if run.is_sorted_by(|earlier, later| later.follows(earlier)) {
        return None;
    }
    let mut values: HashMap<&[u8], (VecDeque<usize>, usize)> = HashMap::default();
    for (position, change) in run.iter().enumerate() {
        values.entry(change.found?).or_default().0.push_back(position);
        values.entry(change.left).or_default().1 += 1;
    }
    // A first value is found more often than it is left, unless it is also the last.
    let is_first = |value: &&[u8]| values[value].0.len() > values[value].1;
    let starts: Vec<&[u8]> = run.iter().filter_map(|change| change.found).filter(is_first).collect();
    let mut path_from = |start: &[u8]| {
        let (mut path, mut order): (Vec<usize>, Vec<usize>) = (Vec::new(), Vec::new());
        loop {
            let value = path.last().map_or(start, |&last| run[last].left);
            match values.get_mut(value).and_then(|(finders, _)| finders.pop_front()) {
                Some(next) => path.push(next),
                None if path.is_empty() => break,
                None => order.extend(path.pop()),
            }
        }
        order.reverse();
        order
    };
    let mut paths: Vec<Vec<usize>> = starts.into_iter().chain(run[0].found).map(&mut path_from).collect();
    paths.sort_by_key(Vec::len);
    let longest = paths.last()?;
    let is_main = longest.len() > run.len() / 2 && longest.is_sorted_by(|&a, &b| run[b].follows(&run[a]));
    Some(paths.concat()).filter(|order| is_main && order.len() == run.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word has what a write has found, or `?`, and what it has left.
    fn changes(log: &str) -> Vec<Change<'_>> {
        let changes = log.split(' ').map(|word| {
            let (found, left) = word.as_bytes().split_at(1);
            Change { launch: 0, found: (found != b"?").then_some(found), left }
        });
        changes.collect()
    }

    fn order(log: &str) -> Vec<usize> {
        real_order(&changes(log))
    }

    #[test]
    fn each_atomic_follows_the_one_whose_value_it_has_found() {
        assert_eq!(order("12 01 34 23"), [1, 0, 3, 2]);
        assert_eq!(order("01 12 11 21"), [0, 1, 3, 2]);
        assert_eq!(order("01 12 11"), [0, 2, 1]);
        assert_eq!(order("12 01 ?0 12 01"), [1, 0, 2, 4, 3]);
    }

    #[test]
    fn stragglers_from_before_the_log_go_first() {
        let log = changes("45 67 56 12 78");
        assert_eq!(real_order(&log), [3, 0, 2, 1, 4]);
        assert_eq!(unbroken_end(&log, &real_order(&log)), 4);
    }

    #[test]
    fn a_log_of_scraps_stays_as_it_is() {
        assert_eq!(order("45 01 12 78"), [0, 1, 2, 3]);
    }
}
