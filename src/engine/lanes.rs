//! Builds and verifies the variants, with several workers where there are several programs.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::builds::Signatures;
use super::evaluation::Evaluation;
use super::faults::Failure;
use super::groups::{Group, LARGE_BYTES, Programs};
use super::pool::{Lane, Pool};
use super::{Mode, Status, VariantResult, check, verify};
use crate::build::{self, Compiled, Program};
use crate::device::protocol::Feature;
use crate::diagnostic::{Blame, Diagnostic};
use crate::host;
use crate::plan::{Lessons, Materials, Obstacle, Sketch};

/// A GPU context takes about half a gigabyte, and more compilers than this gain little.
const MAX_HELPERS: usize = 5;

/// What the variants of one group share once their program has been through the compiler.
struct Prepared {
    build: Option<(Arc<Program>, Arc<Compiled>)>,
    warnings: Vec<Diagnostic>,
    signatures: Result<Signatures, Failure>,
}

impl Evaluation<'_> {
    /// Verifies the variants of `pool`'s device.
    pub fn verify_on(&self, pool: &Pool, programs: &mut Programs) {
        let groups = self.groups(pool, programs);
        let unbuilt = groups.iter().filter(|group| !self.builds.knows(&group.program)).count();
        let helpers = unbuilt.saturating_sub(1).min(host::cores() - 1).min(MAX_HELPERS);
        let (queue, too_large) = (Mutex::new(VecDeque::from(groups)), Mutex::new(Vec::new()));
        let next = || queue.lock().pop_front();

        // The main lane picks first: the warmest worker, and the variant that the user waits for.
        pool.grow(1 + helpers, false);
        let mut main = pool.lane(self.settings.limits, self.cancel);
        let _ = main.take_seat(|| false);
        let mut first = next();
        // With so few cores a second compiler slows the first, whose result is being waited for.
        if let Some(group) = first.take_if(|_| self.settings.is_live && host::cores() <= 2) {
            self.verify_group(&mut main, group);
        }
        let help = || {
            let mut lane = pool.lane(self.settings.limits, self.cancel);
            lane.is_helper = true;
            while lane.take_seat(|| queue.lock().is_empty()).unwrap_or(false)
                && let Some(group) = next()
            {
                let left = self.verify_group(&mut lane, group);
                too_large.lock().extend(left);
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(help);
            }
            for group in first.into_iter().chain(std::iter::from_fn(next)) {
                // What the helpers handed back goes first, or its baseline would keep others waiting.
                self.verify_handed_back(&mut main, &too_large);
                self.verify_group(&mut main, group);
            }
        });
        self.verify_handed_back(&mut main, &too_large);
    }

    fn verify_handed_back(&self, main: &mut Lane, groups: &Mutex<Vec<Group>>) {
        let mut groups = std::mem::take(&mut *groups.lock());
        groups.sort_by_key(|group| group.members[0]);
        for group in groups {
            self.verify_group(main, group);
        }
    }

    /// Returns the members that are too large for a helper.
    fn verify_group(&self, lane: &mut Lane, mut group: Group) -> Option<Group> {
        if self.cancel.is_set() {
            return None;
        }
        if let Some((bundle, tried)) = group.bundle.as_deref() {
            tried.get_or_init(|| self.builds.build_bundle(lane, bundle));
        }
        let prepared = self.prepare(lane, &group.program);
        let stopped = group
            .members
            .iter()
            .position(|&at| !self.cancel.is_set() && !self.verify_member(lane, at, &prepared))?;
        group.members.drain(..stopped);
        Some(group)
    }

    fn prepare(&self, lane: &mut Lane, program: &Arc<Program>) -> Prepared {
        let (program, compiled) = match with_retry(|| self.builds.build(lane, program)) {
            Ok(built) => built,
            Err(failure) => return Prepared { build: None, warnings: Vec::new(), signatures: Err(failure) },
        };
        let diagnostics =
            compiled.diagnostics(&program, &self.board.read(|outcome| outcome.installed.clone()));
        let (signatures, warnings) = match compiled.failure {
            None => (with_retry(|| self.builds.signatures(lane, &program, &compiled)), diagnostics),
            Some(_) => (Err(build_failure(&compiled, diagnostics)), Vec::new()),
        };
        Prepared { build: Some((program, compiled)), warnings, signatures }
    }

    /// Returns false, having done nothing, if the variant is too large for this lane.
    fn verify_member(&self, lane: &mut Lane, at: usize, prepared: &Prepared) -> bool {
        let (entrant, subject) = (&self.entrants[at], &self.subjects[self.entrants[at].subject].0);
        let blank = VariantResult {
            build: prepared.build.clone(),
            diagnostics: prepared.warnings.clone(),
            ..VariantResult::pending(entrant, subject)
        };
        let (mut result, mut is_too_large) = (blank.clone(), false);
        let verified = self.runnable(prepared, &entrant.sketch).and_then(|(program, signatures)| {
            let materials = Materials {
                subject,
                sketch: &entrant.sketch,
                program,
                signatures,
                lessons: &Lessons::default(),
                store: self.store,
                seed: self.settings.seed,
                cancel: self.cancel,
            };
            with_retry(|| {
                verify::with_guesses(materials, self.lessons_of(at), |variant| {
                    result = blank.clone();
                    is_too_large =
                        lane.is_helper && variant.timed.size() + variant.setup.size() > LARGE_BYTES;
                    match self.settings.mode {
                        _ if is_too_large => Ok(()),
                        Mode::Check => check::simulate(self, variant, &mut result),
                        _ => verify::verify(lane, variant, &self.setups, &mut result, &|early| {
                            self.preview(at, early)
                        }),
                    }
                })
            })
        });
        let lessons = verified.unwrap_or_else(|failure| {
            result.fail(failure, self.least_excuse(at));
            self.lessons_of(at).lock().clone()
        });
        if !is_too_large && !self.cancel.is_set() {
            self.complete(at, result, lessons);
        }
        !is_too_large
    }

    /// Some drivers build what they cannot run, and then hang or exit, so features come first.
    fn runnable<'p>(
        &self,
        prepared: &'p Prepared,
        sketch: &Sketch,
    ) -> Result<(&'p Arc<Program>, &'p Signatures), Failure> {
        if let Some((program, _)) = prepared.build.as_ref().filter(|(_, compiled)| compiled.failure.is_none())
        {
            let mut needs = sketch
                .kernels
                .iter()
                .flat_map(|kernel| build::needed_features(&program.outline, Some(kernel)));
            let is_vital = |feature: Feature| {
                matches!(feature, Feature::DeviceEnqueue | Feature::Pipes | Feature::Images)
            };
            if let Some((feature, token)) =
                needs.find(|(feature, _)| is_vital(*feature) && !program.device.supports(*feature))
            {
                let lack =
                    self.board.read(|outcome| build::unsupported(program, feature, &outcome.installed));
                return Err(Failure::unfit(lack.at(program.code.locate(token).as_ref())));
            }
        }
        let signatures = prepared.signatures.as_ref().map_err(Failure::clone)?;
        prepared.build.as_ref().map(|(program, _)| (program, signatures)).ok_or(Failure::Cancelled)
    }

    /// The least obstacle that makes this variant skipped and not failed.
    fn least_excuse(&self, at: usize) -> Obstacle {
        let entrant = &self.entrants[at];
        let is_one_of_several_devices = !self.subjects[entrant.subject].0.suffix.is_empty();
        if !entrant.sketch.params.is_empty() {
            Obstacle::Sizes
        } else if self.settings.skips_unfit || is_one_of_several_devices {
            Obstacle::Device
        } else {
            Obstacle::SwitchedOff
        }
    }

    /// Shows a result early, unless its standing depends on a comparison that is still to come.
    fn preview(&self, at: usize, result: &VariantResult) {
        if !result.expected.is_empty() || self.entrants[at].candidates.is_empty() {
            self.board.update(|outcome| {
                outcome.variants[at] = Arc::new(result.clone());
                outcome.compiles = self.builds.compiles();
            });
        }
    }
}

fn build_failure(compiled: &Compiled, diagnostics: Vec<Diagnostic>) -> Failure {
    match diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) if error.blame == Blame::Device => Failure::unfit(error.clone()),
        Some(error) if compiled.is_too_large() => {
            Failure::Unfit(Status::BuildError, Box::new(error.clone()), Obstacle::Device)
        }
        _ => Failure::Failed(Status::BuildError, diagnostics),
    }
}

/// Tries once more if the worker was killed from outside.
fn with_retry<T>(mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T, Failure> {
    match attempt() {
        Err(Failure::Interrupted(_)) => attempt(),
        settled => settled,
    }
}
