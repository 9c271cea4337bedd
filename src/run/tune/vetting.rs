//! Holds the points that could win to what no launch can show: their budgets, and the checker.
//!
//! Each look costs a build, so it is kept for the leaders.

use std::collections::HashSet;
use std::time::Duration;

use parking_lot::Mutex;

use super::points::{Points, Reference, Subject};
use super::record::Record;
use super::tuner::Tuner;
use crate::diagnostic::{Diagnostic, Severity};
use crate::results::tuning::Fate;
use crate::results::{Progress, VariantResult};
use crate::run::{RunContext, audit};

/// Until a fault is found, the checker gets this share of a search's time, and its first look is taken to cost so much.
const CHECKER_SHARE: u32 = 10;
const FIRST_CHECK: Duration = Duration::from_secs(2);
/// If the checker faults all of so many points from the fastest to the slowest, the fault is the kernel's own.
const WITNESSES: usize = 4;

/// What looks inside a variant that has passed.
pub trait Examiner {
    /// The error of a `require` that it does not meet.
    fn excess(&self, context: &RunContext, variant: &VariantResult) -> Option<Diagnostic>;

    /// Its races and other faults. `None` if it could not be checked.
    fn faults(&self, context: &RunContext, variant: &VariantResult) -> Option<Vec<Diagnostic>>;
}

/// What the checker has made of the space so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Finding {
    NoFault,
    /// Some points have one and others none, so each leader is checked.
    InSome,
    /// It tells no point from another, so it is only a warning.
    InAll,
}

pub struct Vetting<'a> {
    examiner: &'a dyn Examiner,
    finding: Finding,
    within_budget: HashSet<String>,
    checked: HashSet<String>,
    /// Those of them that the checker could run, and has found nothing in.
    clean: HashSet<String>,
    spent: Duration,
}

impl<'a> Vetting<'a> {
    pub fn new(examiner: &'a dyn Examiner, record: &Record) -> Self {
        let has_fault = record.with_fate(Fate::Faulty).next().is_some();
        Self {
            examiner,
            finding: if has_fault { Finding::InSome } else { Finding::NoFault },
            within_budget: HashSet::new(),
            checked: HashSet::new(),
            clean: HashSet::new(),
            spent: Duration::ZERO,
        }
    }

    pub fn is_clean(&self, name: &str) -> bool {
        self.clean.contains(name)
    }

    /// So that the search does not close in on points that cannot win.
    pub fn vet_leader(&mut self, tuner: &mut Tuner, reference: &Reference) {
        while let Some(leader) = tuner.record.leader().map(|entry| tuner.subject_of(entry)) {
            let is_affordable = (self.spent + FIRST_CHECK) * CHECKER_SHARE < tuner.elapsed();
            if self.admits(tuner, reference, &leader, is_affordable) {
                return;
            }
        }
    }

    /// Whether it may still win. If not, the record says why. The checker looks at it if it `must`,
    /// or has found faults in others.
    pub fn admits(
        &mut self,
        tuner: &mut Tuner,
        reference: &Reference,
        subject: &Subject,
        must: bool,
    ) -> bool {
        let name = subject.name();
        let has_budget = !subject.spec.template.scope.requirements.is_empty();
        let needs_profile = has_budget && !self.within_budget.contains(&name);
        let needs_check = !self.checked.contains(&name)
            && (self.finding == Finding::InSome || (must && self.finding == Finding::NoFault));
        if !(needs_profile || needs_check) {
            return true;
        }
        let Some(variant) = verify_again(tuner, reference, subject) else {
            return tuner.context.cancel.is_set();
        };
        let excess = needs_profile.then(|| self.examiner.excess(tuner.context, &variant)).flatten();
        let objection = match excess {
            Some(excess) => Some((Fate::OverBudget, excess)),
            None if needs_check => self.fault(tuner, reference, &variant).map(|fault| (Fate::Faulty, fault)),
            None => None,
        };
        let Some((fate, reason)) = objection.filter(|_| !tuner.context.cancel.is_set()) else {
            self.within_budget.insert(name);
            return true;
        };
        tuner.record.add(subject.entry(fate, None, Some(&reason)));
        tuner.publish(Progress::Searching);
        false
    }

    /// One that counts against it.
    fn fault(
        &mut self,
        tuner: &mut Tuner,
        reference: &Reference,
        variant: &VariantResult,
    ) -> Option<Diagnostic> {
        let fault = self.check(tuner, variant)?;
        if self.finding == Finding::NoFault {
            let has_clean = !self.clean.is_empty() || self.finds_clean_point(tuner, reference, &variant.name);
            self.finding = if has_clean { Finding::InSome } else { Finding::InAll };
        }
        if self.finding == Finding::InSome {
            return Some(fault);
        }
        let warning = fault.with_severity(Severity::Warning).aside("as in each point that was checked");
        let is_strict = tuner.context.options.is_strict;
        tuner.results.record_warnings(vec![if is_strict { audit::as_failure(warning) } else { warning }]);
        None
    }

    fn finds_clean_point(&mut self, tuner: &mut Tuner, reference: &Reference, faulty: &str) -> bool {
        let ranking: Vec<_> = tuner.record.ranking().collect();
        let spread = ranking.iter().copied().rev().step_by(ranking.len().div_ceil(WITNESSES).max(1));
        let others = tuner.best_own().into_iter().chain(spread).filter(|entry| entry.name != faulty);
        let witnesses: Vec<Subject> = others.map(|entry| tuner.subject_of(entry)).collect();
        witnesses.iter().any(|witness| {
            verify_again(tuner, reference, witness).is_some_and(|own| self.check(tuner, &own).is_none())
        })
    }

    fn check(&mut self, tuner: &Tuner, variant: &VariantResult) -> Option<Diagnostic> {
        let before = tuner.elapsed();
        let faults = self.examiner.faults(tuner.context, variant);
        self.spent += tuner.elapsed() - before;
        match faults.map(|faults| faults.into_iter().next()) {
            Some(Some(fault)) => return Some(fault),
            Some(None) => drop(self.clean.insert(variant.name.clone())),
            None => {}
        }
        self.checked.insert(variant.name.clone());
        None
    }
}

/// The search has kept nothing of it but its time. `None` if it fails now, which is then recorded.
fn verify_again(tuner: &mut Tuner, reference: &Reference, subject: &Subject) -> Option<VariantResult> {
    let (context, found) = (tuner.context, Mutex::new(None));
    let (subjects, is_over) = (std::slice::from_ref(subject), &|| context.cancel.is_set());
    let done = &|_, verified| *found.lock() = Some(verified);
    Points { context, reference, subjects, cutoff: None, is_over, done }.verify();
    found.into_inner()?.map_err(|entry| tuner.record.add(entry)).ok()
}
