//! Sweeping the local size, tuning, and following either to its answer.

use super::App;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::{Outcome, Progress};
use crate::session::Command;
use crate::tui::local_sweep::LocalSweep;
use crate::tui::message::Effect;

impl App {
    pub(super) fn sweep_local(&mut self) -> Result<()> {
        let (variant, plan) = self.planned()?;
        let sweep = LocalSweep::of(variant.key(), plan)?;
        self.add_overrides(&sweep.lines)?;
        self.local_sweep = Some(sweep);
        Ok(())
    }

    pub(super) fn tune(&mut self) -> Result<()> {
        let latest = &self.state.latest;
        if latest.tuning.is_some() && !latest.is_finished() {
            return Err(Diagnostic::note("it is tuning; x stops it"));
        }
        let is_unswept = latest.variants.first().is_some_and(|variant| {
            let mut definitions = variant.spec.workload.directives.definitions();
            !definitions.any(|definition| definition.is_swept && !definition.is_scale())
        });
        if is_unswept && latest.overrides == self.state.settings.overrides {
            return Err(Diagnostic::note("there is nothing to tune")
                .hint("add a sweep, such as `define TILE in 4 to 64 by *2`, or press L"));
        }
        self.send(Command::Tune);
        if let Some(list) = self.panes.titled("Variants") {
            self.panes.show(list);
        }
        Ok(())
    }

    /// A search that has found anything goes on to confirm that.
    pub(super) fn cancel(&mut self) {
        if self.state.is_searching()
            && self.state.latest.tuning.as_ref().is_some_and(|own| own.leader.is_some())
        {
            self.send(Command::Refresh(self.state.settings.run.focus.clone()));
        } else {
            self.effects.push(Effect::Cancel);
        }
    }

    /// Call when the latest outcome has taken the place of `old`.
    pub(super) fn follow_sweeps(&mut self, old: &Outcome) {
        let latest = self.state.latest.clone();
        if (old.save, &old.overrides) != (latest.save, &latest.overrides) && self.written_run != Some(old.run)
        {
            self.name_lost_best(old);
        }
        if latest.progress != Progress::Done {
            return;
        }
        let has_just_ended = old.run != latest.run || old.progress != Progress::Done;
        let best = match &latest.tuning {
            Some(tuning) => tuning.winner,
            None => self.name_best_local(has_just_ended),
        };
        // A list that is cut is about its leaders. A variant that the user has chosen stays chosen.
        let listing = self.state.listing();
        let leader =
            listing.lead(&latest).filter(|_| listing.is_cut() && !listing.is_chosen).map(|lead| lead.best);
        if let Some(best) = best.or(leader).filter(|_| has_just_ended) {
            self.select(best);
        }
    }

    /// If `old` is a tune, whose times no longer hold.
    fn name_lost_best(&mut self, old: &Outcome) {
        let Some(tuning) = &old.tuning else { return };
        let winner = tuning.winner.map(|id| old.variants[id].key());
        if let Some(best) = winner.or(tuning.leader.as_ref().map(|leader| &leader.key)) {
            self.tell(format!("the change has ended the tune, whose best was {best}; T starts anew"));
        }
    }

    /// Tells the answer of `L`, and keeps it up to date for as long as it is on screen. Gives the point to select.
    fn name_best_local(&mut self, has_just_ended: bool) -> Option<usize> {
        let latest = &self.state.latest;
        let is_on_screen = self.notice.is_some() && self.notice == self.local_answer;
        let sweep = self.local_sweep.as_ref().filter(|sweep| sweep.is_among(&latest.overrides))?;
        if !has_just_ended && !is_on_screen {
            return None;
        }
        let faulty = self.state.checks.faulty(latest);
        let (best, words) = sweep.answer(latest, |own| !faulty.contains(own.key()))?;
        self.tell(format!("{words}; w keeps the selected one"));
        self.local_answer.clone_from(&self.notice);
        (!self.state.listing().is_chosen).then_some(best)
    }
}
