//! Keeps workers and caches from one run to the next, and sets each run up.

use std::sync::Arc;
use std::time::Instant;

use super::Settings;
use super::devices::Devices;
use super::snapshot::Snapshot;
use crate::analysis::oclgrind::{self, Oclgrind};
use crate::analysis::{self, Listing, Peaks};
use crate::build::BuildCache;
use crate::device::{Catalog, Choice, Limits, Pool, Runtime, Scratch, WorkerLease};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::{self, Cancel};
use crate::lang::init::Store;
use crate::results::{Mode, Outcome, Progress, VariantResult};
use crate::run::{self, DeviceVerifier, Earlier, Publish, Publisher, Results, RunContext, Verifier};
use crate::variants::PROPOSERS;

pub struct Engine {
    pub(super) real: Devices,
    /// Apart from the real ones, so that a check costs those none of their warm workers.
    simulated: Devices,
    builds: BuildCache,
    store: Store,
    peaks: Peaks,
    scratch: Arc<Scratch>,
}

/// One run to do.
pub(super) struct Task<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    /// The results to compare with.
    pub earlier: &'a Earlier,
    /// Whether more saves will follow.
    pub is_live: bool,
    pub cancel: &'a Cancel,
}

impl Engine {
    pub fn new() -> Result<Self> {
        let scratch = Arc::new(Scratch::new().map_err(|error| {
            Diagnostic::input(format!("cannot create a temporary folder: {error}"))
                .hint("set TMPDIR to a folder that you can write to")
        })?);
        Ok(Self {
            real: Devices::new(scratch.clone()),
            simulated: Devices::new(scratch.clone()),
            builds: BuildCache::default(),
            store: Store::default(),
            peaks: Peaks::default(),
            scratch,
        })
    }

    /// The real devices.
    pub fn catalog(&mut self, settings: &Settings) -> Result<&Catalog> {
        self.real.survey(|| Ok(Runtime::installed(&settings.runtimes)), settings.run.limits)
    }

    /// Reads the files and runs them once. `publish` is told of each step on the way.
    pub fn run(&mut self, settings: &Settings, cancel: &Cancel, publish: Publish) -> Outcome {
        let task = Task {
            snapshot: &Snapshot::take(settings),
            settings,
            earlier: &Earlier::new(),
            is_live: false,
            cancel,
        };
        self.perform(&task, Outcome { run: 1, save: 1, ..Outcome::new(settings.mode) }, publish)
    }

    /// `start` says which run this is.
    pub(super) fn perform(&mut self, task: &Task, start: Outcome, publish: Publish) -> Outcome {
        let Task { snapshot, settings, cancel, .. } = *task;
        let start = Outcome {
            seed: settings.run.seed,
            overrides: settings.overrides.clone(),
            sources: snapshot.sources(),
            diagnostics: snapshot.errors.clone(),
            ..start
        };
        let mut publisher = Publisher::new(start, publish);
        self.builds.reset_count();
        if snapshot.errors.is_empty() {
            // Finding devices takes a moment, in which the sources can already be shown.
            publisher.publish();
            publisher = match settings.mode {
                Mode::Measure | Mode::Once => self.run_on_devices(task, publisher),
                Mode::Check => self.run_under_oclgrind(task, publisher),
            };
        }
        publisher.set_compiles(self.builds.compiles());
        publisher.finish(cancel.is_set())
    }

    fn run_on_devices<'p>(&mut self, task: &Task, mut publisher: Publisher<'p>) -> Publisher<'p> {
        let settings = task.settings;
        let runtimes = || Ok(Runtime::installed(&settings.runtimes));
        if let Err(error) =
            open(&mut self.real, runtimes, &settings.choice, settings.run.limits, &mut publisher)
        {
            publisher.add_diagnostics([error]);
            return publisher;
        }
        self.simulated.pools.clear();
        let method = Method {
            devices: &self.real,
            names_devices: settings.choice.is_all(),
            verifier: &DeviceVerifier::default(),
            peaks: (settings.mode == Mode::Measure).then_some(&mut self.peaks),
        };
        evaluate(task, method, &self.builds, &self.store, publisher)
    }

    fn run_under_oclgrind<'p>(&mut self, task: &Task, mut publisher: Publisher<'p>) -> Publisher<'p> {
        let limits = task.settings.run.limits;
        let runtimes = || Ok(vec![oclgrind::runtime()?]);
        if let Err(error) = open(&mut self.simulated, runtimes, &Choice::default(), limits, &mut publisher) {
            publisher.add_diagnostics([error]);
            return publisher;
        }
        let verifier = &Oclgrind { scratch: &self.scratch, limits, cancel: task.cancel };
        let method = Method { devices: &self.simulated, names_devices: false, verifier, peaks: None };
        // A simulation leaves no buffers to compare with earlier ones.
        evaluate(&Task { earlier: &Earlier::new(), ..*task }, method, &self.builds, &self.store, publisher)
    }

    /// Between runs: drops dead workers. Returns whether all the others are idle.
    pub(super) fn reap(&self, limits: Limits) -> bool {
        self.real.pools.iter().filter(|pool| !pool.reap(limits)).count() == 0
    }

    /// Starts a warm spare for each device, so that a crash costs no time.
    pub(super) fn add_spares(&self, limits: Limits) {
        self.reap(limits);
        self.real.pools.iter().for_each(|pool| pool.grow_warm(2));
    }

    pub fn listing(&self, variant: &VariantResult, limits: Limits, cancel: &Cancel) -> Result<Listing> {
        let mut pools = self.real.pools.iter().chain(&self.simulated.pools);
        match (&variant.plan, pools.find(|pool| pool.device == *variant.device())) {
            (Some(plan), Some(pool)) => {
                analysis::listing(&mut WorkerLease::new(pool, limits, cancel), plan, &self.scratch)
            }
            _ => Err(Diagnostic::warning(format!("{} has not run, so it has no code to show", variant.name))),
        }
    }
}

/// Finds the chosen devices, says which they are, and gives each a pool.
fn open(
    devices: &mut Devices,
    runtimes: impl FnOnce() -> Result<Vec<Runtime>>,
    choice: &Choice,
    limits: Limits,
    publisher: &mut Publisher,
) -> Result<()> {
    let catalog = devices.survey(runtimes, limits)?;
    let chosen = catalog.choose(choice);
    let infos = chosen.iter().flatten().map(|entry| entry.info.clone()).collect();
    publisher.set_devices(infos, catalog.devices().cloned().collect());
    publisher.add_diagnostics(catalog.warnings());
    publisher.publish_progress(Progress::Verifying);
    devices.open(&chosen?);
    Ok(())
}

/// How a task is to be run.
struct Method<'a> {
    devices: &'a Devices,
    /// Whether a variant's name tells its device.
    names_devices: bool,
    verifier: &'a dyn Verifier,
    /// `None` if the variants are not timed.
    peaks: Option<&'a mut Peaks>,
}

fn evaluate<'p>(
    task: &Task,
    method: Method,
    builds: &BuildCache,
    store: &Store,
    publisher: Publisher<'p>,
) -> Publisher<'p> {
    let Devices { pools, catalog, .. } = method.devices;
    let context = RunContext {
        options: &task.settings.run,
        proposers: PROPOSERS,
        verifier: method.verifier,
        measures: method.peaks.is_some(),
        is_live: task.is_live,
        earlier: task.earlier,
        pools,
        installed: &catalog.devices().cloned().collect::<Vec<_>>(),
        builds,
        store,
        cancel: task.cancel,
        cores: host::cores(),
        clock: &Instant::now,
    };
    let devices: Vec<_> = pools.iter().map(|pool| pool.device.clone()).collect();
    let mut results = Results::new(&context, publisher);
    let ended = run::run(&context, &task.snapshot.workloads(&devices, method.names_devices), &mut results);
    if let Some(peaks) = method.peaks {
        add_peaks(peaks, &context, &mut results);
    }
    let has_planned = results.iter().any(|variant| variant.plan.is_some());
    let mut publisher = results.finish();
    if !task.cancel.is_set() {
        publisher.add_diagnostics(ended.err().into_iter().flatten());
        // A broken save says nothing of what is still needed.
        if has_planned {
            store.sweep();
            pools.iter().for_each(Pool::age);
        }
    }
    publisher
}

/// Gives each variant that has a throughput the peak of its device.
fn add_peaks(peaks: &mut Peaks, context: &RunContext, results: &mut Results) {
    let variants: Vec<_> = results.iter().cloned().collect();
    for (id, variant) in variants.iter().enumerate() {
        if context.cancel.is_set() || variant.gigabytes_per_second().or(variant.gigaflops()).is_none() {
            continue;
        }
        let pool = context.pool(variant.device());
        let Some(peak) = peaks.of(pool, context.cancel, || results.record_progress(Progress::Probing)) else {
            return;
        };
        results.record_peak(id, peak);
    }
}
