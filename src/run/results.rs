//! The one owner of a run's results. Stages hand their values in here, and nothing else writes them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::compare::{Candidate, Compared};
use super::groups::Member;
use super::retention::Retention;
use super::retry::Spending;
use super::{Publisher, RunContext, VariantError};
use crate::build::Compiles;
use crate::diagnostic::{Diagnostic, Severity};
use crate::guess::GuessCorrections;
use crate::plan::Misfit;
use crate::results::tuning::Tuning;
use crate::results::{
    BufferResult, Caveat, Check, Peak, Progress, Retry, Status, Stop, Timed, VariantId, VariantResult,
};
use crate::variants::{self, Peers, Spec, VariantKey};

struct Entry {
    result: Arc<VariantResult>,
    peers: Peers,
    /// The corrections that it was verified with; `None` until then.
    verified_with: Option<GuessCorrections>,
}

pub struct Results<'a> {
    entries: Vec<Entry>,
    /// For each problem size.
    corrections: Vec<GuessCorrections>,
    /// Variants are compared in order, since each may need the ones before it. So many have been.
    compared: usize,
    /// Whether the next one has been handed out to be compared.
    is_comparing: bool,
    retention: Retention,
    /// It outlasts the entries, so that no variant gets a second budget.
    spending: HashMap<VariantKey, Spending>,
    /// Those under way, each with the time from which it is shown.
    retries: BTreeMap<VariantId, (Retry, Instant)>,
    focus: Option<VariantKey>,
    is_tune: bool,
    publisher: Publisher<'a>,
}

impl<'a> Results<'a> {
    pub fn new(context: &RunContext, publisher: Publisher<'a>) -> Self {
        Self {
            entries: Vec::new(),
            corrections: Vec::new(),
            compared: 0,
            is_comparing: false,
            retention: Retention::default(),
            spending: HashMap::new(),
            retries: BTreeMap::new(),
            focus: context.options.focus.clone(),
            is_tune: context.options.tune.is_some(),
            publisher,
        }
    }

    pub fn get(&self, id: VariantId) -> &Arc<VariantResult> {
        &self.entries[id].result
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<VariantResult>> {
        self.entries.iter().map(|entry| &entry.result)
    }

    /// Changes one result, and shows it.
    fn edit(&mut self, id: VariantId, change: impl FnOnce(&mut VariantResult)) {
        let result = &mut self.entries[id].result;
        change(Arc::make_mut(result));
        self.publisher.set_variant(id, result.clone());
    }

    fn show_all(&mut self) {
        self.publisher.set_variants(self.iter().cloned().collect());
        self.publisher.publish_progress(Progress::Building);
    }

    /// Takes these in place of any variants so far, and each key only once.
    pub(super) fn start(&mut self, mut specs: Vec<Spec>) {
        let mut keys = HashSet::new();
        specs.retain(|spec| keys.insert(spec.key.clone()));
        let entry = |(spec, peers)| Entry {
            result: Arc::new(VariantResult::pending(spec)),
            peers,
            verified_with: None,
        };
        self.entries = variants::pair_up(specs).into_iter().map(entry).collect();
        self.corrections = vec![GuessCorrections::default(); self.sizes().len()];
        (self.compared, self.retention) = (0, Retention::default());
        self.show_all();
    }

    /// For variants that run again for another reason than their guesses.
    pub(super) fn forget_retries(&mut self) {
        self.spending.clear();
    }

    /// Forgets every other variant. This one must be its own baseline.
    pub(super) fn keep_only(&mut self, id: Option<VariantId>) {
        self.entries = Vec::from_iter(id.map(|id| self.entries.swap_remove(id)));
        for entry in &mut self.entries {
            let result = Arc::make_mut(&mut entry.result);
            (result.baseline, result.same_as) = (Some(0), None);
        }
        self.compared = self.entries.len();
        self.publisher.set_variants(self.iter().cloned().collect());
    }

    /// Makes every variant pending again. The corrections stay.
    pub(super) fn restart(&mut self) {
        for entry in &mut self.entries {
            entry.result = Arc::new(VariantResult::pending(entry.result.spec.clone()));
            entry.verified_with = None;
        }
        (self.compared, self.retention) = (0, Retention::default());
        self.show_all();
    }

    pub(super) fn pending(&self) -> Vec<Member> {
        let pending = self.entries.iter().enumerate().filter(|(_, entry)| entry.verified_with.is_none());
        pending.map(|(id, entry)| (id, entry.result.spec.clone())).collect()
    }

    /// What the variants of this one's size have found out about the guesses so far.
    pub(super) fn corrections(&self, id: VariantId) -> &GuessCorrections {
        &self.corrections[self.entries[id].peers.size]
    }

    /// Whether every variant was verified with all that is now known about the guesses.
    pub(super) fn share_their_guesses(&self) -> bool {
        self.entries
            .iter()
            .all(|entry| entry.verified_with.as_ref() == Some(&self.corrections[entry.peers.size]))
    }

    pub(super) fn spending(&self, id: VariantId) -> Spending {
        self.spending.get(self.get(id).key()).cloned().unwrap_or_default()
    }

    pub(super) fn start_retry(&mut self, id: VariantId, retry: Retry, shown_from: Instant, now: Instant) {
        self.retries.insert(id, (retry, shown_from));
        self.show_retries(now);
    }

    pub(super) fn end_retries(&mut self, id: VariantId, spending: Spending, now: Instant) {
        self.spending.insert(self.get(id).key().clone(), spending);
        self.retries.remove(&id);
        self.show_retries(now);
    }

    pub(super) fn show_retries(&mut self, now: Instant) {
        let due = self.retries.values().filter(|(_, shown_from)| *shown_from <= now);
        self.publisher.publish_retries(due.map(|(retry, _)| retry.clone()).collect());
    }

    /// Shows a result early, unless its status depends on a comparison that is still to come.
    pub(super) fn preview(&mut self, id: VariantId, early: &VariantResult, compiles: Compiles) {
        if (early.has_expect() && early.spec.compared.is_none()) || self.predecessors(id).next().is_none() {
            self.publisher.set_variant(id, Arc::new(early.clone()));
            self.publisher.set_compiles(compiles);
            self.publisher.publish();
        }
    }

    /// Takes in a verified variant. Only the corrections of one that ran to its end are passed, so a
    /// broken kernel costs the others nothing.
    pub(super) fn complete(
        &mut self,
        id: VariantId,
        result: VariantResult,
        corrections: Option<GuessCorrections>,
        compiles: Compiles,
    ) {
        let entry = &mut self.entries[id];
        let shared = &mut self.corrections[entry.peers.size];
        if let Some(own) = &corrections {
            shared.merge(own);
        }
        entry.verified_with = Some(corrections.unwrap_or_else(|| shared.clone()));
        // One that may yet disagree with its baseline is not shown as having passed.
        let is_settled = result.status != Status::Ok;
        entry.result = Arc::new(result);
        self.publisher.set_compiles(compiles);
        if is_settled && id != self.compared {
            self.publisher.set_variant(id, self.get(id).clone());
            self.publisher.publish();
        }
    }

    /// The variants of its size that come before this one.
    fn predecessors(&self, id: VariantId) -> impl Iterator<Item = VariantId> {
        (0..id).filter(move |&other| self.entries[other].peers.size == self.entries[id].peers.size)
    }

    /// The first variant before this one that has passed, of its size and under its `compare` if it has one.
    fn first_passed(&self, id: VariantId) -> Option<VariantId> {
        let group = self.get(id).spec.compare_group();
        self.predecessors(id).find(|&other| {
            let other = self.get(other);
            other.status == Status::Ok && (group.is_none() || other.spec.compare_group() == group)
        })
    }

    fn first_of_sweep(&self, id: VariantId) -> Option<VariantId> {
        (0..id).find(|&other| {
            let other = self.get(other);
            other.status == Status::Ok
                && !other.is_unstable
                && other.spec.sweep() == self.get(id).spec.sweep()
        })
    }

    /// The first point of its sweep that has passed, and has run the same code on the same data.
    fn first_alike(&self, id: VariantId) -> Option<VariantId> {
        let own = self.get(id);
        let identity = own.plan.as_ref().filter(|_| own.key().is_swept())?.identity;
        (0..id).find(|&other| {
            let other = self.get(other);
            other.plan.as_ref().is_some_and(|plan| plan.identity == identity)
                && other.status == Status::Ok
                && other.spec.sweep() == own.spec.sweep()
        })
    }

    /// The next variant to compare, if it is verified and no other thread has taken one.
    pub(super) fn take_uncompared(&mut self) -> Option<Candidate> {
        let (id, entry) = (self.compared, self.entries.get(self.compared)?);
        if self.is_comparing || entry.verified_with.is_none() {
            return None;
        }
        let with_result = |other: VariantId| (other, self.get(other).clone());
        let candidate = Candidate {
            id,
            result: VariantResult::clone(&entry.result),
            counterpart: entry.peers.counterpart.map(with_result),
            first_alike: self.first_alike(id),
            is_tuned: self.is_tune,
            first_of_sweep: self.first_of_sweep(id).map(with_result),
            first_passed: self.first_passed(id).map(with_result),
        };
        self.is_comparing = true;
        Some(candidate)
    }

    pub(super) fn record_comparison(&mut self, Compared { id, mut result, served }: Compared) {
        if let Some((baseline, names)) = served {
            self.record_reference(baseline, &names, &result);
        }
        let leads_sweep =
            result.key().is_swept() && !result.is_comparable && self.first_of_sweep(id).is_none();
        let is_needed = ((self.first_passed(id).is_none() || leads_sweep) && result.status == Status::Ok)
            || self.entries[id + 1..].iter().any(|later| later.peers.counterpart == Some(id))
            || self.focus.as_ref() == Some(result.key());
        self.retention.admit(&mut result.buffers, is_needed);
        self.edit(id, |verified| *verified = result);
        (self.compared, self.is_comparing) = (id + 1, false);
        self.publisher.publish();
    }

    /// These buffers of a baseline have served to check its `follower`, and so have those of the points that share its code.
    fn record_reference(&mut self, baseline: VariantId, names: &[String], follower: &VariantResult) {
        let is_new = |buffer: &BufferResult| buffer.check == Check::Unchecked && names.contains(&buffer.name);
        if !self.get(baseline).buffers.iter().any(is_new) {
            return;
        }
        for id in baseline..self.compared {
            if id == baseline || self.get(id).same_as == Some(baseline) {
                self.edit(id, |own| {
                    for buffer in own.buffers.iter_mut().filter(|buffer| is_new(buffer)) {
                        buffer.check = Check::Reference;
                        buffer.is_check_weak =
                            follower.buffer(&buffer.name).is_some_and(|own| own.is_check_weak);
                    }
                });
            }
        }
    }

    /// The variants of each problem size.
    pub(super) fn sizes(&self) -> Vec<Range<VariantId>> {
        let mut sizes = Vec::new();
        for size in self.entries.chunk_by(|a, b| a.peers.size == b.peers.size) {
            let start = sizes.last().map_or(0, |last: &Range<VariantId>| last.end);
            sizes.push(start..start + size.len());
        }
        sizes
    }

    pub(super) fn record_times(&mut self, times: Vec<Timed>, progress: Progress) {
        for timed in times {
            self.edit(timed.id, |result| result.record_times(timed));
        }
        self.publisher.publish_progress(progress);
    }

    /// For a variant that was verified, and has failed while it was being timed.
    pub(super) fn record_failure(&mut self, id: VariantId, error: VariantError) {
        self.edit(id, |result| error.apply_to(result, Misfit::SwitchedOff));
        self.publisher.publish();
    }

    /// For a variant that has gone wrong, with what the checker has found.
    pub fn record_explained(&mut self, id: VariantId, explained: VariantResult) {
        self.edit(id, |result| *result = explained);
        self.publisher.publish();
    }

    pub fn record_remarks(&mut self, id: VariantId, remarks: Vec<Diagnostic>) {
        self.edit(id, |result| result.diagnostics.extend(remarks));
    }

    pub(super) fn record_caveats(&mut self, id: VariantId, caveats: Vec<Caveat>) {
        self.edit(id, |result| {
            result.diagnostics.extend(caveats.iter().map(|caveat| caveat.warning()));
            result.caveats = caveats;
        });
    }

    /// For what belongs to no one variant.
    pub(super) fn record_warnings(&mut self, warnings: Vec<Diagnostic>) {
        self.publisher.add_diagnostics(warnings);
    }

    pub(super) fn record_stop(&mut self, stop: Option<(Stop, Duration)>) {
        self.publisher.set_stop(stop);
        self.publisher.publish();
    }

    pub(super) fn record_tuning(&mut self, tuning: Tuning, progress: Progress) {
        self.publisher.set_tuning(tuning);
        self.publisher.publish_progress(progress);
    }

    pub fn record_peak(&mut self, id: VariantId, peak: Peak) {
        self.edit(id, |result| result.peak = Some(peak));
    }

    pub fn record_progress(&mut self, progress: Progress) {
        self.publisher.publish_progress(progress);
    }

    /// Gives the publisher back, with the final results.
    pub fn finish(mut self) -> Publisher<'a> {
        // A cancel may have left a preview, or a variant that has passed but was never compared.
        for entry in
            self.entries[self.compared..].iter_mut().filter(|entry| entry.result.status == Status::Ok)
        {
            entry.result = Arc::new(VariantResult::pending(entry.result.spec.clone()));
        }
        self.publisher.set_variants(self.iter().cloned().collect());
        // Being skipped is no failure, unless all were.
        if self.iter().all(|result| result.status == Status::Skipped) {
            for id in 0..self.entries.len() {
                self.edit(id, |result| {
                    if let Some(reason) = result.diagnostics.last_mut() {
                        reason.severity = Severity::Error;
                    }
                });
            }
        }
        self.publisher
    }
}
