//! Says which axes have mattered, from a model of the logarithms of the times.

use fastrand::Rng;

use super::explorer::Explorer;
use super::weights::Weights;

const LEAST_POINTS: usize = 8;
const LEARNING_ROUNDS: usize = 30;
const SAMPLES: usize = 256;
/// The most of the times' variance that the model may leave unexplained.
const MOST_UNEXPLAINED: f64 = 0.7;

/// Each axis's total effect: how far a random point's prediction moves when that axis alone is drawn anew.
pub fn importance(explorer: &Explorer) -> Option<Vec<f64>> {
    let Explorer { features, allowed, history, .. } = explorer;
    let timed = history.modelled().into_iter().filter(|(_, time)| time.is_finite());
    let (points, logs): (Vec<_>, Vec<_>) =
        timed.map(|(picks, time)| (features.of(picks), libm::log(time))).unzip();
    if logs.len() < LEAST_POINTS || logs.first() == logs.last() {
        return None;
    }
    let mut weights = Weights::new(features.usual_weights());
    weights.learn(&points, &logs, LEARNING_ROUNDS);
    let model = weights.model(&points, &logs);
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    if squares(model.errors(&logs)) > MOST_UNEXPLAINED * squares(logs.iter().map(|log| log - mean)) {
        return None;
    }

    let mut random = Rng::with_seed(0);
    let drawn = (0..SAMPLES).filter_map(|_| allowed.draw(&mut random));
    // The points that were tried make up for the draws that fail.
    let samples: Vec<_> =
        drawn.chain(history.observed.iter().map(|(picks, _)| picks.clone())).take(SAMPLES).collect();
    let before = model.predict(&samples.iter().map(|picks| features.of(picks)).collect::<Vec<_>>());
    let effect = |axis: usize| {
        let changed = samples.iter().zip(samples.iter().cycle().skip(1)).map(|(own, next)| {
            let mut picks = own.clone();
            picks[axis] = next[axis];
            features.of(&picks)
        });
        let after = model.predict(&changed.collect::<Vec<_>>());
        squares(before.iter().zip(after).map(|(before, after)| after.mean - before.mean))
    };
    let effects: Vec<f64> = (0..allowed.grid.axes.len()).map(effect).collect();
    let total: f64 = effects.iter().sum();
    (total > 0.0).then(|| effects.iter().map(|effect| effect / total).collect())
}

fn squares(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(|value| value * value).sum()
}
