//! The object that `mark` prints for each answer.

use serde::Serialize;

use super::SCHEMA;
use super::profile::Budget;
use super::run::Diagnostic;
use crate::results::{self, Criterion, Status};

#[derive(Serialize)]
pub struct Mark<'a> {
    schema: u32,
    file: &'a str,
    passed: bool,
    failed: Option<&'static str>,
    status: Option<&'static str>,
    trial: Option<Trial<'a>>,
    budgets: Vec<Budget<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
struct Trial<'a> {
    overrides: &'a [String],
    seed: u64,
}

impl<'a> Mark<'a> {
    pub fn of(mark: &'a results::Mark) -> Self {
        Self {
            schema: SCHEMA,
            file: &mark.file,
            passed: mark.has_passed(),
            failed: mark.failed.map(Criterion::word),
            status: mark.status.map(Status::word),
            trial: mark.trial.as_ref().map(|trial| Trial { overrides: &trial.overrides, seed: trial.seed }),
            budgets: mark.budgets.iter().map(Budget::of).collect(),
            diagnostics: mark.diagnostics.iter().map(|own| Diagnostic::of(own, Vec::new(), 0)).collect(),
        }
    }
}
