//! From files to results: builds, verifies, judges and times every variant.
//!
//! The terminal UI and `clplay run` both drive an [`Engine`], the first through a [`Service`].

mod agreement;
mod baseline;
mod builds;
mod caveats;
mod check;
mod code;
mod evaluation;
mod faults;
mod history;
mod lanes;
mod load;
mod measure;
mod outcome;
mod peak;
mod persist;
mod pool;
mod service;
mod session;
mod settings;
mod verify;

pub use check::Counts;
pub use code::Listing;
pub use evaluation::file_name;
pub use history::{Change, Save};
pub use measure::QUIET;
pub use outcome::{BufferResult, Outcome, Progress, Stage, Status, Stop, Timing, VariantResult};
pub use peak::Peak;
pub use persist::write_settings;
pub use service::{Command, Service, Update};
pub use session::Engine;
pub use settings::{Input, Mode, Settings};
