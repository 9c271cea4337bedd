//! The command line as it is typed.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, Parser, Subcommand, ValueHint};

use crate::analysis::code::Target;
use crate::results::debug::Line;
use crate::results::profile::Model;
use crate::results::{Order, TableOptions};

const AFTER_HELP: &str = "\
Start with:  clplay new vec_access && clplay vec_access.cl
Or learn:    clplay learn

Exit status: 0 all is well; 1 the kernel is at fault; 2 the command, a directive or a data file is;
3 there is no OpenCL, no such device, or the device lacks a feature; 130 Ctrl-C.";

const DEBUG_EXAMPLES: &str = "\
Examples:
  clplay debug k.cl                                 explain the first wrong value
  clplay debug k.cl --why 'out[17]' --follow 2      and then the second read of its writer
  clplay debug k.cl --at 12 --print 'tile[ly][lx] + 1' --group 2,0";

const TUNE_EXAMPLES: &str = "\
Examples:
  clplay tune k.cl                                  try up to 200 points
  clplay tune k.cl --time 600 --journal k.journal   for ten minutes, and go on from there next time
  clplay tune k.cl -e 'define TILE in 8, 16, 32' --write-directives";

/// A terminal playground and profiler for OpenCL kernels.
///
/// Watches .cl files, rebuilds and runs them on every save, and compares their kernels.
#[derive(Debug, Parser)]
#[command(name = "clplay", version, after_help = AFTER_HELP, subcommand_precedence_over_arg = true)]
pub struct Cli {
    /// Files to open in the terminal UI. A folder, or nothing, opens a picker
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub flags: Flags,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Build, verify, measure, print and exit
    Run(Files),
    /// Search the file's sweeps for the fastest right point, and confirm its gain
    #[command(after_help = TUNE_EXAMPLES)]
    Tune(Tune),
    /// Run, and say which lines would be slow on a GPU, and why
    Profile(Files),
    /// Run, and say why an element has its value, or print expressions over a work-group
    #[command(after_help = DEBUG_EXAMPLES)]
    Debug {
        #[command(flatten)]
        source: Files,
        #[command(flatten)]
        questions: Questions,
    },
    /// Find races, invalid accesses, uninitialized values and divergent barriers
    Check {
        /// OpenCL C files, or folders of them; `-` reads standard input
        #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
        paths: Vec<PathBuf>,
        /// Use only clplay's own checker, even if Oclgrind is installed
        #[arg(long)]
        builtin: bool,
    },
    /// Run every .cl file under the paths once, and check its `expect`, `compare` and `require` lines
    Test {
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// Also look for faults in each file, as `clplay check` does
        #[arg(long)]
        check: bool,
        /// With --check: use only clplay's own checker, even if Oclgrind is installed
        #[arg(long, requires = "check")]
        builtin: bool,
    },
    /// Judge answers by the directives of a task alone, and give a reason for each failure
    Mark {
        /// The exercise as it was set
        #[arg(value_name = "TASK", value_hint = ValueHint::FilePath)]
        task: PathBuf,
        /// Files, or folders of .cl files
        #[arg(value_name = "ANSWER", required = true, value_hint = ValueHint::AnyPath)]
        answers: Vec<PathBuf>,
    },
    /// Print a stand-alone host program for the same run
    Export {
        #[command(flatten)]
        source: Files,
        /// The program's language
        #[arg(long, value_name = "LANGUAGE")]
        to: crate::output::export::Language,
    },
    /// Take a course of exercises, with hints and progress; or check a course
    Learn(Learn),
    /// List the devices with their limits and features
    Devices,
    /// Say what is missing on this machine, and how to install it
    Doctor,
    /// List the built-in samples, exercises and themes, or copy one out
    New {
        /// Its name, or `samples` or `exercises` for all of them
        sample: Option<String>,
        /// Where to put it
        #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
        dir: PathBuf,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Debug, Args)]
pub struct Files {
    /// OpenCL C files; `-` reads standard input
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Tune {
    /// An OpenCL C file with sweeps; `-` reads standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// The most points to try, failed ones and the journal's included [default: 100 to 200, or any number with --time]
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Tuning")]
    pub points: Option<usize>,
    /// Record each result in this file as it comes, and resume from it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Tuning")]
    pub journal: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Learn {
    /// Where your files and progress are [default: clplay-course]
    #[arg(value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// A teacher's folder of exercises, which DIR remembers [default: the built-in course]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub course: Option<PathBuf>,
    /// Check that each exercise fails as given, passes with its solution, and fails for its wrong answers
    #[arg(long)]
    pub check: bool,
    /// With --check: only these exercises
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "check")]
    pub only: Vec<String>,
}

#[derive(Debug, Args)]
pub struct Questions {
    /// Who wrote this element, and what it had read [default: the first wrong value]
    #[arg(long, value_name = "ELEMENT", help_heading = "Debugging")]
    pub why: Option<String>,
    /// Go on to the writer of the read with this number; a list follows one read after another
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = position, help_heading = "Debugging")]
    pub follow: Vec<usize>,
    /// Take values just before this line runs; FILE:LINE names one in a header
    #[arg(long, value_name = "LINE", value_parser = line, help_heading = "Debugging")]
    pub at: Option<Line>,
    /// An OpenCL C expression; repeatable [default: the variables in scope]
    #[arg(
        long,
        value_name = "EXPR",
        requires = "at",
        allow_hyphen_values = true,
        help_heading = "Debugging"
    )]
    pub print: Vec<String>,
    /// The work-group's id, such as 2,0 [default: the first]
    #[arg(long, value_name = "ID", requires = "at", value_delimiter = ',', value_parser = id, action = ArgAction::Set, allow_hyphen_values = true, help_heading = "Debugging")]
    pub group: Vec<usize>,
    /// Which launch of a pipeline, counted from 1 [default: the first that has the line]
    #[arg(long, value_name = "N", requires = "at", value_parser = position, help_heading = "Debugging")]
    pub launch: Option<usize>,
}

#[derive(Debug, Default, Args)]
pub struct Flags {
    /// An index or part of a name
    #[arg(short, long, global = true, help_heading = "Device")]
    pub platform: Option<String>,
    /// An index or part of a name, or `all` to compare devices [default: a GPU if there is one]
    #[arg(short, long, global = true, help_heading = "Device")]
    pub device: Option<String>,
    /// Neither use nor keep programs that were compiled before [env: CLPLAY_NO_CACHE]
    #[arg(long, global = true, help_heading = "Device")]
    pub no_cache: bool,

    /// Only this kernel or variant; repeatable
    #[arg(short, long = "kernel", value_name = "NAME", global = true, help_heading = "What to run")]
    pub kernels: Vec<String>,
    /// A directive that overrides the file's; repeatable
    #[arg(short = 'e', value_name = "DIRECTIVE", global = true, help_heading = "What to run")]
    pub directives: Vec<String>,
    /// Short for -e 'global SIZES'
    #[arg(long, value_name = "SIZES", global = true, help_heading = "What to run")]
    pub global: Vec<String>,
    /// Short for -e 'local SIZES'
    #[arg(long, value_name = "SIZES", global = true, help_heading = "What to run")]
    pub local: Vec<String>,
    /// Short for -e 'define NAME = VALUE'
    #[arg(short = 'D', value_name = "NAME[=VALUE]", global = true, help_heading = "What to run")]
    pub defines: Vec<String>,
    /// A folder to find headers in
    #[arg(short = 'I', value_name = "DIR", global = true, value_hint = ValueHint::DirPath, help_heading = "What to run")]
    pub includes: Vec<String>,
    /// Seed of random data
    #[arg(long, value_name = "N", default_value_t = 0, global = true, help_heading = "What to run")]
    pub seed: u64,
    /// Compare with the file as it was at a git revision
    #[arg(long, value_name = "REV", global = true, help_heading = "What to run")]
    pub against: Option<String>,

    /// Fail if an output is unchecked, a check is too weak to tell, or --fail-slower cannot judge; never guess a macro
    #[arg(long, global = true, help_heading = "What to run")]
    pub strict: bool,

    /// Verify without measuring
    #[arg(long, global = true, help_heading = "Measuring")]
    pub once: bool,
    /// Longest time spent measuring [default: 2, or up to 20 for slow kernels]; for `tune`, its whole time
    #[arg(long, value_name = "SECONDS", value_parser = seconds, global = true, help_heading = "Measuring")]
    pub time: Option<Duration>,
    /// Longest single launch [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, global = true, help_heading = "Measuring")]
    pub timeout: Option<Duration>,
    /// Longest time for a compile or a transfer [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, global = true, help_heading = "Measuring")]
    pub build_timeout: Option<Duration>,
    /// Evict the device's cache before each sample
    #[arg(long, global = true, help_heading = "Measuring")]
    pub cold: bool,
    /// Exit 1 if a variant is surely this much slower than its baseline
    #[arg(long, value_name = "PERCENT", value_parser = percent, conflicts_with = "once", global = true, help_heading = "Measuring")]
    pub fail_slower: Option<f64>,

    /// The GPU that `profile` and the UI model [default: nvidia]
    #[arg(long, value_name = "GPU", value_parser = model(), ignore_case = true, global = true, help_heading = "Profiling")]
    pub model: Option<Model>,

    /// Print the result as JSON, and nothing else
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
    /// The order of the table [default: time if the table is long, else source]
    #[arg(long, value_name = "ORDER", ignore_case = true, global = true, help_heading = "Output")]
    pub sort: Option<Order>,
    /// Cut the table to the N fastest of each problem size, or show `all` [default: 12, if there are over 24]
    #[arg(long, value_name = "N", value_parser = top, global = true, help_heading = "Output")]
    pub top: Option<usize>,
    /// Save the buffers as DIR/VARIANT/ARG.npy
    #[arg(long, value_name = "DIR", global = true, value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub dump: Option<PathBuf>,
    /// Save a report: .md, .csv or a self-contained .html
    #[arg(long, value_name = "FILE", global = true, help_heading = "Output")]
    pub report: Vec<PathBuf>,
    /// Save the event timeline in Chrome trace format
    #[arg(long, value_name = "FILE", global = true, help_heading = "Output")]
    pub trace: Option<PathBuf>,
    /// Save the generated code as DIR/VARIANT.ptx or .asm, and print its summary
    #[arg(long, value_name = "DIR", conflicts_with = "watch", global = true, value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub code: Option<PathBuf>,
    /// Show code, registers and occupancy for a GPU such as gfx1100 or sm_90; needs clang and libclc
    #[arg(long, value_name = "GPU", value_parser = Target::parse, conflicts_with = "watch", global = true, help_heading = "Output")]
    pub target: Option<Target>,
    /// Write the guesses and overrides into the file as directives
    #[arg(long, conflicts_with = "watch", global = true, help_heading = "Output")]
    pub write_directives: bool,

    /// Run again on each save, without the UI
    #[arg(long, global = true, help_heading = "Watching")]
    pub watch: bool,
    /// Look for saves by polling, as network drives need
    #[arg(long, global = true, help_heading = "Watching")]
    pub poll: bool,
    /// The UI's colours: a name from `clplay new`, or a .toml file
    #[arg(long, value_name = "NAME", global = true, help_heading = "Watching")]
    pub theme: Option<String>,
}

fn model() -> impl TypedValueParser<Value = Model> {
    const MODELS: [Model; 2] = [Model::Nvidia, Model::Amd];
    let named = |word: String| MODELS.into_iter().find(|model| word.eq_ignore_ascii_case(model.word()));
    PossibleValuesParser::new(MODELS.map(Model::word)).map(move |word| named(word).unwrap_or_default())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .strip_suffix('s')
        .unwrap_or(text)
        .parse::<f64>()
        .ok()
        .filter(|seconds| *seconds > 0.0 && *seconds <= 1e7);
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds above 0, such as 0.5")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text
        .strip_suffix('%')
        .unwrap_or(text)
        .parse::<f64>()
        .ok()
        .filter(|percent| *percent >= 0.0 && percent.is_finite());
    percent.map(|percent| percent / 100.0).ok_or("give a percentage of 0 or more, such as 5")
}

fn top(text: &str) -> Result<usize, &'static str> {
    let count = if text.eq_ignore_ascii_case("all") { Some(TableOptions::ALL) } else { text.parse().ok() };
    count.filter(|&count| count > 0).ok_or("give a whole number above 0, or `all`")
}

/// One that is typed counted from 1, and kept counted from 0.
fn position(text: &str) -> Result<usize, &'static str> {
    let number = text.trim().parse::<usize>().ok();
    number.and_then(|number| number.checked_sub(1)).ok_or("give a whole number, counted from 1")
}

fn count(text: &str) -> Result<usize, &'static str> {
    text.trim().parse().ok().filter(|&count| count > 0).ok_or("give a whole number above 0, such as 100")
}

fn id(text: &str) -> Result<usize, &'static str> {
    text.trim().parse().map_err(|_| "give a whole number from 0 for each dimension, such as 2,0")
}

fn line(text: &str) -> Result<Line, &'static str> {
    let (file, number) = text.rsplit_once(':').map_or((None, text), |(file, number)| (Some(file), number));
    match position(number) {
        Ok(position) => Ok(Line { file: file.map(str::to_owned), number: position + 1 }),
        Err(_) => Err("give a line's number, such as 12 or common.h:12"),
    }
}
