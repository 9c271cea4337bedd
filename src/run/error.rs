//! Why a variant has no result.

use std::time::Duration;

use crate::device::protocol::Overrun;
use crate::diagnostic::{Blame, Diagnostic, Severity};
use crate::plan::{Misfit, PlanError};
use crate::results::{Status, Timing, VariantResult};

#[derive(Clone, Debug)]
pub enum VariantError {
    Cancelled,
    /// The main worker has to take it over.
    TooLargeForHelper,
    /// Someone else killed the worker, so it is worth trying again.
    Interrupted(Diagnostic),
    /// Its first launch has run for this long, which is past the cutoff of its attempt.
    TooSlow(Duration),
    /// Its retries have used up their budget.
    OutOfTime(Diagnostic),
    Failed {
        status: Status,
        diagnostics: Vec<Diagnostic>,
    },
    /// The checker has found the cause, so other guesses could only hide it.
    Explained {
        status: Status,
        diagnostics: Vec<Diagnostic>,
    },
    /// It cannot run as it stands. In a sweep it is skipped.
    Unfit {
        status: Status,
        reason: Diagnostic,
        misfit: Misfit,
    },

    // The rest may be the fault of a guess, which `retry` then corrects.
    /// It went outside these buffers of its setup, or of its timed steps.
    Overran {
        overruns: Vec<Overrun>,
        is_in_setup: bool,
        diagnostics: Vec<Diagnostic>,
    },
    /// These outputs were read first, and were only guessed to be outputs.
    ReadFirst(Vec<String>),
    /// It had no effect at all, and other guesses are still to be tried.
    WroteNothing,
}

impl VariantError {
    pub fn failed(status: Status, diagnostic: Diagnostic) -> Self {
        Self::Failed { status, diagnostics: vec![diagnostic] }
    }

    /// A directive or a data file is wrong.
    pub fn invalid(diagnostic: Diagnostic) -> Self {
        Self::failed(Status::LaunchError, diagnostic)
    }

    pub fn unfit(reason: Diagnostic, misfit: Misfit) -> Self {
        let status = if reason.blame == Blame::Device { Status::Unsupported } else { Status::LaunchError };
        Self::Unfit { status, reason, misfit }
    }

    /// The first message of an error that no retry mends.
    pub fn reason(&self) -> Option<&Diagnostic> {
        match self {
            Self::Interrupted(reason) | Self::OutOfTime(reason) | Self::Unfit { reason, .. } => Some(reason),
            Self::Failed { diagnostics, .. } => diagnostics.first(),
            _ => None,
        }
    }

    /// Makes `result` that of a failed variant. A misfit from `excused` on makes it skipped instead.
    pub fn apply_to(self, result: &mut VariantResult, excused: Misfit) {
        result.was_killed = matches!(self, Self::Interrupted(_));
        let (status, diagnostics) = match self {
            Self::Cancelled | Self::TooLargeForHelper | Self::TooSlow(_) => (Status::Pending, Vec::new()),
            Self::Interrupted(diagnostic) => (Status::Crash, vec![diagnostic]),
            Self::OutOfTime(diagnostic) => (Status::Timeout, vec![diagnostic]),
            Self::Failed { status, diagnostics } | Self::Explained { status, diagnostics } => {
                (status, diagnostics)
            }
            Self::Unfit { reason, misfit, .. } if misfit >= excused => {
                let note =
                    reason.with_severity(Severity::Note).about(format_args!("{} is skipped", result.name));
                (Status::Skipped, vec![note])
            }
            Self::Unfit { status, reason, .. } => (status, vec![reason]),
            Self::Overran { diagnostics, .. } => (Status::OutOfBounds, diagnostics),
            Self::ReadFirst(_) | Self::WroteNothing => (Status::LaunchError, vec![no_guess_fits()]),
        };
        result.status = status;
        result.diagnostics.extend(diagnostics);
        result.is_comparable = false;
        (result.timing, result.comparison, result.verdict) = (Timing::default(), None, None);
        if let Some(change) = &mut result.change {
            change.comparison = None;
        }
    }
}

impl From<PlanError> for VariantError {
    fn from(PlanError { reason, misfit }: PlanError) -> Self {
        match misfit {
            Some(misfit) => Self::unfit(reason, misfit),
            None => Self::invalid(reason),
        }
    }
}

pub fn no_guess_fits() -> Diagnostic {
    Diagnostic::input("no guess fits this kernel").hint("state its sizes with `global` and `arg`")
}

pub fn once_more_if_interrupted<T>(
    mut attempt: impl FnMut() -> Result<T, VariantError>,
) -> Result<T, VariantError> {
    match attempt() {
        Err(VariantError::Interrupted(_)) => attempt(),
        settled => settled,
    }
}
