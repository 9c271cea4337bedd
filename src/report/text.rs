//! The readable result of `clplay run`.

use super::{phrases, table};
use crate::engine::{Mode, Outcome, Status, VariantResult};
use crate::human;

const BAR_WIDTH: usize = 16;
const PREVIEW_WIDTH: usize = 72;

/// Empty if there are no variants: the diagnostics then say everything.
pub fn render(outcome: &Outcome) -> String {
    if outcome.variants.is_empty() {
        return String::new();
    }
    let files = human::join(outcome.sources.iter().map(|code| &code.unit.main().name), ", ");
    let title = format!(
        "{files} on {}, {}",
        human::join(outcome.devices.iter().map(|device| phrases::device(device)), ", "),
        phrases::build_time(outcome)
    );
    let peaks = outcome.devices.iter().filter_map(|device| {
        outcome.variants.iter().filter(|variant| variant.device == *device).find_map(|variant| variant.peak)
    });
    let peaks = peaks.map(|peak| {
        format!(
            "percentages are of the measured peak: {} GB/s, {} GFLOP/s",
            human::three_digits(peak.gigabytes_per_second),
            human::three_digits(peak.gigaflops)
        )
    });
    let notes = phrases::stop(outcome).into_iter().chain(peaks).chain(phrases::crossings(outcome)).collect();
    let sections =
        [vec![title], variants(outcome), notes, outputs(outcome), guesses(outcome), printf(outcome)];
    let text =
        human::join(sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")), "\n\n");
    human::printable(&text).into_owned() + "\n"
}

fn variants(outcome: &Outcome) -> Vec<String> {
    let has_one_baseline = outcome
        .variants
        .iter()
        .filter(|variant| variant.verdict == Some(crate::stats::Verdict::Baseline))
        .count()
        <= 1;
    let mut rows = Vec::new();
    for variant in &outcome.variants {
        let name = format!("{} {}", variant.status.mark(), variant.name);
        if variant.status != Status::Ok {
            rows.push(vec![name, phrases::failure(variant)]);
            rows.extend(counts(variant).map(|counts| vec![String::new(), counts]));
            continue;
        }
        let stages = variant.stages();
        let baseline = outcome
            .baseline_of(variant)
            .filter(|_| !has_one_baseline && variant.comparison.is_some())
            .map(|baseline| format!(" vs {}", baseline.name));
        let [bandwidth, flops] = phrases::throughput(variant).map(Option::unwrap_or_default);
        let change = variant
            .change
            .as_ref()
            .map(|change| format!("since {}: {}", change.since, phrases::change(change)));
        let resources = if let [only] = &stages[..] { phrases::resources(only) } else { String::new() };
        rows.push(match variant.timing.median() {
            Some(median) => vec![
                name,
                human::duration(median),
                phrases::bar(phrases::share_of_slowest(outcome, variant).unwrap_or(0.0), BAR_WIDTH),
                phrases::standing(variant) + &baseline.unwrap_or_default(),
                bandwidth,
                flops,
                resources,
                change.unwrap_or_default(),
            ],
            None => vec![
                name,
                counts(variant).unwrap_or_else(|| {
                    human::join(
                        [
                            "ok".to_owned(),
                            phrases::range(variant),
                            phrases::standing(variant),
                            change.unwrap_or_default(),
                        ]
                        .iter()
                        .filter(|part| !part.is_empty()),
                        "  ",
                    )
                }),
            ],
        });
        for (stage, median) in
            stages.iter().filter_map(|stage| Some((stage, stage.median_ns?))).filter(|_| stages.len() > 1)
        {
            let times = if stage.launches == 1 { String::new() } else { format!(" ×{}", stage.launches) };
            rows.push(vec![
                format!("    {}{times}", stage.kernel),
                human::duration(median),
                phrases::resources(stage),
            ]);
        }
    }
    table::align(&rows, if outcome.stop.is_some() { &[1, 4, 5] } else { &[] })
}

fn counts(variant: &VariantResult) -> Option<String> {
    let counts = variant.counts.as_ref()?;
    let memory = counts
        .memory
        .iter()
        .map(|(kind, (accesses, bytes))| format!(", {accesses} {kind} ({})", human::bytes(*bytes)));
    Some(format!("{} instructions{}", counts.instructions, memory.collect::<String>()))
}

/// The outputs of each variant that is not merely the same as its baseline.
fn outputs(outcome: &Outcome) -> Vec<String> {
    let is_distinct = |(at, variant): &(usize, &std::sync::Arc<VariantResult>)| {
        variant.baseline == Some(*at) || !variant.is_comparable
    };
    let shown: Vec<_> = outcome
        .variants
        .iter()
        .enumerate()
        .filter(is_distinct)
        .map(|(_, variant)| variant)
        .take(8)
        .filter(|_| outcome.mode != Mode::Check)
        .collect();
    let mut lines = Vec::new();
    for variant in &shown {
        for (name, array) in variant
            .buffers
            .iter()
            .filter(|buffer| buffer.is_output())
            .filter_map(|buffer| Some((&buffer.name, buffer.after.as_ref()?)))
        {
            let owner = if shown.len() > 1 { format!("{}: ", variant.name) } else { String::new() };
            lines.push(format!("{owner}{name}  {}  {}", array.describe(), phrases::summary(array)));
            let mut preview = String::from(" ");
            let count = (0..array.len()).take_while(|&element| {
                let text = phrases::element(array, element);
                let fits = element == 0 || preview.len() + text.len() < PREVIEW_WIDTH;
                preview.extend(fits.then(|| format!(" {text}")));
                fits
            });
            let is_cut = count.count() < array.len();
            lines.push(preview + if is_cut { " …" } else { "" });
        }
    }
    lines
}

fn guesses(outcome: &Outcome) -> Vec<String> {
    let plans = || outcome.variants.iter().filter_map(|variant| variant.plan.as_ref());
    let mut lines = Vec::new();
    for guess in plans().flat_map(|plan| &plan.guesses) {
        let is_shared = plans().all(|plan| plan.guesses.iter().any(|other| other.text == guess.text));
        let line = format!(
            "  {}{}",
            guess.text,
            guess
                .kernel
                .as_ref()
                .filter(|_| !is_shared)
                .map(|kernel| format!(" (for {kernel})"))
                .unwrap_or_default()
        );
        if !lines.contains(&line) && lines.len() < 40 {
            lines.push(line);
        }
    }
    if lines.is_empty() {
        lines
    } else {
        [vec!["guessed (--write-directives puts these in the file):".to_owned()], lines].concat()
    }
}

fn printf(outcome: &Outcome) -> Vec<String> {
    outcome
        .variants
        .iter()
        .filter(|variant| !variant.printf.is_empty())
        .map(|variant| format!("printf of {}:\n{}", variant.name, variant.printf.trim_end()))
        .collect()
}
