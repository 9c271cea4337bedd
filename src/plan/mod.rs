//! A spec and its kernels' signatures become a [`Plan`], in which every size and byte is settled
//! and known to fit the device.

mod arguments;
mod binding;
mod buffers;
mod context;
mod declare;
mod deferrer;
mod error;
mod fill;
mod fit;
mod knobs;
mod launches;
mod model;
mod names;
mod partial_groups;
mod pass_buffers;
mod planner;
mod range;
mod reading;
mod restated;
mod rounds;
mod route;
mod steps;
mod transfers;
mod work;

pub use context::PlanContext;
pub use error::{Misfit, PlanError};
pub use knobs::{Knob, KnobKind};
pub use model::{Buffer, Input, Pass, Plan, Route, Stage, items};
pub use planner::plan;
pub use rounds::{RoundEnd, Rounds};
