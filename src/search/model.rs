//! A Gaussian process: it predicts a point's score from those of similar points, and knows how unsure it is.

use super::cholesky::{Cholesky, LANES, Lanes, add_scaled, dot};

/// How far apart two values of a feature are. Whole numbers are either equal or as far apart as can be.
fn gap(a: f64, b: f64) -> f64 {
    ((a - b) * (a - b)).min(1.0)
}

/// It falls slowly, so that a point also tells something of those that share only some of its values.
fn correlation(distance: f64) -> f64 {
    1.0 / (1.0 + distance)
}

/// The derivative of that.
fn slope(distance: f64) -> f64 {
    -correlation(distance).powi(2)
}

#[derive(Clone, Copy)]
pub struct Prediction {
    pub mean: f64,
    pub deviation: f64,
}

pub struct Model {
    weights: Vec<f64>,
    noise: f64,
    /// For each feature, its value at each point.
    columns: Vec<Vec<f64>>,
    /// Of the points' correlations.
    factor: Cholesky,
    /// The mean and the variance of the scores far from all points.
    level: f64,
    variance: f64,
    /// L⁻¹ (scores − level): what each score adds to those before it.
    surprises: Vec<f64>,
}

impl Model {
    /// Two points are as far apart as the weighted sum of the gaps in their features. The `noise` is a share of
    /// the scores' variance.
    pub fn new(weights: Vec<f64>, noise: f64, points: &[Vec<f64>], scores: &[f64]) -> Self {
        let columns = vec![Vec::new(); weights.len()];
        let factor = Cholesky::default();
        let mut model =
            Self { weights, noise, columns, factor, level: 0.0, variance: 0.0, surprises: Vec::new() };
        points.iter().for_each(|point| model.expect(point));
        let ones = model.factor.solve(&vec![1.0; scores.len()]);
        model.surprises = model.factor.solve(scores);
        model.level = dot(&ones, &model.surprises) / dot(&ones, &ones);
        add_scaled(&mut model.surprises, -model.level, &ones);
        model.variance = (dot(&model.surprises, &model.surprises) / scores.len() as f64).max(1e-12);
        model
    }

    /// Takes it that a point will score as predicted. That leaves less to find out near it.
    pub fn expect(&mut self, point: &[f64]) {
        let mut row = self.distances(point, self.surprises.len());
        row.iter_mut().for_each(|distance| *distance = correlation(*distance));
        self.factor.push(&row, 1.0 + self.noise);
        self.columns.iter_mut().zip(point).for_each(|(column, &value)| column.push(value));
        self.surprises.push(0.0);
    }

    /// To each of the first `count` points.
    fn distances(&self, point: &[f64], count: usize) -> Vec<f64> {
        let mut distances = vec![0.0; count];
        for ((column, weight), &own) in self.columns.iter().zip(&self.weights).zip(point) {
            for (distance, &other) in distances.iter_mut().zip(column) {
                *distance += weight * gap(own, other);
            }
        }
        distances
    }

    pub fn predict(&self, points: &[Vec<f64>]) -> Vec<Prediction> {
        let mut predictions = Vec::new();
        for points in points.chunks(LANES) {
            let mut links: Vec<Lanes> = vec![[0.0; LANES]; self.surprises.len()];
            for (lane, point) in points.iter().enumerate() {
                for (link, distance) in links.iter_mut().zip(self.distances(point, self.surprises.len())) {
                    link[lane] = distance;
                }
            }
            links.as_flattened_mut().iter_mut().for_each(|link| *link = correlation(*link));
            self.factor.solve_lanes(&mut links);
            let (mut means, mut known) = ([self.level; LANES], [0.0; LANES]);
            for (link, &surprise) in links.iter().zip(&self.surprises) {
                add_scaled(&mut means, surprise, link);
                add_scaled(&mut known, 1.0, &link.map(|link| link * link));
            }
            predictions.extend((0..points.len()).map(|lane| Prediction {
                mean: means[lane],
                deviation: (self.variance * (1.0 - known[lane]).max(1e-12)).sqrt(),
            }));
        }
        predictions
    }

    /// K⁻¹ (scores − level), given the lower triangle of K⁻¹.
    fn pulls(&self, inverse: &[Vec<f64>], scores: &[f64]) -> Vec<f64> {
        let centred: Vec<f64> = scores.iter().map(|score| score - self.level).collect();
        let mut pulls = vec![0.0; scores.len()];
        for (i, row) in inverse.iter().enumerate() {
            pulls[i] += dot(row, &centred[..=i]);
            add_scaled(&mut pulls, centred[i], &row[..i]);
        }
        pulls
    }

    /// How far each of its scores is from what the others predict.
    pub fn errors(&self, scores: &[f64]) -> Vec<f64> {
        let inverse = self.factor.inverse();
        self.pulls(&inverse, scores).iter().enumerate().map(|(i, pull)| pull / inverse[i][i]).collect()
    }

    /// That of the scores' log likelihood, by the logarithm of each weight and then of the noise.
    pub fn gradient(&self, scores: &[f64]) -> Vec<f64> {
        let inverse = self.factor.inverse();
        let pulls = self.pulls(&inverse, scores);
        let (mut by_weights, mut by_noise) = (vec![0.0; self.weights.len()], 0.0);
        for (i, row) in inverse.iter().enumerate() {
            let by_correlation = |j: usize| pulls[i] * pulls[j] / self.variance - row[j];
            by_noise += by_correlation(i) * self.noise / 2.0;
            let point: Vec<f64> = self.columns.iter().map(|column| column[i]).collect();
            let distances = self.distances(&point, i).into_iter().enumerate();
            let by_distance: Vec<f64> =
                distances.map(|(j, distance)| by_correlation(j) * slope(distance)).collect();
            for (at, column) in self.columns.iter().enumerate() {
                let gaps: Vec<f64> = column[..i].iter().map(|&other| gap(point[at], other)).collect();
                by_weights[at] += self.weights[at] * dot(&gaps, &by_distance);
            }
        }
        by_weights.push(by_noise);
        by_weights
    }
}

impl Prediction {
    /// By how much it is expected to beat `best`, where falling short counts as 0.
    pub fn improvement(self, best: f64) -> f64 {
        let z = (self.mean - best) / self.deviation;
        let chance = libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0;
        let density = libm::exp(-z * z / 2.0) / std::f64::consts::TAU.sqrt();
        self.deviation * (z * chance + density)
    }
}
