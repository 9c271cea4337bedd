//! Says what differs between a variant and its baseline, and whether that accounts for their times.

mod difference;
mod effects;

use std::fmt;

use crate::device::protocol::DeviceInfo;
use crate::results::VariantResult;
use crate::results::profile::Profile;
use crate::stats::Verdict;
use crate::text::human;
pub use difference::{Difference, Quantity};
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
}

/// `None` without two profiles from one device, or where neither the model nor the times differ.
pub fn explain(variant: &VariantResult, baseline: &VariantResult) -> Option<Explanation> {
    let (own, base) = (variant.figures()?, baseline.figures()?);
    if own.model != base.model || variant.device().index != baseline.device().index {
        return None;
    }
    let measured =
        variant.comparison.zip(baseline.timing.median()).and_then(|(comparison, baseline_ns)| match variant
            .verdict?
        {
            Verdict::Faster | Verdict::Slower => {
                Some(Measured { ratio: comparison.ratio.estimate, baseline_ns })
            }
            Verdict::Same => Some(Measured { ratio: 1.0, baseline_ns }),
            Verdict::Baseline | Verdict::Unclear => None,
        });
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
            Some(measured) if differs || measured.ratio != 1.0 => fit(modelled_ratio, measured.ratio),
            _ => return None,
        };
        if let Some(measured) = measured {
            if fit == Fit::Explains && gpu_units.is_none() {
                match effects.on_cpu() {
                    own if self::fit(own.ratio(), measured.ratio) == Fit::Explains => {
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
        Some(Self { fit, modelled_ratio, differences })
    }

    /// Whether the differences may be shown as the reason for the verdict.
    pub fn explains(&self) -> bool {
        self.fit == Fit::Explains
    }

    /// What has to stand before the differences, lest they be taken for causes.
    pub fn caveat(&self) -> Option<String> {
        let way = if self.modelled_ratio < 1.0 { "faster" } else { "slower" };
        let reason = match self.fit {
            Fit::Explains => return None,
            Fit::Unmeasured => return Some(format!("the model expects it to be {way} on a GPU")),
            Fit::Understates if self.differences.is_empty() => "it sees no difference".into(),
            Fit::Understates => "it sees only a small difference".into(),
            Fit::Opposite | Fit::Overstates => format!("it expects this to be {way} on a GPU"),
            Fit::Coincides => "what differs matters on a GPU, not on this CPU".into(),
        };
        Some(format!("the model does not explain the times, as {reason}"))
    }
}

fn fit(modelled_ratio: f64, measured_ratio: f64) -> Fit {
    let (modelled, measured) = (modelled_ratio.ln(), measured_ratio.ln());
    match () {
        () if modelled.abs() < LEAST_RATIO.ln() => Fit::Understates,
        () if modelled * measured < 0.0 => Fit::Opposite,
        () if measured.abs() > MOST_DISPROPORTION * modelled.abs() => Fit::Understates,
        () if modelled.abs() > MOST_DISPROPORTION * measured.abs() => Fit::Overstates,
        () => Fit::Explains,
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

/// One line, to stand beside the verdict.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let differences = human::join(&self.differences, "; ");
        match self.caveat() {
            None => f.write_str(&differences),
            Some(caveat) if differences.is_empty() => f.write_str(&caveat),
            Some(caveat) => write!(f, "{caveat}: {differences}"),
        }
    }
}

#[cfg(test)]
mod tests;
