//! Records what a variant's work-items do, by running an instrumented copy of its program.
//!
//! A pilot run counts the visits of a few groups to each [`Site`]. From those counts follow the groups
//! and the share of their visits that the second run keeps as [`Event`]s, in bounded memory.
//! A trace knows nothing of warps, or of any GPU.

mod agreement;
mod error;
mod execution;
mod grid;
mod instrument;
mod launcher;
mod log;
mod sample;
mod site;
mod visits;

pub use error::TraceError;
pub use execution::{Outputs, execute};
pub use grid::{Grid, choose_local_sizes, gpu_like_local, three_sides};
pub use instrument::omissions;
use launcher::Launcher;
pub use log::Event;
use log::{Log, Thinning};
pub use sample::Sample;
pub use site::{AccessSite, ArraySite, LineWork, Region, Site, SiteId};
use visits::Visits;

use crate::device::WorkerLease;
use crate::device::protocol::Launch;
use crate::host::self_timing;
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::results::profile::Omission;

/// The copy keeps a compiler from vectorizing, so `--timeout` is stretched for it.
const SLOWDOWN: u32 = 20;

pub struct Trace {
    pub sites: Vec<Site>,
    /// The timed ones, each with a local size.
    pub launches: Vec<Launch>,
    pub sample: Sample,
    /// By work-items to each site, scaled to the whole run.
    pub visits: Vec<u64>,
    /// For each site, the stage that visits it most.
    pub stages: Vec<usize>,
    /// For each site. Those of one work-item are in the order that it made them.
    pub events: Vec<Vec<Event>>,
    /// Whether some visits of the traced groups have left no event.
    pub is_thinned: bool,
    pub omissions: Vec<Omission>,
}

/// `plan` is that of the variant, which has run to its end.
pub fn record(lease: &mut WorkerLease, plan: &Plan, variant: &VariantResult) -> Result<Trace, TraceError> {
    let mut omissions = Vec::new();
    for stage in &plan.timed.stages {
        omissions.extend(instrument::omissions(&plan.program, &stage.signature.info.name)?);
    }
    omissions.sort_unstable();
    omissions.dedup();
    let instrument::Instrumented { source, sites } = instrument::instrument(&plan.program);
    if !plan.program.has_state() {
        let _timing = self_timing::span("trace-build");
        lease.load(source.id, || source.clone())?;
    }
    lease.allow_slower_launches(SLOWDOWN);
    let launcher = &mut Launcher { lease, plan, source, sites: sites.len() };
    let launches = with_local_sizes(launcher)?;
    if launches.iter().any(|launch| Grid::of(launch).group_items() > log::LARGEST_GROUP) {
        return Err(TraceError::TooLarge);
    }

    let pilot = Sample::of_size(launches.iter().map(Grid::of).collect(), sample::FEWEST_ITEMS, sites.len());
    let (log, _) = launcher.trace(&launches, &pilot, &Thinning::counts_only(sites.len()))?;
    let mut visits = Visits::count(&log, &pilot, sites.len());
    let sample = pilot.after_pilot(visits.in_whole_run().iter().sum::<u64>() as f64, sites.len());
    // Should the pilot have misjudged the other groups, the first try has their true counts.
    for _ in 0..2 {
        let thinning = visits.thinning(&sites, &sample);
        let (log, outputs) = launcher.trace(&launches, &sample, &thinning)?;
        visits = Visits::count(&log, &sample, sites.len());
        if !log.is_full() {
            agreement::confirm(launcher, variant, outputs, omissions.contains(&Omission::AtomicOrder))?;
            let events = by_site(&log, &sample, sites.len())?;
            let is_thinned = thinning.thresholds.iter().any(|&threshold| threshold < u32::MAX);
            return Ok(Trace {
                sites,
                launches,
                sample,
                visits: visits.in_whole_run(),
                stages: visits.busiest_stages(),
                events,
                is_thinned,
                omissions,
            });
        }
    }
    Err(TraceError::TooLarge)
}

/// Where the run has left the size to the driver, a kernel that can tell must get the driver's choice again.
fn with_local_sizes(launcher: &mut Launcher) -> Result<Vec<Launch>, TraceError> {
    let mut launches = launcher.plan.timed.unroll();
    choose_local_sizes(&mut launches, &launcher.plan.timed.stages, &launcher.plan.program);
    if launches.iter().any(|launch| launch.local.is_none()) {
        let nobody = Sample::none(launches.iter().map(Grid::of).collect());
        let (log, _) = launcher.trace(&launches, &nobody, &Thinning::counts_only(launcher.sites))?;
        for (number, launch) in launches.iter_mut().enumerate() {
            launch.local.get_or_insert_with(|| log.group_size(number)[..launch.global.len()].to_vec());
        }
    }
    Ok(launches)
}

fn by_site(log: &Log, sample: &Sample, sites: usize) -> Result<Vec<Vec<Event>>, TraceError> {
    let mut events = vec![Vec::new(); sites];
    for event in log.events() {
        // A wild pointer of the kernel's may have hit the log.
        if event.site >= sites || event.group >= sample.groups.len() {
            return Err(TraceError::Strayed);
        }
        events[event.site].push(event);
    }
    Ok(events)
}
