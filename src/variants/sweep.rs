//! Lists every point of every space.

use std::collections::HashSet;

use super::{Space, Spec, Workload, compare_names};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::limits;
use crate::text::human;

const TUNE_HINT: &str = "search it with `clplay tune`, sweep fewer values, or drop some with `where`";

/// Whether it is the refusal of a space that only a tune can cope with.
pub fn is_too_large(error: &Diagnostic) -> bool {
    error.hint.as_deref() == Some(TUNE_HINT)
}

pub struct Sweep {
    pub specs: Vec<Spec>,
    /// Of `compare` lines that come to nothing.
    pub warnings: Vec<Diagnostic>,
}

impl Sweep {
    /// `all` are the spaces of all workloads, in their order. `only` has the names from `-k`.
    pub fn of(all: &[Space], only: &[String]) -> Result<Self> {
        let (mut workloads, mut specs) = (Vec::new(), Vec::new());
        for spaces in all.chunk_by(|a, b| a.workload.index == b.workload.index) {
            workloads.push(&*spaces[0].workload);
            specs.extend(of_workload(&spaces[0].workload, spaces)?);
        }
        let warnings = compare_names::check(&workloads, &specs)?;
        let specs = select(specs, only)?;
        if specs.len() > limits::VARIANTS {
            let count = human::plural(specs.len(), "variant");
            let message = format!("there are {count}, more than the limit of {}", limits::VARIANTS);
            return Err(Diagnostic::input(message).hint("choose some with -k"));
        }
        Ok(Self { specs, warnings })
    }
}

/// In the order of its source.
fn of_workload(workload: &Workload, spaces: &[Space]) -> Result<Vec<Spec>> {
    let mut specs = Vec::new();
    for space in spaces {
        add_points(space, &mut specs)?;
    }
    let first_condition = workload.directives.sections().find_map(|section| section.scope.conditions.first());
    if let (true, Some(condition)) = (specs.is_empty(), first_condition) {
        let error = condition.at.error("`where` drops every combination");
        return Err(error.hint("loosen it, or sweep other values"));
    }
    Ok(specs)
}

fn add_points(space: &Space, specs: &mut Vec<Spec>) -> Result<()> {
    let too_many = |what: &str, limit: usize| {
        Diagnostic::input(format!("this makes more than the limit of {limit} {what}"))
            .at(space.template.axes.last().map(|axis| &axis.at))
            .hint(TUNE_HINT)
    };
    let Some(count @ ..=limits::COMBINATIONS) = space.combinations() else {
        return Err(too_many("combinations", limits::COMBINATIONS));
    };
    let mut seen = HashSet::new();
    for number in 0..count {
        let Some(spec) = space.point(number)? else { continue };
        if !seen.insert(spec.key.params.clone()) {
            continue;
        }
        if specs.len() == limits::VARIANTS {
            return Err(too_many("variants", limits::VARIANTS));
        }
        specs.push(spec);
    }
    Ok(())
}

/// Keeps what `-k` names: variants, or failing that the variants that run a kernel.
fn select(mut specs: Vec<Spec>, names: &[String]) -> Result<Vec<Spec>> {
    if names.is_empty() {
        return Ok(specs);
    }
    let (variants, kernels): (Vec<_>, Vec<_>) =
        names.iter().partition(|name| specs.iter().any(|spec| spec.key.answers_to(name)));
    if let Some(name) = kernels.iter().find(|name| !specs.iter().any(|spec| spec.runs(name))) {
        return Err(Diagnostic::input(format!("there is no kernel or variant `{name}`"))
            .suggest(name, specs.iter().map(|spec| spec.key.template.as_str())));
    }
    specs.retain(|spec| {
        variants.iter().any(|name| spec.key.answers_to(name)) || kernels.iter().any(|name| spec.runs(name))
    });
    Ok(specs)
}
