//! The type of a buffer's elements, as the device's compiler lays it out.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Scalar;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Array(Box<Type>, usize),
    Struct { name: String, size: usize, fields: Vec<Field> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub ty: Type,
    /// The other members of a union that have its place and its type.
    pub aliases: Vec<String>,
}

impl Field {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }
}

impl Type {
    /// Every scalar and vector type of OpenCL C.
    pub fn built_ins() -> impl Iterator<Item = Self> {
        Scalar::ALL.into_iter().flat_map(|scalar| [1, 2, 3, 4, 8, 16].map(|lanes| Self::of(scalar, lanes)))
    }

    pub fn of(scalar: Scalar, lanes: usize) -> Self {
        if lanes == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, lanes) }
    }

    /// A built-in type by its name. An atomic type is its plain counterpart.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("atomic_").unwrap_or(name);
        let (scalar, lanes) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let scalar = Scalar::named(scalar)?;
        match lanes {
            "" => Some(Self::Scalar(scalar)),
            "2" | "3" | "4" | "8" | "16" => Some(Self::Vector(scalar, lanes.parse().ok()?)),
            _ => None,
        }
    }

    /// Bytes from one element to the next, padding included.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, lanes) => scalar.size() * lanes.next_power_of_two(),
            Self::Array(item, len) => item.size() * len,
            Self::Struct { size, .. } => *size,
        }
    }

    pub fn lanes(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(_, lanes) => *lanes,
            Self::Array(item, len) => item.lanes() * len,
            Self::Struct { fields, .. } => fields.iter().map(|field| field.ty.lanes()).sum(),
        }
    }

    /// The type of every lane, unless this is or holds a struct.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(*scalar),
            Self::Array(item, _) => item.scalar(),
            Self::Struct { .. } => None,
        }
    }

    /// The fields of a struct, or of the structs in an array.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Struct { fields, .. } => fields,
            Self::Array(item, _) => item.fields(),
            _ => &[],
        }
    }

    /// How C reaches a lane from the element: nothing, `.y`, `.sa` or `.pos[1].x`.
    pub fn lane_path(&self, mut lane: usize) -> String {
        match self {
            Self::Scalar(_) => String::new(),
            Self::Vector(_, ..=4) => format!(".{}", ["x", "y", "z", "w"][lane % 4]),
            Self::Vector(..) => format!(".s{lane:x}"),
            Self::Array(item, _) => {
                format!("[{}]{}", lane / item.lanes(), item.lane_path(lane % item.lanes()))
            }
            Self::Struct { fields, .. } => {
                for field in fields {
                    if lane < field.ty.lanes() {
                        return format!(".{}{}", field.name, field.ty.lane_path(lane));
                    }
                    lane -= field.ty.lanes();
                }
                String::new()
            }
        }
    }

    /// Where the member `name` lies: the element's lanes that belong to it, and its type.
    pub fn member(&self, name: &str) -> Option<(Vec<usize>, Self)> {
        match self {
            Self::Scalar(_) => None,
            Self::Vector(scalar, lanes) => {
                let numbered = || {
                    usize::from_str_radix(name.strip_prefix(['s', 'S']).filter(|n| n.len() == 1)?, 16).ok()
                };
                let lettered =
                    ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|letter| *letter == name);
                let lane = lettered.map(|at| at % 4).or_else(numbered).filter(|lane| lane < lanes)?;
                Some((vec![lane], Self::Scalar(*scalar)))
            }
            Self::Array(item, len) => {
                let (lanes, ty) = item.member(name)?;
                let all = (0..*len).flat_map(|at| lanes.iter().map(move |lane| at * item.lanes() + lane));
                Some((all.collect(), Self::Array(Box::new(ty), *len)))
            }
            Self::Struct { fields, .. } => {
                let at = fields.iter().position(|field| field.names().any(|own| own == name))?;
                let first: usize = fields[..at].iter().map(|field| field.ty.lanes()).sum();
                Some(((first..first + fields[at].ty.lanes()).collect(), fields[at].ty.clone()))
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Vector(scalar, lanes) => write!(f, "{}{lanes}", scalar.name()),
            Self::Array(item, len) => write!(f, "{item}[{len}]"),
            Self::Struct { name, .. } => f.write_str(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_names_round_trip() {
        for ty in Type::built_ins() {
            assert_eq!(Type::named(&ty.to_string()), Some(ty));
        }
        assert_eq!(Type::named("float5"), None);
        assert_eq!(Type::named("point"), None);
    }

    #[test]
    fn a_three_vector_has_three_lanes_in_the_room_of_four() {
        let ty = Type::of(Scalar::Float, 3);
        assert_eq!((ty.lanes(), ty.size()), (3, 16));
        assert_eq!(ty.member("z").unwrap().0, [2]);
        assert_eq!(ty.member("w"), None);
    }
}
