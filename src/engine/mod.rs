//! From files to results: builds, verifies, judges and times every variant.
//!
//! The terminal UI and `clplay run` both drive an [`Engine`], the first through a [`Service`].

mod agreement;
mod baseline;
mod board;
mod builds;
mod caveats;
mod check;
mod code;
mod contest;
mod dump;
mod evaluation;
mod faults;
#[cfg(test)]
pub mod fixture;
mod groups;
mod history;
mod lanes;
mod lineup;
mod load;
mod measure;
mod outcome;
mod pace;
mod peak;
mod persist;
mod pool;
mod service;
mod session;
mod settings;
mod verify;

pub use check::Counts;
pub use code::Listing;
pub use contest::QUIET;
pub use dump::file_name;
pub use history::{Change, Save};
pub use outcome::{BufferResult, Outcome, Progress, Stage, Status, Stop, Timing, VariantResult};
pub use peak::Peak;
pub use persist::write_settings;
pub use service::{Command, Service, Update};
pub use session::Engine;
pub use settings::{Input, Mode, Settings};
