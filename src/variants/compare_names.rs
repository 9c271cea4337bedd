//! Checks that each `compare` line finds its variants, so that a wrong name never drops a comparison.

use std::collections::HashMap;

use super::name::VariantName;
use super::{Spec, Workload};
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::lang::Key;

/// `specs` are all that the run has before `-k`. Gives the warnings.
pub fn check(workloads: &[&Workload], specs: &[Spec]) -> Result<Vec<Diagnostic>> {
    let mut members: HashMap<_, usize> = HashMap::new();
    for spec in specs {
        *members.entry((spec.compare_group(), spec.key.size())).or_default() += 1;
    }
    let has_partner = |spec: &Spec| members[&(spec.compare_group(), spec.key.size())] > 1;

    let mut warnings = Vec::new();
    for workload in workloads {
        for (names, at) in workload.directives.compare_lines().into_iter().zip(places(workload)) {
            let mut found = Vec::new();
            for name in names {
                found.extend(check_name(name, workload, specs)?);
            }
            let is_named = |spec: &&Spec| {
                names.is_empty() || names.iter().any(|name| spec.key.answers_to(name.spelling()))
            };
            if found.is_empty() && !specs.iter().filter(is_named).any(has_partner) {
                let warning = Diagnostic::warning(
                    "this `compare` checks nothing, as it has only one variant of each size",
                );
                found.push(
                    warning.at(at).hint("name a second variant, or run it with --against or a second file"),
                );
            }
            found.retain(|warning| !warnings.contains(warning));
            warnings.extend(found);
        }
    }
    Ok(warnings)
}

/// Where the `compare` lines in force stand.
fn places(workload: &Workload) -> Vec<&Location> {
    let all = workload.directives.sections().flat_map(|section| &section.lines);
    let mut all: Vec<_> = all.filter(|line| line.key == Some(Key::Compare)).map(|line| &line.at).collect();
    // Those of the command line come last, and replace the file's.
    all.split_off(all.len() - workload.directives.compare_lines().len())
}

/// An error if the name can mean no variant, and a warning if it only means none in this run.
fn check_name(at: &Location, workload: &Workload, specs: &[Spec]) -> Result<Option<Diagnostic>> {
    let text = at.spelling();
    let name = VariantName::parse(text);
    let has_origin = name.as_ref().is_some_and(|name| name.origin.is_some());
    let in_reach: Vec<&Spec> = specs
        .iter()
        .filter(|spec| workload.is_lenient || has_origin || spec.workload.input == workload.input)
        .collect();
    let excuse = match &name {
        Some(name) if in_reach.iter().any(|spec| spec.key.has_parts_of(name)) => return Ok(None),
        Some(name) => excuse(name, workload, &in_reach),
        None => None,
    };
    match excuse {
        Some(hint) => {
            let warning =
                at.error(format!("this run has no variant `{text}`, so nothing is compared with it"));
            Ok(Some(warning.with_severity(Severity::Warning).hint(hint)))
        }
        // An old revision cannot be mended.
        None if workload.place.revision.is_some() => Ok(None),
        None => {
            let forms = |spec: &&Spec| {
                let whole = has_origin.then(|| spec.key.to_string());
                [spec.key.template.clone(), spec.key.without_place().to_string()].into_iter().chain(whole)
            };
            let known: Vec<String> = in_reach.iter().flat_map(forms).collect();
            Err(at
                .error(format!("there is no variant `{text}`"))
                .suggest(text, known.iter().map(String::as_str)))
        }
    }
}

/// What would give the name a meaning, if another run could.
fn excuse(name: &VariantName, workload: &Workload, specs: &[&Spec]) -> Option<String> {
    let exists = |name: &VariantName| specs.iter().any(|spec| spec.key.has_parts_of(name));
    if let Some(origin) = &name.origin
        && !specs.iter().any(|spec| spec.key.origin() == name.origin)
    {
        return Some(format!("it needs `{origin}` among several files, or as the revision of --against"));
    }
    if exists(&VariantName { device: None, ..name.clone() }) {
        return Some("it needs --device all, and a device of that number".to_owned());
    }
    if exists(&VariantName { origin: None, device: None, ..name.clone() }) {
        return Some("only another file or revision has such a variant".to_owned());
    }
    let directives = &workload.directives;
    let changes_values = directives.overrides.sections.iter().any(|section| {
        let scope = &section.scope;
        !(scope.definitions.is_empty() && scope.conditions.is_empty() && scope.args.is_empty())
    });
    let is_defined = |param: &str| directives.definitions().any(|definition| definition.name() == param);
    let is_overridden = changes_values
        && name.param_names().all(is_defined)
        && exists(&VariantName { params: None, device: None, ..name.clone() });
    is_overridden
        .then(|| "the overrides may have changed its values; give `compare` among them too".to_owned())
}
