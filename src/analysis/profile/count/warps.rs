//! Puts the events of one site into warps.

use std::collections::HashMap;

use crate::analysis::trace::{Event, Region, Sample, Site, SiteId, Trace};

/// One warp at one site, once.
pub struct WarpVisit<'a> {
    /// A position among the sample's groups.
    pub group: usize,
    /// Within its group.
    pub warp: usize,
    pub path: u32,
    /// How many visits it stands for.
    pub weight: u64,
    pub lanes: Vec<Option<&'a Event>>,
}

impl WarpVisit<'_> {
    pub fn active_lanes(&self) -> u64 {
        self.lanes.iter().flatten().count() as u64
    }
}

/// Lanes go together if they have come by the same path. Only a loop made of `goto` brings a lane
/// by one path twice; then the lanes' first visits go together, and their second, and so on.
pub fn visits<'a>(events: &'a [Event], sample: &Sample, lanes: usize) -> Vec<WarpVisit<'a>> {
    let place = |event: &'a Event| ((event.group, event.item / lanes, event.path), event.item % lanes, event);
    let mut placed: Vec<_> = events.iter().map(place).collect();
    placed.sort_by_key(|(key, ..)| *key);

    let (mut visits, mut seen) = (Vec::new(), vec![0; lanes]);
    for in_step in placed.chunk_by(|a, b| a.0 == b.0) {
        let ((group, warp, path), first) = (in_step[0].0, visits.len());
        seen.fill(0);
        for &(_, lane, event) in in_step {
            if first + seen[lane] == visits.len() {
                visits.push(WarpVisit {
                    group,
                    warp,
                    path,
                    weight: sample.groups[group].weight,
                    lanes: vec![None; lanes],
                });
            }
            visits[first + seen[lane]].lanes[lane] = Some(event);
            seen[lane] += 1;
        }
    }
    visits
}

/// What takes the sums over these visits to the whole run, in which work-items came `total` times.
pub fn scale(visits: &[WarpVisit], total: u64) -> f64 {
    let seen: u64 = visits.iter().map(|visit| visit.weight * visit.active_lanes()).sum();
    total as f64 / seen.max(1) as f64
}

/// How often warps came to a site in the whole run.
pub struct Passes {
    pub all: f64,
    /// To an arm of a branch, without some of the lanes that the branch had.
    pub divergent: f64,
}

pub fn passes(trace: &Trace, site: SiteId, lanes: usize) -> Passes {
    let (own, total) = (visits(&trace.events[site], &trace.sample, lanes), trace.visits[site]);
    // Where thinning has left no visit, the warps count as full.
    if own.is_empty() {
        return Passes { all: total.div_ceil(lanes as u64) as f64, divergent: 0.0 };
    }
    let all = own.iter().map(|visit| visit.weight).sum::<u64>() as f64 * scale(&own, total);
    let share = match trace.sites[site] {
        Site::Region(Region { branch: Some(branch), .. }) => {
            divergent_share(&own, &visits(&trace.events[branch], &trace.sample, lanes))
        }
        _ => 0.0,
    };
    Passes { all, divergent: all * share }
}

/// Among the visits to an arm for which thinning has left that to its branch too.
fn divergent_share(arm: &[WarpVisit], branch: &[WarpVisit]) -> f64 {
    let key = |visit: &WarpVisit| (visit.group, visit.warp, visit.path);
    let arrived: HashMap<_, _> = branch.iter().map(|visit| (key(visit), visit.active_lanes())).collect();
    let (mut known, mut divergent) = (0, 0);
    for visit in arm {
        let Some(&lanes) = arrived.get(&key(visit)) else { continue };
        known += visit.weight;
        divergent += if visit.active_lanes() < lanes { visit.weight } else { 0 };
    }
    divergent as f64 / known.max(1) as f64
}
