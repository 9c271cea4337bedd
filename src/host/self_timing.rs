//! Times clplay's own passes over sources and buffers, for the benchmarks. It is off unless `CLPLAY_PROFILE`
//! names a file, to which it then appends lines like `fill 1250000`, in nanoseconds.

use std::fs::File;
use std::io::Write;
use std::time::Instant;

/// Ends when it is dropped.
pub struct Span(&'static str, Instant);

pub fn span(name: &'static str) -> Span {
    Span(name, Instant::now())
}

impl Drop for Span {
    fn drop(&mut self) {
        let line = format!("{} {}\n", self.0, self.1.elapsed().as_nanos());
        if let Some(path) = std::env::var_os("CLPLAY_PROFILE") {
            let _ = File::options()
                .append(true)
                .create(true)
                .open(path)
                .and_then(|mut file| file.write_all(line.as_bytes()));
        }
    }
}
