//! Learns how much each feature counts in a model, and how noisy the scores are.

use super::model::Model;

/// As a share of the scores' variance. It includes all that no feature explains.
const USUAL_NOISE: f64 = 0.01;
/// Any less, and rounding would spoil the model of points that are nearly the same.
const LEAST_NOISE: f64 = 1e-6;
/// The first, the least and the greatest change to a logarithm.
const STEPS: (f64, f64, f64) = (0.2, 0.08, 0.6);

/// Each list has an entry for each feature, and then one for the noise.
pub struct Weights {
    /// The logarithms of what is expected before anything is known.
    usual: Vec<f64>,
    logs: Vec<f64>,
    /// The last change to each.
    steps: Vec<f64>,
}

impl Weights {
    pub fn new(usual: impl Iterator<Item = f64>) -> Self {
        let usual: Vec<f64> = usual.chain([USUAL_NOISE]).map(libm::log).collect();
        Self { logs: usual.clone(), steps: vec![STEPS.0; usual.len()], usual }
    }

    pub fn model(&self, points: &[Vec<f64>], scores: &[f64]) -> Model {
        let mut weights: Vec<f64> = self.logs.iter().copied().map(libm::exp).collect();
        let noise = weights.pop().unwrap_or_default() + LEAST_NOISE;
        Model::new(weights, noise, points, scores)
    }

    /// Climbs towards the most probable weights. A step grows while it keeps its direction.
    pub fn learn(&mut self, points: &[Vec<f64>], scores: &[f64], rounds: usize) {
        for _ in 0..rounds {
            let gradient = self.model(points, scores).gradient(scores);
            for (at, likelihood) in gradient.into_iter().enumerate() {
                let slope = likelihood + prior_slope(self.logs[at] - self.usual[at]);
                let growth = if slope * self.steps[at] > 0.0 { 1.3 } else { 0.5 };
                self.steps[at] = (self.steps[at].abs() * growth).clamp(STEPS.1, STEPS.2).copysign(slope);
                self.logs[at] += self.steps[at];
            }
        }
    }
}

/// That of the log density of Student's t with 3 degrees of freedom. It keeps a few points from leading
/// the weights astray, and yet lets many points switch a feature off.
fn prior_slope(offset: f64) -> f64 {
    -4.0 * offset / (3.0 + offset * offset)
}
