//! Guesses by-value arguments from their names and their use.

use super::{has_word, words};
use crate::data::{Field, Number, Scalar, Type};
use crate::human;
use crate::scan::ParamUse;

/// What an integer's name says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The width, height or depth of the problem, or the pitch of its rows.
    Side(usize),
    /// The distance between two planes of a volume.
    Slice,
    Size,
    /// A count that multiplies the work, with the small value to give it.
    Small(usize),
    Unknown,
}

/// Words for counts that are no problem size. The first match wins, so `filter_width` is no width.
const SMALL: [(&str, usize); 8] = [
    ("offset offs off start begin first base pad padding shift mode flag flags type lo low min", 0),
    ("seed", 12345),
    ("radius halo border inc incx incy dilation dilate stage pass level batch group groups", 1),
    ("filter mask kernel ksize window fsize taps tap kw kh kx ky", 3),
    (
        "channel chan comp dims ndim ndims cluster centroid feature class classes layer species neighbor neighbour degree order per",
        4,
    ),
    ("iter step round repeat reps loop loops epoch sample times trial max", 8),
    ("block tile chunk local wg bs", 16),
    ("bin bins nbins bucket radix", 256),
];

impl Role {
    pub fn of(name: &str) -> Self {
        let is_short =
            |options: &str| words(name).iter().any(|word| options.split(' ').any(|option| word == option));
        match SMALL.iter().find(|(candidates, _)| has_word(name, candidates)) {
            Some((_, value)) => Self::Small(*value),
            None if has_word(name, "slice plane") || is_short("nxy") => Self::Slice,
            None if has_word(name, "width cols columns pitch stride")
                || is_short("w x nx col ni ld lda ldb ldc dimx xdim sizex xsize wa wb wc") =>
            {
                Self::Side(0)
            }
            None if has_word(name, "height rows")
                || is_short("h y ny row nj dimy ydim sizey ysize ha hb") =>
            {
                Self::Side(1)
            }
            None if has_word(name, "depth") || is_short("z nz nk dimz zdim sizez zsize") => Self::Side(2),
            None if has_word(
                name,
                "size length count total elem items number points bodies particles nodes",
            ) || is_short("n m k len num cnt nr sz dim nnz")
                || name.starts_with("num") =>
            {
                Self::Size
            }
            None => Self::Unknown,
        }
    }
}

/// The value, and why. `sides` is how many of the kernel's integers are named like a side.
pub fn scalar(
    name: &str,
    ty: Scalar,
    usage: ParamUse,
    extent: &[usize],
    sides: usize,
) -> (Number, &'static str) {
    if ty.is_float() {
        let rules = [
            ("dt eps epsilon tol rate lr soft timestep step delta", 0.01),
            ("min lo low lower offset bias origin", 0.0),
            ("max hi high upper sigma scale mass dx dy dz h", 1.0),
        ];
        return (
            Number::Float(
                rules
                    .iter()
                    .find(|(candidates, _)| has_word(name, candidates))
                    .map_or(0.5, |(_, value)| *value),
            ),
            "a harmless float",
        );
    }
    let items: usize = extent.iter().product();
    let (value, reason) =
        match (usage.bounds_id.and_then(|dimension| extent.get(dimension)), Role::of(name), extent) {
            (_, Role::Small(0), _) => (0, "the start"),
            (Some(&side), Role::Side(_) | Role::Size | Role::Unknown, _) => {
                (side, "as the id is compared with it")
            }
            (Some(&side), Role::Small(_), _) if !usage.bounds_loop && !usage.indexes => {
                (side, "as the id is compared with it")
            }
            (_, Role::Small(value), _) => (value, "a small count"),
            (_, Role::Side(_), [_]) if has_word(name, "stride") && sides == 1 => (1, "consecutive elements"),
            // One flat id over a grid: the sides multiply to the number of work-items.
            (_, Role::Side(_), [_]) => {
                (1 << (items.ilog2() / sides.clamp(2, 3) as u32), "one side of the grid")
            }
            (_, Role::Side(dimension), _) => {
                extent.get(dimension).map_or((4, "a small count"), |&side| (side, "the global size"))
            }
            (_, Role::Slice, _) => (extent.iter().take(2).product(), "one plane of the range"),
            (_, Role::Size, [_]) if name.eq_ignore_ascii_case("k") => (4, "a small count"),
            (_, Role::Size, _) if has_word(name, "total elem") => (items, "the number of work-items"),
            (_, Role::Size, _) => (extent[0], "the global size"),
            (_, Role::Unknown, _) if usage.bounds_loop => (8, "a small loop count"),
            _ => (1, "a harmless integer"),
        };
    (Number::Int((value as i128).min(ty.int_range().1)), reason)
}

/// The initializer of a vector or a struct passed by value. Fields are guessed like scalars.
pub fn compound(name: &str, ty: &Type, extent: &[usize]) -> String {
    let field = |field: &Field| format!("{}: {}", field.name, compound(&field.name, &field.ty, extent));
    match (ty, ty.scalar()) {
        (Type::Vector(lane, lanes), _)
            if !lane.is_float() && matches!(Role::of(name), Role::Size | Role::Unknown) =>
        {
            format!(
                "[{}]",
                human::join(
                    (0..*lanes)
                        .map(|at| (extent.get(at).copied().unwrap_or(1) as i128).min(lane.int_range().1)),
                    ", "
                )
            )
        }
        (_, Some(lane)) => scalar(name, lane, ParamUse::default(), extent, 2).0.to_string(),
        _ => format!("{{{}}}", human::join(ty.fields().iter().map(field), ", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_in_any_style() {
        for (name, role) in [
            ("numRows", Role::Side(1)),
            ("SRC_PITCH", Role::Side(0)),
            ("nz", Role::Side(2)),
            ("num_elements", Role::Size),
            ("M", Role::Size),
            ("filterWidth", Role::Small(3)),
            ("niters", Role::Small(8)),
            ("q", Role::Unknown),
        ] {
            assert_eq!(Role::of(name), role, "{name}");
        }
    }
}
