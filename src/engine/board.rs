//! The outcome so far, and who to tell when it changes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Outcome, VariantResult};

/// Telling of every one of thousands of variants would take longer than running them, so from
/// this many on, changes are told at most once per `PAUSE`.
const MANY_VARIANTS: usize = 64;
const PAUSE: Duration = Duration::from_millis(50);

pub type Publish<'a> = &'a (dyn Fn(&Outcome) + Sync);

pub struct Board<'a> {
    /// With the time that it was last published.
    outcome: Mutex<(Outcome, Instant)>,
    publish: Publish<'a>,
}

impl<'a> Board<'a> {
    pub fn new(outcome: Outcome, publish: Publish<'a>) -> Self {
        Self { outcome: Mutex::new((outcome, Instant::now())), publish }
    }

    pub fn update(&self, change: impl FnOnce(&mut Outcome)) {
        let (outcome, published) = &mut *self.outcome.lock();
        change(outcome);
        if outcome.variants.len() < MANY_VARIANTS || outcome.is_finished() || published.elapsed() > PAUSE {
            (self.publish)(outcome);
            *published = Instant::now();
        }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Outcome) -> T) -> T {
        look(&self.outcome.lock().0)
    }

    pub fn variant(&self, at: usize) -> Arc<VariantResult> {
        self.read(|outcome| outcome.variants[at].clone())
    }

    pub fn edit(&self, at: usize, change: impl FnOnce(&mut VariantResult)) {
        self.update(|outcome| change(Arc::make_mut(&mut outcome.variants[at])));
    }

    pub fn into_outcome(self) -> Outcome {
        self.outcome.into_inner().0
    }
}
