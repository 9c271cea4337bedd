//! The arrays of a replay, and the names and types of their parts.

use std::ops::Range;
use std::sync::Arc;

use super::types;
use crate::analysis::replay::{ArrayId, Replay};
use crate::build::ParamKind;
use crate::data::{Scalar, Type, label_lane};
use crate::device::protocol::Argument;
use crate::results::debug::{Cell, Value};
use crate::source::syntax::{self, AddressSpace, Scope, Tree, VariableId};

const BYTE: Type = Type::Scalar(Scalar::UChar);

pub struct Memory {
    pub name: Arc<str>,
    /// That of an element.
    pub ty: Type,
    /// It is empty for a variable that is no array.
    pub shape: Vec<usize>,
    pub space: AddressSpace,
}

/// Where the memory lies that a variable stands for as an array.
pub fn space(tree: &Tree, array: ArrayId) -> AddressSpace {
    let ArrayId::Variable(id) = array else { return AddressSpace::Global };
    let variable = tree.variable(id);
    match (variable.scope, tree.types.get(variable.ty)) {
        (Scope::Param, syntax::Type::Pointer(_, AddressSpace::Local)) => AddressSpace::Local,
        _ => variable.address_space(),
    }
}

impl Memory {
    /// As one of the launches knows it.
    pub fn of(replay: &Replay, array: ArrayId, launch: usize) -> Self {
        let space = space(replay.tree(), array);
        let (name, (ty, shape)) = match array {
            ArrayId::Buffer(position) => {
                let buffer = &replay.pipeline.buffers[position];
                let name = name_at_launch(replay, position, launch).unwrap_or(&buffer.name);
                (name, (buffer.ty.clone(), buffer.shape.clone()))
            }
            ArrayId::Variable(id) => {
                let contents =
                    local_argument(replay, id, launch).unwrap_or_else(|| declared(replay.tree(), id));
                (replay.tree().variable(id).name.spelling(), contents)
            }
        };
        Self { name: name.into(), ty, shape, space }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn pointer(&self, offset: i64) -> Value {
        let size = self.ty.size() as i64;
        let (index, bytes) = (offset.div_euclid(size), offset.rem_euclid(size) as usize);
        Value::Pointer { array: self.name.clone(), index, bytes }
    }

    /// These bytes as the user would name them, and their type.
    pub fn part(&self, bytes: Range<i64>) -> (Cell, Type) {
        let (size, len) = (self.ty.size(), bytes.end.abs_diff(bytes.start) as usize);
        let (index, within) =
            (bytes.start.div_euclid(size as i64), bytes.start.rem_euclid(size as i64) as usize);
        let (path, ty) = if within == 0 && len > size && len.is_multiple_of(size) {
            let (count, end) = (len / size, index.saturating_add((len / size) as i64));
            (format!("[{index}:{end}]"), Type::Array(self.ty.clone().into(), count))
        } else {
            let fits = |lane: &Scalar| within.is_multiple_of(lane.size()) && len.is_multiple_of(lane.size());
            let lane = self.ty.scalar().filter(fits).map_or(BYTE, Type::Scalar);
            let count = len / lane.size();
            let raw = || (format!(" bytes {within}:{}", within + len), Type::Array(lane.into(), count));
            let (member, ty) = member(&self.ty, within, len).unwrap_or_else(raw);
            (self.subscript(index) + &member, ty)
        };
        let (label, is_local) = (format!("{}{path}", self.name), self.space == AddressSpace::Local);
        (Cell { array: self.name.clone(), index: Some(index), label, is_local }, ty)
    }

    /// An index outside the array stays flat.
    fn subscript(&self, index: i64) -> String {
        match usize::try_from(index).ok().filter(|&index| index < self.len()) {
            Some(_) if self.shape.is_empty() => String::new(),
            Some(index) => label_lane("", &BYTE, &self.shape, index),
            None => format!("[{index}]"),
        }
    }
}

/// How C reaches just these bytes of a value, and their type.
fn member(ty: &Type, offset: usize, len: usize) -> Option<(String, Type)> {
    // A vector of three may be stored without its padding.
    let is_whole = len == ty.size() || matches!(ty, Type::Vector(scalar, 3) if len == 3 * scalar.size());
    if offset == 0 && is_whole {
        return Some((String::new(), ty.clone()));
    }
    let run = |size: usize, most: usize| {
        let items = offset / size..(offset + len) / size;
        let is_exact = offset.is_multiple_of(size) && len.is_multiple_of(size);
        (is_exact && !items.is_empty() && items.end <= most).then_some(items)
    };
    let (step, inner, start) = match ty {
        Type::Scalar(_) => return None,
        Type::Vector(scalar, lanes) => {
            let run = run(scalar.size(), *lanes)?;
            let lead = if *lanes > 4 { ".s" } else { "." };
            let letters: String = run.clone().map(|lane| ty.lane_path(lane).split_off(lead.len())).collect();
            return Some((format!("{lead}{letters}"), Type::of(*scalar, run.len())));
        }
        Type::Array(item, count) => match run(item.size(), *count).filter(|run| run.len() > 1) {
            Some(run) => {
                return Some((format!("[{}:{}]", run.start, run.end), Type::Array(item.clone(), run.len())));
            }
            None => (format!("[{}]", offset / item.size()), &**item, offset / item.size() * item.size()),
        },
        Type::Struct { fields, .. } => {
            let field = fields.iter().rfind(|field| field.offset <= offset)?;
            (format!(".{}", field.name), &field.ty, field.offset)
        }
    };
    let (rest, ty) = member(inner, offset - start, len)?;
    Some((step + &rest, ty))
}

/// One whose layout is not known is taken for bytes.
fn declared(tree: &Tree, id: VariableId) -> (Type, Vec<usize>) {
    let (item, shape) = types::element(tree, tree.variable(id).ty);
    types::data_type(tree, item).map_or((BYTE, vec![0]), |ty| (ty, shape))
}

fn local_argument(replay: &Replay, id: VariableId, launch: usize) -> Option<(Type, Vec<usize>)> {
    let launch = &replay.pipeline.launches[launch];
    let position = replay.tree().function(&launch.kernel)?.params.iter().position(|&own| own == id)?;
    let param = replay.pipeline.stages[launch.stage].signature.params.get(position)?;
    let (ParamKind::Local(ty), Argument::Local(bytes)) = (&param.kind, launch.arguments.get(position)?)
    else {
        return None;
    };
    let ty = ty.clone().unwrap_or(BYTE);
    let len = bytes / ty.size();
    Some((ty, vec![len]))
}

/// After a `swap`, a `run` line reaches a buffer by another's name.
fn name_at_launch(replay: &Replay, buffer: usize, position: usize) -> Option<&str> {
    let (plan, launch) = (&replay.plan, &replay.pipeline.launches[position]);
    let (pass, stage) = match launch.stage.checked_sub(plan.timed.stages.len()) {
        Some(stage) => (plan.setup.as_ref()?, stage),
        None => (&plan.timed, launch.stage),
    };
    let argument = launch.arguments.iter().position(|own| own.buffer() == Some(buffer))?;
    let named = pass.stages[stage].first_launch.as_ref()?.arguments[argument].buffer()?;
    Some(&pass.buffers[named].name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;

    #[test]
    fn any_bytes_have_a_name() {
        let tree = test_program("typedef struct { int id; float4 at; short w[4]; } S;").tree;
        let ty = types::data_type(&tree, tree.named_types[&"S".into()]).unwrap();
        let memory = Memory { name: "p".into(), ty, shape: vec![2, 3], space: AddressSpace::Global };
        for (bytes, label, ty) in [
            (192..240, "p[1, 1]", "S"),
            (48..144, "p[1:3]", "S[2]"),
            (20..28, "p[0, 0].at.yz", "float2"),
            (34..36, "p[0, 0].w[1]", "short"),
            (34..38, "p[0, 0].w[1:3]", "short[2]"),
            (1..3, "p[0, 0] bytes 1:3", "uchar[2]"),
            (-48..-44, "p[-1].id", "int"),
        ] {
            let (cell, found) = memory.part(bytes);
            assert_eq!((cell.label.as_str(), found.to_string().as_str()), (label, ty));
        }
    }
}
