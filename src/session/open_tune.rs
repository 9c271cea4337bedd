//! A tune that the UI has started. Its journal lets it be stopped, confirmed and continued.

use tempfile::TempDir;

use super::Settings;
use crate::results::{Mode, Outcome};
use crate::run::TuneOptions;

/// It holds for one text of the files and one set of settings.
pub struct OpenTune {
    /// Without it, each run searches from the start.
    folder: Option<TempDir>,
    tried: usize,
    /// `None` is the usual one for its space.
    budget: Option<usize>,
    /// Its last run, whose variants are the finalists.
    pub last: Option<Outcome>,
}

impl OpenTune {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().ok(), tried: 0, budget: None, last: None }
    }

    /// Lets the next run try more points.
    pub fn go_on(&mut self) {
        self.budget = (self.tried > 0).then_some(self.tried + TuneOptions::USUAL_POINTS);
    }

    /// Those of its next run, which only confirms the leaders unless it was told to go on.
    pub fn settings(&self, usual: &Settings) -> Settings {
        let journal = self.folder.as_ref().map(|folder| folder.path().join("journal"));
        let mut settings = Settings { mode: Mode::Measure, ..usual.clone() };
        settings.run.tune = Some(TuneOptions { points: self.budget, time: None, journal });
        settings
    }

    /// Returns whether it has anything to come back to.
    pub fn record(&mut self, outcome: &Outcome) -> bool {
        self.tried = outcome.tuning.as_ref().map_or(0, |tuning| tuning.tried).max(self.tried);
        self.budget = Some(self.tried);
        self.last = Some(outcome.clone());
        self.tried > 0
    }
}
