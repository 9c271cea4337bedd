//! All that is known about one run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::tuning::Tuning;
use super::{Assurance, Ranking, Retry, Section, Status, Stop, TableOptions, VariantResult};
use crate::build::{Build, Compiles};
use crate::device::protocol::DeviceInfo;
use crate::diagnostic::{self, Diagnostic};
use crate::source::Code;
use crate::variants::VariantKey;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Measure,
    /// Verify without measuring.
    Once,
    /// Look for faults, in place of a plain launch.
    Check,
}

impl Mode {
    pub fn description(self) -> &'static str {
        match self {
            Self::Measure => "run and measured",
            Self::Once => "run, not measured",
            Self::Check => "checked for faults",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    FindingDevices,
    /// No program is ready to launch yet.
    Building,
    /// Launching and judging, while other programs may still be building.
    Verifying,
    /// Trying the points of a tune. Its confirmation is `Measuring`.
    Searching,
    /// So far along, from 0 to 1.
    Measuring(f64),
    /// Checking the variants that have gone wrong.
    Explaining,
    /// Holding the variants that are right against their budgets.
    Profiling,
    /// Measuring the device's own peak, which happens once per device and driver.
    Probing,
    Done,
    Cancelled,
}

/// A whole run at a glance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Failed,
    /// Some variant has not run yet, or was cancelled before it had.
    Unfinished,
    /// All have passed, but not all were checked.
    Ran,
    Verified,
}

impl Grade {
    pub fn mark(self) -> &'static str {
        ["✗", "·", "○", "✓"][self as usize]
    }
}

/// One run in the history.
#[derive(Clone, Debug)]
pub struct Save {
    pub run: usize,
    /// `save 3`, or the directive that caused the run.
    pub label: String,
    pub grade: Grade,
    pub medians: Vec<(VariantKey, f64)>,
    pub sources: Vec<Arc<Code>>,
    pub overrides: Vec<String>,
}

impl Save {
    pub fn of(outcome: &Outcome, run: usize, label: String) -> Self {
        let median = |variant: &Arc<VariantResult>| Some((variant.key().clone(), variant.timing.median()?));
        Self {
            run,
            label,
            grade: outcome.grade(),
            medians: outcome.variants.iter().filter_map(median).collect(),
            sources: outcome.sources.clone(),
            overrides: outcome.overrides.clone(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// Counts the runs of one engine from 1.
    pub run: usize,
    /// Counts only the runs whose files had changed.
    pub save: usize,
    pub mode: Mode,
    pub seed: u64,
    pub overrides: Vec<String>,
    pub sources: Vec<Arc<Code>>,
    pub devices: Vec<Arc<DeviceInfo>>,
    /// Every device on this machine.
    pub installed: Vec<Arc<DeviceInfo>>,
    pub progress: Progress,
    /// Those under way, of the variants whose retries have taken more than a moment.
    pub retries: Vec<Retry>,
    /// Those that belong to no one variant.
    pub diagnostics: Vec<Diagnostic>,
    pub variants: Vec<Arc<VariantResult>>,
    pub compiles: Compiles,
    pub stop: Option<(Stop, Duration)>,
    /// Under `tune`, from when its space is known. The variants are its reference, and later its finalists.
    pub tuning: Option<Arc<Tuning>>,
    /// Empty until the run has ended.
    pub ranking: Ranking,
    /// What the flags ask of the table of variants.
    pub table: TableOptions,
    /// Whether more samples are to come, although it is `Done`.
    pub is_sharpening: bool,
    /// Whether Ctrl-C has ended the command, and not just a run that another will follow.
    pub is_interrupted: bool,
    /// Earlier runs, oldest first.
    pub history: Arc<Vec<Save>>,
    pub pinned: Option<usize>,
}

impl Outcome {
    /// The exit status that shells give for Ctrl-C.
    pub const INTERRUPTED: u8 = 130;

    pub fn new(mode: Mode) -> Self {
        Self {
            run: 0,
            save: 0,
            mode,
            seed: 0,
            overrides: Vec::new(),
            sources: Vec::new(),
            devices: Vec::new(),
            installed: Vec::new(),
            progress: Progress::FindingDevices,
            retries: Vec::new(),
            diagnostics: Vec::new(),
            variants: Vec::new(),
            compiles: Compiles::default(),
            stop: None,
            tuning: None,
            ranking: Ranking::default(),
            table: TableOptions::default(),
            is_sharpening: false,
            is_interrupted: false,
            history: Arc::default(),
            pinned: None,
        }
    }

    /// A run that never began.
    pub fn failed(mode: Mode, diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], progress: Progress::Done, ..Self::new(mode) }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.progress, Progress::Done | Progress::Cancelled)
    }

    /// Each message once, errors first, with the names of the variants that it is about.
    pub fn all_diagnostics(&self) -> Vec<(&Diagnostic, Vec<&str>)> {
        let mut all: Vec<(&Diagnostic, Vec<&str>)> =
            self.diagnostics.iter().map(|diagnostic| (diagnostic, Vec::new())).collect();
        let mut positions = HashMap::new();
        for (variant, diagnostic) in self
            .variants
            .iter()
            .flat_map(|variant| variant.diagnostics.iter().map(move |diagnostic| (variant, diagnostic)))
        {
            let key = (
                &diagnostic.message,
                diagnostic.severity,
                diagnostic.location.as_ref().map(|at| (&at.file, at.line, at.span().start)),
            );
            let at = *positions.entry(key).or_insert_with(|| {
                all.push((diagnostic, Vec::new()));
                all.len() - 1
            });
            all[at].1.push(&variant.name);
        }
        all.sort_by_key(|(diagnostic, _)| diagnostic.severity);
        all
    }

    /// Marks it as cut short by Ctrl-C, so that nothing takes it for a pass.
    pub fn interrupt(&mut self) {
        let (all, has_run) = (self.variants.len(), |own: &&Arc<VariantResult>| own.status != Status::Pending);
        let extent = match self.variants.iter().filter(has_run).count() {
            _ if self.tuning.is_some() => "before the tune had ended".to_owned(),
            0 => "before any variant had run".to_owned(),
            ran if ran < all => format!("after {ran} of {all} variants"),
            _ => "before the end".to_owned(),
        };
        self.is_interrupted = true;
        self.diagnostics
            .insert(0, Diagnostic::warning(format!("interrupted {extent}; the results are incomplete")));
    }

    pub fn exit_code(&self) -> u8 {
        if self.is_interrupted { Self::INTERRUPTED } else { self.exit_code_of_errors() }
    }

    fn exit_code_of_errors(&self) -> u8 {
        diagnostic::exit_code(
            self.diagnostics.iter().chain(self.variants.iter().flat_map(|variant| &variant.diagnostics)),
        )
    }

    pub fn grade(&self) -> Grade {
        let has = |assurance| self.variants.iter().any(|variant| variant.assurance() == Some(assurance));
        let is_pending = self.variants.iter().any(|variant| variant.status == Status::Pending);
        if self.exit_code_of_errors() != 0 {
            Grade::Failed
        } else if is_pending || self.is_interrupted || self.variants.is_empty() {
            Grade::Unfinished
        } else if has(Assurance::Verified) && !has(Assurance::Ran) {
            Grade::Verified
        } else {
            Grade::Ran
        }
    }

    /// Each program once.
    pub fn builds(&self) -> Vec<&Build> {
        let mut seen = HashSet::new();
        self.variants
            .iter()
            .filter_map(|variant| variant.build.as_ref())
            .filter(|build| seen.insert(build.program.id))
            .collect()
    }

    /// Works the ranking out from the samples so far. A run that does not measure has none.
    pub fn rank(&mut self) {
        if self.mode != Mode::Measure {
            return;
        }
        // Until its finalists are sampled, a tune's variants are not the points that lead it.
        let counts = |own: &VariantResult| self.tuning.is_none() || !own.timing.samples.is_empty();
        self.ranking = Ranking::of(&self.variants, counts);
        if let Some(winner) = self.tuning.as_ref().and_then(|tuning| tuning.winner) {
            self.ranking.prefer(winner);
        }
    }

    /// The rows of the table of variants, for each problem size.
    pub fn sections(&self, options: TableOptions) -> Vec<Section> {
        Section::all(&self.variants, &self.ranking, self.mode == Mode::Measure, options)
    }

    pub fn baseline_of(&self, variant: &VariantResult) -> Option<&Arc<VariantResult>> {
        self.variants.get(variant.baseline?)
    }
}
