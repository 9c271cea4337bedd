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
    if requirement.sides.iter().any(|side| totals_in(side, &plan.env).next().is_some()) {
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

fn totals_in<'a>(side: &'a Expr, env: &'a Env) -> impl Iterator<Item = &'a str> {
    let is_total = |name: &&str| *name == ACTIVE_LANES || Counter::ALL.iter().any(|own| own.name() == *name);
    env.functions.names_in(side).into_iter().filter(is_total)
}

/// Totals are floats, so that the ratio of two is not rounded down to fit.
fn evaluate(requirement: &Requirement, env: &Env, totals: &Counters) -> Result<Budget> {
    let counts = totals.iter().map(|(counter, count)| (counter.name(), count as f64));
    let mut env = env.clone();
    for (name, total) in counts.chain([(ACTIVE_LANES, totals.active_lanes())]) {
        env.values.insert(name.to_owned(), Value::Number(Number::Float(total)));
    }
    let (subject, relation, limit) = match (&requirement.sides, requirement.relation) {
        ([left, right], relation) if totals_in(left, &env).next().is_some() => (left, relation, right),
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
    let totals: Vec<&str> = requirement.sides.iter().flat_map(|side| totals_in(side, &plan.env)).collect();
    let relevant = profile.advice.iter().filter(|own| totals.iter().any(|total| bears_on(own.cause, total)));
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

/// Whether advice with this cause would mend the total of this name.
fn bears_on(cause: Cause, total: &str) -> bool {
    match cause {
        Cause::StridedAccess | Cause::ScatteredAccess | Cause::PartialSectors => total.ends_with("_sectors"),
        Cause::BankConflict => total.starts_with("local_") && total.ends_with("_passes"),
        Cause::IdleLanes | Cause::PartialWarps => {
            [ACTIVE_LANES, Counter::Instructions.name(), Counter::DivergentBranches.name()].contains(&total)
        }
        Cause::AtomicCollisions => total.contains("_atomic"),
        Cause::DivergentConstant => total == Counter::ConstantPasses.name(),
        Cause::PrivateIndexing => total == Counter::PrivateIndexed.name(),
        Cause::LowOccupancy | Cause::FewGroups => false,
    }
}
