//! Takes one answer through the criteria, the cheapest first, until it fails one.

use std::path::PathBuf;
use std::sync::Arc;

use super::case::{Case, Runner};
use super::{messages, rules, task};
use crate::analysis::check;
use crate::analysis::profile::{self, budget};
use crate::device::WorkerLease;
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::profile::Model;
use crate::results::{Check, Criterion, Inspection, Mark, Outcome, Status, VariantResult};
use crate::session::devices::on_worker;
use crate::session::side_by_side::side_by_side;
use crate::session::{Engine, Settings};
use crate::source::SourceFile;

#[derive(Clone)]
pub struct Submission {
    pub task: Arc<SourceFile>,
    pub answer: Answer,
}

#[derive(Clone)]
pub enum Answer {
    /// It is read when its turn comes, and fails if it cannot be.
    File(PathBuf),
    Text(Arc<SourceFile>),
}

/// `report` is given the marks in the order of the submissions.
pub fn mark_all(submissions: &[Submission], settings: &Settings, mut report: impl FnMut(Mark)) -> Result<()> {
    let mark = |engine: &mut Engine, own: &Submission| engine.mark(own, settings, false, &Cancel::default());
    side_by_side(submissions, settings, mark, |_, mark| report(mark.expect("nothing cancels it")))
}

impl Engine {
    /// `None` if it was cancelled. The overrides of the `settings` count as part of the task.
    pub fn mark(
        &mut self,
        submission: &Submission,
        settings: &Settings,
        is_live: bool,
        cancel: &Cancel,
    ) -> Option<Mark> {
        let (file, answer) = match &submission.answer {
            Answer::File(path) => (path.display().to_string(), SourceFile::read(path, None).map(Arc::new)),
            Answer::Text(text) => (text.name.to_string(), Ok(text.clone())),
        };
        let mut marker = Marker {
            runner: Runner { engine: self, is_live, cancel },
            task: &submission.task,
            settings,
            mark: Mark { file, source: answer.clone().ok(), ..Mark::default() },
        };
        marker.mark.failed = marker.judge(answer).err();
        marker.mark.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        (!cancel.is_set()).then_some(marker.mark)
    }
}

struct Marker<'a> {
    runner: Runner<'a>,
    task: &'a Arc<SourceFile>,
    settings: &'a Settings,
    mark: Mark,
}

impl Marker<'_> {
    fn judge(&mut self, answer: Result<Arc<SourceFile>>) -> Result<(), Criterion> {
        let planned = task::plan(&mut self.runner, self.task, self.settings);
        let planned = planned.map_err(|errors| self.fail(Criterion::Task, errors))?;
        self.mark.task_warnings = planned.warnings;
        let answer = answer.map_err(|error| self.fail(Criterion::Build, vec![error]))?;

        let cases = &planned.cases;
        self.attempt(&cases[0], &answer, Criterion::Build)?;
        let mut runs = vec![self.attempt(&cases[0], &answer, Criterion::Result)?];
        self.trust_checks(&runs[0])?;
        for case in &cases[1..] {
            runs.push(self.attempt(case, &answer, Criterion::OtherSizes)?);
        }
        for (case, run) in cases.iter().zip(&runs) {
            passed(run).try_for_each(|variant| self.check(case, variant))?;
        }
        passed(&runs[0]).try_for_each(|variant| self.judge_budgets(variant))?;
        self.mark.diagnostics = self.messages(&cases[0], &runs[0]);
        self.mark.diagnostics.extend(passed(&runs[0]).filter_map(messages::unchecked));
        Ok(())
    }

    fn fail(&mut self, criterion: Criterion, diagnostics: Vec<Diagnostic>) -> Criterion {
        self.mark.diagnostics = diagnostics;
        criterion
    }

    /// Keeps what it takes to repeat the failure.
    fn fail_in(&mut self, case: &Case, criterion: Criterion, mut diagnostics: Vec<Diagnostic>) -> Criterion {
        if let Some(trial) = &case.trial {
            for error in diagnostics.iter_mut().filter(|diagnostic| diagnostic.is_error()) {
                *error = error.clone().aside(format!("with {trial}"));
            }
        }
        self.mark.trial.clone_from(&case.trial);
        self.fail(criterion, diagnostics)
    }

    /// For [`Criterion::Build`] it only plans, so that nothing runs with parameters that the task has not given.
    fn attempt(
        &mut self,
        case: &Case,
        answer: &Arc<SourceFile>,
        criterion: Criterion,
    ) -> Result<Outcome, Criterion> {
        let snapshot = case.task.with_code(answer.clone());
        let outcome = match criterion {
            Criterion::Build => self.runner.plan(&snapshot, &case.settings),
            _ => self.runner.run(&snapshot, &case.settings),
        };
        outcome.variants.iter().for_each(|variant| self.distrust_workers_after(variant));
        if let Err(error) = rules::check(case, &snapshot, &outcome) {
            return Err(self.fail_in(case, criterion, vec![error]));
        }
        let messages = self.messages(case, &outcome);
        if messages.iter().any(Diagnostic::is_error) {
            let mut statuses = outcome.variants.iter().map(|variant| variant.status);
            self.mark.status = statuses.find(|status| !matches!(status, Status::Ok | Status::Pending));
            return Err(self.fail_in(case, criterion, messages));
        }
        Ok(outcome)
    }

    fn messages(&self, case: &Case, outcome: &Outcome) -> Vec<Diagnostic> {
        let mut all = messages::of_run(case, outcome);
        all.retain(|own| !self.mark.task_warnings.contains(own));
        all.into_iter().map(|own| messages::in_answer(own, self.task, &outcome.variants)).collect()
    }

    /// Passing a check means nothing if a kernel that does nothing would pass it too.
    fn trust_checks(&mut self, run: &Outcome) -> Result<(), Criterion> {
        let buffers = || passed(run).flat_map(|variant| &variant.buffers);
        let flaw = match buffers().find(|buffer| buffer.is_check_weak) {
            Some(weak) => format!("the task's check of `{}` is too weak to tell a right answer", weak.name),
            None if buffers().any(|own| matches!(own.check, Check::Expect | Check::Baseline)) => {
                return Ok(());
            }
            None => "the task has checked none of the answer's outputs".to_owned(),
        };
        let hint = "add an `expect` that neither zeros nor the untouched input would pass";
        Err(self.fail(Criterion::Task, vec![Diagnostic::input(flaw).hint(hint)]))
    }

    /// What the checker has left out, or taken on trust, fails the answer too.
    fn check(&mut self, case: &Case, variant: &VariantResult) -> Result<(), Criterion> {
        let plan = variant.plan.as_ref().expect("a variant that has passed has a plan");
        let inspected = self.on_worker(variant, |lease| check::inspect(lease, plan));
        let mut checked = VariantResult::pending(variant.spec.clone());
        inspected.record(&mut checked);
        self.distrust_workers_after(&checked);
        if checked.inspection.is_some_and(Inspection::is_clean) {
            return Ok(());
        }
        Err(self.fail_in(case, Criterion::Check, messages::of_check(checked, plan)))
    }

    fn judge_budgets(&mut self, variant: &VariantResult) -> Result<(), Criterion> {
        if !variant.awaits_budgets() {
            return Ok(());
        }
        let found = self.on_worker(variant, |lease| profile::profile(lease, variant, Model::default()));
        let mut judged = VariantResult { diagnostics: Vec::new(), ..variant.clone() };
        budget::judge(&mut judged, found.as_ref());
        self.mark.budgets.extend(judged.budgets.iter().flatten().cloned());
        if judged.budget_failure().is_none() {
            return Ok(());
        }
        let owners = [Arc::new(judged)];
        let errors =
            owners[0].diagnostics.iter().map(|own| messages::in_answer(own.clone(), self.task, &owners));
        Err(self.fail(Criterion::Budget, errors.collect()))
    }

    fn on_worker<T>(&self, variant: &VariantResult, work: impl FnOnce(&mut WorkerLease) -> T) -> T {
        let Runner { engine, is_live, cancel } = &self.runner;
        let pool = engine.real.pool_of(variant).expect("a variant that has run has a pool");
        on_worker(pool, *is_live, self.settings.run.limits, cancel, work)
    }

    /// On a CPU, a stray write to a local or private array lands in the worker's own memory.
    fn distrust_workers_after(&self, variant: &VariantResult) {
        let may_have_strayed = variant.inspection.is_some_and(|own| !own.is_clean());
        if may_have_strayed && !self.runner.is_live {
            self.on_worker(variant, |lease| {
                let _ = lease.acquire(|| false);
                lease.replace_worker();
            });
        }
    }
}

fn passed(run: &Outcome) -> impl Iterator<Item = &VariantResult> {
    run.variants.iter().map(Arc::as_ref).filter(|variant| variant.status == Status::Ok)
}
