//! All that is known about one variant.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::code::Listing;
use super::debug::{Answers, Item};
use super::profile::{Budget, Counter, Profile};
use super::{BufferResult, Caveat, Change, Check, Inspection, Peak, Share, Timing, Unit};
use crate::build::{Build, Registers};
use crate::data::Mismatch;
use crate::device::protocol::{Clock, DeviceInfo, Event, EventKind, Memory};
use crate::diagnostic::{Blame, Diagnostic, Location};
use crate::lang::Requirement;
use crate::plan::{Plan, Route};
use crate::source::{Code, DirectiveLines};
use crate::stats::{self, Comparison, Entrant, Verdict};
use crate::variants::{Spec, VariantKey};

/// A variant's position among those of its run.
pub type VariantId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        match self {
            Self::Pending => "pending",
            Self::Ok => "ok",
            Self::Mismatch => "mismatch",
            Self::BuildError => "build_error",
            Self::LaunchError => "launch_error",
            Self::OutOfBounds => "out_of_bounds",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::Unsupported => "unsupported",
            Self::Skipped => "skipped",
        }
    }

    /// The same for people.
    pub fn words(self) -> &'static str {
        match self {
            Self::BuildError => "build error",
            Self::LaunchError => "launch error",
            Self::OutOfBounds => "out of bounds",
            _ => self.word(),
        }
    }

    /// Whether it ran to its end, with the right result or not.
    pub fn has_completed(self) -> bool {
        matches!(self, Self::Ok | Self::Mismatch)
    }

    /// Tells the state without colour. Passing alone earns no ✓.
    pub fn mark(self) -> &'static str {
        match self {
            Self::Pending => "·",
            Self::Ok => "○",
            Self::Unsupported | Self::Skipped => "–",
            _ => "✗",
        }
    }
}

/// How much is known of a variant that has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assurance {
    /// Each output has met a check that can tell.
    Verified,
    /// Others were held against its outputs, but nothing has checked those themselves.
    Reference,
    /// Some output is unchecked, or its check is too weak to tell, or there is none.
    Ran,
}

/// One variant's figures from a measurement, so far.
pub struct Timed {
    pub id: VariantId,
    pub timing: Timing,
    pub against_baseline: Option<Comparison>,
    pub against_earlier: Option<Comparison>,
}

/// One stage of a pipeline, with all its launches in one run.
#[derive(Clone, Debug, PartialEq)]
pub struct StageResult {
    pub kernel: String,
    pub launches: usize,
    pub median_ns: Option<f64>,
    pub local_memory: u64,
    /// `None` where the driver's figure means nothing.
    pub private_memory: Option<u64>,
    pub registers: Option<Registers>,
}

/// The bytes or the arithmetic of one run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub amount: f64,
    /// Whether the profile gave it, as no directive did.
    pub is_modelled: bool,
}

impl Work {
    fn of(stated: Option<f64>, modelled: Option<u64>) -> Option<Self> {
        match (stated, modelled) {
            (Some(amount), _) => Some(Self { amount, is_modelled: false }),
            (None, Some(amount @ 1..)) => Some(Self { amount: amount as f64, is_modelled: true }),
            (None, _) => None,
        }
    }
}

/// What a simulator has counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub instructions: u64,
    /// By the simulator's own name for their kind, such as `load global`.
    pub memory: BTreeMap<String, Accesses>,
    /// Of whole structs or arrays. They are not among the accesses, as their sizes are not told.
    pub block_copies: u64,
    /// Whether they are scaled up to the whole run from the part that was simulated.
    pub is_scaled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accesses {
    pub count: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug)]
pub struct VariantResult {
    pub spec: Arc<Spec>,
    /// Its key in words.
    pub name: String,
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,

    // From building and verifying.
    pub build: Option<Build>,
    pub plan: Option<Arc<Plan>>,
    pub buffers: Vec<BufferResult>,
    /// Only its first launch has been judged so far.
    pub is_preview: bool,
    /// Whether a result changes between launches by more than the tolerance.
    pub is_unstable: bool,
    /// Whether its worker was killed from outside, perhaps for lack of memory.
    pub was_killed: bool,
    /// The buffer that is wrong, and how.
    pub mismatch: Option<(String, Mismatch)>,
    pub printf: String,
    /// Of the verified launch.
    pub events: Vec<Event>,
    /// Where those times come from, and its samples.
    pub clock: Option<Clock>,
    pub counts: Option<Counts>,
    pub inspection: Option<Inspection>,
    /// The work-item of the checker's first finding, and the position of its launch.
    pub culprit: Option<(Item, usize)>,

    // From comparing.
    /// A baseline has its own id here.
    pub baseline: Option<VariantId>,
    /// Whether it is right, and does the same job as its baseline. Only then is there a verdict.
    pub is_comparable: bool,
    /// Whether it agrees neither with a baseline nor with the first steady point of its sweep.
    pub is_outlier: bool,
    pub change: Option<Change>,
    /// The first point of its sweep that runs the same code on the same data. Its times are that one's.
    pub same_as: Option<VariantId>,

    // From measuring.
    pub timing: Timing,
    pub comparison: Option<Comparison>,
    pub verdict: Option<Verdict>,
    /// Each is among its diagnostics too.
    pub caveats: Vec<Caveat>,
    pub peak: Option<Peak>,

    /// `None` until its requirements have been judged. One that could not be is left out.
    pub budgets: Option<Vec<Budget>>,
    /// `None` until it has been profiled. The error says why it has no figures.
    pub profile: Option<Result<Arc<Profile>, Diagnostic>>,
    /// Its generated code, if a flag has asked for that.
    pub listing: Option<Arc<Listing>>,
    /// What `clplay debug` has found out.
    pub answers: Option<Arc<Answers>>,
}

impl VariantResult {
    pub fn pending(spec: Arc<Spec>) -> Self {
        Self {
            name: spec.key.to_string(),
            spec,
            status: Status::Pending,
            diagnostics: Vec::new(),
            build: None,
            plan: None,
            buffers: Vec::new(),
            is_preview: false,
            is_unstable: false,
            was_killed: false,
            mismatch: None,
            printf: String::new(),
            events: Vec::new(),
            clock: None,
            counts: None,
            inspection: None,
            culprit: None,
            baseline: None,
            is_comparable: false,
            is_outlier: false,
            change: None,
            same_as: None,
            timing: Timing::default(),
            comparison: None,
            verdict: None,
            caveats: Vec::new(),
            peak: None,
            budgets: None,
            profile: None,
            listing: None,
            answers: None,
        }
    }

    pub fn key(&self) -> &VariantKey {
        &self.spec.key
    }

    pub fn code(&self) -> &Arc<Code> {
        &self.spec.workload.code
    }

    pub fn device(&self) -> &Arc<DeviceInfo> {
        &self.spec.workload.device
    }

    pub fn buffer(&self, name: &str) -> Option<&BufferResult> {
        self.buffers.iter().find(|buffer| buffer.name == name)
    }

    pub fn has_error(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether an `expect` has checked any of its buffers.
    pub fn has_expect(&self) -> bool {
        self.buffers.iter().any(|buffer| buffer.check == Check::Expect)
    }

    /// The outputs that no check has looked at.
    pub fn unchecked(&self) -> impl Iterator<Item = &BufferResult> {
        let has_checks = self.buffers.iter().any(|buffer| buffer.check != Check::Unchecked);
        // Beside a checked buffer, an input that stayed as it was is no output.
        let should_be_checked = move |buffer: &BufferResult| {
            let differs = buffer.wanted.as_ref().is_some_and(|wanted| !wanted.wrong.is_empty());
            buffer.is_written || differs || (buffer.is_target && (buffer.before.is_none() || !has_checks))
        };
        let unchecked = self.buffers.iter().filter(|buffer| buffer.check == Check::Unchecked);
        unchecked.filter(move |buffer| !buffer.is_scratch && should_be_checked(buffer))
    }

    /// An old revision is only a baseline, and has none.
    pub fn requirements(&self) -> &[Arc<Requirement>] {
        if self.key().revision.is_some() { &[] } else { &self.spec.template.scope.requirements }
    }

    /// Whether it has a plan, and that has a timed launch.
    pub fn has_launches(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| !plan.launches_nothing())
    }

    /// Whether it is right, and has requirements that have not been judged.
    pub fn awaits_budgets(&self) -> bool {
        self.status == Status::Ok
            && self.has_launches()
            && self.budgets.is_none()
            && !self.requirements().is_empty()
    }

    /// How it fails its requirements, if it does.
    pub fn budget_failure(&self) -> Option<&'static str> {
        let budgets = self.budgets.as_ref()?;
        if budgets.iter().any(|budget| !budget.is_met()) {
            return Some("over budget");
        }
        (budgets.len() < self.requirements().len()).then_some("budget not judged")
    }

    /// `None` unless it has passed.
    pub fn assurance(&self) -> Option<Assurance> {
        let has = |check: Check| self.buffers.iter().any(|buffer| buffer.check == check);
        let has_gaps =
            self.unchecked().next().is_some() || self.buffers.iter().any(|buffer| buffer.is_check_weak);
        if self.status != Status::Ok || self.budget_failure().is_some() {
            None
        } else if has_gaps
            || self.awaits_budgets()
            || self.is_preview
            || self.is_unstable
            || !(has(Check::Expect) || has(Check::Baseline) || has(Check::Reference))
        {
            Some(Assurance::Ran)
        } else if has(Check::Reference) {
            Some(Assurance::Reference)
        } else {
            Some(Assurance::Verified)
        }
    }

    /// Whether its kernels take the buffer as an image.
    pub fn is_image(&self, buffer: &BufferResult) -> bool {
        let mut planned = self.plan.iter().flat_map(|plan| &plan.timed.buffers);
        planned
            .any(|planned| planned.final_name == buffer.name && matches!(planned.memory, Memory::Image(..)))
    }

    /// The lane of the first wrong value, if that is in this buffer.
    pub fn first_wrong_in(&self, buffer: &BufferResult) -> Option<usize> {
        let (name, mismatch) = self.mismatch.as_ref()?;
        (*name == buffer.name).then_some(mismatch.first.lane)
    }

    /// The message that explains its status.
    pub fn problem(&self) -> Option<&Diagnostic> {
        match self.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            None if self.status == Status::Skipped => self.diagnostics.last(),
            error => error,
        }
    }

    /// The first statement of the last kernel that it times.
    pub fn kernel_start(&self) -> Option<Location> {
        self.build.as_ref()?.program.body_location(self.spec.template.timed_kernels().last()?)
    }

    /// Where to start mending it. A directive that it has failed to meet is not what is wrong.
    pub fn place_to_mend(&self, problem: &Diagnostic) -> Option<Location> {
        let directives = DirectiveLines::of(&self.code().main).live;
        let is_in_code = |at: &Location| {
            let holds_it = |own: &Location| own.is_on_line_of(at) && own.span().start <= at.span().start;
            self.code().files().iter().any(|file| file.name == at.file) && !directives.iter().any(holds_it)
        };
        if problem.blame == Blame::Kernel && !problem.location.as_ref().is_some_and(is_in_code) {
            return self.kernel_start();
        }
        problem.location.clone()
    }

    /// Its profile, if it has one with figures.
    pub fn figures(&self) -> Option<&Profile> {
        self.profile.as_ref()?.as_deref().ok()
    }

    /// Those that one run moves.
    pub fn bytes(&self) -> Option<Work> {
        Work::of(self.plan.as_ref()?.bytes, self.figures().map(|profile| profile.bytes_moved))
    }

    pub fn flops(&self) -> Option<Work> {
        Work::of(self.plan.as_ref()?.flops, self.figures().map(|profile| profile.totals[Counter::Flops]))
    }

    pub fn gigabytes_per_second(&self) -> Option<f64> {
        Some(self.bytes()?.amount / self.timing.median()?)
    }

    pub fn gigaflops(&self) -> Option<f64> {
        Some(self.flops()?.amount / self.timing.median()?)
    }

    /// Its bandwidth and its arithmetic, each as a share of the device's peak.
    pub fn shares_of_peak(&self) -> [Option<f64>; 2] {
        let Some(peak) = self.peak else { return [None; 2] };
        [
            self.gigabytes_per_second().map(|rate| rate / peak.gigabytes_per_second),
            self.gigaflops().map(|rate| rate / peak.gigaflops),
        ]
    }

    /// How long the kernels of its verified launch took. That is one cold launch, perhaps beside a compiler.
    pub fn launch_ns(&self) -> Option<u64> {
        let kernels = self.events.iter().filter(|event| event.kind == EventKind::Kernel);
        kernels.map(|event| event.end.saturating_sub(event.start)).reduce(u64::saturating_add)
    }

    /// It in a race for the lead, with these times.
    pub fn entrant<'a>(&self, timing: &'a Timing, unit: Unit) -> Entrant<'a> {
        Entrant {
            samples: timing.evidence(unit),
            trial_ns: timing.warm_up.into_iter().chain(self.launch_ns()).min(),
        }
    }

    /// Takes in the figures of a measurement. `id` is its own.
    pub fn record_times(&mut self, Timed { id, timing, against_baseline, against_earlier }: Timed) {
        self.timing = timing;
        self.comparison = against_baseline;
        self.verdict = match against_baseline {
            Some(comparison) => Some(comparison.verdict),
            None => (self.baseline == Some(id) && self.is_comparable).then_some(Verdict::Baseline),
        };
        if let Some(change) = &mut self.change {
            change.comparison = against_earlier;
        }
    }

    /// Its fills and copies, if it makes any.
    pub fn transfers(&self) -> Option<Share> {
        let pass = &self.plan.as_ref()?.timed;
        let median_ns = self.timing.stages.get(pass.stages.len()).and_then(|samples| stats::median(samples));
        (pass.transfers > 0).then_some(Share { count: pass.transfers, median_ns })
    }

    /// How often the host waits for the device, if it does, with all the time between the steps.
    pub fn waits(&self) -> Option<Share> {
        let Route::Taken { waits: count @ 1.., .. } = self.plan.as_ref()?.timed.route else { return None };
        Some(Share { count, median_ns: stats::median(&self.timing.between_stages()) })
    }

    pub fn stages(&self) -> Vec<StageResult> {
        let Some(plan) = &self.plan else { return Vec::new() };
        let mut stages = Vec::new();
        for (at, stage) in plan.timed.stages.iter().enumerate() {
            let kernel = &stage.signature.info;
            stages.push(StageResult {
                kernel: kernel.name.clone(),
                launches: stage.launches,
                median_ns: match self.timing.stages.get(at) {
                    Some(samples) => stats::median(samples),
                    None if plan.timed.launch_count() == 1 => self.timing.median(),
                    None => None,
                },
                local_memory: kernel.local_memory,
                private_memory: self.device().reports_private_memory().then_some(kernel.private_memory),
                registers: self.build.as_ref().and_then(|build| build.compiled.registers(&kernel.name)),
            });
        }
        stages
    }
}
