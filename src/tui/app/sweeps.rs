//! Sweeping the local size, tuning, and following either to its answer.

use super::App;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::{Outcome, Progress, VariantId};
use crate::session::Command;
use crate::tui::listing::Selector;
use crate::tui::local_sweep::LocalSweep;
use crate::tui::message::Effect;

impl App {
    pub(super) fn sweep_local(&mut self) -> Result<()> {
        let (variant, plan) = self.planned()?;
        let sweep = LocalSweep::of(variant.key(), plan, self.local_sweep_of(self.state.shown()))?;
        self.add_overrides_as(&sweep.lines, "the sweep of local sizes")?;
        self.local_sweep = Some(sweep);
        Ok(())
    }

    /// The sweep of `L`, if `run` has it.
    pub(super) fn local_sweep_of(&self, run: &Outcome) -> Option<&LocalSweep> {
        self.local_sweep.as_ref().filter(|sweep| sweep.is_among(&run.overrides))
    }

    pub(super) fn tune(&mut self) -> Result<()> {
        let latest = &self.state.latest;
        if self.state.is_tuning() {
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
        if old.save != latest.save {
            self.name_lost_best(old);
        }
        // A run without results leaves the variants of an earlier one on show.
        if latest.progress != Progress::Done || self.state.shown().run != latest.run {
            return;
        }
        let has_just_ended = old.run != latest.run || old.progress != Progress::Done;
        let best = match &latest.tuning {
            Some(tuning) => tuning.winner.filter(|_| has_just_ended),
            None => self.best_of_sweep(has_just_ended),
        };
        if let Some(best) = best
            && (has_just_ended || best != self.state.selected_index())
        {
            self.select(best, Selector::BestOf { run: latest.run });
        }
    }

    /// The point to select after an `L` or a long sweep, unless the user has chosen one.
    fn best_of_sweep(&mut self, has_just_ended: bool) -> Option<VariantId> {
        let best_local = self.name_best_local(has_just_ended);
        let listing = self.state.listing();
        if listing.selector == Some(Selector::User) {
            return None;
        }
        // A list that is cut is about its leaders. One that has been is still so after `A`.
        let follows_lead = listing.is_cut() || listing.selector.is_some();
        best_local.or(listing.lead().filter(|_| follows_lead).map(|lead| lead.best))
    }

    /// For a change that follows `run`. If that is a tune, its times no longer hold.
    pub(super) fn name_lost_best(&mut self, run: &Outcome) {
        let Some(tuning) = &run.tuning else { return };
        let winner = tuning.winner.map(|id| run.variants[id].key());
        if let Some(best) = winner.or(tuning.leader.as_ref().map(|leader| &leader.key))
            && self.written_run != Some(run.run)
        {
            self.tell(format!("the change has ended the tune, whose best was {best}; T starts anew"));
        }
    }

    /// Gives the answer of `L`. It is told at the end, and kept up to date for as long as it is on screen.
    fn name_best_local(&mut self, has_just_ended: bool) -> Option<VariantId> {
        let latest = &self.state.latest;
        let sweep = self.local_sweep_of(latest)?;
        let faulty = self.state.checks.faulty(latest);
        let (best, words) = sweep.answer(latest, |own| !faulty.contains(own.key()))?;
        let is_on_screen = self.notice.is_some() && self.notice == self.local_answer;
        if has_just_ended || is_on_screen {
            self.tell(format!("{words}; w keeps the selected one"));
            self.local_answer.clone_from(&self.notice);
        }
        Some(best)
    }
}
