//! What a run finds out. These are plain values: `run` fills them in, and the UI and every report
//! draw from them alone.

mod buffer;
mod caveat;
pub mod code;
pub mod debug;
mod frames;
mod inspection;
mod mark;
mod outcome;
pub mod profile;
mod ranking;
mod retry;
mod table;
mod timing;
pub mod tuning;
mod variant;

pub use buffer::{BufferResult, Check};
pub use caveat::Caveat;
pub use frames::{Animation, AnimationFrame, FrameQuery};
pub use inspection::Inspection;
pub use mark::{Criterion, Mark, Trial};
pub use outcome::{Grade, Mode, Outcome, Progress, Save};
pub use ranking::{Lead, Rank, Ranking, fields};
pub use retry::{Remedy, Retry};
pub use table::{Order, Section, TableOptions};
pub use timing::{Change, Peak, Share, Stop, Timing, Unit};
#[cfg(test)]
pub use variant::Accesses;
pub use variant::{Assurance, Counts, StageResult, Status, Timed, VariantId, VariantResult, Work};
