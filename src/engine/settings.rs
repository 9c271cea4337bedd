//! What the user asked for.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::device::supervisor::{Choice, Limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    File(PathBuf),
    /// Standard input, read once.
    Piped(Arc<[u8]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Measure,
    /// Verify without measuring.
    Once,
    /// Run under Oclgrind.
    Check,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub inputs: Vec<Input>,
    /// Directives from `-e` and `:`.
    pub overrides: Vec<String>,
    pub choice: Choice,
    /// More folders of `.icd` files.
    pub runtimes: Vec<PathBuf>,
    /// `-k`
    pub only: Vec<String>,
    pub mode: Mode,
    pub seed: u64,
    /// `None` takes the usual time, or more if slow kernels need it for a verdict.
    pub time: Option<Duration>,
    pub limits: Limits,
    pub cold: bool,
    pub against: Option<String>,
    /// A share: 0.05 for five percent.
    pub fail_slower: Option<f64>,
    pub dump: Option<PathBuf>,
    /// Whether a variant that the device cannot run is skipped even outside a sweep.
    pub skips_unfit: bool,
    /// Whether more saves will follow, so that a spare worker and a history are worth having.
    pub is_live: bool,
    /// The variant that the user is looking at. It goes first, and its buffers are always kept.
    pub focus: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            overrides: Vec::new(),
            choice: Choice::default(),
            runtimes: Vec::new(),
            only: Vec::new(),
            mode: Mode::Measure,
            seed: 0,
            time: None,
            limits: Limits { launch: Duration::from_secs(10), other: Duration::from_secs(120) },
            cold: false,
            against: None,
            fail_slower: None,
            dump: None,
            skips_unfit: false,
            is_live: false,
            focus: None,
        }
    }
}

impl Settings {
    /// Whether `--device all` is in force.
    pub fn compares_devices(&self) -> bool {
        let is_all = self.choice.device.as_ref().is_some_and(|device| device.eq_ignore_ascii_case("all"));
        is_all && self.mode != Mode::Check
    }
}
