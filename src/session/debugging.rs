//! Answers the debugger's questions about a variant whose run has ended.

use super::Engine;
use crate::device::Limits;
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::VariantResult;
use crate::results::debug::{Focus, Question, Timeline, Why};

impl Engine {
    /// The first question about a variant costs a build.
    pub fn why(&self, variant: &VariantResult, _: &Question, _: Limits, _: &Cancel) -> Result<Why> {
        Err(Diagnostic::device("it cannot be replayed").about(&variant.name))
    }

    pub fn timeline(&self, variant: &VariantResult, _: &Focus, _: Limits, _: &Cancel) -> Result<Timeline> {
        Err(Diagnostic::device("it cannot be replayed").about(&variant.name))
    }
}
