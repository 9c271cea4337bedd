//! Builds and verifies the variants, with several workers where there are several programs.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::evaluation::Evaluation;
use super::faults::Failure;
use super::pool::{Lane, Pool};
use super::{Mode, Status, VariantResult, check, verify};
use crate::compiler::{self, Compiled, Program};
use crate::diagnostic::Blame;
use crate::plan::{Lessons, Materials, Obstacle};
use crate::protocol::Feature;
use crate::{host, plan};

/// A GPU context takes about half a gigabyte, and more compilers than this gain little.
const MAX_HELPERS: usize = 5;
/// Only the main worker runs variants with more bytes than this, so memory stays that of one.
const HELPER_BYTES: usize = 64 << 20;

/// Variants that share a program.
struct Group {
    program: Arc<Program>,
    members: Vec<usize>,
}

struct Queue {
    groups: Mutex<VecDeque<Group>>,
    /// Built by a helper, but too large for it to run.
    heavy: Mutex<Vec<Group>>,
}

impl Evaluation<'_> {
    /// Verifies the variants of `pool`'s device that are not verified yet.
    pub fn verify_on(&self, pool: &Pool, programs: &mut Vec<(usize, Arc<Program>)>) {
        let groups = self.groups(pool, programs);
        let unbuilt = groups.iter().filter(|group| !self.builds.knows(&group.program)).count();
        let helpers = unbuilt.saturating_sub(1).min(host::cores() - 1).min(MAX_HELPERS);
        let queue = Queue { groups: Mutex::new(groups.into()), heavy: Mutex::default() };
        let lane = || pool.lane(self.settings.limits, self.cancel);
        let mut main = lane();
        pool.grow(1 + helpers, false);
        // The main lane picks first: the warmest worker, and the variant that the user waits for.
        let _ = main.take_seat(|| false);
        let mut next = queue.groups.lock().pop_front();
        std::thread::scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|| {
                    let mut helper = lane();
                    helper.is_helper = true;
                    while helper.take_seat(|| queue.groups.lock().is_empty()).unwrap_or(false)
                        && let Some(group) = { queue.groups.lock().pop_front() }
                    {
                        self.verify_group(&mut helper, group, &queue);
                    }
                });
            }
            while let Some(group) = next.take() {
                self.verify_group(&mut main, group, &queue);
                next = queue.groups.lock().pop_front();
            }
        });
        let mut heavy = std::mem::take(&mut *queue.heavy.lock());
        heavy.sort_by_key(|group| group.members[0]);
        heavy.into_iter().for_each(|group| self.verify_group(&mut main, group, &queue));
    }

    fn groups(&self, pool: &Pool, programs: &mut Vec<(usize, Arc<Program>)>) -> Vec<Group> {
        let mut waiting: Vec<usize> = (0..self.entrants.len())
            .filter(|&at| {
                std::ptr::eq(self.subjects[self.entrants[at].subject].1, pool)
                    && self.tally.lock().verified[at].is_none()
            })
            .collect();
        let mut program_of = |at: usize| {
            let (subject, flags) = (self.entrants[at].subject, &self.entrants[at].sketch.flags);
            programs
                .iter()
                .rfind(|(owner, program)| *owner == subject && program.flags == *flags)
                .map(|(_, program)| program.clone())
                .unwrap_or_else(|| {
                    let (code, device) = (&self.subjects[subject].0.code, &pool.entry.info);
                    programs
                        .push((subject, Arc::new(Program::new(code.clone(), flags.clone(), device.clone()))));
                    programs[programs.len() - 1].1.clone()
                })
        };
        let is_edited = |at: usize, program: &Program| {
            let sketch = &self.entrants[at].sketch;
            let old = self.earlier.get(&sketch.name).and_then(|(_, old)| old.plan.as_ref());
            old.is_some_and(|old| {
                sketch.kernels.iter().any(|kernel| {
                    old.program.outline.fingerprint(kernel) != program.outline.fingerprint(kernel)
                })
            })
        };
        // What was edited goes first, then what is being looked at. Large results cannot wait
        // around for their baselines, so those keep their order.
        let is_small = self
            .earlier
            .values()
            .filter_map(|(_, old)| old.plan.as_ref())
            .all(|old| old.timed.size() <= HELPER_BYTES);
        if is_small && !self.earlier.is_empty() {
            waiting.sort_by_cached_key(|&at| {
                (
                    !is_edited(at, &program_of(at)),
                    self.settings.focus.as_ref() != Some(&self.entrants[at].sketch.name),
                )
            });
        }
        let mut groups: Vec<Group> = Vec::new();
        for at in waiting {
            let program = program_of(at);
            match groups.iter_mut().rfind(|group| Arc::ptr_eq(&group.program, &program)) {
                Some(group) => group.members.push(at),
                None => groups.push(Group { program, members: vec![at] }),
            }
        }
        groups
    }

    fn verify_group(&self, lane: &mut Lane, group: Group, queue: &Queue) {
        let built = with_retry(|| self.builds.build(lane, &group.program));
        let diagnostics = built
            .as_ref()
            .map(|(program, compiled)| {
                compiled.diagnostics(program, &self.board.read(|outcome| outcome.installed.clone()))
            })
            .unwrap_or_default();
        let prepared = built.clone().and_then(|(program, compiled)| match &compiled.failure {
            None => with_retry(|| self.builds.signatures(lane, &program, &compiled))
                .map(|signatures| (program, signatures)),
            Some(_) => Err(build_failure(&compiled, &diagnostics)),
        });
        for (position, &at) in group.members.iter().enumerate().take_while(|_| !self.cancel.is_set()) {
            let (entrant, (subject, _)) = (&self.entrants[at], &self.subjects[self.entrants[at].subject]);
            let mut blank = VariantResult::pending(entrant, subject);
            blank.build = built.clone().ok();
            blank.diagnostics.extend(diagnostics.iter().filter(|_| prepared.is_ok()).cloned());
            let (mut result, mut is_heavy) = (blank.clone(), false);
            let verified = prepared.clone().and_then(|(program, signatures)| {
                self.require_features(&program, &entrant.sketch)?;
                let materials = Materials {
                    subject,
                    sketch: &entrant.sketch,
                    program: &program,
                    signatures: &signatures,
                    lessons: &Lessons::default(),
                    store: self.store,
                    seed: self.settings.seed,
                    cancel: self.cancel,
                };
                with_retry(|| {
                    verify::with_guesses(materials, self.lessons_of(at), |variant| {
                        result = blank.clone();
                        is_heavy =
                            lane.is_helper && variant.timed.size() + variant.setup.size() > HELPER_BYTES;
                        match self.settings.mode {
                            _ if is_heavy => Ok(()),
                            Mode::Check => check::simulate(self, variant, &mut result),
                            _ => verify::verify(lane, variant, &self.setups, &mut result, &|preview| {
                                self.preview(at, preview)
                            }),
                        }
                    })
                })
            });
            if is_heavy {
                return queue
                    .heavy
                    .lock()
                    .push(Group { members: group.members[position..].to_vec(), ..group });
            }
            let lessons = verified.unwrap_or_else(|failure| {
                let excused = match () {
                    () if !entrant.sketch.params.is_empty() => Obstacle::Sizes,
                    () if self.settings.skips_unfit || !subject.suffix.is_empty() => Obstacle::Device,
                    () => Obstacle::SwitchedOff,
                };
                result.fail(failure, excused);
                self.lessons_of(at).lock().clone()
            });
            if !self.cancel.is_set() {
                self.complete(at, result, lessons);
            }
        }
    }

    /// Shows a result early, unless its standing depends on a comparison that is still to come.
    fn preview(&self, at: usize, result: &VariantResult) {
        if !result.expected.is_empty() || self.entrants[at].candidates.is_empty() {
            self.board.update(|outcome| {
                (outcome.variants[at], outcome.compiles) = (Arc::new(result.clone()), self.builds.compiles())
            });
        }
    }

    /// Some drivers build what they cannot run, and then hang or exit.
    fn require_features(&self, program: &Program, sketch: &plan::Sketch) -> Result<(), Failure> {
        let mut needs = sketch
            .kernels
            .iter()
            .flat_map(|kernel| compiler::needed_features(&program.outline, Some(kernel)));
        let Some((feature, token)) = needs.find(|(feature, _)| {
            matches!(feature, Feature::DeviceEnqueue | Feature::Pipes | Feature::Images)
                && !program.device.supports(*feature)
        }) else {
            return Ok(());
        };
        Err(Failure::unfit(
            self.board
                .read(|outcome| compiler::unsupported(program, feature, &outcome.installed))
                .at(program.code.locate(token).as_ref()),
        ))
    }
}

fn build_failure(compiled: &Compiled, diagnostics: &[crate::diagnostic::Diagnostic]) -> Failure {
    match diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) if error.blame == Blame::Device => Failure::unfit(error.clone()),
        Some(error) if compiled.is_too_large() => {
            Failure::Unfit(Status::BuildError, Box::new(error.clone()), Obstacle::Device)
        }
        _ => Failure::Failed(Status::BuildError, diagnostics.to_vec()),
    }
}

/// Tries once more if the worker was killed from outside.
pub fn with_retry<T>(mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T, Failure> {
    match attempt() {
        Err(Failure::Interrupted(_)) => attempt(),
        settled => settled,
    }
}
