//! What `tune` adds to a run's object.

use serde::{Serialize, Serializer};

use super::variant::params;
use crate::results::Outcome;
use crate::results::tuning::{Fate, SearchEnd, Tuning};
use crate::stats::Verdict;
use crate::variants::{Param, VariantKey};

#[derive(Serialize)]
pub struct Tune<'a> {
    space: u64,
    space_is_exact: bool,
    tried: usize,
    resumed: usize,
    time_ns: u64,
    end: Option<&'static str>,
    points: Vec<Points<'a>>,
    best: Option<Point<'a>>,
    tied: Vec<&'a str>,
    baseline: Option<Point<'a>>,
    baseline_is_own: bool,
    confirmed: bool,
    checked: bool,
    speedup: Option<Speedup>,
    #[serde(serialize_with = "shares")]
    importance: &'a [(String, f64)],
}

#[derive(Serialize)]
struct Points<'a> {
    fate: Fate,
    count: usize,
    first: Option<&'a str>,
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct Point<'a> {
    name: String,
    #[serde(serialize_with = "params")]
    params: &'a [Param],
}

#[derive(Serialize)]
struct Speedup {
    estimate: f64,
    low: f64,
    high: f64,
}

fn shares<S: Serializer>(shares: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(shares.iter().map(|(name, share)| (name, share)))
}

impl<'a> Tune<'a> {
    pub fn of(tuning: &'a Tuning, outcome: &'a Outcome) -> Self {
        let point = |key: &'a VariantKey| Point { name: key.to_string(), params: &key.params };
        let winner = tuning.winner.map(|id| &outcome.variants[id]);
        let best = winner.map(|winner| winner.key()).or(tuning.leader.as_ref().map(|leader| &leader.key));
        let gain =
            winner.and_then(|winner| winner.comparison).filter(|found| found.verdict == Verdict::Faster);
        let points = tuning.fates.iter().map(|(&fate, own)| {
            let (first, reason) = own.example.as_ref().map(|(name, reason)| (&**name, &**reason)).unzip();
            Points { fate, count: own.count, first, reason }
        });
        Self {
            space: tuning.space,
            space_is_exact: tuning.is_space_exact,
            tried: tuning.tried,
            resumed: tuning.resumed,
            time_ns: tuning.elapsed.as_nanos() as u64,
            end: tuning.end.map(|end| match end {
                SearchEnd::Points => "points",
                SearchEnd::Time => "time",
                SearchEnd::Space => "space",
            }),
            points: points.collect(),
            best: best.map(point),
            tied: tuning.tied.iter().map(|&id| &*outcome.variants[id].name).collect(),
            baseline: tuning.baseline.as_ref().map(|baseline| point(&baseline.key)),
            baseline_is_own: tuning.is_baseline_own,
            confirmed: winner.is_some(),
            checked: tuning.is_winner_checked,
            speedup: gain.map(|gain| Speedup {
                estimate: gain.ratio.estimate.recip(),
                low: gain.ratio.high.recip(),
                high: gain.ratio.low.recip(),
            }),
            importance: &tuning.importance,
        }
    }
}
