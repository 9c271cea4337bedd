//! OpenCL's event profile of the selected variant, and every variant's distribution.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{draw_scrolled, fit, frame_pane, placeholder, span, sparkline};
use crate::device::protocol::EventKind;
use crate::engine::{Outcome, VariantResult};
use crate::output::{phrases, table};
use crate::stats;
use crate::text::human;
use crate::tui::action::Pane;
use crate::tui::state::State;

const EVENTS_SHOWN: usize = 40;

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let (outcome, variant) = (state.shown(), state.variant());
    let inner = frame_pane(
        frame,
        area,
        state,
        Pane::Timings,
        variant.map_or("", |variant| &variant.name),
        state.staleness(outcome),
    );
    let Some(variant) = variant.filter(|variant| variant.plan.is_some()) else {
        return placeholder(frame, inner, state, "This variant has not run.");
    };
    let width = usize::from(inner.width);
    let sections =
        [facts(state, variant), events(state, variant, width), distributions(state, outcome, variant, width)];
    let lines =
        sections.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&Line::default());
    draw_scrolled(frame, inner, state, Pane::Timings, &lines);
}

fn facts(state: &State, variant: &VariantResult) -> Vec<Line<'static>> {
    let mut facts: Vec<(String, String)> = vec![("range".into(), phrases::range(variant))];
    facts.extend(variant.build.as_ref().map(|(program, compiled)| {
        ("build".into(), format!("{}  {}", human::duration(compiled.ns as f64), program.options))
    }));
    facts.push(("rate".into(), human::join(phrases::throughput(variant).into_iter().flatten(), "  ")));
    let stages = variant.stages();
    for stage in &stages {
        let time = stage
            .median_ns
            .filter(|_| variant.timing.stages.iter().any(|samples| !samples.is_empty()))
            .map(|ns| format!("{} in {}  ", human::duration(ns), human::plural(stage.launches, "run")));
        facts.push((
            if time.is_some() { stage.kernel.clone() } else { "uses".into() },
            time.unwrap_or_default() + &phrases::resources(stage),
        ));
    }
    let counts = state
        .checked
        .iter()
        .flat_map(|checked| &checked.variants)
        .find(|checked| checked.name == variant.name)
        .and_then(|checked| checked.counts.as_ref());
    facts.extend(counts.map(|counts| ("executed".into(), format!("{} instructions", counts.instructions))));
    facts.extend(counts.iter().flat_map(|counts| &counts.memory).map(|(kind, (accesses, bytes))| {
        (String::new(), format!("{accesses} {kind} ({})", human::bytes(*bytes)))
    }));
    let width = facts.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    facts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| {
            Line::from(vec![span(format!(" {label:width$}  "), state.theme.dim), span(text, Style::new())])
        })
        .collect()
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
        vec![["verified launch", "queued", "submit", "start", "end", "took"].map(String::from).to_vec()];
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
    let rows = table::align(&rows, &[1, 2, 3, 4, 5]);
    let room = width.saturating_sub(rows[0].chars().count() + 3);
    let cell = |ns: u64| ((since(ns) / total * room as f64) as usize).min(room.saturating_sub(1));
    let mut lines = vec![Line::from(span(format!(" {}", rows[0]), state.theme.dim))];
    for (row, event) in rows[1..].iter().zip(shown) {
        let (queued, start) = (cell(event.queued.min(event.start)), cell(event.start));
        let bar = "█".repeat(cell(event.end).saturating_sub(start).max(1));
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
    let timed: Vec<_> = outcome
        .variants
        .iter()
        .filter(|variant| variant.size == selected.size)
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
        let style = if variant.name == selected.name { Style::new().bold() } else { Style::new() };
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
    timed
        .first()
        .map(|_| Line::from(span(titles, state.theme.dim)))
        .into_iter()
        .chain(timed.iter().map(row))
        .collect()
}
