//! The short texts about a profile as a whole, its kernels and its accesses.

use crate::diagnostic::Location;
use crate::results::VariantResult;
use crate::results::profile::{
    AccessKind, AccessProfile, KernelProfile, MemorySpace, Model, Occupancy, OccupancyLimit, Profile,
    Sampling,
};
use crate::text::human;
pub use crate::text::human::amount;

/// To be said once beside any figures.
pub const LEFT_OUT: &str = "it leaves out caches, and what a compiler merges or hoists";

/// `NVIDIA`
pub fn vendor(model: Model) -> &'static str {
    match model {
        Model::Nvidia => "NVIDIA",
        Model::Amd => "AMD",
    }
}

/// `a model of an NVIDIA GPU (warps of 32, sectors of 32 bytes, 32 banks of 4 bytes)`
pub fn model(model: Model) -> String {
    let geometry = model.geometry();
    format!(
        "a model of an {} GPU (warps of {}, sectors of {} bytes, {} banks of {} bytes)",
        vendor(model),
        geometry.lanes,
        geometry.sector,
        geometry.banks,
        geometry.word
    )
}

/// `1 request` or `4,096 requests`.
pub fn amount_of(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", amount(count), if count == 1 { one } else { many })
}

/// `32`, `4.1` or `0.3`: a mean, to one decimal unless that is zero.
pub fn mean(value: f64) -> String {
    format!("{value:.1}").trim_end_matches(".0").to_owned()
}

/// `62%`. Only all is `100%`, and only nothing is `0%`.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        small if small > 0.0 && small < 0.5 => "<1%".to_owned(),
        large if large < 100.0 - 1e-6 => format!("{:.0}%", large.min(99.0)),
        _ => "100%".to_owned(),
    }
}

/// `sampled from 16 of 4,096 work-groups, and scaled up`, or `all 16 work-groups traced`.
pub fn sampling(sampling: Sampling) -> String {
    let all = amount_of(sampling.total_groups, "work-group", "work-groups");
    let groups = match (sampling.traced_groups, sampling.total_groups) {
        (1, 1) => all,
        (traced, total) if traced == total => format!("all {all}"),
        (traced, _) => format!("{} of {all}", amount(traced)),
    };
    let rounds = if sampling.is_thinned { "some requests of " } else { "" };
    if sampling.is_exact() {
        format!("{groups} traced")
    } else {
        format!("sampled from {rounds}{groups}, and scaled up")
    }
}

/// `the trace has not seen the traffic through pipes`
pub fn omissions(profile: &Profile) -> Option<String> {
    let all = human::join(profile.omissions.iter().map(|omission| omission.words()), ", or ");
    (!all.is_empty()).then(|| format!("the trace has not seen {all}"))
}

/// How much of the run the figures rest on, as a sentence.
pub fn coverage(profile: &Profile) -> String {
    let parts = [Some(sampling(profile.sampling)), omissions(profile)];
    format!("Coverage: {}.", human::join(parts.into_iter().flatten(), "; "))
}

/// `line 12`, or `lib.h:12` outside the variant's own file.
pub fn place(variant: &VariantResult, at: &Location) -> String {
    if *at.file == *variant.code().main.name {
        format!("line {}", at.line)
    } else {
        format!("{}:{}", at.file, at.line)
    }
}

/// `50% (32 of 64 warps), limited by local memory`
pub fn occupancy(occupancy: Occupancy) -> String {
    let limit = match occupancy.limit {
        None => "",
        Some(OccupancyLimit::GroupSize) => ", limited by the group's size",
        Some(OccupancyLimit::Registers) => ", limited by registers",
        Some(OccupancyLimit::LocalMemory) => ", limited by local memory",
    };
    format!("{} ({} of {} warps){limit}", percent(occupancy.share()), occupancy.warps, occupancy.most_warps)
}

/// What the occupancy follows from: `groups of 16×16, 4 KiB local, registers unknown`.
pub fn footprint(kernel: &KernelProfile) -> String {
    let dimensions = kernel.group.iter().rposition(|&size| size > 1).map_or(1, |last| last + 1);
    let assumed = if kernel.is_group_assumed { " (assumed)" } else { "" };
    let mut parts = vec![format!("groups of {}{assumed}", human::extent(&kernel.group[..dimensions]))];
    if kernel.local_memory > 0 {
        parts.push(format!("{} local", human::bytes(kernel.local_memory)));
    }
    parts.push(kernel.registers.map_or("registers unknown".to_owned(), |used| format!("{used} registers")));
    parts.join(", ")
}

pub fn space(space: MemorySpace) -> &'static str {
    match space {
        MemorySpace::Global => "global",
        MemorySpace::Constant => "constant",
        MemorySpace::Local => "local",
    }
}

pub fn kind(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Load => "load",
        AccessKind::Store => "store",
        AccessKind::Atomic => "atomic",
    }
}

/// `global load`
pub fn access(access: &AccessProfile) -> String {
    format!("{} {}", space(access.space), kind(access.kind))
}

/// The mean for one request: `32 sectors (ideal 4)`, or `1 pass` where that is the ideal.
pub fn cost(space: MemorySpace, requests: u64, transactions: u64, ideal: u64) -> String {
    let [each, ideal] = [transactions, ideal].map(|all| mean(all as f64 / requests.max(1) as f64));
    let unit = match (space, each == "1") {
        (MemorySpace::Global, true) => "sector",
        (MemorySpace::Global, false) => "sectors",
        (_, true) => "pass",
        (_, false) => "passes",
    };
    if each == ideal { format!("{each} {unit}") } else { format!("{each} {unit} (ideal {ideal})") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_neither_hide_a_little_nor_round_up_to_all() {
        assert_eq!([0.0, 0.001, 0.624, 0.999, 1.0].map(percent), ["0%", "<1%", "62%", "99%", "100%"]);
        assert_eq!([0, 999, 1000, 1 << 20].map(amount), ["0", "999", "1,000", "1,048,576"]);
        assert_eq!([32.0, 20.0, 4.13].map(mean), ["32", "20", "4.1"]);
    }

    #[test]
    fn any_sampling_is_said() {
        let of =
            |traced_groups, is_thinned| sampling(Sampling { traced_groups, total_groups: 4096, is_thinned });
        assert_eq!(of(4096, false), "all 4,096 work-groups traced");
        assert_eq!(of(16, false), "sampled from 16 of 4,096 work-groups, and scaled up");
        assert_eq!(of(4096, true), "sampled from some requests of all 4,096 work-groups, and scaled up");
    }
}
