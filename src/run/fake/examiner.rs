//! Stands in for the checker and the profiler, and judges a variant by its name.

use crate::diagnostic::Diagnostic;
use crate::results::VariantResult;
use crate::run::{Examiner, RunContext};

pub struct FakeExaminer {
    pub faulty: fn(&str) -> bool,
    pub over_budget: fn(&str) -> bool,
}

impl Default for FakeExaminer {
    fn default() -> Self {
        Self { faulty: |_| false, over_budget: |_| false }
    }
}

impl Examiner for FakeExaminer {
    fn excess(&self, _: &RunContext, variant: &VariantResult) -> Option<Diagnostic> {
        (self.over_budget)(&variant.name).then(|| Diagnostic::kernel("over budget"))
    }

    fn faults(&self, _: &RunContext, variant: &VariantResult) -> Option<Vec<Diagnostic>> {
        Some(Vec::from_iter((self.faulty)(&variant.name).then(|| Diagnostic::kernel("a race"))))
    }
}
