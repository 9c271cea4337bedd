//! Ctrl-C outside the UI: the first ends the work so that what is known can be reported, and the second leaves.

use std::io;
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Result};
use crate::results::Outcome;

/// `timeout` sends its signal twice in a row, which is no second Ctrl-C.
const ECHO: Duration = Duration::from_millis(50);

/// Calls `stop` at the first Ctrl-C, from another thread.
pub fn on_ctrl_c(stop: impl FnOnce() + Send + 'static) -> Result<()> {
    let (mut stop, mut first) = (Some(stop), None);
    let pressed = move || {
        let first = *first.get_or_insert_with(Instant::now);
        match stop.take() {
            Some(stop) => stop(),
            // The workers clean up by themselves once this process has ended.
            None if first.elapsed() > ECHO => signal_hook::low_level::exit(Outcome::INTERRUPTED.into()),
            None => {}
        }
    };
    on_each(pressed).map_err(|error| Diagnostic::input(format!("cannot listen for Ctrl-C: {error}")))
}

#[cfg(unix)]
fn on_each(mut pressed: impl FnMut() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([libc::SIGINT])?;
    std::thread::spawn(move || signals.forever().for_each(|_| pressed()));
    Ok(())
}

#[cfg(windows)]
fn on_each(pressed: impl FnMut() + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(pressed).map_err(io::Error::other)
}
