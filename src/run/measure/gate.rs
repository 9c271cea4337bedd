//! `--fail-slower`.

use crate::diagnostic::Diagnostic;
use crate::results::VariantResult;
use crate::stats::{Comparison, Verdict};
use crate::text::human;

/// An error if the variant is surely slower by more than the `allowed` share, and a warning if it
/// may be.
pub fn judge(result: &VariantResult, baseline: &VariantResult, allowed: f64) -> Option<Diagnostic> {
    let (name, limit) = (&result.name, 1.0 + allowed);
    let unjudged = || Diagnostic::warning(format!("--fail-slower could not judge {name}"));
    let Some(Comparison { ratio, verdict, .. }) = result.comparison else {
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
