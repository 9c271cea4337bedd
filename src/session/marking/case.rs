//! A task at one size and seed, and the runs under its directives.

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
