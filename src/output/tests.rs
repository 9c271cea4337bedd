//! Each format for a profile that is made by hand, on a fake device with exact times.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::charts::Charts;
use super::look::Look;
use super::{csv, html, json, markdown, text};
use crate::diagnostic::Location;
use crate::results::profile::{
    AccessKind, AccessProfile, Advice, Cause, Counter, Counters, Example, KernelProfile, LineProfile,
    MemorySpace, Occupancy, OccupancyLimit, Omission, Profile, Request, Sampling,
};
use crate::results::{Outcome, Peak, VariantResult};
use crate::run::fake::{Kernel, Rig};

const SOURCE: &str = "\
//@ global 32
//@ arg out[32]
//@ expect out = i
kernel void gather(global int *out) {
    int i = get_global_id(0);
    out[i] = table[i * STRIDE]; // <b> \x1b[2J and a remark that is too long for any terminal to show it all
}
";
const REQUESTS: u64 = 32768;

/// That of a load whose lanes are `stride` elements apart, beside a store in order.
fn profile(variant: &VariantResult, stride: u64) -> Profile {
    let at = |line| variant.code().main.line(line);
    let sectors = (4 * stride).min(32);
    let mut counters = Counters::default();
    for (counter, each) in [
        (Counter::GlobalLoadRequests, 1),
        (Counter::GlobalLoadSectors, sectors),
        (Counter::GlobalLoadIdealSectors, 4),
        (Counter::GlobalStoreRequests, 1),
        (Counter::GlobalStoreSectors, 4),
        (Counter::GlobalStoreIdealSectors, 4),
        (Counter::Flops, 32),
        (Counter::Operations, 96),
        (Counter::Instructions, 3),
    ] {
        counters[counter] = each * REQUESTS;
    }
    let request =
        Request { width: 4, offsets: (0..32).map(|lane| Some(4 * stride * lane)).collect(), is_load: true };
    let load = AccessProfile {
        at: at(6).at(13..30),
        space: MemorySpace::Global,
        kind: AccessKind::Load,
        array: None,
        pieces: 1,
        requests: REQUESTS,
        lanes: 32 * REQUESTS,
        transactions: sectors * REQUESTS,
        ideal_transactions: 4 * REQUESTS,
        repeated_sectors: 0,
        collisions: 0,
        example: Example { request, ..Example::default() },
    };
    let line = |at: Location, heat, counters, accesses| LineProfile {
        at,
        kernel: "gather".into(),
        executions: 32 * REQUESTS,
        active_lanes: 32.0,
        counters,
        accesses,
        heat,
    };
    let advice = (stride > 1).then(|| Advice {
        at: load.at.clone(),
        cause: Cause::StridedAccess,
        message: format!("neighbours read {} bytes apart <i>", 4 * stride),
        hint: "let neighbouring work-items read neighbouring elements, so that a warp's loads share their sectors"
            .into(),
    });
    Profile {
        sampling: Sampling { traced_groups: 16, total_groups: 4096, is_thinned: false },
        totals: counters,
        bytes_moved: 8 << 20,
        lines: vec![
            line(at(5), 0.04, Counters::default(), Vec::new()),
            line(at(6), 0.96, counters, vec![load]),
        ],
        kernels: vec![KernelProfile {
            range: [4096, 1, 1],
            name: "gather".into(),
            at: at(4),
            launches: 1,
            group: [256, 1, 1],
            is_group_assumed: true,
            groups: 4096,
            local_memory: 48 << 10,
            registers: None,
            occupancy: Occupancy { warps: 32, most_warps: 64, limit: Some(OccupancyLimit::LocalMemory) },
        }],
        advice: Vec::from_iter(advice),
        omissions: vec![Omission::Pipes],
        ..Profile::default()
    }
}

/// A sweep in which a variant takes a millisecond for each element of its stride.
fn profiled(strides: &[u64], directive: &str) -> Outcome {
    let kernel = Kernel::writing(|id| id).timed(|macros, _| Ok(1_000_000 * macros["STRIDE"] as u64));
    let mut rig = Rig::new([("gather", kernel)]);
    rig.overrides =
        vec![format!("define STRIDE in {}", crate::text::human::join(strides, ", ")), directive.into()];
    let mut outcome = rig.measure(SOURCE);
    for (variant, &stride) in outcome.variants.iter_mut().zip(strides) {
        let variant = Arc::make_mut(variant);
        variant.profile = Some(Ok(Arc::new(profile(variant, stride))));
        variant.peak = Some(Peak { gigabytes_per_second: 20.0, gigaflops: 100.0 });
    }
    outcome
}

#[test]
fn a_profile_fits_a_terminal_of_80_columns() {
    let printed =
        text::render(&profiled(&[8, 1], "flops 1M"), Look { is_coloured: false, columns: Some(80) });
    assert!(printed.lines().all(|line| line.width() <= 80), "{printed}");
    assert!(printed.contains(" 1.05 GFLOP/s (1%)\n  └ in the model: line 6: "), "{printed}");
    insta::assert_snapshot!(printed[printed.find("These figures").unwrap()..]);
}

#[test]
fn every_format_has_the_advice_the_explanation_and_the_word_model() {
    let outcome = profiled(&[8, 1], "flops 1M");
    let page = html::render(&outcome);
    let reports = [
        text::render(&outcome, Look::default()),
        markdown::render(&outcome),
        csv::render(&outcome),
        json::render(&outcome),
        page.clone(),
    ];
    for report in &reports {
        for words in
            ["neighbours read 32 bytes apart", "share their sectors", "fewer global sectors", "model"]
        {
            assert!(report.contains(words) && !report.contains('\x1b'), "{words} in {report}");
        }
    }
    assert!(!page.contains("<i>") && !reports[1].contains("apart <i>"));
    assert!(page.contains("--heat: 0.960") && page.contains("32 lanes take 32 sectors (ideal 4)"));
    assert_eq!([r#"class="wire""#, r#"class="block""#].map(|shape| page.matches(shape).count()), [32, 32]);
}

#[test]
fn only_the_rates_that_no_directive_states_are_marked_as_modelled() {
    let outcome = profiled(&[8, 1], "flops 2e6");
    let printed = text::render(&outcome, Look::default());
    assert!(printed.contains(" ≈8.39 GB/s (42%)") && printed.contains(" 2.00 GFLOP/s (2%)"), "{printed}");
    assert!(printed.contains("≈ marks modelled"));
    assert!(Charts::of(&outcome).rooflines()[0].chart.title.ends_with("(modelled)"));
}

#[test]
fn a_long_sweep_lists_its_first_and_its_fastest_and_keeps_the_advice_of_the_others() {
    let printed = text::render(&profiled(&[8, 2, 1, 4, 16], "flops 1M"), Look::default());
    let listed = printed.lines().filter_map(|line| line.split_once("  sampled from")).map(|(name, _)| name);
    assert_eq!(Vec::from_iter(listed), ["gather[STRIDE=8]", "gather[STRIDE=1]"]);
    assert!(printed.contains("neighbours read 64 bytes apart <i> (in gather[STRIDE=16])"), "{printed}");
    assert!(
        printed.contains("3 more variants, use --json, or name one as in -k 'gather[STRIDE=2]'"),
        "{printed}"
    );
}
