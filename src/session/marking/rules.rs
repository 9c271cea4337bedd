//! What an answer may not change, as the task's directives would then ask something else of it.

use std::path::Path;
use std::sync::Arc;

use super::case::{self, Case};
use crate::build::{Build, Param, Program};
use crate::device::protocol::{KernelInfo, ParamInfo, Space};
use crate::diagnostic::{Blame, Diagnostic, Result};
use crate::lang::Key;
use crate::plan::Plan;
use crate::results::{Check, Outcome, VariantResult};
use crate::session::snapshot::Snapshot;
use crate::source::syntax::Tree;
use crate::source::{Code, SourceFile, real_path, spell};
use crate::text::human;

/// As far as the `outcome` of the `answer` has got: a build tells less than a plan, and that less than a run.
pub fn check(case: &Case, answer: &Snapshot, outcome: &Outcome) -> Result<()> {
    includes(&case.task.sources()[0], &answer.sources()[0])?;
    kernels(case, answer, outcome)?;
    if case.given.iter().all(|given| given.plan.is_none()) {
        return expects(case, &outcome.variants);
    }
    for given in &case.given {
        let Some(own) = outcome.variants.iter().find(|own| own.key() == given.key()) else { continue };
        let (Some(given_plan), Some(build)) = (&given.plan, &own.build) else { continue };
        parameter_lists(given_plan, build)?;
        macros(&build.program)?;
        let Some(plan) = &own.plan else { continue };
        let all_kept = || {
            parameter_types(given_plan, plan)?;
            constants(given, given_plan, plan)?;
            sizes(given_plan.planned(), plan.planned())?;
            supplied_kernels(given_plan, plan, own, is_reference(own, &outcome.variants))?;
            inputs(given_plan, own)
        };
        all_kept().map_err(|error| error.at(plan.kernel_location().as_ref()))?;
    }
    Ok(())
}

/// Or it could include the solution, or another answer.
fn includes(task: &Code, answer: &Code) -> Result<()> {
    let (given, folder) = (task.files(), real_path(answer.main.folder()));
    let is_allowed = |header: &&Arc<SourceFile>| {
        let is_own =
            |path: &Path| path.starts_with(&folder) && path.extension().is_some_and(|own| own == "h");
        is_own(&real_path(&header.path)) || given[1..].iter().any(|own| own.bytes == header.bytes)
    };
    match answer.files()[1..].iter().find(|header| !is_allowed(header)) {
        Some(header) => Err(Diagnostic::kernel(format!("the answer includes {}", header.name))
            .hint("it may include only the task's headers, and .h files in its own folder")),
        None => Ok(()),
    }
}

fn kernels(case: &Case, answer: &Snapshot, outcome: &Outcome) -> Result<()> {
    // Code that does not build may hide its kernels, and has errors of its own.
    if !outcome.variants.is_empty() || outcome.diagnostics.iter().all(|own| own.blame != Blame::Input) {
        return Ok(());
    }
    let Some(own) = case::kernels_of(answer, &outcome.devices) else { return Ok(()) };
    let mut wanted = case.given.iter().flat_map(|given| &given.spec.template.kernels);
    match wanted.find(|name| !own.contains(&name.as_str())) {
        Some(name) => Err(Diagnostic::kernel(format!("the answer has no kernel `{name}`"))
            .hint("keep each kernel's name as the task has it")),
        None => Ok(()),
    }
}

/// Where the task has no kernels to hold the answer's against, each `expect` must at least find its buffers.
fn expects(case: &Case, variants: &[Arc<VariantResult>]) -> Result<()> {
    let plans: Option<Vec<&Plan>> = variants.iter().map(|variant| variant.plan.as_deref()).collect();
    let Some(plans) = plans.filter(|plans| !plans.is_empty()) else { return Ok(()) };
    let made: Vec<Key> =
        plans.iter().flat_map(|plan| &plan.checks).map(|own| Key::of_expect(&own.result)).collect();
    let directives = case.task.directives();
    let mut stated = directives.sections().flat_map(|section| &section.scope.expects);
    match stated.find(|expect| !made.contains(&Key::of_expect(&expect.result))) {
        Some(expect) => Err(Diagnostic::kernel(format!("no kernel gives `{}`", expect.result.text()))
            .hint("name the parameters as the task's directives do")),
        None => Ok(()),
    }
}

fn other_parameters(given: &KernelInfo, program: &Program) -> Diagnostic {
    let declaration = |param: &ParamInfo| {
        let space = match param.space {
            Space::Global if param.is_read_only && param.type_name.ends_with('*') => "global const ",
            Space::Global => "global ",
            Space::Constant => "constant ",
            Space::Local => "local ",
            Space::Private => "",
        };
        format!("{space}{} {}", param.type_name, param.name)
    };
    Diagnostic::kernel(format!("`{}` does not have the parameters that the task gives it", given.name))
        .hint(format!("they are: {}", human::join(given.params.iter().map(declaration), ", ")))
        .at(program.kernel_location(&given.name).as_ref())
}

/// Other names or spaces may keep a plan from being made at all.
fn parameter_lists(given: &Plan, Build { program, compiled }: &Build) -> Result<()> {
    let outline =
        |kernel: &KernelInfo| Vec::from_iter(kernel.params.iter().map(|own| (own.name.clone(), own.space)));
    for kernel in given.passes().flat_map(|pass| &pass.stages).map(|stage| &stage.signature.info) {
        if compiled.kernels.iter().any(|own| own.name == kernel.name && outline(own) != outline(kernel)) {
            return Err(other_parameters(kernel, program));
        }
    }
    Ok(())
}

/// With `int` for `float`, random inputs below 1 would all be zero.
fn parameter_types(given: &Plan, own: &Plan) -> Result<()> {
    let [given_stages, stages] = [given, own].map(|plan| plan.passes().flat_map(|pass| &pass.stages));
    for (given, stage) in given_stages.zip(stages) {
        let differs = |(a, b): (&Param, &Param)| a.kind != b.kind;
        if given.signature.params.iter().zip(&stage.signature.params).any(differs) {
            return Err(other_parameters(&given.signature.info, &own.program));
        }
    }
    Ok(())
}

fn macros(program: &Program) -> Result<()> {
    match program.unit.notes.overrides.iter().find(|undone| undone.changes_value) {
        Some(undone) => {
            Err(Diagnostic::kernel(format!("this changes `{}`, which the task sets", undone.name.text))
                .hint("remove the line")
                .at(&program.unit.locate(undone.name)))
        }
        None => Ok(()),
    }
}

/// Directives can read the constants of the source's enums.
fn constants(variant: &VariantResult, given: &Plan, own: &Plan) -> Result<()> {
    let mut names = given.env.enums.union(&own.env.enums);
    let differs = |name: &str| given.env.values.get(name) != own.env.values.get(name);
    match names.find(|name| differs(name) && variant.spec.template.scope.mentions(name)) {
        Some(name) => {
            Err(Diagnostic::kernel(format!("an enum changes `{name}`, which the task's directives use"))
                .hint("keep the task's enums as they are, and give your own constants other names"))
        }
        None => Ok(()),
    }
}

/// What the task leaves out is guessed from the code, and a guessed buffer grows to fit an overrun.
fn sizes(given: &Plan, own: &Plan) -> Result<()> {
    let differs = |what: &str, own: &[usize], given: &[usize]| {
        let [own, given] = [own, given].map(human::extent);
        Diagnostic::kernel(format!("the answer needs a size of {own} for {what}, where the task has {given}"))
            .hint("the task leaves that size to be guessed; its author should state it")
    };
    let [given_launch, launch] = [given, own].map(Plan::first_launch);
    if (&launch.global, &launch.offset) != (&given_launch.global, &given_launch.offset) {
        return Err(differs("its range", &launch.global, &given_launch.global));
    }
    match given.timed.buffers.iter().zip(&own.timed.buffers).find(|(given, own)| given.len() != own.len()) {
        Some((given, own)) => Err(differs(&format!("`{}`", own.name), &own.shape, &given.shape)),
        None => Ok(()),
    }
}

/// Whether its outputs are the wanted values. One that an `expect` judges is still the answer's to write, unless
/// a `compare` holds another kernel against it.
fn is_reference(variant: &VariantResult, all: &[Arc<VariantResult>]) -> bool {
    let kernels = variant.spec.template.timed_kernels();
    let mut others = all.iter().filter(|other| other.spec.template.timed_kernels() != kernels);
    variant.buffers.iter().any(|buffer| buffer.check == Check::Reference)
        && (!variant.has_expect() || others.any(|other| other.spec.compared.is_some()))
}

/// A `setup` makes the inputs, and the baseline of a `compare` the wanted values.
fn supplied_kernels(given: &Plan, own: &Plan, variant: &VariantResult, is_reference: bool) -> Result<()> {
    let supplied = own.kernels().filter(|kernel| is_reference || !variant.spec.runs(kernel));
    let [given_tree, tree] = [given, own].map(|plan| &plan.program.tree);
    let kept = declarations(tree);
    let lacks_declaration = declarations(given_tree).iter().any(|given| !kept.contains(given));
    for kernel in supplied {
        if lacks_declaration || tree.fingerprint(kernel) != given_tree.fingerprint(kernel) {
            let role = if is_reference { "gives the wanted values" } else { "makes the inputs" };
            return Err(Diagnostic::kernel(format!("`{kernel}` {role}, so it must stay as the task has it"))
                .hint("copy it from the task, with the functions that it calls and the task's types and constants")
                .at(own.program.kernel_location(kernel).as_ref()));
        }
    }
    Ok(())
}

/// All that stands outside the functions, cut at each semicolon.
fn declarations(tree: &Tree) -> Vec<String> {
    let pieces = tree.outside(false).flat_map(|tokens| tokens.split(|token| token.is(";")));
    pieces.filter(|piece| !piece.is_empty()).map(|piece| spell(piece.iter().copied())).collect()
}

/// The left side of an `expect` reads buffers as the run has left them.
fn inputs(given: &Plan, variant: &VariantResult) -> Result<()> {
    let mut inputs = given.timed.buffers.iter().filter(|buffer| !buffer.may_change);
    match inputs.find(|input| variant.buffer(&input.final_name).is_some_and(|own| own.is_written)) {
        Some(input) => {
            Err(Diagnostic::kernel(format!("the answer writes to `{}`, which is an input", input.name))
                .hint("keep its parameter `const`, as the task has it"))
        }
        None => Ok(()),
    }
}
