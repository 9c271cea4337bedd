//! The UI's questions about a variant that are waiting for the engine. A newer one takes the place of an older.

use std::sync::Arc;

use super::{Engine, Update};
use crate::device::Limits;
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::results::debug::{Focus, Question};
use crate::results::{FrameQuery, VariantResult};

type Waiting<Q> = Option<(Arc<VariantResult>, Q)>;
/// Makes the update that answers a question.
type Reply<Q, A> = fn(Arc<VariantResult>, Box<Q>, Result<Arc<A>>) -> Update;

#[derive(Default)]
pub struct Questions {
    pub why: Waiting<Question>,
    pub timeline: Waiting<Focus>,
    pub frames: Waiting<FrameQuery>,
}

impl Questions {
    /// One that another command cuts short goes on waiting. Returns whether there were any.
    pub fn answer(
        &mut self,
        engine: &Engine,
        limits: Limits,
        cancel: &Cancel,
        tell: &dyn Fn(Update),
    ) -> bool {
        let had_any = self.why.is_some() || self.timeline.is_some() || self.frames.is_some();
        let why = |variant: &_, question: &_| engine.why(variant, question, limits, cancel);
        answer(&mut self.why, why, Update::Why, cancel, tell);
        let timeline = |variant: &_, focus: &_| engine.timeline(variant, focus, limits, cancel);
        answer(&mut self.timeline, timeline, Update::Timeline, cancel, tell);
        let frames = |variant: &_, query: &_| engine.frames(variant, query, limits, cancel);
        answer(&mut self.frames, frames, Update::Frames, cancel, tell);
        had_any
    }

    pub fn cancel(&mut self, tell: &dyn Fn(Update)) {
        let note = || Diagnostic::note("the replay was cancelled").hint("`r` runs again");
        if let Some((variant, question)) = self.why.take() {
            tell(Update::Why(variant, Box::new(question), Err(note())));
        }
        if let Some((variant, focus)) = self.timeline.take() {
            tell(Update::Timeline(variant, Box::new(focus), Err(note())));
        }
        if let Some((variant, query)) = self.frames.take() {
            tell(Update::Frames(
                variant,
                Box::new(query),
                Err(Diagnostic::note("the rounds were cancelled")),
            ));
        }
    }
}

fn answer<Q, A>(
    waiting: &mut Waiting<Q>,
    ask: impl FnOnce(&VariantResult, &Q) -> Result<A>,
    reply: Reply<Q, A>,
    cancel: &Cancel,
    tell: &dyn Fn(Update),
) {
    let Some((variant, question)) = waiting.as_ref().filter(|_| !cancel.is_set()) else { return };
    let answer = ask(variant, question);
    if let Some((variant, question)) = waiting.take_if(|_| answer.is_ok() || !cancel.is_set()) {
        tell(reply(variant, Box::new(question), answer.map(Arc::new)));
    }
}
