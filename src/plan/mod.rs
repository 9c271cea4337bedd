//! Directives, signatures and device limits become validated variants. All guessing lives here.
//!
//! Planning has two stages, because a build stands between them: [`sketch`] lists the variants and
//! how to build each, and [`plan`] settles every size and byte of one from its kernels' signatures.

mod arguments;
mod binding;
mod buffers;
mod declare;
mod fit;
mod flags;
mod guess;
mod knobs;
mod materials;
mod names;
mod planner;
mod scope;
mod site;
mod sketch;
mod unroll;
mod values;
mod variant;

pub use flags::base_flags;
pub use guess::{Approach, Family, Lessons, Tactic, largest_divisor};
pub use materials::Materials;
pub use planner::plan;
pub use scope::Subject;
pub use sketch::{Sketch, sketch};
pub use variant::{Buffer, Check, Guess, Input, Knob, Obstacle, Pass, Rejection, Variant};
