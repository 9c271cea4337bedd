//! Judges a variant's results by its `expect` lines.

use std::sync::Arc;

use super::describe_mismatch;
use crate::data::{self, Array, Block, Mismatch, Number, Rule, Scalar, Totals};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::self_timing;
use crate::lang::Expect;
use crate::lang::expr::{Env, Formula};
use crate::lang::init::{Context, Recipe, Store};
use crate::plan::Plan;
use crate::results::BufferResult;
use crate::text::human;

/// Whether any input has both signs, so that its sums may cancel.
fn has_signed_inputs(plan: &Plan) -> bool {
    let is_signed = |array: &Arc<Array>| Rule::sample(array, &[0]).iter().any(|&value| value < 0.0);
    plan.env.buffers.values().any(is_signed)
}

/// The rule for an output of `lanes` values like `sample`. Each is taken for a sum of `terms`
/// numbers, or of its share of the largest input if that is more.
pub fn default_rule(plan: &Plan, scalar: Scalar, sample: &[f64], lanes: usize, terms: usize) -> Rule {
    let share = plan.env.buffers.values().map(|input| input.lanes()).max().unwrap_or(0) / lanes;
    plan.tolerance.map_or_else(
        || Rule::fitted(scalar, sample, terms.max(share).max(1) as f64, has_signed_inputs(plan)),
        |stated| Rule::stated(stated, scalar),
    )
}

/// What the `expect` lines say of a variant's results.
#[derive(Default)]
pub struct Judgement {
    /// The buffers that they have checked.
    pub expected: Vec<String>,
    /// The first buffer that is wrong, and how.
    pub mismatch: Option<(String, Mismatch)>,
    /// One for each failed check.
    pub errors: Vec<Diagnostic>,
}

/// `Err` means that a check itself is wrong.
pub fn judge(plan: &Plan, buffers: &[BufferResult]) -> Result<Judgement> {
    let results = buffers.iter().filter_map(|buffer| Some((buffer.name.clone(), buffer.after.clone()?)));
    let after = Env { buffers: results.collect(), outputs: Vec::new(), ..plan.env.clone() };
    let mut judgement = Judgement::default();
    for check in &plan.checks {
        let read = check.result.names().filter(|name| after.buffers.contains_key(*name));
        judgement.expected.extend(read.map(str::to_owned));
        let Some((got, path)) =
            check.result.path().and_then(|path| Some((after.buffers.get(path[0])?, path)))
        else {
            judgement.errors.extend(whole(plan, check, &after)?);
            continue;
        };
        if let Some(mismatch) = elementwise(plan, check, &path, got)? {
            let error = describe_mismatch(path[0], got, &mismatch, "`expect`");
            judgement.errors.push(error.at(&check.result.at.through(&check.wanted.at)));
            judgement.mismatch.get_or_insert((path[0].to_owned(), mismatch));
        }
    }
    Ok(judgement)
}

fn elementwise(plan: &Plan, check: &Expect, path: &[&str], got: &Array) -> Result<Option<Mismatch>> {
    let context =
        Context { env: &plan.env, seed: plan.seed, folder: &plan.data_folder, store: &Store::default() };
    let _span = self_timing::span("expect");
    let mut mismatch = None;
    for part in Recipe::new(&check.wanted, path, &got.ty, &got.shape, context)?.parts {
        // Wrong values of a wrong size cannot loosen the rule enough to pass: they would be most of
        // the sample, and each is as far from its wanted value as it is large.
        let rule =
            default_rule(plan, part.scalar, &Rule::sample(got, &part.lanes), got.lanes(), part.terms());
        mismatch = Mismatch::merge(
            mismatch,
            data::compare_with(got, &part.lanes, &rule, &|_| false, false, |first, count| {
                part.block(first, count)
            })?,
        );
    }
    Ok(mismatch)
}

/// A check of one number, such as `sum(partial) = sum(in)`.
fn whole(plan: &Plan, check: &Expect, after: &Env) -> Result<Option<Diagnostic>> {
    let at = check.result.at.through(&check.wanted.at);
    let read: Vec<(&str, &Arc<Array>)> =
        check.result.names().filter_map(|name| Some((name, after.buffers.get(name)?))).collect();
    let is_reduced = |buffer: &str| {
        check.result.descendants().iter().any(|part| {
            ["sum", "min", "max", "mean"].iter().any(|function| {
                part.call_of(function).is_some_and(|args| args.len() == 1 && args[0].name() == Some(buffer))
            })
        })
    };
    if let Some((buffer, array, lane)) = read
        .iter()
        .filter(|(buffer, _)| is_reduced(buffer))
        .find_map(|(buffer, array)| Some((buffer, array, array.unwritten.iter().next()?)))
    {
        let message = format!(
            "`{}` takes in {} of {buffer} that were never written, first {}",
            check.result.text(),
            human::plural(array.unwritten.len(), "value"),
            array.label(buffer, lane)
        );
        return Ok(Some(
            Diagnostic::kernel(message)
                .at(&at)
                .hint(format!("make {buffer} as long as what the kernel writes, or start it `= zeros`")),
        ));
    }
    let wanted = Formula::bind(&check.wanted, &plan.env, None)?;
    let (got, want) = (after.number(&check.result)?, wanted.block(0, 1).map(|block: Block| block.get(0))?);
    let scalar = read
        .iter()
        .map(|(_, array)| array.layout.scalar(0))
        .find(|scalar| scalar.is_float())
        .unwrap_or(Scalar::Double);
    let parts = check
        .result
        .call_of("sum")
        .filter(|args| args.len() == 1 && plan.tolerance.is_none())
        .and(read.first())
        .and_then(|(_, array)| Some((array.lanes(), Totals::of(array)?.squares)));
    let rule = match parts {
        Some((count, squares)) if squares.is_finite() => {
            Rule::for_total(scalar, count as f64, wanted.terms() as f64, squares, has_signed_inputs(plan))
        }
        _ => default_rule(plan, scalar, &[want.float()], usize::MAX, wanted.terms()),
    };
    let is_right = if let (Number::Int(got), Number::Int(want)) = (got, want) {
        got == want
    } else {
        rule.accepts(got.float(), want.float())
    };
    let off = human::figure((got.float() - want.float()).abs());
    let error = Diagnostic::kernel(format!(
        "`{}` is {got}, but `{}` is {want}: they differ by {off}",
        check.result.text(),
        check.wanted.text()
    ))
    .at(&at);
    Ok((!is_right).then(|| {
        if got.is_float() {
            error.hint(format!("the tolerance is {rule}; state another with `tolerance`"))
        } else {
            error
        }
    }))
}
