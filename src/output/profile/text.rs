//! The profiles as `clplay profile` prints them.

use crossterm::style::{ContentStyle, Stylize};
use unicode_width::UnicodeWidthStr;

use super::events::{self, Event};
use super::listed::{self, Profiled, Remark, Selection};
use super::{tables, words};
use crate::output::look::{self, Look};
use crate::output::{phrases, table};
use crate::results::profile::{LineProfile, Profile};
use crate::text::human;

/// The most lines that are listed of a lone variant, and of each among several.
const LINES_ALONE: usize = 60;
const LINES_AMONG_OTHERS: usize = 16;
const HEAT_BAR_WIDTH: usize = 4;
/// A line with this share of the cost stands out.
const HOT: f64 = 0.25;

/// Paragraphs.
pub fn render(selection: &Selection, look: Look) -> Vec<String> {
    let dim = ContentStyle::new().dim();
    let most_lines = if selection.listed.len() == 1 { LINES_ALONE } else { LINES_AMONG_OTHERS };
    let folded = Look { columns: Some(look.width()), ..look };
    let mut paragraphs = vec![look.paint(dim, &folded.wrap("", &selection.disclaimer()))];
    paragraphs.extend(selection.listed.iter().map(|own| variant(*own, most_lines, look).join("\n")));
    if let Some(remainder) = selection.remainder() {
        let mut lines = vec![look.paint(ContentStyle::new().bold(), "totals side by side")];
        lines.extend(overview(selection, look));
        lines.extend(advice(&selection.other_advice(), look));
        lines.push(look.paint(dim, &look.wrap("", &remainder)));
        paragraphs.push(lines.join("\n"));
    }
    paragraphs
}

fn variant(own: Profiled, most_lines: usize, look: Look) -> Vec<String> {
    let plain = ContentStyle::new();
    let name = look.paint(plain.bold(), &own.variant.name);
    let mut lines =
        vec![format!("{name}  {}", look.paint(plain.dim(), &words::sampling(own.profile.sampling)))];
    let shown = shown_lines(own.profile, most_lines);
    lines.extend(listing(own, &shown, look));
    if shown.len() < own.profile.lines.len() {
        let rest = human::plural(own.profile.lines.len() - shown.len(), "cooler line");
        lines.push(look.paint(plain.dim(), &format!("  … and {rest}; --json has them all")));
    }
    lines.push(look.paint(plain.dim(), "  in all"));
    let totals = tables::totals(own.profile);
    let width = title_width(&totals);
    for event in &totals {
        lines.push(
            look.paint(style(event), &look.wrap(&format!("    {:width$}  ", event.title), &event.text)),
        );
    }
    lines.extend(
        words::omissions(own.profile).map(|text| look.paint(plain.dark_yellow(), &look.wrap("    ", &text))),
    );
    lines.extend(advice(&listed::advice(own), look));
    lines
}

/// Those with advice and then the hottest, in the order of the source.
fn shown_lines(profile: &Profile, most: usize) -> Vec<&LineProfile> {
    let is_advised =
        |line: &LineProfile| profile.advice.iter().any(|advice| advice.at.is_on_line_of(&line.at));
    let mut lines: Vec<_> = profile.lines.iter().enumerate().collect();
    lines.sort_by(|(_, a), (_, b)| is_advised(b).cmp(&is_advised(a)).then(b.heat.total_cmp(&a.heat)));
    lines.truncate(most);
    lines.sort_by_key(|(at, _)| *at);
    lines.into_iter().map(|(_, line)| line).collect()
}

fn listing(own: Profiled, lines: &[&LineProfile], look: Look) -> Vec<String> {
    let plain = ContentStyle::new();
    let figures = |line: &&LineProfile| {
        let bar = if line.heat < 0.005 { String::new() } else { phrases::bar(line.heat, HEAT_BAR_WIDTH) };
        let (executions, lanes) = (words::amount(line.executions), words::mean(line.active_lanes));
        vec![line.at.line.to_string(), words::percent(line.heat), bar, executions, lanes]
    };
    let headings =
        ["  line", "heat", &" ".repeat(HEAT_BAR_WIDTH), "executions", "lanes"].map(str::to_owned).to_vec();
    let rows =
        table::align(&Vec::from_iter([headings].into_iter().chain(lines.iter().map(figures))), &[0, 1, 3, 4]);
    let margin = rows[0].width() + 2;

    let sources: Vec<String> =
        lines.iter().map(|line| line.at.text.trim_end().replace('\t', "    ")).collect();
    let indent = |source: &String| source.len() - source.trim_start_matches(' ').len();
    let shared_indent = sources.iter().map(indent).min().unwrap_or(0);
    let events: Vec<_> = lines.iter().map(|line| event_rows(&events::of(&line.counters))).collect();
    // Figures are never cut: on a narrow terminal they move left, under the columns.
    let widest = events.iter().flatten().map(|(text, _)| text.width()).max().unwrap_or(0);
    let event_margin = " ".repeat(margin.min(look.width().saturating_sub(widest)));

    let mut listing = vec![look.paint(plain.dim(), &rows[0])];
    let mut file = &own.variant.code().main.name;
    for (at, line) in lines.iter().enumerate() {
        if line.at.file != *file {
            file = &line.at.file;
            listing.push(look.paint(plain.dim(), &format!("  in {file}")));
        }
        let source = look::cut(&sources[at][shared_indent..], look.width().saturating_sub(margin));
        let heat_style = if line.heat >= HOT { plain.dark_red() } else { plain };
        listing.push(format!("{}  {source}", look.paint(heat_style, &rows[at + 1])));
        let under = events[at].iter().map(|(text, style)| event_margin.clone() + &look.paint(*style, text));
        listing.extend(under);
    }
    listing
}

/// To hang under a line of the source.
fn event_rows(events: &[Event]) -> Vec<(String, ContentStyle)> {
    let width = title_width(events);
    let row = |(at, event): (usize, &Event)| {
        let branch = if at + 1 == events.len() { '└' } else { '├' };
        let style = if event.is_wasteful { style(event) } else { ContentStyle::new().dim() };
        (format!("{branch} {:width$}  {}", event.title, event.text), style)
    };
    events.iter().enumerate().map(row).collect()
}

fn title_width(events: &[Event]) -> usize {
    events.iter().map(|event| event.title.len()).max().unwrap_or(0)
}

fn style(event: &Event) -> ContentStyle {
    if event.is_wasteful { ContentStyle::new().dark_yellow() } else { ContentStyle::new() }
}

fn advice(remarks: &[Remark], look: Look) -> Vec<String> {
    let plain = ContentStyle::new();
    let mut lines = Vec::from_iter(remarks.first().map(|_| look.paint(plain.dim(), "  advice")));
    for (at, Remark { message, hint }) in remarks.iter().enumerate() {
        lines.push(look.paint(plain.bold(), &look.wrap(&format!("{:5}. ", at + 1), message)));
        lines.push(look.paint(plain, &look.wrap("       fix: ", hint)));
    }
    lines
}

fn overview(selection: &Selection, look: Look) -> Vec<String> {
    let overview = tables::overview(selection);
    let titles = overview.columns.iter().map(|column| column.title.to_lowercase()).collect();
    let printable = |row: &Vec<String>| row.iter().map(|cell| human::printable(cell).into_owned()).collect();
    let rows: Vec<Vec<String>> = [titles].into_iter().chain(overview.rows.iter().map(printable)).collect();
    let numbers = Vec::from_iter(1..overview.columns.len());
    table::align_painted(&rows, &numbers, |row, _, cell| {
        look.paint(if row == 0 { ContentStyle::new().dim() } else { ContentStyle::new() }, cell)
    })
}
