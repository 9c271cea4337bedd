//! Runs a variant again as a guarded copy of its program, for the checker and the debugger.

mod copy;
mod discovery;
mod draft;
mod event;
mod guarded;
mod holdings;
mod launcher;
mod log;
pub mod memory;
mod orders;
mod pipeline;
mod recording;
mod shadow;
mod site;
mod survey;
mod tables;
pub mod types;

pub use copy::is_barrier;
pub use discovery::discover;
pub use draft::with_quickest_copy;
pub use event::{Action, ArrayId, Event, LONGEST_VALUE, Place, WorkItem};
pub use guarded::Replay;
pub use memory::Memory;
pub use orders::{Detail, Items, Kept, Orders, Watch};
pub use pipeline::Pipeline;
pub use recording::Recording;
pub use site::{AccessKind, AccessSite, PROBE, Site, SiteId};
pub use survey::{Clock, Coverage, Seen, Sighting, Stray, Surveyor, Witness};
