//! Generated code in words: its summary, and its instructions among their source lines.

use std::fmt::Write;

use super::phrases;
use super::profile::words;
use crate::diagnostic::Location;
use crate::results::code::{
    Caveat, Costly, Instruction, KernelCode, Language, Listing, Resources, Row, Width,
};
use crate::results::{Outcome, VariantResult};
use crate::text::human;

const MOST_LINES_NAMED: usize = 3;
const MOST_SOURCE_BYTES: usize = 200;

/// One line of a listing as it is shown.
#[derive(Clone)]
pub enum Entry {
    /// Where the instructions after it come from.
    Source(Location),
    Code(Row),
    /// One that has no line, among others that have.
    Unplaced(Instruction),
}

/// The rows of a kernel, with a source line wherever that changes.
pub fn interleave(kernel: &KernelCode) -> Vec<Entry> {
    let has_lines = kernel.with_lines() > 0;
    let (mut entries, mut last) = (Vec::new(), None);
    for row in &kernel.rows {
        let at = row.instruction().and_then(|instruction| instruction.at.as_ref());
        if let Some(at) = at
            && last.replace((&at.file, at.line)) != Some((&at.file, at.line))
        {
            entries.push(Entry::Source(at.clone()));
        }
        entries.push(match row {
            Row::Instruction(own) if has_lines && at.is_none() => Entry::Unplaced(own.clone()),
            _ => Entry::Code(row.clone()),
        });
    }
    entries
}

pub fn source_text(at: &Location) -> &str {
    let text = at.text.trim();
    &text[..text.floor_char_boundary(MOST_SOURCE_BYTES)]
}

pub fn address(instruction: &Instruction) -> String {
    instruction.address.map(|address| format!("{address:x}: ")).unwrap_or_default()
}

/// `2 gathers (line 14)` or `no gathers`. Lines of another file than `main` have its name.
fn count(kernel: &KernelCode, kind: Costly, noun: &str, main: &str) -> String {
    let mut places: Vec<(bool, &str, usize)> = kernel
        .of_kind(kind)
        .filter_map(|instruction| instruction.at.as_ref())
        .map(|at| (&*at.file != main, &*at.file, at.line))
        .collect();
    places.sort_unstable();
    places.dedup();
    let place = |&(is_other, file, line): &(bool, &str, usize)| match is_other {
        true => format!("{file}:{line}"),
        false => line.to_string(),
    };
    let named = human::join(places.iter().take(MOST_LINES_NAMED).map(place), ", ");
    let are_all_named = places.len() <= MOST_LINES_NAMED && kernel.of_kind(kind).all(|own| own.at.is_some());
    let more = if are_all_named { "" } else { ", …" };
    let lines = match places.len() {
        0 => String::new(),
        1 => format!(" (line {named}{more})"),
        _ => format!(" (lines {named}{more})"),
    };
    match kernel.of_kind(kind).count() {
        0 => format!("no {noun}s"),
        count => format!("{}{lines}", human::plural(count, noun)),
    }
}

fn widths(kernel: &KernelCode, language: Language) -> Option<String> {
    let what = if language == Language::X86 { "vectors" } else { "global accesses" };
    match (kernel.widest(), kernel.main_width()) {
        (Some(Width::Bits(widest)), Some(Width::Scalar)) => {
            Some(format!("mostly scalar, with {what} of up to {widest} bits"))
        }
        (Some(Width::Bits(widest)), Some(Width::Bits(main))) if main < widest => {
            Some(format!("{what} of up to {widest} bits, mostly {main}"))
        }
        (Some(Width::Bits(widest)), _) => Some(format!("{what} of {widest} bits")),
        _ => (language == Language::X86).then(|| "no vectors".to_owned()),
    }
}

/// `95 instructions, vectors of 256 bits, 2 gathers (line 14), no scatters, no spills`
fn contents(kernel: &KernelCode, language: Language, main: &str) -> String {
    let mut parts = vec![human::plural(kernel.instructions().count(), "instruction")];
    parts.extend(widths(kernel, language));
    for (kind, noun, is_always_named) in [
        (Costly::Gather, "gather", true),
        (Costly::Scatter, "scatter", true),
        (Costly::LaneAccess, "single-lane move", false),
        (Costly::Spill, "spill", true),
        (Costly::Reload, "reload", false),
    ] {
        if language.tells(kind) && (is_always_named || kernel.of_kind(kind).next().is_some()) {
            parts.push(count(kernel, kind, noun, main));
        }
    }
    parts.join(", ")
}

/// `23 registers, 18 scalar registers, 1 KiB local, no scratch`
fn resources(resources: &Resources) -> String {
    let amount = |bytes: u64, none: &str, what: &str| match bytes {
        0 => none.to_owned(),
        _ => format!("{} {what}", human::bytes(bytes)),
    };
    let parts = [
        Some(
            resources
                .registers
                .map_or("registers unknown".into(), |used| human::plural(used as usize, "register")),
        ),
        resources.scalar_registers.map(|used| human::plural(used as usize, "scalar register")),
        resources.spilled.map(|bytes| amount(bytes, "no spills", "spilled")),
        Some(amount(resources.local_memory, "no local memory", "local memory")),
        resources.scratch.map(|bytes| amount(bytes, "no scratch", "scratch")),
    ];
    human::join(parts.into_iter().flatten(), ", ")
}

fn occupancy(resources: &Resources) -> String {
    let Some(occupancy) = resources.occupancy else {
        return "occupancy unknown, as clplay does not know this GPU's limits".into();
    };
    let bound = if resources.registers.is_none() { "at most " } else { "" };
    let assumed = if resources.is_group_assumed { " (assumed)" } else { "" };
    format!("occupancy {bound}{}, with groups of {}{assumed}", words::occupancy(occupancy), resources.group)
}

pub fn caveat(caveat: &Caveat, kernel: &KernelCode) -> String {
    match caveat {
        Caveat::LinesByMatching => {
            let count = kernel.with_lines();
            format!("{count} of the instructions have a line, from their match in the driver's debug build")
        }
        Caveat::CodeDiffers => "no source lines, as the driver's debug build has other code".into(),
        Caveat::LineBuildFailed(why) => format!("no source lines, as the debug build failed: {why}"),
        Caveat::NoLinesGiven => "no source lines, as the driver gives none".into(),
        Caveat::NotLaunched => "no source lines, as they need a launch that ends well".into(),
        Caveat::NeedsSetup => "no source lines, as their build would lack the setup's variables".into(),
        Caveat::MissingFunctions(names) => {
            format!("the figures leave out what libclc lacks: {}", human::some_of(names))
        }
        Caveat::NoPtxas => "registers and spills need NVIDIA's ptxas, which is not on the PATH".into(),
        Caveat::PtxasFailed(why) => format!("registers and spills need ptxas, which {why}"),
        Caveat::GroupTooLarge(most) => {
            format!("this code is for groups of up to {most}; larger ones need reqd_work_group_size")
        }
    }
}

/// The figures of a kernel, in a few lines. Its caveats are not among them.
pub fn summary(kernel: &KernelCode, language: Language, variant: &VariantResult) -> Vec<String> {
    let mut lines = vec![contents(kernel, language, &variant.code().main.name)];
    match &kernel.resources {
        Some(own) => lines.extend([resources(own), occupancy(own)]),
        None => {
            let stage = variant.stages().into_iter().find(|stage| stage.kernel == kernel.name);
            lines.extend(stage.as_ref().map(phrases::resources).filter(|line| !line.is_empty()));
        }
    }
    lines
}

fn summary_with_caveats(kernel: &KernelCode, language: Language, variant: &VariantResult) -> Vec<String> {
    let mut lines = summary(kernel, language, variant);
    lines.extend(kernel.caveats.iter().map(|own| caveat(own, kernel)));
    lines
}

/// Who has generated it, as it reads after "code".
pub fn origin(target: Option<&str>) -> String {
    target.map_or("as the driver generated it".into(), |target| format!("for {target}, by clang and libclc"))
}

/// The summaries of the variants that have their code, to go below the table.
pub fn summaries(outcome: &Outcome) -> String {
    let mut text = String::new();
    for variant in &outcome.variants {
        let Some(listing) = &variant.listing else { continue };
        if text.is_empty() {
            text = format!("\nCode {}\n", origin(listing.target.as_deref()));
        }
        for kernel in &listing.kernels {
            let of_several =
                if listing.kernels.len() > 1 { format!(", {}", kernel.name) } else { String::new() };
            let lines = summary_with_caveats(kernel, listing.language, variant);
            let _ = writeln!(text, "  {}{of_several}: {}", variant.name, lines.join("\n    "));
        }
    }
    human::printable(&text).into_owned()
}

pub fn extension(listing: &Listing) -> &'static str {
    if listing.language == Language::Ptx { "ptx" } else { "asm" }
}

/// The whole listing, with the summary and the source lines as comments.
pub fn file(listing: &Listing, variant: &VariantResult) -> String {
    let is_ptx = listing.language == Language::Ptx;
    let comment = |text: &str| format!("{} {}\n", if is_ptx { "//" } else { ";" }, text.replace('\n', " "));
    let kernel_text = |kernel: &KernelCode| {
        // PTX has a head of its own.
        let mut text = if is_ptx { String::new() } else { format!("{}:\n", kernel.name) };
        text += &comment(&format!("Code {}", origin(listing.target.as_deref())));
        text.extend(summary_with_caveats(kernel, listing.language, variant).iter().map(|line| comment(line)));
        text.extend(interleave(kernel).iter().map(|entry| match entry {
            Entry::Source(at) => comment(&format!("{}:{}  {}", at.file, at.line, source_text(at))),
            Entry::Unplaced(own) => format!("  {}{}  {}", address(own), own.text, comment("no line")),
            Entry::Code(Row::Instruction(own)) => format!("  {}{}\n", address(own), own.text),
            Entry::Code(Row::Other(text)) => format!("{text}\n"),
        }));
        text
    };
    human::printable(&human::join(listing.kernels.iter().map(kernel_text), "\n")).into_owned()
}
