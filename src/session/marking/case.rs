//! A task at one size and seed, and the runs under its directives.

use std::collections::HashSet;
use std::sync::Arc;

use crate::device::protocol::DeviceInfo;
use crate::host::Cancel;
use crate::results::{Mode, Outcome, Trial, VariantResult};
use crate::run::{Earlier, RunOptions};
use crate::session::request::RunRequest;
use crate::session::snapshot::Snapshot;
use crate::session::{Engine, Input, Settings};
use crate::source::SourceFile;

pub struct Runner<'a> {
    pub engine: &'a mut Engine,
    /// Whether more saves will follow.
    pub is_live: bool,
    pub cancel: &'a Cancel,
}

pub struct Case {
    /// `None` for the task as it is stated.
    pub trial: Option<Trial>,
    pub settings: Settings,
    pub task: Snapshot,
    /// The task's own variants, never launched. A task need not have any, and they need not build.
    pub given: Vec<Arc<VariantResult>>,
}

impl Case {
    /// Of the `settings`, only those count that choose a device, state directives or set limits.
    pub fn new(task: &Arc<SourceFile>, settings: &Settings, trial: Option<Trial>) -> Self {
        let drawn = trial.iter().flat_map(|trial| &trial.overrides);
        let settings = Settings {
            inputs: vec![Input::File(task.path.clone())],
            overrides: settings.overrides.iter().chain(drawn).cloned().collect(),
            choice: settings.choice.clone(),
            runtimes: settings.runtimes.clone(),
            mode: Mode::Once,
            run: RunOptions {
                only: settings.run.only.clone(),
                seed: trial.as_ref().map_or(settings.run.seed, |trial| trial.seed),
                limits: settings.run.limits,
                requires_macros: true,
                is_marking: true,
                ..RunOptions::default()
            },
            ..Settings::default()
        };
        Self { trial, task: Snapshot::of_draft(&settings, task.clone()), settings, given: Vec::new() }
    }

    pub fn has_drawn_size(&self) -> bool {
        self.trial.as_ref().is_some_and(|trial| !trial.overrides.is_empty())
    }

    /// A bare `compare` takes the first kernel of the file for its baseline, and an answer may order them otherwise.
    pub fn pin_baseline(&mut self) {
        let is_bare = matches!(self.task.directives().compare_lines()[..], [[]]);
        let names = self.given_names();
        if is_bare && names.len() > 1 {
            self.settings.overrides.push(format!("compare {}", names.join(", ")));
            self.task = Snapshot::of_draft(&self.settings, self.task.sources()[0].main.clone());
        }
    }

    /// Those of the task's variants, without their sweeps and scales.
    pub fn given_names(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let names = self.given.iter().map(|given| &given.key().template);
        names.filter(|name| seen.insert(*name)).cloned().collect()
    }
}

impl Runner<'_> {
    /// Builds and plans, but launches nothing.
    pub fn plan(&mut self, snapshot: &Snapshot, settings: &Settings) -> Outcome {
        self.perform(snapshot, settings, true)
    }

    pub fn run(&mut self, snapshot: &Snapshot, settings: &Settings) -> Outcome {
        self.perform(snapshot, settings, false)
    }

    fn perform(&mut self, snapshot: &Snapshot, settings: &Settings, plans_only: bool) -> Outcome {
        let Self { is_live, cancel, .. } = *self;
        let request =
            RunRequest { snapshot, settings, earlier: &Earlier::new(), is_live, plans_only, cancel };
        self.engine.perform(&request, Outcome::new(settings.mode), &|_| {})
    }
}

/// Those that the parser finds. `None` if the source cannot be read so far.
pub fn kernels_of(snapshot: &Snapshot, devices: &[Arc<DeviceInfo>]) -> Option<Vec<&'static str>> {
    let program = snapshot.workloads(devices, false).first()?.base_program().ok()?;
    let names = program.tree.kernels().map(|kernel| kernel.name.spelling());
    program.unit.notes.refusal.is_none().then(|| names.collect())
}
