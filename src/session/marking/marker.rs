//! Takes one answer through the criteria, the cheapest first, until it fails one.

use std::path::PathBuf;
use std::sync::Arc;

use super::case::{Case, Runner};
use super::{loopholes, messages, rules, task};
use crate::analysis::check;
use crate::analysis::profile::{self, budget};
use crate::device::WorkerLease;
use crate::diagnostic::{Blame, Diagnostic, Result};
use crate::host::Cancel;
use crate::results::profile::Model;
use crate::results::{BufferResult, Check, Criterion, Inspection, Mark, Outcome, Status, VariantResult};
use crate::session::devices::on_worker;
use crate::session::side_by_side::side_by_side;
use crate::session::snapshot::Snapshot;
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
        self.build(&cases[0], &answer)?;
        let mut runs = vec![self.attempt(&cases[0], &answer, Criterion::Result)?];
        for case in &cases[1..] {
            runs.push(self.attempt(case, &answer, Criterion::OtherSizes)?);
        }
        self.trust_checks(&runs)?;
        for (case, run) in cases.iter().zip(&runs) {
            launched(run).try_for_each(|variant| self.check(case, variant))?;
        }
        for variant in passed(&runs[0]).filter(|variant| variant.awaits_budgets()) {
            let judged = self.judge_budgets(&cases[0], variant)?;
            self.judge_drawn_budgets(&judged, &cases[1..], &runs[1..])?;
        }
        self.mark.diagnostics = self.messages(&cases[0], &runs[0]);
        self.mark.diagnostics.extend(passed(&runs[0]).filter_map(messages::unchecked));
        Ok(())
    }

    fn fail(&mut self, criterion: Criterion, diagnostics: Vec<Diagnostic>) -> Criterion {
        let is_unjudged = diagnostics.iter().any(|own| own.is_error() && own.blame == Blame::Machine);
        self.mark.diagnostics = diagnostics;
        if is_unjudged { Criterion::Task } else { criterion }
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

    /// Only plans, so that nothing runs with parameters that the task has not given.
    fn build(&mut self, case: &Case, answer: &Arc<SourceFile>) -> Result<Outcome, Criterion> {
        let snapshot = case.task.with_code(answer.clone());
        let outcome = self.runner.plan(&snapshot, &case.settings);
        self.accept(case, &snapshot, outcome, Criterion::Build)
    }

    fn attempt(
        &mut self,
        case: &Case,
        answer: &Arc<SourceFile>,
        criterion: Criterion,
    ) -> Result<Outcome, Criterion> {
        let snapshot = case.task.with_code(answer.clone());
        let outcome = self.runner.run(&snapshot, &case.settings);
        self.accept(case, &snapshot, outcome, criterion)
    }

    fn accept(
        &mut self,
        case: &Case,
        answer: &Snapshot,
        outcome: Outcome,
        criterion: Criterion,
    ) -> Result<Outcome, Criterion> {
        outcome.variants.iter().for_each(|variant| self.distrust_workers_after(variant));
        if let Err(error) = rules::check(case, answer, &outcome) {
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
        let owner =
            |own: &Diagnostic| outcome.variants.iter().find(|variant| variant.diagnostics.contains(own));
        all.iter().map(|own| messages::in_answer(own, self.task, owner(own).map(Arc::as_ref))).collect()
    }

    /// Passing a check means nothing if a kernel that does nothing would pass it too, in each of the `runs`.
    fn trust_checks(&mut self, runs: &[Outcome]) -> Result<(), Criterion> {
        let is_checked = |buffer: &BufferResult| matches!(buffer.check, Check::Expect | Check::Baseline);
        for variant in passed(&runs[0]) {
            let alike = || runs.iter().flat_map(passed).filter(|other| other.key() == variant.key());
            let is_weak = |buffer: &&BufferResult| {
                alike().all(|other| other.buffer(&buffer.name).is_none_or(|own| own.is_check_weak))
            };
            if let Some(weak) = variant.buffers.iter().find(is_weak) {
                return Err(self.fail(Criterion::Task, vec![messages::too_weak(variant, &weak.name)]));
            }
        }
        if passed(&runs[0]).flat_map(|variant| &variant.buffers).any(is_checked) {
            return Ok(());
        }
        let error = Diagnostic::input("the task has checked none of the answer's outputs");
        Err(self.fail(Criterion::Task, vec![error.hint("give it an `expect` for each")]))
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

    /// Gives the variant with its budgets, all of which it meets.
    fn judge_budgets(&mut self, case: &Case, variant: &VariantResult) -> Result<VariantResult, Criterion> {
        let given = case.given.iter().find(|given| given.key() == variant.key());
        if let Some(error) = loopholes::uncounted_atomic(variant, given.and_then(|own| own.plan.as_deref())) {
            return Err(self.fail(Criterion::Budget, vec![error]));
        }
        let judged = self.with_budgets(variant);
        self.mark.budgets.extend(judged.budgets.iter().flatten().cloned());
        if judged.budget_failure().is_none() {
            return Ok(judged);
        }
        let errors = judged.diagnostics.iter().map(|own| messages::in_answer(own, self.task, Some(&judged)));
        Err(self.fail(Criterion::Budget, errors.collect()))
    }

    /// One awkward size may defeat a good kernel, so an answer fails only if all do.
    fn judge_drawn_budgets(
        &mut self,
        stated: &VariantResult,
        cases: &[Case],
        runs: &[Outcome],
    ) -> Result<(), Criterion> {
        let mut missed = None;
        for (case, run) in cases.iter().zip(runs).filter(|(case, _)| case.has_drawn_size()) {
            let Some(own) = launched(run).find(|own| own.key() == stated.key()) else { continue };
            match loopholes::far_over(stated, &self.with_budgets(own)) {
                Some(budget) => missed = Some((case, budget.clone())),
                None => return Ok(()),
            }
        }
        let Some((case, budget)) = missed else { return Ok(()) };
        let error = Diagnostic::kernel(format!("over budget at other sizes: {budget}"))
            .hint("it meets the budget at the stated size alone; take the fast way at every size")
            .at(stated.plan.as_ref().and_then(|plan| plan.kernel_location()).as_ref());
        self.mark.budgets = vec![budget];
        Err(self.fail_in(case, Criterion::Budget, vec![error]))
    }

    /// Its only messages are then about those.
    fn with_budgets(&self, variant: &VariantResult) -> VariantResult {
        let found = self.on_worker(variant, |lease| profile::profile(lease, variant, Model::default()));
        let mut judged = VariantResult { diagnostics: Vec::new(), ..variant.clone() };
        budget::judge(&mut judged, found.as_ref());
        judged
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
                // A lease takes a worker only when it needs one. If there is none, none is to be replaced.
                let _ = lease.acquire(|| false);
                lease.replace_worker();
            });
        }
    }
}

fn passed(run: &Outcome) -> impl Iterator<Item = &VariantResult> {
    run.variants.iter().map(Arc::as_ref).filter(|variant| variant.status == Status::Ok)
}

/// A `repeat` of no rounds leaves nothing to check or to profile.
fn launched(run: &Outcome) -> impl Iterator<Item = &VariantResult> {
    passed(run).filter(|variant| variant.has_launches())
}
