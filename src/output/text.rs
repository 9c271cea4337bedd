//! The readable result of `clplay run`, `profile` and `check`.

use crossterm::style::{Attribute, Color, ContentStyle, Stylize};
use unicode_width::UnicodeWidthStr;

use super::look::Look;
use super::profile::listed::Selection;
use super::{assurance, phrases, profile, table};
use crate::data::Array;
use crate::diagnostic::Diagnostic;
use crate::results::{Outcome, Status, VariantResult};
use crate::stats::Verdict;
use crate::text::human;

const BAR_WIDTH: usize = 16;
const PREVIEW_WIDTH: usize = 72;
const SHOWN_VARIANTS: usize = 8;
const SHOWN_GUESSES: usize = 40;

/// The columns of a measured run.
const HEADINGS: [&str; 8] =
    ["  variant", "median", "", "verdict", "bandwidth", "compute", "resources", "last edit"];
const BAR_COLUMN: usize = 2;
const NUMBER_COLUMNS: [usize; 3] = [1, 4, 5];

/// Empty if there are no variants: the diagnostics then say everything.
pub fn render(outcome: &Outcome, look: Look) -> String {
    if outcome.variants.is_empty() {
        return String::new();
    }
    let selection = Selection::of(outcome);
    let paint = |style: ContentStyle, text: &str| look.paint(style, text);
    let block = |style: ContentStyle, lines: Vec<String>| paint(style, &lines.join("\n"));
    let plain = ContentStyle::new();
    let mut sections = vec![
        paint(plain.bold(), &title(outcome)),
        variant_table(outcome, selection.as_ref(), look).join("\n"),
        block(plain, summary(outcome)),
        block(plain.dim(), notes(outcome)),
        block(plain, phrases::crossings(outcome)),
        block(plain, if selection.is_some() { Vec::new() } else { outputs(outcome) }),
        block(plain.dim(), guesses(outcome)),
        block(plain, printf(outcome)),
    ];
    sections.extend(selection.iter().flat_map(|selection| profile::text::render(selection, look)));
    human::join(sections.iter().filter(|section| !section.is_empty()), "\n\n") + "\n"
}

fn title(outcome: &Outcome) -> String {
    let files = human::join(outcome.sources.iter().map(|code| &code.main.name), ", ");
    let devices = human::join(outcome.devices.iter().map(|device| phrases::device(device)), ", ");
    format!("{files} on {devices}, {}", phrases::build_time(outcome))
}

/// A row of the table. Its first cells stand out in the colour of its verdict.
struct Row {
    cells: Vec<String>,
    style: ContentStyle,
}

fn variant_table(outcome: &Outcome, profiles: Option<&Selection>, look: Look) -> Vec<String> {
    let minor = |cells| Row { cells, style: ContentStyle::new().attribute(Attribute::Dim) };
    let mut rows = Vec::new();
    for (at, variant) in outcome.variants.iter().enumerate() {
        if at > 0 && variant.key().size() != outcome.variants[at - 1].key().size() {
            rows.push(minor(Vec::new()));
        }
        rows.push(Row { cells: cells(outcome, variant), style: style(variant) });
        if profiles.is_some_and(|profiles| profiles.lists(variant))
            && let Some(explanation) = profile::words::explanation(outcome, variant)
        {
            let text = look.wrap("  └ ", &explanation.to_string());
            rows.extend(
                text.lines().map(|line| Row { cells: vec![line.to_owned()], style: ContentStyle::new() }),
            );
        }
        rows.extend(details(variant).into_iter().map(minor));
    }
    let is_measured = outcome.stop.is_some();
    if is_measured {
        rows.insert(0, minor(headings(&rows)));
    }
    let printable = |row: &Row| row.cells.iter().map(|cell| human::printable(cell).into_owned()).collect();
    let mut texts: Vec<Vec<String>> = rows.iter().map(printable).collect();
    let numbers: &[usize] = if is_measured { &NUMBER_COLUMNS } else { &[] };
    let is_full = |row: &Vec<String>| row.len() == HEADINGS.len();
    let is_too_wide = |(line, row): (&String, _)| is_full(row) && line.width() > look.width();
    if profiles.is_some() && table::align(&texts, numbers).iter().zip(&texts).any(is_too_wide) {
        texts.iter_mut().filter(|row| is_full(row)).for_each(|row| row[BAR_COLUMN].clear());
    }
    table::align_painted(&texts, numbers, |row, column, text| {
        let is_styled = column < 4 || rows[row].style.attributes.has(Attribute::Dim);
        look.paint(if is_styled { rows[row].style } else { ContentStyle::new() }, text)
    })
}

/// Only over the columns that hold something.
fn headings(rows: &[Row]) -> Vec<String> {
    let is_used = |at: usize| rows.iter().any(|row| row.cells.get(at).is_some_and(|cell| !cell.is_empty()));
    let heading = |(at, heading): (usize, &str)| if is_used(at) { heading.to_owned() } else { String::new() };
    HEADINGS.into_iter().enumerate().map(heading).collect()
}

fn style(variant: &VariantResult) -> ContentStyle {
    let foreground_color = match (variant.status, variant.verdict) {
        (Status::Ok, Some(Verdict::Faster)) if assurance::is_trusted(variant) => Some(Color::DarkGreen),
        (Status::Ok, Some(Verdict::Slower)) => Some(Color::DarkYellow),
        (Status::Ok, _) => None,
        (Status::Skipped | Status::Pending, _) => return ContentStyle::new().dim(),
        _ => Some(Color::DarkRed),
    };
    ContentStyle { foreground_color, ..ContentStyle::new() }
}

fn cells(outcome: &Outcome, variant: &VariantResult) -> Vec<String> {
    let name = format!("{} {}", assurance::mark(variant), variant.name);
    if variant.status != Status::Ok {
        return vec![name, phrases::failure(variant)];
    }
    if let Some(counts) = counts(variant) {
        return vec![name, format!("clean  {counts}")];
    }
    let change = variant.change.as_ref().map(|change| (phrases::change(change), &change.since)).map_or_else(
        String::new,
        |(what, since)| if what.is_empty() { what } else { format!("{what} since {since}") },
    );
    let Some(median) = variant.timing.median() else {
        let word = assurance::word(variant).unwrap_or_default();
        let parts = [word.to_owned(), phrases::range(variant), phrases::standing(variant), change];
        return vec![name, human::join(parts.iter().filter(|part| !part.is_empty()), "  ")];
    };
    // A profile fills both rates, and has the resources beside its occupancy.
    let has_profiles = outcome.variants.iter().any(|variant| variant.figures().is_some());
    let bar_width = if has_profiles { BAR_WIDTH / 2 } else { BAR_WIDTH };
    let bar = phrases::bar(phrases::share_of_slowest(outcome, variant).unwrap_or(0.0), bar_width);
    let [bandwidth, compute] = phrases::throughput(variant).map(Option::unwrap_or_default);
    let resources = match &variant.stages()[..] {
        [only] if !has_profiles => phrases::resources(only),
        _ => String::new(),
    };
    vec![name, human::duration(median), bar, verdict(outcome, variant), bandwidth, compute, resources, change]
}

/// Names the baseline unless it is the only one of its problem size.
fn verdict(outcome: &Outcome, variant: &VariantResult) -> String {
    let standing = phrases::standing(variant);
    let Some(baseline) = variant.comparison.and(outcome.baseline_of(variant)) else {
        return standing;
    };
    let peers = outcome.variants.iter().filter(|other| other.key().size() == variant.key().size());
    let is_only = peers.filter_map(|other| other.baseline).all(|at| Some(at) == variant.baseline);
    if is_only { standing } else { format!("{standing} vs {}", baseline.name) }
}

/// The rows under a variant: a pipeline's steps, or the counts of a failed check.
fn details(variant: &VariantResult) -> Vec<Vec<String>> {
    if variant.status != Status::Ok {
        return counts(variant).map(|counts| vec![String::new(), counts]).into_iter().collect();
    }
    let stages = variant.stages();
    let mut rows = Vec::new();
    for stage in stages.iter().filter(|stage| stages.len() > 1 || stage.launches > 1) {
        let Some(median) = stage.median_ns else { continue };
        let times = if stage.launches == 1 { String::new() } else { format!(" ×{}", stage.launches) };
        let has_resources = stages.len() > 1 && variant.figures().is_none();
        let resources = if has_resources { phrases::resources(stage) } else { String::new() };
        let mut row = vec![format!("    {}{times}", stage.kernel), human::duration(median)];
        row.resize(HEADINGS.len() - 2, String::new());
        row.extend([resources, String::new()]);
        rows.push(row);
    }
    rows
}

fn counts(variant: &VariantResult) -> Option<String> {
    let counts = variant.counts.as_ref()?;
    Some(human::join([phrases::instructions(counts)].into_iter().chain(phrases::accesses(counts)), ", "))
}

/// How many were verified, and what was left unchecked.
fn summary(outcome: &Outcome) -> Vec<String> {
    if let Some(clean) = assurance::clean_check(outcome) {
        return vec![clean];
    }
    let Some(tally) = assurance::tally(outcome, " of ") else { return Vec::new() };
    let failed =
        outcome.variants.iter().filter(|variant| variant.diagnostics.iter().any(Diagnostic::is_error));
    let tally = match failed.count() {
        0 => tally,
        count => format!("{tally}, {count} failed"),
    };
    vec![human::join([tally].into_iter().chain(assurance::gaps(outcome)), "; ")]
}

/// Why measuring stopped, and what the percentages mean.
fn notes(outcome: &Outcome) -> Vec<String> {
    let mut notes = Vec::from_iter(phrases::stop(outcome));
    for device in &outcome.devices {
        let mut own = outcome.variants.iter().filter(|variant| variant.device() == device);
        let Some(peak) = own.find_map(|variant| variant.peak) else { continue };
        let [bandwidth, compute] = [peak.gigabytes_per_second, peak.gigaflops].map(human::three_digits);
        let owner =
            if outcome.devices.len() > 1 { format!(" of device {}", device.index) } else { String::new() };
        notes.push(format!(
            "percentages are of the measured peak{owner}: {bandwidth} GB/s, {compute} GFLOP/s"
        ));
    }
    notes.extend(phrases::modelled_rates(outcome));
    let is_above_peak = |variant: &VariantResult| {
        let rates = variant.gigabytes_per_second().zip(variant.peak);
        rates.is_some_and(|(rate, peak)| rate > 1.1 * peak.gigabytes_per_second)
    };
    if outcome.variants.iter().any(|variant| is_above_peak(variant)) {
        notes.push("above the peak, data probably comes from a cache; --cold evicts it".to_owned());
    }
    notes
}

/// The outputs of each variant that is not merely the same as its baseline.
fn outputs(outcome: &Outcome) -> Vec<String> {
    let all = outcome.variants.iter().enumerate().filter(|(_, variant)| !variant.buffers.is_empty());
    let distinct = all.filter(|(at, variant)| variant.baseline == Some(*at) || !variant.is_comparable);
    let shown: Vec<_> = distinct.take(SHOWN_VARIANTS).collect();
    let mut lines = Vec::new();
    for (_, variant) in &shown {
        let owner = if shown.len() > 1 { format!("{}: ", variant.name) } else { String::new() };
        for buffer in variant.buffers.iter().filter(|buffer| buffer.is_output()) {
            let Some(array) = &buffer.after else { continue };
            lines.push(format!("{owner}{}  {}  {}", buffer.name, array.describe(), phrases::summary(array)));
            lines.push(preview(array));
        }
    }
    lines
}

/// As many of the first elements as fit a line, and at least one.
fn preview(array: &Array) -> String {
    let mut line = String::from(" ");
    for element in 0..array.len() {
        let text = phrases::element(array, element);
        if element > 0 && line.len() + text.len() >= PREVIEW_WIDTH {
            return line + " …";
        }
        line += &format!(" {text}");
    }
    line
}

fn guesses(outcome: &Outcome) -> Vec<String> {
    let plans = || outcome.variants.iter().filter_map(|variant| variant.plan.as_ref());
    let (mut seen, mut lines) = (Vec::new(), Vec::new());
    for guess in plans().flat_map(|plan| &plan.guesses) {
        if seen.contains(&guess) || lines.len() == SHOWN_GUESSES {
            continue;
        }
        seen.push(guess);
        let is_shared = plans().all(|plan| plan.guesses.iter().any(|other| other.what == guess.what));
        let line = match &guess.kernel {
            Some(kernel) if !is_shared => format!("  {} (for {kernel})", guess.what),
            _ => format!("  {}", guess.what),
        };
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if !lines.is_empty() {
        lines.insert(0, "guessed (--write-directives puts these in the file):".to_owned());
    }
    lines
}

fn printf(outcome: &Outcome) -> Vec<String> {
    let printing = outcome.variants.iter().filter(|variant| !variant.printf.is_empty());
    printing.map(|variant| format!("printf of {}:\n{}", variant.name, variant.printf.trim_end())).collect()
}
