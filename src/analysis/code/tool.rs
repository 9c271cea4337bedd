//! Runs clang, ptxas and objdump: without a shell, within limits, and only until a cancel.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::host::Cancel;
use crate::text::human;

const MOST_OUTPUT: u64 = 256 << 20;
const POLL: Duration = Duration::from_millis(2);

/// How long to wait for a tool.
#[derive(Clone, Copy)]
pub struct ToolLimits<'a> {
    pub time: Duration,
    pub cancel: &'a Cancel,
}

#[derive(Debug)]
pub enum ToolError {
    NotInstalled,
    /// With what it wrote to standard error.
    Failed(String),
    TimedOut(Duration),
    TooMuchOutput,
    Cancelled,
    System(io::Error),
}

impl From<io::Error> for ToolError {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}

/// Reads on from "it" or from the tool's name.
impl std::fmt::Display for ToolError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotInstalled => write!(f, "is not installed"),
            Self::Failed(log) => {
                let is_cause = |line: &&str| line.contains("error") || line.contains("fatal");
                match log.lines().find(is_cause).or(log.lines().next()) {
                    Some(cause) => write!(f, "failed: {cause:.300}"),
                    None => write!(f, "failed without a message"),
                }
            }
            Self::TimedOut(limit) => write!(f, "did not end within {} s", limit.as_secs_f64()),
            Self::TooMuchOutput => write!(f, "wrote more than {}", human::bytes(MOST_OUTPUT)),
            Self::Cancelled => write!(f, "was cancelled"),
            Self::System(error) => write!(f, "could not be run: {error}"),
        }
    }
}

#[derive(Debug)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, input: &str, tool_limits: ToolLimits) -> Result<Printed, ToolError> {
    // Files without a name: unlike pipes they never fill up, and they leave nothing behind.
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.env("LC_ALL", "C").stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => ToolError::NotInstalled,
        _ => ToolError::System(error),
    })?;
    let status = wait(&mut child, [&stdout, &stderr], tool_limits).inspect_err(|_| {
        let _ = child.kill();
        let _ = child.wait();
    })?;
    let printed = Printed { stdout: read(stdout)?, stderr: read(stderr)? };
    if status.success() { Ok(printed) } else { Err(ToolError::Failed(printed.stderr)) }
}

fn wait(child: &mut Child, outputs: [&File; 2], tool_limits: ToolLimits) -> Result<ExitStatus, ToolError> {
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        if outputs[0].metadata()?.len() + outputs[1].metadata()?.len() > MOST_OUTPUT {
            return Err(ToolError::TooMuchOutput);
        }
        match status {
            Some(status) => return Ok(status),
            None if tool_limits.cancel.is_set() => return Err(ToolError::Cancelled),
            None if started.elapsed() > tool_limits.time => {
                return Err(ToolError::TimedOut(tool_limits.time));
            }
            None => std::thread::sleep(POLL),
        }
    }
}

fn read(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_tool_is_ended_by_its_limit_or_by_a_cancel() {
        let cancel = &Cancel::default();
        let sleep = |limit| run(Command::new("sleep").arg("1000"), "", ToolLimits { time: limit, cancel });
        assert!(matches!(sleep(Duration::from_millis(10)), Err(ToolError::TimedOut(_))));
        cancel.set();
        assert!(matches!(sleep(Duration::MAX), Err(ToolError::Cancelled)));
    }
}
