//! The lines of a profile, one in each row, under a row for the whole variant.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Line;

use crate::output::profile::{events, words};
use crate::results::VariantResult;
use crate::results::profile::{Counter, Counters, LineProfile, Profile};
use crate::text::human;
use crate::tui::heat;
use crate::tui::state::State;
use crate::tui::widgets::{fit, span};

/// Columns are dropped to leave the source this much.
const LEAST_SOURCE: usize = 18;
/// A smaller multiple of the ideal is not shown.
const NOTABLE: f64 = 1.0 + events::TOLERATED_WASTE;

/// A figure, and whether it is a fault.
type Cell = (String, bool);

struct Column {
    title: &'static str,
    /// Of a line, or of all lines.
    cell: fn(Option<&LineProfile>, &Counters) -> Cell,
    /// The highest is the first to get room.
    rank: u8,
}

/// Three digits at most, as `262k` or `1.05M`. Zero is blank.
fn short(count: u64) -> String {
    let units = [(1e12, 'T'), (1e9, 'G'), (1e6, 'M'), (1e3, 'k')];
    match units.into_iter().find(|(size, _)| count as f64 >= 0.9995 * size) {
        _ if count == 0 => String::new(),
        Some((size, unit)) if count >= 10_000 => {
            format!("{}{unit}", human::three_digits(count as f64 / size))
        }
        _ => count.to_string(),
    }
}

fn sum(counters: &Counters, kinds: &[Counter]) -> u64 {
    kinds.iter().fold(0, |sum, &kind| sum.saturating_add(counters[kind]))
}

fn plain(counters: &Counters, kinds: &[Counter]) -> Cell {
    (short(sum(counters, kinds)), false)
}

/// `8× 262k` is eight times the ideal.
fn against_ideal(count: u64, ideal: u64) -> Cell {
    let ratio = count as f64 / ideal.max(1) as f64;
    if ratio < NOTABLE {
        (short(count), false)
    } else {
        (format!("{}× {}", words::mean(ratio), short(count)), true)
    }
}

fn sectors(counters: &Counters) -> Cell {
    use Counter::*;
    let ideal = sum(counters, &[GlobalLoadIdealSectors, GlobalStoreIdealSectors]);
    against_ideal(sum(counters, &[GlobalLoadSectors, GlobalStoreSectors]), ideal)
}

fn passes(counters: &Counters) -> Cell {
    use Counter::*;
    let ideal = sum(counters, &[LocalLoadIdealPasses, LocalStoreIdealPasses, ConstantRequests]);
    against_ideal(sum(counters, &[LocalLoadPasses, LocalStorePasses, ConstantPasses]), ideal)
}

fn requests(counters: &Counters) -> Cell {
    use Counter::*;
    plain(
        counters,
        &[GlobalLoadRequests, GlobalStoreRequests, LocalLoadRequests, LocalStoreRequests, ConstantRequests],
    )
}

fn atomics(counters: &Counters) -> Cell {
    use Counter::*;
    let count = sum(counters, &[GlobalAtomics, LocalAtomics]);
    let collisions = sum(counters, &[GlobalAtomicCollisions, LocalAtomicCollisions]);
    (short(count), count as f64 > NOTABLE * count.saturating_sub(collisions) as f64)
}

const COLUMNS: &[Column] = &[
    Column { title: "runs", cell: |line, _| (short(line.map_or(0, |line| line.executions)), false), rank: 2 },
    Column {
        title: "lanes",
        cell: |line, _| (line.map(|line| words::mean(line.active_lanes)).unwrap_or_default(), false),
        rank: 6,
    },
    Column { title: "requests", cell: |_, counters| requests(counters), rank: 0 },
    Column { title: "sectors", cell: |_, counters| sectors(counters), rank: 8 },
    Column { title: "passes", cell: |_, counters| passes(counters), rank: 7 },
    Column { title: "atomics", cell: |_, counters| atomics(counters), rank: 5 },
    Column {
        title: "images",
        cell: |_, counters| plain(counters, &[Counter::ImageReads, Counter::ImageWrites]),
        rank: 3,
    },
    Column { title: "barriers", cell: |_, counters| plain(counters, &[Counter::Barriers]), rank: 1 },
    Column {
        title: "private",
        cell: |_, counters| (short(counters[Counter::PrivateIndexed]), true),
        rank: 4,
    },
];

/// Row 0 is the whole variant.
fn cell(profile: &Profile, row: usize, column: &Column) -> Cell {
    let line = row.checked_sub(1).map(|at| &profile.lines[at]);
    (column.cell)(line, line.map_or(&profile.totals, |line| &line.counters))
}

/// Those that have a figure and fit, with their widths.
fn columns(profile: &Profile, room: usize) -> Vec<(&'static Column, usize)> {
    let with_width = |column: &'static Column| {
        let widest =
            (0..=profile.lines.len()).map(|row| cell(profile, row, column).0.chars().count()).max()?;
        (widest > 0).then_some((column, widest.max(column.title.len()) + 2))
    };
    let mut columns: Vec<_> = COLUMNS.iter().filter_map(with_width).collect();
    let mut left = room;
    for rank in (0..COLUMNS.len() as u8).rev() {
        match columns.iter().position(|(column, _)| column.rank == rank) {
            Some(at) if columns[at].1 <= left => left -= columns[at].1,
            Some(_) => columns.retain(|(column, _)| column.rank != rank),
            None => {}
        }
    }
    columns
}

/// With the name of its file, unless that is the variant's own.
fn code(variant: &VariantResult, line: &LineProfile) -> String {
    let (file, text) = (&line.at.file, line.at.text.trim().replace('\t', " "));
    if *file == variant.code().main.name {
        text
    } else {
        format!("{}: {text}", file.rsplit(std::path::is_separator).next().unwrap_or(file))
    }
}

/// The titles, and then these rows.
pub fn lines(
    state: &State,
    (variant, profile): (&VariantResult, &Profile),
    rows: Range<usize>,
    picked: usize,
    width: usize,
) -> Vec<Line<'static>> {
    let theme = &state.theme;
    let digits = profile.lines.iter().map(|line| line.at.line.to_string().len()).max().unwrap_or(0).max(3);
    let lead = 2 + digits + 6 + heat::WIDTH + 1;
    let columns = columns(profile, width.saturating_sub(lead + LEAST_SOURCE + 1));
    let source = width.saturating_sub(lead + 1 + columns.iter().map(|(_, width)| width).sum::<usize>());
    let titles = columns.iter().map(|(column, width)| format!("{:>width$}", column.title));
    let titles = format!(
        "{:>1$} cost{2:3$}{4}",
        "line",
        digits + 2,
        "",
        heat::WIDTH + 2 + source,
        String::from_iter(titles)
    );

    let row = |row: usize| {
        let mut text = Line::from(span(if row == picked { "▸" } else { " " }, theme.accent));
        if let Some(line) = row.checked_sub(1).map(|at| &profile.lines[at]) {
            let has_advice = profile.advice.iter().any(|advice| advice.at.is_on_line_of(&line.at));
            text.extend([
                span(if has_advice { "▲" } else { " " }, theme.warning),
                span(format!("{:>digits$} {:>4} ", line.at.line, words::percent(line.heat)), Style::new()),
                heat::bar(state, profile, line),
                span(format!(" {}", fit(&human::printable(&code(variant, line)), source)), Style::new()),
            ]);
        } else {
            let advice = match profile.advice.len() {
                0 => "totals".to_owned(),
                count => format!("totals, advice ({count})"),
            };
            text.push_span(span(fit(&format!(" {:>digits$}", "all"), lead - 1), Style::new()));
            text.push_span(span(fit(&advice, source), theme.dim));
        }
        for (column, width) in &columns {
            let (figure, is_fault) = cell(profile, row, column);
            text.push_span(span(
                format!("{figure:>width$}"),
                if is_fault { theme.warning } else { Style::new() },
            ));
        }
        text.push_span(" ");
        text.style(if row == picked { theme.selection } else { Style::new() })
    };
    [Line::from(span(titles, theme.dim))].into_iter().chain(rows.map(row)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_short() {
        let counts = [0, 9999, 10_000, 262_144, 999_999, 1 << 30];
        assert_eq!(counts.map(short), ["", "9999", "10.0k", "262k", "1.00M", "1.07G"]);
    }
}
