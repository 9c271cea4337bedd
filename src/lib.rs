//! clplay, a terminal playground and profiler for OpenCL kernels.
//!
//! The library exists for the `clplay` binary and offers nothing else. Programs should run
//! `clplay run --json`. `docs/architecture.md` is the map of the modules.

mod cancel;
mod cli;
mod compiler;
mod config;
mod data;
mod diagnostic;
mod directive;
mod engine;
mod export;
mod expr;
mod formats;
mod host;
mod human;
mod init;
mod library;
mod limits;
mod plan;
mod profile;
mod protocol;
mod report;
mod scan;
#[cfg(test)]
mod seeded;
mod source;
mod stats;
mod supervisor;
mod text;
mod tui;
mod watch;
mod worker;

/// Runs clplay with this process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main().into()
}
