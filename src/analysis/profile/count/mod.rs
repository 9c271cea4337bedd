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

use crate::analysis::trace::{Site, SiteId, Trace};
use crate::plan::Pass;
use crate::results::profile::{Counter, Counters, Geometry, LineProfile};

pub struct Counted {
    /// Without their heat.
    pub lines: Vec<LineProfile>,
    pub totals: Counters,
    pub bytes_moved: u64,
}

/// The slow part of the work on one site.
enum InWarps {
    Access(accesses::Counted),
    /// How often a warp came.
    Other(f64),
}

pub fn count(trace: &Trace, pass: &Pass, geometry: Geometry) -> Counted {
    let addresses = Addresses::of(trace, pass);
    let in_warps = |id: SiteId| match &trace.sites[id] {
        Site::Access(site) => InWarps::Access(accesses::count(trace, &addresses, id, site, geometry)),
        _ => {
            let visits = warps::visits(&trace.events[id], &trace.sample, geometry.lanes);
            InWarps::Other(warps::in_whole_run(&visits, trace.visits[id], geometry.lanes))
        }
    };
    let visited = (0..trace.sites.len()).into_par_iter().filter(|&id| trace.visits[id] > 0);
    let visited: Vec<(SiteId, InWarps)> = visited.map(|id| (id, in_warps(id))).collect();

    let (mut lines, mut traffic) = (Lines::default(), Traffic::default());
    for (id, in_warps) in visited {
        let items = trace.visits[id];
        match (&trace.sites[id], in_warps) {
            (Site::Region(work), InWarps::Other(warps)) => {
                let kernel = &pass.stages[trace.stages[id]].signature.info.name;
                work.iter().for_each(|work| lines.add_work(work, kernel, items, warps));
            }
            (Site::Barrier(at), InWarps::Other(warps)) => {
                lines.add(at, Counter::Barriers, warps.round() as u64)
            }
            (Site::Image { at, writes: false }, _) => lines.add(at, Counter::ImageReads, items),
            (Site::Image { at, writes: true }, _) => lines.add(at, Counter::ImageWrites, items),
            (Site::Access(site), InWarps::Access(counted)) => {
                if site.has_varying_index {
                    lines.add(&site.at, Counter::PrivateIndexed, counted.private);
                }
                counted.bytes.into_iter().for_each(|(array, bytes)| traffic.add(site, array, bytes));
                counted.accesses.into_iter().for_each(|access| lines.add_access(access));
            }
            _ => {}
        }
    }
    let (lines, mut totals) = (lines.finish(), Counters::default());
    lines.iter().for_each(|line| totals += line.counters);
    Counted { bytes_moved: traffic.bytes_moved(trace, pass, &totals), lines, totals }
}
