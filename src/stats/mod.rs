//! From raw times to medians, intervals and verdicts. `docs/measuring.md` explains the method.

mod interval;
mod spread;
mod verdict;

pub use interval::Interval;
pub use spread::{Spread, drift, histogram, median, tick};
pub use verdict::{Comparison, Margins, Verdict};
