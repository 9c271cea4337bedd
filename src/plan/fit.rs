//! Checks sizes against the device before it is asked, because its own answer is a bare code or a
//! crash. Each message has this run's numbers and a size that would do.

use super::{Buffer, Misfit, PlanError, model};
use crate::build::Signature;
use crate::device::protocol::{Argument, DeviceInfo, ImageKind, Launch, Memory, Space};
use crate::diagnostic::{Diagnostic, Location};
use crate::host;
use crate::lang::LaunchSite;
use crate::text::human;
use crate::text::human::with_article;

fn sides(sizes: &[usize]) -> String {
    human::join(sizes, "×")
}

/// Where a message about the sizes belongs.
pub fn place_of_range(site: &LaunchSite) -> Option<&Location> {
    let stated = site.sizes.local.as_deref().or(site.sizes.global.as_deref());
    stated.map(|stated| &stated.at).or(site.at.as_ref())
}

pub fn range(
    launch: &Launch,
    site: &LaunchSite,
    signature: &Signature,
    device: &DeviceInfo,
) -> Result<(), PlanError> {
    let at = place_of_range(site);
    let refuse = |misfit: Misfit, message: String, hint: String| {
        Err(PlanError::unfit(Diagnostic::input(message).at(at).hint(hint), misfit))
    };
    let unfit = |message: String, hint: String| refuse(Misfit::Device, message, hint);
    for (word, sizes, stated) in [
        ("local", &launch.local, site.sizes.local.as_deref()),
        ("offset", &launch.offset, site.sizes.offset.as_deref()),
    ] {
        if let Some(sizes) = sizes.as_ref().filter(|sizes| sizes.len() != launch.global.len()) {
            let message = format!(
                "the {word} size {} has {}, but the global size {} has {}",
                sides(sizes),
                human::plural(sizes.len(), "dimension"),
                sides(&launch.global),
                launch.global.len()
            );
            return Err(Diagnostic::input(message)
                .at(stated.map(|stated| &stated.at))
                .hint("give both the same number of sizes")
                .into());
        }
    }
    if launch
        .global
        .iter()
        .try_fold(1u64, |items, &side| items.checked_mul(side as u64))
        .is_none_or(|items| items > 1 << 48)
    {
        return unfit(
            format!("the global size {} is more than the limit of 2^48 work-items", sides(&launch.global)),
            "use a smaller one".into(),
        );
    }
    let Some(local) = &launch.local else { return Ok(()) };
    let kernel = &signature.info;
    if let Some(required) = kernel
        .required_group
        .filter(|required| (0..3).any(|at| required[at] != local.get(at).copied().unwrap_or(1)))
    {
        let message = format!(
            "`{}` has reqd_work_group_size({}), but the local size is {}",
            kernel.name,
            human::join(required, ", "),
            sides(local)
        );
        return refuse(
            Misfit::Sizes,
            message,
            "leave `local` out so that it follows the attribute, or change the attribute".into(),
        );
    }
    let (items, most) = (model::items(local), device.largest_group(kernel));
    if items > most {
        let whose = if most < device.max_group {
            format!(" for `{}`, given its registers", kernel.name)
        } else {
            String::new()
        };
        let or_require = match device.largest_required_group() {
            Some(limit) if items <= limit => format!(", or give `{}` a reqd_work_group_size", kernel.name),
            _ => String::new(),
        };
        return unfit(
            format!(
                "a work-group of {} has {items} work-items, but {} allows at most {most}{whose}",
                sides(local),
                device.name
            ),
            format!("use a local size of at most {most} in all{or_require}"),
        );
    }
    for (dimension, &local) in local.iter().enumerate() {
        let place =
            if launch.global.len() > 1 { format!(" in dimension {dimension}") } else { String::new() };
        if let Some(limit) = device.max_group_sides.get(dimension).filter(|&&limit| local > limit) {
            return unfit(
                format!("the local size {local}{place} is more than the {limit} that {} allows", device.name),
                format!("use at most {limit} there"),
            );
        }
    }
    Ok(())
}

/// Local and constant memory of one launch.
pub fn on_chip_memory<'a>(
    launch: &Launch,
    site: &LaunchSite,
    signature: &Signature,
    buffer_at: impl Fn(usize) -> &'a Buffer,
    device: &DeviceInfo,
) -> Result<(), PlanError> {
    let passed = launch
        .arguments
        .iter()
        .map(|argument| if let Argument::Local(size) = argument { *size as u64 } else { 0 })
        .fold(0, u64::saturating_add);
    let local = passed.saturating_add(signature.info.local_memory);
    let amount = |bytes: u64| format!("{bytes} bytes ({})", human::bytes(bytes));
    if local > device.local_memory {
        let message = format!(
            "`{}` needs {} of local memory, but {} has {}",
            launch.kernel,
            amount(local),
            device.name,
            amount(device.local_memory)
        );
        return Err(PlanError::unfit(
            Diagnostic::input(message)
                .at(site.at.as_ref())
                .hint("use smaller `local` arrays, or work through the data a tile at a time"),
            Misfit::Device,
        ));
    }
    for (param, argument) in signature
        .params
        .iter()
        .zip(&launch.arguments)
        .filter(|(param, _)| param.info.space == Space::Constant)
    {
        if let Some(buffer) = argument.buffer().map(&buffer_at)
            && let size = (buffer.size() - argument.offset()) as u64
            && size > device.constant_memory
        {
            let message = format!(
                "`{}` needs {} of constant memory, but {} has {}",
                param.info.name,
                amount(size),
                device.name,
                amount(device.constant_memory)
            );
            return Err(PlanError::unfit(
                Diagnostic::input(message)
                    .at(buffer.at.as_ref())
                    .hint("make it shorter, or declare the parameter `global const`"),
                Misfit::Device,
            ));
        }
    }
    Ok(())
}

/// Checks one more buffer, before anything is allocated for it. `total` is the size of those so far.
pub fn buffer(buffer: &Buffer, total: &mut u64, device: &DeviceInfo) -> Result<(), PlanError> {
    let unfit = |message: String| {
        Err(PlanError::unfit(
            Diagnostic::input(message).at(buffer.at.as_ref()).hint("use a smaller size"),
            Misfit::Device,
        ))
    };
    let described =
        format!("`{}`, {}[{}],", buffer.name, with_article(&buffer.ty), human::extent(&buffer.shape));
    let size =
        buffer.shape.iter().try_fold(buffer.ty.size() as u64, |size, &side| size.checked_mul(side as u64));
    let Some(size) = size.filter(|&size| size <= device.max_allocation) else {
        let needed = size.map_or_else(|| "more than 2^64 bytes".to_owned(), human::bytes);
        return unfit(format!(
            "{described} needs {needed}, but the limit for one buffer on {} is {}",
            device.name,
            human::bytes(device.max_allocation)
        ));
    };
    if let Memory::Image(kind, _) = buffer.memory {
        let limits = if kind == ImageKind::Volume { &device.max_image[2..] } else { &device.max_image[..2] };
        if buffer.shape.iter().rev().zip(limits).any(|(side, limit)| side > limit) {
            return unfit(format!(
                "{described} is larger than the {} that images on {} can be",
                sides(limits),
                device.name
            ));
        }
    }
    *total += size;
    if *total > device.global_memory {
        return unfit(format!(
            "the buffers up to `{}` need {}, but {} has {} of memory",
            buffer.name,
            human::bytes(*total),
            device.name,
            human::bytes(device.global_memory)
        ));
    }
    // The host holds the inputs, the results and the baseline's results, and a CPU device's own copy.
    let on_host = *total * if device.is_cpu() { 3 } else { 2 };
    if on_host > 1 << 28 && on_host > host::memory_bytes() {
        return unfit(format!(
            "the buffers up to `{}` need {} of this machine's memory with their results, but it has {}",
            buffer.name,
            human::bytes(on_host),
            human::bytes(host::memory_bytes())
        ));
    }
    Ok(())
}
