//! The variant and the run that one of the debugger's answers is about.

use std::sync::Arc;

use ratatui::Frame;

use crate::diagnostic::Diagnostic;
use crate::results::debug::Doubt;
use crate::results::{Outcome, Progress, Status, VariantResult};
use crate::source::SourceFile;
use crate::tui::checks::Standing;
use crate::tui::clip::draw_text;
use crate::tui::pane::Slot;
use crate::tui::state::State;
use crate::tui::widgets::{fit, placeholder, span, wrapped};
use crate::variants::Spec;

/// It keeps none of the buffers, which may be large.
#[derive(Clone)]
pub struct Origin {
    pub spec: Arc<Spec>,
    /// Only which run it is.
    pub outcome: Outcome,
}

/// The selected variant, once it has been launched and the run will not plan it anew.
pub fn replayable(state: &State) -> Option<(&Arc<VariantResult>, Origin)> {
    let (variant, shown) = (state.variant()?, state.shown());
    let is_settled =
        !matches!(state.latest.progress, Progress::FindingDevices | Progress::Building | Progress::Verifying);
    let was_launched = variant.status.has_completed()
        || matches!(variant.status, Status::OutOfBounds | Status::Crash | Status::Timeout);
    let outcome = Outcome { run: shown.run, save: shown.save, ..Outcome::new(shown.mode) };
    (is_settled && was_launched).then(|| (variant, Origin { spec: variant.spec.clone(), outcome }))
}

impl Origin {
    pub fn is(&self, other: &Self) -> bool {
        self.outcome.run == other.outcome.run && self.spec.key == other.spec.key
    }

    /// Whether an answer of the server's is about it.
    pub fn is_of(&self, variant: &VariantResult) -> bool {
        Arc::ptr_eq(&self.spec, &variant.spec)
    }

    pub fn is_selected(&self, state: &State) -> bool {
        state.variant().is_some_and(|variant| *variant.key() == self.spec.key)
    }

    /// As it was in that run.
    pub fn file(&self, name: &str) -> Option<Arc<SourceFile>> {
        self.spec.workload.code.files().into_iter().find(|file| *file.name == *name)
    }

    /// An answer's own doubts, after a race that the checker has found since.
    pub fn doubts(&self, own: &[Doubt], state: &State) -> Vec<Doubt> {
        let variant =
            state.variant().filter(|_| self.is_selected(state) && state.shown().run == self.outcome.run);
        let standing = variant.map(|variant| state.checks.standing(state.shown(), variant));
        let has_race = matches!(standing, Some(Standing::Faulty(faulty)) if faulty.inspection.is_some_and(|found| found.has_race));
        let is_told = own.iter().any(|doubt| matches!(doubt, Doubt::Race | Doubt::Conflict(_)));
        (has_race && !is_told).then_some(Doubt::Race).into_iter().chain(own.iter().cloned()).collect()
    }
}

/// On the lower border of a pane that has an answer: that another is on its way, or else the remark.
pub fn draw_remark(
    frame: &mut Frame,
    slot: Slot,
    state: &State,
    is_waiting: bool,
    remark: Option<&Diagnostic>,
) {
    if is_waiting {
        slot.draw_foot(frame, span(" replaying… ", state.theme.dim));
    } else if let Some(remark) = remark {
        let (mark, style) = state.theme.severity(remark.severity);
        let text = fit(remark.detail(), usize::from(slot.inner().width).saturating_sub(4));
        slot.draw_foot(frame, span(format!(" {mark} {} ", text.trim_end()), style));
    }
}

/// Fills a pane that has no answer to show.
pub fn draw_absence(frame: &mut Frame, slot: Slot, state: &State, title: &str, error: Option<&Diagnostic>) {
    let name = state.variant().map_or("", |variant| &variant.name);
    slot.draw_border(frame, state, title, name, Some(state.shown()));
    if let Some(error) = error {
        let lines = wrapped(state, error, error.detail(), slot.inner().width);
        return draw_text(frame, slot.inner(), lines);
    }
    let text = match replayable(state) {
        _ if state.is_busy() => "Waiting for the run to end…",
        Some(_) => "Replaying the kernel…",
        None => "Only a variant that has been launched can be replayed.",
    };
    placeholder(frame, slot.inner(), state, text);
}
