//! What `check` has found. A fault belongs to the source, so it outlasts the run that it was found after.

use std::sync::Arc;

use crate::output::assurance;
use crate::results::{Outcome, Status, VariantResult};
use crate::source::Code;

/// Undoing an edit brings an earlier source back, and its faults with it.
const REMEMBERED: usize = 32;

#[derive(Default)]
pub struct Checks {
    /// The one that was asked for since the latest run began.
    current: Option<Arc<Outcome>>,
    /// Those that found a fault or found all clean, oldest first.
    conclusive: Vec<Arc<Outcome>>,
    /// Whether the user has put the messages away.
    is_dismissed: bool,
}

/// A simulator that is too slow, or cannot build the kernel, has found nothing against it.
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
        if check.variants.iter().any(|own| has_finding(own)) || assurance::clean_check(check).is_some() {
            self.conclusive.retain(|old| old.overrides != check.overrides || !is_about(old, &check.sources));
            self.conclusive.push(check.clone());
            self.conclusive.drain(..self.conclusive.len().saturating_sub(REMEMBERED));
        }
        if is_current {
            (self.current, self.is_dismissed) = (Some(check.clone()), false);
        }
    }

    pub fn start_run(&mut self) {
        (self.current, self.is_dismissed) = (None, false);
    }

    /// Puts the messages away. A fault still counts.
    pub fn dismiss(&mut self) {
        (self.current, self.is_dismissed) = (None, true);
    }

    pub fn current(&self) -> Option<&Arc<Outcome>> {
        self.current.as_ref()
    }

    /// The check whose messages go with this run.
    pub fn on_show(&self, run: &Outcome) -> Option<&Arc<Outcome>> {
        if self.is_dismissed {
            return None;
        }
        self.current().or_else(|| self.failed(&run.sources, &run.overrides))
    }

    /// The check that speaks against these sources. Overrides may hide a fault as well as cure it,
    /// so only a clean check with the same ones clears it.
    pub fn failed(&self, sources: &[Arc<Code>], overrides: &[String]) -> Option<&Arc<Outcome>> {
        let has_failed = |check: &&Arc<Outcome>| check.variants.iter().any(|variant| has_error(variant));
        let all = || self.conclusive.iter().chain(&self.current).rev().filter(|own| is_about(own, sources));
        let mut alike = all().filter(|check| check.overrides == overrides);
        match alike.find(|check| has_failed(check) || assurance::clean_check(check).is_some()) {
            Some(check) => Some(check).filter(has_failed),
            None => all().find(has_failed),
        }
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

/// What a check has against a variant. One that it has not seen, as on another device or with
/// another local size, shares the faults of its kernel.
pub fn fault_in<'a>(check: &'a Outcome, variant: &VariantResult) -> Option<&'a Arc<VariantResult>> {
    if let Some(same) = check.variants.iter().find(|own| own.key() == variant.key()) {
        return has_error(same).then_some(same);
    }
    let is_akin = |own: &VariantResult| {
        own.key().template == variant.key().template && own.code().main == variant.code().main
    };
    check.variants.iter().find(|own| has_error(own) && is_akin(own))
}
