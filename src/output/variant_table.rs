//! The printed table of variants, with their times and verdicts.

use std::collections::HashSet;

use crossterm::style::{Attribute, Color, ContentStyle, Stylize};
use unicode_width::UnicodeWidthStr;

use super::look::Look;
use super::profile::explanation::Wording;
use super::profile::listed::Selection;
use super::{assurance, lead, phrases, table};
use crate::results::{Mode, Outcome, Section, Status, VariantId, VariantResult};
use crate::stats::Verdict;
use crate::text::human;

const BAR_WIDTH: usize = 16;

/// The columns of a measured run.
const HEADINGS: [&str; 10] =
    ["  variant", "median", "", "vs best", "verdict", "bandwidth", "compute", "resources", "last edit", ""];
const BAR: usize = 2;
const BANDWIDTH: usize = 5;
const COMPUTE: usize = 6;
const RESOURCES: usize = 7;
const NUMBER_COLUMNS: [usize; 4] = [1, 3, BANDWIDTH, COMPUTE];

/// A row of the table. Its first cells stand out in the colour of its verdict.
struct Row {
    cells: Vec<String>,
    style: ContentStyle,
}

/// What the rows of one problem size have in common.
struct Shared {
    /// Among those that are shown.
    slowest_ns: f64,
    has_several_baselines: bool,
    /// A profile has the resources beside its occupancy.
    has_profiles: bool,
}

impl Shared {
    fn of(outcome: &Outcome, section: &Section, has_profiles: bool) -> Self {
        let shown = || section.shown.iter().map(|&id| &outcome.variants[id]);
        let baselines: HashSet<VariantId> = shown().filter_map(|variant| variant.baseline).collect();
        let slowest_ns = shown().filter_map(|variant| variant.timing.median()).fold(1.0, f64::max);
        Self { slowest_ns, has_several_baselines: baselines.len() > 1, has_profiles }
    }
}

pub fn render(outcome: &Outcome, profiles: Option<&Selection>, look: Look) -> Vec<String> {
    let minor = |cells| Row { cells, style: ContentStyle::new().attribute(Attribute::Dim) };
    let mut rows = Vec::new();
    let has_profiles = outcome.variants.iter().any(|variant| variant.figures().is_some());
    for section in outcome.sections(outcome.table) {
        if !rows.is_empty() {
            rows.push(minor(Vec::new()));
        }
        let shared = Shared::of(outcome, &section, has_profiles);
        for &id in &section.shown {
            let variant = &outcome.variants[id];
            rows.push(Row { cells: cells(outcome, id, &shared), style: style(variant) });
            if profiles.is_some_and(|profiles| profiles.lists(variant))
                && let Some(explanation) = Wording::of(outcome, variant)
            {
                let text = look.wrap("  └ ", &explanation.sentence());
                rows.extend(
                    text.lines().map(|line| Row { cells: vec![line.to_owned()], style: ContentStyle::new() }),
                );
            }
            rows.extend(details(variant).into_iter().map(minor));
        }
        rows.extend(lead::left_out_with_hint(outcome, &section).map(|line| minor(vec![format!("… {line}")])));
    }
    let is_measured = outcome.stop.is_some();
    if is_measured {
        rows.insert(0, minor(headings(&rows)));
    }
    if is_measured && profiles.is_some() {
        rows = narrowed(rows, look.width());
    }
    table::align_painted(
        &texts(&rows),
        if is_measured { &NUMBER_COLUMNS } else { &[] },
        |row, column, text| {
            let is_styled = column < BANDWIDTH || rows[row].style.attributes.has(Attribute::Dim);
            look.paint(if is_styled { rows[row].style } else { ContentStyle::new() }, text)
        },
    )
}

fn texts(rows: &[Row]) -> Vec<Vec<String>> {
    let printable = |row: &Row| row.cells.iter().map(|cell| human::printable(cell).into_owned()).collect();
    rows.iter().map(printable).collect()
}

/// A profile fills both rates. To make room, the bars go first, and then one rate moves under the other.
fn narrowed(mut rows: Vec<Row>, width: usize) -> Vec<Row> {
    let is_full = |row: &Row| row.cells.len() == HEADINGS.len();
    let fits = |rows: &[Row]| {
        let lines = table::align(&texts(rows), &NUMBER_COLUMNS);
        rows.iter().zip(lines).all(|(row, line)| !is_full(row) || line.width() <= width)
    };
    if !fits(&rows) {
        rows.iter_mut().filter(|row| is_full(row)).for_each(|row| row.cells[BAR].clear());
    }
    if fits(&rows) {
        return rows;
    }
    let mut stacked = Vec::new();
    for mut row in rows {
        let mut under = Row { cells: vec![String::new(); HEADINGS.len()], style: row.style };
        if is_full(&row) {
            under.cells[BANDWIDTH] = std::mem::take(&mut row.cells[COMPUTE]);
        }
        stacked.push(row);
        if !under.cells[BANDWIDTH].is_empty() {
            stacked.push(under);
        }
    }
    stacked
}

/// Only over the columns that hold something.
fn headings(rows: &[Row]) -> Vec<String> {
    let is_used = |at: usize| rows.iter().any(|row| row.cells.get(at).is_some_and(|cell| !cell.is_empty()));
    let heading = |(at, heading): (usize, &str)| if is_used(at) { heading.to_owned() } else { String::new() };
    HEADINGS.into_iter().enumerate().map(heading).collect()
}

fn style(variant: &VariantResult) -> ContentStyle {
    let foreground_color = match (variant.status, variant.verdict) {
        _ if variant.budget_failure().is_some() => Some(Color::DarkRed),
        (Status::Ok, Some(Verdict::Faster)) if assurance::is_trusted(variant) => Some(Color::DarkGreen),
        (Status::Ok, Some(Verdict::Slower)) => Some(Color::DarkYellow),
        (Status::Ok, _) => None,
        (Status::Skipped | Status::Pending, _) => return ContentStyle::new().dim(),
        _ => Some(Color::DarkRed),
    };
    ContentStyle { foreground_color, ..ContentStyle::new() }
}

fn cells(outcome: &Outcome, id: VariantId, shared: &Shared) -> Vec<String> {
    let variant = &outcome.variants[id];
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
    let against_best = lead::against_best(&outcome.ranking, id);
    let same_code = lead::same_code(outcome, variant).unwrap_or_default();
    let Some(median) = variant.timing.median() else {
        let word = assurance::word(variant).unwrap_or_default().to_owned();
        let launch = phrases::launch_time(variant).filter(|_| outcome.mode == Mode::Measure);
        let launch = launch.map(|time| format!("{time} in one launch")).unwrap_or_default();
        let parts = [
            word,
            phrases::range(variant),
            launch,
            against_best,
            phrases::standing(variant),
            change,
            same_code,
        ];
        return vec![name, human::join(parts.iter().filter(|part| !part.is_empty()), "  ")];
    };
    let bar_width = if shared.has_profiles { BAR_WIDTH / 2 } else { BAR_WIDTH };
    let bar = phrases::bar(median / shared.slowest_ns, bar_width);
    let verdict = match variant.comparison.and(outcome.baseline_of(variant)) {
        Some(baseline) if shared.has_several_baselines => {
            format!("{} vs {}", phrases::standing(variant), baseline.name)
        }
        _ => phrases::standing(variant),
    };
    let [bandwidth, compute] = phrases::throughput(variant).map(Option::unwrap_or_default);
    let resources = match &variant.stages()[..] {
        [only] if !shared.has_profiles => phrases::resources(only),
        _ => String::new(),
    };
    let median = human::duration(median);
    vec![name, median, bar, against_best, verdict, bandwidth, compute, resources, change, same_code]
}

/// The rows under a variant: a pipeline's steps, or the counts of a failed check.
fn details(variant: &VariantResult) -> Vec<Vec<String>> {
    if variant.status != Status::Ok {
        return counts(variant).map(|counts| vec![String::new(), counts]).into_iter().collect();
    }
    let stages = variant.stages();
    let mut rows = Vec::new();
    let shares = phrases::shares(variant);
    for stage in stages.iter().filter(|stage| stages.len() > 1 || stage.launches > 1 || !shares.is_empty()) {
        let Some(median) = stage.median_ns else { continue };
        let times = if stage.launches == 1 { String::new() } else { format!(" ×{}", stage.launches) };
        let has_resources = stages.len() > 1 && variant.figures().is_none();
        let resources = if has_resources { phrases::resources(stage) } else { String::new() };
        let mut row = vec![format!("    {}{times}", stage.kernel), human::duration(median)];
        row.resize(HEADINGS.len(), String::new());
        row[RESOURCES] = resources;
        rows.push(row);
    }
    for (what, median) in shares {
        let mut row = vec![format!("    ({what})"), human::duration(median)];
        row.resize(HEADINGS.len(), String::new());
        rows.push(row);
    }
    rows
}

fn counts(variant: &VariantResult) -> Option<String> {
    let counts = variant.counts.as_ref()?;
    Some(human::join([phrases::instructions(counts)].into_iter().chain(phrases::accesses(counts)), ", "))
}
