//! A value that a work-item has held, read or written.

use std::fmt;
use std::sync::Arc;

use crate::data::{Layout, Number, Type};
use crate::text::human;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// The bytes of a long array or struct stop short of its end.
    Data {
        ty: Type,
        bytes: Vec<u8>,
    },
    /// So many elements into an array, and so many bytes more.
    Pointer {
        array: Arc<str>,
        index: i64,
        bytes: usize,
    },
    Null,
    /// Nothing has given it a value yet.
    Unset,
    /// It needs an access outside an array, which was held back.
    OutOfBounds,
    /// It has a value that the replay cannot tell, such as a pointer into no array.
    Unknown,
}

impl Value {
    /// Those that it has bytes for.
    pub fn lanes(&self) -> Vec<Number> {
        let Self::Data { ty, bytes } = self else { return Vec::new() };
        if let Type::Scalar(scalar) = ty {
            return bytes.get(..scalar.size()).map(|bytes| scalar.read(bytes)).into_iter().collect();
        }
        let layout = Layout::of(ty);
        let known = (0..layout.lanes()).take_while(|&lane| layout.bytes_of(lane).end <= bytes.len());
        known.map(|lane| layout.get(bytes, lane)).collect()
    }

    /// For a heatmap: a scalar itself, the first lane of anything larger, or a pointer's index.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Pointer { index, .. } => Some(*index as f64),
            _ => self.lanes().first().map(|number| number.float()),
        }
    }

    /// The items of an array or a vector, or the fields of a struct, as far as it has bytes for them.
    pub fn parts(&self) -> Vec<Self> {
        let Self::Data { ty, bytes } = self else { return Vec::new() };
        let part = |ty: &Type, offset: usize| {
            let rest = bytes.get(offset..).filter(|rest| !rest.is_empty())?;
            Some(Self::Data { ty: ty.clone(), bytes: rest[..ty.size().min(rest.len())].to_vec() })
        };
        match ty {
            Type::Scalar(_) => Vec::new(),
            Type::Vector(scalar, lanes) => {
                (0..*lanes).map_while(|lane| part(&Type::Scalar(*scalar), lane * scalar.size())).collect()
            }
            Type::Array(item, len) => (0..*len).map_while(|at| part(item, at * item.size())).collect(),
            Type::Struct { fields, .. } => {
                fields.iter().map_while(|field| part(&field.ty, field.offset)).collect()
            }
        }
    }
}

/// `3`, `(1, 2)`, `{1, 2, …}`, `{x = 1, y = 2}` or `in + 17`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = match self {
            Self::Data { ty, .. } => ty,
            Self::Pointer { array, index, bytes } => {
                f.write_str(array)?;
                if *index != 0 {
                    write!(f, " {} {}", if *index < 0 { '-' } else { '+' }, index.unsigned_abs())?;
                }
                return if *bytes == 0 { Ok(()) } else { write!(f, " + {bytes} B") };
            }
            Self::Null => return f.write_str("NULL"),
            Self::Unset => return f.write_str("unset"),
            Self::OutOfBounds => return f.write_str("out of bounds"),
            Self::Unknown => return f.write_str("?"),
        };
        let parts = self.parts();
        let rest = |count: usize| match parts.len() {
            known if known == count => "",
            0 => "…",
            _ => ", …",
        };
        match ty {
            Type::Scalar(scalar) => {
                f.write_str(&self.lanes().first().map_or_else(|| "?".into(), |&number| scalar.show(number)))
            }
            Type::Vector(_, lanes) => write!(f, "({}{})", human::join(&parts, ", "), rest(*lanes)),
            Type::Array(_, len) => write!(f, "{{{}{}}}", human::join(&parts, ", "), rest(*len)),
            Type::Struct { fields, .. } => {
                let named = fields.iter().zip(&parts).map(|(field, part)| format!("{} = {part}", field.name));
                write!(f, "{{{}{}}}", human::join(named, ", "), rest(fields.len()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Field, Scalar};

    #[test]
    fn values_read_as_c_would_write_them() {
        let (byte, pair) = (Type::Scalar(Scalar::UChar), Type::of(Scalar::UChar, 2));
        let field = |name: &str, offset, ty| Field { name: name.into(), offset, ty, aliases: Vec::new() };
        let fields = vec![field("id", 0, byte.clone()), field("at", 2, pair)];
        let record = Type::Struct { name: "S".into(), size: 4, fields };
        assert_eq!(Value::Data { ty: record, bytes: vec![7, 0, 1, 2] }.to_string(), "{id = 7, at = (1, 2)}");
        assert_eq!(
            Value::Data { ty: Type::Array(byte.into(), 9), bytes: vec![1, 2] }.to_string(),
            "{1, 2, …}"
        );
        assert_eq!(Value::Pointer { array: "in".into(), index: -3, bytes: 0 }.to_string(), "in - 3");
    }
}
