//! Whether two lists of variants plan the same run, and if not, how they differ.
//!
//! Plans are compared whole, by their `Debug` text, less what only tells where a value came from. So a
//! field that is added to a plan counts at once. A `Debug` that is written by hand must leave out nothing
//! that changes a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::host::Cancel;
use crate::plan::Plan;
use crate::results::VariantResult;
use crate::text::human;

/// The first difference, as in "`k` would get other steps".
pub fn difference(old: &[Arc<VariantResult>], new: &[Arc<VariantResult>]) -> Option<String> {
    difference_in_plans(old, new).or_else(|| {
        let (old, _) = old.iter().zip(new).find(|(old, new)| old.spec.compared != new.spec.compared)?;
        Some(format!("`{}` would be compared with other variants", old.name))
    })
}

/// The same, whatever they are compared with.
pub fn difference_in_plans(old: &[Arc<VariantResult>], new: &[Arc<VariantResult>]) -> Option<String> {
    if !old.iter().map(|variant| variant.key()).eq(new.iter().map(|variant| variant.key())) {
        let names = |variants: &[Arc<VariantResult>]| {
            let first =
                human::join(variants.iter().take(4).map(|variant| format!("`{}`", variant.name)), ", ");
            if variants.len() > 4 { format!("{first} and {} more", variants.len() - 4) } else { first }
        };
        return Some(format!("the variants would be {} instead of {}", names(new), names(old)));
    }
    old.iter().zip(new).find_map(|(old, new)| Some(format!("`{}` would {}", old.name, of_variant(old, new)?)))
}

fn of_variant(old: &VariantResult, new: &VariantResult) -> Option<String> {
    match (&old.plan, &new.plan) {
        (Some(old), Some(new)) => {
            let [old, new] = [old.planned(), new.planned()];
            let mut aspects = aspects(old, old).into_iter().zip(aspects(new, old));
            aspects.find(|(old, new)| old != new).map(|((name, _), _)| format!("get other {name}"))
        }
        (None, None) if old.status == new.status => None,
        (None, _) => Some(format!("no longer end as `{}`", old.status.word())),
        (Some(_), None) => Some(match new.problem() {
            Some(problem) => format!("not run: {}", problem.detail()),
            None => "not run".into(),
        }),
    }
}

/// The last one holds all of the plan but its build. Those before it are there to name a difference.
fn aspects(plan: &Plan, old: &Plan) -> [(&'static str, String); 8] {
    let plan = without_origins(plan, old);
    let launches = || plan.passes().flat_map(|pass| &pass.stages).map(|stage| stage.first_launch.as_ref());
    let kernels: Vec<_> = launches().map(|launch| launch.map(|launch| &launch.kernel)).collect();
    let counts: Vec<_> = plan.passes().map(|pass| pass.launch_count()).collect();
    let sizes: Vec<_> =
        launches().flatten().map(|launch| (&launch.global, &launch.local, &launch.offset)).collect();
    let arguments: Vec<_> = launches().flatten().map(|launch| &launch.arguments).collect();
    let buffers: Vec<_> = plan.passes().map(|pass| &pass.buffers).collect();
    [
        ("macros", format!("{:?}", macros(&plan))),
        ("build options", format!("{:?}", options(&plan))),
        ("steps", format!("{kernels:?} {counts:?}")),
        ("sizes", format!("{sizes:?}")),
        ("arguments", format!("{arguments:?} {buffers:?}")),
        ("checks", format!("{:?} {:?}", plan.checks, plan.tolerance)),
        ("values", format!("{:?}", plan.env.values)),
        ("settings", format!("{plan:?}")),
    ]
}

/// The plan without a trace of what was guessed, overridden or stated where.
fn without_origins(plan: &Plan, old: &Plan) -> Plan {
    let mut plan = Plan {
        // It holds the program's id, which the order of the options and `__LINE__` change.
        identity: Default::default(),
        // A guessed initializer has another tree than a parsed one. The buffers hold what they gave.
        inputs: Vec::new(),
        guesses: Vec::new(),
        is_range_guessed: false,
        warnings: Vec::new(),
        knobs: Vec::new(),
        range_knobs: Default::default(),
        ..plan.clone()
    };
    for buffer in plan.setup.iter_mut().chain([&mut plan.timed]).flat_map(|pass| &mut pass.buffers) {
        (buffer.is_length_guessed, buffer.is_unstated, buffer.at) = (false, false, None);
    }
    // A launched plan holds what its setup has made of these. What they started as stays in that pass.
    for own in plan.setup.iter().flat_map(|setup| &setup.buffers) {
        plan.env.buffers.remove(&own.name);
        let timed = plan.timed.buffers.iter_mut().filter(|timed| timed.name == own.name);
        timed.for_each(|timed| timed.contents = None);
    }
    plan.checks.sort_by_cached_key(|check| format!("{check:?}"));
    // A name that the old plan did without is one that nothing reads.
    plan.env.values.retain(|name, _| old.env.values.contains_key(name));
    // Their ids are random, and the launches hold their bytes.
    plan.env.arguments.clear();
    plan.env.cancel = Cancel::default();
    plan
}

fn macros(plan: &Plan) -> BTreeMap<&str, &str> {
    let stated = plan.program.flags.defines.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    stated
        .chain(plan.program.guessed_macros().iter().map(|guess| (guess.name, guess.value.as_str())))
        .collect()
}

/// By what they set, since only the order of those that set the same thing matters.
fn options(plan: &Plan) -> BTreeMap<String, Vec<String>> {
    let standard = plan.program.guessed_standard.map(|standard| format!("-cl-std={standard}"));
    let mut words = plan.program.flags.options.iter().cloned().chain(standard);
    let mut options = BTreeMap::<String, Vec<String>>::new();
    while let Some(mut option) = words.next() {
        if matches!(option.as_str(), "-D" | "-I") {
            option.extend(words.next());
        }
        let is_ranked = option.starts_with("-I") || option.starts_with("-O");
        let end = if is_ranked { 2 } else { option.find('=').unwrap_or(option.len()) };
        options.entry(option[..end].to_owned()).or_default().push(option);
    }
    options
}
