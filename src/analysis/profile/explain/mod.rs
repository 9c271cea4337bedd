//! Says what differs between a variant and its baseline, and whether that accounts for their times.

mod difference;
mod effects;

use crate::device::protocol::DeviceInfo;
use crate::results::VariantResult;
use crate::results::profile::Profile;
use crate::stats::Verdict;
pub use difference::{Difference, Quantity, Side};
use effects::Effects;

/// A ratio of modelled costs nearer to 1 is no difference.
const LEAST_RATIO: f64 = 1.1;
/// The logarithms of the modelled and the measured ratio may be this many times apart.
const MOST_DISPROPORTION: f64 = 8.0;
/// What a launch costs at least, on an H100 as on a CPU runtime.
const LAUNCH_NS: f64 = 3000.0;

/// How the model stands to the measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The differences are causes of the measured result.
    Explains,
    /// There is no clear verdict to hold the model against.
    Unmeasured,
    /// The model expects the opposite.
    Opposite,
    /// The model sees no difference, or far less than was measured.
    Understates,
    /// The model sees a difference, and none or far less was measured.
    Overstates,
    /// The model agrees, but by what only a GPU has, and the times are a CPU's.
    Coincides,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub fit: Fit,
    /// The variant's modelled cost over the baseline's.
    pub modelled_ratio: f64,
    /// What makes the modelled costs differ, the weightiest first. They are causes only under `Fit::Explains`.
    pub differences: Vec<Difference>,
    /// What pulls the other way on a GPU, if that is much.
    pub setback: Option<Difference>,
}

/// `None` without two profiles from one device, or where neither the model nor the times differ.
pub fn explain(variant: &VariantResult, baseline: &VariantResult) -> Option<Explanation> {
    let (own, base) = (variant.figures()?, baseline.figures()?);
    if own.model != base.model || variant.device().index != baseline.device().index {
        return None;
    }
    let measured = Measured::of(variant, baseline);
    Explanation::of(own, base, measured, gpu_units(variant.device()))
}

fn gpu_units(device: &DeviceInfo) -> Option<usize> {
    (!device.is_cpu()).then_some(device.compute_units)
}

#[derive(Clone, Copy, Debug)]
struct Measured {
    /// The variant's time over the baseline's.
    ratio: f64,
    baseline_ns: f64,
}

impl Measured {
    /// `None` without a clear verdict.
    fn of(variant: &VariantResult, baseline: &VariantResult) -> Option<Self> {
        let ratio = match variant.verdict? {
            Verdict::Faster | Verdict::Slower => variant.comparison?.ratio.estimate,
            Verdict::Same => 1.0,
            Verdict::Baseline | Verdict::Unclear => return None,
        };
        Some(Self { ratio, baseline_ns: baseline.timing.median()? })
    }

    /// Without the time of an empty launch, which the model does not price.
    fn net_ratio(self) -> f64 {
        let net = |ns: f64| (ns - LAUNCH_NS).max(ns / 2.0);
        net(self.ratio * self.baseline_ns) / net(self.baseline_ns)
    }
}

impl Explanation {
    /// `gpu_units` is `None` if the times are a CPU's.
    fn of(
        variant: &Profile,
        baseline: &Profile,
        measured: Option<Measured>,
        gpu_units: Option<usize>,
    ) -> Option<Self> {
        let effects = Effects::between(variant, baseline, gpu_units);
        let modelled_ratio = effects.ratio();
        let differs = modelled_ratio.ln().abs() >= LEAST_RATIO.ln();
        let mut differences = if differs { effects.differences() } else { Vec::new() };
        let mut fit = match measured {
            None if differs => Fit::Unmeasured,
            Some(measured) if differs || measured.ratio != 1.0 => fit(modelled_ratio, measured.net_ratio()),
            _ => return None,
        };
        if fit == Fit::Explains && differences.is_empty() {
            fit = Fit::Understates;
        }
        if let Some(measured) = measured {
            if fit == Fit::Explains && gpu_units.is_none() {
                match effects.on_cpu() {
                    own if self::fit(own.ratio(), measured.net_ratio()) == Fit::Explains => {
                        differences = own.differences()
                    }
                    _ => fit = Fit::Coincides,
                }
            }
            if let Some(launches) = launches_as_cause(variant, baseline, measured) {
                if fit != Fit::Explains {
                    (fit, differences) = (Fit::Explains, Vec::new());
                }
                differences.insert(0, launches);
            }
        }
        let setback = if differs { effects.setback() } else { None };
        Some(Self { fit, modelled_ratio, differences, setback })
    }

    /// Whether the differences may be shown as the reason for the verdict.
    pub fn explains(&self) -> bool {
        self.fit == Fit::Explains
    }
}

fn fit(modelled_ratio: f64, measured_ratio: f64) -> Fit {
    let (modelled, measured) = (modelled_ratio.ln(), measured_ratio.ln());
    if modelled.abs() < LEAST_RATIO.ln() {
        Fit::Understates
    } else if modelled * measured < 0.0 {
        Fit::Opposite
    } else if measured.abs() > MOST_DISPROPORTION * modelled.abs() {
        Fit::Understates
    } else if modelled.abs() > MOST_DISPROPORTION * measured.abs() {
        Fit::Overstates
    } else {
        Fit::Explains
    }
}

/// Their numbers, if they account for a quarter of the measured difference or more.
fn launches_as_cause(variant: &Profile, baseline: &Profile, measured: Measured) -> Option<Difference> {
    let launches =
        |profile: &Profile| profile.kernels.iter().map(|kernel| kernel.launches as f64).sum::<f64>();
    let (variant, baseline) = (launches(variant), launches(baseline));
    let share = (variant - baseline) * LAUNCH_NS / ((measured.ratio - 1.0) * measured.baseline_ns);
    (share.is_finite() && share >= 0.25).then_some(Difference {
        quantity: Quantity::Launches,
        baseline,
        variant,
        place: None,
    })
}

#[cfg(test)]
mod tests;
