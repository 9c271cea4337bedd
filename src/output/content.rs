//! What the Markdown and HTML reports say, as plain text that each then escapes in its own way.

use std::sync::Arc;

use super::table::{Table, numbers, words};
use super::{assurance, lead, phrases, profile, snippet, tuning};
use crate::data::{Array, Wanted};
use crate::diagnostic::Severity;
use crate::results::{BufferResult, Mode, Outcome, Status, VariantId, VariantResult};
use crate::source::SourceFile;
use crate::text::human;

const SHOWN_OUTPUTS: usize = 16;
const SHOWN_ELEMENTS: usize = 8;

pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}

pub fn title(outcome: &Outcome) -> String {
    match &outcome.sources[..] {
        [] => "clplay report".to_owned(),
        sources => human::join(distinct(sources.iter().map(|code| &code.main.name)), ", "),
    }
}

/// `✓ 3 of 3 verified on …`
pub fn headline(outcome: &Outcome) -> String {
    let tally = match outcome.variants.len() {
        0 => "nothing ran".to_owned(),
        all => assurance::tally(outcome, " of ").unwrap_or_else(|| format!("0 of {all} passed")),
    };
    let devices = human::join(outcome.devices.iter().map(|device| phrases::device(device)), ", ");
    let place = if devices.is_empty() { devices } else { format!(" on {devices}") };
    match outcome.exit_code() {
        0 => format!("{} {tally}{place}", outcome.grade().mark()),
        Outcome::INTERRUPTED => format!("{} Interrupted: {tally}{place}", outcome.grade().mark()),
        code => format!("✗ Failed with exit status {code}: {tally}{place}"),
    }
}

/// Those that have a row in the table of results, in its order.
pub fn shown(outcome: &Outcome) -> Vec<VariantId> {
    outcome.sections(outcome.table).into_iter().flat_map(|section| section.shown).collect()
}

pub fn results(outcome: &Outcome) -> Table {
    let row = |id: VariantId| {
        let variant = &outcome.variants[id];
        let launch = phrases::launch_time(variant)
            .filter(|_| outcome.mode == Mode::Measure && variant.status == Status::Ok)
            .filter(|_| variant.timing.samples.is_empty());
        let time = |ns: Option<f64>| ns.map(human::duration).unwrap_or_default();
        let interval = variant.timing.median_interval().filter(|interval| interval.is_sure).map(|interval| {
            format!("{} – {}", human::duration(interval.low), human::duration(interval.high))
        });
        let baseline = variant.comparison.and(outcome.baseline_of(variant));
        let [bandwidth, compute] = phrases::throughput(variant).map(Option::unwrap_or_default);
        [
            format!("{} {}", assurance::mark(variant), variant.name),
            assurance::in_full(variant).unwrap_or_default(),
            time(variant.timing.median()),
            interval.unwrap_or_default(),
            launch.unwrap_or_default(),
            lead::against_best(&outcome.ranking, id),
            phrases::standing(variant),
            baseline.map(|baseline| baseline.name.clone()).unwrap_or_default(),
            lead::same_code(outcome, variant).unwrap_or_default(),
            bandwidth,
            compute,
            profile::explanation::Wording::of(outcome, variant)
                .map(|found| found.sentence())
                .unwrap_or_default(),
        ]
    };
    let columns = [
        words("Variant"),
        words("Checks"),
        numbers("Median"),
        numbers("99% interval"),
        numbers("One launch"),
        numbers("Vs best"),
        words("Result"),
        words("Against"),
        words("Shared"),
        numbers("Bandwidth"),
        numbers("Compute"),
        words("What differs, by the model"),
    ];
    Table::new(columns, shown(outcome).into_iter().map(row).collect())
}

/// Sentences that go under the results.
pub fn notes(outcome: &Outcome) -> Vec<String> {
    let peaks = outcome.variants.iter().filter_map(|variant| {
        let peak = phrases::peak(variant.peak?);
        Some(format!("Percentages are of the measured peak of {}: {peak}", variant.device().name))
    });
    let sections = outcome.sections(outcome.table);
    let left_out = sections.iter().filter_map(|section| lead::left_out_with_hint(outcome, section));
    left_out
        .chain(if outcome.tuning.is_some() { tuning::summary(outcome) } else { lead::answers(outcome) })
        .chain(assurance::clean_check(outcome))
        .chain(phrases::crossings(outcome))
        .chain(phrases::stop(outcome))
        .chain(distinct(peaks))
        .chain(phrases::modelled_rates(outcome))
        .chain(outcome.variants.iter().find_map(|variant| phrases::above_peak(variant)).map(String::from))
        .collect()
}

/// One row for each stage of each variant that the results show.
pub fn launches(outcome: &Outcome) -> Table {
    let mut rows = Vec::new();
    for variant in shown(outcome).into_iter().map(|id| &outcome.variants[id]) {
        let Some(plan) = &variant.plan else { continue };
        let is_pipeline = plan.timed.launch_count() > 1;
        for (stage, planned) in variant.stages().iter().zip(&plan.timed.stages) {
            let Some(launch) = &planned.first_launch else { continue };
            rows.push([
                variant.name.clone(),
                stage.kernel.clone(),
                if is_pipeline { stage.launches.to_string() } else { String::new() },
                if is_pipeline {
                    stage.median_ns.map(human::duration).unwrap_or_default()
                } else {
                    String::new()
                },
                human::extent(&launch.global),
                launch.local.as_deref().map_or("auto".to_owned(), human::extent),
                launch.offset.as_deref().map(human::extent).unwrap_or_default(),
                phrases::resources(stage),
                plan.program.options.clone(),
            ]);
        }
    }
    let columns = [
        words("Variant"),
        words("Kernel"),
        numbers("Launches"),
        numbers("Median"),
        numbers("Global"),
        numbers("Local"),
        numbers("Offset"),
        words("Resources"),
        words("Build options"),
    ];
    Table::new(columns, rows)
}

pub struct Output<'a> {
    pub variant: &'a VariantResult,
    pub buffer: &'a BufferResult,
    pub array: &'a Array,
}

impl<'a> Output<'a> {
    /// What was wanted, if the output misses it.
    pub fn wrong(&self) -> Option<&'a Wanted> {
        self.buffer.wanted.as_deref().filter(|wanted| !wanted.wrong.is_empty())
    }
}

/// The first outputs, of the variants that do not merely agree with their baselines. Wrong ones come first.
pub fn outputs(outcome: &Outcome) -> Vec<Output<'_>> {
    let mut found = Vec::new();
    for (at, variant) in outcome.variants.iter().enumerate() {
        if variant.is_comparable && variant.baseline.is_some_and(|baseline| baseline != at) {
            continue;
        }
        let kept = variant
            .buffers
            .iter()
            .filter_map(|buffer| Some(Output { variant, buffer, array: buffer.after.as_ref()? }));
        found.extend(kept.filter(|output| output.buffer.is_output() || output.wrong().is_some()));
    }
    found.sort_by_key(|output| output.wrong().is_none());
    found.truncate(SHOWN_OUTPUTS);
    found
}

pub fn output_table(outcome: &Outcome) -> Table {
    let row = |Output { variant, buffer, array }: Output| {
        let first = (0..array.len().min(SHOWN_ELEMENTS.div_ceil(array.ty.lanes())))
            .map(|element| phrases::element(array, element))
            .collect::<Vec<_>>();
        let more = if first.len() < array.len() { " …" } else { "" };
        [
            variant.name.clone(),
            buffer.name.clone(),
            array.describe(),
            assurance::check_of(variant, buffer).unwrap_or_default(),
            phrases::summary(array),
            first.join(" ") + more,
        ]
    };
    let columns = ["Variant", "Buffer", "Type", "Check", "Summary", "First values"].map(words);
    Table::new(columns, outputs(outcome).into_iter().map(row).collect())
}

/// The first wrong values of each output.
pub fn wrong_values(outcome: &Outcome) -> Table {
    let mut rows = Vec::new();
    for output in outputs(outcome) {
        let (Some(wanted), array) = (output.wrong(), output.array) else { continue };
        rows.extend(wanted.wrong.iter().take(SHOWN_ELEMENTS).map(|lane| {
            let [got, want] = [array, &wanted.values].map(|values| phrases::lane_as(array, values, lane));
            [output.variant.name.clone(), array.label(&output.buffer.name, lane), got, want]
        }));
    }
    Table::new([words("Variant"), words("Value"), numbers("Got"), numbers("Want")], rows)
}

pub fn guesses(outcome: &Outcome) -> Table {
    let all =
        outcome.variants.iter().filter_map(|variant| variant.plan.as_ref()).flat_map(|plan| &plan.guesses);
    let rows = distinct(all).into_iter().map(|guess| {
        [
            guess.kernel.clone().unwrap_or_default(),
            guess.what.to_string().clone(),
            format!("//@ {}", guess.what.directive()),
        ]
    });
    Table::new(["Kernel", "Guess", "As a directive"].map(words), rows.collect())
}

/// What someone needs to know to repeat the run.
pub fn conditions(outcome: &Outcome) -> Table {
    let mut rows = Vec::new();
    let mut add = |name: &str, value: String| rows.push([name.to_owned(), value]);
    for device in &outcome.devices {
        let units = human::plural(device.compute_units, "compute unit");
        let memory = human::bytes(device.global_memory);
        add("Device", format!("{} ({}, {units}, {memory})", device.name, device.kind.word()));
        add("Platform", format!("{}; {}", device.platform, device.version));
        add("Driver", device.driver.clone());
    }
    add("Mode", outcome.mode.description().to_owned());
    add("Seed", outcome.seed.to_string());
    for directive in &outcome.overrides {
        add("Override", directive.clone());
    }
    add("clplay", env!("CARGO_PKG_VERSION").to_owned());
    Table::new(["Setting", "Value"].map(words), rows)
}

/// Each as the terminal shows it.
pub fn diagnostics(outcome: &Outcome) -> Vec<(Severity, String)> {
    let show = |(diagnostic, variants): (_, Vec<&str>)| {
        let headline = snippet::headline(diagnostic, &variants, outcome.variants.len());
        (diagnostic.severity, snippet::render(diagnostic, &headline, false))
    };
    outcome.all_diagnostics().into_iter().map(show).collect()
}

/// The variants that printed something.
pub fn printers(outcome: &Outcome) -> impl Iterator<Item = &Arc<VariantResult>> {
    outcome.variants.iter().filter(|variant| !variant.printf.is_empty())
}

/// Every file that was compiled, headers too.
pub fn sources(outcome: &Outcome) -> Vec<Arc<SourceFile>> {
    distinct(outcome.sources.iter().flat_map(|code| code.files()))
}
