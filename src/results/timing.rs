//! What measuring gives.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::device::protocol::{DeviceInfo, Sample};
use crate::stats::{Comparison, Interval, Spread};

/// What gives one independent piece of evidence on which variant is the faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Round,
    /// Devices take turns by batches, so whatever slows a turn slows one side in all of its rounds.
    Batch,
}

impl Unit {
    /// For variants on these devices.
    pub fn among<'a>(devices: impl IntoIterator<Item = &'a Arc<DeviceInfo>>) -> Self {
        let mut indices = devices.into_iter().map(|device| device.index);
        let first = indices.next();
        if indices.all(|index| Some(index) == first) { Self::Round } else { Self::Batch }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// In nanoseconds, one per round, so that those of two variants pair up.
    pub samples: Vec<u64>,
    pub host: Vec<u64>,
    /// The samples of each stage of a pipeline.
    pub stages: Vec<Vec<u64>>,
    /// The middle sample of each batch of rounds.
    pub batch_medians: Vec<u64>,
    /// The number of rounds at the end of each batch.
    pub batch_ends: Vec<usize>,
    pub spread: Option<Spread>,
    /// The launch before the first round, which is no sample.
    pub warm_up: Option<u64>,
    /// Whether it stopped being sampled while others went on.
    pub is_dropped: bool,
    /// Whether its baseline did, so that its verdict rests on fewer rounds than it has.
    pub is_baseline_dropped: bool,
}

impl Timing {
    pub fn push(&mut self, sample: Sample) {
        self.samples.push(sample.ns);
        self.host.push(sample.host_ns);
        self.stages.resize(sample.stages.len(), Vec::new());
        self.stages.iter_mut().zip(sample.stages).for_each(|(stage, ns)| stage.push(ns));
    }

    /// Makes a batch of the samples since the last one.
    pub fn end_batch(&mut self) {
        let mut batch = self.samples[self.batch_ends.last().copied().unwrap_or(0)..].to_vec();
        let Some(last) = batch.len().checked_sub(1) else { return };
        // The mean of two samples would hide the step of the clock.
        self.batch_medians.push(*batch.select_nth_unstable(last / 2).1);
        self.batch_ends.push(self.samples.len());
    }

    /// The times that each count once in a comparison.
    pub fn evidence(&self, unit: Unit) -> &[u64] {
        match unit {
            Unit::Round => &self.samples,
            Unit::Batch => &self.batch_medians,
        }
    }

    /// Keeps the samples of the first `rounds`.
    pub fn truncate(&mut self, rounds: usize) {
        self.batch_ends.retain(|&end| end <= rounds);
        self.batch_medians.truncate(self.batch_ends.len());
        for samples in [&mut self.samples, &mut self.host].into_iter().chain(&mut self.stages) {
            samples.truncate(rounds);
        }
    }

    /// For each sample, the time that is in none of its stages.
    pub fn between_stages(&self) -> Vec<u64> {
        let in_stages = |round: usize| self.stages.iter().filter_map(|stage| stage.get(round)).sum::<u64>();
        self.samples.iter().enumerate().map(|(round, whole)| whole.saturating_sub(in_stages(round))).collect()
    }

    pub fn median(&self) -> Option<f64> {
        self.spread.map(|spread| spread.median)
    }

    /// The interval that misses the true median once in a hundred times.
    pub fn median_interval(&self) -> Option<Interval> {
        Interval::of_median(self.samples.iter().map(|&ns| ns as f64).collect(), 0.01)
    }
}

/// A part of a pipeline that is no launch: how often it comes in one run, and how long all that takes.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub count: usize,
    pub median_ns: Option<f64>,
}

/// Why measuring ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    Tight,
    /// Sharpening has answered what was open.
    Clear,
    SampleLimit,
    TimeUp,
    Interrupted,
}

impl Stop {
    pub fn word(self) -> &'static str {
        ["tight", "clear", "sample_limit", "time_up", "interrupted"][self as usize]
    }

    pub fn reason(self) -> &'static str {
        [
            "the intervals were tight",
            "the verdicts were clear",
            "the sample limit was reached",
            "time was up",
            "it was interrupted",
        ][self as usize]
    }
}

/// How a variant differs from its last good run, or the pinned one.
#[derive(Clone, Debug)]
pub struct Change {
    /// The label of the earlier run.
    pub since: String,
    /// It is the same program on the same data, so there is nothing to time.
    pub is_unchanged: bool,
    pub has_new_sizes: bool,
    /// It is true too where the earlier output was let go, and so cannot be shown to be the same.
    pub has_new_output: bool,
    /// This run's time over the earlier one's, from samples taken side by side.
    pub comparison: Option<Comparison>,
}

/// What a device was measured to reach. The field names are those of the stored file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peak {
    pub gigabytes_per_second: f64,
    pub gigaflops: f64,
}
