//! Shares the measuring time among the problem sizes, and carries on past a variant that fails.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use super::contest::{Contest, RISK};
use super::evaluation::Evaluation;
use super::faults::Failure;
use super::pace::Budget;
use super::{Progress, Stop, VariantResult, caveats};
use crate::diagnostic::Diagnostic;
use crate::plan::Obstacle;
use crate::stats::{Comparison, Verdict};
use crate::text::human;

impl Evaluation<'_> {
    pub fn measure(&self) {
        let sizes = self.problem_sizes();
        let risk = RISK / self.count_comparisons().max(1) as f64;
        let (mut stop, mut spent) = (None, Duration::ZERO);
        for (done, variants) in sizes.iter().enumerate() {
            let budget = Budget::share(self.settings.time, spent, done, sizes.len());
            let progress =
                |share: f64| Progress::Measuring((done as f64 + share.min(1.0)) / sizes.len() as f64);
            if let Some((reason, time)) = self.measure_size(variants.clone(), risk, budget, &progress) {
                stop = stop.max(Some(reason));
                spent += time;
                variants.clone().for_each(|at| self.remark_on(at));
            }
        }
        self.board.update(|outcome| outcome.stop = stop.map(|stop| (stop, spent)));
    }

    /// The variants of each problem size.
    fn problem_sizes(&self) -> Vec<Range<usize>> {
        let mut sizes: Vec<Range<usize>> = Vec::new();
        for group in self.entrants.chunk_by(|a, b| a.point == b.point) {
            let start = sizes.last().map_or(0, |last| last.end);
            sizes.push(start..start + group.len());
        }
        sizes
    }

    /// A variant may be compared both with its baseline and with its earlier self.
    fn count_comparisons(&self) -> usize {
        let of_variant = |at: usize| {
            let variant = self.board.variant(at);
            let has_baseline = variant.is_comparable && variant.baseline != Some(at);
            usize::from(has_baseline) + usize::from(variant.change.is_some())
        };
        (0..self.entrants.len()).map(of_variant).sum()
    }

    /// Starts again without any contestant that fails on the way.
    fn measure_size(
        &self,
        variants: Range<usize>,
        risk: f64,
        budget: Budget,
        progress: &dyn Fn(f64) -> Progress,
    ) -> Option<(Stop, Duration)> {
        // The variants whose earlier builds have failed.
        let mut withdrawn = HashSet::new();
        let mut was_interrupted = false;
        while !self.cancel.is_set() {
            let mut contest = Contest::new(self, variants.clone(), &withdrawn, risk)?;
            let (failure, culprit) = match contest.run(budget, progress) {
                Ok(ended) => return Some(ended),
                Err(mishap) => contest.explain(mishap),
            };
            match failure {
                Failure::Cancelled => break,
                Failure::Interrupted(_) if !was_interrupted => was_interrupted = true,
                _ if culprit.is_earlier => drop(withdrawn.insert(culprit.variant)),
                _ => self.board.edit(culprit.variant, |result| result.fail(failure, Obstacle::SwitchedOff)),
            }
        }
        None
    }

    /// Adds the caveats of a finished measurement, and applies `--fail-slower`.
    fn remark_on(&self, at: usize) {
        let result = self.board.variant(at);
        if result.timing.samples.is_empty() {
            return;
        }
        let gate = self.settings.fail_slower.zip(result.baseline.filter(|&baseline| baseline != at));
        let too_slow =
            gate.and_then(|(allowed, other)| apply_gate(&result, &self.board.variant(other), allowed));
        let remarks = caveats::of(&result).into_iter().map(caveats::Caveat::warning).chain(too_slow);
        self.board.edit(at, |result| result.diagnostics.extend(remarks));
    }
}

/// An error if the variant is surely slower by more than the `allowed` share, and a warning if it
/// may be.
fn apply_gate(result: &VariantResult, baseline: &VariantResult, allowed: f64) -> Option<Diagnostic> {
    let (name, limit) = (&result.name, 1.0 + allowed);
    let unjudged = || Diagnostic::warning(format!("--fail-slower could not judge {name}"));
    let Some(Comparison { ratio, verdict }) = result.comparison else {
        return Some(unjudged().hint("only a variant that agrees with its baseline is judged"));
    };
    if verdict == Verdict::Slower && ratio.low > limit {
        return Some(Diagnostic::kernel(format!(
            "{name} is {:.1}% slower than {}, and surely more than the {}% that --fail-slower allows",
            (ratio.estimate - 1.0) * 100.0,
            baseline.name,
            human::figure(allowed * 100.0)
        )));
    }
    let is_cleared = ratio.is_sure && (verdict == Verdict::Same || ratio.high <= limit);
    (!is_cleared).then(|| unjudged().hint("give it more --time, or a quieter machine"))
}
