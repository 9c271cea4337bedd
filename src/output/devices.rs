//! A device's limits and features, for `clplay devices` and the UI's picker.

use crate::device::protocol::{DeviceInfo, Feature, Obstacle};
use crate::text::human;

/// Pairs of a label and its text.
pub fn facts(device: &DeviceInfo) -> Vec<(&'static str, String)> {
    let features = |has: bool| {
        human::join(
            Feature::ALL.into_iter().filter(|&feature| device.supports(feature) == has).map(Feature::name),
            ", ",
        )
    };
    let memory = [
        (device.global_memory, "global"),
        (device.max_allocation, "per buffer"),
        (device.local_memory, "local"),
        (device.constant_memory, "constant"),
    ];
    let facts = [
        ("unusable", device.obstacle.map_or("", Obstacle::reason).to_owned()),
        ("platform", format!("{} {}", device.platform_index, device.platform)),
        ("driver", format!("{}, OpenCL C {:.1}", device.driver, f64::from(device.language) / 100.0)),
        (
            "compute",
            format!(
                "{}, {} at {} MHz",
                device.kind.word(),
                human::plural(device.compute_units, "compute unit"),
                device.clock_mhz
            ),
        ),
        (
            "work-group",
            format!(
                "up to {} work-items, within {}",
                device.max_group,
                human::join(&device.max_group_sides, "×")
            ),
        ),
        ("memory", human::join(memory.map(|(bytes, what)| format!("{} {what}", human::bytes(bytes))), ", ")),
        ("has", features(true)),
        ("lacks", features(false)),
    ];
    facts.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

pub fn render(device: &DeviceInfo, is_default: bool) -> String {
    let lines: String =
        facts(device).iter().map(|(label, text)| format!("   {label:<11} {text}\n")).collect();
    human::printable(&format!(
        "{}  {}{}\n{lines}",
        device.index,
        device.name,
        if is_default { "  (default)" } else { "" }
    ))
    .into_owned()
}
