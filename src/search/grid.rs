//! What there is to search: axes of values, and rules that allow some of their combinations.

use std::cell::Cell;
use std::sync::Arc;

/// The most combinations for which a rule remembers its answers.
const MOST_REMEMBERED: usize = 1 << 22;

/// The values of one parameter. A pick is a position among them.
#[derive(Clone)]
pub struct Axis {
    pub len: usize,
    number: Arc<dyn Fn(usize) -> Option<f64> + Send + Sync>,
}

impl Axis {
    /// There is at least one. `number` gives the value of a pick, or `None` for a word.
    pub fn new(len: usize, number: impl Fn(usize) -> Option<f64> + Send + Sync + 'static) -> Self {
        Self { len, number: Arc::new(number) }
    }

    pub fn number(&self, pick: usize) -> Option<f64> {
        (self.number)(pick).filter(|number| number.is_finite())
    }
}

type Test = dyn Fn(&[usize]) -> bool + Send + Sync;

/// A condition on some of a grid's axes.
#[derive(Clone)]
pub struct Rule {
    pub(super) axes: Vec<usize>,
    test: Arc<Test>,
    /// One for each combination of its axes, or none if they are too many.
    answers: Vec<Cell<Option<bool>>>,
}

impl Rule {
    /// `test` is given a pick for every axis of the grid, and may depend only on those of `axes`.
    pub fn new(axes: Vec<usize>, test: impl Fn(&[usize]) -> bool + Send + Sync + 'static) -> Self {
        Self { axes, test: Arc::new(test), answers: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Grid {
    pub(super) axes: Vec<Axis>,
    pub(super) rules: Vec<Rule>,
    /// How often a rule has had no answer ready. That is what takes the time.
    tests: Cell<usize>,
}

impl Grid {
    pub fn new(axes: Vec<Axis>, rules: Vec<Rule>) -> Self {
        let mut grid = Self { axes, rules: Vec::new(), tests: Cell::new(0) };
        rules.into_iter().for_each(|rule| grid.add(rule));
        grid
    }

    fn add(&mut self, mut rule: Rule) {
        if let count @ ..=MOST_REMEMBERED = self.combinations(rule.axes.iter().copied()) {
            rule.answers = vec![Cell::new(None); count];
        }
        self.rules.push(rule);
    }

    /// Only its points that have this pick.
    pub fn pinned(mut self, axis: usize, pick: usize) -> Self {
        self.add(Rule::new(vec![axis], move |picks| picks[axis] == pick));
        self
    }

    pub fn number(&self, axis: usize, pick: usize) -> Option<f64> {
        self.axes[axis].number(pick)
    }

    /// The allowed points that it meets in so many `steps`. The last axis changes fastest, and a broken
    /// rule skips all that would break it the same way.
    pub fn in_order(self, steps: usize) -> impl Iterator<Item = Vec<usize>> {
        let mut next = Some(vec![0; self.axes.len()]);
        let step = move |_| {
            let picks = next.take()?;
            let broken = self.rules.iter().filter(|rule| !self.holds(rule, &picks));
            let at_fault = broken.map(|rule| rule.axes.iter().max().map_or(0, |last| last + 1)).min();
            let may_change = 0..at_fault.unwrap_or(picks.len());
            if let Some(axis) = may_change.rev().find(|&axis| picks[axis] + 1 < self.axes[axis].len) {
                next = Some([&picks[..axis], &[picks[axis] + 1], &vec![0; picks.len() - axis - 1]].concat());
            }
            Some(at_fault.is_none().then_some(picks))
        };
        (0..steps).map_while(step).flatten()
    }

    #[cfg(test)]
    pub fn allows(&self, picks: &[usize]) -> bool {
        self.rules.iter().all(|rule| self.holds(rule, picks))
    }

    /// Tells whether fewer than `tests` have been made from now on.
    pub(super) fn budget(&self, tests: usize) -> impl Fn() -> bool {
        let end = self.tests.get().saturating_add(tests);
        move || self.tests.get() < end
    }

    /// At most `usize::MAX`.
    pub(super) fn combinations(&self, axes: impl IntoIterator<Item = usize>) -> usize {
        axes.into_iter().fold(1, |count: usize, axis| count.saturating_mul(self.axes[axis].len))
    }

    pub(super) fn holds(&self, rule: &Rule, picks: &[usize]) -> bool {
        let test = || {
            self.tests.set(self.tests.get() + 1);
            (rule.test)(picks)
        };
        if rule.answers.is_empty() {
            return test();
        }
        let known =
            &rule.answers[rule.axes.iter().fold(0, |at, &axis| at * self.axes[axis].len + picks[axis])];
        let answer = known.get().unwrap_or_else(test);
        known.set(Some(answer));
        answer
    }
}
