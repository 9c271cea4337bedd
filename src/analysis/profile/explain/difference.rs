//! One way in which two profiles differ.

use crate::analysis::profile::cost::Part;
use crate::diagnostic::Location;
use crate::results::profile::{AccessKind, AccessProfile, Counter, LineProfile, MemorySpace, Model, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Launches,
    /// Those of one launch.
    Groups,
    /// Those of one launch too.
    Warps,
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
    VectorLanesStored,
    Instructions,
    ActiveLanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Variant,
    Baseline,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub quantity: Quantity,
    pub baseline: f64,
    pub variant: f64,
    /// Where it mostly comes from: a line of whichever side has more of it. One that both have is the variant's.
    pub place: Option<(Side, Location)>,
}

impl Difference {
    /// The count behind a part of the cost.
    pub(super) fn in_part(part: Part, variant: &Profile, baseline: &Profile) -> Self {
        let (own_lines, base_lines) = (changed(part, variant, baseline), changed(part, baseline, variant));
        let of = |quantity| Self {
            quantity,
            baseline: amount(quantity, baseline, &base_lines),
            variant: amount(quantity, variant, &own_lines),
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
            Part::PrivateArrays => either(Quantity::VectorLanesStored, Quantity::PrivateIndexed),
            Part::Operations => of(Quantity::Instructions),
            Part::IdleLanes => {
                let lanes = of(Quantity::ActiveLanes);
                let lost =
                    if is_dearer { lanes.baseline / lanes.variant } else { lanes.variant / lanes.baseline };
                if lost > 1.1 { lanes } else { of(Quantity::Instructions) }
            }
        };
        let place = if is_dearer {
            dearest_line(part, variant.model, &own_lines).map(|line| (Side::Variant, line.at.clone()))
        } else {
            dearest_line(part, baseline.model, &base_lines).map(|line| {
                match variant.line(&line.at.file, line.at.line) {
                    Some(own) if own.at.text == line.at.text => (Side::Variant, own.at.clone()),
                    _ => (Side::Baseline, line.at.clone()),
                }
            })
        };
        Self { place, ..difference }
    }
}

/// The lines of one profile but those that have a twin in the other, which pays the same for this part.
fn changed<'a>(part: Part, profile: &'a Profile, other: &Profile) -> Vec<&'a LineProfile> {
    let cost = |line: &LineProfile| part.cost(&line.counters, profile.model);
    let (mut twins, mut lines): (Vec<f64>, _) = (other.lines.iter().map(cost).collect(), Vec::new());
    for line in profile.lines.iter().filter(|line| cost(line) > 0.0) {
        match twins.iter().position(|twin| (twin / cost(line) - 1.0).abs() < 0.02) {
            Some(twin) => twins[twin] = 0.0,
            None => lines.push(line),
        }
    }
    lines
}

fn amount(quantity: Quantity, profile: &Profile, changed: &[&LineProfile]) -> f64 {
    use Counter::*;
    let sum =
        |counters: &[Counter]| counters.iter().map(|&counter| profile.totals[counter] as f64).sum::<f64>();
    match quantity {
        Quantity::Launches | Quantity::Groups | Quantity::Warps | Quantity::Occupancy => 0.0,
        Quantity::GlobalSectors => sum(&[GlobalLoadSectors, GlobalStoreSectors]),
        Quantity::GlobalRequests => sum(&[GlobalLoadRequests, GlobalStoreRequests]),
        Quantity::LocalPasses => sum(&[LocalLoadPasses, LocalStorePasses]),
        Quantity::ConflictWays => conflict_ways(changed),
        Quantity::ConstantPasses => sum(&[ConstantPasses]),
        Quantity::GlobalAtomics => sum(&[GlobalAtomics]),
        Quantity::LocalAtomics => sum(&[LocalAtomics]),
        Quantity::AtomicCollisions => sum(&[GlobalAtomicCollisions, LocalAtomicCollisions]),
        Quantity::ImageAccesses => sum(&[ImageReads, ImageWrites]),
        Quantity::Barriers => sum(&[Barriers]),
        Quantity::PrivateIndexed => sum(&[PrivateIndexed]),
        Quantity::VectorLanesStored => sum(&[VectorLanesStored]),
        Quantity::Instructions => sum(&[Instructions]),
        Quantity::ActiveLanes => sum(&[Operations]) / sum(&[Instructions]).max(1.0),
    }
}

/// Of the access that loses most passes.
fn conflict_ways(lines: &[&LineProfile]) -> f64 {
    let is_local =
        |access: &&AccessProfile| access.space == MemorySpace::Local && access.kind != AccessKind::Atomic;
    let worst =
        lines.iter().flat_map(|line| &line.accesses).filter(is_local).max_by_key(|access| access.waste());
    worst.map_or(1.0, |access| access.transactions as f64 / access.ideal_transactions.max(1) as f64)
}

/// `None` unless one line has a good share of what they all pay for the part.
fn dearest_line<'a>(part: Part, model: Model, lines: &[&'a LineProfile]) -> Option<&'a LineProfile> {
    let cost = |line: &&LineProfile| part.cost(&line.counters, model);
    let dearest = lines.iter().copied().max_by(|a, b| cost(a).total_cmp(&cost(b)))?;
    (cost(&dearest) >= 0.4 * lines.iter().map(cost).sum::<f64>()).then_some(dearest)
}
