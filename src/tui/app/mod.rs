//! The whole UI but the terminal: it takes input and updates, gives effects, and draws.

mod act;
mod course;
mod course_bars;
mod input;
mod screen;
mod sweeps;
mod write;

use std::time::Duration;

use ratatui::layout::Rect;

use super::layout::{PaneId, Panes};
use super::listing::Selector;
use super::local_sweep::LocalSweep;
use super::message::Effect;
use super::overlay::{Overlay, Prompt, Question};
use super::pane::{Pane, Request};
use super::state::State;
use crate::diagnostic::{Diagnostic, Location};
use crate::session::{Command, Update};
use crate::variants::VariantKey;

pub struct App {
    pub state: State,
    panes: Panes,
    overlay: Option<Overlay>,
    /// Shown on the last line until the next key.
    pub notice: Option<Diagnostic>,
    /// Which of the problems is in the strip, and which knob the keys step.
    problem: usize,
    knob: usize,
    /// The overrides and the seed before each change, for undoing it.
    undo: Vec<(Vec<String>, u64)>,
    /// The directives typed so far, for the up arrow.
    typed: Vec<String>,
    /// Whether `w` is still waiting for its answer.
    is_writing: bool,
    /// The last run that it has written.
    written_run: Option<usize>,
    /// That of the last `L`, and the notice that has told its answer.
    local_sweep: Option<LocalSweep>,
    local_answer: Option<Diagnostic>,
    /// What `q` does, for the last line.
    pub leaving: &'static str,
    /// Turns the spinner.
    pub ticks: usize,
    /// Those that the main loop has yet to carry out.
    effects: Vec<Effect>,
}

impl App {
    pub fn new(state: State, panes: Vec<Box<dyn Pane>>) -> Self {
        Self {
            state,
            panes: Panes::new(panes),
            overlay: None,
            notice: None,
            problem: 0,
            knob: 0,
            undo: Vec::new(),
            typed: Vec::new(),
            is_writing: false,
            written_run: None,
            local_sweep: None,
            local_answer: None,
            leaving: "quit",
            ticks: 0,
            effects: Vec::new(),
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// A new error takes the user's attention.
    pub fn receive(&mut self, update: &Update) {
        let (old, old_error) = (self.state.latest.clone(), self.first_error());
        for pane in &mut self.panes.all {
            pane.receive(update, &self.state);
        }
        self.follow_answer(update);
        self.state.receive(update);
        if let Update::Written(run, written) = update {
            self.finish_writing(run, written);
        }
        if matches!(update, Update::Outcome(_) | Update::Sharpened(_)) {
            self.follow_sweeps(&old);
        }
        if self.state.latest.run != old.run {
            self.problem = 0;
        }
        if let Some(error) = self.first_error()
            && old_error.as_ref() != Some(&error)
        {
            self.problem = 0;
            let failed = self.state.latest.variants.iter().find(|own| own.diagnostics.contains(&error));
            let place = failed.and_then(|variant| variant.place_to_mend(&error));
            self.point_at(place.or(error.location).as_ref());
        }
    }

    fn first_error(&self) -> Option<Diagnostic> {
        let (first, _) = self.state.problems().first()?;
        first.is_error().then(|| first.clone())
    }

    /// Call before drawing on a screen of this size.
    pub fn refresh(&mut self, screen: Rect) {
        let areas = self.areas(screen);
        for &(pane, _) in &areas.panes {
            let slot = self.slot(pane, &areas);
            let requests = self.panes.all[pane].refresh(slot, &self.state);
            self.grant(pane, requests);
        }
    }

    /// How long until [`Self::advance`] is due, if a pane on screen plays an animation.
    pub fn frame_time(&self, screen: Rect) -> Option<Duration> {
        self.areas(screen).panes.iter().find_map(|&(pane, _)| self.panes.all[pane].frame_time(&self.state))
    }

    pub fn advance(&mut self) {
        self.panes.all.iter_mut().for_each(|pane| pane.advance(&self.state));
    }

    fn grant(&mut self, pane: PaneId, requests: Vec<Request>) {
        for request in requests {
            match request {
                Request::Focus => self.panes.show(pane),
                Request::Show(title) => {
                    self.panes.titled(title).into_iter().for_each(|other| self.panes.show(other))
                }
                Request::Open(subject) => {
                    if let Some(other) = self.panes.all.iter_mut().position(|other| other.open(&subject)) {
                        self.panes.show(other);
                    }
                }
                Request::PointAt(at) => self.point_at(Some(&at)),
                Request::Back if self.panes.is_maximized => self.dismiss(),
                Request::Back => self.panes.go_back(),
                Request::Select(index) => self.select(index, Selector::User),
                Request::List(table) => self.state.list_by(table),
                Request::PickLine(at) => {
                    let others = self.panes.all.iter_mut().enumerate().filter(|(other, _)| *other != pane);
                    others.for_each(|(_, other)| other.pick_line(&at));
                }
                Request::Reveal(title) => {
                    if let Some(other) = self.panes.titled(title) {
                        self.panes.reveal(other);
                    }
                }
                Request::Ask { title, text } => self.ask(Question::OfPane(pane), title, text),
                Request::Tell(note) => self.tell(note),
                Request::Do(effect) => self.effects.push(effect),
            }
        }
    }

    fn dismiss(&mut self) {
        if !std::mem::take(&mut self.panes.is_maximized) {
            self.panes.all.iter_mut().for_each(|pane| pane.dismiss());
        }
        self.state.dismiss_check();
    }

    fn ask(&mut self, question: Question, title: &'static str, text: String) {
        self.overlay = Some(Overlay::Prompt(Prompt::new(question, title, text)));
    }

    fn tell(&mut self, note: impl Into<String>) {
        self.notice = Some(Diagnostic::note(note));
    }

    fn send(&mut self, command: Command) {
        self.effects.push(Effect::Send(command));
    }

    /// A place outside the sources, such as an override, is passed over.
    fn point_at(&mut self, location: Option<&Location>) {
        if let Some(at) = location.filter(|at| self.state.files().iter().any(|file| file.name == at.file)) {
            self.panes.all.iter_mut().for_each(|pane| pane.point_at(at));
        }
    }

    /// `index` is among the variants on show.
    fn select(&mut self, index: usize, selector: Selector) {
        let Some(variant) = self.state.shown().variants.get(index).cloned() else { return };
        let kernel = variant
            .build
            .as_ref()
            .and_then(|build| build.program.kernel_location(&variant.spec.template.kernels[0]));
        self.point_at(
            variant.problem().and_then(|problem| variant.place_to_mend(problem)).or(kernel).as_ref(),
        );
        self.focus_on(variant.key().clone(), selector);
    }

    fn focus_on(&mut self, key: VariantKey, selector: Selector) {
        self.state.focus_on(key.clone(), selector);
        self.send(Command::Focus(key));
    }
}
