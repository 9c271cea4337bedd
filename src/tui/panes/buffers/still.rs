//! The frame on show, with all that is said about it. It outlasts its animation.

use std::sync::Arc;

use crate::data::Summary;
use crate::device::protocol::Memory;
use crate::diagnostic::Diagnostic;
use crate::plan::{Buffer, Plan, Rounds};
use crate::results::{Animation, AnimationFrame, BufferResult, Check, VariantResult};
use crate::text::human;
use crate::tui::panes::origin::Origin;

/// One buffer's rounds in one run of a variant.
pub struct Reel {
    pub origin: Origin,
    pub plan: Arc<Plan>,
    pub buffer: String,
    pub animation: Arc<Animation>,
    /// That of the animation, and of any other frame that has been on show since.
    pub scale: Summary,
}

pub struct Still {
    pub origin: Origin,
    pub buffer: String,
    /// The variant as if it had ended here. Of the buffers that change, it has only the one.
    pub variant: VariantResult,
    pub scale: Summary,
    pub round: usize,
    /// As in [`Rounds`].
    pub count: usize,
    pub last: usize,
    /// Where the round is among the loops, unless there is only one.
    pub place: Option<String>,
    /// As in [`Animation`].
    pub stride: usize,
    pub bytes: usize,
    /// The animation's, at its last frame.
    pub problem: Option<Diagnostic>,
}

impl Still {
    pub fn is_result_of(&self, variant: &VariantResult) -> bool {
        self.round == self.last && self.origin.is_of(variant)
    }
}

impl Reel {
    /// The last round that can be shown.
    pub fn reach(&self) -> usize {
        self.animation.frames.last().map_or(0, |frame| frame.round)
    }

    /// The position of the last kept frame that is no later than this round.
    pub fn position_of(&self, round: usize) -> usize {
        self.animation.frames.partition_point(|frame| frame.round <= round).saturating_sub(1)
    }

    pub fn has_made(&self, still: &Still) -> bool {
        self.origin.is(&still.origin) && self.buffer == still.buffer
    }

    pub fn still(&self, frame: &AnimationFrame) -> Still {
        let Animation { rounds, stride, bytes, problem, .. } = &*self.animation;
        let variant = VariantResult {
            plan: Some(self.plan.clone()),
            buffers: self.buffers(frame),
            ..VariantResult::pending(self.origin.spec.clone())
        };
        Still {
            origin: self.origin.clone(),
            buffer: self.buffer.clone(),
            variant,
            scale: self.scale,
            round: frame.round,
            count: rounds.count,
            last: rounds.last(),
            place: place(rounds, frame.round),
            stride: *stride,
            bytes: *bytes,
            problem: problem.clone().filter(|_| frame.round == self.reach()),
        }
    }

    fn buffers(&self, frame: &AnimationFrame) -> Vec<BufferResult> {
        let (all, swaps) = (&self.plan.timed.buffers, &self.animation.rounds.ends[frame.round].swaps);
        let result = |(named, Buffer { name, .. }): (usize, &Buffer)| {
            let actual = &all[swaps.actual(named)];
            // What is stated of a name is with the buffer that ends up with it.
            let last = all.iter().find(|last| last.final_name == *name).unwrap_or(actual);
            let constant = actual.contents.clone().filter(|_| !actual.may_change);
            BufferResult {
                name: name.clone(),
                ty: actual.ty.clone(),
                shape: actual.shape.clone(),
                before: self.plan.env.buffers.get(name).cloned(),
                after: if *name == self.buffer { Some(frame.array.clone()) } else { constant },
                previous: None,
                is_written: actual.may_change,
                is_target: actual.may_change,
                is_scratch: last.is_scratch,
                view: last.view,
                check: Check::Unchecked,
                is_check_weak: false,
                wanted: None,
                other_launches: Vec::new(),
            }
        };
        all.iter().enumerate().filter(|(_, buffer)| buffer.memory != Memory::Pipe).map(result).collect()
    }
}

/// `repeat 2, round 3 of 10 › 7 of 20`
fn place(rounds: &Rounds, round: usize) -> Option<String> {
    let end = &rounds.ends[round];
    if round > rounds.count {
        return Some("after the steps that follow the rounds".into());
    }
    if end.within.is_empty() || end.within == [(round, rounds.count)] {
        return None;
    }
    let repeat = if rounds.repeats > 1 { format!("repeat {}, ", end.repeat) } else { String::new() };
    let levels = end.within.iter().map(|(round, count)| format!("{round} of {count}"));
    Some(format!("{repeat}round {}", human::join(levels, " › ")))
}
