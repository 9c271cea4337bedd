//! Tests that drive the real binary on real OpenCL runtimes.

mod support;
mod terminal;

mod advice;
mod arguments;
mod builtin_names;
mod bundles;
mod cases;
mod check;
mod checker;
mod code;
mod commands;
mod comparing;
mod data_files;
mod directives;
mod dropped_checks;
mod embedded;
mod export;
mod faults;
mod front_end;
mod guessing;
mod hints;
mod host_macros;
mod memory;
mod modern;
mod near_misses;
mod profile;
mod released;
mod reports;
mod samples;
mod source_files;
mod tolerance;
mod tracing;
mod ui;
mod watching;
mod write_back;
