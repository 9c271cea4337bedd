//! Settles the range and the arguments of one launch.

use std::sync::Arc;

use super::binding::Binding;
use super::deferrer::Deferrer;
use super::model::items;
use super::range::StatedRange;
use super::{PlanError, fit, partial_groups};
use crate::build::{Param, ParamKind};
use crate::data::Number;
use crate::device::protocol::{Argument, Launch, Target};
use crate::diagnostic::Result;
use crate::lang::expr::Expr;
use crate::lang::{SizeKind, StatedSize};
use crate::text::human;

/// Stands for a deferred global size while the local size is guessed. Any usual group divides it.
const ANY_GLOBAL: usize = 1 << 12;

/// What it defers stays with the `deferrer`.
pub fn settle<'b>(
    deferrer: &mut Deferrer,
    binding: &mut Binding<'b>,
    stage: usize,
) -> Result<Launch, PlanError> {
    let (site, signature, device) = (binding.site, binding.signature, &deferrer.context.program.device);
    deferrer.notes.kernel = Some(site.kernel.clone());
    let mut launch = range(deferrer, binding, stage)?;
    fit::range(&launch, site, signature, device)?;
    if let Some(warning) = partial_groups::check(&launch, site, deferrer.context)? {
        deferrer.notes.warn_once(warning);
    }
    for (param, passed) in binding.params() {
        let argument = argument(deferrer, binding, &launch, param, passed)?;
        launch.arguments.push(argument);
    }
    fit::on_chip_memory(&launch, site, signature, |named| deferrer.buffers.actual(named), device)?;
    Ok(launch)
}

fn range(deferrer: &mut Deferrer, binding: &Binding, stage: usize) -> Result<Launch> {
    let sizes = &binding.site.sizes;
    let global = sides(deferrer, binding, sizes.global.as_deref(), SizeKind::Global)?;
    let local = sides(deferrer, binding, sizes.local.as_deref(), SizeKind::Local)?;
    let offset = sides(deferrer, binding, sizes.offset.as_deref(), SizeKind::Offset)?;
    let required = binding.signature.info.required_group.unwrap_or([1; 3]);
    let or_else = |sides: &[Option<usize>], stand_ins: [usize; 3]| {
        let sides = sides.iter().zip(stand_ins).map(|(side, stand_in)| side.unwrap_or(stand_in));
        Some(sides.collect::<Vec<_>>()).filter(|sides| !sides.is_empty())
    };
    let stated = StatedRange {
        global: or_else(&global, [ANY_GLOBAL; 3]),
        local: or_else(&local, required),
        offset: or_else(&offset, [0; 3]),
    };
    let mut launch = binding.launch_without_arguments(stage, stated, deferrer.context, deferrer.notes);
    for dimension in (0..global.len()).filter(|&dimension| global[dimension].is_none()) {
        launch.global[dimension] = launch.local.iter().flatten().nth(dimension).copied().unwrap_or(1);
    }
    Ok(launch)
}

/// Those that are deferred are `None`.
fn sides(
    deferrer: &mut Deferrer,
    binding: &Binding,
    size: Option<&StatedSize>,
    kind: SizeKind,
) -> Result<Vec<Option<usize>>> {
    let mut sides = Vec::new();
    for (dimension, side) in size.iter().flat_map(|size| &size.sides).enumerate() {
        let known = deferrer.number(binding, side, Target::Size { kind, dimension })?;
        sides.push(known.map(|side| binding.side(&side, kind)).transpose()?);
    }
    Ok(sides)
}

/// The next one of the `launch`.
fn argument<'b>(
    deferrer: &mut Deferrer,
    binding: &mut Binding<'b>,
    launch: &Launch,
    param: &'b Param,
    passed: Option<&'b Expr>,
) -> Result<Argument> {
    let position = launch.arguments.len();
    match &param.kind {
        ParamKind::Value(ty) => {
            let (name, init) = binding.initializer(param, ty, passed, deferrer.notes)?;
            let init = deferrer.element(binding, &init, ty, Some(position))?;
            let value = binding.element(&init, name, &param.info.name, ty, deferrer.context)?;
            let bytes = value.bytes.to_vec();
            if passed.is_none() && !deferrer.has_deferred(Some(position)) {
                binding.env.arguments.insert(param.info.name.clone(), Arc::new(value));
            }
            Ok(Argument::Value(bytes))
        }
        ParamKind::Local(_) => local_memory(deferrer, binding, launch, param, passed),
        ParamKind::Sampler => binding.sampler(param, passed, deferrer.notes),
        ParamKind::Buffer(_) | ParamKind::Image(_) | ParamKind::Pipe(_) => {
            let Some(name) = binding.buffer_name(param, passed)? else { return Ok(Argument::Null) };
            let named = deferrer.buffers.position(binding.planned_name(name), binding.site.at.as_ref())?;
            let buffer = deferrer.buffers.actual_mut(named);
            buffer.usage = buffer.usage.merge(binding.usage.param(&param.info.name));
            buffer.may_change |= binding.may_change(param);
            match passed.and_then(Expr::offset) {
                Some(offset) => pointer(deferrer, binding, position, named, &offset),
                None => Ok(Argument::Buffer(named)),
            }
        }
    }
}

fn local_memory(
    deferrer: &mut Deferrer,
    binding: &Binding,
    launch: &Launch,
    param: &Param,
    passed: Option<&Expr>,
) -> Result<Argument> {
    let (mut size, sides) =
        binding.local_shape(param, passed, group_items(launch), deferrer.context, deferrer.notes)?;
    let room =
        deferrer.context.program.device.local_memory.saturating_sub(binding.signature.info.local_memory);
    // The outermost side comes last, as only that can be deferred.
    for (position, side) in sides.iter().enumerate().rev() {
        let target = Target::LocalLength {
            argument: launch.arguments.len(),
            element: size,
            most: room as usize / size,
        };
        let known = if position == 0 { deferrer.number(binding, side, target)? } else { Some(side.clone()) };
        if let Some(side) = known {
            size = size.saturating_mul(binding.env.count(&side, 1, "a buffer's length")?);
        }
    }
    Ok(Argument::Local(size))
}

fn pointer(
    deferrer: &mut Deferrer,
    binding: &Binding,
    argument: usize,
    named: usize,
    offset: &Expr,
) -> Result<Argument> {
    let buffer = deferrer.buffers.actual(named);
    let (element, len, is_length_guessed) = (buffer.ty.size(), buffer.len(), buffer.is_length_guessed);
    let mut pointer = Argument::Buffer(named);
    let Some(known) = deferrer.number(binding, offset, Target::Pointer { argument, element, len })? else {
        return Ok(pointer);
    };
    let name = &deferrer.buffers.all[named].name;
    match binding.env.number(&known)? {
        Number::Int(index) if (0..len as i128).contains(&index) => pointer.point_at(index as usize * element),
        Number::Int(index) => {
            let error = offset.at.error(format!(
                "this points at {name}[{index}], but {name} has {}",
                human::plural(len, "element")
            ));
            return Err(error.hint(match is_length_guessed {
                true => format!("that length was a guess; state it with `arg {name}[LENGTH]`"),
                false => "a pointer must lead to an element of its buffer".to_owned(),
            }));
        }
        Number::Float(_) => {
            return Err(offset
                .at
                .error("a pointer moves by a whole number of elements")
                .hint("convert it with int(…)"));
        }
    }
    Ok(pointer)
}

/// The work-items of a group; a usual number where the driver chooses.
fn group_items(launch: &Launch) -> usize {
    launch.local.as_deref().map_or(256, |local| items(local).min(1 << 20))
}
