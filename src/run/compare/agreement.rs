//! Decides, buffer by buffer, whether a variant gets the same answer as its baseline.

use std::sync::Arc;

use super::pairs::{self, Pair};
use super::referee::Referee;
use crate::data::{Array, Mismatch, Wanted};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::lang::Expect;
use crate::lang::expr::Kind;
use crate::plan::Plan;
use crate::results::{BufferResult, Check, Status, VariantResult};
use crate::run::verify::wording::{IN_A_LATER_LAUNCH, describe_mismatch};
use crate::run::verify::{matching, weak};
use crate::text::human;

/// Why two variants are held against each other.
#[derive(Clone, Copy, Default)]
pub struct Obligation {
    /// They are under one `compare` or in two files, so that not agreeing is a failure.
    pub must_agree: bool,
    /// They are one variant in two revisions or files, or on two devices.
    pub is_counterpart: bool,
    /// A search would find just the point that leaves work out. So any output that differs costs it its
    /// verdict, unless the same `expect` has judged the whole of it in both.
    pub is_tuned: bool,
}

/// One buffer that was held against the baseline's.
struct Held {
    name: String,
    /// That of the launch that differs, or else of the first.
    result: Arc<Array>,
    wanted: Wanted,
    wrong: Option<(Mismatch, Diagnostic)>,
}

/// Notes down in `own`, which has passed its `expect` lines, how it stands. Returns the buffers of
/// the baseline that have served to check it.
pub fn judge(
    own: &mut VariantResult,
    baseline: &VariantResult,
    obligation: Obligation,
    referee: &mut Referee,
) -> Vec<String> {
    let Some(plan) = own.plan.clone() else { return Vec::new() };
    // Unless a `compare` asks for more, a variant that meets its `expect` is right.
    let is_bound = !own.has_expect() || own.spec.compared.is_some() || obligation.is_tuned;
    let has_other_expects = baseline.plan.as_ref().is_none_or(|theirs| !expects(&plan).eq(expects(theirs)));
    let (mut held, mut reasons, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    for pair @ (buffer, theirs) in pairs::outputs(own, baseline) {
        let is_expected = buffer.check == Check::Expect;
        let is_partial = is_partly_expected(&plan, &buffer.name);
        let is_exacting =
            obligation.is_tuned && (is_partial || has_other_expects && theirs.check == Check::Expect);
        let is_settled = is_expected && !is_exacting;
        if is_settled && theirs.check == Check::Expect && !(is_partial && own.spec.compared.is_some()) {
            continue;
        }
        match hold(pair, &plan, baseline, referee) {
            Ok(Held { wrong: Some(_), .. }) if is_settled || !(is_bound || is_forgotten(pair)) => {
                doubts.push(doubt(own, baseline, pair));
            }
            Ok(found) => held.push(found),
            Err(reason) if is_bound && !is_expected => reasons.push(reason),
            Err(_) => {}
        }
    }
    reasons.extend(held.iter().filter_map(|held| held.wrong.as_ref()).map(|(_, reason)| reason.clone()));
    if !own.has_expect() && held.is_empty() && reasons.is_empty() {
        reasons.extend(nothing_in_common(own, baseline));
    }
    if obligation.is_tuned && own.has_expect() && !obligation.must_agree {
        reasons.extend(other_problem(own, baseline, has_other_expects));
    }
    let mut reasons: Vec<Diagnostic> = reasons.into_iter().map(|reason| reason.about(&own.name)).collect();
    let has_failed = obligation.must_agree && is_bound && !reasons.is_empty();
    if own.has_expect() && obligation.is_counterpart && reasons.is_empty() {
        reasons.extend(unequal_work(own, baseline));
    }

    let served = held.iter().filter(|held| held.wrong.is_none()).map(|held| held.name.clone()).collect();
    record(own, held, has_failed);
    own.is_comparable = reasons.is_empty();
    if own.is_comparable {
        doubts.extend(mark_weak_checks(own, &plan, obligation));
    }
    for mut reason in reasons {
        if !has_failed {
            reason.severity = Severity::Warning;
            reason
                .hint
                .get_or_insert_with(|| "it gets no speed verdict; `compare` makes this a failure".into());
        }
        doubts.push(reason);
    }
    own.diagnostics.extend(doubts.into_iter().map(|doubt| doubt.at(plan.kernel_location().as_ref())));
    served
}

fn expects(plan: &Plan) -> impl Iterator<Item = [&str; 2]> {
    plan.checks.iter().map(|check| [check.result.text(), check.wanted.text()])
}

/// Whether both are meant to write it, and only one does.
fn is_forgotten((own, theirs): Pair) -> bool {
    own.is_target && theirs.is_target && own.is_written != theirs.is_written
}

/// Every launch must agree. The error says why the two cannot be compared at all.
fn hold((own, theirs): Pair, plan: &Plan, baseline: &VariantResult, referee: &mut Referee) -> Result<Held> {
    let (name, other) = (&own.name, &baseline.name);
    if own.lanes() != theirs.lanes() {
        let [has, wanted] = [own, theirs].map(|buffer| human::count(buffer.lanes()));
        let error = Diagnostic::kernel(format!("{name} has {has} values, but {wanted} in {other}"));
        return Err(error.hint("give both the same length, or mark it with `scratch`"));
    }
    let (Some(first), Some(want)) = (&own.after, &theirs.after) else {
        let error =
            Diagnostic::kernel(format!("{name} of {other} was let go to save memory, and is not compared"));
        return Err(error.hint("choose fewer variants with -k"));
    };
    let mut of_launch = |result: &Arc<Array>| -> Result<Held> {
        let matched = referee.hold(name, (plan, result), (baseline.plan.as_deref(), want))?;
        let mismatch = matched.misses.as_ref().map(|misses| misses.mismatch);
        let wanted = matched.into_wanted();
        let wrong = mismatch.map(|how| (how, describe_mismatch(plan, name, result, &wanted, &how, other)));
        Ok(Held { name: name.clone(), result: result.clone(), wanted, wrong })
    };
    let held = of_launch(first)?;
    if held.wrong.is_none() {
        for result in &own.other_launches {
            let mut later = of_launch(result)?;
            if let Some((_, reason)) = &mut later.wrong {
                reason.message += IN_A_LATER_LAUNCH;
                return Ok(later);
            }
        }
    }
    Ok(held)
}

fn record(own: &mut VariantResult, held: Vec<Held>, has_failed: bool) {
    for Held { name, result, wanted, wrong } in held {
        let is_unjudged =
            |buffer: &&mut BufferResult| buffer.name == name && buffer.check == Check::Unchecked;
        let Some(buffer) = own.buffers.iter_mut().find(is_unjudged) else { continue };
        (buffer.after, buffer.wanted) = (Some(result), Some(Arc::new(wanted)));
        // A difference that nobody asked about may be meant, and is no check.
        if wrong.is_none() || has_failed {
            buffer.check = Check::Baseline;
        }
        if let Some((mismatch, _)) = wrong {
            own.mismatch.get_or_insert((name, mismatch));
        }
    }
    if has_failed {
        own.status = Status::Mismatch;
    }
}

/// Returns a warning for each, if the comparison was asked for.
fn mark_weak_checks(own: &mut VariantResult, plan: &Plan, obligation: Obligation) -> Vec<Diagnostic> {
    let compared = own.buffers.iter().filter(|buffer| buffer.check == Check::Baseline);
    let found = compared.filter_map(|buffer| {
        let want = &buffer.wanted.as_ref()?.values;
        weak::find(plan, buffer, false, |got, strictness| {
            matching::is_within(plan, &buffer.name, got, want, strictness)
        })
    });
    let checked =
        own.buffers.iter().filter(|buffer| buffer.check != Check::Unchecked && !buffer.is_check_weak);
    let weaknesses = weak::worth_telling(found.collect(), checked.count());
    weak::mark(&weaknesses, &mut own.buffers);
    if obligation.must_agree { weaknesses.iter().map(weak::Weakness::warning).collect() } else { Vec::new() }
}

/// Whether its `expect` lines are all of a slice, a field or one element.
fn is_partly_expected(plan: &Plan, buffer: &str) -> bool {
    let is_part = |check: &Arc<Expect>| match (&check.result.kind, check.result.path()) {
        (Kind::Index(base, _), _) => (base.name() == Some(buffer)).then_some(true),
        (_, Some(path)) if path[0] == buffer => Some(check.slice.is_some() || path.len() > 1),
        _ => None,
    };
    let parts: Vec<bool> = plan.checks.iter().filter_map(is_part).collect();
    parts.contains(&true) && !parts.contains(&false)
}

/// For a variant that meets its `expect`, but has a buffer that differs from the baseline's.
fn doubt(own: &VariantResult, baseline: &VariantResult, (buffer, theirs): Pair) -> Diagnostic {
    let (name, other, checks, buffer) =
        (&own.name, &baseline.name, [buffer.check, theirs.check], &buffer.name);
    let differs = format!("{name} meets its `expect`, but gives another {buffer} than {other}");
    match checks {
        [Check::Expect, Check::Expect] => Diagnostic::warning(differs).hint(format!(
            "an `expect` of a part of {buffer} leaves the rest unchecked, even under `compare`"
        )),
        [Check::Expect, _] => Diagnostic::warning(format!(
            "{name} meets its `expect`, but its baseline {other} has none and gives another {buffer}"
        ))
        .hint(format!("give {other} an `expect` too")),
        _ => Diagnostic::warning(differs)
            .hint(format!("check {buffer} with `expect` or `compare`, or state `scratch {buffer}`")),
    }
}

/// Counterparts that are both right may still have been given different problems.
fn unequal_work(own: &VariantResult, baseline: &VariantResult) -> Option<Diagnostic> {
    (!pairs::is_same_problem(own, baseline)).then(|| {
        let (own, baseline) = (&own.name, &baseline.name);
        Diagnostic::warning(format!(
            "{own} has no verdict: its buffers are not the size of those of {baseline}"
        ))
        .hint("give both the same sizes, for example with -e")
    })
}

/// Two that each meet their `expect` may still do different jobs.
fn other_problem(
    own: &VariantResult,
    baseline: &VariantResult,
    has_other_expects: bool,
) -> Option<Diagnostic> {
    if pairs::are_related(own, baseline) || (!has_other_expects && pairs::is_same_problem(own, baseline)) {
        return None;
    }
    let message = format!("it solves another problem than {}, as their outputs are not alike", baseline.name);
    Some(Diagnostic::kernel(message).hint("state sizes with `scale`, which a tune holds fixed"))
}

/// `None` for two that only print, and print the same.
fn nothing_in_common(own: &VariantResult, baseline: &VariantResult) -> Option<Diagnostic> {
    let only_prints = |result: &VariantResult| !result.buffers.iter().any(BufferResult::is_output);
    if only_prints(own) && only_prints(baseline) && own.printf == baseline.printf {
        return None;
    }
    let message =
        format!("it writes no buffer of the same name as {} does, so they cannot be compared", baseline.name);
    Some(Diagnostic::kernel(message).hint("name their outputs alike, or give each an `expect`"))
}
