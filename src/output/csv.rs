//! One row per variant or answer, for spreadsheets and scripts. The columns are always the same.

use super::profile::explanation::Wording;
use super::profile::listed;
use super::{assurance, marks};
use crate::device::protocol::{DeviceInfo, Launch};
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::results::profile::{Counter, Profile};
use crate::results::{Criterion, Mark, Outcome, VariantId, VariantResult, Work};
use crate::stats::{Interval, Spread};
use crate::text::human;

pub fn render(outcome: &Outcome) -> String {
    let mut rows: Vec<_> = (0..outcome.variants.len()).map(|id| row(outcome, Some(id))).collect();
    if rows.is_empty() {
        rows.push(row(outcome, None));
    }
    table(&rows)
}

/// There is at least one.
pub fn render_marks(all: &[Mark]) -> String {
    let row = |mark: &Mark| {
        vec![
            ("file", text(Some(&mark.file))),
            ("passed", mark.has_passed().to_string()),
            ("failed", text(mark.failed.map(Criterion::word))),
            ("reason", text(Some(marks::reason(mark)))),
            ("hint", text(mark.reason().and_then(|reason| reason.hint.as_ref()))),
        ]
    };
    table(&all.iter().map(row).collect::<Vec<_>>())
}

/// Each cell comes with its title.
fn table(rows: &[Vec<(&str, String)>]) -> String {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    let in_memory = "rows of one length can always be written to memory";
    writer.write_record(rows[0].iter().map(|(title, _)| title)).expect(in_memory);
    for row in rows {
        writer.write_record(row.iter().map(|(_, cell)| cell)).expect(in_memory);
    }
    String::from_utf8_lossy(&writer.into_inner().expect(in_memory)).into_owned()
}

/// Titles and cells. A run without variants has one row, which says what went wrong.
fn row(outcome: &Outcome, id: Option<VariantId>) -> Vec<(&'static str, String)> {
    let variant = id.map(|id| &*outcome.variants[id]);
    let plan = variant.and_then(|variant| variant.plan.as_deref());
    let device = variant.map(|variant| variant.device()).or(outcome.devices.first());
    let median =
        variant.and_then(|variant| variant.timing.median_interval()).filter(|interval| interval.is_sure);
    let ratio = variant.and_then(|variant| variant.comparison.as_ref()).map(|comparison| comparison.ratio);

    let of_variant = |pick: fn(&VariantResult) -> String| text(variant.map(pick));
    let of_plan = |pick: fn(&Plan) -> String| text(plan.map(pick));
    let of_device = |pick: fn(&DeviceInfo) -> &String| text(device.map(|device| pick(device)));
    let sizes = |pick: fn(&Launch) -> Option<&Vec<usize>>| {
        text(plan.and_then(|plan| pick(plan.first_launch())).map(|sizes| human::join(sizes, "x")))
    };
    let time = |pick: fn(Spread) -> f64| number(variant.and_then(|variant| variant.timing.spread).map(pick));
    let low = |interval: Interval| interval.low;
    let high = |interval: Interval| interval.high;
    let diagnostics =
        outcome.diagnostics.iter().chain(variant.iter().flat_map(|variant| &variant.diagnostics));
    let mut cells = vec![
        ("variant", of_variant(|variant| variant.name.clone())),
        ("status", variant.map_or("error", |variant| variant.status.word()).to_owned()),
        ("params", of_variant(params)),
        ("median_ns", time(|spread| spread.median)),
        ("median_low_ns", number(median.map(low))),
        ("median_high_ns", number(median.map(high))),
        ("min_ns", time(|spread| spread.min)),
        ("p95_ns", time(|spread| spread.p95)),
        ("samples", of_variant(|variant| variant.timing.samples.len().to_string())),
        (
            "baseline",
            text(variant.and_then(|variant| outcome.baseline_of(variant)).map(|baseline| &baseline.name)),
        ),
        ("verdict", text(variant.and_then(|variant| variant.verdict).map(|verdict| verdict.word()))),
        ("ratio", number(ratio.map(|ratio| ratio.estimate))),
        ("ratio_low", number(ratio.map(low))),
        ("ratio_high", number(ratio.map(high))),
        ("gb_per_s", number(variant.and_then(VariantResult::gigabytes_per_second))),
        ("gflop_per_s", number(variant.and_then(VariantResult::gigaflops))),
        ("global", sizes(|launch| Some(&launch.global))),
        ("local", sizes(|launch| launch.local.as_ref())),
        ("file", of_variant(|variant| variant.code().main.name.to_string())),
        ("device", of_device(|device| &device.name)),
        ("platform", of_device(|device| &device.platform)),
        ("driver", of_device(|device| &device.driver)),
        ("options", of_plan(|plan| plan.program.options.clone())),
        ("overrides", text(Some(outcome.overrides.join("; ")))),
        ("seed", outcome.seed.to_string()),
        ("guesses", of_plan(|plan| human::join(plan.guesses.iter().map(|guess| &guess.what), "; "))),
        ("diagnostics", text(Some(human::join(diagnostics.map(one_line), "; ")))),
        ("assurance", text(variant.and_then(assurance::word))),
        ("unchecked", text(variant.and_then(assurance::gap))),
    ];
    cells.extend(profile_cells(outcome, variant));
    cells.extend(rank_cells(outcome, id));
    cells.push(("interrupted", outcome.is_interrupted.to_string()));
    cells
}

fn rank_cells(outcome: &Outcome, id: Option<VariantId>) -> Vec<(&'static str, String)> {
    let variant = id.map(|id| &*outcome.variants[id]);
    let rank = id.and_then(|id| outcome.ranking.rank(id));
    let lead = rank.map(|rank| &outcome.ranking.leads[rank.lead]);
    let name = |id: VariantId| &outcome.variants[id].name;
    vec![
        ("place", text(rank.map(|rank| rank.place.word()))),
        ("best", text(lead.map(|lead| name(lead.best)))),
        ("ratio_to_best", number(rank.map(|rank| rank.ratio))),
        ("certainty", text(lead.map(|lead| lead.certainty.word()))),
        ("dropped", text(variant.map(|variant| variant.timing.is_dropped.to_string()))),
        ("same_as", text(variant.and_then(|variant| variant.same_as).map(name))),
        ("launch_ns", number(variant.and_then(VariantResult::launch_ns).map(|ns| ns as f64))),
    ]
}

/// Empty without a profile, but for where the rates come from.
fn profile_cells(outcome: &Outcome, variant: Option<&VariantResult>) -> Vec<(&'static str, String)> {
    let profile = variant.and_then(VariantResult::figures);
    let of_profile = |pick: &dyn Fn(&Profile) -> String| text(profile.map(pick));
    let source = |work: fn(&VariantResult) -> Option<Work>| {
        text(variant.and_then(work).map(|work| if work.is_modelled { "modelled" } else { "stated" }))
    };
    let kernels = profile.iter().flat_map(|profile| &profile.kernels);
    let occupancy = kernels.map(|kernel| kernel.occupancy.share()).reduce(f64::min);
    let hottest = profile.and_then(|profile| profile.lines.iter().max_by(|a, b| a.heat.total_cmp(&b.heat)));
    let advice = variant.zip(profile).map(|(variant, profile)| {
        let remarks = listed::advice(listed::Profiled { variant, profile });
        human::join(remarks.iter().map(|remark| format!("{} (fix: {})", remark.message, remark.hint)), "; ")
    });
    let explanation = variant.and_then(|variant| Wording::of(outcome, variant));
    let mut cells = vec![
        ("bytes_source", source(VariantResult::bytes)),
        ("flops_source", source(VariantResult::flops)),
        ("model", of_profile(&|profile| profile.model.word().to_owned())),
        ("groups_traced", of_profile(&|profile| profile.sampling.traced_groups.to_string())),
        ("groups_total", of_profile(&|profile| profile.sampling.total_groups.to_string())),
        ("sampled", of_profile(&|profile| (!profile.sampling.is_exact()).to_string())),
        ("bytes_moved", of_profile(&|profile| profile.bytes_moved.to_string())),
        ("occupancy", number(occupancy)),
        ("hottest_line", text(hottest.map(|line| format!("{}:{}", line.at.file, line.at.line)))),
        ("advice", text(advice)),
        ("explanation", text(explanation.map(|found| found.sentence()))),
    ];
    let total =
        |&counter: &Counter| (counter.name(), of_profile(&|profile| profile.totals[counter].to_string()));
    cells.extend(Counter::ALL.iter().map(total));
    cells
}

fn params(variant: &VariantResult) -> String {
    human::join(variant.key().params.iter().map(|param| format!("{}={}", param.name, param.value)), " ")
}

fn one_line(diagnostic: &Diagnostic) -> String {
    let place = diagnostic.location.as_ref().map(|at| format!("{}:{}: ", at.file, at.line));
    format!("{}{}: {}", place.unwrap_or_default(), diagnostic.severity.word(), diagnostic.message)
}

/// To six decimals, which drops the noise of interpolating between samples.
fn number(value: Option<f64>) -> String {
    value
        .filter(|value| value.is_finite())
        .map(|value| ((value * 1e6).round() / 1e6).to_string())
        .unwrap_or_default()
}

/// A leading apostrophe keeps a spreadsheet from taking the text for a formula.
fn text(value: Option<impl AsRef<str>>) -> String {
    let line = human::printable(value.as_ref().map_or("", AsRef::as_ref)).replace(['\n', '\t'], " ");
    if line.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{line}") } else { line }
}
