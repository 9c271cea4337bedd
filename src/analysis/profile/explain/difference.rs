//! One way in which two profiles differ, and its words.

use std::fmt;

use crate::analysis::profile::cost::Part;
use crate::diagnostic::Location;
use crate::results::profile::{AccessKind, AccessProfile, Counter, LineProfile, MemorySpace, Profile};
use crate::text::human;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Launches,
    /// Those of one launch.
    Groups,
    /// The warps that a unit holds.
    Occupancy,
    GlobalSectors,
    GlobalRequests,
    LocalPasses,
    /// The passes of the worst access over its ideal.
    ConflictWays,
    ConstantPasses,
    GlobalAtomics,
    LocalAtomics,
    AtomicCollisions,
    ImageAccesses,
    Barriers,
    PrivateIndexed,
    Instructions,
    ActiveLanes,
}

/// Where a difference mostly comes from: a line of whichever side has more of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of the variant, or one that the baseline has alike.
    Variant(Location),
    Baseline(Location),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub quantity: Quantity,
    pub baseline: f64,
    pub variant: f64,
    pub place: Option<Place>,
}

impl Difference {
    /// The count behind a part of the cost.
    pub(super) fn in_part(part: Part, variant: &Profile, baseline: &Profile) -> Self {
        let of = |quantity| Self {
            quantity,
            baseline: amount(quantity, baseline),
            variant: amount(quantity, variant),
            place: None,
        };
        let is_dearer =
            part.cost(&variant.totals, variant.model) > part.cost(&baseline.totals, baseline.model);
        // The second stands in where the first does not tell why this part costs more or less.
        let either = |first, second| {
            let first: Self = of(first);
            let (more, less) =
                if is_dearer { (first.variant, first.baseline) } else { (first.baseline, first.variant) };
            if more > 1.2 * less { first } else { of(second) }
        };
        let difference = match part {
            Part::GlobalMemory => either(Quantity::GlobalSectors, Quantity::GlobalRequests),
            Part::LocalMemory => of(Quantity::LocalPasses),
            Part::BankConflicts => either(Quantity::ConflictWays, Quantity::LocalPasses),
            Part::ConstantMemory => of(Quantity::ConstantPasses),
            Part::GlobalAtomics => either(Quantity::GlobalAtomics, Quantity::AtomicCollisions),
            Part::LocalAtomics => either(Quantity::LocalAtomics, Quantity::AtomicCollisions),
            Part::Images => of(Quantity::ImageAccesses),
            Part::Barriers => of(Quantity::Barriers),
            Part::PrivateArrays => of(Quantity::PrivateIndexed),
            Part::Operations => of(Quantity::Instructions),
            Part::IdleLanes => {
                let lanes = of(Quantity::ActiveLanes);
                let lost =
                    if is_dearer { lanes.baseline / lanes.variant } else { lanes.variant / lanes.baseline };
                if lost > 1.1 { lanes } else { of(Quantity::Instructions) }
            }
        };
        let place = if is_dearer {
            dearest_line(part, variant).map(|line| Place::Variant(line.at.clone()))
        } else {
            dearest_line(part, baseline).map(|line| match variant.line(&line.at.file, line.at.line) {
                Some(own) if own.at.text == line.at.text => Place::Variant(own.at.clone()),
                _ => Place::Baseline(line.at.clone()),
            })
        };
        Self { place, ..difference }
    }

    /// "8× fewer global sectors"
    fn write_ratio(&self, f: &mut fmt::Formatter<'_>, things: &str) -> fmt::Result {
        let ratio = self.variant / self.baseline;
        match () {
            () if self.variant == 0.0 => write!(f, "no {things}"),
            () if self.baseline == 0.0 => write!(f, "adds {things}"),
            () if (ratio - 0.5).abs() < 0.02 => write!(f, "half the {things}"),
            () if (ratio - 2.0).abs() < 0.08 => write!(f, "twice the {things}"),
            () if ratio >= 1.5 => write!(f, "{}× the {things}", round(ratio)),
            () if ratio >= 1.0 => write!(f, "{:.0}% more {things}", 100.0 * (ratio - 1.0)),
            () if ratio > 0.5 => write!(f, "{:.0}% fewer {things}", 100.0 * (1.0 - ratio)),
            () => write!(f, "{}× fewer {things}", round(1.0 / ratio)),
        }
    }
}

fn amount(quantity: Quantity, profile: &Profile) -> f64 {
    use Counter::*;
    let sum =
        |counters: &[Counter]| counters.iter().map(|&counter| profile.totals[counter] as f64).sum::<f64>();
    match quantity {
        Quantity::Launches | Quantity::Groups | Quantity::Occupancy => 0.0,
        Quantity::GlobalSectors => sum(&[GlobalLoadSectors, GlobalStoreSectors]),
        Quantity::GlobalRequests => sum(&[GlobalLoadRequests, GlobalStoreRequests]),
        Quantity::LocalPasses => sum(&[LocalLoadPasses, LocalStorePasses]),
        Quantity::ConflictWays => conflict_ways(profile),
        Quantity::ConstantPasses => sum(&[ConstantPasses]),
        Quantity::GlobalAtomics => sum(&[GlobalAtomics]),
        Quantity::LocalAtomics => sum(&[LocalAtomics]),
        Quantity::AtomicCollisions => sum(&[GlobalAtomicCollisions, LocalAtomicCollisions]),
        Quantity::ImageAccesses => sum(&[ImageReads, ImageWrites]),
        Quantity::Barriers => sum(&[Barriers]),
        Quantity::PrivateIndexed => sum(&[PrivateIndexed]),
        Quantity::Instructions => sum(&[Instructions]),
        Quantity::ActiveLanes => sum(&[Operations]) / sum(&[Instructions]).max(1.0),
    }
}

/// Of the access that loses most passes.
fn conflict_ways(profile: &Profile) -> f64 {
    let is_local =
        |access: &&AccessProfile| access.space == MemorySpace::Local && access.kind != AccessKind::Atomic;
    let lost = |access: &&AccessProfile| access.transactions.saturating_sub(access.ideal_transactions);
    let worst = profile.accesses().filter(is_local).max_by_key(lost);
    worst.map_or(1.0, |access| access.transactions as f64 / access.ideal_transactions.max(1) as f64)
}

/// `None` unless one line has a good share of the part.
fn dearest_line(part: Part, profile: &Profile) -> Option<&LineProfile> {
    let cost = |line: &LineProfile| part.cost(&line.counters, profile.model);
    let dearest = profile.lines.iter().max_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    (cost(dearest) >= 0.4 * part.cost(&profile.totals, profile.model)).then_some(dearest)
}

fn round(value: f64) -> f64 {
    if value >= 10.0 { value.round() } else { (value * 10.0).round() / 10.0 }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place::Variant(at)) = &self.place {
            write!(f, "line {}: ", at.line)?;
        }
        let (from, to) = (round(self.baseline), round(self.variant));
        match self.quantity {
            Quantity::Launches => write!(f, "{from} launch{} → {to}", if from == 1.0 { "" } else { "es" }),
            Quantity::Groups => write!(f, "{} → {to}", human::plural(from as usize, "work-group")),
            Quantity::Occupancy => write!(f, "{} on a unit → {to}", human::plural(from as usize, "warp")),
            Quantity::ActiveLanes => write!(f, "{from} active lanes → {to}"),
            Quantity::ConflictWays if to <= 1.0 => write!(f, "{from}-way bank conflict → none"),
            Quantity::ConflictWays if from <= 1.0 => write!(f, "no bank conflict → {to}-way"),
            Quantity::ConflictWays => write!(f, "{from}-way bank conflict → {to}-way"),
            Quantity::GlobalSectors => self.write_ratio(f, "global sectors"),
            Quantity::GlobalRequests => self.write_ratio(f, "global requests"),
            Quantity::LocalPasses => self.write_ratio(f, "passes of local memory"),
            Quantity::ConstantPasses => self.write_ratio(f, "passes of constant memory"),
            Quantity::GlobalAtomics => self.write_ratio(f, "global atomics"),
            Quantity::LocalAtomics => self.write_ratio(f, "local atomics"),
            Quantity::AtomicCollisions => self.write_ratio(f, "colliding atomics"),
            Quantity::ImageAccesses => self.write_ratio(f, "image accesses"),
            Quantity::Barriers => self.write_ratio(f, "barriers"),
            Quantity::PrivateIndexed => self.write_ratio(f, "run-time indices into private arrays"),
            Quantity::Instructions => self.write_ratio(f, "instructions"),
        }?;
        match &self.place {
            Some(Place::Baseline(at)) => write!(f, " (baseline's line {})", at.line),
            _ => Ok(()),
        }
    }
}
