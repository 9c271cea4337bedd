//! Asks NVIDIA's assembler for the registers of a kernel, since those of PTX are virtual.

use std::process::Command;

use super::assembly;
use super::clang::Target;
use super::tool::{self, ToolError, ToolLimits};
use crate::host::Scratch;

#[derive(Debug, PartialEq, Eq)]
pub struct Usage {
    pub registers: u64,
    /// In bytes, as are the others.
    pub spilled: u64,
    pub stack: u64,
    pub shared: u64,
}

/// Gives the log, which tells of every kernel.
pub fn assemble(
    ptx: &str,
    target: &Target,
    scratch: &Scratch,
    tool_limits: ToolLimits,
) -> Result<String, ToolError> {
    let folder = tempfile::tempdir_in(scratch.path())?;
    let input = folder.path().join("kernels.ptx");
    // clang puts labels for the lines in the middle of a call, where ptxas refuses them.
    let before_debug_sections = ptx.lines().take_while(|line| !line.trim().starts_with(".section"));
    let code: Vec<&str> = before_debug_sections.filter(|line| !assembly::is_for_debugging(line)).collect();
    std::fs::write(&input, code.join("\n"))?;
    let mut ptxas = Command::new("ptxas");
    ptxas.args(["--verbose", "--gpu-name", target.name(), "--output-file"]);
    ptxas.arg(folder.path().join("kernels.cubin")).arg(input);
    if ptx.contains(".extern .func") {
        ptxas.arg("--compile-only");
    }
    tool::run(&mut ptxas, "", tool_limits).map(|printed| printed.stderr + &printed.stdout)
}

pub fn usage(log: &str, kernel: &str) -> Option<Usage> {
    let own = log.split("Compiling entry function ").find(|part| part.starts_with(&format!("'{kernel}'")))?;
    let number_before = |words: &str| own.split_once(words)?.0.rsplit([' ', '\t']).next()?.parse().ok();
    Some(Usage {
        registers: number_before(" registers")?,
        spilled: number_before(" bytes spill stores").unwrap_or(0),
        stack: number_before(" bytes stack frame").unwrap_or(0),
        shared: number_before(" bytes smem").unwrap_or(0),
    })
}
