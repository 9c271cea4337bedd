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
/// A fault that so many points from the fastest to the slowest all have is the kernel's own.
const WITNESSES: usize = 4;

/// What looks inside a variant that has passed.
pub trait Examiner {
    /// The error of a `require` that it does not meet.
    fn excess(&self, context: &RunContext, variant: &VariantResult) -> Option<Diagnostic>;

    /// Its races and other faults. `None` if it could not be checked.
    fn faults(&self, context: &RunContext, variant: &VariantResult) -> Option<Vec<Diagnostic>>;
}

pub struct Vetting<'a> {
    examiner: &'a dyn Examiner,
    /// Whether some point has had a fault of its own. Each leader is then checked.
    has_faulty: bool,
    /// The faults that every point seems to have. They are looked for once any fault is found.
    common: Option<Vec<Diagnostic>>,
    within_budget: HashSet<String>,
    checked: HashSet<String>,
    /// Those of them that the checker could run, and has found nothing in.
    clean: HashSet<String>,
    spent: Duration,
}

impl<'a> Vetting<'a> {
    pub fn new(examiner: &'a dyn Examiner, record: &Record) -> Self {
        Self {
            examiner,
            has_faulty: record.with_fate(Fate::Faulty).next().is_some(),
            common: None,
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
        let needs_check = !self.checked.contains(&name) && (must || self.has_faulty);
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

    /// One that counts against it. A fault that all points have tells none from another, so it is a warning.
    fn fault(
        &mut self,
        tuner: &mut Tuner,
        reference: &Reference,
        variant: &VariantResult,
    ) -> Option<Diagnostic> {
        let faults = self.check(tuner, variant);
        if self.common.is_none() && !faults.is_empty() {
            self.common = Some(self.shared_by_witnesses(tuner, reference, &variant.name, faults.clone()));
        }
        let own =
            faults.into_iter().find(|fault| !is_among(fault, self.common.as_deref().unwrap_or_default()));
        self.has_faulty |= own.is_some();
        if own.is_none() {
            self.checked.insert(variant.name.clone());
        }
        own
    }

    /// Those of the `faults` that the other points have too. It reports them.
    fn shared_by_witnesses(
        &mut self,
        tuner: &mut Tuner,
        reference: &Reference,
        faulty: &str,
        mut faults: Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        if !self.clean.is_empty() {
            return Vec::new();
        }
        let ranking: Vec<_> = tuner.record.ranking().collect();
        let spread = ranking.iter().copied().rev().step_by(ranking.len().div_ceil(WITNESSES).max(1));
        let others = tuner.best_own().into_iter().chain(spread).filter(|entry| entry.name != faulty);
        let witnesses: Vec<Subject> = others.map(|entry| tuner.subject_of(entry)).collect();
        for witness in &witnesses {
            if !faults.is_empty()
                && let Some(witness) = verify_again(tuner, reference, witness)
            {
                let theirs = self.check(tuner, &witness);
                faults.retain(|fault| is_among(fault, &theirs));
            }
        }
        let is_strict = tuner.context.options.is_strict;
        let warning = |fault: &Diagnostic| {
            let warning =
                fault.clone().with_severity(Severity::Warning).aside("as in each point that was checked");
            if is_strict { audit::as_failure(warning) } else { warning }
        };
        tuner.results.record_warnings(faults.iter().map(warning).collect());
        faults
    }

    /// There are none if it could not be checked.
    fn check(&mut self, tuner: &Tuner, variant: &VariantResult) -> Vec<Diagnostic> {
        let before = tuner.elapsed();
        let faults = self.examiner.faults(tuner.context, variant);
        self.spent += tuner.elapsed() - before;
        if faults.as_ref().is_some_and(Vec::is_empty) {
            self.clean.insert(variant.name.clone());
            self.checked.insert(variant.name.clone());
        }
        faults.unwrap_or_default()
    }
}

/// The words of a fault name work-items and elements, which differ from point to point.
fn is_among(fault: &Diagnostic, others: &[Diagnostic]) -> bool {
    others.iter().any(|other| other.location == fault.location)
}

/// The search has kept nothing of it but its time. `None` if it fails now, which is then recorded.
fn verify_again(tuner: &mut Tuner, reference: &Reference, subject: &Subject) -> Option<VariantResult> {
    let (context, found) = (tuner.context, Mutex::new(None));
    let (subjects, is_over) = (std::slice::from_ref(subject), &|| context.cancel.is_set());
    let done = &|_, verified| *found.lock() = Some(verified);
    Points { context, reference, subjects, cutoff: None, is_over, done }.verify();
    found.into_inner()?.map_err(|entry| tuner.record.add(entry)).ok()
}
