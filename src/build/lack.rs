//! A feature that the source needs and the device lacks, and what to do about it.

use std::sync::Arc;

use super::{Program, dialect};
use crate::device::protocol::{DeviceInfo, Feature};
use crate::diagnostic::Diagnostic;
use crate::source::Token;
use crate::text::human;

/// The features that the device lacks and the source seems to use, each with a word that says so.
pub fn mentions(program: &Program) -> Vec<(Feature, Token)> {
    let mut used = dialect::needed_features(&program.tree, None);
    used.retain(|(feature, _)| !program.device.supports(*feature));
    used
}

pub fn is_among(feature: Feature, mentions: &[(Feature, Token)]) -> bool {
    mentions.iter().any(|(mentioned, _)| *mentioned == feature)
}

/// A missing feature without which the kernel cannot run, whatever its compiler accepts.
pub fn vital(program: &Program, kernel: &str) -> Option<(Feature, Token)> {
    dialect::needed_features(&program.tree, Some(kernel)).into_iter().find(|&(feature, _)| {
        matches!(feature, Feature::DeviceEnqueue | Feature::Pipes | Feature::Images)
            && !program.device.supports(feature)
    })
}

/// Says that the device lacks `feature`, and which of the `installed` ones has it.
pub fn unsupported(device: &DeviceInfo, feature: Feature, installed: &[Arc<DeviceInfo>]) -> Diagnostic {
    let able: Vec<String> = installed
        .iter()
        .filter(|device| device.obstacle.is_none() && device.supports(feature))
        .map(|device| {
            format!("{} ({}) has it: use -d {}", device.name, device.short_platform(), device.index)
        })
        .collect();
    let elsewhere = if able.is_empty() {
        "no installed device has it; Intel's CPU runtime (intel-opencl-rt on conda-forge) does".to_owned()
    } else {
        human::join(able, "; ")
    };
    let switch = device
        .switch_for(feature)
        .map(|switch| format!(". Or try the driver's experimental support with {switch}"));
    let workaround = match feature {
        Feature::Double => ". Or use float, with constants such as 1.0f",
        Feature::Half => ". Or store halves but compute in float, with vload_half and vstore_half",
        Feature::GenericAddressSpace => ". Or mark each pointer as global, local or private",
        _ => "",
    };
    let message = format!(
        "{} ({}) does not support {} ({})",
        device.name,
        device.short_platform(),
        feature.name(),
        feature.macro_name()
    );
    Diagnostic::device(message).hint(elsewhere + &switch.unwrap_or_default() + workaround)
}
