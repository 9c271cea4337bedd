//! Which variants of the last run are still to be checked, and the results that need no new check.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::fingerprint::Fingerprint;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::{Mode, Outcome, Progress, Status, VariantId, VariantResult};
use crate::variants::VariantKey;

/// Only for those that have passed: a run checks its failures itself.
#[derive(Default)]
pub struct CheckQueue {
    /// The last run, if it came to its end.
    run: Option<Outcome>,
    /// One for each of its variants, which is pending until it has been checked.
    results: Vec<Arc<VariantResult>>,
    looked_at: Option<VariantId>,
    known: HashMap<VariantKey, (Fingerprint, Arc<VariantResult>)>,
}

impl CheckQueue {
    pub fn start(&mut self, run: &Outcome) {
        // A save that does not build says nothing of which variants are gone.
        if run.variants.iter().any(|variant| variant.plan.is_some()) {
            let keys: HashSet<_> = run.variants.iter().map(|variant| variant.key()).collect();
            self.known.retain(|key, _| keys.contains(key));
        }
        let result = |variant: &Arc<VariantResult>| match self.known.get(variant.key()) {
            Some((fingerprint, known)) if fingerprint.fits(variant) => {
                VariantResult { spec: variant.spec.clone(), ..VariantResult::clone(known) }
            }
            _ => VariantResult::pending(variant.spec.clone()),
        };
        self.results = run.variants.iter().map(result).map(Arc::new).collect();
        (self.run, self.looked_at) = (Some(run.clone()), None);
    }

    pub fn stop(&mut self) {
        self.run = None;
    }

    /// Puts this variant first, or else the first of the run.
    pub fn look_at(&mut self, focus: Option<&VariantKey>) {
        let Some(run) = self.run.as_ref().filter(|run| !run.variants.is_empty()) else { return };
        self.looked_at = run.variants.iter().position(|variant| Some(variant.key()) == focus).or(Some(0));
    }

    pub fn next(&self) -> Option<(VariantId, &Arc<VariantResult>)> {
        let variants = &self.run.as_ref()?.variants;
        let mut wanted = self.looked_at.into_iter().chain(0..variants.len()).map(|id| (id, &variants[id]));
        wanted
            .find(|(id, variant)| variant.status == Status::Ok && self.results[*id].status == Status::Pending)
    }

    pub fn is_next_looked_at(&self) -> bool {
        self.next().is_some_and(|(id, _)| Some(id) == self.looked_at)
    }

    /// One that could not be checked counts as skipped, with the reason as its message.
    pub fn record(&mut self, id: VariantId, found: Result<VariantResult>) {
        let Some(variant) = self.run.as_ref().map(|run| &run.variants[id]) else { return };
        self.results[id] = Arc::new(match found {
            // The results of many saves are kept, and a plan would keep its inputs.
            Ok(result) => VariantResult { plan: None, build: None, ..result },
            Err(reason) => VariantResult {
                status: Status::Skipped,
                diagnostics: vec![reason],
                ..VariantResult::pending(variant.spec.clone())
            },
        });
        if let (Some(_), Some(fingerprint)) = (self.results[id].inspection, Fingerprint::of(variant)) {
            self.known.insert(variant.key().clone(), (fingerprint, self.results[id].clone()));
        }
    }

    /// Gives up those that are waiting. Returns whether there were any.
    pub fn cancel(&mut self) -> bool {
        let had_any = self.next().is_some();
        while let Some((id, _)) = self.next() {
            self.record(id, Err(Diagnostic::note("the check was cancelled").hint("`r` runs again")));
        }
        had_any
    }

    /// The results so far, as `clplay check` would give them.
    pub fn outcome(&self) -> Option<Outcome> {
        let run = self.run.as_ref()?;
        let passed = self.results.iter().zip(&run.variants).filter(|(_, own)| own.status == Status::Ok);
        Some(Outcome {
            run: run.run,
            save: run.save,
            overrides: run.overrides.clone(),
            sources: run.sources.clone(),
            variants: passed.map(|(result, _)| result.clone()).collect(),
            progress: if self.next().is_some() { Progress::Verifying } else { Progress::Done },
            ..Outcome::new(Mode::Check)
        })
    }
}
