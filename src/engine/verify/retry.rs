//! Launches again with better guesses for as long as a guess may be at fault.

use parking_lot::Mutex;

use super::Setback;
use crate::device::protocol::Overrun;
use crate::diagnostic::{Blame, Diagnostic};
use crate::engine::Status;
use crate::engine::faults::Failure;
use crate::plan::{self, Approach, Family, Guess, Lessons, Materials, Pass, Rejection, Tactic, Variant};
use crate::source::scan::ParamUse;

/// Launches that one tactic may spend on growing buffers.
const ATTEMPTS: usize = 24;

/// A setback, and whether it happened in the setup.
type Attempted = Result<(), (Setback, bool)>;

/// How a tactic ended, when it gave no result.
enum Impasse {
    /// Other guesses would not help.
    Final(Failure),
    /// With these lessons the kernel wrote nothing.
    Idle(Lessons),
    /// No buffer lengths fit the other guesses.
    Astray(Failure),
    /// It crashed or timed out; the tactic is the one that may get past that.
    Died(Failure, Tactic),
}

struct Search<'a, F> {
    materials: Materials<'a>,
    family: Family,
    attempt: F,
    /// What ended the first guesses, if the user should hear of it.
    death: Option<Diagnostic>,
    /// The guesses that the last tactic started with.
    opening: Option<Vec<Guess>>,
    has_skipped_edge: bool,
}

/// Runs `attempt` until it succeeds or the guesses are not at fault. Returns the lessons that the
/// result rests on. Only those of a success are shared, so a broken kernel costs the others nothing.
pub fn with_guesses(
    materials: Materials,
    shared: &Mutex<Lessons>,
    attempt: impl FnMut(&mut Variant) -> Attempted,
) -> Result<Lessons, Failure> {
    let known = shared.lock().clone();
    let mut search = Search {
        family: materials.family(),
        materials,
        attempt,
        death: None,
        opening: None,
        has_skipped_edge: false,
    };
    let lessons = search.run(&known)?;
    shared.lock().absorb(&lessons);
    Ok(lessons)
}

impl<F: FnMut(&mut Variant) -> Attempted> Search<'_, F> {
    fn run(&mut self, known: &Lessons) -> Result<Lessons, Failure> {
        let first = known.approach(&self.family).tactic;
        let (mut next, mut idle) = (Some(first), None);
        while let Some(tactic) = next {
            let mut lessons = known.clone();
            lessons.adopt(&self.family, Approach { tactic, margin: 0 });
            next = tactic.next();
            match self.refine(lessons, true) {
                Ok(lessons) => return Ok(lessons),
                Err(Impasse::Final(failure)) if tactic == first || matches!(failure, Failure::Cancelled) => {
                    return Err(failure);
                }
                Err(Impasse::Idle(lessons)) => idle = idle.or(Some(lessons)),
                Err(Impasse::Died(failure, remedy)) if idle.is_none() => {
                    if remedy <= tactic {
                        return Err(failure);
                    }
                    self.death = self.death.take().or_else(|| first_diagnostic(&failure));
                    next = Some(remedy);
                }
                Err(Impasse::Died(..)) => break,
                Err(Impasse::Final(_) | Impasse::Astray(_)) => {}
            }
        }
        // Nothing did better, so the plainest attempt is the one to show.
        self.death = None;
        self.refine(idle.unwrap_or_else(|| known.clone()), false).map_err(|impasse| match impasse {
            Impasse::Final(failure) | Impasse::Astray(failure) | Impasse::Died(failure, _) => failure,
            Impasse::Idle(_) => unreachable!("only a tentative variant is turned down for writing nothing"),
        })
    }

    fn plan(&self, lessons: &Lessons) -> Result<Variant, Failure> {
        plan::plan(&Materials { lessons, ..self.materials }).map_err(|rejection| match rejection {
            Rejection::Invalid(diagnostic) => Failure::invalid(diagnostic),
            Rejection::Unfit(diagnostic, obstacle) => Failure::blocked(diagnostic, obstacle),
        })
    }

    /// Keeps to one tactic, and grows buffers and margins until they fit.
    fn refine(&mut self, mut lessons: Lessons, is_tentative: bool) -> Result<Lessons, Impasse> {
        let (mut shortfall, mut last_overrun) = (None, None);
        for round in 0..ATTEMPTS {
            let mut variant = self.plan(&lessons).map_err(|failure| match last_overrun.take() {
                Some(overrun) => Impasse::Astray(overrun),
                None => Impasse::Final(failure),
            })?;
            if round == 0
                && is_tentative
                && self.opening.replace(variant.guesses.clone()).as_ref() == Some(&variant.guesses)
            {
                break;
            }
            variant.is_tentative = is_tentative && steered(&variant).is_some() && variant.checks.is_empty();
            variant.warnings.extend(self.death.as_ref().map(fell_back));
            let Err((setback, in_setup)) = (self.attempt)(&mut variant) else { return Ok(lessons) };
            match setback {
                Setback::Failure(Failure::Failed(Status::Crash, _))
                    if self.skip_edge(&variant, &mut lessons) => {}
                Setback::Failure(failure) => return Err(judge_failure(failure, &variant)),
                Setback::Idle => return Err(Impasse::Idle(lessons)),
                Setback::ReadFirst(names) => lessons.zeroed.extend(names),
                Setback::Overran(overruns, failure) => {
                    let pass = if in_setup { &variant.setup } else { &variant.timed };
                    let strays = nearest(&overruns, pass);
                    let is_ours = strays.iter().any(|stray| pass.buffers[stray.buffer].is_length_guessed);
                    let failure = admit_guesses(failure, &variant, is_ours);
                    if !is_ours {
                        return Err(Impasse::Final(failure));
                    }
                    let has_grown = grow(&strays, pass, &mut lessons);
                    let has_moved =
                        variant.is_range_guessed && self.widen(&strays, pass, &mut lessons, &mut shortfall);
                    if !has_grown && !has_moved && !self.skip_edge(&variant, &mut lessons) {
                        return Err(Impasse::Astray(failure));
                    }
                    last_overrun = Some(failure);
                }
            }
        }
        let hopeless =
            Diagnostic::input("no guess fits this kernel").hint("state its sizes with `global` and `arg`");
        Err(Impasse::Astray(last_overrun.unwrap_or(Failure::invalid(hopeless))))
    }

    /// Leaves out the first ids on the chance that an index wrapped there. Tried once.
    fn skip_edge(&mut self, variant: &Variant, lessons: &mut Lessons) -> bool {
        let is_worth_trying = !self.has_skipped_edge && may_have_wrapped(variant);
        if is_worth_trying {
            self.has_skipped_edge = true;
            lessons.adopt(&self.family, Approach { margin: 2, ..lessons.approach(&self.family) });
        }
        is_worth_trying
    }

    /// Starts the ids later, as long as that brings the accesses before a buffer nearer to it.
    fn widen(
        &self,
        strays: &[Overrun],
        pass: &Pass,
        lessons: &mut Lessons,
        last: &mut Option<usize>,
    ) -> bool {
        let elements = |stray: &Overrun| {
            stray.nearest.div_euclid(pass.buffers[stray.buffer].ty.size() as i64).unsigned_abs() as usize
        };
        let Some(short) = strays.iter().filter(|stray| stray.nearest < 0).map(elements).max() else {
            return false;
        };
        let dimensions = pass.steps[0].global.len();
        let is_receding = last.replace(short).is_some_and(|last| short > 2 * last + 1024);
        let wider = lessons.approach(&self.family).widened(short, dimensions).filter(|_| !is_receding);
        wider.map(|wider| lessons.adopt(&self.family, wider)).is_some()
    }
}

/// An index read from beyond a short buffer is garbage, so only the nearest misses are true ones.
fn nearest(overruns: &[Overrun], pass: &Pass) -> Vec<Overrun> {
    let miss = |stray: &Overrun| match stray.nearest {
        ..0 => stray.nearest.unsigned_abs(),
        after => after.abs_diff(pass.buffers[stray.buffer].size() as i64),
    };
    let overruns: Vec<Overrun> = overruns.iter().map(|&stray| unwrapped(stray, pass)).collect();
    let reach = overruns.iter().map(miss).min().unwrap_or(0).max(1 << 16);
    overruns.into_iter().filter(|stray| miss(stray) <= reach).collect()
}

/// An unsigned index that went below zero shows as one just short of 2^32.
fn unwrapped(stray: Overrun, pass: &Pass) -> Overrun {
    let size = pass.buffers[stray.buffer].ty.size() as i64;
    let before = stray.nearest - (size << 32);
    if (-(size << 20)..0).contains(&before) { Overrun { nearest: before, ..stray } } else { stray }
}

/// With elements of more than four bytes, such an index lands anywhere, so only a try can tell.
fn may_have_wrapped(variant: &Variant) -> bool {
    let is_wide = |buffer: &plan::Buffer| buffer.is_length_guessed && buffer.ty.size() > 4;
    variant.is_range_guessed
        && variant.first_step().offset.is_none()
        && variant.timed.buffers.iter().any(is_wide)
}

/// Whether any buffer could be made longer.
fn grow(strays: &[Overrun], pass: &Pass, lessons: &mut Lessons) -> bool {
    let items = pass.steps.iter().map(|step| step.global.iter().product()).max().unwrap_or(1);
    let mut has_grown = false;
    for stray in strays.iter().filter(|stray| stray.nearest >= 0) {
        let buffer = &pass.buffers[stray.buffer];
        let needed = |offset: i64| (offset as usize / buffer.ty.size()).max(buffer.len()) + 1;
        // The highest access may itself come of a garbage index.
        has_grown |= buffer.is_length_guessed
            && [stray.highest, stray.nearest]
                .into_iter()
                .any(|offset| lessons.grow(&buffer.name, needed(offset), buffer.ty.size(), items));
    }
    has_grown
}

/// The uses of all the arguments whose values were guessed; `None` if no value was.
fn steered(variant: &Variant) -> Option<ParamUse> {
    let uses = variant.guesses.iter().filter_map(Guess::valued_argument).flat_map(|name| {
        let takers = variant
            .stages
            .iter()
            .filter(move |stage| stage.info.params.iter().any(|param| param.name == name));
        takers.map(move |stage| variant.program.usage(&stage.info.name).param(name))
    });
    uses.reduce(ParamUse::merge)
}

/// A crash or a time-out costs seconds, so it is only tried again where a guess can explain it.
fn judge_failure(failure: Failure, variant: &Variant) -> Impasse {
    let Failure::Failed(status @ (Status::Crash | Status::Timeout), _) = failure else {
        return Impasse::Final(failure);
    };
    let failure = admit_guesses(failure, variant, false);
    let steered = steered(variant).unwrap_or_default();
    // On a CPU an overrun of a buffer is caught as such, so a crash comes of other memory, or
    // of a byte offset that misaligns a cast pointer.
    let may_overrun = !variant.program.device.is_cpu()
        || variant.timed.buffers.iter().any(|buffer| buffer.usage.recast && buffer.ty.size() == 1)
        || variant.stages.iter().any(|stage| variant.program.usage(&stage.info.name).has_arrays);
    match status {
        Status::Timeout if steered.bounds_loop => Impasse::Died(failure, Tactic::Least),
        Status::Crash if may_overrun && (variant.is_range_guessed || steered.indexes) => {
            Impasse::Died(failure, Tactic::Least)
        }
        _ => Impasse::Final(failure),
    }
}

/// Says which values were guessed. `is_ours` is for an overrun of a buffer of guessed length.
fn admit_guesses(failure: Failure, variant: &Variant, is_ours: bool) -> Failure {
    let Failure::Failed(status, mut diagnostics) = failure else { return failure };
    let steers_index = steered(variant).is_some_and(|used| used.indexes);
    let mut guessed: Vec<&str> = variant.guesses.iter().filter_map(Guess::valued_argument).take(6).collect();
    guessed.extend(variant.is_range_guessed.then_some("the global size"));
    let is_relevant = status != Status::OutOfBounds || steers_index;
    for diagnostic in diagnostics.iter_mut().filter(|_| is_relevant && !guessed.is_empty()) {
        if diagnostic.blame == Blame::Kernel {
            let rest = diagnostic.hint.take().map(|hint| format!(". Otherwise, {hint}")).unwrap_or_default();
            diagnostic.hint = Some(format!(
                "values were guessed ({}) and may be the cause; state them with `//@ arg` and `//@ global`{rest}",
                guessed.join(", ")
            ));
        }
        if is_ours {
            diagnostic.blame = Blame::Input;
        }
    }
    Failure::Failed(status, diagnostics)
}

fn first_diagnostic(failure: &Failure) -> Option<Diagnostic> {
    if let Failure::Failed(_, diagnostics) = failure { diagnostics.first().cloned() } else { None }
}

fn fell_back(death: &Diagnostic) -> Diagnostic {
    Diagnostic::warning(format!("with the values guessed first, {}; smaller ones ran", death.message))
        .at(death.location.as_ref())
        .hint("state the sizes that it is meant for with `//@ global`, `//@ local` and `//@ arg`")
}
