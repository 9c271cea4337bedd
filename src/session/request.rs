//! Turns a snapshot and the settings into one run, on devices that are open.

use std::time::Instant;

use parking_lot::Mutex;

use super::devices::Devices;
use super::examiner::Analyses;
use super::plan_only::PlanOnly;
use super::snapshot::Snapshot;
use super::{Settings, budgets, causes};
use crate::analysis::Peaks;
use crate::analysis::debug::Debugger;
use crate::build::BuildCache;
use crate::device::Pool;
use crate::host::{self, Cancel};
use crate::lang::init::Store;
use crate::results::Progress;
use crate::run::{self, Earlier, Publisher, Results, RunContext, Sharpening, TuneRequest, Verifier};

/// One run to do.
pub struct RunRequest<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    /// The results to compare with.
    pub earlier: &'a Earlier,
    /// Whether more saves will follow.
    pub is_live: bool,
    /// Whether to launch nothing.
    pub plans_only: bool,
    pub cancel: &'a Cancel,
}

/// What is kept from one run to the next, whatever the device.
#[derive(Default)]
pub struct Caches {
    pub builds: BuildCache,
    store: Store,
    pub peaks: Peaks,
    pub debugger: Mutex<Debugger>,
    /// What the last run that measured has left open.
    pub sharpening: Sharpening,
    /// How many other engines share the cores. A worker is too slow to start for a core that is taken.
    pub neighbours: usize,
}

/// How a request is to be run.
pub struct Method<'a> {
    pub devices: &'a Devices,
    /// Whether a variant's name tells its device.
    pub names_devices: bool,
    pub verifier: &'a dyn Verifier,
    pub measures: bool,
}

pub fn run<'p>(
    request: &RunRequest,
    method: Method,
    caches: &mut Caches,
    publisher: Publisher<'p>,
) -> Publisher<'p> {
    let Caches { builds, store, peaks, sharpening, neighbours, .. } = caches;
    if method.measures {
        *sharpening = Sharpening::default();
    }
    let Devices { pools, catalog, .. } = method.devices;
    let context = RunContext {
        options: &request.settings.run,
        verifier: if request.plans_only { &PlanOnly } else { method.verifier },
        measures: method.measures,
        is_live: request.is_live,
        earlier: request.earlier,
        pools,
        installed: &catalog.devices().cloned().collect::<Vec<_>>(),
        builds,
        store,
        cancel: request.cancel,
        cores: (host::cores() / (1 + *neighbours)).max(1),
        clock: &Instant::now,
    };
    let devices: Vec<_> = pools.iter().map(|pool| pool.device.clone()).collect();
    let mut results = Results::new(&context, publisher);
    let workloads = request.snapshot.workloads(&devices, method.names_devices);
    let ended = match &context.options.tune {
        Some(options) if method.measures && !request.plans_only => {
            let tune = TuneRequest { options, overrides: &request.settings.overrides, examiner: &Analyses };
            run::tune(&context, &tune, &workloads, &mut results).map(|()| Sharpening::default())
        }
        _ => run::run(&context, &workloads, &mut results),
    };
    if context.verifier.reads_outputs() {
        causes::explain_failures(&context, &mut results);
        if !context.options.is_marking {
            budgets::judge(&context, request.settings.profile, &mut results);
        }
    }
    if method.measures {
        add_peaks(peaks, &context, &mut results);
    }
    let has_planned = results.iter().any(|variant| variant.plan.is_some());
    let mut publisher = results.finish();
    if !request.cancel.is_set() {
        match ended {
            Ok(open) if open.is_over() => {}
            Ok(open) => {
                *sharpening = open;
                publisher.set_sharpening(true);
            }
            Err(errors) => publisher.add_diagnostics(errors),
        }
        // Neither a broken save nor a run without launches says what is still needed.
        if has_planned && !request.plans_only {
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
