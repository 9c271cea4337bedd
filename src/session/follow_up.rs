//! What is done unasked once a run has its verdicts: the mark, the checks, the profiles, and more samples.

use std::sync::Arc;

use super::check_queue::CheckQueue;
use super::profile_queue::ProfileQueue;
use super::{Answer, Engine, Settings, Submission, Update};
use crate::host::Cancel;
use crate::results::Outcome;
use crate::variants::VariantKey;

pub struct FollowUp<'a> {
    tell: &'a (dyn Fn(Update) + Sync),
    unmarked: Option<Submission>,
    checks: CheckQueue,
    profiles: ProfileQueue,
    /// Whether [`Update::AllProfiled`] has yet to be told.
    is_profiling: bool,
}

impl<'a> FollowUp<'a> {
    pub fn new(tell: &'a (dyn Fn(Update) + Sync)) -> Self {
        Self {
            tell,
            unmarked: None,
            checks: CheckQueue::default(),
            profiles: ProfileQueue::default(),
            is_profiling: false,
        }
    }

    pub fn start(&mut self, outcome: Outcome, settings: &Settings) {
        let answer = outcome.sources.first().map(|code| Answer::Text(code.main.clone()));
        self.unmarked = settings.task.clone().zip(answer).map(|(task, answer)| Submission { task, answer });
        if let Some(mark) = self.unmarked.as_ref().and_then(|own| own.mark_of_hang(&outcome)) {
            self.unmarked = None;
            (self.tell)(Update::Marked(Arc::new(mark)));
        }
        if settings.checks_unasked {
            self.checks.start(&outcome);
            self.checks.look_at(settings.run.focus.as_ref());
            self.tell_checks();
        }
        self.start_profiles(outcome, settings);
    }

    /// Forgets the run, as another is about to begin.
    pub fn stop(&mut self) {
        self.unmarked = None;
        self.checks.stop();
        (self.profiles.outcome, self.is_profiling) = (None, false);
    }

    /// Gives up all that is waiting.
    pub fn cancel(&mut self) {
        self.unmarked = None;
        if self.checks.cancel() {
            self.tell_checks();
        }
        if self.profiles.cancel() {
            self.tell_outcome(Update::Profiled);
        }
        self.end_profiles();
        self.end_sharpening();
    }

    pub fn end_sharpening(&mut self) {
        if let Some(outcome) = self.profiles.outcome.as_mut().filter(|outcome| outcome.is_sharpening) {
            outcome.is_sharpening = false;
            self.tell_outcome(Update::Sharpened);
        }
    }

    /// Whether the last run has verdicts that rest on the model of its profiles.
    pub fn has_budgets(&self) -> bool {
        self.profiles.outcome.iter().flat_map(|run| &run.variants).any(|variant| variant.budgets.is_some())
    }

    /// For settings that have another model.
    pub fn profile_again(&mut self, settings: &Settings) {
        if let Some(outcome) = self.profiles.outcome.take() {
            self.start_profiles(outcome, settings);
        }
    }

    pub fn look_at(&mut self, focus: Option<&VariantKey>) {
        self.checks.look_at(focus);
        self.profiles.look_at(focus);
        self.is_profiling |= self.profiles.next().is_some();
    }

    /// Whether there is work for [`Self::advance`].
    pub fn has_work(&self) -> bool {
        let is_sharpening = self.profiles.outcome.as_ref().is_some_and(|outcome| outcome.is_sharpening);
        self.unmarked.is_some() || self.is_profiling || self.checks.next().is_some() || is_sharpening
    }

    /// One variant or one slice at a time, so that commands are served in between. The selected variant
    /// has its check and its profile before any other.
    pub fn advance(&mut self, engine: &mut Engine, settings: &Settings, cancel: &Cancel) {
        let limits = settings.run.limits;
        let is_profile_first = self.profiles.is_next_looked_at() && !self.checks.is_next_looked_at();
        if let Some(submission) = &self.unmarked {
            if let Some(mark) = engine.mark(submission, &settings.unsteered(), true, cancel) {
                self.unmarked = None;
                (self.tell)(Update::Marked(Arc::new(mark)));
            }
        } else if !is_profile_first && let Some((id, variant)) = self.checks.next() {
            let found = engine.check_aside(variant, limits, cancel);
            if !cancel.is_set() {
                self.checks.record(id, found);
                self.tell_checks();
            }
        } else if let Some((id, variant)) = self.profiles.next() {
            let found = engine.profile_aside(variant, self.profiles.model, limits, cancel);
            if !cancel.is_set() {
                self.profiles.record(id, found);
                self.tell_outcome(Update::Profiled);
            }
        } else if let Some(outcome) = &mut self.profiles.outcome {
            if outcome.is_sharpening && !self.is_profiling {
                engine.sharpen(outcome, &settings.run, cancel);
                return self.tell_outcome(Update::Sharpened);
            }
            if engine.add_peaks(outcome, limits, cancel, || {}) {
                self.tell_outcome(Update::Profiled);
            }
            // A probe that another command has cut short is begun anew.
            if !cancel.is_set() {
                self.end_profiles();
            }
        }
    }

    fn start_profiles(&mut self, outcome: Outcome, settings: &Settings) {
        let Some(model) = settings.profile else { return };
        let has_profiles = |outcome: &Outcome| outcome.variants.iter().any(|own| own.profile.is_some());
        let had_profiles = has_profiles(&outcome);
        self.profiles.start(outcome, model, settings.profiles_on_demand);
        self.is_profiling = true;
        if had_profiles || self.profiles.outcome.as_ref().is_some_and(has_profiles) {
            self.tell_outcome(Update::Profiled);
        }
    }

    fn end_profiles(&mut self) {
        if std::mem::take(&mut self.is_profiling) {
            self.tell_outcome(Update::AllProfiled);
        }
    }

    fn tell_outcome(&self, update: fn(Arc<Outcome>) -> Update) {
        if let Some(outcome) = &self.profiles.outcome {
            (self.tell)(update(Arc::new(outcome.clone())));
        }
    }

    fn tell_checks(&self) {
        if let Some(outcome) = self.checks.outcome() {
            (self.tell)(Update::CheckedUnasked(Arc::new(outcome)));
        }
    }
}
