//! Holds a profile's totals against the `require` lines, and finds the line to blame.

use crate::data::Number;
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::Requirement;
use crate::lang::expr::{Binary, Env, Expr, Value};
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::results::profile::{Budget, Cause, Counter, Counters, LineProfile, Omission, Profile};

const ACTIVE_LANES: &str = "active_lanes";

/// Gives the variant its budgets, and an error for each that it does not meet or that cannot be judged.
pub fn judge(variant: &mut VariantResult, profile: Result<&Profile, &Diagnostic>) {
    let Some(plan) = variant.plan.clone() else { return };
    let (mut budgets, mut errors) = (Vec::new(), Vec::new());
    for requirement in variant.requirements() {
        let judged = validate(requirement, &plan).and_then(|()| {
            let profile = complete(profile).map_err(|error| error.at(&requirement.at))?;
            Ok((evaluate(requirement, &plan.env, &profile.totals)?, profile))
        });
        match judged {
            Ok((budget, profile)) => {
                if !budget.is_met() {
                    errors.push(overspent(&budget, requirement, profile, &plan).about(&variant.name));
                }
                budgets.push(budget);
            }
            Err(error) => errors.push(error),
        }
    }
    variant.budgets = Some(budgets);
    variant.diagnostics.extend(errors);
}

/// Finds the mistakes of a requirement that no profile is needed for.
pub fn validate(requirement: &Requirement, plan: &Plan) -> Result<()> {
    evaluate(requirement, &plan.env, &Counters::default())?;
    if !counters(requirement, plan).is_empty() {
        return Ok(());
    }
    let error = requirement.at.error("this budget names no total of the profile, so no kernel can change it");
    Err(error.hint("name one, such as global_load_sectors; `where` takes a condition on values"))
}

/// What a trace has not seen could be any amount.
fn complete<'a>(profile: Result<&'a Profile, &Diagnostic>) -> Result<&'a Profile> {
    let unjudged = |cause: &str| Diagnostic::device(format!("the budget cannot be judged: {cause}"));
    let profile = profile.map_err(|reason| {
        let mut error = unjudged(reason.detail());
        error.hint.clone_from(&reason.hint);
        error
    })?;
    match profile.omissions.iter().find(|&&omission| omission != Omission::AtomicOrder) {
        Some(omission) => Err(unjudged(&format!("the profile does not see {}", omission.words()))
            .hint("write the kernel without them")),
        None => Ok(profile),
    }
}

/// Those that it names.
pub fn counters(requirement: &Requirement, plan: &Plan) -> Vec<Counter> {
    requirement.sides.iter().flat_map(|side| counters_in(side, &plan.env)).collect()
}

/// `active_lanes` is a mean over the instructions, and stands for those.
fn counters_in<'a>(side: &'a Expr, env: &'a Env) -> impl Iterator<Item = Counter> {
    env.functions.names_in(side).into_iter().filter_map(|name| match name {
        ACTIVE_LANES => Some(Counter::Instructions),
        _ => Counter::ALL.iter().copied().find(|counter| counter.name() == name),
    })
}

/// Totals are floats, so that the ratio of two is not rounded down to fit.
fn evaluate(requirement: &Requirement, env: &Env, totals: &Counters) -> Result<Budget> {
    let counts = totals.iter().map(|(counter, count)| (counter.name(), count as f64));
    let mut env = env.clone();
    for (name, total) in counts.chain([(ACTIVE_LANES, totals.active_lanes())]) {
        env.values.insert(name.to_owned(), Value::Number(Number::Float(total)));
    }
    let (subject, relation, limit) = match (&requirement.sides, requirement.relation) {
        ([left, right], relation) if counters_in(left, &env).next().is_some() => (left, relation, right),
        ([left, right], relation) => (right, mirrored(relation), left),
    };
    Ok(Budget {
        at: requirement.at.clone(),
        subject: subject.text().to_owned(),
        figure: env.number(subject)?.float(),
        relation,
        limit: env.number(limit)?.float(),
    })
}

/// The same comparison with its sides exchanged.
fn mirrored(relation: Binary) -> Binary {
    match relation {
        Binary::Less => Binary::Greater,
        Binary::LessOrEqual => Binary::GreaterOrEqual,
        Binary::Greater => Binary::Less,
        Binary::GreaterOrEqual => Binary::LessOrEqual,
        symmetric => symmetric,
    }
}

fn overspent(budget: &Budget, requirement: &Requirement, profile: &Profile, plan: &Plan) -> Diagnostic {
    let mut error = Diagnostic::kernel(format!("over budget: {budget}"));
    if !profile.sampling.is_exact() {
        error = error.aside("scaled up from a sample");
    }
    let Some(line) = costliest(budget, requirement, profile, &plan.env) else {
        return error.at(plan.kernel_location().as_ref());
    };
    error.message += "; this line costs most";
    let named = counters(requirement, plan);
    let relevant =
        profile.advice.iter().filter(|own| named.iter().any(|&counter| bears_on(own.cause, counter)));
    match relevant.min_by_key(|advice| !advice.at.is_on_line_of(&line.at)) {
        Some(advice) if advice.at.is_on_line_of(&line.at) => {
            error.at(&advice.at).hint(format!("{}; {}", advice.message, advice.hint))
        }
        Some(advice) => {
            error.at(&line.at).hint(format!("line {}: {}; {}", advice.at.line, advice.message, advice.hint))
        }
        None => error.at(&line.at).hint("the profile shows what each line costs"),
    }
}

/// The line without which the figure would come nearest to its limit. That suits sums and ratios alike.
fn costliest<'a>(
    budget: &Budget,
    requirement: &Requirement,
    profile: &'a Profile,
    env: &Env,
) -> Option<&'a LineProfile> {
    let relief = |line: &'a LineProfile| {
        let rest = evaluate(requirement, env, &profile.totals.without(&line.counters)).ok()?;
        // A ratio has no value without the one line that it is about.
        let left = if rest.excess().is_nan() { f64::NEG_INFINITY } else { rest.excess() };
        (left < budget.excess()).then_some((line, left))
    };
    profile.lines.iter().filter_map(relief).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(line, _)| line)
}

/// Whether advice with this cause would mend the counter.
fn bears_on(cause: Cause, counter: Counter) -> bool {
    use Counter::*;
    match cause {
        Cause::StridedAccess | Cause::ScatteredAccess | Cause::PartialSectors => {
            matches!(counter, GlobalLoadSectors | GlobalLoadRepeatedSectors | GlobalStoreSectors)
        }
        Cause::BankConflict => matches!(counter, LocalLoadPasses | LocalStorePasses),
        Cause::IdleLanes | Cause::PartialWarps => matches!(counter, Instructions | DivergentBranches),
        Cause::AtomicCollisions => {
            matches!(counter, GlobalAtomics | GlobalAtomicCollisions | LocalAtomics | LocalAtomicCollisions)
        }
        Cause::DivergentConstant => counter == ConstantPasses,
        Cause::PrivateIndexing => counter == PrivateIndexed,
        Cause::LowOccupancy | Cause::FewGroups => false,
    }
}
