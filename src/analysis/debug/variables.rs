//! What an event does to the private variables of its work-item.

use super::describe::{self, Describer};
use crate::analysis::replay::{AccessKind, Action, ArrayId, Event, LONGEST_VALUE, Site};
use crate::analysis::replay::{memory, types};
use crate::results::debug::Value;
use crate::source::syntax::{AddressSpace, ExprKind, Tree, Type, VariableId};

/// Whether a work-item has a value of its own in it that can be shown.
pub fn is_shown(tree: &Tree, id: VariableId) -> bool {
    let variable = tree.variable(id);
    let is_handle = matches!(tree.types.get(variable.ty), Type::Image | Type::Opaque | Type::Unknown);
    let is_block =
        tree.types.pointee(variable.ty).is_some_and(|to| matches!(tree.types.get(to), Type::Function(_)));
    variable.address_space() == AddressSpace::Private
        && !is_handle
        && !is_block
        && !variable.name.text.is_empty()
}

/// Whether it is a kernel's pointer that stays where the host has put it, so that its name says all.
pub fn is_argument(tree: &Tree, id: VariableId) -> bool {
    let moves = |expr| {
        matches!(tree.expr(expr).kind, ExprKind::Assign | ExprKind::Step)
            && tree.operands(expr).first().is_some_and(|&changed| tree.as_variable(changed) == Some(id))
    };
    matches!(tree.types.get(tree.variable(id).ty), Type::Pointer(..))
        && tree.kernels().any(|kernel| kernel.params.contains(&id) && !tree.exprs_of(kernel).any(moves))
}

/// The variable that the event changes, and its new value. `current` gives the value that one has had.
pub fn change(
    describer: &mut Describer,
    event: &Event,
    current: impl FnOnce(VariableId) -> Value,
) -> Option<(VariableId, Value)> {
    let (replay, tree) = (describer.replay, describer.replay.tree());
    if let Site::Set(id) = replay.sites[event.site] {
        return Some((id, describer.value(event, tree.variable(id).ty)));
    }
    let access = describe::access(replay, event)?;
    let place = event.place.filter(|place| memory::space(tree, place.array) == AddressSpace::Private)?;
    let ArrayId::Variable(id) = place.array else { return None };
    if event.action != Action::Write || event.is_held_back || access.kind == AccessKind::Subscript {
        return None;
    }
    let is_pointer = matches!(tree.types.get(tree.variable(id).ty), Type::Pointer(..));
    let Some(ty) = types::data_type(tree, tree.variable(id).ty).filter(|_| !is_pointer) else {
        return Some((id, Value::Unknown));
    };
    let mut bytes = if let Value::Data { bytes, .. } = current(id) { bytes } else { Vec::new() };
    bytes.resize(ty.size().min(LONGEST_VALUE), 0);
    for (byte, &written) in bytes.iter_mut().skip(place.offset as usize).zip(event.value) {
        *byte = written;
    }
    Some((id, Value::Data { ty, bytes }))
}
