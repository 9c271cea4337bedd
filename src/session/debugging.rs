//! Answers the debugger's questions about a variant whose run has ended.

use std::sync::Arc;

use super::devices::on_spare;
use super::{Engine, Settings};
use crate::analysis::debug::{self, Debugger, element};
use crate::device::{Limits, Pool, WorkerLease};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::debug::{Answers, Focus, Lead, Queries, Question, Read, Timeline, Value, Why};
use crate::results::{Outcome, VariantResult};
use crate::text::human;

impl Engine {
    /// The first question about a variant costs a build.
    pub fn why(
        &self,
        variant: &VariantResult,
        question: &Question,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<Why> {
        self.debug_aside(variant, limits, cancel, |debugger, lease| debugger.why(lease, variant, question))
    }

    pub fn timeline(
        &self,
        variant: &VariantResult,
        focus: &Focus,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<Timeline> {
        self.debug_aside(variant, limits, cancel, |debugger, lease| debugger.timeline(lease, variant, focus))
    }

    fn pool_to_debug(&self, variant: &VariantResult) -> Result<&Pool> {
        debug::plan_of(variant)?;
        let pool = self.real.pool_of(variant);
        pool.ok_or_else(|| Diagnostic::device("no replay, as its device is not in use").hint("run it again"))
    }

    fn debug_aside<T>(
        &self,
        variant: &VariantResult,
        limits: Limits,
        cancel: &Cancel,
        ask: impl FnOnce(&mut Debugger, &mut WorkerLease) -> Result<T>,
    ) -> Result<T> {
        on_spare(self.pool_to_debug(variant)?, limits, cancel, |spare| {
            ask(&mut self.caches.debugger.lock(), spare)
        })
    }

    /// Gives each variant its answers, if the settings have queries. The run may have been another engine's.
    pub fn answer(&mut self, outcome: &mut Outcome, settings: &Settings, cancel: &Cancel) {
        let Some(queries) = &settings.queries else { return };
        if let Ok(chosen) = self.catalog(settings).choose(&settings.choice) {
            self.real.open(&chosen, settings.cache.as_deref());
        }
        // A variant that has not run has its own error.
        let has_run = |id: &usize| {
            let variant = &outcome.variants[*id];
            variant.status.has_completed() || debug::plan_of(variant).is_ok()
        };
        let mut asked: Vec<usize> = (0..outcome.variants.len()).filter(has_run).collect();
        let is_meant = |&id: &usize| is_meant(&outcome.variants[id], queries);
        if asked.iter().any(is_meant) {
            asked.retain(is_meant);
        } else if queries.why.is_none() && queries.print.is_none() && !asked.is_empty() {
            let hint = "ask as in --why 'out[17]', or --at 12 --print 'x + 1'";
            return outcome
                .diagnostics
                .push(Diagnostic::input("no value is wrong, so there is none to explain").hint(hint));
        }
        for id in asked {
            let variant = Arc::make_mut(&mut outcome.variants[id]);
            let (answers, errors) = self.answer_one(variant, queries, settings.run.limits, cancel);
            if cancel.is_set() {
                return;
            }
            variant.answers = Some(Arc::new(answers));
            variant.diagnostics.extend(errors);
        }
    }

    fn answer_one(
        &self,
        variant: &VariantResult,
        queries: &Queries,
        limits: Limits,
        cancel: &Cancel,
    ) -> (Answers, Vec<Diagnostic>) {
        let (mut answers, mut errors) = (Answers::default(), Vec::new());
        let lease = &mut match self.pool_to_debug(variant) {
            Ok(pool) => WorkerLease::new(pool, limits, cancel),
            Err(error) => return (answers, vec![error]),
        };
        let debugger = &mut *self.caches.debugger.lock();
        let mut explain = |first: Result<Question>| {
            answers.why.push(debugger.why(lease, variant, &first?)?);
            for &read in &queries.follow {
                let question = Question::Read(lead(&answers.why[answers.why.len() - 1], read)?);
                answers.why.push(debugger.why(lease, variant, &question)?);
            }
            Ok(())
        };
        errors.extend(first_question(variant, queries).and_then(|first| explain(first).err()));
        match queries.print.as_ref().map(|print| debugger.values(lease, variant, print)) {
            Some(Ok((values, refusals))) => {
                answers.values = Some(values);
                errors.extend(refusals);
            }
            Some(Err(error)) => errors.push(error),
            None => {}
        }
        (answers, errors)
    }
}

fn first_question(variant: &VariantResult, queries: &Queries) -> Option<Result<Question>> {
    let element = match (&queries.why, &queries.print) {
        (Some(text), _) => element::named(text, variant.plan.as_ref()?, variant),
        (None, None) => Ok(element::first_wrong(variant)?),
        (None, Some(_)) => return None,
    };
    Some(element.map(Question::Element))
}

/// Whether it has the line and the element that are asked about.
fn is_meant(variant: &VariantResult, queries: &Queries) -> bool {
    let has_element =
        first_question(variant, queries).map_or(queries.print.is_some(), |question| question.is_ok());
    let mut lines = queries.print.iter().zip(&variant.plan);
    has_element && lines.all(|(print, plan)| debug::runs_line(plan, &print.line))
}

/// `position` is among the reads of the answer's last write.
fn lead(why: &Why, position: usize) -> Result<Lead> {
    let reads = why.writes.last().map_or(&[][..], |write| &write.reads);
    let refusal =
        Diagnostic::input(format!("read {} of {} cannot be followed", position + 1, why.cell.label));
    match reads.get(position) {
        Some(Read { lead: Some(lead), .. }) => Ok(lead.clone()),
        Some(Read { value: Value::OutOfBounds, cell, .. }) => {
            Err(refusal.hint(format!("{} is out of bounds, so the trail ends there", cell.label)))
        }
        Some(Read { cell, .. }) => Err(refusal.hint(format!(
            "the replay cannot tell which element of `{}` it has read; look at its index with --at and --print",
            cell.array
        ))),
        None if why.writes.is_empty() => Err(refusal.hint("nothing has written it, so the trail ends there")),
        None => Err(refusal.hint(format!("its writer has made {}", human::plural(reads.len(), "read")))),
    }
}
