//! The result for programs. A field that has been released keeps its name and its meaning;
//! `docs/command-line.md` describes each.

mod code;
pub mod course;
mod debug;
mod explanation;
mod lead;
mod mark;
mod profile;
mod run;
mod scalar;
mod tune;
mod variant;

use serde::Serialize;

use crate::device::protocol::{DeviceInfo, Feature, Obstacle};
use crate::results::{Mark, Outcome};

pub const SCHEMA: u32 = 1;

pub fn render(outcome: &Outcome) -> String {
    line(&run::Run::of(outcome))
}

pub fn render_mark(mark: &Mark) -> String {
    line(&mark::Mark::of(mark))
}

/// For `clplay devices`.
pub fn render_devices<'a>(devices: impl Iterator<Item = &'a DeviceInfo>) -> String {
    #[derive(Serialize)]
    struct Devices<'a> {
        schema: u32,
        devices: Vec<Device<'a>>,
    }
    line(&Devices { schema: SCHEMA, devices: devices.map(Device::of).collect() })
}

/// One line. JSON leaves some control characters raw, and those would steer a terminal.
pub fn line(value: &impl Serialize) -> String {
    let raw = serde_json::to_string(value).expect("every key is a string");
    let mut text = String::new();
    for c in raw.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            text += &format!("\\u{:04x}", c as u32);
        } else {
            text.push(c);
        }
    }
    text + "\n"
}

#[derive(Serialize)]
struct Device<'a> {
    platform: &'a str,
    name: &'a str,
    index: usize,
    r#type: String,
    driver: &'a str,
    version: &'a str,
    compute_units: usize,
    global_memory: u64,
    max_allocation: u64,
    local_memory: u64,
    constant_memory: u64,
    max_work_group_size: usize,
    features: Vec<&'static str>,
    unusable: Option<&'static str>,
}

impl<'a> Device<'a> {
    fn of(device: &'a DeviceInfo) -> Self {
        Self {
            platform: &device.platform,
            name: &device.name,
            index: device.index,
            r#type: device.kind.word().to_lowercase(),
            driver: &device.driver,
            version: &device.version,
            compute_units: device.compute_units,
            global_memory: device.global_memory,
            max_allocation: device.max_allocation,
            local_memory: device.local_memory,
            constant_memory: device.constant_memory,
            max_work_group_size: device.max_group,
            features: Feature::ALL
                .into_iter()
                .filter(|&feature| device.supports(feature))
                .map(Feature::name)
                .collect(),
            unusable: device.obstacle.map(Obstacle::reason),
        }
    }
}
