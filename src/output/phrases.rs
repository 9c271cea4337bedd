//! The short texts that the UI and every report share, so that all of them say the same.

use std::collections::HashMap;

use crate::data::Array;
use crate::device::protocol::DeviceInfo;
use crate::diagnostic::Diagnostic;
use crate::results::{Change, Counts, Outcome, Peak, StageResult, Status, Stop, VariantResult, Work};
use crate::stats::{Comparison, Verdict};
use crate::text::human;
use crate::variants::{Param, VariantKey};

pub fn device(device: &DeviceInfo) -> String {
    format!("{} ({})", device.name, device.short_platform())
}

/// `25.1× ±0.2 faster`, `3.4% ±0.5 slower`, `20.0× faster (9.10–44.0×)`, `same ±1.2%` or `unclear: 0.93–1.21×`.
pub fn comparison(comparison: &Comparison) -> String {
    let ratio = comparison.ratio;
    let factor = ratio.estimate.max(ratio.estimate.recip());
    let (word, width) = (comparison.verdict.word(), factor * ratio.half_width());
    match comparison.verdict {
        // So wide an interval is lopsided, which ± would hide.
        Verdict::Faster | Verdict::Slower if ratio.half_width() > 0.2 => {
            let ends = if ratio.estimate < 1.0 {
                [ratio.high, ratio.low].map(f64::recip)
            } else {
                [ratio.low, ratio.high]
            };
            format!("{}× {word} ({}×)", human::three_digits(factor), ends.map(human::three_digits).join("–"))
        }
        Verdict::Faster | Verdict::Slower if factor < 1.2 => {
            format!("{:.1}% ±{:.1} {word}", (factor - 1.0) * 100.0, width * 100.0)
        }
        Verdict::Faster | Verdict::Slower => {
            format!("{}× ±{width:.*} {word}", human::three_digits(factor), if factor < 9.995 { 2 } else { 1 })
        }
        Verdict::Same => format!("same ±{:.1}%", (ratio.high - 1.0).max(1.0 - ratio.low) * 100.0),
        _ if !ratio.is_sure => "unclear: too few samples".to_owned(),
        _ => format!("unclear: {}–{}×", human::three_digits(ratio.low), human::three_digits(ratio.high)),
    }
}

/// How a variant stands against its baseline, or why it does not.
pub fn standing(variant: &VariantResult) -> String {
    match (variant.budget_failure(), &variant.comparison) {
        (Some(failure), Some(found)) => return format!("{failure}; {}", comparison(found)),
        (Some(failure), None) => return failure.to_owned(),
        (None, _) => {}
    }
    match (variant.status, &variant.comparison, variant.verdict) {
        (Status::Ok, Some(_), _) if variant.same_as == variant.baseline => "as the baseline".to_owned(),
        (Status::Ok, Some(_), Some(Verdict::Unclear)) if variant.timing.is_dropped => {
            format!("dropped after {}", human::plural(variant.timing.samples.len(), "round"))
        }
        (Status::Ok, Some(_), Some(Verdict::Unclear)) if variant.timing.is_baseline_dropped => {
            "no verdict: baseline dropped".to_owned()
        }
        (Status::Ok, Some(found), _) => comparison(found),
        (Status::Ok, None, Some(verdict)) => verdict.word().to_owned(),
        (Status::Ok, ..) if variant.is_unstable => "no verdict: result varies".to_owned(),
        (Status::Ok, ..)
            if variant.baseline.is_some() && !variant.is_comparable && variant.inspection.is_none() =>
        {
            "no verdict: outputs differ".to_owned()
        }
        (Status::Ok | Status::Pending, ..) => String::new(),
        _ => failure(variant),
    }
}

/// `about 4.20 ms`, for a variant that was verified and never sampled.
pub fn launch_time(variant: &VariantResult) -> Option<String> {
    Some(format!("about {}", human::duration(variant.launch_ns()? as f64)))
}

/// A few words on what is wrong.
pub fn failure(variant: &VariantResult) -> String {
    // A finding names its own kind, and so does a budget.
    if variant.inspection.is_some() || variant.budget_failure().is_some() {
        return cause(variant).to_owned();
    }
    let wrong =
        variant.mismatch.as_ref().and_then(|(name, mismatch)| Some((name, mismatch, variant.buffer(name)?)));
    if let Some((name, mismatch, buffer)) = wrong {
        return format!(
            "{} of {} differ, first at {}",
            mismatch.count,
            human::count(buffer.lanes()),
            crate::data::label_lane(name, &buffer.ty, &buffer.shape, mismatch.first.lane)
        );
    }
    if variant.status == Status::Pending {
        return "not run".to_owned();
    }
    format!("{}: {}", variant.status.words(), cause(variant))
}

/// The message that explains a variant's status, without the variant's name.
pub fn cause(variant: &VariantResult) -> &str {
    variant.problem().map_or("", Diagnostic::detail)
}

/// How a variant stands against its earlier self.
pub fn change(change: &Change) -> String {
    let output = if change.has_new_output { "output changed" } else { "" };
    match &change.comparison {
        _ if change.is_unchanged => "unchanged".to_owned(),
        _ if change.has_new_sizes => "new sizes".to_owned(),
        Some(found) if change.has_new_output => format!("{output}, {}", comparison(found)),
        Some(found) => comparison(found),
        None => output.to_owned(),
    }
}

/// `global 1M  local auto`
pub fn range(variant: &VariantResult) -> String {
    let Some(launch) = variant.plan.as_ref().map(|plan| plan.first_launch()) else { return String::new() };
    let offset = launch
        .offset
        .as_ref()
        .map(|offset| format!("  offset {}", human::extent(offset)))
        .unwrap_or_default();
    format!(
        "global {}  local {}{offset}",
        human::extent(&launch.global),
        launch.local.as_ref().map_or("auto".to_owned(), |local| human::extent(local))
    )
}

/// Stands before a rate whose bytes or arithmetic come from the profile.
pub const MODELLED: &str = "≈";

/// `2950 GB/s (97%)` and `≈512 GFLOP/s (1%)`, as far as `bytes` and `flops` are stated or modelled.
pub fn throughput(variant: &VariantResult) -> [Option<String>; 2] {
    let text = |work: Option<Work>, rate: Option<f64>, unit: &str, share: Option<f64>| {
        let (mark, rate) = (if work?.is_modelled { MODELLED } else { "" }, rate?);
        let share = share.map(|share| format!(" ({:.0}%)", 100.0 * share));
        Some(format!("{mark}{} {unit}{}", human::three_digits(rate), share.unwrap_or_default()))
    };
    let [of_bandwidth, of_compute] = variant.shares_of_peak();
    [
        text(variant.bytes(), variant.gigabytes_per_second(), "GB/s", of_bandwidth),
        text(variant.flops(), variant.gigaflops(), "GFLOP/s", of_compute),
    ]
}

/// What [`MODELLED`] means, if any rate has it.
pub fn modelled_rates(outcome: &Outcome) -> Option<String> {
    let measured = outcome.variants.iter().filter(|variant| variant.timing.median().is_some());
    let mut works = measured.flat_map(|variant| [variant.bytes(), variant.flops()]).flatten();
    let text = format!("{MODELLED} marks modelled bytes or flops, divided by the measured time");
    works.any(|work| work.is_modelled).then_some(text)
}

/// `20.1 GB/s, 96.0 GFLOP/s`
pub fn peak(peak: Peak) -> String {
    let [bandwidth, compute] = [peak.gigabytes_per_second, peak.gigaflops].map(human::three_digits);
    format!("{bandwidth} GB/s, {compute} GFLOP/s")
}

/// Why a rate is above the device's peak, if one is.
pub fn above_peak(variant: &VariantResult) -> Option<&'static str> {
    match variant.shares_of_peak().map(|share| share.is_some_and(is_above_peak)) {
        [true, _] => Some("above the peak, data probably comes from a cache; --cold evicts it"),
        [_, true] => Some("above the peak, the kernel probably does fewer flops than are counted"),
        _ => None,
    }
}

/// A good kernel can beat the probe by a little.
pub fn is_above_peak(share: f64) -> bool {
    share > 1.1
}

/// The times of a pipeline that are no kernel's, each with what it is.
pub fn shares(variant: &VariantResult) -> Vec<(String, f64)> {
    let transfers = variant.transfers().map(|own| (format!("fills, copies ×{}", own.count), own));
    let gaps = variant.waits().map(|own| (format!("gaps, {}", human::plural(own.count, "wait")), own));
    transfers.into_iter().chain(gaps).filter_map(|(what, own)| Some((what, own.median_ns?))).collect()
}

/// `32 registers, 1 KiB private`, leaving out what is zero or unknown.
pub fn resources(stage: &StageResult) -> String {
    let amount = |bytes: Option<u64>, what: &str| {
        bytes.filter(|&bytes| bytes > 0).map(|bytes| format!("{} {what}", human::bytes(bytes)))
    };
    let registers = stage.registers.map(|registers| format!("{} registers", registers.used));
    let parts = [
        registers,
        amount(stage.registers.map(|registers| registers.spilled_bytes), "spilled"),
        amount(stage.private_memory, "private"),
        amount(Some(stage.local_memory), "local"),
    ];
    human::join(parts.into_iter().flatten(), ", ")
}

/// `4096 instructions`, and whether that is an estimate.
pub fn instructions(counts: &Counts) -> String {
    format!("{} instructions{}", counts.instructions, if counts.is_scaled { " (scaled up)" } else { "" })
}

/// Like `1024 load global (4 KiB)`, for each kind.
pub fn accesses(counts: &Counts) -> impl Iterator<Item = String> {
    let kinds = counts.memory.iter();
    let copies =
        (counts.block_copies > 0).then(|| format!("{} block copy (size unknown)", counts.block_copies));
    kinds.map(|(kind, own)| format!("{} {kind} ({})", own.count, human::bytes(own.bytes))).chain(copies)
}

/// `min 0  max 9120  mean 4410`, and whatever is no finite number.
pub fn summary(array: &Array) -> String {
    let summary = array.summary();
    let range = (summary.finite > 0).then(|| {
        format!(
            "min {}  max {}  mean {}",
            human::figure(summary.min),
            human::figure(summary.max),
            human::figure(summary.mean())
        )
    });
    let is_float = array.ty.scalar().is_none_or(|scalar| scalar.is_float());
    let counts = [
        (summary.nans, "NaN", is_float),
        (summary.infinities, "inf", false),
        (array.unwritten.len(), "unwritten", false),
    ];
    human::join(
        range.into_iter().chain(
            counts
                .into_iter()
                .filter(|(count, _, always)| *count > 0 || *always)
                .map(|(count, what, _)| format!("{what} {count}")),
        ),
        "  ",
    )
}

/// An element as one text: `3`, `(1, 2, 3)` or `{kind: 1, dir.x: 2, …}`. `·` was never written.
pub fn element(array: &Array, element: usize) -> String {
    element_as(array, array, element)
}

/// A lane of `values` as if it had the type of `array`.
pub fn lane_as(array: &Array, values: &Array, lane: usize) -> String {
    values.get(lane).map_or_else(|| "·".to_owned(), |value| array.layout.scalar(lane).show(value))
}

/// An element of `values` as if it had the type of `array`.
pub fn element_as(array: &Array, values: &Array, element: usize) -> String {
    let lanes = array.layout.lanes();
    let value = |lane: usize| lane_as(array, values, element * lanes + lane);
    match (lanes, array.ty.scalar()) {
        (1, Some(_)) => value(0),
        (_, Some(_)) => format!("({})", human::some_of((0..lanes.min(64)).map(value))),
        _ => format!(
            "{{{}}}",
            human::some_of((0..lanes.min(64)).map(|lane| format!(
                "{}: {}",
                array.ty.lane_path(lane).trim_start_matches('.'),
                value(lane)
            )))
        ),
    }
}

/// A bar of `share` × `width` cells, in eighths.
pub fn bar(share: f64, width: usize) -> String {
    let eighths = ((share.clamp(0.0, 1.0) * width as f64 * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// `built in 130 ms`
pub fn build_time(outcome: &Outcome) -> String {
    let each = |count: usize| human::duration(outcome.compiles.time.as_nanos() as f64 / count as f64);
    match outcome.compiles.count {
        0 => "no compile needed".to_owned(),
        1 => format!("built in {}", each(1)),
        count => format!("{count} builds of {} each", each(count)),
    }
}

/// `412 rounds in 0.80 s`, and why there were no more.
pub fn rounds(outcome: &Outcome) -> Option<(String, Stop)> {
    let (stop, time) = outcome.stop?;
    let to_the_end = outcome.variants.iter().filter(|variant| !variant.timing.is_dropped);
    let counts = to_the_end.map(|variant| variant.timing.samples.len());
    let rounds = counts.filter(|&rounds| rounds > 0).min()?;
    Some((format!("{} in {}", human::plural(rounds, "round"), human::duration(time.as_nanos() as f64)), stop))
}

/// `412 rounds in 0.80 s; stopped because the intervals were tight`
pub fn stop(outcome: &Outcome) -> Option<String> {
    let (rounds, stop) = rounds(outcome)?;
    if outcome.is_sharpening {
        return Some(format!("{rounds} so far"));
    }
    let dropped = match outcome.variants.iter().filter(|variant| variant.timing.is_dropped).count() {
        0 => String::new(),
        count => format!(", with {} dropped on the way", human::plural(count, "variant")),
    };
    Some(format!("{rounds}{dropped}; stopped because {}", stop.reason()))
}

/// `n = 1024, m = 4`
pub fn values<'a>(params: impl IntoIterator<Item = &'a Param>) -> String {
    human::join(params.into_iter().map(|param| format!("{} = {}", param.name, param.value)), ", ")
}

/// Where a `scale` shows one variant surely overtaking its baseline, or falling behind it.
pub fn crossings(outcome: &Outcome) -> Vec<String> {
    let mut last_decided: HashMap<VariantKey, &VariantResult> = HashMap::new();
    let mut crossings = Vec::new();
    for after in &outcome.variants {
        let verb = match after.verdict {
            Some(Verdict::Faster) => "overtakes",
            Some(Verdict::Slower) => "falls behind",
            _ => continue,
        };
        let series = after.key().without_size();
        let Some(before) = last_decided.insert(series.clone(), after) else { continue };
        let baseline = |variant| outcome.baseline_of(variant).map(|baseline| baseline.key().without_size());
        if let Some(rival) = baseline(after)
            && before.verdict != after.verdict
            && baseline(before).as_ref() == Some(&rival)
        {
            let [from, to] = [before, after].map(|variant| values(variant.key().size()));
            crossings.push(format!("{series} {verb} {rival} between {from} and {to}"));
        }
    }
    crossings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::{Interval, Margins};

    #[test]
    fn ratios_read_as_factors_or_percentages() {
        let text = |estimate: f64, verdict| {
            comparison(&Comparison {
                ratio: Interval { estimate, low: estimate / 1.01, high: estimate * 1.01, is_sure: true },
                verdict,
                margins: Margins::CPU,
            })
        };
        assert_eq!(text(0.04, Verdict::Faster), "25.0× ±0.3 faster");
        assert_eq!(text(1.05, Verdict::Slower), "5.0% ±1.1 slower");
        assert_eq!(text(1.0, Verdict::Same), "same ±1.0%");
        assert_eq!(text(1.02, Verdict::Unclear), "unclear: 1.01–1.03×");
        let ratio = Interval { estimate: 0.05, low: 0.025, high: 0.5, is_sure: true };
        let wide = Comparison { ratio, verdict: Verdict::Faster, margins: Margins::CPU };
        assert_eq!(comparison(&wide), "20.0× faster (2.00–40.0×)");
    }
}
