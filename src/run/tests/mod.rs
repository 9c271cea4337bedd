//! The logic of a run, on a fake device. `tests/cli` covers the same ground on real ones.

mod baselines;
mod checks;
mod devices;
mod dropped;
mod frames;
mod journal;
mod launches;
mod racing;
mod restated;
mod retries;
mod retry_budget;
mod scheduling;
mod sharing;
mod sharpening;
mod stopping;
mod strays;
mod tuning;

use super::fake::{Call, Kernel, Rig};
use crate::results::{Outcome, VariantResult};

const SIZES: &str = "//@ global 8\n//@ arg out[8]\n";

/// Directives, and a kernel of each name that writes `out`. It uses each swept macro, or its points would be one.
fn source(directives: &str, kernels: &[&str]) -> String {
    let swept =
        directives.split(';').filter_map(|line| line.trim().strip_prefix("define ")?.split_once(" in "));
    let uses: String = swept.map(|(name, _)| format!("{name}; ")).collect();
    let kernel =
        |name: &&str| format!("kernel void {name}(global int *out) {{ {uses}out[get_global_id(0)] = 0; }}\n");
    let directives: String = directives.split(';').map(|line| format!("//@ {line}\n")).collect();
    format!("{SIZES}{directives}{}", kernels.iter().map(kernel).collect::<String>())
}

fn right() -> Kernel {
    Kernel::writing(|id| 2 * id)
}

fn wrong() -> Kernel {
    Kernel::writing(|id| id)
}

fn column<T>(outcome: &Outcome, field: impl Fn(&VariantResult) -> T) -> Vec<T> {
    outcome.variants.iter().map(|variant| field(variant)).collect()
}

#[track_caller]
fn assert_says(variant: &VariantResult, words: &str) {
    let texts =
        variant.diagnostics.iter().flat_map(|diagnostic| diagnostic.hint.iter().chain([&diagnostic.message]));
    assert!(texts.clone().any(|text| text.contains(words)), "{:#?}", texts.collect::<Vec<_>>());
}

/// The kernel of each first launch since the last call, with its worker.
fn launches(rig: &Rig) -> Vec<(String, usize)> {
    let first = |call| match call {
        Call::Execute { worker, kernel, is_repeat: false } => Some((kernel, worker)),
        _ => None,
    };
    rig.devices[0].take_calls().into_iter().filter_map(first).collect()
}

/// The kernels of each measurement since the last call.
fn measurements(rig: &Rig) -> Vec<String> {
    let prepared =
        |call| if let Call::PrepareTiming(kernels) = call { Some(kernels.join(" ")) } else { None };
    rig.devices[0].take_calls().into_iter().filter_map(prepared).collect()
}
