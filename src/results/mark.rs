//! How one answer has fared against its task.

use std::fmt;
use std::sync::Arc;

use super::Status;
use super::profile::Budget;
use crate::diagnostic::{self, Blame, Diagnostic};
use crate::source::SourceFile;
use crate::text::human;

/// What an answer has to meet, in the order in which that is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Criterion {
    /// The task can judge answers on this machine. If not, that says nothing of the answer.
    Task,
    /// It is text, builds, and keeps what the task gives it.
    Build,
    /// It is right at the stated size.
    Result,
    /// It is right at the drawn sizes, and on other random inputs.
    OtherSizes,
    Check,
    Budget,
}

impl Criterion {
    /// As JSON and CSV give it.
    pub fn word(self) -> &'static str {
        ["task", "build", "result", "other_sizes", "check", "budget"][self as usize]
    }
}

/// What sets one run of an answer apart from the run that the task states.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trial {
    /// Such as `let n = 37`.
    pub overrides: Vec<String>,
    pub seed: u64,
}

/// As the flags that repeat it.
impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let overrides = self.overrides.iter().map(|line| format!("-e '{line}' "));
        write!(f, "{}--seed {}", human::join(overrides, ""), self.seed)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mark {
    /// The answer, as messages name it.
    pub file: String,
    /// The text that was judged, if it could be read.
    pub source: Option<Arc<SourceFile>>,
    /// The first that it does not meet. The later ones were not tried.
    pub failed: Option<Criterion>,
    /// That of the variant that has failed, if one has.
    pub status: Option<Status>,
    /// The one that it has failed in, unless that is the stated run.
    pub trial: Option<Trial>,
    /// Errors first. They are placed in the answer, unless the task is at fault.
    pub diagnostics: Vec<Diagnostic>,
    pub budgets: Vec<Budget>,
    /// What makes the task less strict than its author may think.
    pub task_warnings: Vec<Diagnostic>,
}

impl Mark {
    pub fn has_passed(&self) -> bool {
        self.failed.is_none()
    }

    /// Why it has failed.
    pub fn reason(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }

    /// Whatever is wrong with an answer, it is the kernel that is at fault.
    pub fn exit_code(&self) -> u8 {
        match self.failed {
            None => 0,
            Some(Criterion::Task) => diagnostic::exit_code(&self.diagnostics),
            Some(_) => Blame::Kernel.exit_code(),
        }
    }
}
