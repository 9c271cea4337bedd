//! Turns input into changes of the state, and into effects for the main loop to carry out.

use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::action::{Action, Motion, Pane};
use super::editor::Place;
use super::state::{Message, Overlay, Question, State};
use super::theme::{self, Theme};
use super::{buffers, dialog, steer};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::{self, Command};
use crate::plan::Variant;
use crate::text::human;

pub enum Effect {
    Send(Command),
    Cancel,
    Edit(Place),
    /// Runs on a thread of its own.
    Spawn(Box<dyn FnOnce() -> Message + Send>),
    Suspend,
    Quit,
}

/// `position` moved within `0..len`. `page` is the pane's height.
pub fn moved(position: usize, motion: Motion, len: usize, page: usize) -> usize {
    let target = match motion {
        Motion::Rows(rows) => position.saturating_add_signed(rows),
        Motion::Pages(pages) => position.saturating_add_signed(pages * page as isize),
        Motion::Columns(_) => position,
        Motion::Start => 0,
        Motion::End => usize::MAX,
    };
    target.min(len.saturating_sub(1))
}

/// `position` stepped round a ring of `len`.
pub fn cycled(position: usize, step: isize, len: usize) -> usize {
    (position as isize + step).rem_euclid(len.max(1) as isize) as usize
}

impl State {
    pub fn handle(&mut self, event: Event) -> Option<Effect> {
        let result = match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.notice = None;
                match (self.overlay.take(), Action::of(key)) {
                    (Some(overlay), action) => dialog::answer(self, overlay, key, action),
                    (None, action) => action.map_or(Ok(None), |action| self.act(action)),
                }
            }
            Event::Mouse(mouse) if self.overlay.is_none() => Ok(self.point(mouse)),
            _ => Ok(None),
        };
        result.unwrap_or_else(|refusal| {
            self.notice = Some(refusal);
            None
        })
    }

    fn point(&mut self, mouse: MouseEvent) -> Option<Effect> {
        let position = Position::new(mouse.column, mouse.row);
        let find = |areas: &[(Pane, ratatui::layout::Rect)]| {
            areas.iter().copied().find(|(_, area)| area.contains(position))
        };
        let (tab, under) = (find(&self.drawn.borrow().tabs), find(&self.drawn.borrow().panes));
        match (mouse.kind, tab, under) {
            (MouseEventKind::Down(MouseButton::Left), Some((pane, _)), _)
            | (MouseEventKind::Down(MouseButton::Left), _, Some((pane, _))) => self.show(pane),
            (MouseEventKind::ScrollUp | MouseEventKind::ScrollDown, _, Some((pane, _))) => {
                let rows = if matches!(pane, Pane::Variants | Pane::History) { 1 } else { 3 };
                return self.move_in(
                    pane,
                    Motion::Rows(if mouse.kind == MouseEventKind::ScrollUp { -rows } else { rows }),
                );
            }
            _ => {}
        }
        None
    }

    pub fn show(&mut self, pane: Pane) {
        self.pane = pane;
        if !matches!(pane, Pane::Source | Pane::Variants) {
            self.detail = pane;
        }
    }

    pub fn ask(&mut self, question: Question, start: String) {
        self.overlay = Some(Overlay::Prompt { question, input: start.into(), error: None });
    }

    fn plan(&self) -> Result<&Variant> {
        self.variant()
            .and_then(|variant| variant.plan.as_deref())
            .ok_or_else(|| Diagnostic::note("this variant has not run yet"))
    }

    /// The selected variant's plan, with any values that keys have changed since it ran.
    fn steered_plan(&self) -> Result<Variant> {
        let mut plan = self.plan()?.clone();
        let pending: Vec<&String> =
            self.settings.overrides.iter().filter(|line| !self.shown().overrides.contains(line)).collect();
        pending.into_iter().for_each(|line| steer::anticipate(&mut plan, line));
        Ok(plan)
    }

    fn act(&mut self, action: Action) -> Result<Option<Effect>> {
        match action {
            Action::Show(pane) => self.show(pane),
            Action::CyclePane(step) => {
                self.show(Pane::ALL[cycled(self.pane as usize, step, Pane::ALL.len())])
            }
            Action::Move(motion) => return Ok(self.move_in(self.pane, motion)),
            Action::Select(step) => {
                return Ok(self.select(cycled(self.selected_index(), step, self.shown().variants.len())));
            }
            Action::MarkRival => {
                self.rival = self
                    .variant()
                    .map(|variant| variant.name.clone())
                    .filter(|name| self.rival.as_ref() != Some(name))
            }
            Action::Maximize => self.is_maximized ^= true,
            Action::NextProblem => self.next_problem(),
            Action::Edit => return self.edit(),
            Action::Directive => self.ask(Question::Directive, String::new()),
            Action::Undo => {
                self.settings.overrides =
                    self.undo.pop().ok_or_else(|| Diagnostic::note("there is no directive to undo"))?;
                return Ok(Some(self.apply("undo")));
            }
            Action::Device => {
                self.overlay =
                    Some(Overlay::Devices(self.latest.devices.first().map_or(0, |device| device.index)))
            }
            Action::ScaleGlobal(direction) => {
                return self.add_overrides(&[steer::global(&self.steered_plan()?, direction)?]);
            }
            Action::ScaleLocal(direction) => {
                return self.add_overrides(&[steer::local(&self.steered_plan()?, direction)?]);
            }
            Action::SweepLocal => return self.add_overrides(&steer::local_sweep(self.plan()?)?),
            Action::NextKnob => self.knob = cycled(self.knob, 1, self.plan()?.knobs.len()),
            Action::StepKnob(direction) => {
                let knobs = self.steered_plan()?.knobs;
                let knob = knobs
                    .get(self.knob)
                    .or(knobs.first())
                    .ok_or_else(|| Diagnostic::note("there is no `let` or scalar argument to step"))?;
                return self.add_overrides(&[steer::step(knob, direction)]);
            }
            Action::Rerun => return Ok(Some(Effect::Send(Command::Refresh(self.selected.clone())))),
            Action::Cancel => return Ok(Some(Effect::Cancel)),
            Action::Check => return Ok(Some(Effect::Send(Command::Check))),
            Action::Pin => return self.pin(),
            Action::SaveReport => self.ask(Question::ReportFile, "report.html".into()),
            Action::WriteSettings => return self.write_settings(),
            Action::Theme => self.next_theme()?,
            Action::Help => self.overlay = Some(Overlay::Help),
            Action::Dismiss => (self.is_maximized, self.checked) = (false, None),
            Action::Suspend => return Ok(Some(Effect::Suspend)),
            Action::Quit => return Ok(Some(Effect::Quit)),
            Action::CycleBuffer(_)
            | Action::CycleView(_)
            | Action::CycleLane
            | Action::GoTo
            | Action::NextDifference
            | Action::Zoom(_)
            | Action::Groups
            | Action::SaveBuffer => {
                self.show(Pane::Buffers);
                return buffers::act(self, action);
            }
        }
        Ok(None)
    }

    fn move_in(&mut self, pane: Pane, motion: Motion) -> Option<Effect> {
        let page = self
            .drawn
            .borrow()
            .panes
            .iter()
            .find(|(drawn, _)| *drawn == pane)
            .map_or(10, |(_, area)| usize::from(area.height).saturating_sub(4).max(1));
        match (pane, motion) {
            (Pane::Variants, _) => {
                return self.select(moved(self.selected_index(), motion, self.shown().variants.len(), page));
            }
            (Pane::Buffers, _) => buffers::move_cursor(self, motion, page),
            (Pane::History, _) => {
                self.save_cursor = moved(self.save_cursor, motion, self.latest.history.len(), page)
            }
            (_, Motion::Columns(step)) => {
                let (_, across) = self.scroll.entry(pane).or_default();
                *across = across.saturating_add_signed(8 * step).min(400);
            }
            (Pane::Source, _) => {
                let (name, lines) =
                    self.source_file().map(|file| (file.name.clone(), file.text.lines().count()))?;
                self.source_cursor =
                    (Some(name), moved(self.source_cursor.1 - 1, motion, lines, page) + 1, 1);
            }
            _ => {
                let limit = self.drawn.borrow().scroll_limits.get(&pane).copied().unwrap_or(0);
                let (down, _) = self.scroll.entry(pane).or_default();
                *down = moved(limit.min(*down), motion, limit + 1, page);
            }
        }
        None
    }

    fn select(&mut self, index: usize) -> Option<Effect> {
        let variant = self.shown().variants.get(index)?.clone();
        let kernel = variant
            .build
            .as_ref()
            .zip(variant.kernels.first())
            .and_then(|((program, _), kernel)| program.kernel_location(kernel));
        self.point_at(variant.problem().and_then(|problem| problem.location.as_ref()).or(kernel.as_ref()));
        (self.selected, self.settings.focus) = (Some(variant.name.clone()), Some(variant.name.clone()));
        Some(Effect::Send(Command::Focus(variant.name.clone())))
    }

    fn next_problem(&mut self) {
        let problems = self.problems();
        let next = cycled(self.problem, 1, problems.len());
        let location = problems.get(next).and_then(|(problem, _)| problem.location.clone());
        self.problem = next;
        self.point_at(location.as_ref());
    }

    fn edit(&self) -> Result<Option<Effect>> {
        let missing = || {
            self.settings.inputs.iter().find_map(|input| {
                if let engine::Input::File(path) = input { Some(path.clone()) } else { None }
            })
        };
        let path = self
            .source_file()
            .map(|file| file.path.clone())
            .or_else(missing)
            .ok_or_else(|| Diagnostic::note("there is no file to edit"))?;
        Ok(Some(Effect::Edit(Place { path, line: self.source_cursor.1, column: self.source_cursor.2 })))
    }

    /// Runs again with the current settings. `what` names the run in the history.
    pub fn apply(&self, what: &str) -> Effect {
        Effect::Send(Command::Apply(Box::new(self.settings.clone()), what.to_owned()))
    }

    pub fn add_overrides(&mut self, lines: &[String]) -> Result<Option<Effect>> {
        let overrides = steer::add(&self.settings.overrides, lines)?;
        self.undo.push(std::mem::replace(&mut self.settings.overrides, overrides));
        Ok(lines.first().map(|first| self.apply(first)))
    }

    fn pin(&mut self) -> Result<Option<Effect>> {
        let back = if self.pane == Pane::History { self.save_cursor } else { 0 };
        let save = self
            .latest
            .history
            .iter()
            .rev()
            .nth(back)
            .ok_or_else(|| Diagnostic::note("there is no finished run to pin"))?;
        let is_pinned = self.latest.pinned == Some(save.run)
            || (self.pane != Pane::History && self.latest.pinned.is_some());
        let (run, label) = (save.run, save.label.clone());
        self.tell(if is_pinned {
            "each run is compared with the one before it again".to_owned()
        } else {
            format!("runs are now compared with {label}; p unpins it")
        });
        Ok(Some(Effect::Send(Command::Pin((!is_pinned).then_some(run)))))
    }

    fn write_settings(&mut self) -> Result<Option<Effect>> {
        if self.latest.overrides != self.settings.overrides
            || self.latest.variants.iter().any(|variant| variant.status == engine::Status::Pending)
        {
            return Err(Diagnostic::note("wait until every variant has run"));
        }
        let written = engine::write_settings(&self.latest)?;
        self.tell(format!("wrote {} into the file", human::plural(written, "directive")));
        self.undo.clear();
        Ok((!std::mem::take(&mut self.settings.overrides).is_empty()).then(|| self.apply("settings written")))
    }

    /// Reads the theme from disk each time, so that editing one and pressing the key shows it.
    fn next_theme(&mut self) -> Result<()> {
        let names = theme::names();
        let next = &names[names
            .iter()
            .position(|name| *name == self.theme.name)
            .map_or(0, |at| cycled(at, 1, names.len()))];
        // A broken theme is stepped past with the next press.
        self.theme.name.clone_from(next);
        self.theme = Theme::load(next)?;
        self.tell(format!("theme: {next}"));
        Ok(())
    }

    /// Asks for the generated code of the variants on screen, once the run has ended.
    pub fn wanted_listings(&mut self) -> Vec<Command> {
        let is_wanted = self.detail == Pane::Code && self.latest.is_finished();
        let Some(variant) = self.variant().filter(|_| is_wanted) else { return Vec::new() };
        let wanted: Vec<_> = [Some(variant), self.rival_of(variant, self.shown())]
            .into_iter()
            .flatten()
            .filter(|variant| !self.listings.contains_key(&variant.name))
            .cloned()
            .collect();
        self.listings.extend(wanted.iter().map(|variant| (variant.name.clone(), None)));
        wanted.into_iter().map(Command::Disassemble).collect()
    }
}
