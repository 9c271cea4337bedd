//! What lives from one run to the next, and the order of the work within a run.

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::board::{Board, Publish};
use super::builds::Builds;
use super::evaluation::Evaluation;
use super::history::{self, Earlier, History};
use super::lineup::{Confirmation, Lineup};
use super::load::Snapshot;
use super::peak::Peaks;
use super::pool::Pool;
use super::{Listing, Mode, Outcome, Progress, Settings, Status, VariantResult, check, code};
use crate::device::protocol::DeviceInfo;
use crate::device::supervisor::{Catalog, Choice, Entry, Runtime, Scratch, Worker};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::host::Cancel;
use crate::lang::init::Store;

/// What a check is compared with.
static NO_HISTORY: LazyLock<Earlier> = LazyLock::new(Earlier::new);

pub struct Engine {
    /// By runtime and device. Declared first, so that workers end before their folder is removed.
    pools: Vec<Pool>,
    /// Workers that have listed their devices, and wait to be given one.
    greeted: Vec<(Runtime, Worker)>,
    /// Of the real runtimes, and of the simulator.
    catalogs: [Option<Catalog>; 2],
    builds: Builds,
    store: Store,
    peaks: Peaks,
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
            peaks: Peaks::default(),
            history: History::default(),
            scratch: Arc::new(scratch),
        })
    }

    /// The devices, looked for the first time that they are needed and again while there are none.
    pub fn catalog(&mut self, settings: &Settings) -> Result<&Catalog> {
        let is_check = settings.mode == Mode::Check;
        let known = self.catalogs[usize::from(is_check)].take();
        let catalog = match known {
            Some(known) if !known.entries.is_empty() => known,
            _ if is_check => self.survey(vec![check::runtime()?], settings),
            _ => self.survey(Runtime::installed(&settings.runtimes), settings),
        };
        Ok(self.catalogs[usize::from(is_check)].insert(catalog))
    }

    fn survey(&mut self, runtimes: Vec<Runtime>, settings: &Settings) -> Catalog {
        let (catalog, workers) =
            Catalog::survey(runtimes, &self.scratch, settings.limits.other, &Cancel::default());
        self.greeted.extend(workers);
        catalog
    }

    /// Reads the files and runs them once. `publish` is told of each step on the way.
    pub fn run(&mut self, settings: &Settings, cancel: &Cancel, publish: Publish) -> Outcome {
        let start = Outcome { run: 1, save: 1, ..Outcome::new(settings.mode) };
        self.evaluate(&Snapshot::take(settings), settings, start, cancel, publish)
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

    /// The order of the work: find the devices, list the variants, verify them, time them.
    fn work(
        &mut self,
        snapshot: &Snapshot,
        settings: &Settings,
        cancel: &Cancel,
        board: &Board,
    ) -> Result<()> {
        // Finding devices takes a moment, in which the sources can already be shown.
        board.update(|_| {});
        let devices = self.choose_devices(settings, board)?;
        self.open_pools(&devices, settings);

        let (mut files, mut subjects) = (Vec::new(), Vec::new());
        for file in &snapshot.files {
            for pool in devices.iter().filter_map(|device| self.pool_of(&device.info)) {
                files.push(file);
                subjects.push((snapshot.subject(file, &pool.entry.info, settings.compares_devices()), pool));
            }
        }
        let mut lineup = Lineup::scan(&subjects, files)?;
        let first_try = self.verify(&mut lineup, settings, cancel, board);
        let evaluation = match lineup.confirm(&self.builds, settings, cancel, first_try.is_err()) {
            Confirmation::Same => first_try?,
            Confirmation::Corrected => self.verify(&mut lineup, settings, cancel, board)?,
            Confirmation::Broken(program, compiled) => {
                board.update(|outcome| {
                    outcome.diagnostics.extend(compiled.diagnostics(&program, &outcome.installed));
                });
                return Ok(());
            }
        };

        if settings.mode == Mode::Measure {
            if settings.is_live {
                summarize(&evaluation);
            }
            evaluation.measure();
            self.peaks.add_to(&evaluation);
        }
        Ok(())
    }

    fn choose_devices(&mut self, settings: &Settings, board: &Board) -> Result<Vec<Entry>> {
        let catalog = self.catalog(settings)?;
        let choice = if settings.mode == Mode::Check { &Choice::default() } else { &settings.choice };
        let chosen = catalog.choose(choice);
        board.update(|outcome| {
            outcome.installed = catalog.devices().cloned().collect();
            outcome.devices = chosen.iter().flatten().map(|entry| entry.info.clone()).collect();
            outcome.diagnostics.extend(catalog.warnings());
            outcome.progress = Progress::Verifying;
        });
        chosen
    }

    fn pool_of(&self, device: &Arc<DeviceInfo>) -> Option<&Pool> {
        self.pools.iter().find(|pool| pool.entry.info == *device)
    }

    /// Gives each of the devices a pool, and closes the others.
    fn open_pools(&mut self, devices: &[Entry], settings: &Settings) {
        // A check must not cost the real device its warm workers.
        if settings.mode != Mode::Check {
            self.pools.retain(|pool| devices.iter().any(|device| device.info == pool.entry.info));
        }
        for device in devices {
            if self.pool_of(&device.info).is_none() {
                let at = self.greeted.iter().position(|(runtime, _)| *runtime == device.runtime);
                let worker = at.map(|at| self.greeted.remove(at).1);
                self.pools.push(Pool::new(device.clone(), self.scratch.clone(), worker));
            }
        }
        self.greeted.clear();
    }

    /// Builds, launches and judges the variants of the lineup.
    fn verify<'a>(
        &'a self,
        lineup: &mut Lineup<'a>,
        settings: &'a Settings,
        cancel: &'a Cancel,
        board: &'a Board<'a>,
    ) -> Result<Evaluation<'a>> {
        let entrants = lineup.enlist(settings)?;
        let sizes = entrants.last().map_or(0, |last| last.point + 1);
        let evaluation = Evaluation {
            settings,
            cancel,
            board,
            earlier: if settings.mode == Mode::Check { &NO_HISTORY } else { self.history.earlier() },
            builds: &self.builds,
            store: &self.store,
            scratch: &self.scratch,
            subjects: lineup.subjects,
            entrants,
            lessons: (0..sizes).map(|_| Mutex::default()).collect(),
            setups: Default::default(),
            tally: Mutex::default(),
        };
        evaluation.verify_all(&self.pools, &mut lineup.programs);
        Ok(evaluation)
    }

    /// Between runs: reaps dead workers, and with `refill` starts a warm spare for each device so
    /// that a crash costs no time. Returns whether there is nothing left to wait for.
    pub(super) fn tend(&self, settings: &Settings, refill: bool) -> bool {
        let mut is_settled = true;
        for pool in self.pools.iter().filter(|pool| !matches!(pool.entry.runtime, Runtime::Simulator { .. }))
        {
            if refill {
                pool.tend(settings.limits);
                pool.grow(2, true);
            }
            is_settled &= pool.tend(settings.limits);
        }
        is_settled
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
        let found = variant.plan.as_ref().zip(self.pool_of(&variant.device));
        let (plan, pool) = found.ok_or_else(|| {
            Diagnostic::warning(format!("{} has not run, so it has no code to show", variant.name))
        })?;
        code::listing(&mut pool.lane(settings.limits, cancel), plan, &self.scratch)
    }
}

/// The UI will want these, and must not compute them while a CPU device is being timed.
fn summarize(evaluation: &Evaluation) {
    let variants = evaluation.board.read(|outcome| outcome.variants.clone());
    let buffers = variants.iter().flat_map(|variant| &variant.buffers);
    let arrays = buffers.flat_map(|buffer| [&buffer.before, &buffer.after]).flatten();
    for array in arrays.take_while(|_| !evaluation.cancel.is_set()) {
        array.summary();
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
