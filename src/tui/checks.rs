//! What `check` has found. A fault belongs to the source, so it outlasts the run that it was found after.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::output::assurance;
use crate::results::{Outcome, Status, VariantResult};
use crate::source::Code;
use crate::variants::VariantKey;

/// Undoing an edit brings an earlier source back, and its faults with it.
const REMEMBERED: usize = 32;

#[derive(Default)]
pub struct Checks {
    /// The one that was asked for since the latest run began.
    current: Option<Arc<Outcome>>,
    /// The one that has followed the latest run by itself.
    unasked: Option<Arc<Outcome>>,
    /// Those that found a fault or found all clean, oldest first.
    conclusive: Vec<Conclusive>,
    /// Whether the user has put the messages away.
    is_dismissed: bool,
}

struct Conclusive {
    check: Arc<Outcome>,
    was_asked: bool,
}

/// How far the checker has got with one variant.
#[derive(Clone, Copy)]
pub enum Standing<'a> {
    Unchecked,
    /// It could not be checked, or the check was cancelled.
    Skipped(&'a Diagnostic),
    Clean(&'a VariantResult),
    Faulty(&'a VariantResult),
}

/// A check that is too slow, or cannot build the kernel, has found nothing against it.
fn has_finding(variant: &VariantResult) -> bool {
    variant.status == Status::OutOfBounds || variant.inspection.is_some_and(|own| own.has_findings)
}

fn has_error(variant: &VariantResult) -> bool {
    variant.diagnostics.iter().any(|diagnostic| diagnostic.is_error())
}

/// A run may have more files than its check, such as an old revision's, and reads headers only as it goes.
fn is_about(check: &Outcome, sources: &[Arc<Code>]) -> bool {
    let files: Vec<_> = sources.iter().flat_map(|code| code.files()).collect();
    let mut checked = check.sources.iter().flat_map(|code| code.files());
    check.sources.iter().all(|code| files.contains(&code.main))
        && checked.all(|own| files.iter().all(|file| file.name != own.name || *file == own))
}

impl Checks {
    pub fn receive(&mut self, check: &Arc<Outcome>, is_current: bool) {
        self.remember(check, true);
        if is_current {
            (self.current, self.is_dismissed) = (Some(check.clone()), false);
        }
    }

    pub fn receive_unasked(&mut self, check: &Arc<Outcome>, is_current: bool) {
        self.remember(check, false);
        if is_current {
            let faults = |check: &Arc<Outcome>| check.variants.iter().filter(|own| has_finding(own)).count();
            self.is_dismissed &= faults(check) <= self.unasked.as_ref().map_or(0, faults);
            self.unasked = Some(check.clone());
        }
    }

    /// An unasked check lacks Oclgrind's opinion, so it does not replace one that was asked for.
    fn remember(&mut self, check: &Arc<Outcome>, was_asked: bool) {
        if check.variants.iter().any(|own| has_finding(own)) || assurance::clean_check(check).is_some() {
            self.conclusive.retain(|old| {
                let is_alike = old.check.overrides == check.overrides && is_about(&old.check, &check.sources);
                !is_alike || old.was_asked != was_asked
            });
            self.conclusive.push(Conclusive { check: check.clone(), was_asked });
            self.conclusive.drain(..self.conclusive.len().saturating_sub(REMEMBERED));
        }
    }

    pub fn start_run(&mut self) {
        (self.current, self.unasked, self.is_dismissed) = (None, None, false);
    }

    /// Puts the messages away. A fault still counts.
    pub fn dismiss(&mut self) {
        (self.current, self.is_dismissed) = (None, true);
    }

    pub fn current(&self) -> Option<&Arc<Outcome>> {
        self.current.as_ref()
    }

    pub fn unasked(&self) -> Option<&Arc<Outcome>> {
        self.unasked.as_ref()
    }

    /// The check whose messages go with this run.
    pub fn on_show(&self, run: &Outcome) -> Option<&Arc<Outcome>> {
        if self.is_dismissed {
            return None;
        }
        self.failed(&run.sources, &run.overrides).or(self.current())
    }

    /// The check that speaks against these sources. Overrides may hide a fault as well as cure it,
    /// so only a clean check with the same ones clears it.
    pub fn failed(&self, sources: &[Arc<Code>], overrides: &[String]) -> Option<&Arc<Outcome>> {
        let has_failed = |check: &&Arc<Outcome>| check.variants.iter().any(|variant| has_error(variant));
        let conclusive = self.conclusive.iter().map(|own| &own.check);
        let all = conclusive.chain(&self.current).rev().filter(|own| is_about(own, sources));
        let alike = all.clone().filter(|check| check.overrides == overrides);
        let is_cleared = alike.clone().any(|check| assurance::clean_check(check).is_some());
        alike.chain(all.filter(|_| !is_cleared)).find(has_failed)
    }

    /// Whether one check has been through all the variants of these sources, and found nothing.
    pub fn is_clean(&self, sources: &[Arc<Code>], overrides: &[String]) -> bool {
        let is_clean = |own: &Arc<VariantResult>| own.inspection.is_some_and(|found| !found.has_findings);
        let mut checks = self.conclusive.iter().map(|own| &own.check);
        checks.any(|check| {
            check.overrides == overrides && is_about(check, sources) && check.variants.iter().all(is_clean)
        })
    }

    /// `variant` is one of `run`'s.
    pub fn standing<'a>(&'a self, run: &Outcome, variant: &'a VariantResult) -> Standing<'a> {
        let failed = self.failed(&run.sources, &run.overrides);
        if let Some(faulty) = failed.and_then(|check| fault_in(check, variant)) {
            return Standing::Faulty(faulty);
        }
        let checks = self.unasked.iter().chain(&self.current).filter(|check| check.run == run.run);
        let checked = checks.filter_map(|check| check.variants.iter().find(|own| own.key() == variant.key()));
        let mut standing = Standing::Unchecked;
        for own in checked.map(|own| &**own).chain([variant]) {
            match (own.inspection, own.diagnostics.last()) {
                (Some(found), _) if found.has_findings => return Standing::Faulty(own),
                (Some(_), _) => standing = Standing::Clean(own),
                (None, Some(reason)) if own.status == Status::Skipped => standing = Standing::Skipped(reason),
                (None, _) => {}
            }
        }
        standing
    }

    /// Those of the run's variants whose standing is `Faulty` by a check, in one pass.
    pub fn faulty<'a>(&self, run: &'a Outcome) -> HashSet<&'a VariantKey> {
        let Some(check) = self.failed(&run.sources, &run.overrides) else { return HashSet::new() };
        let seen: HashMap<_, _> = check.variants.iter().map(|own| (own.key(), own)).collect();
        let mut faults: Vec<_> = check.variants.iter().filter(|own| has_error(own)).collect();
        faults.dedup_by(|a, b| is_akin(a, b));
        let is_faulty = |variant: &&Arc<VariantResult>| {
            fault_among(seen.get(variant.key()).copied(), faults.iter().copied(), variant).is_some()
        };
        run.variants.iter().filter(is_faulty).map(|variant| variant.key()).collect()
    }

    /// The run with the check's errors as its own, for a report.
    pub fn amended(&self, run: &Outcome) -> Outcome {
        let mut amended = run.clone();
        let Some(check) = self.failed(&run.sources, &run.overrides) else { return amended };
        for variant in &mut amended.variants {
            let Some(faulty) = fault_in(check, variant) else { continue };
            let variant = Arc::make_mut(variant);
            variant.diagnostics.extend(faulty.diagnostics.iter().filter(|own| own.is_error()).cloned());
            if variant.status == Status::Ok {
                (variant.status, variant.inspection) = (faulty.status, faulty.inspection);
                (variant.verdict, variant.comparison) = (None, None);
            }
        }
        amended
    }
}

/// What a check has against a variant.
fn fault_in<'a>(check: &'a Outcome, variant: &VariantResult) -> Option<&'a Arc<VariantResult>> {
    let same = check.variants.iter().find(|own| own.key() == variant.key());
    fault_among(same, check.variants.iter(), variant)
}

/// `same` is the check's result for that very variant. One that it has not seen, as on another device or
/// with another local size, shares the faults of its kernel among the `others`.
fn fault_among<'a>(
    same: Option<&'a Arc<VariantResult>>,
    mut others: impl Iterator<Item = &'a Arc<VariantResult>>,
    variant: &VariantResult,
) -> Option<&'a Arc<VariantResult>> {
    match same {
        Some(same) => has_error(same).then_some(same),
        None => others.find(|own| has_error(own) && is_akin(own, variant)),
    }
}

fn is_akin(own: &VariantResult, other: &VariantResult) -> bool {
    own.key().template == other.key().template && own.code().main == other.code().main
}
