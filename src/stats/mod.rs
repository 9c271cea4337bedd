//! From raw times to medians, intervals and verdicts. `docs/measuring.md` explains the method.

mod interval;
mod lead;
mod spread;
mod verdict;

pub use interval::{Interval, drift};
pub use lead::{Certainty, Entrant, Place, Race};
pub use spread::{Spread, histogram, median, tick};
pub use verdict::{Comparison, Margins, Verdict};
