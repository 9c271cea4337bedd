//! Finds the calls that a whole group has to make together: barriers, work-group functions, and the
//! program's own functions that lead to those.

use std::ops::Range;

use ustr::UstrSet;

use crate::source::syntax::{ExprId, ExprKind, Function, Tree};

pub fn is_barrier(name: &str) -> bool {
    matches!(name, "barrier" | "work_group_barrier" | "wait_group_events")
}

pub fn is_collective(name: &str) -> bool {
    is_barrier(name) || name.starts_with("work_group_") || name.starts_with("async_work_group_")
}

#[derive(Debug, Default)]
pub struct Meetings {
    /// Those that have any.
    pub functions: UstrSet,
    /// In the order of their tokens.
    calls: Vec<(u32, ExprId)>,
}

impl Meetings {
    pub fn find(tree: &Tree, functions: &[&Function]) -> Self {
        let is_built_in = |name: &str| is_collective(name) && tree.function(name).is_none();
        let leads_to_one = |function: &&&Function| {
            let reachable = tree.reachable(&function.name.text);
            reachable.iter().flat_map(|own| &own.calls).any(|call| is_built_in(&call.text))
        };
        let names: UstrSet =
            functions.iter().filter(leads_to_one).map(|function| function.name.text).collect();
        let is_meeting = |&id: &ExprId| {
            let name = tree.token(id).text;
            tree.expr(id).kind == ExprKind::Call && (names.contains(&name) || is_built_in(&name))
        };
        let calls = functions.iter().flat_map(|function| tree.exprs_of(function)).filter(is_meeting);
        let mut calls: Vec<_> = calls.map(|id| (tree.expr(id).token, id)).collect();
        calls.sort_unstable();
        Self { functions: names, calls }
    }

    pub fn first_in(&self, tokens: &Range<u32>) -> Option<ExprId> {
        let (token, call) = self.calls.get(self.calls.partition_point(|(token, _)| *token < tokens.start))?;
        (*token < tokens.end).then_some(*call)
    }

    pub fn has_any_in(&self, tokens: &Range<u32>) -> bool {
        self.first_in(tokens).is_some()
    }
}
