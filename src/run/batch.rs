//! Takes a batch of specs through the build, the plan and the verified launch.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;

use super::compare::{BaselineNoise, Referee};
use super::error::once_more_if_interrupted;
use super::groups::{self, Group, LARGE_BYTES, Programs};
use super::prepare::{GroupBuild, Prepared};
use super::retry::Budget;
use super::{
    Attempt, Results, RunContext, VariantError, compare, dump, lone_writes, overreach, retry, schedule,
};
use crate::device::WorkerLease;
use crate::device::protocol::DeviceInfo;
use crate::guess::GuessCorrections;
use crate::plan::{Misfit, Plan};
use crate::results::{Progress, VariantId, VariantResult};
use crate::variants::Spec;

/// How often the variants are verified, at most, for their guessed sizes to settle.
const MOST_TRIES: usize = 4;
/// How often to look whether a retry under way has become worth showing.
const RETRY_WATCH: Duration = Duration::from_millis(250);

/// Verifies these in place of any variants so far. When one makes a guessed buffer grow, all run again, so
/// that they share their inputs. That counts as a retry of each.
pub fn verify(context: &RunContext, specs: Vec<Spec>, programs: &mut Programs, results: &mut Results) {
    results.start(specs);
    for tries in 1..=MOST_TRIES {
        verify_pending(context, programs, results);
        if context.cancel.is_set() || results.share_their_guesses() || tries == MOST_TRIES {
            break;
        }
        results.restart();
    }
    overreach::judge(results);
    lone_writes::judge(results);
}

fn verify_pending(context: &RunContext, programs: &mut Programs, results: &mut Results) {
    let pending = results.pending();
    let batch = Batch { context, results: Mutex::new(results), noise: Mutex::default() };
    std::thread::scope(|scope| {
        let (_until_done, done) = crossbeam_channel::bounded(0);
        scope.spawn(|| batch.watch_retries(done));
        for pool in context.pools {
            let members = pending.iter().filter(|(_, spec)| spec.workload.device.index == pool.device.index);
            let groups = groups::groups(context, members.cloned().collect(), programs);
            if !groups.is_empty() {
                schedule::share(context, pool, groups, &|lease, group| batch.verify_group(lease, group));
            }
        }
    });
}

/// What the threads of one batch share.
struct Batch<'a, 'r> {
    context: &'a RunContext<'a>,
    results: Mutex<&'a mut Results<'r>>,
    noise: Mutex<BaselineNoise>,
}

/// A variant's result before it has been compared with any other.
struct Verified {
    result: VariantResult,
    /// Those that it needed, if it ran to its end.
    corrections: Option<GuessCorrections>,
}

impl Batch<'_, '_> {
    /// The thread of a retry that hangs cannot tell of it.
    fn watch_retries(&self, done: Receiver<()>) {
        while done.recv_timeout(RETRY_WATCH) == Err(RecvTimeoutError::Timeout) {
            self.results.lock().show_retries((self.context.clock)());
        }
    }

    /// Returns the rest of the group if it reaches a member that is too large for this worker.
    fn verify_group(&self, lease: &mut WorkerLease, mut group: Group) -> Option<Group> {
        let context = self.context;
        if context.cancel.is_set() {
            return None;
        }
        group.build_bundle(context, lease);
        let build = GroupBuild::of(context, lease, &group);
        self.results.lock().record_progress(Progress::Verifying);
        for (done, (id, spec)) in group.members.iter().enumerate() {
            let verified = match build.for_member(context, lease, spec) {
                _ if context.cancel.is_set() => return None,
                Ok(prepared) => self.verify_variant(lease, *id, spec, &prepared),
                Err(error) => Some(self.failed(VariantResult::pending(spec.clone()), error)),
            };
            let Some(verified) = verified else {
                group.members.drain(..done);
                return Some(group);
            };
            if !context.cancel.is_set() {
                self.hand_in(lease, *id, verified);
            }
        }
        None
    }

    /// `None` if the variant is too large for this worker.
    fn verify_variant(
        &self,
        lease: &mut WorkerLease,
        id: VariantId,
        spec: &Arc<Spec>,
        prepared: &Prepared,
    ) -> Option<Verified> {
        let context = self.context;
        let unverified = prepared.unverified(spec);
        let corrections = self.results.lock().corrections(id).clone();
        let planning = match prepared.planning(spec, context, &corrections) {
            Ok(planning) => planning,
            Err(error) => return Some(self.failed(unverified, error)),
        };
        let preview =
            |early: &VariantResult| self.results.lock().preview(id, early, context.builds.compiles());

        // The result is that of the last attempt, whether it worked or not.
        let mut result = unverified.clone();
        let mut attempt = |plan: &Arc<Plan>, must_write: bool| {
            if !lease.is_main() && plan.size() > LARGE_BYTES {
                return Err(VariantError::TooLargeForHelper);
            }
            // What the attempt before left may be large.
            result = unverified.clone();
            let keeps_wanted = context.options.dump.is_some();
            let attempt = Attempt {
                plan: plan.clone(),
                unverified: &unverified,
                must_write,
                keeps_wanted,
                cutoff: None,
                preview: &preview,
            };
            let verification = context.verifier.verify(lease, attempt);
            result = verification.result;
            verification.error.map_or(Ok(()), Err)
        };
        let announce =
            |retry, shown_from| self.results.lock().start_retry(id, retry, shown_from, (context.clock)());
        let mut budget = Budget::new(context, &spec.key, self.results.lock().spending(id), &announce);
        let ended =
            once_more_if_interrupted(|| retry::until_guesses_fit(planning, &mut budget, &mut attempt));
        self.results.lock().end_retries(id, budget.spending, (context.clock)());
        match ended {
            Err(VariantError::TooLargeForHelper) => None,
            Ok(corrections) => Some(Verified { result, corrections: Some(corrections) }),
            Err(error) => match prepared.mended(&error, context, lease, spec) {
                Some(mended) => self.verify_variant(lease, id, spec, &mended),
                None => Some(self.failed(result, error)),
            },
        }
    }

    fn failed(&self, mut result: VariantResult, error: VariantError) -> Verified {
        let key = result.key();
        let excused = if !key.params.is_empty() {
            Misfit::Sizes
        } else if self.context.options.skips_unfit || key.device.is_some() {
            Misfit::Device
        } else {
            Misfit::SwitchedOff
        };
        error.apply_to(&mut result, excused);
        Verified { result, corrections: None }
    }

    /// Then compares all that can now be compared, which may take more launches.
    fn hand_in(&self, lease: &mut WorkerLease, id: VariantId, Verified { result, corrections }: Verified) {
        let context = self.context;
        let other_lease = &|device: &DeviceInfo| context.lease(device);
        let referee = &mut Referee { lease, other_lease, known: &mut BaselineNoise::new() };
        let result = compare::with_earlier(result, context.earlier, referee);
        self.results.lock().complete(id, result, corrections, context.builds.compiles());
        let next = || self.results.lock().take_uncompared();
        while let Some(candidate) = next() {
            let referee = &mut Referee { lease, other_lease, known: &mut self.noise.lock() };
            let mut compared = candidate.compare(referee, context.verifier.reads_outputs());
            // A cancel cuts those launches short, and the miss that they would have settled is none.
            if context.cancel.is_set() {
                return;
            }
            // Dumps come first, since [`Results`] may let go of a buffer to save memory.
            if let Some(folder) = &context.options.dump {
                let failure = dump::write(folder, &compared.result).err();
                compared.result.diagnostics.extend(failure);
            }
            self.results.lock().record_comparison(compared);
        }
    }
}
