//! clplay, a terminal playground and profiler for OpenCL kernels.
//!
//! The library exists for the `clplay` binary and offers nothing else. Programs should run
//! `clplay run --json`. `docs/architecture.md` is the map of the modules.

mod analysis;
mod build;
mod cli;
mod course;
mod data;
mod device;
mod diagnostic;
mod files;
mod guess;
mod host;
mod lang;
mod output;
mod plan;
mod results;
mod run;
mod search;
mod session;
mod source;
mod stats;
mod text;
mod tui;
mod variants;

/// Runs clplay with this process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main().into()
}
