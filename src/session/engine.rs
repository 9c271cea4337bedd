//! Keeps workers and caches from one run to the next, and opens the devices for each.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::Settings;
use super::barriers::BarrierVerifier;
use super::devices::Devices;
use super::request::{self, Caches, Method, RunRequest};
use super::snapshot::Snapshot;
use crate::analysis::check::CheckVerifier;
use crate::analysis::code::{self, ToolLimits};
use crate::analysis::oclgrind::{self, Oclgrind};
use crate::device::{Catalog, Choice, Limits, Pool, ProgramStore, Runtime, WorkerLease};
use crate::diagnostic::{Blame, Diagnostic, Result, Severity};
use crate::host::{Cancel, MachineFault, Scratch};
use crate::results::code::Listing;
use crate::results::{Animation, FrameQuery, Mode, Outcome, Progress, VariantResult};
use crate::run::{self, Earlier, Publish, Publisher, RunOptions, TimingContext, Verifier};

pub struct Engine {
    pub(super) real: Devices,
    /// Oclgrind's, for a check on a machine that has no real one.
    simulated: Devices,
    pub(super) caches: Caches,
    pub(super) scratch: Arc<Scratch>,
}

impl Engine {
    pub fn new() -> Result<Self> {
        let scratch = Scratch::shared().map_err(|error| match MachineFault::behind(&error) {
            Some(fault) => Diagnostic::machine(&fault),
            None => Diagnostic::input(format!("cannot create a temporary folder: {error}"))
                .hint(format!("set {} to a folder that you can write to", MachineFault::FOLDER_VARIABLE)),
        })?;
        Ok(Self {
            real: Devices::new(scratch.clone()),
            simulated: Devices::new(scratch.clone()),
            caches: Caches::default(),
            scratch,
        })
    }

    /// The real devices.
    pub fn catalog(&mut self, settings: &Settings) -> &Catalog {
        self.real.survey(|| Runtime::installed(&settings.runtimes))
    }

    /// Whether it is a check that has no real device, and so is left to Oclgrind.
    pub fn simulates(&mut self, settings: &Settings) -> bool {
        let catalog = self.catalog(settings);
        !catalog.has_usable_device()
            && catalog.lack().is_none_or(|lack| lack.blame != Blame::Machine)
            && settings.mode == Mode::Check
            && !settings.skips_oclgrind
            && oclgrind::runtime().is_some()
    }

    /// Reads the files and runs them once. `publish` is told of each step on the way.
    pub fn run(&mut self, settings: &Settings, cancel: &Cancel, publish: Publish) -> Outcome {
        let request = RunRequest {
            snapshot: &Snapshot::take(settings),
            settings,
            earlier: &Earlier::new(),
            is_live: false,
            plans_only: false,
            cancel,
        };
        let mut outcome =
            self.perform(&request, Outcome { run: 1, save: 1, ..Outcome::new(settings.mode) }, publish);
        if let Some(model) = settings.profile {
            self.profile(&mut outcome, model, (settings.run.limits, cancel), publish);
        }
        outcome
    }

    /// `start` says which run this is.
    pub(super) fn perform(&mut self, request: &RunRequest, start: Outcome, publish: Publish) -> Outcome {
        let RunRequest { snapshot, settings, cancel, .. } = *request;
        let start = Outcome {
            seed: settings.run.seed,
            overrides: settings.overrides.clone(),
            table: settings.table,
            sources: snapshot.sources(),
            diagnostics: [&snapshot.errors[..], &snapshot.remarks].concat(),
            ..start
        };
        let mut publisher = Publisher::new(start, publish);
        self.caches.builds.reset_count();
        if snapshot.errors.is_empty() {
            // Finding devices takes a moment, in which the sources can already be shown.
            publisher.publish();
            publisher = self.run_on_devices(request, publisher);
        }
        publisher.add_diagnostics(snapshot.remarks_on_headers());
        publisher.set_compiles(self.caches.builds.compiles());
        publisher.finish(cancel.is_set())
    }

    fn run_on_devices<'p>(&mut self, request: &RunRequest, mut publisher: Publisher<'p>) -> Publisher<'p> {
        let RunRequest { settings, cancel, .. } = *request;
        let (limits, is_check) = (settings.run.limits, settings.mode == Mode::Check);
        let is_simulated = self.simulates(settings);
        let has_oclgrind = is_check && !settings.skips_oclgrind && oclgrind::runtime().is_some();
        let oclgrind = has_oclgrind.then_some(Oclgrind { scratch: &self.scratch, limits, cancel });
        let verifier: &dyn Verifier = match is_check {
            true => &CheckVerifier { oclgrind, has_device: !is_simulated },
            false => &BarrierVerifier::default(),
        };
        let (devices, choice) = if is_simulated {
            self.simulated.survey(|| Vec::from_iter(oclgrind::runtime()));
            (&mut self.simulated, &Choice::default())
        } else {
            (&mut self.real, &settings.choice)
        };
        if let Err(error) = open(devices, choice, settings.cache.as_deref(), &mut publisher) {
            publisher.add_diagnostics([error]);
            return publisher;
        }
        let measures = settings.mode == Mode::Measure;
        let method = Method { devices, names_devices: choice.is_all(), verifier, measures };
        // A check leaves no buffers to compare with earlier ones.
        let earlier = if is_check { &Earlier::new() } else { request.earlier };
        let publisher =
            request::run(&RunRequest { earlier, ..*request }, method, &mut self.caches, publisher);
        // After a run from the cache, the next save would pay for starting the compiler.
        if request.is_live && !cancel.is_set() {
            devices.pools.iter().for_each(Pool::warm_up);
        }
        publisher
    }

    /// Adds a slice of samples to the outcome of the last run.
    pub(super) fn sharpen(&mut self, outcome: &mut Outcome, options: &RunOptions, cancel: &Cancel) {
        let context = TimingContext { options, pools: &self.real.pools, cancel, clock: &Instant::now };
        self.caches.sharpening.advance(context, outcome);
    }

    /// Between runs: drops dead workers. Returns whether all the others are idle.
    pub(super) fn reap(&self, limits: Limits) -> bool {
        self.real.pools.iter().filter(|pool| !pool.reap(limits)).count() == 0
    }

    /// Starts a warm spare for each device, so that a crash costs no time.
    pub(super) fn add_spares(&self, limits: Limits) {
        self.reap(limits);
        for pool in &self.real.pools {
            pool.grow(2);
            pool.warm_up();
        }
    }

    /// On the main worker, which has the program already.
    pub(super) fn frames(
        &self,
        variant: &VariantResult,
        query: &FrameQuery,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<Animation> {
        let Some(pool) = self.real.pool_of(variant) else {
            return Err(Diagnostic::device("no rounds, as its device is not in use").hint("run it again"));
        };
        run::record_frames(&mut WorkerLease::new(pool, limits, cancel), variant, query, run::FRAME_MEMORY)
    }

    /// For the target of the settings, if they have one.
    pub fn listing(&self, variant: &VariantResult, settings: &Settings, cancel: &Cancel) -> Result<Listing> {
        let limits = settings.run.limits;
        let tool_limits = ToolLimits { time: limits.other, cancel };
        let mut pools = self.real.pools.iter().chain(&self.simulated.pools);
        match (&variant.plan, &settings.target, pools.find(|pool| pool.device == *variant.device())) {
            (Some(plan), Some(compiler), _) => {
                code::target_listing(compiler, plan, &self.scratch, tool_limits)
            }
            (Some(plan), None, Some(pool)) => {
                let lease = &mut WorkerLease::new(pool, limits, cancel);
                code::driver_listing(lease, plan, variant.status.has_completed(), &self.scratch, tool_limits)
            }
            _ => Err(Diagnostic::warning(format!("{} has not run, so it has no code to show", variant.name))),
        }
    }
}

/// Says which devices are the chosen ones, and gives each a pool.
fn open(
    devices: &mut Devices,
    choice: &Choice,
    cache: Option<&Path>,
    publisher: &mut Publisher,
) -> Result<()> {
    let catalog = &devices.catalog;
    let chosen = catalog.choose(choice);
    let infos = chosen.iter().flatten().map(|entry| entry.info.clone()).collect();
    publisher.set_devices(infos, catalog.devices().cloned().collect());
    publisher.add_diagnostics(catalog.warnings());
    let uncached = cache.and_then(|parent| ProgramStore::examine(parent).err());
    publisher.add_diagnostics(uncached.map(|warning| warning.with_severity(Severity::Note)));
    publisher.publish_progress(Progress::Building);
    devices.open(&chosen?, cache);
    Ok(())
}
