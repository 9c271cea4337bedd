//! How often each site is visited, and how many of those visits can leave an event.

use super::log::{Log, Thinning};
use super::sample::Sample;
use super::site::Site;

/// A short run keeps all its events.
const EXACT_EVENTS: f64 = 1_048_576.0;
const EXACT_ITEMS: u64 = 65_536;
/// Of a run that is too long to keep whole.
const SAMPLED_EVENTS: f64 = 262_144.0;
/// A site keeps enough for several requests, however many sites there are.
const FEWEST_EVENTS: f64 = 1024.0;
/// Room for more events than were expected, since the pilot has seen other groups.
const SPARE_EVENTS: f64 = 16_384.0;
const SPARE_FACTOR: f64 = 1.25;

/// For each stage and site, scaled to the whole run.
pub struct Visits(Vec<Vec<u64>>);

impl Visits {
    pub fn count(log: &Log, sample: &Sample, sites: usize) -> Self {
        let mut stages = vec![vec![0; sites]; sample.stages()];
        for (at, group) in sample.groups.iter().enumerate() {
            let stage = &mut stages[sample.grids[group.launch].stage];
            for (total, own) in stage.iter_mut().zip(log.visits(at)) {
                *total = own.saturating_mul(group.weight).saturating_add(*total);
            }
        }
        Self(stages)
    }

    pub fn in_whole_run(&self) -> Vec<u64> {
        (0..self.0[0].len()).map(|site| self.0.iter().map(|stage| stage[site]).sum()).collect()
    }

    /// For each site, the stage that visits it most.
    pub fn busiest_stages(&self) -> Vec<usize> {
        let of_site = |site: usize| (0..self.0.len()).max_by_key(|&stage| self.0[stage][site]).unwrap_or(0);
        (0..self.0[0].len()).map(of_site).collect()
    }

    /// Those that a sample should expect.
    fn in_sample(&self, sample: &Sample) -> Vec<f64> {
        let shares: Vec<f64> = (0..self.0.len()).map(|stage| sample.share_of(stage)).collect();
        let of_site =
            |site: usize| self.0.iter().zip(&shares).map(|(stage, share)| stage[site] as f64 * share).sum();
        (0..self.0[0].len()).map(of_site).collect()
    }

    pub fn thinning(&self, sites: &[Site], sample: &Sample) -> Thinning {
        let visits = &self.in_sample(sample);
        let quota = quota(visits, sample.is_whole() && sample.total_items() <= EXACT_ITEMS);
        let kept = |(site, &visits): (&Site, &f64)| {
            if matches!(site, Site::Array(_)) { visits } else { visits.min(quota) }
        };
        let kept: Vec<f64> = sites.iter().zip(visits).map(kept).collect();
        let threshold = |(kept, visits): (&f64, &f64)| {
            if kept < visits { (kept / visits * f64::from(u32::MAX)) as u32 } else { u32::MAX }
        };
        Thinning {
            thresholds: kept.iter().zip(visits).map(threshold).collect(),
            capacity: (kept.iter().sum::<f64>() * SPARE_FACTOR + SPARE_EVENTS) as usize,
        }
    }
}

/// The most events for any one site, given how often each is visited in a sample. Rare ones keep all of theirs.
fn quota(visits: &[f64], is_small: bool) -> f64 {
    if is_small && visits.iter().sum::<f64>() <= EXACT_EVENTS {
        return f64::INFINITY;
    }
    let mut sorted = visits.to_vec();
    sorted.sort_by(f64::total_cmp);
    let mut left = SAMPLED_EVENTS;
    for (done, own) in sorted.iter().enumerate() {
        let share = left / (sorted.len() - done) as f64;
        if *own > share {
            return share.max(FEWEST_EVENTS);
        }
        left -= own;
    }
    f64::INFINITY
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_sites_leave_their_share_to_the_common_ones() {
        assert_eq!(quota(&[144.0, 1e6, 1e7], false), 131_000.0);
        assert_eq!(quota(&[144.0, 1e6], true), f64::INFINITY);
    }
}
