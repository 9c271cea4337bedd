//! Builds and verifies some points side by side, all against one reference and with its guesses.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::journal::Entry;
use crate::device::WorkerLease;
use crate::device::protocol::DeviceInfo;
use crate::diagnostic::{Blame, Diagnostic, Severity};
use crate::guess::GuessCorrections;
use crate::host::self_timing;
use crate::plan::{self, Misfit};
use crate::results::tuning::Fate;
use crate::results::{Status, VariantResult};
use crate::run::compare::{BaselineNoise, Candidate, Referee};
use crate::run::error::once_more_if_interrupted;
use crate::run::groups::{self, Group, LARGE_BYTES, Programs};
use crate::run::prepare::{GroupBuild, Prepared};
use crate::run::{Attempt, RunContext, VariantError, schedule};
use crate::search::Point;
use crate::variants::Spec;

/// The variant whose outputs a point must give, as far as no `expect` judges them.
pub struct Reference {
    pub result: Arc<VariantResult>,
    /// A point gets no others, since its time would then be that of another problem.
    pub corrections: GuessCorrections,
    pub noise: Mutex<BaselineNoise>,
}

/// A point with what it stands for.
#[derive(Clone)]
pub struct Subject {
    pub point: Point,
    pub spec: Arc<Spec>,
}

impl Subject {
    pub fn name(&self) -> String {
        self.spec.key.to_string()
    }

    pub fn entry(&self, fate: Fate, ns: Option<u64>, reason: Option<&Diagnostic>) -> Entry {
        let machine_fault = reason.filter(|reason| reason.blame == Blame::Machine).cloned();
        let reason = reason.map(|reason| reason.detail().to_owned());
        Entry { name: self.name(), point: self.point.clone(), fate, ns, reason, machine_fault }
    }

    /// `None` if the result is right, or if there is none yet.
    pub fn failure(&self, result: &VariantResult) -> Option<Entry> {
        let fate = match result.status {
            Status::Pending => return None,
            Status::Ok if result.is_comparable && result.has_launches() => return None,
            Status::Ok if result.is_comparable => Fate::CannotRun,
            Status::Ok | Status::Mismatch => Fate::Wrong,
            Status::BuildError => Fate::BuildError,
            Status::OutOfBounds | Status::Crash => Fate::Crash,
            Status::Timeout => Fate::Timeout,
            Status::LaunchError | Status::Unsupported | Status::Skipped => Fate::CannotRun,
        };
        Some(self.entry(fate, None, Some(&reason(result))))
    }

    pub fn failure_by(&self, error: VariantError) -> Option<Entry> {
        if let VariantError::TooSlow(time) = error {
            return Some(self.entry(Fate::CutShort, Some(time.as_nanos() as u64), None));
        }
        let mut result = VariantResult::pending(self.spec.clone());
        error.apply_to(&mut result, Misfit::Sizes);
        self.failure(&result)
    }
}

/// A result that only differs from the reference's has no error, but a warning.
fn reason(result: &VariantResult) -> Diagnostic {
    let mut warnings = result.diagnostics.iter().filter(|own| own.severity == Severity::Warning);
    match result.problem() {
        Some(problem) => problem.clone(),
        None if !result.has_launches() => Diagnostic::kernel("it has no launch to time"),
        None => warnings
            .rfind(|own| own.blame == Blame::Kernel)
            .map_or_else(|| Diagnostic::kernel("its result is not the reference's"), Diagnostic::clone),
    }
}

/// A point that is right, or else what has become of it.
pub type Verified = Result<VariantResult, Entry>;

pub struct Points<'a> {
    pub context: &'a RunContext<'a>,
    pub reference: &'a Reference,
    pub subjects: &'a [Subject],
    /// A point whose first launch takes longer is cut short.
    pub cutoff: Option<Duration>,
    /// Whether to begin no more of them.
    pub is_over: &'a (dyn Fn() -> bool + Sync),
    /// Hears of each as it is done, with its position.
    pub done: &'a (dyn Fn(usize, Verified) + Sync),
}

impl Points<'_> {
    pub fn verify(&self) {
        let (context, _span) = (self.context, self_timing::span("tune-verify"));
        let members = self.subjects.iter().map(|subject| subject.spec.clone()).enumerate().collect();
        let groups = groups::groups(context, members, &mut Programs::default());
        schedule::share(context, &context.pools[0], groups, &|lease, group| self.verify_group(lease, group));
    }

    /// Returns the rest of the group if it reaches a member that is too large for this worker.
    fn verify_group(&self, lease: &mut WorkerLease, mut group: Group) -> Option<Group> {
        if (self.is_over)() {
            return None;
        }
        group.build_bundle(self.context, lease);
        let build = GroupBuild::of(self.context, lease, &group);
        for (done, (at, spec)) in group.members.iter().enumerate() {
            let ended = match build.for_member(self.context, lease, spec) {
                Ok(prepared) => once_more_if_interrupted(|| self.verify_point(lease, spec, &prepared)),
                Err(error) => Err(error),
            };
            let subject = &self.subjects[*at];
            let verified = match ended {
                // A cancel cuts launches short, and the miss that they would have settled is none.
                _ if self.context.cancel.is_set() => break,
                Err(VariantError::TooLargeForHelper) => {
                    group.members.drain(..done);
                    return Some(group);
                }
                Err(error) => Err(subject.failure_by(error)?),
                Ok(result) => subject.failure(&result).map_or(Ok(result), Err),
            };
            (self.done)(*at, verified);
            if (self.is_over)() {
                break;
            }
        }
        None
    }

    fn verify_point(
        &self,
        lease: &mut WorkerLease,
        spec: &Arc<Spec>,
        prepared: &Prepared,
    ) -> Result<VariantResult, VariantError> {
        let Self { context, reference, .. } = *self;
        let plan = match plan::plan(&prepared.planning(spec, context, &reference.corrections)?) {
            Ok(plan) => plan,
            Err(error) => {
                let error = error.into();
                let mended = prepared.mended(&error, context, lease, spec).ok_or(error)?;
                return self.verify_point(lease, spec, &mended);
            }
        };
        if !lease.is_main() && plan.size() > LARGE_BYTES {
            return Err(VariantError::TooLargeForHelper);
        }
        let attempt = Attempt {
            plan: Arc::new(plan),
            unverified: &prepared.unverified(spec),
            must_write: false,
            keeps_wanted: false,
            cutoff: self.cutoff,
            preview: &|_| {},
        };
        let verification = context.verifier.verify(lease, attempt);
        let result = verification.error.map_or(Ok(verification.result), Err)?;
        let first_passed = Some((0, reference.result.clone()));
        let other_lease = &|device: &DeviceInfo| context.lease(device);
        let referee = &mut Referee { lease, other_lease, known: &mut reference.noise.lock() };
        let candidate = Candidate {
            id: 1,
            result,
            counterpart: None,
            first_passed,
            first_of_sweep: None,
            first_alike: None,
            is_tuned: true,
        };
        let mut result = candidate.compare(referee, true).result;
        // They may be large, and nothing looks at them again.
        for buffer in &mut result.buffers {
            (buffer.after, buffer.wanted, buffer.other_launches) = (None, None, Vec::new());
        }
        Ok(result)
    }
}
