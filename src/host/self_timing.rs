//! Times clplay's own passes over sources and buffers, for the benchmarks. It is off unless `CLPLAY_PROFILE`
//! names a file, to which it then appends lines like `fill 1250000`, in nanoseconds.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

/// Ends when it is dropped.
pub struct Span(&'static str, Instant);

pub fn span(name: &'static str) -> Span {
    Span(name, Instant::now())
}

impl Drop for Span {
    fn drop(&mut self) {
        record(self.0, self.1.elapsed());
    }
}

/// For a time that another clock has taken.
pub fn record(name: &str, time: Duration) {
    if let Some(path) = std::env::var_os("CLPLAY_PROFILE") {
        let line = format!("{name} {}\n", time.as_nanos());
        let file = File::options().append(true).create(true).open(path);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }
}
