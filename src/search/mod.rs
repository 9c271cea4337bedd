//! Looks for the fastest point of a space that is too large to try in full.
//!
//! It knows nothing of OpenCL or of the rest of clplay: a [`Grid`] has axes and rules, and a
//! [`Search`] proposes its points and is told how they fared. `docs/tuning.md` has the method.

mod allowed;
mod grid;
mod searcher;

pub use grid::{Axis, Grid, Rule};
pub use searcher::{Observation, Point, Search};
