//! Puts the events of one site into warps.

use crate::analysis::trace::{Event, Sample};

/// One warp at one site, once.
pub struct WarpVisit<'a> {
    /// A position among the sample's groups.
    pub group: usize,
    /// Within its group.
    pub warp: usize,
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
    let place = |event: &'a Event| {
        let group = sample.group_of(event.row);
        let item = event.row - sample.groups[group].first_row;
        ((group, item / lanes, event.path), item % lanes, event)
    };
    let mut placed: Vec<_> = events.iter().map(place).collect();
    placed.sort_by_key(|(key, ..)| *key);

    let (mut visits, mut seen) = (Vec::new(), vec![0; lanes]);
    for in_step in placed.chunk_by(|a, b| a.0 == b.0) {
        let ((group, warp, _), first) = (in_step[0].0, visits.len());
        seen.fill(0);
        for &(_, lane, event) in in_step {
            if first + seen[lane] == visits.len() {
                visits.push(WarpVisit {
                    group,
                    warp,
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

/// How often a warp came in the whole run. Where thinning has left no visit, the warps count as full.
pub fn in_whole_run(visits: &[WarpVisit], total: u64, lanes: usize) -> f64 {
    if visits.is_empty() {
        return total.div_ceil(lanes as u64) as f64;
    }
    visits.iter().map(|visit| visit.weight).sum::<u64>() as f64 * scale(visits, total)
}
