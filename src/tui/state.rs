//! Everything that a frame is drawn from.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use crossterm::event::Event;
use ratatui::layout::Rect;
use tui_input::Input;

use super::action::Pane;
use super::buffers::{BufferCursor, Pixels};
use super::highlight::Highlighter;
use super::later::Later;
use super::palette::Palette;
use super::theme::Theme;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::engine::{Listing, Outcome, Settings, Status, Update, VariantResult};
use crate::source::SourceFile;

pub enum Message {
    Input(Event),
    Engine(Update),
    /// Background work has ended, with something to tell or just something to draw.
    Finished(Option<Diagnostic>),
    /// The next difference has been found, in the buffer of this name.
    Jump(String, usize),
    Signal(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Directive,
    Index,
    BufferFile,
    ReportFile,
}

pub enum Overlay {
    Help,
    Devices(usize),
    Prompt { question: Question, input: Input, error: Option<Diagnostic> },
}

/// What the last frame looked like, which keys and the mouse need to know.
#[derive(Default)]
pub struct Drawn {
    pub panes: Vec<(Pane, Rect)>,
    pub tabs: Vec<(Pane, Rect)>,
    /// How far each pane can scroll.
    pub scroll_limits: HashMap<Pane, usize>,
}

pub struct State {
    pub settings: Settings,
    /// The overrides before each change, for undoing it.
    pub undo: Vec<Vec<String>>,
    pub typed: Vec<String>,
    pub latest: Arc<Outcome>,
    /// The last run before the latest that had outputs.
    pub earlier: Option<Arc<Outcome>>,
    /// Oclgrind's findings on the latest run.
    pub checked: Option<Arc<Outcome>>,
    pub listings: HashMap<String, Option<Result<Listing>>>,

    pub pane: Pane,
    /// The pane under the variants, where there is room for both.
    pub detail: Pane,
    pub is_maximized: bool,
    pub overlay: Option<Overlay>,
    pub notice: Option<Diagnostic>,
    pub selected: Option<String>,
    /// The variant that is shown beside the selected one, in place of its baseline.
    pub rival: Option<String>,
    /// The file in the source pane, and the line and column there, counted from 1.
    pub source_cursor: (Option<Arc<str>>, usize, usize),
    pub problem: usize,
    pub knob: usize,
    /// Counted back from the newest.
    pub save_cursor: usize,
    pub scroll: HashMap<Pane, (usize, usize)>,
    pub cursor: BufferCursor,

    pub theme: Theme,
    pub palette: Palette,
    pub pixels: Option<Pixels>,
    pub highlighter: Highlighter,
    pub later: Later,
    pub drawn: RefCell<Drawn>,
    pub frames: usize,
}

fn has_results(outcome: &Outcome) -> bool {
    outcome.variants.iter().any(|variant| {
        !matches!(
            variant.status,
            Status::Pending
                | Status::BuildError
                | Status::LaunchError
                | Status::Skipped
                | Status::Unsupported
        )
    })
}

fn has_outputs(outcome: &Outcome) -> bool {
    outcome.variants.iter().any(|variant| matches!(variant.status, Status::Ok | Status::Mismatch))
}

impl State {
    pub fn new(settings: Settings, theme: Theme, palette: Palette, later: Later) -> Self {
        Self {
            latest: Arc::new(Outcome::new(settings.mode)),
            settings,
            undo: Vec::new(),
            typed: Vec::new(),
            earlier: None,
            checked: None,
            listings: HashMap::new(),
            pane: Pane::Variants,
            detail: Pane::Buffers,
            is_maximized: false,
            overlay: None,
            notice: None,
            selected: None,
            rival: None,
            source_cursor: (None, 1, 1),
            problem: 0,
            knob: 0,
            save_cursor: 0,
            scroll: HashMap::new(),
            cursor: BufferCursor::default(),
            theme,
            palette,
            pixels: None,
            highlighter: Highlighter::default(),
            later,
            drawn: RefCell::default(),
            frames: 0,
        }
    }

    pub fn receive(&mut self, update: Update) {
        let first_error = |state: &Self| {
            state.problems().first().filter(|(first, _)| first.is_error()).map(|(first, _)| (*first).clone())
        };
        let before = first_error(self);
        match update {
            Update::Outcome(outcome) => {
                if outcome.run != self.latest.run {
                    self.earlier = Some(self.latest.clone())
                        .filter(|latest| has_outputs(latest))
                        .or(self.earlier.take());
                    (self.checked, self.problem, self.save_cursor) = (None, 0, 0);
                    self.listings.clear();
                }
                self.latest = outcome;
                // Old results are of no more use once all are replaced, and they may be large.
                if self.latest.variants.iter().all(|variant| !variant.buffers.is_empty())
                    && has_results(&self.latest)
                {
                    self.earlier = None;
                }
            }
            Update::Checked(outcome) if outcome.run == self.latest.run => self.checked = Some(outcome),
            Update::Listing(variant, listing) if self.listings.contains_key(&variant.name) => {
                drop(self.listings.insert(variant.name.clone(), Some(listing)))
            }
            _ => {}
        }
        if let Some(error) = first_error(self).filter(|error| before.as_ref() != Some(error)) {
            self.problem = 0;
            self.point_at(error.location.as_ref());
        }
    }

    pub fn point_at(&mut self, location: Option<&crate::diagnostic::Location>) {
        if let Some(at) = location.filter(|at| self.files().any(|file| file.name == at.file)) {
            self.source_cursor = (Some(at.file.clone()), at.line, at.column());
        }
    }

    /// The run whose variants are listed: the latest, unless it has nothing to show yet or at all.
    pub fn shown(&self) -> &Arc<Outcome> {
        self.earlier.as_ref().filter(|_| !has_results(&self.latest)).unwrap_or(&self.latest)
    }

    /// A word for the title of a pane that shows `outcome`, if that is not the latest.
    pub fn staleness(&self, outcome: &Outcome) -> Option<String> {
        (outcome.run != self.latest.run).then(|| format!("stale, from save {}", outcome.save))
    }

    pub fn selected_index(&self) -> usize {
        self.shown()
            .variants
            .iter()
            .position(|variant| Some(&variant.name) == self.selected.as_ref())
            .unwrap_or(0)
    }

    pub fn variant(&self) -> Option<&Arc<VariantResult>> {
        self.shown().variants.get(self.selected_index())
    }

    /// The selected variant where it last had buffers, and the run that this was.
    pub fn variant_with_buffers(&self) -> Option<(&Arc<VariantResult>, &Arc<Outcome>)> {
        let name = &self.variant()?.name;
        [Some(self.shown()), self.earlier.as_ref()].into_iter().flatten().find_map(|outcome| {
            Some((
                outcome
                    .variants
                    .iter()
                    .find(|variant| variant.name == *name && !variant.buffers.is_empty())?,
                outcome,
            ))
        })
    }

    /// What to show beside `variant`: the marked one, its baseline, or one that it is the baseline of.
    pub fn rival_of<'a>(
        &self,
        variant: &VariantResult,
        outcome: &'a Outcome,
    ) -> Option<&'a Arc<VariantResult>> {
        let others = || outcome.variants.iter().filter(|other| other.name != variant.name);
        let followers = || {
            others().filter(|other| {
                outcome.baseline_of(other).is_some_and(|baseline| baseline.name == variant.name)
            })
        };
        let marked = others().find(|other| Some(&other.name) == self.rival.as_ref());
        let baseline = outcome.baseline_of(variant).filter(|baseline| baseline.name != variant.name);
        marked
            .or(baseline)
            .or_else(|| followers().find(|other| other.mismatch.is_some()))
            .or_else(|| followers().next())
    }

    /// Errors first. Those of a check come before the run's own.
    pub fn problems(&self) -> Vec<(&Diagnostic, Vec<&str>)> {
        let mut all: Vec<_> = self.checked.iter().flat_map(|checked| checked.all_diagnostics()).collect();
        let own: Vec<_> = self
            .latest
            .all_diagnostics()
            .into_iter()
            .filter(|(diagnostic, _)| all.iter().all(|(known, _)| known != diagnostic))
            .collect();
        all.extend(own);
        all.sort_by_key(|(diagnostic, _)| diagnostic.severity);
        all
    }

    /// Every file of the latest run that could be read, old revisions last.
    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        let sources =
            if self.latest.sources.is_empty() { &self.shown().sources } else { &self.latest.sources };
        let is_on_disk = |file: &&Arc<SourceFile>| *file.name == file.path.display().to_string();
        let all = || sources.iter().flat_map(|code| &code.unit.files);
        all().filter(is_on_disk).chain(all().filter(move |file| !is_on_disk(file)))
    }

    pub fn source_file(&self) -> Option<&Arc<SourceFile>> {
        self.files()
            .find(|file| Some(&file.name) == self.source_cursor.0.as_ref())
            .or_else(|| self.files().next())
    }

    pub fn is_busy(&self) -> bool {
        !self.latest.is_finished() || self.checked.as_ref().is_some_and(|checked| !checked.is_finished())
    }

    pub fn tell(&mut self, message: impl Into<String>) {
        self.notice = Some(Diagnostic::note(message));
    }

    pub fn severity_style(&self, severity: Severity) -> (&'static str, ratatui::style::Style) {
        match severity {
            Severity::Error => ("✗", self.theme.bad),
            Severity::Warning => ("▲", self.theme.warning),
            Severity::Note => ("•", self.theme.dim),
        }
    }
}
