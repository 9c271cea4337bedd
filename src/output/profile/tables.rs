//! A profile's figures as rows and columns, which each format then draws in its own way.

use super::events::{self, Event};
use super::listed::{Profiled, Selection};
use super::words;
use crate::output::table::{Table, numbers, words as texts};
use crate::results::profile::{Counter, KernelProfile, Profile};
use crate::text::human;

const OVERVIEW_ROWS: usize = 16;

/// The events of a whole variant, then its work and the occupancy of each kernel.
pub fn totals(profile: &Profile) -> Vec<Event> {
    let mut rows = events::of(&profile.totals);
    let mut add = |title, text| rows.push(Event { title, text, is_wasteful: false });
    let flops = words::amount_of(profile.totals[Counter::Flops], "flop", "flops");
    add("work", format!("{} of global memory moved, {flops}", human::bytes(profile.bytes_moved)));
    let describe = |kernel: &KernelProfile| {
        let bound =
            if kernel.registers.is_none() && kernel.occupancy.limit.is_some() { "at most " } else { "" };
        format!("{bound}{}; {}", words::occupancy(kernel.occupancy), words::footprint(kernel))
    };
    let mut kernels: Vec<String> = Vec::new();
    for kernel in &profile.kernels {
        let owner = if profile.kernels.len() > 1 { format!("{}: ", kernel.name) } else { String::new() };
        let text = owner + &describe(kernel);
        if !kernels.contains(&text) {
            kernels.push(text);
        }
    }
    kernels.into_iter().for_each(|text| add("occupancy", text));
    rows
}

/// One row for each line that ran.
pub(in crate::output) fn lines(Profiled { variant, profile }: Profiled) -> Table {
    let rows = profile.lines.iter().map(|line| {
        let events = events::of(&line.counters).into_iter();
        [
            words::place(variant, &line.at).trim_start_matches("line ").to_owned(),
            words::percent(line.heat),
            words::amount(line.executions),
            words::mean(line.active_lanes),
            line.at.text.trim().to_owned(),
            human::join(events.map(|event| format!("{}: {}", event.title, event.text)), "; "),
        ]
    });
    let columns = [
        numbers("Line"),
        numbers("Heat"),
        numbers("Executions"),
        numbers("Lanes"),
        texts("Source"),
        texts("Accesses and barriers"),
    ];
    Table::new(columns, rows.collect())
}

/// The totals of the variants side by side, fastest first. Far down, only those that are listed remain.
pub(in crate::output) fn overview(selection: &Selection) -> Table {
    let mut all = [&selection.listed[..], &selection.others].concat();
    let last_size = all[selection.listed.len() - 1].variant.key().size();
    all.sort_by_key(|own| (own.variant.key().size() != last_size, own.time()));
    let row = |Profiled { variant, profile }: &Profiled| {
        use Counter::*;
        let sum =
            |counters: [Counter; 2]| counters.iter().map(|&counter| profile.totals[counter]).sum::<u64>();
        let against_ideal = |real, ideal| match (sum(real), sum(ideal)) {
            (0, _) | (_, 0) => String::new(),
            (real, ideal) => format!("{} ({:.1}×)", words::amount(real), real as f64 / ideal as f64),
        };
        let lanes = profile.totals[Operations] as f64 / profile.totals[Instructions].max(1) as f64;
        let emptiest = profile.kernels.iter().min_by_key(|kernel| kernel.occupancy.warps);
        [
            variant.name.clone(),
            against_ideal(
                [GlobalLoadSectors, GlobalStoreSectors],
                [GlobalLoadIdealSectors, GlobalStoreIdealSectors],
            ),
            against_ideal([LocalLoadPasses, LocalStorePasses], [LocalLoadIdealPasses, LocalStoreIdealPasses]),
            words::mean(lanes),
            emptiest.map(|kernel| words::percent(kernel.occupancy.share())).unwrap_or_default(),
            if profile.advice.is_empty() { String::new() } else { profile.advice.len().to_string() },
        ]
    };
    let columns = [
        texts("Variant"),
        numbers("Sectors (of ideal)"),
        numbers("Passes (of ideal)"),
        numbers("Lanes"),
        numbers("Occupancy"),
        numbers("Advice"),
    ];
    let shown =
        all.iter().enumerate().filter(|(at, own)| *at < OVERVIEW_ROWS || selection.lists(own.variant));
    Table::new(columns, shown.map(|(_, own)| row(own)).collect())
}
