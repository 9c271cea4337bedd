//! The object that `run`, `profile`, `check` and `test` print.

use serde::Serialize;

use super::lead::Lead;
use super::tune::Tune;
use super::variant::Variant;
use super::{Device, SCHEMA};
use crate::diagnostic;
use crate::output::snippet;
use crate::results::Outcome;

#[derive(Serialize)]
pub struct Run<'a> {
    schema: u32,
    exit_code: u8,
    interrupted: bool,
    save: usize,
    seed: u64,
    device: Option<Device<'a>>,
    compiles: usize,
    builds: Vec<Build<'a>>,
    stop: Option<Stop>,
    leads: Vec<Lead<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
    variants: Vec<Variant<'a>>,
    tune: Option<Tune<'a>>,
}

#[derive(Serialize)]
struct Build<'a> {
    file: &'a str,
    options: &'a str,
    time_ns: u64,
    log: String,
}

#[derive(Serialize)]
struct Stop {
    reason: &'static str,
    time_ns: u64,
}

#[derive(Serialize)]
pub struct Diagnostic<'a> {
    severity: &'static str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    message: String,
    hint: Option<&'a str>,
    variants: Vec<&'a str>,
}

impl<'a> Diagnostic<'a> {
    /// It is about these `variants`, of so many in `all`.
    pub fn of(diagnostic: &'a diagnostic::Diagnostic, variants: Vec<&'a str>, all: usize) -> Self {
        let at = diagnostic.location.as_ref();
        Self {
            severity: diagnostic.severity.word(),
            file: at.map(|at| &*at.file),
            line: at.map(|at| at.line),
            column: at.map(|at| at.column()),
            message: snippet::headline(diagnostic, &variants, all),
            hint: diagnostic.hint.as_deref(),
            variants,
        }
    }
}

impl<'a> Run<'a> {
    pub fn of(outcome: &'a Outcome) -> Self {
        let builds = outcome.builds().into_iter().map(|build| Build {
            file: &build.program.code.main.name,
            options: &build.program.options,
            time_ns: build.compiled.ns,
            log: build.compiled.log(&build.program),
        });
        let diagnostics = outcome.all_diagnostics().into_iter();
        let diagnostics =
            diagnostics.map(|(own, variants)| Diagnostic::of(own, variants, outcome.variants.len()));
        Self {
            schema: SCHEMA,
            exit_code: outcome.exit_code(),
            interrupted: outcome.is_interrupted,
            save: outcome.save,
            seed: outcome.seed,
            device: outcome.devices.first().map(|first| Device::of(first)),
            compiles: outcome.compiles.count,
            builds: builds.collect(),
            stop: outcome
                .stop
                .map(|(stop, time)| Stop { reason: stop.word(), time_ns: time.as_nanos() as u64 }),
            leads: outcome.ranking.leads.iter().map(|lead| Lead::of(lead, outcome)).collect(),
            diagnostics: diagnostics.collect(),
            variants: (0..outcome.variants.len()).map(|id| Variant::of(id, outcome)).collect(),
            tune: outcome.tuning.as_deref().map(|tuning| Tune::of(tuning, outcome)),
        }
    }
}
