//! What differs between a variant and its baseline, in words.

use super::words;
use crate::analysis::profile::{self, Difference, Explanation, Fit, Quantity, Side};
use crate::results::{Outcome, VariantResult};
use crate::text::human;

pub struct Wording {
    pub explanation: Explanation,
    /// One for each of its differences.
    pub differences: Vec<String>,
    pub setback: Option<String>,
}

impl Wording {
    /// `None` unless the two do the same job, and something differs.
    pub fn of(outcome: &Outcome, variant: &VariantResult) -> Option<Self> {
        let baseline = outcome.baseline_of(variant)?;
        if !variant.is_comparable || baseline.key() == variant.key() {
            return None;
        }
        let explanation = profile::explain(variant, baseline)?;
        let placed = |difference: &Difference| {
            let change = change(difference);
            match &difference.place {
                None => change,
                Some((Side::Variant, at)) => format!("{}: {change}", words::place(variant, at)),
                Some((Side::Baseline, at)) => format!("{change} (baseline's {})", words::place(baseline, at)),
            }
        };
        let differences = explanation.differences.iter().map(placed).collect();
        Some(Self { differences, setback: explanation.setback.as_ref().map(placed), explanation })
    }

    /// To stand beside the verdict. Any caveat comes first, lest the differences be taken for causes.
    pub fn sentence(&self) -> String {
        let way = if self.explanation.modelled_ratio < 1.0 { "faster" } else { "slower" };
        let unexplained = |reason: &str| format!("the model does not explain the times, as {reason}");
        self.after(&match self.explanation.fit {
            Fit::Explains => "in the model".to_owned(),
            Fit::Unmeasured => format!("the model expects it to be {way} on a GPU"),
            Fit::Understates if self.differences.is_empty() => unexplained("it sees no difference"),
            Fit::Understates => unexplained("it sees only a small difference"),
            Fit::Opposite | Fit::Overstates => unexplained(&format!("it expects this to be {way} on a GPU")),
            Fit::Coincides => unexplained("what differs matters on a GPU, not on this CPU"),
        })
    }

    /// For where the caveat would crowd out the differences.
    pub fn short_sentence(&self) -> String {
        match self.explanation.fit {
            Fit::Explains | Fit::Unmeasured => self.after("in the model"),
            _ if self.differences.is_empty() => "the model does not explain the times".to_owned(),
            _ => self.after("times unexplained; in the model"),
        }
    }

    fn after(&self, lead: &str) -> String {
        match &self.setback {
            _ if self.differences.is_empty() => lead.to_owned(),
            None => format!("{lead}: {}", self.differences.join("; ")),
            Some(setback) => format!("{lead}: {}; but {setback}", self.differences.join("; ")),
        }
    }
}

fn round(value: f64) -> f64 {
    if value >= 10.0 { value.round() } else { (value * 10.0).round() / 10.0 }
}

fn change(difference: &Difference) -> String {
    let (from, to) = (round(difference.baseline), round(difference.variant));
    let ratio = |things| ratio(difference, things);
    match difference.quantity {
        Quantity::Launches => format!("{} → {to}", words::amount_of(from as u64, "launch", "launches")),
        Quantity::Groups => format!("{} → {to}", human::plural(from as usize, "work-group")),
        Quantity::Warps => format!("{} in all → {to}", human::plural(from as usize, "warp")),
        Quantity::Occupancy => format!("{} on a unit → {to}", human::plural(from as usize, "warp")),
        Quantity::ActiveLanes => format!("{from} active lanes → {to}"),
        Quantity::ConflictWays if to <= 1.0 => format!("{from}-way bank conflict → none"),
        Quantity::ConflictWays if from <= 1.0 => format!("no bank conflict → {to}-way"),
        Quantity::ConflictWays => format!("{from}-way bank conflict → {to}-way"),
        Quantity::GlobalSectors => ratio("global sectors"),
        Quantity::GlobalRequests => ratio("global requests"),
        Quantity::LocalPasses => ratio("passes of local memory"),
        Quantity::ConstantPasses => ratio("one-at-a-time reads of constant memory"),
        Quantity::GlobalAtomics => ratio("global atomics"),
        Quantity::LocalAtomics => ratio("local atomics"),
        Quantity::AtomicCollisions => ratio("colliding atomics"),
        Quantity::ImageAccesses => ratio("image accesses"),
        Quantity::Barriers => ratio("barriers"),
        Quantity::PrivateIndexed => ratio("run-time indices into private arrays"),
        Quantity::VectorLanesStored => ratio("stores of a whole vector to pick one lane"),
        Quantity::Instructions => ratio("instructions"),
    }
}

/// `8× fewer global sectors`
fn ratio(difference: &Difference, things: &str) -> String {
    let ratio = difference.variant / difference.baseline;
    match ratio {
        0.0 => format!("no {things}"),
        0.48..0.52 => format!("half the {things}"),
        ..0.5 => format!("{}× fewer {things}", round(1.0 / ratio)),
        ..1.0 => format!("{:.0}% fewer {things}", 100.0 * (1.0 - ratio)),
        ..1.5 => format!("{:.0}% more {things}", 100.0 * (ratio - 1.0)),
        1.92..2.08 => format!("twice the {things}"),
        ..f64::INFINITY => format!("{}× the {things}", round(ratio)),
        _ => format!("adds {things}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_has_plain_words() {
        for (quantity, baseline, variant, want) in [
            (Quantity::ConflictWays, 8.0, 2.0, "8-way bank conflict → 2-way"),
            (Quantity::ConflictWays, 1.0, 32.0, "no bank conflict → 32-way"),
            (Quantity::GlobalSectors, 3200.0, 400.0, "8× fewer global sectors"),
            (Quantity::GlobalSectors, 400.0, 3200.0, "8× the global sectors"),
            (Quantity::Instructions, 100.0, 51.0, "half the instructions"),
            (Quantity::Instructions, 100.0, 125.0, "25% more instructions"),
            (Quantity::Barriers, 0.0, 8.0, "adds barriers"),
            (Quantity::Barriers, 8.0, 0.0, "no barriers"),
            (Quantity::Launches, 12.0, 1.0, "12 launches → 1"),
        ] {
            assert_eq!(change(&Difference { quantity, baseline, variant, place: None }), want);
        }
    }
}
