//! Puts the atomics on one cell in the order that they ran in. Each is logged a moment later, so another may overtake it.

use std::collections::VecDeque;

use foldhash::HashMap;

pub struct Change<'a> {
    pub launch: usize,
    /// What the cell held just before. Only an atomic tells that.
    pub found: Option<&'a [u8]>,
    pub left: &'a [u8],
}

/// The positions of the `logged` changes. Any other write keeps its place.
pub fn real_order(logged: &[Change]) -> Vec<usize> {
    let mut order = Vec::new();
    for run in logged.chunk_by(|a, b| a.launch == b.launch && a.found.is_some() && b.found.is_some()) {
        let first = order.len();
        let chained = chain(run).unwrap_or_else(|| (0..run.len()).collect());
        order.extend(chained.into_iter().map(|position| first + position));
    }
    order
}

/// An order in which each finds what the last has left, as near to the log's as may be. That is an Eulerian path.
fn chain(run: &[Change]) -> Option<Vec<usize>> {
    let follows = |a: &Change, b: &Change| b.found == Some(a.left);
    if run.is_sorted_by(follows) {
        return None;
    }
    let mut values: HashMap<&[u8], (VecDeque<usize>, usize)> = HashMap::default();
    for (position, change) in run.iter().enumerate() {
        values.entry(change.found?).or_default().0.push_back(position);
        values.entry(change.left).or_default().1 += 1;
    }
    // The first value is found more often than it is left, unless it is also the last.
    let is_first = |value: &&[u8]| values[value].0.len() > values[value].1;
    let start = run.iter().filter_map(|change| change.found).find(is_first).or(run[0].found)?;
    let (mut path, mut order): (Vec<usize>, Vec<usize>) = (Vec::new(), Vec::new());
    loop {
        let value = path.last().map_or(start, |&last| run[last].left);
        match values.get_mut(value)?.0.pop_front() {
            Some(next) => path.push(next),
            None if path.is_empty() => break,
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    (order.len() == run.len() && order.is_sorted_by(|&a, &b| follows(&run[a], &run[b]))).then_some(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word has what a write has found, or `?`, and what it has left.
    fn order(log: &str) -> Vec<usize> {
        let changes = log.split(' ').map(|word| {
            let (found, left) = word.as_bytes().split_at(1);
            Change { launch: 0, found: (found != b"?").then_some(found), left }
        });
        real_order(&changes.collect::<Vec<_>>())
    }

    #[test]
    fn each_atomic_follows_the_one_whose_value_it_has_found() {
        assert_eq!(order("12 01 34 23"), [1, 0, 3, 2]);
        assert_eq!(order("01 12 11 21"), [0, 1, 3, 2]);
        assert_eq!(order("01 12 11"), [0, 2, 1]);
        assert_eq!(order("12 01 ?0 12 01"), [1, 0, 2, 4, 3]);
    }

    #[test]
    fn a_log_with_gaps_stays_as_it_is() {
        assert_eq!(order("45 01 12"), [0, 1, 2]);
    }
}
