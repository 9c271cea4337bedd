//! Guesses the NDRange.

use super::Role;
use crate::compiler::Signature;
use crate::protocol::DeviceInfo;
use crate::scan::KernelUse;

/// Small enough to answer at once, and a multiple of any usual tile.
pub fn default_extent(dimensions: usize) -> Vec<usize> {
    vec![[1024, 64, 16][dimensions - 1]; dimensions]
}

/// The problem's size per dimension, and what it was taken from.
///
/// `scalars` are the stated integer arguments; `shape` is that of a stated buffer.
pub fn extent(
    usage: &KernelUse,
    dimensions: usize,
    scalars: &[(&str, usize)],
    shape: Option<(&str, &[usize])>,
) -> (Vec<usize>, String) {
    let find = |wanted: &dyn Fn(&str) -> bool| {
        scalars.iter().copied().find(|(name, value)| *value > 0 && wanted(name))
    };
    let guard = |dimension: usize| find(&|name| usage.param(name).bounds_id == Some(dimension));
    let named = |dimension: usize| {
        find(&|name| Role::of(name) == if dimensions == 1 { Role::Size } else { Role::Side(dimension) })
    };
    let from_shape = shape.map(|(name, shape)| match shape.len() == dimensions {
        true => (name, shape.iter().rev().copied().collect()),
        false => (name, even_sides(shape.iter().product(), dimensions)),
    });
    let side = |dimension: usize| {
        let of_buffer =
            from_shape.as_ref().map(|(name, sides): &(&str, Vec<usize>)| (*name, sides[dimension]));
        let square = || find(&|name| Role::of(name) == Role::Size).filter(|(_, size)| *size <= 1 << 13);
        guard(dimension)
            .or(named(dimension).filter(|_| dimensions > 1))
            .or(of_buffer)
            .or_else(|| named(dimension))
            .or_else(square)
    };
    let sides: Vec<_> = (0..dimensions).map(side).collect();
    let mut sources: Vec<&str> = sides.iter().flatten().map(|(name, _)| *name).collect();
    sources.dedup();
    let reason = if sources.is_empty() {
        format!("as the kernel uses {dimensions}-D ids")
    } else {
        format!("from {}", sources.join(" and "))
    };
    (
        sides
            .into_iter()
            .zip(default_extent(dimensions))
            .map(|(side, default)| side.map_or(default, |(_, size)| size))
            .collect(),
        reason,
    )
}

/// Sides as nearly equal as divide `items`.
fn even_sides(mut items: usize, dimensions: usize) -> Vec<usize> {
    let mut side = |left: usize| {
        let side = largest_divisor(items, (items as f64).powf(1.0 / left as f64).round() as usize);
        items /= side;
        side
    };
    (1..=dimensions).rev().map(&mut side).collect()
}

pub fn largest_divisor(number: usize, at_most: usize) -> usize {
    (1..=at_most.min(number)).rev().find(|&divisor| number.is_multiple_of(divisor)).unwrap_or(1)
}

/// A local size, and why, for a kernel whose result may depend on it.
pub fn local_size(
    usage: &KernelUse,
    signature: &Signature,
    global: &[usize],
    device: &DeviceInfo,
) -> Option<(Vec<usize>, &'static str)> {
    let dimensions = global.len();
    let most = signature.info.max_group.min(device.max_group).max(1);
    // An array with a halo or padding is a little longer than the group that it serves.
    let floor = |size: usize| 1 << size.max(1).ilog2();
    let tile = |array: &Vec<usize>| match &array[..] {
        sides if sides.len() == dimensions => sides.iter().rev().map(|&side| floor(side)).collect(),
        [len] => vec![floor((*len as f64).powf(1.0 / dimensions as f64).round() as usize); dimensions],
        sides => vec![
            floor(
                sides.iter().copied().max().filter(|_| dimensions == 1).unwrap_or(sides[0].min(sides[1]))
            );
            dimensions
        ],
    };
    let tiles =
        usage.local_arrays.iter().map(tile).filter(|tile: &Vec<usize>| tile.iter().product::<usize>() >= 4);
    let (mut local, reason) = match tiles.reduce(|a, b| a.iter().zip(&b).map(|(a, b)| *a.min(b)).collect()) {
        Some(tile) => (tile, "to fit its local arrays"),
        None if usage.uses_groups => {
            (vec![[64, 16, 4][dimensions - 1]; dimensions], "as the kernel works in groups")
        }
        None => return None,
    };
    while local
        .iter()
        .try_fold(1usize, |items, &side| items.checked_mul(side))
        .is_none_or(|items| items > most.min(1024))
    {
        local.iter_mut().for_each(|side| *side = (*side / 2).max(1));
    }
    let limit = |dimension: usize| device.max_group_sides.get(dimension).copied().unwrap_or(usize::MAX);
    Some((
        local
            .iter()
            .zip(global)
            .enumerate()
            .map(|(dimension, (&side, &global))| largest_divisor(global, side.min(limit(dimension))))
            .collect(),
        reason,
    ))
}

/// Elements for one of a kernel's `count` local pointers. An overrun of local memory cannot be
/// caught and put right, so this is generous.
pub fn local_length(
    group: usize,
    element_size: usize,
    count: usize,
    signature: &Signature,
    device: &DeviceInfo,
) -> usize {
    let room = device.local_memory.min(32 << 10).saturating_sub(signature.info.local_memory) as usize;
    (8 * group).max(1024).min(room / count / element_size).max(group)
}
