//! The `fill` and `copy` steps.

use super::Buffer;
use super::binding::Binding;
use super::deferrer::Deferrer;
use crate::device::protocol::{Memory, Origin, Step, Transfer};
use crate::diagnostic::{Location, Result};
use crate::lang::expr::{Expr, GENERATORS, INDICES, Kind};
use crate::text::human;

pub fn fill(
    deferrer: &mut Deferrer,
    binding: &Binding,
    name: &Location,
    value: &Expr,
    (at, stage): (&Location, usize),
) -> Result<Step> {
    deferrer.declare(binding, name.spelling())?;
    let to = target(deferrer, name)?;
    check_uniform(binding, name, value)?;
    let ty = deferrer.buffers.actual(to).ty.clone();
    let init = deferrer.element(binding, value, &ty, None)?;
    let element = binding.element(&init, name.spelling(), name.spelling(), &ty, deferrer.context)?;
    let transfer = Transfer {
        place: deferrer.place(at),
        stage,
        from: Origin::Element(element.bytes.to_vec()),
        to,
        is_deferred: deferrer.has_deferred(None),
    };
    Ok(deferrer.complete(Step::Transfer(transfer)))
}

pub fn copy(
    deferrer: &mut Deferrer,
    binding: &Binding,
    [from, to]: &[Location; 2],
    (at, stage): (&Location, usize),
) -> Result<Step> {
    deferrer.declare(binding, from.spelling())?;
    deferrer.declare(binding, to.spelling())?;
    let source = deferrer.buffers.position_of_only(from.spelling(), from)?;
    check_linear(deferrer.buffers.actual(source), from)?;
    deferrer.buffers.actual_mut(source).usage.read = true;
    let target = target(deferrer, to)?;
    if source == target {
        return Err(to.error("this copies a buffer onto itself").hint("name another one"));
    }
    check_room([source, target].map(|named| deferrer.buffers.actual(named)), [from, to])?;
    Ok(Step::Transfer(Transfer {
        place: deferrer.place(at),
        stage,
        from: Origin::Buffer(source),
        to: target,
        is_deferred: false,
    }))
}

fn target(deferrer: &mut Deferrer, name: &Location) -> Result<usize> {
    let named = deferrer.buffers.position_of_only(name.spelling(), name)?;
    let buffer = deferrer.buffers.actual_mut(named);
    (buffer.usage.written, buffer.may_change) = (true, true);
    check_linear(buffer, name).map(|()| named)
}

fn check_linear(buffer: &Buffer, name: &Location) -> Result<()> {
    let kind = match buffer.memory {
        Memory::Linear => return Ok(()),
        Memory::Image(..) => "an image",
        Memory::Pipe => "a pipe",
    };
    let error =
        name.error(format!("`{}` is {kind}, and only a buffer can be filled or copied", name.spelling()));
    Err(error.hint("run a kernel that does it, or use `swap`"))
}

/// A fill has one element, so it would repeat the first of what was meant to vary.
fn check_uniform(binding: &Binding, name: &Location, value: &Expr) -> Result<()> {
    let varies = |part: &&Expr| match &part.kind {
        Kind::Call(function, _) => GENERATORS.contains(&function.as_str()),
        Kind::Name(word) => {
            let is_index = INDICES[..3].contains(&word.as_str()) && !binding.env.knows(word);
            is_index || ["iota", "permutation"].contains(&word.as_str())
        }
        _ => false,
    };
    let is_summed = |part: &Expr| part.call_of("sum").is_some_and(|args| args.len() == 3);
    let parts = binding.env.functions.parts_of(value);
    match parts.iter().copied().find(varies) {
        Some(part) if !parts.iter().copied().any(is_summed) => {
            let error = part.at.error("a `fill` gives every element the same value");
            Err(error.hint(format!(
                "write `arg fresh[…] = {}`, and `copy fresh to {}`",
                value.text(),
                name.spelling()
            )))
        }
        _ => Ok(()),
    }
}

fn check_room([source, target]: [&Buffer; 2], [from, to]: [&Location; 2]) -> Result<()> {
    let (from_name, to_name) = (from.spelling(), to.spelling());
    if source.ty != target.ty {
        let message =
            format!("`{from_name}` holds {} values, but `{to_name}` holds {}", source.ty, target.ty);
        return Err(to.error(message).hint("give both the same type, or convert them in a kernel"));
    }
    if source.len() > target.len() {
        let length = human::plural(source.len(), "element");
        let message = format!("`{from_name}` has {length}, but `{to_name}` has room for {}", target.len());
        return Err(to.error(message).hint(format!("write `arg {to_name}[{}]`", source.len())));
    }
    Ok(())
}
