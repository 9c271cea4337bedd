//! Lays a trace over a GPU's geometry, and counts what each line asks of it.

mod accesses;
mod addresses;
mod lines;
mod traffic;
mod warps;

use addresses::Addresses;
use lines::Lines;
use rayon::prelude::*;
use traffic::Traffic;

use crate::analysis::trace::{Region, Site, SiteId, Trace};
use crate::plan::Pass;
use crate::results::profile::{AccessProfile, Counter, Counters, Geometry, LineProfile};

pub struct Counted {
    /// Without their heat.
    pub lines: Vec<LineProfile>,
    pub totals: Counters,
    pub bytes_moved: u64,
}

/// The slow part of the work on one site.
enum InWarps {
    Access(accesses::Counted),
    Other(warps::Passes),
}

pub fn count(trace: &Trace, pass: &Pass, geometry: Geometry) -> Counted {
    let addresses = Addresses::of(trace, pass);
    let in_warps = |id: SiteId| match &trace.sites[id] {
        Site::Access(site) => InWarps::Access(accesses::count(trace, &addresses, id, site, geometry)),
        _ => InWarps::Other(warps::passes(trace, id, geometry.lanes)),
    };
    let visited = (0..trace.sites.len()).into_par_iter().filter(|&id| trace.visits[id] > 0);
    let visited: Vec<(SiteId, InWarps)> = visited.map(|id| (id, in_warps(id))).collect();

    let (mut lines, mut traffic) = (Lines::default(), Traffic::new(trace, pass));
    for (id, in_warps) in &visited {
        if let (Site::Access(site), InWarps::Access(counted)) = (&trace.sites[*id], in_warps) {
            traffic.add(site, counted);
        }
    }
    for (id, in_warps) in visited {
        let items = trace.visits[id];
        match (&trace.sites[id], in_warps) {
            (Site::Region(Region { work, .. }), InWarps::Other(passes)) => {
                let kernel = &pass.stages[trace.stages[id]].signature.info.name;
                work.iter().for_each(|work| lines.add_work(work, kernel, items, passes.all));
                if let Some(first) = work.first() {
                    lines.add(&first.at, Counter::DivergentBranches, passes.divergent.round() as u64);
                }
            }
            (Site::Barrier(at), InWarps::Other(passes)) => {
                lines.add(at, Counter::Barriers, passes.all.round() as u64)
            }
            (Site::Image { at, writes: false }, _) => lines.add(at, Counter::ImageReads, items),
            (Site::Image { at, writes: true }, _) => lines.add(at, Counter::ImageWrites, items),
            (Site::Access(site), InWarps::Access(counted)) => {
                if site.has_varying_index {
                    lines.add(&site.at, Counter::PrivateIndexed, counted.private);
                }
                for (array, access) in counted.accesses {
                    let repeated_sectors = traffic.repeated_sectors(array, &access, geometry);
                    lines.add_access(AccessProfile { repeated_sectors, ..access });
                }
            }
            _ => {}
        }
    }
    let (lines, mut totals) = (lines.finish(), Counters::default());
    lines.iter().for_each(|line| totals += line.counters);
    Counted { bytes_moved: traffic.bytes_moved(&totals), lines, totals }
}
