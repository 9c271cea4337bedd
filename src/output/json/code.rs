//! The summary of a variant's generated code.

use serde::Serialize;

use super::profile::Occupancy;
use crate::output::code::caveat;
use crate::results::code::{Costly, KernelCode, Language, Listing, Width};

#[derive(Serialize)]
pub struct Code<'a> {
    target: Option<&'a str>,
    kernels: Vec<Kernel<'a>>,
}

/// A figure is `null` where this kind of code does not tell it.
#[derive(Serialize)]
struct Kernel<'a> {
    name: &'a str,
    instructions: usize,
    instructions_with_line: usize,
    /// 0 for scalar code.
    widest_bits: Option<u32>,
    main_bits: Option<u32>,
    gathers: Option<usize>,
    scatters: Option<usize>,
    lane_moves: Option<usize>,
    spills: Option<usize>,
    reloads: Option<usize>,
    registers: Option<u64>,
    scalar_registers: Option<u64>,
    spilled_bytes: Option<u64>,
    scratch_bytes: Option<u64>,
    local_memory: Option<u64>,
    occupancy: Option<Occupancy>,
    notes: Vec<String>,
}

impl<'a> Code<'a> {
    pub fn of(listing: &'a Listing) -> Self {
        let kernels = listing.kernels.iter().map(|kernel| Kernel::of(kernel, listing.language));
        Self { target: listing.target.as_deref(), kernels: kernels.collect() }
    }
}

impl<'a> Kernel<'a> {
    fn of(kernel: &'a KernelCode, language: Language) -> Self {
        let count = |kind| language.tells(kind).then(|| kernel.of_kind(kind).count());
        let bits = |width| match width {
            Some(Width::Bits(bits)) => Some(bits),
            _ => (language == Language::X86).then_some(0),
        };
        let resources = kernel.resources.as_ref();
        Self {
            name: &kernel.name,
            instructions: kernel.instructions().count(),
            instructions_with_line: kernel.with_lines(),
            widest_bits: bits(kernel.widest()),
            main_bits: bits(kernel.main_width()),
            gathers: count(Costly::Gather),
            scatters: count(Costly::Scatter),
            lane_moves: count(Costly::LaneAccess),
            spills: count(Costly::Spill),
            reloads: count(Costly::Reload),
            registers: resources.and_then(|own| own.registers),
            scalar_registers: resources.and_then(|own| own.scalar_registers),
            spilled_bytes: resources.and_then(|own| own.spilled),
            scratch_bytes: resources.and_then(|own| own.scratch),
            local_memory: resources.map(|own| own.local_memory),
            occupancy: resources.and_then(|own| own.occupancy).map(Occupancy::of),
            notes: kernel.caveats.iter().map(|own| caveat(own, kernel)).collect(),
        }
    }
}
