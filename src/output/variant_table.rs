//! The printed table of variants, with their times and verdicts.

use crossterm::style::{Attribute, Color, ContentStyle, Stylize};
use unicode_width::UnicodeWidthStr;

use super::look::Look;
use super::profile::explanation::Wording;
use super::profile::listed::Selection;
use super::{assurance, phrases, table};
use crate::results::{Outcome, Status, VariantResult};
use crate::stats::Verdict;
use crate::text::human;

const BAR_WIDTH: usize = 16;

/// The columns of a measured run.
const HEADINGS: [&str; 8] =
    ["  variant", "median", "", "verdict", "bandwidth", "compute", "resources", "last edit"];
const BAR: usize = 2;
const BANDWIDTH: usize = 4;
const COMPUTE: usize = 5;
const NUMBER_COLUMNS: [usize; 3] = [1, BANDWIDTH, COMPUTE];

/// A row of the table. Its first cells stand out in the colour of its verdict.
struct Row {
    cells: Vec<String>,
    style: ContentStyle,
}

pub fn render(outcome: &Outcome, profiles: Option<&Selection>, look: Look) -> Vec<String> {
    let minor = |cells| Row { cells, style: ContentStyle::new().attribute(Attribute::Dim) };
    let mut rows = Vec::new();
    for (at, variant) in outcome.variants.iter().enumerate() {
        if at > 0 && variant.key().size() != outcome.variants[at - 1].key().size() {
            rows.push(minor(Vec::new()));
        }
        rows.push(Row { cells: cells(outcome, variant), style: style(variant) });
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
            let is_styled = column < 4 || rows[row].style.attributes.has(Attribute::Dim);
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
    // A profile has the resources beside its occupancy.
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
