//! Corrects guessed lengths and margins by where a kernel has strayed.

use crate::device::protocol::Overrun;
use crate::guess::{BufferSet, GuessCorrections, RangeCorrection};
use crate::plan::{Buffer, Pass, Plan};
use crate::results::Remedy;

/// The corrections of one variant under one preset.
pub struct Corrector {
    pub corrections: GuessCorrections,
    buffers: BufferSet,
    /// How many elements before a buffer the last launch reached.
    last_shortfall: Option<usize>,
}

impl Corrector {
    pub fn new(corrections: GuessCorrections, buffers: BufferSet) -> Self {
        Self { corrections, buffers, last_shortfall: None }
    }

    pub fn range(&self) -> RangeCorrection {
        self.corrections.range(&self.buffers)
    }

    /// `None` if nothing could be changed. With `grows_first`, the ids move only if no buffer grows.
    pub fn make_room(
        &mut self,
        strays: &[Overrun],
        pass: &Pass,
        plan: &Plan,
        grows_first: bool,
    ) -> Option<Remedy> {
        let has_grown = self.grow(strays, pass);
        let has_moved =
            plan.is_range_guessed && !(has_grown && grows_first) && self.widen_margin(strays, pass);
        has_grown.then_some(Remedy::LongerBuffers).or(has_moved.then_some(Remedy::LaterIds))
    }

    pub fn skip_first_ids(&mut self) {
        let range = RangeCorrection { margin: 2, ..self.corrections.range(&self.buffers) };
        self.corrections.correct_range(&self.buffers, range);
    }

    fn grow(&mut self, strays: &[Overrun], pass: &Pass) -> bool {
        let items = pass.unroll().iter().map(|launch| launch.global.iter().product()).max().unwrap_or(1);
        let mut has_grown = false;
        for stray in strays {
            let buffer = &pass.buffers[stray.buffer];
            if stray.nearest < 0 || !buffer.is_length_guessed {
                continue;
            }
            let mut grow_past = |offset: i64| {
                let needed = (offset as usize / buffer.ty.size()).max(buffer.len()) + 1;
                self.corrections.grow(&buffer.name, needed, buffer.ty.size(), items)
            };
            // The highest access may itself come of a garbage index.
            has_grown |= grow_past(stray.highest) || grow_past(stray.nearest);
        }
        has_grown
    }

    /// Starts the ids later, as long as that brings the accesses before a buffer nearer to it.
    fn widen_margin(&mut self, strays: &[Overrun], pass: &Pass) -> bool {
        let elements = |stray: &Overrun| {
            stray.nearest.div_euclid(pass.buffers[stray.buffer].ty.size() as i64).unsigned_abs() as usize
        };
        let Some(shortfall) = strays.iter().filter(|stray| stray.nearest < 0).map(elements).max() else {
            return false;
        };
        let is_receding =
            self.last_shortfall.replace(shortfall).is_some_and(|last| shortfall > 2 * last + 1024);
        let dimensions = pass.first_launch().global.len();
        match self.corrections.range(&self.buffers).widened(shortfall, dimensions) {
            Some(wider) if !is_receding => {
                self.corrections.correct_range(&self.buffers, wider);
                true
            }
            _ => false,
        }
    }
}

/// An index read from beyond a short buffer is garbage, so only the nearest misses are true ones.
pub fn nearest(overruns: &[Overrun], pass: &Pass) -> Vec<Overrun> {
    let miss = |stray: &Overrun| match stray.nearest {
        ..0 => stray.nearest.unsigned_abs(),
        after => after.abs_diff(pass.buffers[stray.buffer].size() as i64),
    };
    let overruns: Vec<Overrun> = overruns.iter().map(|&stray| unwrapped(stray, pass)).collect();
    let reach = overruns.iter().map(miss).min().unwrap_or(0).max(1 << 16);
    overruns.into_iter().filter(|stray| miss(stray) <= reach).collect()
}

/// An unsigned index that went below zero shows as one just short of 2^32.
pub fn unwrapped(stray: Overrun, pass: &Pass) -> Overrun {
    let size = pass.buffers[stray.buffer].ty.size() as i64;
    let before = stray.nearest - (size << 32);
    if (-(size << 20)..0).contains(&before) { Overrun { nearest: before, ..stray } } else { stray }
}

/// With elements of more than four bytes, such an index lands anywhere, so only a try can tell.
pub fn may_have_wrapped(plan: &Plan) -> bool {
    let is_wide = |buffer: &Buffer| buffer.is_length_guessed && buffer.ty.size() > 4;
    plan.is_range_guessed && plan.first_launch().offset.is_none() && plan.timed.buffers.iter().any(is_wide)
}
