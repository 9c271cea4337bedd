//! Guesses by-value arguments from their names and their use.

use super::words::{has_word, words};
use super::{GuessPreset, Initializer};
use crate::build::{ParamKind, Signature};
use crate::data::{Field, Number, Scalar, Type};
use crate::source::usage::ParamUse;
use crate::text::is_among;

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
    ("radius halo border inc incx incy incz dilation dilate stage pass level batch group groups", 1),
    ("filter mask kernel ksize window fsize taps tap kw kh kx ky", 3),
    (
        "channel chan c ch cin cout comp dims ndim ndims cluster centroid feature class classes layer species neighbor neighbour degree order per",
        4,
    ),
    ("iter step round repeat reps loop loops epoch sample times trial max", 8),
    ("block tile chunk local wg bs", 16),
    ("bin bins nbins bucket radix", 256),
];

impl Role {
    pub fn of(name: &str) -> Self {
        let is_short = |options: &str| words(name).iter().any(|word| is_among(word, options));
        match SMALL.iter().find(|(candidates, _)| has_word(name, candidates)) {
            Some((_, value)) => Self::Small(*value),
            None if words(name) == ["k", "size"] => Self::Small(3),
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
                "size length count total elem items number points bodies particles nodes vertices atoms capacity limit bound",
            ) || is_short("n m k len num cnt nr sz dim nnz end last stop hi high")
                || name.starts_with("num") =>
            {
                Self::Size
            }
            None => Self::Unknown,
        }
    }

    /// Whether it grows with the range.
    pub fn is_large(self) -> bool {
        matches!(self, Self::Side(_) | Self::Slice | Self::Size)
    }
}

/// Guesses the by-value arguments of one kernel, so that they suit each other.
pub struct Scalars {
    extent: Vec<usize>,
    preset: GuessPreset,
    /// How many of its arguments are named like a side.
    sides: usize,
    /// It slides a window, so that `stride` and `size` are the window's.
    is_windowed: bool,
}

impl Scalars {
    pub fn new(signature: &Signature, extent: &[usize], preset: GuessPreset) -> Self {
        let values = signature.params.iter().filter(|param| matches!(param.kind, ParamKind::Value(_)));
        Self::among(values.map(|param| param.info.name.as_str()), extent, preset)
    }

    pub(super) fn among<'a>(
        mut names: impl Iterator<Item = &'a str> + Clone,
        extent: &[usize],
        preset: GuessPreset,
    ) -> Self {
        Self {
            extent: extent.to_vec(),
            preset,
            sides: names.clone().filter(|name| matches!(Role::of(name), Role::Side(_))).count(),
            is_windowed: names
                .any(|name| has_word(name, "pad padding dilation ksize kernel filter pool kw kh")),
        }
    }

    /// The value, and why.
    pub fn number(&self, name: &str, ty: Scalar, usage: ParamUse) -> (Number, &'static str) {
        if ty.is_float() {
            return (Number::Float(float(name, usage)), "a harmless float");
        }
        let (value, reason) = match (self.integer(name, usage), usage.limit) {
            ((value, _), Some(limit)) if value > limit => (limit, "to fit the kernel's array"),
            ((0, _), _) if usage.divides => (2, "as it is a divisor"),
            ((0, _), _) if usage.steps_loop => (1, "as it steps a loop"),
            ((1, _), _) if usage.divides && usage.steps_loop => (2, "as it is a divisor"),
            (guess, _) => guess,
        };
        (Number::Int((value as i128).min(ty.int_range().1)), reason)
    }

    fn integer(&self, name: &str, usage: ParamUse) -> (usize, &'static str) {
        let (extent, preset) = (&self.extent[..], self.preset);
        let items = extent.iter().fold(1usize, |items, &side| items.saturating_mul(side));
        let size = |size: usize, reason| (preset.size(size, false), reason);
        let role = match Role::of(name) {
            Role::Size if self.is_windowed && name == "size" && usage.bounds_loop => Role::Small(3),
            Role::Side(_) if has_word(name, "stride") && self.is_windowed => Role::Small(1),
            role => role,
        };
        let is_count = matches!(role, Role::Small(count) if count == 0 || usage.bounds_loop || usage.indexes);
        let guarded = usage.bounds_id.and_then(|dimension| extent.get(dimension));
        if !is_count && let Some(&side) = guarded {
            return (preset.size(side, true), "as the id is compared with it");
        }
        match (role, extent) {
            (Role::Small(0), _) => (preset.count(0), "the start"),
            (Role::Small(_), [width, _, ..])
                if name.to_lowercase().ends_with("_step") && !usage.bounds_loop =>
            {
                (width.saturating_mul(16), "a row in bytes, with room to spare")
            }
            (Role::Small(count), _) => (preset.count(count), "a small count"),
            (Role::Side(_), [_]) if has_word(name, "stride") && self.sides == 1 => {
                (1, "consecutive elements")
            }
            // One flat id over a grid: the sides multiply to the number of work-items.
            (Role::Side(_), [_]) => {
                size(1 << (items.ilog2() / self.sides.clamp(2, 3) as u32), "one side of the grid")
            }
            (Role::Side(dimension), _) => {
                extent.get(dimension).map_or((4, "a small count"), |&side| size(side, "the global size"))
            }
            (Role::Slice, _) => size(items / extent.get(2).unwrap_or(&1), "one plane of the range"),
            (Role::Size, [_]) if name.eq_ignore_ascii_case("k") => (4, "a small count"),
            (Role::Size, _) if has_word(name, "total elem") => size(items, "the number of work-items"),
            (Role::Size, _) => size(extent[0], "the global size"),
            (Role::Unknown, [width, _, ..]) if usage.scales_id && usage.indexes => {
                size(*width, "the length of a row")
            }
            (Role::Unknown, _) if usage.bounds_loop => (preset.count(8), "a small loop count"),
            (Role::Unknown, _) => (preset.unknown(), "a harmless integer"),
        }
    }

    /// The initializer of a vector or a struct. Fields are guessed like scalars.
    pub fn compound(&self, name: &str, ty: &Type) -> Initializer {
        let field = |field: &Field| (field.name.clone(), self.compound(&field.name, &field.ty));
        match (ty, ty.scalar()) {
            (Type::Vector(lane, lanes), _)
                if !lane.is_float() && matches!(Role::of(name), Role::Size | Role::Unknown) =>
            {
                let side = |at| (self.extent.get(at).copied().unwrap_or(4) as i128).min(lane.int_range().1);
                Initializer::List((0..*lanes).map(|at| Initializer::Number(Number::Int(side(at)))).collect())
            }
            (_, Some(lane)) => Initializer::Number(self.number(name, lane, ParamUse::default()).0),
            _ => Initializer::Record(ty.fields().iter().map(field).collect()),
        }
    }
}

fn float(name: &str, usage: ParamUse) -> f64 {
    const RULES: [(&str, f64); 3] = [
        ("dt eps epsilon tol rate lr soft timestep step delta", 0.01),
        ("min lo low lower from start offset bias origin", 0.0),
        ("max hi high upper to end sigma scale mass dx dy dz h", 1.0),
    ];
    let named = RULES.iter().find(|(candidates, _)| has_word(name, candidates)).map(|(_, value)| *value);
    named.filter(|&value| value > 0.0 || !(usage.divides || usage.steps_loop)).unwrap_or(0.5)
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
