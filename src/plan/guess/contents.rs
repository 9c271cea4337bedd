//! Guesses what a buffer starts with.

use super::has_word;
use crate::data::{Scalar, Type};
use crate::human;
use crate::protocol::Memory;
use crate::scan::ParamUse;

/// An initializer and why, or `None` for an output. `items` is the number of work-items.
pub fn initializer(
    name: &str,
    ty: &Type,
    memory: Memory,
    usage: ParamUse,
    items: usize,
) -> Option<(String, &'static str)> {
    if memory == Memory::Pipe || (usage.written && !usage.read) {
        return None;
    }
    let Some(scalar) = ty.scalar() else {
        let field = |field: &crate::data::Field| {
            Some(format!(
                "{}: {}",
                field.name,
                initializer(&field.name, &field.ty, memory, ParamUse { read: true, ..usage }, items)?.0
            ))
        };
        return Some((
            format!("{{{}}}", human::join(ty.fields().iter().filter_map(field), ", ")),
            "small values in each field",
        ));
    };
    let below = |bound: usize| (bound as i128).min(scalar.int_range().1);
    Some(match scalar {
        _ if usage.atomic => ("zeros".into(), "as it is the target of atomics"),
        Scalar::Half | Scalar::Float | Scalar::Double => ("random(0, 1)".into(), "sane floats"),
        _ if usage.bounds_loop
            && has_word(name, "ptr rowptr offset offsets start starts delim rows row begin ap ia") =>
        {
            (format!("sorted(random(0, {}))", below(items)), "as it looks like row offsets")
        }
        _ if usage.bounds_loop => ("random(1, 8)".into(), "small, as it bounds a loop"),
        _ if has_word(name, "mask flag valid active visited alive frontier") => {
            ("random(0, 2)".into(), "as it looks like flags")
        }
        Scalar::UChar => ("random(0, 256)".into(), "any bytes"),
        _ if usage.indexes => (format!("random(0, {})", below(items.min(64))), "small, as it holds indices"),
        _ => ("random(1, 100)".into(), "small integers"),
    })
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
