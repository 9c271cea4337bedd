//! Splits the ratio of two modelled costs among the things that make it.

use super::difference::{Difference, Quantity};
use crate::analysis::profile::cost::Part;
use crate::results::profile::{KernelProfile, Profile};

/// A unit needs about this share of its warps to keep its pipes busy.
const BUSY_OCCUPANCY: f64 = 0.25;
const MOST_DIFFERENCES: usize = 3;
/// Of the largest effect. Anything less is a detail.
const LEAST_EFFECT: f64 = 0.3;
const LEAST_SETBACK: f64 = 0.2;

/// The parts that cost a CPU something too. It has no warps, banks or constant cache.
const CPU_PARTS: [Part; 6] = [
    Part::GlobalMemory,
    Part::GlobalAtomics,
    Part::LocalAtomics,
    Part::Images,
    Part::Barriers,
    Part::Operations,
];

#[derive(Clone, Copy)]
pub struct Effects<'a> {
    variant: &'a Profile,
    baseline: &'a Profile,
    parts: &'a [Part],
    /// With them, it counts how much of the device each side fills.
    gpu_units: Option<usize>,
}

impl<'a> Effects<'a> {
    pub fn between(variant: &'a Profile, baseline: &'a Profile, gpu_units: Option<usize>) -> Self {
        Self { variant, baseline, parts: &Part::ALL, gpu_units }
    }

    pub fn on_cpu(self) -> Self {
        Self { parts: &CPU_PARTS, ..self }
    }

    fn cost(&self, profile: &Profile) -> f64 {
        self.parts.iter().map(|part| part.cost(&profile.totals, profile.model)).sum::<f64>().max(1.0)
    }

    /// The share of the device that its main kernel keeps busy.
    fn fill(&self, profile: &Profile) -> f64 {
        let Some(kernel) = main_kernel(profile) else { return 1.0 };
        let busy_warps = BUSY_OCCUPANCY * kernel.occupancy.most_warps.max(1) as f64;
        let by_occupancy = (kernel.occupancy.warps.max(1) as f64 / busy_warps).min(1.0);
        let Some(units) = self.gpu_units else { return by_occupancy };
        let groups = kernel.groups.max(1) as f64 / units.max(1) as f64;
        by_occupancy.min(groups).min(warps(kernel, profile) / units.max(1) as f64 / busy_warps)
    }

    /// The variant's modelled time over the baseline's.
    pub fn ratio(&self) -> f64 {
        self.cost(self.variant) / self.cost(self.baseline) * self.fill_ratio()
    }

    fn fill_ratio(&self) -> f64 {
        if self.parts == CPU_PARTS { 1.0 } else { self.fill(self.baseline) / self.fill(self.variant) }
    }

    /// How far each part pulls the ratio its way, the weightiest first. `None` is how full the device is.
    fn pulls(&self) -> Vec<(f64, Option<Part>)> {
        let (own, base) = (self.cost(self.variant), self.cost(self.baseline));
        // At this rate, the changes of all parts add up to the logarithm of the costs' ratio.
        let rate = if own == base { 1.0 / own } else { (own / base).ln() / (own - base) };
        let change = |part: Part| {
            part.cost(&self.variant.totals, self.variant.model)
                - part.cost(&self.baseline.totals, self.baseline.model)
        };
        let way = self.ratio().ln().signum();
        let mut effects: Vec<(f64, Option<Part>)> =
            self.parts.iter().map(|&part| (way * rate * change(part), Some(part))).collect();
        effects.push((way * self.fill_ratio().ln(), None));
        effects.sort_by(|a, b| b.0.total_cmp(&a.0));
        effects
    }

    /// What takes back most of the difference, if that is much.
    pub fn setback(&self) -> Option<Difference> {
        let effects = self.pulls();
        let (effect, part) = effects.iter().rev().find_map(|&(effect, part)| Some((effect, part?)))?;
        (-effect >= LEAST_SETBACK * effects[0].0)
            .then(|| Difference::in_part(part, self.variant, self.baseline))
    }

    /// Those that pull the same way as the whole, the weightiest first.
    pub fn differences(&self) -> Vec<Difference> {
        let effects = self.pulls();
        let least = LEAST_EFFECT * effects[0].0;
        let mut differences: Vec<Difference> = Vec::new();
        for (_, part) in effects.into_iter().filter(|&(effect, _)| effect > 0.0 && effect >= least) {
            let difference = match part {
                Some(part) => Some(Difference::in_part(part, self.variant, self.baseline)),
                None => self.difference_in_fill(),
            };
            let is_new = |new: &Difference| differences.iter().all(|old| old.quantity != new.quantity);
            differences.extend(difference.filter(is_new));
        }
        differences.truncate(MOST_DIFFERENCES);
        differences
    }

    fn difference_in_fill(&self) -> Option<Difference> {
        let (own, base) = (main_kernel(self.variant)?, main_kernel(self.baseline)?);
        let emptier = if self.fill_ratio() > 1.0 { own } else { base };
        let (quantity, baseline, variant) = if emptier.occupancy.share() < BUSY_OCCUPANCY {
            (Quantity::Occupancy, base.occupancy.warps as f64, own.occupancy.warps as f64)
        } else if own.group_items() == base.group_items()
            || emptier.groups < self.gpu_units? as u64 && own.groups != base.groups
        {
            (Quantity::Groups, base.groups as f64, own.groups as f64)
        } else {
            (Quantity::Warps, warps(base, self.baseline), warps(own, self.variant))
        };
        (baseline != variant).then_some(Difference { quantity, baseline, variant, place: None })
    }
}

/// Of one launch.
fn warps(kernel: &KernelProfile, profile: &Profile) -> f64 {
    kernel.groups.max(1) as f64 * kernel.group_items().div_ceil(profile.model.geometry().lanes).max(1) as f64
}

/// The one with most work-items.
fn main_kernel(profile: &Profile) -> Option<&KernelProfile> {
    let items =
        |kernel: &KernelProfile| kernel.groups as f64 * kernel.group_items() as f64 * kernel.launches as f64;
    profile.kernels.iter().max_by(|a, b| items(a).total_cmp(&items(b)))
}
