//! Guesses what a buffer starts with.

use super::words::has_word;
use super::{GuessPreset, Initializer};
use crate::data::{Field, Number, Scalar, Type};
use crate::source::usage::{Chain, ParamUse, PixelKind};

/// An initializer and why, or `None` for an output. `items` is the number of work-items.
pub fn initializer(
    name: &str,
    ty: &Type,
    usage: ParamUse,
    items: usize,
    preset: GuessPreset,
) -> Option<(Initializer, &'static str)> {
    if usage.written && !usage.read {
        return None;
    }
    Some(match ty.scalar() {
        Some(_) if usage.atomic => (Initializer::Zeros, "as it is the target of atomics"),
        Some(scalar) if scalar.is_float() => (Initializer::Random(0, 1), "sane floats"),
        Some(scalar) => match preset.integers() {
            Some(plain) if usage.chain.is_none() => (plain, "as other integers did not suit the kernel"),
            _ => integers(name, scalar, usage, items),
        },
        None => {
            let field = |Field { name, ty, .. }: &Field| {
                // Random links between the nodes of a tree would lead round in circles.
                let is_link = usage.indexes && has_word(name, "left right child next");
                if is_link && ty.scalar() == Some(Scalar::Int) && preset == GuessPreset::Usual {
                    return Some((name.clone(), Initializer::Number(Number::Int(-1))));
                }
                let usage = ParamUse { read: true, starts_loop: false, ..usage };
                Some((name.clone(), initializer(name, ty, usage, items, preset)?.0))
            };
            (
                Initializer::Record(ty.fields().iter().filter_map(field).collect()),
                "small values in each field",
            )
        }
    })
}

fn integers(name: &str, scalar: Scalar, usage: ParamUse, items: usize) -> (Initializer, &'static str) {
    let below = |bound: usize| {
        let bound = bound.min(usage.limit.unwrap_or(bound)).max(1);
        Initializer::Random(0, (bound as i128).min(scalar.int_range().1 + 1))
    };
    let is_wide = scalar.size() >= 4;
    match usage.chain {
        Some(Chain::ToNegative) if is_wide && scalar.is_signed() => {
            (Initializer::ParentsToNegative, "as the kernel follows its links until one is negative")
        }
        Some(_) if is_wide => (Initializer::Parents, "as the kernel follows its links"),
        _ if usage.starts_loop && usage.indexes && usage.limit.is_none() => {
            (Initializer::Sorted(below(items).into()), "as it looks like row offsets")
        }
        _ if usage.bounds_loop && scalar.size() == 1 => (below(8), "short runs that end in a zero"),
        _ if usage.bounds_loop && usage.limit.is_none_or(|limit| limit >= 8) => {
            (Initializer::Random(1, 8), "small, as it bounds a loop")
        }
        _ if has_word(name, "mask flag valid active visited alive frontier") => {
            (below(2), "as it looks like flags")
        }
        _ if scalar == Scalar::UChar && usage.limit.is_none_or(|limit| limit >= 256) => {
            (below(256), "any bytes")
        }
        _ if usage.indexes => (below(items.min(64)), "small, as it holds indices"),
        _ => (Initializer::Random(1, 100), "small integers"),
    }
}

/// The name of a format that the kernel's `read_image` or `write_image` calls can work with.
pub fn image_format(usage: ParamUse, is_from_png: bool) -> &'static str {
    match (usage.pixel_kind, is_from_png) {
        (Some(PixelKind::Unsigned), true) => "rgba8ui",
        (Some(PixelKind::Unsigned), false) => "rgba32ui",
        (Some(PixelKind::Signed), _) => "rgba32i",
        (_, true) => "rgba8",
        _ => "rgba32f",
    }
}
