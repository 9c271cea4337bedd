//! One buffer as the rounds of a `repeat` leave it.

use std::sync::Arc;

use crate::data::{Array, Summary};
use crate::diagnostic::Diagnostic;
use crate::plan::Rounds;

#[derive(Clone, Debug)]
pub struct FrameQuery {
    /// Tells its answer from that to an earlier query, which nobody waits for any more.
    pub id: u64,
    /// A name, which a `swap` may move from buffer to buffer.
    pub buffer: String,
    /// `None` asks for as many rounds as there is memory for.
    pub round: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct AnimationFrame {
    /// A position among [`Rounds::ends`].
    pub round: usize,
    /// Its summary is known.
    pub array: Arc<Array>,
}

#[derive(Debug)]
pub struct Animation {
    pub rounds: Rounds,
    /// In order, and at least one. That of the last round is the run's own result, if the run has one.
    pub frames: Vec<AnimationFrame>,
    /// One round in so many has a frame.
    pub stride: usize,
    /// Of all frames together.
    pub summary: Summary,
    pub bytes: usize,
    /// An error that has cut it short, or a warning that it has ended with other values than the run.
    pub problem: Option<Diagnostic>,
}
