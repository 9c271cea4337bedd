//! All that one work-group has done, as if its work-items had run in lockstep.
//!
//! A step is one statement that some of them are about to run. Each lookup is a binary search at most.

use std::ops::Range;
use std::sync::Arc;

use super::{Doubt, Item, LaunchInfo, LocalArray, Mark, Value};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Location};

#[derive(Debug, Default)]
pub struct Timeline {
    pub launch: LaunchInfo,
    /// Those of the group, with their first dimension fastest. Other lists name them by position.
    pub items: Vec<Item>,
    /// There is at least one.
    pub steps: Vec<Step>,
    /// In the order of the source, with those that never ran.
    pub statements: Vec<Statement>,
    pub points: Vec<Point>,
    pub variables: Vec<Variable>,
    /// One for each expression of the focus.
    pub expressions: Vec<Expression>,
    pub locals: Vec<LocalArray>,
    /// Whether the group went on after the last step.
    pub is_cut_short: bool,
    pub doubts: Vec<Doubt>,

    /// The steps at which a barrier is called, and those at which a loop makes its test.
    pub barriers: Vec<u32>,
    pub loop_tests: Vec<u32>,
    /// What the steps and the histories point into.
    pub active: Vec<u32>,
    pub rounds: Vec<u32>,
    pub touches: Vec<Touch>,
    pub bytes: Vec<u8>,
    pub pointers: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub point: u32,
    pub active: Range<u32>,
    /// The first of as many as its point has loops.
    pub rounds: u32,
    pub touches: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// For a loop, its test.
    pub at: Location,
    pub function: Arc<str>,
    /// The variables in scope, the earliest first.
    pub variables: Vec<usize>,
    pub steps: Vec<u32>,
}

/// A statement, with the calls that have led to it.
#[derive(Clone, Debug)]
pub struct Point {
    pub statement: usize,
    /// The outermost first.
    pub calls: Vec<Call>,
    /// The statements of the loops around it and around its calls, the outermost first. A loop is around its own test.
    pub loops: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub function: Arc<str>,
    pub at: Location,
}

/// An access to a local array.
#[derive(Clone, Debug)]
pub struct Touch {
    pub local: u32,
    pub item: u32,
    pub lanes: Range<u32>,
    pub writes: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    /// As in `float4` or `int *`.
    pub type_name: String,
    pub is_param: bool,
    pub history: History,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    /// Why it has no value anywhere.
    pub error: Option<Diagnostic>,
    /// For each statement, whether its names are in scope there.
    pub is_in_scope: Vec<bool>,
    pub history: History,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub types: Vec<Type>,
    /// For each work-item, its values in order, each with the first step that sees it.
    pub changes: Vec<Vec<(u32, Stored)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// One of its history's types, and some of the timeline's bytes.
    Data {
        ty: u8,
        start: u32,
        len: u16,
    },
    Pointer(u32),
    Unset,
    OutOfBounds,
    Unknown,
}

fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Timeline {
    pub fn last_step(&self) -> usize {
        self.steps.len() - 1
    }

    pub fn point(&self, step: usize) -> &Point {
        &self.points[self.steps[step].point as usize]
    }

    pub fn statement(&self, step: usize) -> &Statement {
        &self.statements[self.point(step).statement]
    }

    /// The work-items that run the step, in order.
    pub fn active(&self, step: usize) -> &[u32] {
        &self.active[span(&self.steps[step].active)]
    }

    pub fn is_active(&self, step: usize, item: usize) -> bool {
        self.active(step).binary_search(&(item as u32)).is_ok()
    }

    /// The round of each of its point's loops, counted from 0.
    pub fn rounds(&self, step: usize) -> &[u32] {
        &self.rounds[self.steps[step].rounds as usize..][..self.point(step).loops.len()]
    }

    pub fn barriers_passed(&self, step: usize) -> usize {
        self.barriers.partition_point(|&barrier| (barrier as usize) < step)
    }

    /// Which of its statement's steps it is, counted from 0, and how many those are.
    pub fn visit(&self, step: usize) -> (usize, usize) {
        let steps = &self.statement(step).steps;
        (steps.partition_point(|&own| (own as usize) < step), steps.len())
    }

    pub fn variables_at(&self, step: usize) -> impl Iterator<Item = &Variable> {
        self.statement(step).variables.iter().map(|&variable| &self.variables[variable])
    }

    /// Just before the step runs. An inactive work-item has the value that it last had.
    pub fn value(&self, history: &History, step: usize, item: usize) -> Value {
        let changes = history.changes.get(item).map_or(&[][..], Vec::as_slice);
        let seen = changes.partition_point(|&(from, _)| from as usize <= step);
        match seen.checked_sub(1).map_or(Stored::Unset, |last| changes[last].1) {
            Stored::Data { ty, start, len } => Value::Data {
                ty: history.types[usize::from(ty)].clone(),
                bytes: self.bytes[start as usize..][..usize::from(len)].to_vec(),
            },
            Stored::Pointer(pointer) => self.pointers[pointer as usize].clone(),
            Stored::Unset => Value::Unset,
            Stored::OutOfBounds => Value::OutOfBounds,
            Stored::Unknown => Value::Unknown,
        }
    }

    /// `None` where its names are not in scope. Only an active work-item has worked it out for this step.
    pub fn evaluated(&self, expression: &Expression, step: usize, item: usize) -> Option<Value> {
        let is_in_scope = expression.is_in_scope.get(self.point(step).statement) == Some(&true);
        is_in_scope.then(|| self.value(&expression.history, step, item))
    }

    /// The accesses to local arrays that the step is about to make.
    pub fn touches(&self, step: usize) -> &[Touch] {
        &self.touches[span(&self.steps[step].touches)]
    }

    /// What some steps do to each element of one of the local arrays.
    pub fn marks(&self, local: usize, steps: Range<usize>) -> Vec<Mark> {
        let (array, lanes) = (&self.locals[local], self.locals[local].ty.lanes());
        let mut marks = vec![Mark::default(); array.len()];
        for touch in steps.flat_map(|step| self.touches(step)).filter(|touch| touch.local as usize == local) {
            let touched = span(&touch.lanes);
            for mark in &mut marks[touched.start / lanes..touched.end.div_ceil(lanes)] {
                *(if touch.writes { &mut mark.is_written } else { &mut mark.is_read }) = true;
            }
        }
        marks
    }
}
