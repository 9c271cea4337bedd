//! `w`: keeps the selected point in the file, or else writes the guesses and overrides.

use super::App;
use crate::diagnostic::{Diagnostic, Result};
use crate::results::{Outcome, Status};
use crate::session::{Command, Written};
use crate::text::human;
use crate::tui::listing::Selector;

impl App {
    pub(super) fn write(&mut self) -> Result<()> {
        let command = self.write_command()?;
        // A second press would cancel the first.
        if !std::mem::replace(&mut self.is_writing, true) {
            self.send(command);
        }
        self.tell("writing…");
        Ok(())
    }

    fn write_command(&self) -> Result<Command> {
        let (state, latest) = (&self.state, &self.state.latest);
        self.refuse_without_answer()?;
        let point = state.point_to_keep();
        // A sweep that was cancelled will run no more, and one of its points can be kept without the others.
        let is_pending = match point {
            Some(point) if latest.is_finished() => point.is_preview,
            _ if latest.variants.is_empty() => !latest.is_finished(),
            _ => latest.variants.iter().any(|variant| variant.status == Status::Pending),
        };
        if is_pending || latest.overrides != state.settings.overrides {
            return Err(Diagnostic::note("wait until every variant has run"));
        }
        let Some(point) = point else { return Ok(Command::Write(latest.clone())) };
        if state.checks.faulty(latest).contains(point.key()) {
            let message = format!("`{}` is not kept, as the checker finds a fault in it", point.name);
            return Err(Diagnostic::input(message).hint("select a point that is right"));
        }
        let overrides = match self.local_sweep_of(latest) {
            Some(sweep) => sweep.settled(latest, point),
            None => latest.overrides.clone(),
        };
        Ok(Command::Keep(latest.clone(), state.selected_index(), overrides))
    }

    /// Of a tune or an `L`, only a point belongs in the file, and never the space.
    fn refuse_without_answer(&self) -> Result<()> {
        let (state, latest) = (&self.state, &self.state.latest);
        let is_local_sweep = self.local_sweep_of(latest).is_some();
        let (message, hint) = match &latest.tuning {
            Some(_) if state.is_searching() => {
                ("the search goes on", "x stops it and confirms its best, for w to keep")
            }
            Some(tuning) if tuning.winner.is_some() => return Ok(()),
            Some(_) if !latest.is_finished() => ("the tune has no winner yet", "wait until it is confirmed"),
            Some(tuning) if tuning.leader.is_some() => ("the tune has no winner", "r confirms its best"),
            Some(_) => ("the tune has found no right point to keep", "the Log says what it has tried"),
            None if state.is_too_large() => {
                ("this space has not run", "T tunes it, for w to keep the winner")
            }
            None if is_local_sweep && !latest.is_finished() => {
                ("the sweep of local sizes goes on", "wait for its best, for w to keep")
            }
            None if is_local_sweep && state.point_to_keep().is_none() => {
                ("no local size is selected", "select one, or press r to sweep again")
            }
            None => return Ok(()),
        };
        Err(Diagnostic::note(message).hint(hint))
    }

    pub(super) fn finish_writing(&mut self, run: &Outcome, written: &Result<Written>) {
        self.is_writing = false;
        match written {
            Ok(Written::Settings(0)) => self.tell("there are no guesses or overrides to write"),
            Ok(Written::Settings(count)) => {
                self.tell(format!("wrote {} into the file", human::plural(*count, "directive")))
            }
            Ok(Written::Point(kept)) => {
                self.tell(kept.to_string());
                // The selection stays on the point, under its new name.
                let selected = self.state.variant().map(|variant| variant.key().clone());
                if let Some(mut key) = selected.filter(|_| kept.has_changed) {
                    key.params.retain(|param| param.is_scale);
                    self.focus_on(key, Selector::User);
                }
            }
            Err(refusal) => {
                self.notice = Some(refusal.clone());
                return;
            }
        }
        self.undo.clear();
        self.written_run = Some(run.run);
        if !run.overrides.is_empty() {
            // Any that were typed in the meantime stay.
            let overrides = &mut self.state.settings.overrides;
            for written in &run.overrides {
                if let Some(at) = overrides.iter().position(|own| own == written) {
                    overrides.remove(at);
                }
            }
            self.apply_settings("settings written");
        }
    }
}
