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
    Fill {
        name: Location,
        value: Arc<Expr>,
        at: Location,
    },
    /// From the first to the second.
    Copy {
        names: [Location; 2],
        at: Location,
    },
    Repeat {
        count: Arc<Expr>,
        counter: Option<String>,
        body: Vec<Step>,
        until: Option<Arc<Expr>>,
        at: Location,
    },
}

impl Step {
    /// The same step where `earlier` more `run` lines come before it.
    pub(super) fn after(&self, earlier: usize) -> Self {
        let mut step = self.clone();
        match &mut step {
            Self::Run(index) => *index += earlier,
            Self::Repeat { body, .. } => *body = body.iter().map(|step| step.after(earlier)).collect(),
            Self::Swap { .. } | Self::Fill { .. } | Self::Copy { .. } => {}
        }
        step
    }

    /// These steps and those in their loops, as they are written.
    pub fn all(steps: &[Self]) -> Vec<&Self> {
        let mut all = Vec::new();
        for step in steps {
            all.push(step);
            if let Self::Repeat { body, .. } = step {
                all.extend(Self::all(body));
            }
        }
        all
    }

    /// Those of the loops among these steps, however deep.
    pub fn counters(steps: &[Self]) -> Vec<&str> {
        let of_loops = Self::all(steps).into_iter().filter_map(|step| match step {
            Self::Repeat { counter, .. } => counter.as_deref(),
            _ => None,
        });
        of_loops.collect()
    }

    /// The buffer that a `fill` or a `copy` writes.
    pub fn overwritten(&self) -> Option<&str> {
        match self {
            Self::Fill { name, .. } | Self::Copy { names: [_, name], .. } => Some(name.spelling()),
            _ => None,
        }
    }

    /// `None` for a `run`, whose call has its place.
    pub(super) fn at(&self) -> Option<&Location> {
        match self {
            Self::Run(_) => None,
            Self::Swap { at, .. }
            | Self::Fill { at, .. }
            | Self::Copy { at, .. }
            | Self::Repeat { at, .. } => Some(at),
        }
    }
}
