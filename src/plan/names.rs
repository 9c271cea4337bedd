//! Checks that the arguments and buffers that directives name exist, so that a typo never passes in
//! silence.

use crate::device::protocol::KernelInfo;
use crate::diagnostic::{Location, Result};
use crate::lang::expr::Expr;
use crate::lang::{Directives, Passed, Reference, Section, Title};
use crate::variants::Workload;

pub fn check(workload: &Workload, kernels: &[&KernelInfo]) -> Result<()> {
    if workload.is_lenient {
        return Ok(());
    }
    let directives = &workload.directives;
    let (used, buffers) = (used_names(directives), buffer_names(directives, kernels));
    let is_missing =
        |name: &str, valid: &[&str]| !valid.contains(&name) && !workload.code.may_switch_off(name);
    for section in directives.sections() {
        let params = parameters_in_reach(section, kernels);
        for reference in &section.references {
            match (reference, &params) {
                (Reference::Parameter(at), Some(params))
                    if !used.contains(&at.spelling()) && is_missing(at.spelling(), params) =>
                {
                    let error = at.error(format!("no kernel here has a parameter `{}`", at.spelling()));
                    return Err(error.suggest(at.spelling(), params.iter().copied()));
                }
                (Reference::Buffer { name, at }, _) if is_missing(name, &buffers) => {
                    return Err(at.error(format!("there is no buffer `{name}`")).suggest(name, buffers));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn parameters<'a>(kernels: &[&'a KernelInfo]) -> Vec<&'a str> {
    kernels.iter().flat_map(|kernel| &kernel.params).map(|param| param.name.as_str()).collect()
}

/// What an `arg` of this section may name. `None` if the section's kernel is not in this build.
fn parameters_in_reach<'a>(section: &Section, kernels: &[&'a KernelInfo]) -> Option<Vec<&'a str>> {
    match &section.title {
        Title::Kernel(own) if section.calls().next().is_none() => {
            kernels.iter().find(|kernel| kernel.name == *own).map(|kernel| parameters(&[kernel]))
        }
        _ => Some(parameters(kernels)),
    }
}

/// The names that an expression or a `swap` uses. An `arg` for one of them needs no parameter.
fn used_names(directives: &Directives) -> Vec<&str> {
    let mut names = Vec::new();
    for scope in directives.sections().map(|section| &section.scope) {
        names.extend(scope.input_expressions().flat_map(Expr::names));
        names.extend(scope.swaps.iter().flatten().map(Location::spelling));
    }
    names
}

/// The parameters, and the names that an `arg` declares or a step passes.
fn buffer_names<'a>(directives: &'a Directives, kernels: &[&'a KernelInfo]) -> Vec<&'a str> {
    let mut names = parameters(kernels);
    for section in directives.sections() {
        names.extend(section.scope.args.iter().map(|arg| arg.name.spelling()));
        let passed = section.calls().filter_map(|call| call.args.as_deref()).flat_map(Passed::all);
        names.extend(passed.filter_map(|passed| passed.base().name()));
    }
    names
}
