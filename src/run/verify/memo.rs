//! Keeps the wanted values that are costly to work out, since the points of a sweep mostly want the same.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::data::{Block, Scalar};
use crate::diagnostic::Result;

/// A value with fewer terms is worked out about as fast as it is copied.
pub const FEWEST_TERMS: usize = 8;
/// Of each kind. They take eight bytes each.
const MOST_VALUES: usize = 16 << 20;

/// The identity of a check's recipe, the first lane of one of its parts, and a stretch of that part's values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stretch {
    pub recipe: u64,
    pub lane: usize,
    pub working_type: Scalar,
    pub first: usize,
    pub count: usize,
}

#[derive(Default)]
pub struct WantedMemo {
    pub blocks: Memo<Block>,
    pub roundings: Memo<Option<Vec<f64>>>,
}

/// With the number of values that it holds.
pub struct Memo<T>(Mutex<(HashMap<Stretch, T>, usize)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// Once it is full, it keeps what it has.
    pub fn get_or_make(&self, stretch: Stretch, make: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(known) = self.0.lock().0.get(&stretch) {
            return Ok(known.clone());
        }
        let made = make()?;
        let (known, held) = &mut *self.0.lock();
        // An entry costs as much as a few values.
        let cost = stretch.count + 16;
        if *held + cost <= MOST_VALUES && known.insert(stretch, made.clone()).is_none() {
            *held += cost;
        }
        Ok(made)
    }
}
