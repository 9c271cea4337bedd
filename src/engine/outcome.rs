//! All that is known about one run. The UI and every report draw from this alone.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::{Change, Counts, Mode, Peak, Save};
use crate::build::{Code, Compiled, Program, Registers};
use crate::data::{Array, Mismatch, Type};
use crate::device::protocol::{DeviceInfo, Event, Sample};
use crate::diagnostic::{self, Diagnostic};
use crate::lang::directive::View;
use crate::lang::expr::Value;
use crate::plan::Variant;
use crate::stats::{self, Comparison, Spread, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Not run yet, or cancelled before it was.
    Pending,
    Ok,
    Mismatch,
    BuildError,
    LaunchError,
    OutOfBounds,
    Crash,
    Timeout,
    Unsupported,
    Skipped,
}

impl Status {
    pub fn word(self) -> &'static str {
        [
            "pending",
            "ok",
            "mismatch",
            "build_error",
            "launch_error",
            "out_of_bounds",
            "crash",
            "timeout",
            "unsupported",
            "skipped",
        ][self as usize]
    }

    /// Tells the state without colour.
    pub fn mark(self) -> &'static str {
        match self {
            Self::Pending => "·",
            Self::Ok => "✓",
            Self::Unsupported | Self::Skipped => "–",
            _ => "✗",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    FindingDevices,
    /// Building and verifying.
    Verifying,
    /// So far along, from 0 to 1.
    Measuring(f64),
    /// Measuring the device's own peak, which happens once per device and driver.
    Probing,
    Done,
    Cancelled,
}

/// Why measuring ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    Tight,
    SampleLimit,
    TimeUp,
}

impl Stop {
    pub fn word(self) -> &'static str {
        ["tight", "sample_limit", "time_up"][self as usize]
    }

    pub fn reason(self) -> &'static str {
        ["the intervals were tight", "the sample limit was reached", "time was up"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// In nanoseconds, one per round, so that those of two variants pair up.
    pub samples: Vec<u64>,
    pub host: Vec<u64>,
    /// The samples of each stage of a pipeline.
    pub stages: Vec<Vec<u64>>,
    pub spread: Option<Spread>,
}

impl Timing {
    pub(super) fn push(&mut self, sample: Sample) {
        self.samples.push(sample.ns);
        self.host.push(sample.host_ns);
        self.stages.resize(sample.stages.len(), Vec::new());
        self.stages.iter_mut().zip(sample.stages).for_each(|(stage, ns)| stage.push(ns));
    }

    pub fn median(&self) -> Option<f64> {
        self.spread.map(|spread| spread.median)
    }
}

#[derive(Clone, Debug)]
pub struct BufferResult {
    /// Its final name.
    pub name: String,
    pub ty: Type,
    pub shape: Vec<usize>,
    /// What the name held before the run; `None` for an output.
    pub before: Option<Arc<Array>>,
    /// `None` if the result was let go to save memory.
    pub after: Option<Arc<Array>>,
    /// The result of the run that this one is compared with.
    pub previous: Option<Arc<Array>>,
    pub is_written: bool,
    /// Whether its kernels are meant to write it, even if they did not.
    pub is_target: bool,
    pub is_scratch: bool,
    pub view: Option<View>,
}

impl BufferResult {
    pub fn lanes(&self) -> usize {
        self.shape.iter().product::<usize>() * self.ty.lanes()
    }

    pub fn is_output(&self) -> bool {
        self.is_written && !self.is_scratch
    }
}

/// One stage of a pipeline, with all its launches in one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub kernel: String,
    pub launches: usize,
    pub median_ns: Option<f64>,
    pub local_memory: u64,
    /// `None` where the driver's figure means nothing.
    pub private_memory: Option<u64>,
    pub registers: Option<Registers>,
}

#[derive(Clone, Debug)]
pub struct VariantResult {
    pub name: String,
    pub params: Vec<(String, Value)>,
    /// Those of `params` that come from `scale`.
    pub size: Vec<(String, Value)>,
    pub kernels: Vec<String>,
    pub code: Arc<Code>,
    pub device: Arc<DeviceInfo>,
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
    pub build: Option<(Arc<Program>, Arc<Compiled>)>,
    pub plan: Option<Arc<Variant>>,
    pub buffers: Vec<BufferResult>,
    /// The buffers that an `expect` has checked.
    pub expected: Vec<String>,
    /// The buffer that is wrong, and how.
    pub mismatch: Option<(String, Mismatch)>,
    pub printf: String,
    /// Of the verified launch.
    pub events: Vec<Event>,
    /// The index of the variant that it is compared with. A baseline has its own.
    pub baseline: Option<usize>,
    /// Whether it is right, and does the same job as its baseline. Only then is there a verdict.
    pub is_comparable: bool,
    pub timing: Timing,
    pub comparison: Option<Comparison>,
    pub verdict: Option<Verdict>,
    /// Against the last good run, or the pinned one.
    pub change: Option<Change>,
    pub counts: Option<Counts>,
    pub peak: Option<Peak>,
}

impl VariantResult {
    pub fn buffer(&self, name: &str) -> Option<&BufferResult> {
        self.buffers.iter().find(|buffer| buffer.name == name)
    }

    /// The message that explains its status.
    pub fn problem(&self) -> Option<&Diagnostic> {
        self.diagnostics
            .iter()
            .find(|diagnostic| diagnostic.is_error())
            .or(self.diagnostics.last().filter(|_| self.status == Status::Skipped))
    }

    pub fn gigabytes_per_second(&self) -> Option<f64> {
        Some(self.plan.as_ref()?.bytes? / self.timing.median()?)
    }

    pub fn gigaflops(&self) -> Option<f64> {
        Some(self.plan.as_ref()?.flops? / self.timing.median()?)
    }

    pub fn stages(&self) -> Vec<Stage> {
        let Some(plan) = &self.plan else { return Vec::new() };
        let stage = |(at, signature): (usize, &crate::build::Signature)| Stage {
            kernel: signature.info.name.clone(),
            launches: plan.timed.steps.iter().filter(|step| step.stage == at).count(),
            median_ns: self
                .timing
                .stages
                .get(at)
                .map_or(self.timing.median().filter(|_| plan.timed.steps.len() == 1), |samples| {
                    stats::median(samples)
                }),
            local_memory: signature.info.local_memory,
            private_memory: (!self.device.is_pocl()).then_some(signature.info.private_memory),
            registers: self.build.as_ref().and_then(|(_, compiled)| compiled.registers(&signature.info.name)),
        };
        plan.stages.iter().enumerate().map(stage).collect()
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
    /// Those that belong to no one variant.
    pub diagnostics: Vec<Diagnostic>,
    pub variants: Vec<Arc<VariantResult>>,
    /// How many programs this run had to compile, and how long the compiler took over them.
    pub compiles: (usize, Duration),
    pub stop: Option<(Stop, Duration)>,
    /// Earlier runs, oldest first.
    pub history: Arc<Vec<Save>>,
    pub pinned: Option<usize>,
}

impl Outcome {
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
            diagnostics: Vec::new(),
            variants: Vec::new(),
            compiles: (0, Duration::ZERO),
            stop: None,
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
        let mut positions = std::collections::HashMap::new();
        for (variant, diagnostic) in self
            .variants
            .iter()
            .flat_map(|variant| variant.diagnostics.iter().map(move |diagnostic| (variant, diagnostic)))
        {
            let key = (
                &diagnostic.message,
                diagnostic.severity.word(),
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

    pub fn exit_code(&self) -> u8 {
        diagnostic::exit_code(
            self.diagnostics.iter().chain(self.variants.iter().flat_map(|variant| &variant.diagnostics)),
        )
    }

    /// Each program once.
    pub fn builds(&self) -> Vec<&(Arc<Program>, Arc<Compiled>)> {
        let mut seen = HashSet::new();
        self.variants
            .iter()
            .filter_map(|variant| variant.build.as_ref())
            .filter(|(program, _)| seen.insert(program.id))
            .collect()
    }

    pub fn baseline_of(&self, variant: &VariantResult) -> Option<&Arc<VariantResult>> {
        self.variants.get(variant.baseline?)
    }
}
