//! Guesses what a buffer starts with.

use super::{Tactic, has_word};
use crate::data::{Field, Scalar, Type};
use crate::source::scan::{Chain, ParamUse};
use crate::text::human;

/// An initializer and why, or `None` for an output. `items` is the number of work-items.
pub fn initializer(
    name: &str,
    ty: &Type,
    usage: ParamUse,
    items: usize,
    tactic: Tactic,
) -> Option<(String, &'static str)> {
    if usage.written && !usage.read {
        return None;
    }
    Some(match ty.scalar() {
        Some(_) if usage.atomic => ("zeros".into(), "as it is the target of atomics"),
        Some(scalar) if scalar.is_float() => ("random(0, 1)".into(), "sane floats"),
        Some(scalar) => match tactic.integers() {
            Some(text) if usage.chain.is_none() => (text.into(), "as other integers did not suit the kernel"),
            _ => integers(name, scalar, usage, items),
        },
        None => {
            let field = |field: &Field| {
                // Random links between the nodes of a tree would lead round in circles.
                let is_link = usage.indexes && has_word(&field.name, "left right child next");
                if is_link && field.ty.scalar() == Some(Scalar::Int) && tactic == Tactic::Usual {
                    return Some(format!("{}: -1", field.name));
                }
                let usage = ParamUse { read: true, starts_loop: false, ..usage };
                Some(format!(
                    "{}: {}",
                    field.name,
                    initializer(&field.name, &field.ty, usage, items, tactic)?.0
                ))
            };
            let fields = human::join(ty.fields().iter().filter_map(field), ", ");
            (format!("{{{fields}}}"), "small values in each field")
        }
    })
}

fn integers(name: &str, scalar: Scalar, usage: ParamUse, items: usize) -> (String, &'static str) {
    let below = |bound: usize| {
        format!(
            "random(0, {})",
            (bound.min(usage.limit.unwrap_or(bound)).max(1) as i128).min(scalar.int_range().1 + 1)
        )
    };
    let is_wide = scalar.size() >= 4;
    match usage.chain {
        Some(Chain::ToNegative) if is_wide && scalar.is_signed() => {
            ("i / 2 - 1".into(), "as the kernel follows its links until one is negative")
        }
        Some(_) if is_wide => ("i / 2".into(), "as the kernel follows its links"),
        _ if usage.starts_loop && usage.indexes && usage.limit.is_none() => {
            (format!("sorted({})", below(items)), "as it looks like row offsets")
        }
        _ if usage.bounds_loop && scalar.size() == 1 => (below(8), "short runs that end in a zero"),
        _ if usage.bounds_loop && usage.limit.is_none_or(|limit| limit >= 8) => {
            ("random(1, 8)".into(), "small, as it bounds a loop")
        }
        _ if has_word(name, "mask flag valid active visited alive frontier") => {
            (below(2), "as it looks like flags")
        }
        _ if scalar == Scalar::UChar && usage.limit.is_none_or(|limit| limit >= 256) => {
            (below(256), "any bytes")
        }
        _ if usage.indexes => (below(items.min(64)), "small, as it holds indices"),
        _ => ("random(1, 100)".into(), "small integers"),
    }
}

/// The name of a format that the kernel's `read_image` or `write_image` calls can work with.
pub fn image_format(usage: ParamUse, is_from_png: bool) -> &'static str {
    match (usage.pixel_kind, is_from_png) {
        (Some("ui"), true) => "rgba8ui",
        (Some("ui"), false) => "rgba32ui",
        (Some("i"), _) => "rgba32i",
        (_, true) => "rgba8",
        _ => "rgba32f",
    }
}
