//! An `expect` of one number, such as `sum(partial) = sum(in)`.

use super::matching::{self, Strictness};
use super::wording;
use crate::data::{Array, Number, Rule, Scalar, Tolerance, Totals};
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::Expect;
use crate::lang::expr::{Env, Formula};
use crate::plan::Plan;
use crate::text::human;

/// The right side, worked out.
pub struct Total {
    want: Number,
    /// The type of the results that the left side reads.
    scalar: Scalar,
    terms: usize,
    rounding: f64,
    /// Without any, only the results tell how large the terms of the sum were.
    reads_inputs: bool,
}

/// The results that the left side reads.
fn read<'a>(check: &'a Expect, results: &'a Env) -> impl Iterator<Item = (&'a str, &'a Array)> {
    let names = results.functions.names_in(&check.result).into_iter();
    names.filter_map(|name| Some((name, &**results.buffers.get(name)?)))
}

impl Total {
    pub fn new(plan: &Plan, check: &Expect, results: &Env) -> Result<Self> {
        let wanted = Formula::bind(&check.wanted, &plan.env, None)?;
        let floats = read(check, results).filter_map(|(_, array)| array.layout.coarsest_float());
        let scalar = floats.min_by_key(|scalar| scalar.size()).unwrap_or(Scalar::Double);
        let mut names = plan.env.functions.names_in(&check.wanted).into_iter();
        Ok(Self {
            want: wanted.block(0, 1)?.get(0),
            scalar,
            terms: wanted.terms(),
            rounding: wanted.rounding(0, 1, matching::working_type(plan, scalar))?[0],
            reads_inputs: names.any(|name| plan.env.buffers.contains_key(name)),
        })
    }

    /// `None` if it passes.
    pub fn failure(
        &self,
        plan: &Plan,
        check: &Expect,
        results: &Env,
        strictness: Strictness,
    ) -> Result<Option<Diagnostic>> {
        if let Some(error) = takes_in_unwritten(check, results) {
            return Ok(Some(error.at(&check.at())));
        }
        let (got, want) = (results.number(&check.result)?, self.want);
        let mut rule = matching::rule(plan, self.scalar, self.terms, strictness);
        let typical = read(check, results).map(|(_, array)| array.typical_size()).fold(0.0, f64::max);
        if rule.is_default {
            // A sum may cancel by chance. A few huge terms that do are more likely exact, as with times.
            let most = if self.terms > 1 { f64::INFINITY } else { rule.most_on_trust(want.float().abs()) };
            let own = (rule.rel * want.float().abs()).max(self.rounding.min(most));
            let abs = summed_buffer(check, results).map_or(own, |parts| self.bound_of_sum(plan, parts, own));
            rule = Rule::stated(
                Tolerance { ulp: Some(1.0), rel: None, abs: Some(abs.max(rule.abs)) },
                self.scalar,
            );
        }
        let is_right = match (got, want) {
            (Number::Int(got), Number::Int(want)) => got == want,
            _ => rule.accepts(got.float(), want.float(), 0.0),
        };
        if is_right {
            return Ok(None);
        }
        let off = (got.float() - want.float()).abs();
        let (left, right) = (check.result.text(), check.wanted.text());
        let message =
            format!("`{left}` is {got}, but `{right}` is {want}: they differ by {}", human::figure(off));
        let error = Diagnostic::kernel(message).at(&check.at());
        let terms = self.terms.max(matching::share_of_inputs(plan, 1));
        let is_near =
            got.is_float() && rule.near(terms, typical).is_near(got.float(), want.float(), self.rounding);
        Ok(Some(if is_near {
            error.hint(wording::rounding_hint(&format!("{} abs", wording::above(off))))
        } else {
            error
        }))
    }

    /// The errors of partial sums are independent, so the bound can be far tighter than the right side's
    /// `own`, and a term lost from a million still shows. Large parts do not make it looser than that,
    /// unless the right side is a bare number.
    fn bound_of_sum(&self, plan: &Plan, parts: &Array, own: f64) -> f64 {
        let Some(totals) = Totals::of(parts).filter(|totals| totals.terms.squares.is_finite()) else {
            return own;
        };
        let (want, count) = (self.want.float().abs(), parts.lanes());
        let has_signs = || plan.env.buffers.values().any(|input| input.sample().any(|value| value < 0.0));
        // A few parts may all have cancelled by chance.
        let cancellation = if count < 8 && has_signs() { 30.0 } else { 1.0 };
        let of_parts = Rule::default_for(self.scalar, self.terms / count).rel * totals.terms.squares.sqrt();
        // Equal parts round alike, so a little of the error grows with the total after all.
        let bound = (cancellation * of_parts).max(2.0 * self.scalar.roundoff() * want);
        if self.reads_inputs && totals.terms.magnitude <= self.rounding {
            // Every part has cancelled, so none tells the size of its terms.
            own
        } else if self.reads_inputs {
            bound.min(own)
        } else if want == 0.0 {
            bound
        } else {
            bound.min(own.max(0.01 * want))
        }
    }
}

/// The buffer, if the left side is just its sum.
fn summed_buffer<'a>(check: &Expect, results: &'a Env) -> Option<&'a Array> {
    let [buffer] = check.result.call_of("sum")? else { return None };
    results.buffers.get(buffer.name()?).map(|array| &**array)
}

fn takes_in_unwritten(check: &Expect, results: &Env) -> Option<Diagnostic> {
    let parts = results.functions.parts_of(&check.result);
    let is_reduced = |buffer: &str| {
        let mut calls =
            parts.iter().flat_map(|part| ["sum", "min", "max", "mean"].map(|name| part.call_of(name)));
        // A name that is no buffer is a function's parameter, which may stand for any.
        let may_be_it = |name: &str| name == buffer || !results.buffers.contains_key(name);
        calls.any(|args| matches!(args, Some([only]) if only.name().is_some_and(may_be_it)))
    };
    let (buffer, array) =
        read(check, results).find(|(buffer, array)| !array.unwritten.is_empty() && is_reduced(buffer))?;
    let message = format!(
        "`{}` takes in {} of {buffer} that were never written, first {}",
        check.result.text(),
        human::plural(array.unwritten.len(), "value"),
        array.label(buffer, array.unwritten.iter().next()?)
    );
    let hint = format!("make {buffer} as long as what the kernel writes, or start it `= zeros`");
    Some(Diagnostic::kernel(message).hint(hint))
}
