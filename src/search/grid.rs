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
    /// `number` gives the value of a pick, or `None` for a word.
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
    pub(super) tests: Cell<usize>,
}

impl Grid {
    pub fn new(axes: Vec<Axis>, mut rules: Vec<Rule>) -> Self {
        for rule in &mut rules {
            let count = rule.axes.iter().fold(1usize, |count, &axis| count.saturating_mul(axes[axis].len));
            if count <= MOST_REMEMBERED {
                rule.answers = vec![Cell::new(None); count];
            }
        }
        Self { axes, rules, tests: Cell::new(0) }
    }

    /// Only its points that have this pick.
    pub fn pinned(mut self, axis: usize, pick: usize) -> Self {
        self.rules.push(Rule::new(vec![axis], move |picks| picks[axis] == pick));
        Self::new(self.axes, self.rules)
    }

    pub fn number(&self, axis: usize, pick: usize) -> Option<f64> {
        self.axes[axis].number(pick)
    }

    pub fn allows(&self, picks: &[usize]) -> bool {
        self.rules.iter().all(|rule| self.holds(rule, picks))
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
