//! What lives from one run to the next, and the order of the work within a run.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::baseline::{self, Entrant};
use super::builds::Builds;
use super::evaluation::{Board, Evaluation, Publish, Tally};
use super::history::{self, Earlier, History};
use super::load::Snapshot;
use super::pool::Pool;
use super::{Listing, Mode, Outcome, Peak, Progress, Settings, Status, VariantResult, check, code};
use crate::cancel::Cancel;
use crate::compiler::Program;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::init::Store;
use crate::plan::{self, Subject};
use crate::supervisor::{Catalog, Entry, Runtime, Scratch, Worker};
use crate::{human, limits};

pub struct Engine {
    /// By runtime and device. Declared first, so that workers end before their folder is removed.
    pools: Vec<Pool>,
    /// Workers that have listed their devices, and wait to be given one.
    greeted: Vec<(Runtime, Worker)>,
    /// Of the real runtimes, and of the simulator.
    catalogs: [Option<Catalog>; 2],
    builds: Builds,
    store: Store,
    peaks: HashMap<usize, Peak>,
    pub(super) history: History,
    scratch: Arc<Scratch>,
}

impl Engine {
    pub fn new() -> Result<Self> {
        let scratch = Scratch::new().map_err(|error| {
            Diagnostic::input(format!("cannot create a temporary folder: {error}"))
                .hint("set TMPDIR to a folder that you can write to")
        })?;
        Ok(Self {
            pools: Vec::new(),
            greeted: Vec::new(),
            catalogs: [None, None],
            builds: Builds::default(),
            store: Store::default(),
            peaks: HashMap::new(),
            history: History::default(),
            scratch: Arc::new(scratch),
        })
    }

    /// The devices, looked for the first time that they are needed and again while there are none.
    pub fn catalog(&mut self, settings: &Settings) -> Result<&Catalog> {
        let is_check = settings.mode == Mode::Check;
        let catalog = match self.catalogs[usize::from(is_check)]
            .take()
            .filter(|known| !known.entries.is_empty())
        {
            Some(known) => known,
            None => {
                let runtimes =
                    if is_check { vec![check::runtime()?] } else { Runtime::installed(&settings.runtimes) };
                let (catalog, workers) =
                    Catalog::survey(runtimes, &self.scratch, settings.limits.other, &Cancel::default());
                self.greeted.extend(workers);
                catalog
            }
        };
        Ok(self.catalogs[usize::from(is_check)].insert(catalog))
    }

    /// Reads the files and runs them once. `publish` is told of each step on the way.
    pub fn run(&mut self, settings: &Settings, cancel: &Cancel, publish: Publish) -> Outcome {
        self.evaluate(
            &Snapshot::take(settings),
            settings,
            Outcome { run: 1, save: 1, ..Outcome::new(settings.mode) },
            cancel,
            publish,
        )
    }

    pub(super) fn evaluate(
        &mut self,
        snapshot: &Snapshot,
        settings: &Settings,
        start: Outcome,
        cancel: &Cancel,
        publish: Publish,
    ) -> Outcome {
        let sources = snapshot.files.iter().map(|file| file.code.clone()).collect();
        let board = Board::new(
            Outcome {
                seed: settings.seed,
                overrides: settings.overrides.clone(),
                sources,
                diagnostics: snapshot.errors.clone(),
                ..start
            },
            publish,
        );
        self.builds.reset_count();
        let failure = if snapshot.errors.is_empty() {
            self.work(snapshot, settings, cancel, &board).err()
        } else {
            None
        };
        board.update(|outcome| {
            outcome.diagnostics.extend(failure.filter(|_| !cancel.is_set()));
            outcome.progress = if cancel.is_set() { Progress::Cancelled } else { Progress::Done };
            fail_if_nothing_ran(outcome);
            outcome.compiles = self.builds.compiles();
        });
        let outcome = board.into_outcome();
        if outcome.variants.iter().any(|variant| variant.plan.is_some()) && !cancel.is_set() {
            self.store.sweep();
            self.pools.iter().for_each(Pool::age);
        }
        outcome
    }

    fn open_pools(&mut self, settings: &Settings, board: &Board) -> Result<Vec<Entry>> {
        let catalog = self.catalog(settings)?;
        let chosen = catalog.choose(&if settings.mode == Mode::Check {
            Default::default()
        } else {
            settings.choice.clone()
        });
        board.update(|outcome| {
            outcome.installed = catalog.devices().cloned().collect();
            outcome.devices = chosen.iter().flatten().map(|entry| entry.info.clone()).collect();
            outcome.diagnostics.extend(catalog.warnings());
            outcome.progress = Progress::Verifying;
        });
        let chosen = chosen?;
        // The simulator's workers are cheap, and a check must not cost the device its warm ones.
        let is_kept = |pool: &Pool| {
            settings.mode == Mode::Check || chosen.iter().any(|entry| entry.info == pool.entry.info)
        };
        self.pools.retain(is_kept);
        for entry in &chosen {
            if self.pools.iter().all(|pool| pool.entry.info != entry.info) {
                let greeted = self
                    .greeted
                    .iter()
                    .position(|(runtime, _)| *runtime == entry.runtime)
                    .map(|at| self.greeted.remove(at).1);
                self.pools.push(Pool::new(entry.clone(), self.scratch.clone(), greeted));
            }
        }
        self.greeted.clear();
        Ok(chosen)
    }

    fn work(
        &mut self,
        snapshot: &Snapshot,
        settings: &Settings,
        cancel: &Cancel,
        board: &Board,
    ) -> Result<()> {
        board.update(|_| {});
        let devices: Vec<_> = self.open_pools(settings, board)?.into_iter().map(|entry| entry.info).collect();
        let names_devices = settings.mode != Mode::Check
            && settings.choice.device.as_ref().is_some_and(|device| device.eq_ignore_ascii_case("all"));
        let (files, subjects): (Vec<usize>, Vec<Subject>) =
            snapshot.subjects(&devices, names_devices).into_iter().unzip();
        let with_pool = |subject: Subject| {
            self.pools.iter().find(|pool| pool.entry.info == subject.device).map(|pool| (subject, pool))
        };
        let subjects: Vec<(Subject, &Pool)> = subjects.into_iter().filter_map(with_pool).collect();
        let is_elder = |a: usize, b: usize| {
            let (elder, own) = (&snapshot.files[files[a]], &snapshot.files[files[b]]);
            let is_same_device = subjects[a].0.device == subjects[b].0.device;
            a < b
                && if settings.against.is_some() && own.revision.is_none() {
                    elder.input == own.input && is_same_device
                } else {
                    true
                }
        };
        let no_history = Earlier::new();
        let earlier = if settings.mode == Mode::Check { &no_history } else { self.history.earlier() };

        let mut programs: Vec<(usize, Arc<Program>)> = Vec::new();
        for (at, (subject, _)) in subjects.iter().enumerate() {
            programs.push((
                at,
                Arc::new(Program::new(
                    subject.code.clone(),
                    plan::base_flags(subject)?,
                    subject.device.clone(),
                )),
            ));
        }
        let mut kernels: Vec<Vec<String>> = programs
            .iter()
            .map(|(_, program)| {
                program.outline.kernels().map(|kernel| kernel.name.text.to_string()).collect()
            })
            .collect();
        // The scan's list of kernels lets all builds start at once. The compiler's list has the last word.
        let mut is_confirmed = false;
        let evaluation = loop {
            let entrants = enlist(&subjects, &kernels, settings, &is_elder);
            let evaluation = entrants.map(|entrants| Evaluation {
                settings,
                cancel,
                earlier,
                board,
                builds: &self.builds,
                store: &self.store,
                scratch: &self.scratch,
                subjects: &subjects,
                setups: Default::default(),
                lessons: entrants
                    .iter()
                    .map(|_| Mutex::default())
                    .take(entrants.last().map_or(0, |last| last.point + 1))
                    .collect(),
                tally: Mutex::new(Tally::default()),
                entrants,
            });
            evaluation.iter().for_each(|evaluation| verify_all(evaluation, &self.pools, &mut programs));
            let mut is_changed = false;
            for (at, (_, pool)) in subjects.iter().enumerate().filter(|_| !is_confirmed && !cancel.is_set()) {
                let base = &programs[at].1;
                let built = (evaluation.is_err() || self.builds.knows(base))
                    .then(|| self.builds.build(&mut pool.lane(settings.limits, cancel), base).ok())
                    .flatten();
                match built {
                    Some((_, compiled)) if compiled.failure.is_none() => {
                        is_changed |=
                            confirm(&mut kernels[at], compiled.kernels.iter().map(|kernel| &kernel.name))
                    }
                    // Half-written code hides its kernels, so its own errors are the ones to show.
                    Some((program, compiled)) if evaluation.is_err() => {
                        board.update(|outcome| {
                            outcome.diagnostics.extend(compiled.diagnostics(&program, &outcome.installed))
                        });
                        return Ok(());
                    }
                    _ => {}
                }
            }
            is_confirmed = true;
            if !is_changed {
                break evaluation?;
            }
        };
        if settings.mode == Mode::Measure {
            summarize(&evaluation);
            evaluation.measure();
            add_peaks(&evaluation, &mut self.peaks);
        }
        Ok(())
    }

    /// Between runs: reaps dead workers, and with `refill` starts a warm spare for each device so
    /// that a crash costs no time. Returns whether there is nothing left to wait for.
    pub(super) fn tend(&self, settings: &Settings, refill: bool) -> bool {
        let real =
            || self.pools.iter().filter(|pool| !matches!(pool.entry.runtime, Runtime::Simulator { .. }));
        for pool in real().filter(|_| refill) {
            pool.tend(settings.limits);
            pool.grow(2, true);
        }
        real().filter(|pool| !pool.tend(settings.limits)).count() == 0
    }

    /// Makes a run of the history the one that later runs are compared with; `None` unpins.
    pub(super) fn pin(&mut self, run: Option<usize>, settings: &Settings, cancel: &Cancel) {
        self.history.pinned = None;
        if let Some(save) = self.history.saves.iter().find(|save| Some(save.run) == run).cloned() {
            let settings = Settings { mode: Mode::Once, dump: None, ..settings.clone() };
            let outcome = self.evaluate(&save.snapshot, &settings, Outcome::new(Mode::Once), cancel, &|_| {});
            self.history.pinned = Some((save.run, history::good_variants(&outcome, &save.label)));
        }
    }

    pub fn listing(&self, variant: &VariantResult, settings: &Settings, cancel: &Cancel) -> Result<Listing> {
        let found =
            variant.plan.as_ref().zip(self.pools.iter().find(|pool| pool.entry.info == variant.device));
        let (plan, pool) = found.ok_or_else(|| {
            Diagnostic::warning(format!("{} has not run, so it has no code to show", variant.name))
        })?;
        code::listing(&mut pool.lane(settings.limits, cancel), plan, &self.scratch)
    }
}

/// Makes `known` the compiler's kernels, keeping the source's order. Returns whether it changed.
fn confirm<'a>(known: &mut Vec<String>, compiled: impl Iterator<Item = &'a String>) -> bool {
    let mut confirmed: Vec<String> = compiled.filter(|name| !name.starts_with("__")).cloned().collect();
    confirmed.sort_by_key(|name| known.iter().position(|known| known == name).unwrap_or(usize::MAX));
    std::mem::replace(known, confirmed) != *known
}

fn enlist(
    subjects: &[(Subject, &Pool)],
    kernels: &[Vec<String>],
    settings: &Settings,
    is_elder: &dyn Fn(usize, usize) -> bool,
) -> Result<Vec<Entrant>> {
    let mut entrants = Vec::new();
    for (at, ((subject, _), kernels)) in subjects.iter().zip(kernels).enumerate() {
        entrants.extend(baseline::arrange(
            at,
            subject,
            plan::sketch(subject, kernels)?,
            settings.inputs.len() > 1,
        )?);
    }
    let mut entrants = baseline::select(entrants, &settings.only)?;
    if entrants.len() > limits::VARIANTS {
        return Err(Diagnostic::input(format!(
            "there are {}, more than the limit of {}",
            human::plural(entrants.len(), "variant"),
            limits::VARIANTS
        ))
        .hint("choose some with -k"));
    }
    baseline::pair_up(&mut entrants, is_elder);
    Ok(entrants)
}

fn verify_all(evaluation: &Evaluation, pools: &[Pool], programs: &mut Vec<(usize, Arc<Program>)>) {
    // When one variant makes a guessed buffer grow, those before it run again with the same inputs.
    for _ in 0..4 {
        *evaluation.tally.lock() = Tally::new(evaluation.entrants.len());
        let pending = evaluation.entrants.iter().map(|entrant| {
            Arc::new(VariantResult::pending(entrant, &evaluation.subjects[entrant.subject].0))
        });
        evaluation.board.update(|outcome| outcome.variants = pending.collect());
        pools
            .iter()
            .filter(|pool| evaluation.subjects.iter().any(|(_, own)| std::ptr::eq(*own, *pool)))
            .for_each(|pool| evaluation.verify_on(pool, programs));
        let tally = evaluation.tally.lock();
        if evaluation.cancel.is_set()
            || tally
                .verified
                .iter()
                .enumerate()
                .all(|(at, lessons)| lessons.as_ref() == Some(&evaluation.lessons_of(at).lock()))
        {
            return;
        }
    }
}

/// The UI will want these, and must not compute them while a CPU device is being timed.
fn summarize(evaluation: &Evaluation) {
    let variants = evaluation.board.read(|outcome| outcome.variants.clone());
    let shown = variants
        .iter()
        .filter(|_| evaluation.settings.is_live)
        .flat_map(|variant| &variant.buffers)
        .flat_map(|buffer| [&buffer.before, &buffer.after])
        .flatten();
    shown.take_while(|_| !evaluation.cancel.is_set()).for_each(|array| {
        array.summary();
    });
}

fn add_peaks(evaluation: &Evaluation, peaks: &mut HashMap<usize, Peak>) {
    for (at, entrant) in evaluation.entrants.iter().enumerate().take_while(|_| !evaluation.cancel.is_set()) {
        let (variant, pool) = (evaluation.board.variant(at), evaluation.subjects[entrant.subject].1);
        if variant.gigabytes_per_second().or(variant.gigaflops()).is_none() {
            continue;
        }
        let peak = peaks
            .get(&variant.device.index)
            .copied()
            .or_else(|| Peak::cached(&variant.device))
            .or_else(|| {
                evaluation.board.update(|outcome| outcome.progress = Progress::Probing);
                Peak::probe(&mut pool.lane(Settings::default().limits, evaluation.cancel), &variant.device)
                    .ok()
            });
        let Some(peak) = peak else { return };
        peaks.insert(variant.device.index, peak);
        evaluation.board.edit(at, |result| result.peak = Some(peak));
    }
}

/// Being skipped is no failure, unless all were.
fn fail_if_nothing_ran(outcome: &mut Outcome) {
    if outcome.variants.iter().all(|variant| variant.status == Status::Skipped) {
        let reasons =
            outcome.variants.iter_mut().filter_map(|variant| Arc::make_mut(variant).diagnostics.last_mut());
        reasons.for_each(|reason| reason.severity = Severity::Error);
    }
}
