//! Turns observations into the scores that the model learns. A higher score is better.

/// How a point has fared. Times may be in any one unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Observation {
    Time(f64),
    /// It was cut short after this time.
    AtLeast(f64),
    Failed,
}

impl Observation {
    /// The best guess at it. That of a failed point is infinite.
    pub(super) fn time(self) -> f64 {
        match self {
            Self::Time(time) if time >= 0.0 => time.max(1e-30),
            Self::AtLeast(time) if time > 0.0 => 1.5 * time,
            _ => f64::INFINITY,
        }
    }
}

/// The median point scores at most e to the minus this.
const LEAST_CONTRAST: f64 = 0.5;

/// For times in ascending order, of which the first is finite.
///
/// A score is a speed, as a share of the best: how slow a slow point is hardly matters. Where most
/// points are nearly as fast as the best, a power of it draws them apart. A failure scores no more
/// than the slowest.
pub fn scores(times: &[f64]) -> Vec<f64> {
    let timed = &times[..times.partition_point(|time| time.is_finite())];
    let (best, median, slowest) = (timed[0], timed[(timed.len() - 1) / 2], timed[timed.len() - 1]);
    let power = (LEAST_CONTRAST / libm::log(median / best).max(0.01)).max(1.0);
    let score = |time: f64| libm::pow(best / time, power);
    times.iter().map(|&time| if time.is_finite() { score(time) } else { score(slowest).min(0.5) }).collect()
}
