//! Stands in for the checker and the profiler, and judges a variant by its name.

use crate::diagnostic::{Diagnostic, Location};
use crate::results::VariantResult;
use crate::run::{Examiner, RunContext};

pub struct FakeExaminer {
    pub faulty_lines: fn(&str) -> &'static [usize],
    pub over_budget: fn(&str) -> bool,
}

impl Default for FakeExaminer {
    fn default() -> Self {
        Self { faulty_lines: |_| &[], over_budget: |_| false }
    }
}

impl Examiner for FakeExaminer {
    fn excess(&self, _: &RunContext, variant: &VariantResult) -> Option<Diagnostic> {
        (self.over_budget)(&variant.name).then(|| Diagnostic::kernel("over budget"))
    }

    fn faults(&self, _: &RunContext, variant: &VariantResult) -> Option<Vec<Diagnostic>> {
        let race = |&line| Diagnostic::kernel("a race").at(Some(&Location::line("k.cl".into(), line, "")));
        Some((self.faulty_lines)(&variant.name).iter().map(race).collect())
    }
}
