//! The steps of a variant as they are written, with their loops.

use std::sync::Arc;

use crate::diagnostic::Location;
use crate::lang::expr::Expr;

#[derive(Clone, Debug)]
pub enum Step {
    /// The `run` line with this index.
    Run(usize),
    Swap {
        names: [Location; 2],
        at: Location,
    },
    Repeat {
        count: Arc<Expr>,
        counter: Option<String>,
        body: Vec<Step>,
        at: Location,
    },
}

impl Step {
    /// The same step where `earlier` more `run` lines come before it.
    pub(super) fn after(&self, earlier: usize) -> Self {
        match self {
            Self::Run(index) => Self::Run(index + earlier),
            Self::Swap { .. } => self.clone(),
            Self::Repeat { count, counter, body, at } => Self::Repeat {
                count: count.clone(),
                counter: counter.clone(),
                body: body.iter().map(|step| step.after(earlier)).collect(),
                at: at.clone(),
            },
        }
    }

    /// The counters of the loops among these steps, however deep.
    pub fn counters(steps: &[Self]) -> Vec<&str> {
        let mut counters = Vec::new();
        for step in steps {
            if let Self::Repeat { counter, body, .. } = step {
                counters.extend(counter.as_deref());
                counters.extend(Self::counters(body));
            }
        }
        counters
    }
}
