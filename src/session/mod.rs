//! What outlives one run: devices and their workers, caches, the history, and the watch on the files.
//!
//! `clplay run` drives an [`Engine`] itself. The terminal UI and `--watch` do so through a [`Service`].

mod barriers;
mod budgets;
mod causes;
mod check_queue;
mod checking;
mod debugging;
mod devices;
mod engine;
mod examiner;
mod fingerprint;
mod follow_up;
mod history;
mod keep;
mod marking;
mod messages;
mod open_tune;
mod persist;
mod plan_only;
mod profile_queue;
mod profiling;
mod questions;
mod request;
mod sameness;
mod server;
mod service;
mod settings;
mod side_by_side;
mod snapshot;
#[cfg(test)]
mod tests;
mod watch;

pub use engine::Engine;
pub use keep::{Kept, keep_point};
pub use marking::{Answer, Submission, has_directives_of, mark_all};
pub use messages::{Command, Update, Written};
pub use persist::write_settings;
pub use service::Service;
pub use settings::{Input, Settings};
pub use side_by_side::side_by_side;
