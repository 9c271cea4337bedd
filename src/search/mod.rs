//! Looks for the fastest point of a space that is too large to try in full.
//!
//! It knows nothing of OpenCL or of the rest of clplay: a [`Grid`] has axes and rules, and a
//! [`Search`] proposes its points and is told how they fared. `docs/tuning.md` has the method.
//!
//! Each grid has an `Explorer`. It finds `Candidates` among the `Allowed` points, describes them by their
//! `Features`, and asks a `Model` of its `History` which is the most promising.

mod allowed;
mod candidates;
mod cholesky;
mod explorer;
mod features;
mod grid;
mod history;
mod importance;
mod levels;
mod model;
mod sample;
mod scores;
mod searcher;
#[cfg(test)]
mod tests;
mod values;
mod weights;

pub use grid::{Axis, Grid, Rule};
pub use scores::Observation;
pub use searcher::{Point, Search};
