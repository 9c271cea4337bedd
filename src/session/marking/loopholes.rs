//! The ways to meet a budget without doing what it asks.

use crate::analysis::profile::budget;
use crate::diagnostic::Diagnostic;
use crate::lang::expr::Binary;
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::results::profile::{Budget, Counter};

/// How many times its limit a figure may be at a drawn size, whose edges and odd rows cost more.
const SLACK: f64 = 2.0;

const LOADS: [&str; 2] = ["atomic_load", "atomic_load_explicit"];
const STORES: [&str; 6] = [
    "atomic_xchg",
    "atom_xchg",
    "atomic_exchange",
    "atomic_exchange_explicit",
    "atomic_store",
    "atomic_store_explicit",
];

/// A budget that is far from met at a drawn size. One whose limit has stayed says nothing of that size.
pub fn far_over<'a>(stated: &VariantResult, drawn: &'a VariantResult) -> Option<&'a Budget> {
    let pairs = stated.budgets.iter().flatten().zip(drawn.budgets.iter().flatten());
    let mut scaled = pairs.filter(|(stated, drawn)| stated.limit != drawn.limit).map(|(_, drawn)| drawn);
    scaled.find(|budget| {
        let is_ceiling = matches!(budget.relation, Binary::Less | Binary::LessOrEqual);
        is_ceiling && budget.limit > 0.0 && budget.figure > SLACK * budget.limit
    })
}

/// The profile counts an atomic as neither a load nor a store. `given` is the task's own plan.
pub fn uncounted_atomic(variant: &VariantResult, given: Option<&Plan>) -> Option<Diagnostic> {
    let plan = variant.plan.as_deref()?;
    let counters = Vec::from_iter(variant.requirements().iter().flat_map(|own| budget::counters(own, plan)));
    if counters.iter().any(|counter| matches!(counter, Counter::GlobalAtomics | Counter::LocalAtomics)) {
        return None;
    }
    let refuse = |what: String, access: &str| {
        Diagnostic::kernel(format!("{what} stands in for a {access}, and the budget would not count it"))
            .hint(format!("use a plain {access}"))
    };
    let limits_loads = counters.iter().any(|counter| counter.is_of_loads());
    let limits_stores = counters.iter().any(|counter| counter.is_of_stores());
    for (is_limited, calls, access) in [(limits_loads, &LOADS[..], "load"), (limits_stores, &STORES, "store")]
    {
        let is_given = |call: &str| given.iter().flat_map(|own| own.code()).flatten().any(|own| own.is(call));
        let mut tokens = plan.code().flatten();
        let found =
            tokens.find(|token| is_limited && calls.iter().any(|call| token.is(call) && !is_given(call)));
        if let Some(call) = found {
            return Some(refuse(format!("`{}`", call.text), access).at(&plan.program.unit.locate(*call)));
        }
    }
    let mut buffers = given?.timed.buffers.iter().zip(&plan.timed.buffers);
    let (_, input) = buffers.find(|(given, own)| limits_loads && !given.may_change && own.usage.atomic)?;
    Some(refuse(format!("an atomic on `{}`", input.name), "load").at(plan.kernel_location().as_ref()))
}
