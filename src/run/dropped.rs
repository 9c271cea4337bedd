//! Finds the checks and steps that were stated, and that no variant of the run has taken up.

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::lang::expr::Expr;
use crate::lang::{Expect, Key, Section, Template, Title};
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::variants::Space;

/// `results` are those that have been verified. What only an old revision states is passed over.
pub fn warnings(spaces: &[Space], results: &[&VariantResult]) -> Vec<Diagnostic> {
    let spaces: Vec<&Space> = spaces.iter().filter(|space| space.workload.place.revision.is_none()).collect();
    let mut warnings = Vec::new();
    for of_workload in spaces.chunk_by(|a, b| a.workload.index == b.workload.index) {
        let directives = &of_workload[0].workload.directives;
        let has_new_steps = directives.overrides.sections.iter().any(|section| !section.runs.is_empty());
        let mut found = directives.misplaced();
        for (script, may_be_replaced) in [(&directives.file, has_new_steps), (&directives.overrides, false)] {
            for section in &script.sections {
                if !may_be_replaced {
                    found.extend(unused_steps(section, &spaces));
                }
                found.extend(unused_rules(section, &spaces));
                let expects = section.scope.expects.iter();
                found.extend(expects.filter_map(|expect| unused_expect(expect, section, &spaces, results)));
            }
        }
        // Several devices and files may share their directives.
        for warning in found {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

fn unused_steps(section: &Section, spaces: &[&Space]) -> Option<Diagnostic> {
    let first = section.runs.first()?;
    let mut sites = spaces.iter().flat_map(|space| &space.template.timed);
    if sites.any(|site| site.at.as_ref() == Some(&first.at)) {
        return None;
    }
    let sections = || spaces.iter().flat_map(|space| space.workload.directives.sections());
    let has_variants = sections().any(|section| matches!(section.title, Title::Variant(_)));
    let (reason, hint) = match &section.title {
        Title::Kernel(_) if has_variants => (
            "a variant takes no steps from a `kernel` section",
            "state them after `variant NAME`, or outside any section",
        ),
        Title::Kernel(_) => ("other steps replace them", "give each list of steps a `variant` section"),
        _ if has_variants => (
            "every variant has steps of its own",
            "steps do not add up; repeat them in each variant, or use `setup` for what comes before all",
        ),
        _ => ("other steps replace them", "give each list of steps a `variant` section"),
    };
    Some(
        Diagnostic::warning(format!("the steps of this section never run, as {reason}"))
            .at(&first.at)
            .hint(hint),
    )
}

/// The `tolerance` and the budgets of a kernel that no variant times.
fn unused_rules(section: &Section, spaces: &[&Space]) -> Vec<Diagnostic> {
    let Title::Kernel(kernel) = &section.title else { return Vec::new() };
    let is_timed = |space: &&Space| space.template.timed_kernels().contains(kernel);
    let is_own_section = |space: &&Space| space.template.title == section.title;
    if spaces.iter().any(|space| is_timed(space) || is_own_section(space)) {
        return Vec::new();
    }
    let tolerance = section.lines.iter().rfind(|line| line.key == Some(Key::Tolerance));
    let tolerance = tolerance.map(|line| untimed("this `tolerance` applies to nothing", kernel).at(&line.at));
    let budgets = section.scope.requirements.iter();
    budgets
        .map(|budget| untimed("this budget is never judged", kernel).at(&budget.at))
        .chain(tolerance)
        .collect()
}

fn untimed(what: &str, kernel: &str) -> Diagnostic {
    Diagnostic::warning(format!("{what}, as no variant has `{kernel}` among its timed steps"))
        .hint(format!("move it to a variant's section, or add a `variant` with `run {kernel}`"))
}

fn unused_expect(
    expect: &Arc<Expect>,
    section: &Section,
    spaces: &[&Space],
    results: &[&VariantResult],
) -> Option<Diagnostic> {
    const NOTHING: &str = "this `expect` checks nothing";
    let at = expect.at();
    let templates = spaces.iter().map(|space| &space.template);
    let holders: Vec<&Arc<Template>> = templates
        .filter(|template| template.scope.expects.iter().any(|own| Arc::ptr_eq(own, expect)))
        .collect();
    if holders.is_empty() {
        let Title::Kernel(kernel) = &section.title else { return None };
        return Some(untimed(NOTHING, kernel).at(&at));
    }
    let key = Key::of_expect(&expect.result);
    let makes_check = |plan: &&Plan| plan.checks.iter().any(|check| Key::of_expect(&check.result) == key);
    let mut plans: Vec<&Plan> = Vec::new();
    for holder in &holders {
        let own = results.iter().filter(|result| Arc::ptr_eq(&result.spec.template, holder));
        let own: Vec<&Plan> = own.filter_map(|result| result.plan.as_deref()).collect();
        // One that `-k` has left out, or that could not be planned, may be the one that it is for.
        if own.is_empty() || own.iter().any(makes_check) {
            return None;
        }
        plans.extend(own);
    }
    let buffers =
        || plans.iter().flat_map(|plan| &plan.timed.buffers).map(|buffer| buffer.final_name.as_str());
    let is_missing =
        |name: &&str| !buffers().any(|own| own == *name) && !plans[0].env.values.contains_key(*name);
    let who = match &holders[..] {
        [only] => format!("`{}`", only.name),
        _ => "any variant".to_owned(),
    };
    let warning = match expect.left_side().flat_map(Expr::names).find(is_missing) {
        Some(name) => Diagnostic::warning(format!("{NOTHING}, as no timed step of {who} takes `{name}`"))
            .suggest(name, buffers()),
        None => Diagnostic::warning(format!("{NOTHING}, as no one variant takes all its buffers"))
            .hint("give each buffer an `expect` of its own"),
    };
    Some(warning.at(&at))
}
