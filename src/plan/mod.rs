//! A spec and its kernels' signatures become a [`Plan`], in which every size and byte is settled
//! and known to fit the device.

mod arguments;
mod binding;
mod buffers;
mod context;
mod declare;
mod error;
mod fill;
mod fit;
mod knobs;
mod model;
mod names;
mod planner;
mod range;
mod reading;
mod restated;
mod rounds;
mod steps;

pub use context::PlanContext;
pub use error::{Misfit, PlanError};
pub use knobs::{Knob, KnobKind};
pub use model::{Buffer, Input, Pass, Plan, Stage, items};
pub use planner::plan;
pub use rounds::{RoundEnd, Rounds};
