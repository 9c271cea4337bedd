//! Ctrl-C outside the UI: the first ends the work so that what is known can be reported, and the second leaves.

use crate::diagnostic::Result;

/// Calls `stop` at the first Ctrl-C, from another thread.
#[cfg(unix)]
pub fn on_ctrl_c(stop: impl FnOnce() + Send + 'static) -> Result<()> {
    use std::time::{Duration, Instant};

    use crate::diagnostic::Diagnostic;
    use crate::results::Outcome;

    /// `timeout` sends its signal twice in a row, which is no second Ctrl-C.
    const ECHO: Duration = Duration::from_millis(50);

    let mut signals = signal_hook::iterator::Signals::new([libc::SIGINT])
        .map_err(|error| Diagnostic::input(format!("cannot listen for Ctrl-C: {error}")))?;
    std::thread::spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        let first = Instant::now();
        stop();
        signals.find(|_| first.elapsed() > ECHO);
        // The workers clean up by themselves once this process has ended.
        signal_hook::low_level::exit(Outcome::INTERRUPTED.into());
    });
    Ok(())
}

/// Elsewhere Ctrl-C ends the process at once.
#[cfg(not(unix))]
pub fn on_ctrl_c(_: impl FnOnce() + Send + 'static) -> Result<()> {
    Ok(())
}
