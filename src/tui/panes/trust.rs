//! What speaks for a variant and against it, beyond its own status.

use crate::output::assurance;
use crate::results::{Outcome, Status, VariantResult};
use crate::tui::checks::Standing;
use crate::tui::state::State;

#[derive(Clone, Copy)]
pub struct Trust<'a> {
    /// Its values were verified, it is current, and no fault of its source may be its own.
    pub is_earned: bool,
    /// Whether the checker has yet to find it clean.
    awaits_check: bool,
    pub fault: Option<&'a VariantResult>,
}

impl<'a> Trust<'a> {
    pub fn of(state: &'a State, outcome: &Outcome, variant: &'a VariantResult) -> Self {
        let standing = state.checks.standing(outcome, variant);
        let is_suspect = state.failed_check(outcome).is_some() && !matches!(standing, Standing::Clean(_));
        Self {
            is_earned: assurance::is_trusted(variant) && !is_suspect && state.staleness(outcome).is_none(),
            awaits_check: state.settings.checks_unasked && !matches!(standing, Standing::Clean(_)),
            fault: if let Standing::Faulty(faulty) = standing { Some(faulty) } else { None },
        }
    }

    pub fn is_green(self) -> bool {
        self.is_earned && !self.awaits_check
    }
}

/// How far the checker has got with a variant that has passed. A fault needs no word, as its row tells it.
pub fn check_word(state: &State, outcome: &Outcome, variant: &VariantResult) -> Option<&'static str> {
    if !state.settings.checks_unasked || variant.status != Status::Ok || state.staleness(outcome).is_some() {
        return None;
    }
    Some(match state.checks.standing(outcome, variant) {
        Standing::Faulty(_) => return None,
        Standing::Unchecked if state.is_checking_unasked() => "checking…",
        Standing::Unchecked if !outcome.is_finished() => "check to come",
        Standing::Unchecked => "not checked",
        Standing::Skipped(_) => "not checked: see Log",
        Standing::Clean(own) if own.inspection.is_some_and(|found| found.is_partial) => {
            "clean in part: see Log"
        }
        Standing::Clean(_) => "checked: clean",
    })
}

/// What a check without findings has to say of the selected variant.
pub fn check_in_full(state: &State) -> Vec<String> {
    let Some(variant) = state.variant().filter(|variant| variant.status != Status::Skipped) else {
        return Vec::new();
    };
    match state.checks.standing(state.shown(), variant) {
        Standing::Unchecked | Standing::Faulty(_) => Vec::new(),
        Standing::Skipped(reason) => [&reason.message].into_iter().chain(&reason.hint).cloned().collect(),
        Standing::Clean(own) => {
            let omissions =
                own.diagnostics.iter().filter(|own| !own.is_error()).map(|own| own.message.clone());
            [format!("{}: it found no fault", variant.name)].into_iter().chain(omissions).collect()
        }
    }
}
