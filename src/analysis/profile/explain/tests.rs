use super::*;
use crate::analysis::profile::occupancy;
use crate::diagnostic::Location;
use crate::results::profile::Counter::{self, *};
use crate::results::profile::{
    AccessKind, AccessProfile, Counters, Example, KernelProfile, LineProfile, MemorySpace, Model,
};

const GPU: Option<usize> = Some(132);
const CPU: Option<usize> = None;

/// Of a kernel that fills a GPU, and has all its counts on one line.
fn profile(line: usize, counts: &[(Counter, u64)]) -> Profile {
    let at = Location::line("k.cl".into(), line, "x = y;");
    let mut totals = Counters::default();
    (totals[Instructions], totals[Operations]) = (1000, 32_000);
    counts.iter().for_each(|&(counter, count)| totals[counter] = count);
    let local_load = AccessProfile {
        at: at.clone(),
        space: MemorySpace::Local,
        kind: AccessKind::Load,
        array: None,
        pieces: 1,
        requests: totals[LocalLoadIdealPasses],
        lanes: 32 * totals[LocalLoadIdealPasses],
        transactions: totals[LocalLoadPasses],
        ideal_transactions: totals[LocalLoadIdealPasses],
        repeated_sectors: 0,
        collisions: 0,
        example: Example::default(),
    };
    let kernel = KernelProfile {
        name: "k".into(),
        at: at.clone(),
        launches: 1,
        range: [1 << 20, 1, 1],
        group: [256, 1, 1],
        is_group_assumed: false,
        groups: 4096,
        local_memory: 0,
        registers: None,
        occupancy: occupancy::of(Model::Nvidia, 256, 0, None),
    };
    let line = LineProfile {
        at,
        kernel: "k".into(),
        executions: 1,
        active_lanes: 32.0,
        counters: totals,
        accesses: vec![local_load],
        heat: 1.0,
    };
    Profile { totals, lines: vec![line], kernels: vec![kernel], ..Profile::default() }
}

fn conflict(ways: u64) -> Profile {
    profile(14, &[(LocalLoadPasses, 100 * ways), (LocalLoadIdealPasses, 100)])
}

/// The quantity, its two amounts, and its side and line.
type Told = (Quantity, f64, f64, Option<(Side, usize)>);

/// Beside a baseline that takes 100 µs.
fn told(variant: &Profile, baseline: &Profile, ratio: f64, device: Option<usize>) -> (Fit, Vec<Told>) {
    let measured = Measured { ratio, baseline_ns: 100_000.0 };
    let explanation = Explanation::of(variant, baseline, Some(measured), device).unwrap();
    let told = |own: Difference| {
        (own.quantity, own.baseline, own.variant, own.place.map(|(side, at)| (side, at.line)))
    };
    (explanation.fit, explanation.differences.into_iter().map(told).collect())
}

#[test]
fn a_cause_is_named_with_its_line_on_either_side() {
    let (strided, coalesced) =
        (profile(9, &[(GlobalLoadSectors, 3200)]), profile(20, &[(GlobalLoadSectors, 400)]));
    let (diverging, together) = (profile(3, &[(Instructions, 4000)]), profile(3, &[]));
    for (variant, baseline, ratio, want) in [
        (&conflict(2), &conflict(8), 0.5, (Quantity::ConflictWays, 8.0, 2.0, Some((Side::Variant, 14)))),
        (&coalesced, &strided, 0.2, (Quantity::GlobalSectors, 3200.0, 400.0, Some((Side::Baseline, 9)))),
        (&strided, &coalesced, 5.0, (Quantity::GlobalSectors, 400.0, 3200.0, Some((Side::Variant, 9)))),
        (&diverging, &together, 3.0, (Quantity::ActiveLanes, 32.0, 8.0, Some((Side::Variant, 3)))),
    ] {
        assert_eq!(told(variant, baseline, ratio, GPU), (Fit::Explains, vec![want]));
    }
}

#[test]
fn a_line_that_both_sides_pay_alike_is_not_blamed() {
    let beside_worse = |mut own: Profile| {
        let worse = profile(3, &[(LocalLoadPasses, 3200), (LocalLoadIdealPasses, 100)]);
        own.totals += worse.totals;
        own.lines.extend(worse.lines);
        own
    };
    let want = vec![(Quantity::ConflictWays, 16.0, 1.0, Some((Side::Variant, 14)))];
    assert_eq!(told(&beside_worse(conflict(1)), &beside_worse(conflict(16)), 0.7, GPU).1, want);
}

#[test]
fn what_takes_back_much_of_a_gain_is_named_too() {
    let strided = profile(9, &[(GlobalLoadSectors, 3200)]);
    let setback = |ways| Explanation::of(&conflict(ways), &strided, None, GPU).unwrap().setback;
    assert_eq!(setback(16).map(|own| (own.quantity, own.variant)), Some((Quantity::ConflictWays, 16.0)));
    assert_eq!(setback(2), None);
}

#[test]
fn what_does_not_match_the_times_is_offered_as_no_cause() {
    for (variant, ratio, device, want) in [
        (2, 1.5, GPU, Fit::Opposite),
        (2, 1.0, GPU, Fit::Overstates),
        (2, 0.98, GPU, Fit::Overstates),
        (8, 0.5, GPU, Fit::Understates),
        (7, 0.05, GPU, Fit::Understates),
        (2, 0.5, CPU, Fit::Coincides),
    ] {
        assert_eq!(told(&conflict(variant), &conflict(8), ratio, device).0, want, "{variant} {ratio}");
    }
    let same = Measured { ratio: 1.0, baseline_ns: 1e5 };
    assert_eq!(Explanation::of(&conflict(8), &conflict(8), Some(same), GPU), None);
}

#[test]
fn a_cpu_is_given_only_the_causes_that_it_has() {
    let mut lean = conflict(1);
    (lean.totals[Instructions], lean.totals[Operations]) = (500, 16_000);
    let quantities =
        |device| Vec::from_iter(told(&lean, &conflict(8), 0.5, device).1.iter().map(|own| own.0));
    assert_eq!(quantities(CPU), [Quantity::Instructions]);
    assert_eq!(quantities(GPU), [Quantity::ConflictWays]);
}

#[test]
fn launches_are_a_cause_only_where_they_are_a_fair_part_of_the_time() {
    let mut many = conflict(1);
    many.kernels[0].launches = 12;
    let want = vec![(Quantity::Launches, 12.0, 1.0, None)];
    assert_eq!(told(&conflict(1), &many, 0.4, GPU), (Fit::Explains, want));
    let long = Measured { ratio: 0.4, baseline_ns: 1e8 };
    assert_eq!(Explanation::of(&conflict(1), &many, Some(long), GPU).unwrap().fit, Fit::Understates);
}

#[test]
fn less_work_can_lose_by_leaving_a_gpu_empty() {
    let launch = |groups, items| {
        let mut profile = conflict(1);
        (profile.kernels[0].groups, profile.kernels[0].group) = (groups, [items, 1, 1]);
        profile
    };
    let few_groups = vec![(Quantity::Groups, 4096.0, 4.0, None)];
    assert_eq!(told(&launch(4, 256), &conflict(8), 4.0, GPU), (Fit::Explains, few_groups));
    assert_eq!(told(&launch(4, 256), &conflict(8), 4.0, CPU).0, Fit::Opposite);
    let few_warps = vec![(Quantity::Warps, 128.0, 16.0, None)];
    assert_eq!(told(&launch(16, 32), &launch(16, 256), 4.0, GPU), (Fit::Explains, few_warps));
}
