//! What the app's own keys do.

use std::path::Path;

use super::App;
use crate::diagnostic::{Diagnostic, Result};
use crate::output;
use crate::output::profile::words;
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::results::profile::Model;
use crate::session::Command;
use crate::tui::actions::{ACTIONS, Action};
use crate::tui::keys::{self, HelpLine, Key, MOTIONS, Topic, cycled};
use crate::tui::lesson::COURSE_KEYS;
use crate::tui::listing::Selector;
use crate::tui::message::Effect;
use crate::tui::overlay::{DevicePicker, Help, Overlay, Question};
use crate::tui::overrides::{self, Controls};
use crate::tui::save;
use crate::tui::theme::{self, Theme};

impl App {
    pub(super) fn act(&mut self, action: Action) -> Result<()> {
        let state = &self.state;
        match action {
            Action::CyclePane(step) => self.panes.cycle(step),
            Action::Select(step) => {
                if let Some(next) = state.listing().stepped(|at, len| cycled(at, step, len)) {
                    self.select(next, Selector::User);
                }
            }
            Action::MarkRival => {
                let selected = state.variant().map(|variant| variant.key().clone());
                self.state.rival = if selected == state.rival { None } else { selected };
            }
            Action::Maximize => self.panes.is_maximized ^= true,
            Action::NextProblem => self.next_problem(),
            Action::Directive => self.ask(
                Question::Directive,
                "Directive, such as `global 4K` or `arg x[n] = iota`",
                String::new(),
            ),
            Action::Undo => {
                (self.state.settings.overrides, self.state.settings.run.seed) =
                    self.undo.pop().ok_or_else(|| Diagnostic::note("there is no directive to undo"))?;
                self.apply_settings("undo");
            }
            Action::Device => self.overlay = Some(Overlay::Devices(DevicePicker::new(state))),
            Action::SwitchModel => self.switch_model(),
            Action::ScaleGlobal(direction) => {
                self.add_overrides(&[self.controls()?.scale_global(direction)?])?
            }
            Action::ScaleLocal(direction) => {
                self.add_overrides(&[self.controls()?.scale_local(direction)?])?
            }
            Action::SweepLocal => self.sweep_local()?,
            Action::Tune => self.tune()?,
            Action::NextKnob => self.knob = cycled(self.knob, 1, self.planned()?.1.knobs.len()),
            Action::StepKnob(direction) => self.step_knob(direction)?,
            Action::WriteSettings => self.write()?,
            Action::Rerun => self.send(Command::Refresh(state.settings.run.focus.clone())),
            Action::Cancel => self.cancel(),
            Action::Check if state.is_tuning() => {
                return Err(Diagnostic::note("a check would end the tune").hint("wait for it, or x stops it"));
            }
            Action::Check => self.send(Command::Check),
            Action::SaveReport => {
                self.ask(Question::ReportFile, "Save a report as .html, .md or .csv", "report.html".into())
            }
            Action::Theme => self.next_theme()?,
            Action::Help => self.overlay = Some(Overlay::Help(Help::new(self.help()))),
            Action::Dismiss => self.dismiss(),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Leave => self.effects.push(Effect::Leave),
            Action::Quit => self.effects.push(Effect::Quit),
        }
        Ok(())
    }

    /// The keys that matter with this focus, but for the panes' numbers.
    pub fn help(&self) -> Vec<HelpLine> {
        let focused = self.panes.all[self.panes.focus()].focused_help();
        let of_panes = self.panes.all.iter().flat_map(|pane| pane.help());
        // A pane with keys of its own takes the place of the others, whose keys it may hide.
        let is_hidden = |line: &HelpLine| {
            let is_taken = |key: &Key| focused.iter().any(|own| own.keys.contains(key));
            !focused.is_empty() && (matches!(line.topic, Topic::Pane(_)) || line.keys.iter().all(is_taken))
        };
        let mut lines: Vec<_> = of_panes.filter(|line| !is_hidden(line)).collect();
        let mut own = keys::help(ACTIONS);
        if self.state.lesson.is_some() {
            let course = keys::help(COURSE_KEYS);
            let is_taken = |key: &Key| course.iter().any(|own| own.keys.contains(key));
            lines.retain(|line| matches!(line.topic, Topic::Pane(_)) || !line.keys.iter().all(is_taken));
            own.iter_mut().for_each(|line| line.keys.retain(|key| !is_taken(key)));
            lines.extend(course);
        }
        lines.extend([focused, keys::help(MOTIONS), own].into_iter().flatten());
        lines
    }

    fn next_problem(&mut self) {
        let problems = self.state.problems();
        self.problem = cycled(self.problem, 1, problems.len());
        let location = problems.get(self.problem).and_then(|(problem, _)| problem.location.clone());
        self.point_at(location.as_ref());
    }

    fn switch_model(&mut self) {
        let model = match self.state.settings.profile.unwrap_or_default() {
            Model::Nvidia => Model::Amd,
            Model::Amd => Model::Nvidia,
        };
        self.state.settings.profile = Some(model);
        self.send(Command::Model(model));
        self.tell(words::model(model));
    }

    /// The selected variant and its plan.
    pub(super) fn planned(&self) -> Result<(&VariantResult, &Plan)> {
        let planned = self.state.variant().and_then(|variant| Some((&**variant, variant.plan.as_deref()?)));
        planned.ok_or_else(|| Diagnostic::note("this variant has not run yet"))
    }

    fn controls(&self) -> Result<Controls> {
        let mut pending = self.state.settings.overrides.clone();
        pending.retain(|line| !self.state.shown().overrides.contains(line));
        Ok(Controls::of(self.planned()?.1, &pending))
    }

    fn step_knob(&mut self, direction: isize) -> Result<()> {
        let knobs = self.controls()?.knobs;
        let knob = knobs.get(self.knob).or(knobs.first());
        let knob = knob.ok_or_else(|| Diagnostic::note("there is no `let` or scalar argument to step"))?;
        self.add_overrides(&[overrides::step(knob, direction)])
    }

    /// Runs again with the current settings. `what` names the run in the history.
    pub(super) fn apply_settings(&mut self, what: &str) {
        self.name_lost_best(&self.state.latest.clone());
        self.send(Command::Apply(Box::new(self.state.settings.clone()), what.to_owned()));
    }

    pub(super) fn add_overrides(&mut self, lines: &[String]) -> Result<()> {
        self.add_overrides_as(lines, &lines[0])
    }

    /// `what` names the run in the history.
    pub(super) fn add_overrides_as(&mut self, lines: &[String], what: &str) -> Result<()> {
        let all = overrides::add(&self.state.settings.overrides, lines)?;
        let before = std::mem::replace(&mut self.state.settings.overrides, all);
        self.undo.push((before, self.state.settings.run.seed));
        self.apply_settings(what);
        Ok(())
    }

    pub(super) fn save_report(&mut self, name: &str) -> Result<()> {
        let outcome = self.state.checks.amended(self.state.shown());
        let effect = save::as_new_file(name, move |path| output::file::save(&outcome, path))?;
        output::file::check(Path::new(name))?;
        self.effects.push(effect);
        Ok(())
    }

    /// Reads the theme from disk each time, so that editing one and pressing the key shows it.
    fn next_theme(&mut self) -> Result<()> {
        let names = theme::names();
        let current = names.iter().position(|name| *name == self.state.theme.name);
        let next = &names[current.map_or(0, |at| cycled(at, 1, names.len()))];
        // A broken theme is stepped past with the next press.
        self.state.theme.name.clone_from(next);
        self.state.theme = Theme::load(next)?;
        self.tell(format!("theme: {next}"));
        Ok(())
    }
}
