//! What the user asked for.

use std::path::PathBuf;
use std::sync::Arc;

use crate::analysis::code::CrossCompiler;
use crate::device::Choice;
use crate::results::debug::Queries;
use crate::results::profile::Model;
use crate::results::{Mode, TableOptions};
use crate::run::RunOptions;
use crate::source::SourceFile;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    File(PathBuf),
    /// Standard input, read once.
    Piped(Arc<[u8]>),
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub inputs: Vec<Input>,
    /// Directives from `-e` and `:`.
    pub overrides: Vec<String>,
    /// A git revision to run beside each input.
    pub against: Option<String>,
    pub choice: Choice,
    /// More folders of `.icd` files.
    pub runtimes: Vec<PathBuf>,
    /// Where compiled programs are kept between starts, if anywhere.
    pub cache: Option<PathBuf>,
    pub mode: Mode,
    /// Whether a check does without Oclgrind's second opinion.
    pub skips_oclgrind: bool,
    /// Whether the variants that have passed are checked after each run.
    pub checks_unasked: bool,
    /// What to profile the variants with after each run, if anything.
    pub profile: Option<Model>,
    /// Whether a long list of variants is profiled only as far as they get the focus.
    pub profiles_on_demand: bool,
    /// What generates the code that is shown, in place of the driver.
    pub target: Option<CrossCompiler>,
    /// What `clplay debug` asks after each run.
    pub queries: Option<Queries>,
    /// What the first input is marked by after each run, if it is the answer to an exercise.
    pub task: Option<Arc<SourceFile>>,
    pub table: TableOptions,
    pub run: RunOptions,
}

impl Settings {
    /// Without what could make an exercise easier than its task states it.
    pub fn unsteered(&self) -> Self {
        let run = RunOptions { only: Vec::new(), seed: 0, ..self.run.clone() };
        Self { overrides: Vec::new(), run, ..self.clone() }
    }
}
