//! The ways from one step of a timeline to another.

use super::{Timeline, Write};
use crate::diagnostic::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    /// One step, into calls too.
    Line,
    /// The same, but over the calls that the statement makes.
    Over,
    /// To the same statement in another round. Where there is none, to a loop's test.
    Round,
    /// To a barrier, with all that comes before it done.
    Barrier,
}

fn after(steps: &[u32], step: usize) -> Option<usize> {
    steps.get(steps.partition_point(|&own| own as usize <= step)).map(|&own| own as usize)
}

fn before(steps: &[u32], step: usize) -> Option<usize> {
    steps[..steps.partition_point(|&own| (own as usize) < step)].last().map(|&own| own as usize)
}

impl Timeline {
    pub fn next(&self, step: usize, stride: Stride) -> Option<usize> {
        match stride {
            Stride::Line => (step < self.last_step()).then_some(step + 1),
            Stride::Over => (step + 1..self.steps.len()).find(|&own| !self.is_deeper(own, step)),
            _ => self.stride(step, stride, after),
        }
    }

    pub fn previous(&self, step: usize, stride: Stride) -> Option<usize> {
        match stride {
            Stride::Line => step.checked_sub(1),
            Stride::Over => (0..step).rfind(|&own| !self.is_deeper(own, step)),
            _ => self.stride(step, stride, before),
        }
    }

    /// Whether more calls have led to a step than to another.
    pub fn is_deeper(&self, step: usize, other: usize) -> bool {
        self.point(step).calls.len() > self.point(other).calls.len()
    }

    fn stride(&self, step: usize, stride: Stride, find: fn(&[u32], usize) -> Option<usize>) -> Option<usize> {
        if stride == Stride::Barrier {
            return find(&self.barriers, step);
        }
        let is_in_loop = !self.point(step).loops.is_empty();
        find(&self.statement(step).steps, step)
            .filter(|_| is_in_loop)
            .or_else(|| find(&self.loop_tests, step))
    }

    /// The first visit to a line from `step` on, or else its first of all. `None` if the group never runs it.
    pub fn go_to_line(&self, file: &str, line: usize, step: usize) -> Option<usize> {
        let mut run = self.statements.iter().filter(|statement| !statement.steps.is_empty());
        let steps = &run.find(|statement| statement.at.line == line && *statement.at.file == *file)?.steps;
        let later = steps.partition_point(|&own| (own as usize) < step);
        Some(*steps.get(later).unwrap_or(&steps[0]) as usize)
    }

    /// The step that makes a write of this group's.
    pub fn go_to_write(&self, write: &Write) -> Option<usize> {
        let item = self.items.iter().position(|item| *item == write.by)?;
        let in_file = || self.statements.iter().filter(|statement| statement.at.file == write.at.file);
        let start = |at: &Location| (at.line, at.span().start);
        let earlier = in_file().filter(|statement| start(&statement.at) <= start(&write.at));
        let steps = earlier.max_by_key(|statement| start(&statement.at))?.steps.iter();
        steps
            .map(|&step| step as usize)
            .filter(|&step| self.is_active(step, item))
            .take(write.visit + 1)
            .last()
    }
}
