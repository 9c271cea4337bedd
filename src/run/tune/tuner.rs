//! What the phases of a tune share: its limits, its record, and what it tells of itself.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::domain::Domain;
use super::journal::Entry;
use super::points::Subject;
use super::record::Record;
use crate::diagnostic::{Blame, Diagnostic, Result};
use crate::host::self_timing;
use crate::results::tuning::{Fate, SearchEnd, TimedPoint, Tuning};
use crate::results::{Progress, VariantResult};
use crate::run::groups::Programs;
use crate::run::{Results, RunContext, TuneOptions, batch};
use crate::search::Point;
use crate::variants::Spec;

/// The part of `--time` that is kept for the confirmation.
pub fn reserve(time: Duration) -> Duration {
    (time / 5).min(Duration::from_secs(30))
}

pub struct Tuner<'a, 'r> {
    pub context: &'a RunContext<'a>,
    pub domain: Domain,
    pub record: Record,
    pub results: &'a mut Results<'r>,
    pub tuning: Tuning,
    /// The file's own setting of each space.
    pub own: Vec<Subject>,
    /// The messages of the first point that has failed.
    pub first_failure: Vec<Diagnostic>,
    started: Instant,
}

impl<'a, 'r> Tuner<'a, 'r> {
    pub fn new(
        context: &'a RunContext<'a>,
        options: &TuneOptions,
        started: Instant,
        domain: Domain,
        record: Record,
        results: &'a mut Results<'r>,
    ) -> Self {
        let count = record.search.count();
        let tuning = Tuning {
            space: count.points,
            is_space_exact: count.is_exact,
            most_points: options.points.or(options.time.is_none().then(|| usual_points(count.points))),
            most_time: options.time,
            resumed: record.resumed,
            ..Tuning::default()
        };
        Self { context, domain, record, results, tuning, own: Vec::new(), first_failure: Vec::new(), started }
    }

    pub fn elapsed(&self) -> Duration {
        (self.context.clock)() - self.started
    }

    /// When the search must end.
    pub fn deadline(&self) -> Option<Instant> {
        self.tuning.most_time.map(|time| self.started + time - reserve(time))
    }

    pub fn is_late(&self) -> bool {
        self.deadline().is_some_and(|end| (self.context.clock)() >= end)
    }

    /// How many more points may be tried.
    pub fn room(&self) -> usize {
        self.tuning.most_points.map_or(usize::MAX, |most| most.saturating_sub(self.record.tried()))
    }

    /// `None` if a `where` drops it.
    pub fn subject(&self, point: Point) -> Result<Option<Subject>> {
        Ok(self.domain.spec(&point)?.map(|spec| Subject { point, spec: Arc::new(spec) }))
    }

    pub fn subject_of(&self, entry: &Entry) -> Subject {
        self.subject(entry.point.clone()).ok().flatten().expect("a point that was tried has a spec")
    }

    /// Up to so many untried points. If there are none, `tuning.end` says why.
    pub fn propose(&mut self, count: usize) -> Result<Vec<Subject>> {
        let _span = self_timing::span("tune-propose");
        let mut subjects: Vec<Subject> = Vec::new();
        let count = if self.is_late() { 0 } else { count.min(self.room()) };
        while subjects.len() < count && !self.context.cancel.is_set() {
            // One that may have taken the machine down is tried alone, so that it is blamed alone.
            let suspect = self.record.unfinished.pop();
            let is_suspect = suspect.is_some();
            let Some(point) = suspect.or_else(|| self.record.search.propose(1).pop()) else { break };
            let Some(subject) = self.subject(point)? else { continue };
            let is_twin = subjects.iter().any(|other| other.spec.key == subject.spec.key);
            if !is_twin && !self.record.recalls(&subject.point, &subject.name()) {
                subjects.push(subject);
                if is_suspect {
                    break;
                }
            }
        }
        if subjects.is_empty() && !self.context.cancel.is_set() {
            let is_whole = self.tuning.is_space_exact && self.record.tried() as u64 >= self.tuning.space;
            self.tuning.end = Some(match count {
                0 if !is_whole && self.room() == 0 => SearchEnd::Points,
                0 if !is_whole => SearchEnd::Time,
                _ => SearchEnd::Space,
            });
        }
        Ok(subjects)
    }

    /// An ordinary run of these, up to their measurement, in place of the variants that are there.
    pub fn verify(&mut self, specs: Vec<Spec>) {
        self.results.forget_retries();
        batch::verify(self.context, specs, &mut Programs::default(), self.results);
    }

    /// Records those of them that have failed in that run, and says whether there are any.
    pub fn record_failures(&mut self, subjects: &[Subject]) -> bool {
        let mut has_failures = false;
        for result in self.results.iter().filter(|_| !self.context.cancel.is_set()) {
            let subject = subjects.iter().find(|subject| subject.spec.key == *result.key());
            if let Some(entry) = subject.and_then(|subject| subject.failure(result)) {
                self.record.add(entry);
                has_failures = true;
                if self.first_failure.is_empty() {
                    self.first_failure.clone_from(&result.diagnostics);
                }
            }
        }
        has_failures
    }

    /// The fastest right one of the file's own settings.
    pub fn best_own(&self) -> Option<&Entry> {
        let entries = self.own.iter().filter_map(|own| self.record.get(&own.name()));
        entries.filter(|entry| entry.fate == Fate::Right).min_by_key(|entry| entry.ns)
    }

    /// What a gain is measured against.
    pub fn baseline(&self) -> Option<&Entry> {
        self.best_own().or_else(|| self.record.with_fate(Fate::Right).next())
    }

    pub fn publish(&mut self, progress: Progress) {
        let timed = |entry: &Entry| TimedPoint {
            key: self.subject_of(entry).spec.key.clone(),
            ns: entry.ns.unwrap_or(0) as f64,
        };
        let (baseline, leader) = (self.baseline().map(timed), self.record.leader().map(timed));
        self.tuning = Tuning {
            elapsed: self.elapsed(),
            // An estimate may be too low.
            space: self.tuning.space.max(self.record.tried() as u64),
            tried: self.record.tried(),
            fates: self.record.fates(),
            is_baseline_own: self.best_own().is_some(),
            baseline,
            leader,
            ..std::mem::take(&mut self.tuning)
        };
        self.results.record_tuning(self.tuning.clone(), progress);
    }

    /// Gives the errors of the whole tune.
    pub fn conclude(mut self, reference: Option<&VariantResult>) -> Vec<Diagnostic> {
        self.tuning.importance = self.importance();
        self.publish(Progress::Measuring(1.0));
        // Unlike the errors, this is told after Ctrl-C too.
        self.results.record_warnings(Vec::from_iter(self.record.stop()));
        let mut errors = Vec::new();
        if self.tuning.leader.is_none() {
            self.results.keep_only(None);
            let summary = self.no_right_point();
            errors.append(&mut self.first_failure);
            errors.push(summary);
        } else {
            let doubt = reference.and_then(|reference| self.doubt(reference));
            let warnings = self.own.iter().filter_map(|own| passed_over(self.record.get(&own.name())?));
            self.results.record_warnings(warnings.chain(doubt).collect());
        }
        errors
    }

    /// In the space of the leader.
    fn importance(&self) -> Vec<(String, f64)> {
        let Some(leader) = self.record.leader() else { return Vec::new() };
        let axes = &self.domain.spaces()[leader.point.grid].template.axes;
        let shares = axes.iter().zip(self.record.search.importance(leader.point.grid).unwrap_or_default());
        let mut shares: Vec<(String, f64)> = shares
            .filter(|(axis, _)| !axis.is_scale())
            .map(|(axis, share)| (axis.name().into(), share))
            .collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    fn no_right_point(&self) -> Diagnostic {
        let conditions = &self.domain.spaces()[0].template.scope.conditions;
        if let (0, Some(SearchEnd::Space), Some(first)) =
            (self.record.tried(), self.tuning.end, conditions.first())
        {
            let message = match self.tuning.is_space_exact {
                true => "`where` drops every combination",
                false => "the search finds no combination that `where` allows",
            };
            return first.at.error(message).hint("loosen it, or sweep other values");
        }
        let has_run = self.tuning.fates.keys().any(|&fate| fate != Fate::CannotRun);
        let blame = match self.first_failure.last() {
            _ if has_run => Blame::Kernel,
            last => last.map_or(Blame::Input, |reason| reason.blame),
        };
        Diagnostic::error(blame, format!("no right point is among the {} tried", self.record.tried()))
            .hint("put values that work first in each sweep, and try them with `clplay run`")
    }

    /// Where only a point of the space itself says what is right, a point that differs may be the right one.
    fn doubt(&self, reference: &VariantResult) -> Option<Diagnostic> {
        let wrong = self.tuning.fates.get(&Fate::Wrong)?.count;
        (!reference.has_expect() && self.record.get(&reference.name).is_some()).then(|| {
            let (name, tried) = (&reference.name, self.record.tried());
            Diagnostic::warning(format!(
                "{wrong} of {tried} points differ from {name} and cannot win, but nothing has checked that itself"
            ))
            .hint("say what is right with an `expect`, or with a `compare` that names a plain kernel first")
        })
    }
}

/// A smaller space gives its best away sooner.
fn usual_points(space: u64) -> usize {
    let most = TuneOptions::USUAL_POINTS;
    usize::try_from(space / 4).unwrap_or(most).clamp(most / 2, most)
}

fn passed_over(own: &Entry) -> Option<Diagnostic> {
    let message = format!("the file's own setting, {}, is passed over: {}", own.name, own.reason.as_ref()?);
    Some(Diagnostic::warning(message))
}
