//! Lists the buffers that a variant's steps are given, each once.

use super::binding::Binding;
use super::buffers::{self, Demand, Draft, is_memory};
use super::context::{Notes, PlanContext};
use super::model::Buffer;
use crate::build::{Param, ParamKind};
use crate::device::protocol::Space;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::expr::Expr;
use crate::lang::{Scope, Step, Template};
use crate::source::usage::ParamUse;
use crate::text::human;

/// How the buffer of this name is used: first by this variant's steps, then by the other kernels.
fn shared_usage(name: &str, planned_name: &str, bindings: &[Binding], context: &PlanContext) -> ParamUse {
    let own = bindings.iter().flat_map(|binding| {
        let params = binding.params().filter(|(param, passed)| {
            matches!(binding.buffer_name(param, *passed), Ok(Some(given)) if binding.planned_name(given) == planned_name)
        });
        params.map(|(param, _)| (binding.usage.param(&param.info.name), param.info.is_read_only))
    });
    let own: Vec<ParamUse> = own
        .map(|(used, is_read_only)| ParamUse {
            read: used.read || is_read_only,
            recast: used.recast && !is_read_only,
            ..used
        })
        .collect();
    let others = context
        .signatures
        .iter()
        .filter(|(info, _)| info.params.iter().any(|param| param.name == name))
        .map(|(info, _)| context.program.usage(&info.name).param(name));
    let (own_use, all) = (
        own.iter().copied().fold(ParamUse::default(), ParamUse::merge),
        others.chain(own.iter().copied()).fold(ParamUse::default(), ParamUse::merge),
    );
    let is_swapped = context.spec.workload.directives.swaps(name);
    // What the first step only writes is an output, whatever later steps do with it.
    ParamUse {
        read: own[0].read,
        written: if own[0].read { own_use.written || is_swapped } else { own[0].written },
        recast: own_use.recast,
        pixel_kind: own_use.pixel_kind,
        ..all
    }
}

/// The usage of a buffer that the launch site at this `position` is the first to take.
fn with_transfers(usage: ParamUse, name: &str, position: usize, template: &Template) -> ParamUse {
    let steps = Step::all(&template.steps);
    let taken = steps
        .iter()
        .position(|step| matches!(step, Step::Run(own) if template.setup.len() + own == position));
    match steps.iter().position(|step| step.overwritten() == Some(name)) {
        Some(overwritten) if Some(overwritten) < taken => ParamUse { read: false, written: true, ..usage },
        _ => usage,
    }
}

pub fn declare(
    bindings: &[Binding],
    scope: &Scope,
    context: &PlanContext,
    notes: &mut Notes,
) -> Result<Vec<Draft>> {
    let mut drafts: Vec<Draft> = Vec::new();
    for (position, binding) in bindings.iter().enumerate() {
        notes.kernel = (bindings.len() == 1).then(|| binding.site.kernel.clone());
        for (param, passed) in binding.params().filter(|(param, _)| is_memory(&param.kind)) {
            let Some(name) = binding.buffer_name(param, passed)? else { continue };
            let planned_name = binding.planned_name(name);
            let usage = shared_usage(name, planned_name, bindings, context);
            if let Some(known) =
                drafts.iter().find(|draft| draft.buffer.name == planned_name).map(|draft| &draft.buffer)
            {
                check_same_type(known, param, usage, binding)?;
                continue;
            }
            if let Some(passed) = passed
                && binding.site.scope.arg(name).is_none()
                && context.kind_of(name).is_none()
            {
                check_spelling(name, passed.base(), scope)?;
            }
            let demand = Demand {
                name,
                planned_name,
                kind: &param.kind,
                is_constant: param.info.space == Space::Constant,
                usage: with_transfers(usage, name, position, &context.spec.template),
                extent: &binding.extent,
            };
            let mut draft = buffers::draft(&demand, &binding.site.scope, &binding.env, context, notes)?;
            keep_earlier_values(&mut draft, binding)?;
            drafts.push(draft);
        }
    }
    declare_partners(&mut drafts, &bindings[bindings.len() - 1], scope, context, notes)?;
    Ok(drafts)
}

/// An initializer is read as its buffer's first step would read it. Only numbers are kept for that.
fn keep_earlier_values(draft: &mut Draft, binding: &Binding) -> Result<()> {
    let later_args = &binding.site.later_args;
    let Some(init) = draft.init.as_ref().filter(|_| !later_args.is_empty()) else { return Ok(()) };
    for name in binding.env.functions.names_in(init) {
        if let Some(value) = binding.env.values.get(name) {
            draft.reading.values.insert(name.to_owned(), value.clone());
        } else if later_args.iter().any(|later| later.name() == name) {
            let message = format!("this reads `{name}`, which is stated again between the steps");
            return Err(init.at.error(message).hint(format!(
                "give the second `{name}` another name, and pass it as in `run KERNEL(other, …)`"
            )));
        }
    }
    Ok(())
}

fn check_same_type(known: &Buffer, param: &Param, usage: ParamUse, binding: &Binding) -> Result<()> {
    let name = &known.name;
    let (ty, memory, _) = buffers::element(&param.kind, binding.site.scope.arg(name), usage)?;
    let is_view = ty.scalar().is_some() && ty.scalar() == known.ty.scalar();
    if memory != known.memory || !(ty == known.ty || is_view || param.kind == ParamKind::Buffer(None)) {
        let message = format!(
            "`{name}` holds {} values, but `{}` of `{}` is a {}",
            known.ty, param.info.name, binding.site.kernel, param.info.type_name
        );
        return Err(Diagnostic::input(message)
            .at(binding.site.at.as_ref())
            .hint("give each type a buffer of its own"));
    }
    Ok(())
}

/// A name that nothing declares makes a new buffer, unless it is all but that of a declared one.
fn check_spelling(name: &str, passed: &Expr, scope: &Scope) -> Result<()> {
    let declared = || scope.args.iter().map(|arg| arg.name.spelling());
    match human::nearest(name, declared()) {
        Some(_) => Err(passed.at.error(format!("there is no buffer `{name}`")).suggest(name, declared())),
        None => Ok(()),
    }
}

/// A buffer that reaches the kernels only through a `swap` or a `copy` takes its partner's type.
fn declare_partners(
    drafts: &mut Vec<Draft>,
    binding: &Binding,
    scope: &Scope,
    context: &PlanContext,
    notes: &mut Notes,
) -> Result<()> {
    let copies = Step::all(&context.spec.template.steps).into_iter().filter_map(|step| match step {
        Step::Copy { names, .. } => Some((names, true)),
        _ => None,
    });
    let pairs: Vec<_> = scope.swaps.iter().map(|names| (names, false)).chain(copies).collect();
    loop {
        let find = |name: &Location| {
            drafts.iter().map(|draft| &draft.buffer).find(|own| own.name == name.spelling())
        };
        let next = pairs.iter().find_map(|&([a, b], is_copy)| match (find(a), find(b)) {
            (None, Some(partner)) => Some((a.spelling(), partner, is_copy)),
            (Some(partner), None) => Some((b.spelling(), partner, is_copy)),
            _ => None,
        });
        let Some((name, partner, is_copy)) = next else { return Ok(()) };
        let extent =
            if is_copy { partner.shape.iter().rev().copied().collect() } else { binding.extent.clone() };
        let kind = ParamKind::Buffer(Some(partner.ty.clone()));
        drafts.push(buffers::draft(
            &Demand::of_no_launch(name, &kind, &extent),
            scope,
            &binding.env,
            context,
            notes,
        )?);
    }
}
