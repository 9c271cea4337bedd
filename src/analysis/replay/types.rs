//! The parser's types as types of data, and their names.

use crate::data::{self, Field, Scalar};
use crate::source::syntax::{Record, Tree, Type, TypeId};

/// `None` where only the compiler knows the layout, and for what holds no numbers.
pub fn data_type(tree: &Tree, id: TypeId) -> Option<data::Type> {
    let ty = match tree.types.get(id) {
        Type::Number(scalar, lanes) => data::Type::of(scalar, lanes),
        Type::Atomic(scalar) => data::Type::Scalar(scalar),
        Type::Pointer(..) => data::Type::Scalar(Scalar::ULong),
        Type::Array(item, len) => data::Type::Array(data_type(tree, item)?.into(), len?),
        Type::Record(_) => data::Type::Struct {
            name: type_name(tree, id),
            size: tree.types.size_of(id)?,
            fields: fields(tree, tree.types.record(id)?)?,
        },
        _ => return None,
    };
    (ty.lanes() > 0).then_some(ty)
}

/// A union counts as its first member.
fn fields(tree: &Tree, record: &Record) -> Option<Vec<Field>> {
    let (mut fields, mut end) = (Vec::new(), 0usize);
    for &(name, id) in record.members.iter().take(if record.is_union { 1 } else { usize::MAX }) {
        let (offset, ty) = (end.next_multiple_of(tree.types.alignment_of(id)?), data_type(tree, id)?);
        end = offset + ty.size();
        match name {
            Some(name) => fields.push(Field { name: name.to_string(), offset, ty, aliases: Vec::new() }),
            None => {
                let moved = |field: &Field| Field { offset: offset + field.offset, ..field.clone() };
                fields.extend(ty.fields().iter().map(moved));
            }
        }
    }
    Some(fields)
}

pub fn type_name(tree: &Tree, id: TypeId) -> String {
    match tree.types.declared(id) {
        Type::Alias(name, _) => name.to_string(),
        Type::Number(scalar, lanes) => data::Type::of(scalar, lanes).to_string(),
        Type::Atomic(scalar) => format!("atomic_{}", scalar.name()),
        Type::Pointer(item, _) => format!("{} *", type_name(tree, item)),
        Type::Array(..) => {
            let (item, shape) = element(tree, id);
            shape.iter().fold(type_name(tree, item), |name, len| format!("{name}[{len}]"))
        }
        Type::Record(_) => {
            let tag = tree.types.record(id).and_then(|record| record.tag);
            tag.map_or_else(|| "struct".to_owned(), |tag| format!("struct {tag}"))
        }
        Type::Void => "void".to_owned(),
        Type::Unknown | Type::Function(_) | Type::Image | Type::Opaque => "?".to_owned(),
    }
}

/// What an array of any rank holds, and its lengths from the outermost. One that is not known is 0.
pub fn element(tree: &Tree, mut id: TypeId) -> (TypeId, Vec<usize>) {
    let mut shape = Vec::new();
    while let Type::Array(item, len) = tree.types.get(id) {
        shape.push(len.unwrap_or(0));
        id = item;
    }
    (id, shape)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;

    #[test]
    fn fields_lie_where_c_puts_them() {
        let program = test_program("typedef struct { char a; union { short b; long c; }; float3 d[2]; } S;");
        let ty = data_type(&program.tree, program.tree.named_types[&"S".into()]).unwrap();
        let fields: Vec<_> = ty.fields().iter().map(|field| (field.name.as_str(), field.offset)).collect();
        assert_eq!((fields, ty.size()), (vec![("a", 0), ("b", 8), ("d", 16)], 48));
    }
}
