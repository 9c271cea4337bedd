//! Guesses the NDRange.

use super::GuessPreset;
use super::scalars::Role;
use crate::build::{Program, Signature};
use crate::device::protocol::DeviceInfo;
use crate::source::usage::KernelUse;

/// Rounds of its innermost loop that a kernel with guessed sizes should stay within, as a power of two.
const WORK_BITS: usize = 24;

/// Small enough to answer at once, and a multiple of any usual tile.
pub fn default_extent(dimensions: usize) -> Vec<usize> {
    vec![GuessPreset::Usual.side(dimensions); dimensions]
}

/// Smaller than usual where loops that count up to the size multiply the work.
pub(super) fn affordable_extent<'a>(
    kernels: impl Iterator<Item = &'a KernelUse>,
    dimensions: usize,
    preset: GuessPreset,
) -> Vec<usize> {
    let depth = kernels.map(|usage| usage.loop_depth(|name| Role::of(name).is_large())).max();
    let affordable = 1 << (WORK_BITS / (dimensions + depth.unwrap_or(0))).max(2);
    vec![preset.side(dimensions).min(affordable); dimensions]
}

/// The problem's size where nothing stated tells it. `kernels` take the same buffers, and so must
/// all get the same.
pub fn free_extent(
    kernels: &[&Signature],
    program: &Program,
    dimensions: usize,
    preset: GuessPreset,
) -> Vec<usize> {
    let kernels: Vec<_> = kernels.iter().map(|kernel| (kernel, program.usage(&kernel.info.name))).collect();
    let mut extent = affordable_extent(kernels.iter().map(|(_, usage)| &**usage), dimensions, preset);
    for (kernel, usage) in &kernels {
        let required = kernel.info.required_group.map(Vec::from);
        let group = required.or_else(|| Some(wanted_group(usage, dimensions, preset)?.0));
        for (side, group) in extent.iter_mut().zip(group.into_iter().flatten()) {
            *side = if preset == GuessPreset::OneGroup { group } else { side.next_multiple_of(group) };
        }
    }
    for (_, usage) in &kernels {
        for (side, limit) in extent.iter_mut().zip(usage.id_limits) {
            *side = limit.map_or(*side, |limit| limit.min(*side));
        }
    }
    extent
}

/// The problem's size per dimension, and what it was taken from.
///
/// `scalars` are the stated integer arguments; `shape` is that of a stated buffer.
pub fn extent(
    usage: &KernelUse,
    free: &[usize],
    scalars: &[(&str, usize)],
    shape: Option<(&str, &[usize])>,
) -> (Vec<usize>, String) {
    let dimensions = free.len();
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
            .or(if dimensions > 1 { named(dimension) } else { None })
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
        sides.into_iter().zip(free).map(|(side, &default)| side.map_or(default, |(_, size)| size)).collect(),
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

/// A work-group of a common size that divides the range, for where the driver's own choice will not do.
pub fn usual_group(global: &[usize]) -> Vec<usize> {
    let most = [64, 8, 4][global.len() - 1];
    global.iter().map(|&side| largest_divisor(side, most)).collect()
}

/// The group that a local array is made for. One with a halo or padding is a little longer.
fn group_for(array: &[usize], dimensions: usize) -> Vec<usize> {
    let floor = |size: usize| 1 << size.max(1).ilog2();
    let side = match array {
        _ if array.len() == dimensions => return array.iter().rev().map(|&side| floor(side)).collect(),
        [len] => (*len as f64).powf(1.0 / dimensions as f64).round() as usize,
        _ if dimensions == 1 => array.iter().copied().max().unwrap_or(1),
        _ => array[0].min(array[1]),
    };
    vec![floor(side); dimensions]
}

/// The group that the code seems written for, on any device.
fn wanted_group(
    usage: &KernelUse,
    dimensions: usize,
    preset: GuessPreset,
) -> Option<(Vec<usize>, &'static str)> {
    let tiles = usage.local_arrays.iter().map(|array| group_for(array, dimensions));
    let smallest = tiles
        .filter(|tile| tile.iter().product::<usize>() >= 4)
        .reduce(|a, b| a.iter().zip(&b).map(|(a, b)| *a.min(b)).collect());
    let (mut group, reason) = match smallest {
        Some(tile) => (tile, "to fit its local arrays"),
        None if usage.uses_groups => {
            (vec![[64, 16, 4][dimensions - 1]; dimensions], "as the kernel works in groups")
        }
        None => return None,
    };
    for (side, stated) in group.iter_mut().zip(usage.group_sides) {
        *side = stated.unwrap_or(*side).min(if preset == GuessPreset::Least {
            preset.side(dimensions)
        } else {
            1024
        });
    }
    halve_until(&mut group, 1024);
    Some((group, reason))
}

fn halve_until(group: &mut [usize], most: usize) {
    while group.iter().product::<usize>() > most.max(1) {
        group.iter_mut().for_each(|side| *side = (*side / 2).max(1));
    }
}

/// A local size, and why, for a kernel whose result may depend on it.
pub fn local_size(
    usage: &KernelUse,
    signature: &Signature,
    global: &[usize],
    device: &DeviceInfo,
    preset: GuessPreset,
) -> Option<(Vec<usize>, &'static str)> {
    let (mut local, reason) = wanted_group(usage, global.len(), preset)?;
    halve_until(&mut local, device.largest_group(&signature.info));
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
/// caught and put right, so this is generous: on a CPU, where it costs nothing, all that any
/// device is sure to have.
pub fn local_length(
    group: usize,
    element_size: usize,
    count: usize,
    signature: &Signature,
    device: &DeviceInfo,
) -> usize {
    let room = device.local_memory.min(32 << 10).saturating_sub(signature.info.local_memory) as usize;
    let share = 1 << (room / count / element_size).max(1).ilog2();
    let wanted = if device.is_cpu() { share } else { (8 * group).max(1024).min(share) };
    wanted.max(group)
}
