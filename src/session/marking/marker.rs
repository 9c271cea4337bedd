//! Takes one answer through the criteria, the cheapest first, until it fails one.

use std::path::PathBuf;
use std::sync::Arc;

use super::case::{Case, Runner};
use super::{rules, task};
use crate::analysis::check;
use crate::analysis::profile::{self, budget};
use crate::device::WorkerLease;
use crate::diagnostic::{Blame, Diagnostic, Result, Severity};
use crate::host::Cancel;
use crate::results::profile::Model;
use crate::results::{Check, Criterion, Mark, Outcome, Status, VariantResult};
use crate::session::devices::on_worker;
use crate::session::side_by_side::side_by_side;
use crate::session::{Engine, Settings};
use crate::source::SourceFile;
use crate::text::human;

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
        passed(&runs[0]).try_for_each(|variant| self.judge_budgets(&cases[0], variant))?;
        self.mark.diagnostics = self.messages(&cases[0], &runs[0]);
        self.mark.diagnostics.extend(passed(&runs[0]).filter_map(unchecked));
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

    /// What a run has to say of the answer, placed in the answer.
    fn messages(&self, case: &Case, outcome: &Outcome) -> Vec<Diagnostic> {
        let all = outcome.all_diagnostics().into_iter().map(|(diagnostic, _)| diagnostic);
        let mut all: Vec<Diagnostic> =
            all.filter(|own| !self.mark.task_warnings.contains(own)).cloned().collect();
        // A sweep passes over the points that cannot run. An answer may skip only those that the task does.
        for variant in outcome.variants.iter().filter(|variant| variant.status == Status::Skipped) {
            if !case.given.iter().any(|given| given.key() == variant.key() && given.status == Status::Skipped)
            {
                let reason = all.iter_mut().find(|own| Some(&**own) == variant.problem());
                reason.into_iter().for_each(|reason| reason.severity = Severity::Error);
            }
        }
        all.into_iter().map(|diagnostic| self.in_answer(diagnostic, outcome)).collect()
    }

    /// Moves a message from one of the task's directives to the kernel that it is about.
    fn in_answer(&self, mut diagnostic: Diagnostic, outcome: &Outcome) -> Diagnostic {
        let owner = outcome.variants.iter().find(|variant| variant.diagnostics.contains(&diagnostic));
        let kernel = owner.and_then(|variant| {
            variant.build.as_ref()?.program.kernel_location(variant.spec.template.kernels.first()?)
        });
        let directive = diagnostic.location.as_ref().and_then(|at| match &*at.file {
            "-e" => Some(at.text.trim()),
            name if *name == *self.task.name => Some(at.text.trim().strip_prefix("//@")?.trim()),
            _ => None,
        });
        if let Some(directive) = directive {
            let stated = format!("the task has `{directive}`");
            diagnostic.hint = Some(human::join(diagnostic.hint.iter().chain([&stated]), "; "));
            diagnostic.location = None;
        }
        diagnostic.at(kernel.as_ref())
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
        let mut messages = checked.diagnostics;
        if messages.is_empty() {
            return Ok(());
        }
        if checked.status == Status::Ok {
            let gap = messages.remove(0).with_severity(Severity::Error).with_blame(Blame::Kernel);
            messages.insert(0, gap.about("not fully checked").at(plan.kernel_location().as_ref()));
        }
        Err(self.fail_in(case, Criterion::Check, messages))
    }

    fn judge_budgets(&mut self, case: &Case, variant: &VariantResult) -> Result<(), Criterion> {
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
        let outcome = Outcome { variants: vec![judged.into()], ..Outcome::new(case.settings.mode) };
        Err(self.fail(Criterion::Budget, self.messages(case, &outcome)))
    }

    fn on_worker<T>(&self, variant: &VariantResult, work: impl FnOnce(&mut WorkerLease) -> T) -> T {
        let Runner { engine, is_live, cancel } = &self.runner;
        let pool = engine.real.pool_of(variant).expect("a variant that has run has a pool");
        on_worker(pool, *is_live, self.settings.run.limits, cancel, work)
    }

    /// On a CPU, a stray write to a local or private array lands in the worker's own memory.
    fn distrust_workers_after(&self, variant: &VariantResult) {
        let has_strayed = variant.inspection.is_some_and(|own| own.has_findings && !own.has_race);
        if has_strayed && !self.runner.is_live {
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

fn unchecked(variant: &VariantResult) -> Option<Diagnostic> {
    let names = human::some_of(variant.unchecked().map(|buffer| format!("`{}`", buffer.name)));
    let warning = Diagnostic::warning(format!("the task does not check {names}"))
        .hint("give the task an `expect` for each output, or `scratch` for a working buffer");
    (!names.is_empty())
        .then(|| warning.at(variant.plan.as_ref().and_then(|plan| plan.kernel_location()).as_ref()))
}
