//! Runs source text on fake devices.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::examiner::FakeExaminer;
use super::{FakeDevice, Kernel};
use crate::build::BuildCache;
use crate::device::{Pool, WorkerLease};
use crate::diagnostic::Result;
use crate::host::Cancel;
use crate::lang::init::Store;
use crate::lang::{Directives, Script};
use crate::results::{Animation, FrameQuery, Mode, Outcome, VariantResult};
use crate::run::{
    self, DeviceVerifier, Earlier, EarlierResult, Publish, Publisher, Results, RunContext, RunOptions,
    Sharpening, TimingContext, TuneRequest,
};
use crate::source::{Code, DirectiveLines, Origin, SourceFile};
use crate::variants::{VariantKey, Workload};

/// What a run is given. Workers and caches last from one run to the next.
pub struct Rig {
    pub devices: Vec<FakeDevice>,
    pub options: RunOptions,
    pub earlier: Earlier,
    pub cancel: Cancel,
    pub cores: usize,
    /// As from `-e`.
    pub overrides: Vec<String>,
    pub examiner: FakeExaminer,
    pools: Vec<Pool>,
    builds: BuildCache,
    store: Store,
}

impl Rig {
    pub fn new<const N: usize>(kernels: [(&str, Kernel); N]) -> Self {
        Self::on_devices(1, kernels)
    }

    pub fn on_devices<const N: usize>(count: usize, kernels: [(&str, Kernel); N]) -> Self {
        let devices: Vec<FakeDevice> = (0..count).map(FakeDevice::new).collect();
        for (name, kernel) in kernels {
            devices.iter().for_each(|device| device.define(name, kernel.clone()));
        }
        Self {
            pools: devices.iter().map(FakeDevice::pool).collect(),
            devices,
            options: RunOptions::default(),
            earlier: Earlier::new(),
            cancel: Cancel::default(),
            cores: 1,
            overrides: Vec::new(),
            examiner: FakeExaminer::default(),
            builds: BuildCache::default(),
            store: Store::default(),
        }
    }

    pub fn verify(&self, source: &str) -> Outcome {
        self.run(source, Mode::Once, &|_| {})
    }

    pub fn measure(&self, source: &str) -> Outcome {
        self.run(source, Mode::Measure, &|_| {})
    }

    /// With so many bytes of `memory` for them.
    pub fn frames(&self, variant: &VariantResult, query: &FrameQuery, memory: usize) -> Result<Animation> {
        let lease = &mut WorkerLease::new(&self.pools[0], self.options.limits, &self.cancel);
        run::record_frames(lease, variant, query, memory)
    }

    /// Makes later runs compare with this one.
    pub fn remember(&mut self, outcome: &Outcome) {
        for result in &outcome.variants {
            self.earlier.insert(
                result.key().clone(),
                EarlierResult { label: "save 1".into(), result: result.clone() },
            );
        }
    }

    /// Takes one slice of further samples.
    pub fn sharpen(&self, sharpening: &mut Sharpening, outcome: &mut Outcome) {
        let Self { options, pools, cancel, .. } = self;
        sharpening.advance(TimingContext { options, pools, cancel, clock: &|| self.now() }, outcome);
    }

    pub fn run(&self, source: &str, mode: Mode, publish: Publish) -> Outcome {
        self.run_to_sharpen(source, mode, publish).0
    }

    pub fn run_to_sharpen(&self, source: &str, mode: Mode, publish: Publish) -> (Outcome, Sharpening) {
        let infos: Vec<_> = self.devices.iter().map(|device| device.info.clone()).collect();
        let context = RunContext {
            options: &self.options,
            verifier: &DeviceVerifier::default(),
            measures: mode == Mode::Measure,
            is_live: false,
            earlier: &self.earlier,
            pools: &self.pools,
            installed: &infos,
            builds: &self.builds,
            store: &self.store,
            cancel: &self.cancel,
            cores: self.cores,
            clock: &|| self.now(),
        };
        let workloads = self.workloads(source);
        let sources = vec![workloads[0].code.clone()];
        let start =
            Outcome { sources, devices: infos.clone(), installed: infos.clone(), ..Outcome::new(mode) };
        let mut results = Results::new(&context, Publisher::new(start, publish));
        let ended = match &self.options.tune {
            Some(options) => {
                let request = TuneRequest { options, overrides: &self.overrides, examiner: &self.examiner };
                run::tune(&context, &request, &workloads, &mut results).map(|()| Sharpening::default())
            }
            None => run::run(&context, &workloads, &mut results),
        };
        let mut publisher = results.finish();
        let sharpening = ended.unwrap_or_else(|errors| {
            publisher.add_diagnostics(errors);
            Sharpening::default()
        });
        (publisher.finish(self.cancel.is_set()), sharpening)
    }

    /// The devices take turns, so their times add up.
    fn now(&self) -> Instant {
        self.devices[0].now() + self.devices[1..].iter().map(FakeDevice::elapsed).sum::<Duration>()
    }

    fn workloads(&self, source: &str) -> Vec<Arc<Workload>> {
        let file = SourceFile::new(Path::new("stdin.cl"), Origin::Piped, source.into()).unwrap();
        let script = Script::of_file(&DirectiveLines::of(&file).live).unwrap();
        let script = Arc::new(if self.options.tune.is_some() { script.reopened() } else { script });
        let overrides = Arc::new(Script::of_overrides(&self.overrides).unwrap());
        let code = Arc::new(Code::new(file.into(), ".".into(), Vec::new(), Box::new(|_| {})));
        let workload = |(index, device): (usize, &FakeDevice)| Workload {
            index,
            input: 0,
            code: code.clone(),
            directives: Directives { file: script.clone(), overrides: overrides.clone() },
            device: device.info.clone(),
            data_folder: Arc::default(),
            place: VariantKey { device: (self.devices.len() > 1).then_some(index), ..VariantKey::default() },
            is_lenient: false,
            has_old_revision: false,
        };
        self.devices.iter().enumerate().map(workload).map(Arc::new).collect()
    }
}
