//! OpenCL's event profile of the selected variant, and the distributions of those that are listed.

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::Line;

use super::variants::CAVEAT;
use crate::device::protocol::{Clock, EventKind};
use crate::output::{assurance, phrases, table};
use crate::results::{Outcome, VariantResult};
use crate::stats;
use crate::text::human;
use crate::tui::keys::{Hint, Motion};
use crate::tui::pane::{Pane, Request, SCROLLING_HINTS, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, cells, fit, paragraph, placeholder, span, sparkline};

const EVENTS_SHOWN: usize = 40;
const SHORTEST_TIMELINE: usize = 6;

#[derive(Default)]
pub struct TimingsPane {
    scroll: Scroll,
}

impl Pane for TimingsPane {
    fn title(&self) -> &'static str {
        "Timings"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        SCROLLING_HINTS.to_vec()
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        self.scroll.apply(motion, lines(state, slot).len(), slot.inner().height);
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let name = state.variant().map_or("", |variant| &variant.name);
        slot.draw_border(frame, state, self.title(), name, Some(state.shown()));
        let (lines, inner) = (lines(state, slot), slot.inner());
        if lines.is_empty() {
            return placeholder(frame, inner, state, "This variant has not run.");
        }
        let rows = self.scroll.rows(lines.len(), inner.height);
        slot.draw_arrows(frame, state, inner, rows.clone(), lines.len());
        self.scroll.draw(frame, inner, lines[rows].to_vec());
    }
}

fn lines(state: &State, slot: Slot) -> Vec<Line<'static>> {
    let Some(variant) = state.variant().filter(|variant| variant.plan.is_some()) else { return Vec::new() };
    let width = usize::from(slot.inner().width);
    let mut sections = vec![
        facts(state, variant, width),
        events(state, variant, width),
        distributions(state, state.shown(), variant, width),
    ];
    sections.retain(|lines| !lines.is_empty());
    sections.join(&Line::default())
}

fn facts(state: &State, variant: &VariantResult, width: usize) -> Vec<Line<'static>> {
    let mut facts: Vec<(String, String)> = vec![("range".into(), phrases::range(variant))];
    if let Some(build) = &variant.build {
        let time = human::duration(build.compiled.ns as f64);
        facts.push(("build".into(), format!("{time}  {}", build.program.options)));
    }
    facts.extend(phrases::stop(state.shown()).map(|stop| ("timed".into(), stop)));
    if let Some(clock @ Clock::Scaled(_)) = variant.clock {
        facts.push(("clock".into(), clock.describe()));
    }
    for warning in variant.caveats.iter().map(|caveat| caveat.warning()) {
        let text = human::join([warning.message].into_iter().chain(warning.hint), "; ");
        facts.push((format!("{CAVEAT} caveat"), text));
    }
    facts.push(("rate".into(), human::join(phrases::throughput(variant).into_iter().flatten(), "  ")));
    let notes = [
        variant.peak.map(|peak| format!("shares are of the measured peak: {}", phrases::peak(peak))),
        phrases::above_peak(variant).map(String::from),
        phrases::modelled_rates(state.shown()),
    ];
    facts.extend(notes.into_iter().flatten().map(|note| (String::new(), note)));
    let checks = variant
        .buffers
        .iter()
        .filter_map(|buffer| Some(format!("{}: {}", buffer.name, assurance::check_of(variant, buffer)?)));
    facts.push(("checks".into(), human::join(checks, "; ")));
    let is_pipeline = !variant.timing.stages.is_empty();
    for stage in variant.stages() {
        let resources = phrases::resources(&stage);
        facts.push(match stage.median_ns {
            Some(ns) if is_pipeline => {
                let launches = human::plural(stage.launches, "run");
                (stage.kernel, format!("{} in {launches}  {resources}", human::duration(ns)))
            }
            _ => ("uses".into(), resources),
        });
    }
    facts.extend(phrases::shares(variant).into_iter().map(|(what, median)| (what, human::duration(median))));
    let mut checked = state.checks.current().into_iter().flat_map(|checked| &checked.variants);
    if let Some(counts) =
        checked.find(|checked| checked.key() == variant.key()).and_then(|checked| checked.counts.as_ref())
    {
        facts.push(("executed".into(), phrases::instructions(counts)));
        facts.extend(phrases::accesses(counts).map(|accesses| (String::new(), accesses)));
    }
    facts.retain(|(_, text)| !text.is_empty());
    let label_width = facts.iter().map(|(label, _)| cells(label)).max().unwrap_or(0).min(width / 3);
    let mut lines = Vec::new();
    for (label, text) in facts {
        let labels = [&*label].into_iter().chain(std::iter::repeat(""));
        let rows = paragraph(&text, "", Style::new(), width.saturating_sub(label_width + 3));
        for (label, mut row) in labels.zip(rows) {
            row.spans.insert(0, span(format!(" {}  ", fit(label, label_width)), state.theme.dim));
            lines.push(row);
        }
    }
    lines
}

fn events(state: &State, variant: &VariantResult, width: usize) -> Vec<Line<'static>> {
    let Some(origin) = variant.events.iter().map(|event| event.queued.min(event.start)).min() else {
        return Vec::new();
    };
    let since = |ns: u64| ns.saturating_sub(origin) as f64;
    let total = variant.events.iter().map(|event| since(event.end)).fold(1.0, f64::max);
    let shown: Vec<_> = variant
        .events
        .iter()
        .enumerate()
        .filter(|(at, event)| *at < EVENTS_SHOWN || event.kind != EventKind::Kernel)
        .map(|(_, event)| event)
        .collect();
    let mut rows =
        vec![["first launch", "queued", "submit", "start", "end", "took"].map(String::from).to_vec()];
    for event in &shown {
        let times = [event.queued, event.submit, event.start, event.end]
            .map(since)
            .into_iter()
            .chain([event.end.saturating_sub(event.start) as f64]);
        rows.push(
            [format!("{} {}", event.kind.word(), fit(&event.name, 14).trim_end())]
                .into_iter()
                .chain(times.map(human::duration))
                .collect(),
        );
    }
    // A narrow pane leaves out `submit`, and then `queued`.
    let aligned = |rows: &[Vec<String>]| table::align(rows, &Vec::from_iter(1..rows[0].len()));
    for column in [2, 1] {
        if cells(&aligned(&rows)[0]) + 3 + SHORTEST_TIMELINE > width {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    let rows = aligned(&rows);
    let room = width.saturating_sub(rows[0].chars().count() + 3);
    let cell = |ns: u64| ((since(ns) / total * room as f64) as usize).min(room.saturating_sub(1));
    let mut lines = vec![Line::from(span(format!(" {}", rows[0]), state.theme.dim))];
    for (row, event) in rows[1..].iter().zip(shown) {
        let (queued, start) = (cell(event.queued.min(event.start)), cell(event.start));
        let bar = "█".repeat(cell(event.end).saturating_sub(start).max(1).min(room));
        let waiting = format!("  {}{}", " ".repeat(queued), "·".repeat(start - queued));
        lines.push(Line::from(vec![
            span(format!(" {row}"), Style::new()),
            span(waiting, state.theme.dim),
            span(bar, Style::new().fg(state.theme.series(event.kind as usize))),
        ]));
    }
    lines
}

/// Each on its own scale, from its least time to its 95th percentile.
fn distributions(
    state: &State,
    outcome: &Outcome,
    selected: &VariantResult,
    width: usize,
) -> Vec<Line<'static>> {
    let timed: Vec<_> = (state.listing().variants().map(|id| &outcome.variants[id]))
        .filter(|variant| variant.key().size() == selected.key().size())
        .filter_map(|variant| Some((variant, variant.timing.spread?)))
        .take(64)
        .collect();
    let name_width = timed.iter().map(|(variant, _)| variant.name.len()).max().unwrap_or(0).clamp(7, 24);
    let bins = width.saturating_sub(name_width + 37).clamp(4, 40);
    let titles = format!(
        " {:name_width$} {:>6} {:>8} {:>8} {} {:>8}",
        "samples",
        "",
        "median",
        "min",
        fit("", bins),
        "p95"
    );
    let row = |(variant, spread): &(&std::sync::Arc<VariantResult>, stats::Spread)| {
        let usual = variant.timing.samples.iter().map(|&ns| ns as f64).filter(|&ns| ns <= spread.p95);
        let counts = stats::histogram(usual, spread.min, spread.p95, bins);
        let style = if variant.key() == selected.key() { Style::new().bold() } else { Style::new() };
        Line::from(vec![
            span(
                format!(
                    " {} {:>6} {:>8} {:>8} ",
                    fit(&variant.name, name_width),
                    variant.timing.samples.len(),
                    human::duration(spread.median),
                    human::duration(spread.min)
                ),
                style,
            ),
            span(sparkline(counts.iter().map(|&count| count as f64)), Style::new().fg(state.theme.series(0))),
            span(format!(" {:>8}", human::duration(spread.p95)), style),
        ])
    };
    if timed.is_empty() {
        return Vec::new();
    }
    [Line::from(span(titles, state.theme.dim))].into_iter().chain(timed.iter().map(row)).collect()
}
