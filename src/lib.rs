//! clplay, a terminal playground and profiler for OpenCL kernels.
//!
//! The library exists for the `clplay` binary and offers nothing else. Programs should run
//! `clplay run --json`. `docs/architecture.md` is the map of the modules.

mod build;
mod cli;
mod data;
mod device;
mod diagnostic;
mod engine;
mod files;
mod host;
mod lang;
mod output;
mod plan;
mod source;
mod stats;
mod text;
mod tui;
mod watch;

/// Runs clplay with this process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main().into()
}
