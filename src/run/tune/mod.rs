//! A tune: a search for the fastest right point of a space, and the confirmation of its winner.
//!
//! The opening and the confirmation are ordinary runs of a few variants. Of the points in between,
//! only a line in the [`record`] is kept, so a search of any length needs the same memory.

mod confirm;
mod domain;
mod journal;
mod opening;
mod points;
mod record;
mod search;
mod timing;
mod tuner;
mod vetting;

use std::sync::Arc;

use domain::Domain;
use journal::Journal;
use record::Record;
use tuner::Tuner;
pub use vetting::Examiner;
use vetting::Vetting;

use super::groups::Programs;
use super::kernels::{Confirmation, KernelLists};
use super::{Results, RunContext, TuneOptions, audit};
use crate::diagnostic::{Diagnostic, Result};
use crate::variants::{Space, Workload};

/// What a tune is given, besides what any run is.
pub struct TuneRequest<'a> {
    pub options: &'a TuneOptions,
    /// The directives from the command line, which a journal must have been written with.
    pub overrides: &'a [String],
    pub examiner: &'a dyn Examiner,
}

/// Leaves the baseline and the finalists in `results`. The errors are those that belong to no one of them.
pub fn tune(
    context: &RunContext,
    request: &TuneRequest,
    workloads: &[Arc<Workload>],
    results: &mut Results,
) -> Result<(), Vec<Diagnostic>> {
    let spaces = spaces(context, workloads)?;
    let mut tuner = start(context, request, &spaces, results).map_err(|error| vec![error])?;
    let mut vetting = Vetting::new(request.examiner, &tuner.record);
    let opening = opening::open(&mut tuner)
        .map_err(|error| [error].into_iter().chain(tuner.record.stop()).collect::<Vec<_>>())?;
    let mut errors = Vec::new();
    if let Some(opening) = &opening {
        // A directive that is wrong for one point ends the search, but what it has found still counts.
        errors.extend(search::search(&mut tuner, opening, &mut vetting).err());
        confirm::confirm(&mut tuner, &opening.reference, &mut vetting);
    }
    errors.extend(tuner.conclude(opening.as_ref().map(|opening| &*opening.reference.result)));
    if !context.cancel.is_set() {
        audit::audit(context, results);
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn spaces(context: &RunContext, workloads: &[Arc<Workload>]) -> Result<Vec<Space>, Vec<Diagnostic>> {
    if workloads.len() > 1 {
        let error = Diagnostic::input("a tune is of one file on one device");
        return Err(vec![error.hint("leave out --against, `--device all` and any other file")]);
    }
    let mut kernels = KernelLists::parse(workloads, &mut Programs::default()).map_err(|error| vec![error])?;
    if let Confirmation::Broken(errors) = kernels.confirm(context, kernels.spaces().is_err()) {
        return Err(errors);
    }
    kernels.spaces().map_err(|error| vec![error])
}

fn start<'a, 'r>(
    context: &'a RunContext<'a>,
    request: &TuneRequest,
    spaces: &[Space],
    results: &'a mut Results<'r>,
) -> Result<Tuner<'a, 'r>> {
    let started = (context.clock)();
    let domain = Domain::choose(spaces, &context.options.only)?;
    let mut record = Record::new(domain.grids(), context.options.seed);
    if let Some(path) = &request.options.journal {
        // A device that fails here will do so again, where that can be told better.
        let clock = context.lease(&domain.workload().device).clock().unwrap_or_default();
        let (journal, past) = Journal::open(path, &domain, context.options, request.overrides, clock)?;
        record.resume(journal, past);
    }
    results.record_warnings(domain.remarks());
    Ok(Tuner::new(context, request.options, started, domain, record, results))
}
