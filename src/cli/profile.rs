//! What `clplay profile` makes of a variant that has no profile.

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::results::Outcome;

/// Each gets a warning with the reason. It is a failure only if no variant has a profile.
pub fn report_missing(outcome: &mut Outcome) {
    let mut is_any_missing = false;
    for variant in &mut outcome.variants {
        let Some(Err(reason)) = &variant.profile else { continue };
        // Without the variant's name, so that the points of a sweep share one message.
        let mut warning = Diagnostic::warning(reason.detail()).at(&reason.location);
        warning.hint = reason.hint.clone();
        Arc::make_mut(variant).diagnostics.push(warning);
        is_any_missing = true;
    }
    if is_any_missing && outcome.variants.iter().all(|variant| variant.figures().is_none()) {
        let hint = "the warnings say why; `clplay run` checks and measures without a profile";
        outcome.diagnostics.push(Diagnostic::device("no variant could be profiled").hint(hint));
    }
}
