//! The debugger's questions that are waiting for the engine. A newer one takes the place of an older.

use std::sync::Arc;

use super::{Engine, Update};
use crate::device::Limits;
use crate::diagnostic::Diagnostic;
use crate::host::Cancel;
use crate::results::VariantResult;
use crate::results::debug::{Focus, Question};

#[derive(Default)]
pub struct Questions {
    pub why: Option<(Arc<VariantResult>, Question)>,
    pub timeline: Option<(Arc<VariantResult>, Focus)>,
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
        let had_any = self.why.is_some() || self.timeline.is_some();
        if let Some((variant, question)) = self.why.clone().filter(|_| !cancel.is_set()) {
            let answer = engine.why(&variant, &question, limits, cancel);
            if answer.is_ok() || !cancel.is_set() {
                self.why = None;
                tell(Update::Why(variant, Box::new(question), answer.map(Arc::new)));
            }
        }
        if let Some((variant, focus)) = self.timeline.clone().filter(|_| !cancel.is_set()) {
            let answer = engine.timeline(&variant, &focus, limits, cancel);
            if answer.is_ok() || !cancel.is_set() {
                self.timeline = None;
                tell(Update::Timeline(variant, Box::new(focus), answer.map(Arc::new)));
            }
        }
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
    }
}
