//! What a run of an answer by its own directives says about its mark.

use super::{Answer, Submission};
use crate::lang::Script;
use crate::results::{Criterion, Mark, Outcome, Status};
use crate::source::{DirectiveLines, SourceFile};

/// Whether the answer's `//@` lines say what the task's do, hints and spacing aside.
pub fn has_directives_of(answer: &SourceFile, task: &SourceFile) -> bool {
    let directives = |file: &SourceFile| -> Vec<String> {
        let lines = DirectiveLines::of(file).live.into_iter().filter(|line| Script::hint_on(line).is_none());
        lines.map(|line| line.spelling().split_whitespace().collect()).collect()
    };
    directives(answer) == directives(task)
}

impl Submission {
    /// If the `run` was the task's own and timed out, marking would only wait as long again.
    pub(in crate::session) fn mark_of_hang(&self, run: &Outcome) -> Option<Mark> {
        let Answer::Text(answer) = &self.answer else { return None };
        let error = run.variants.iter().find(|variant| variant.status == Status::Timeout)?.problem()?;
        let is_stated = run.overrides.is_empty() && run.seed == 0 && has_directives_of(answer, &self.task);
        is_stated.then(|| Mark {
            file: answer.name.to_string(),
            source: Some(answer.clone()),
            failed: Some(Criterion::Result),
            status: Some(Status::Timeout),
            diagnostics: vec![error.clone()],
            ..Mark::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::device::ExitCause;
    use crate::run::fake::{Kernel, Rig};

    #[test]
    fn a_hang_is_marked_at_once_only_if_the_run_was_that_of_the_task() {
        let hang = Kernel::new(|item| item.die(ExitCause::Timeout(Duration::from_secs(10))));
        let rig = Rig::new([("spin", hang)]);
        let run =
            |lines| rig.verify(&format!("{lines}\n//@ arg out[4]\nkernel void spin(global int *out) {{}}"));
        let file = |run: &Outcome| run.sources[0].main.clone();
        let task = file(&run("//@ global 4\n//@ hint \"Stop.\""));
        let status = |run: Outcome| {
            Submission { task: task.clone(), answer: Answer::Text(file(&run)) }.mark_of_hang(&run)?.status
        };
        assert_eq!(status(run("//@ global  4")), Some(Status::Timeout));
        assert_eq!(status(run("//@ global 8")), None);
        assert_eq!(status(Outcome { overrides: vec!["global 8".into()], ..run("//@ global 4") }), None);
    }
}
