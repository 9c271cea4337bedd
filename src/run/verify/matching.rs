//! Holds one array against another, by a plan's tolerance and whether the order is free.

use std::sync::Arc;

use crate::data::{self, Array, Misses, Rule, Scalar, Selection, Tolerance, Wanted, order};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Plan;

/// The values that were wanted of an array, and where it misses them.
pub struct Matched {
    pub values: Arc<Array>,
    pub misses: Option<Misses>,
}

impl Matched {
    pub fn into_wanted(self) -> Wanted {
        Wanted { values: self.values, wrong: self.misses.map(|misses| misses.lanes).unwrap_or_default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Tolerant,
    Exact,
}

/// How many numbers each of so many `lanes` may be a sum of: its share of the largest input.
pub fn share_of_inputs(plan: &Plan, lanes: usize) -> usize {
    plan.env.buffers.values().map(|input| input.lanes()).max().unwrap_or(0) / lanes
}

/// For values that may each be a sum of `terms` numbers.
pub fn rule(plan: &Plan, scalar: Scalar, terms: usize, strictness: Strictness) -> Rule {
    match (strictness, plan.tolerance) {
        (Strictness::Exact, _) => Rule::stated(Tolerance::EXACT, scalar),
        (_, Some(stated)) => Rule::stated(stated, scalar),
        // A long sum of halves would be allowed 5%, so that has to be measured instead.
        (_, None) => Rule::default_for(scalar, if scalar == Scalar::Half { 1 } else { terms }),
    }
}

/// The type that a kernel may compute in for results of this one. `half` is most often only stored.
pub fn working_type(plan: &Plan, scalar: Scalar) -> Scalar {
    let is_only_stored = scalar == Scalar::Half && !plan.program.text().contains("cl_khr_fp16");
    if is_only_stored { Scalar::Float } else { scalar }
}

pub fn no_memory(error: std::io::Error) -> Diagnostic {
    Diagnostic::input(format!("there is no memory left for checking the results: {error}"))
        .hint("use smaller buffers")
}

/// `want`, in the order of `got` if that of the buffer is free.
fn in_order(plan: &Plan, buffer: &str, got: &Array, want: &Arc<Array>) -> Result<Arc<Array>> {
    if !plan.is_unordered(buffer) || got.id == want.id {
        return Ok(want.clone());
    }
    let selection = Selection::all_of(got);
    let partners = order::partners(got, want, &selection);
    order::lined_up(want, &selection, got.layout.lanes(), &partners).map(Arc::new).map_err(no_memory)
}

/// The two have equally many lanes.
pub fn against(plan: &Plan, buffer: &str, got: &Array, want: &Arc<Array>) -> Result<Matched> {
    let (values, terms) = (in_order(plan, buffer, got, want)?, share_of_inputs(plan, got.lanes()));
    let misses = data::compare(got, &values, |scalar| {
        rule(plan, scalar, terms, Strictness::Tolerant).near(terms, values.typical_size())
    });
    Ok(Matched { values, misses })
}

pub fn is_within(plan: &Plan, buffer: &str, got: &Array, want: &Arc<Array>, strictness: Strictness) -> bool {
    let terms = share_of_inputs(plan, got.lanes());
    in_order(plan, buffer, got, want)
        .is_ok_and(|want| data::is_within(got, &want, |scalar| rule(plan, scalar, terms, strictness)))
}
