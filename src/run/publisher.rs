//! Tells the UI or the command line how a run stands. It can only be written to.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::build::Compiles;
use crate::device::protocol::DeviceInfo;
use crate::diagnostic::Diagnostic;
use crate::results::tuning::Tuning;
use crate::results::{Outcome, Progress, Retry, Stop, VariantId, VariantResult};

/// Telling of every one of thousands of variants would take longer than running them, so from
/// this many on, changes are told at most once per `PAUSE`.
const MANY_VARIANTS: usize = 64;
const PAUSE: Duration = Duration::from_millis(50);

pub type Publish<'a> = &'a (dyn Fn(&Outcome) + Sync);

pub struct Publisher<'a> {
    outcome: Outcome,
    published_at: Instant,
    publish: Publish<'a>,
}

impl<'a> Publisher<'a> {
    pub fn new(start: Outcome, publish: Publish<'a>) -> Self {
        Self { outcome: start, published_at: Instant::now(), publish }
    }

    /// Tells of the changes since the last time.
    pub fn publish(&mut self) {
        if self.outcome.variants.len() < MANY_VARIANTS || self.published_at.elapsed() > PAUSE {
            self.publish_now();
        }
    }

    fn publish_now(&mut self) {
        (self.publish)(&self.outcome);
        self.published_at = Instant::now();
    }

    /// A change is told at once, since nothing else may happen for a long while.
    pub(super) fn publish_retries(&mut self, retries: Vec<Retry>) {
        if self.outcome.retries != retries {
            self.outcome.retries = retries;
            self.publish_now();
        }
    }

    pub fn publish_progress(&mut self, progress: Progress) {
        let was_building = std::mem::replace(&mut self.outcome.progress, progress) == Progress::Building;
        // The first kernel may hang, and then nothing else would tell that the build is over.
        if was_building { self.publish_now() } else { self.publish() }
    }

    pub fn set_devices(&mut self, chosen: Vec<Arc<DeviceInfo>>, installed: Vec<Arc<DeviceInfo>>) {
        (self.outcome.devices, self.outcome.installed) = (chosen, installed);
    }

    pub fn add_diagnostics(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.outcome.diagnostics.extend(diagnostics);
    }

    pub fn set_compiles(&mut self, compiles: Compiles) {
        self.outcome.compiles = compiles;
    }

    pub(super) fn set_stop(&mut self, stop: Option<(Stop, Duration)>) {
        self.outcome.stop = stop;
    }

    pub(super) fn set_tuning(&mut self, tuning: Tuning) {
        self.outcome.tuning = Some(Arc::new(tuning));
    }

    pub fn set_sharpening(&mut self, is_sharpening: bool) {
        self.outcome.is_sharpening = is_sharpening;
    }

    pub(super) fn set_variants(&mut self, variants: Vec<Arc<VariantResult>>) {
        self.outcome.variants = variants;
    }

    pub(super) fn set_variant(&mut self, id: VariantId, variant: Arc<VariantResult>) {
        self.outcome.variants[id] = variant;
    }

    /// Tells of the end, however lately it has told of anything else.
    pub fn finish(mut self, is_cancelled: bool) -> Outcome {
        self.outcome.progress = if is_cancelled { Progress::Cancelled } else { Progress::Done };
        self.outcome.is_sharpening &= !is_cancelled;
        self.outcome.rank();
        (self.publish)(&self.outcome);
        self.outcome
    }
}
