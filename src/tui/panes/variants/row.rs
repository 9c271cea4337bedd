//! One variant's row.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::columns::{MEDIAN_WIDTH, Widths, change, column, rate, standing, to_best};
use crate::output::lead::LEADER;
use crate::output::{assurance, phrases};
use crate::results::{Change, Outcome, Status};
use crate::stats::Verdict;
use crate::text::human;
use crate::tui::panes::trust::Trust;
use crate::tui::state::State;
use crate::tui::widgets::{fit, span};

/// Stands after a time that has a caveat.
pub const CAVEAT: &str = "†";
/// Marks a variant that stopped being sampled, as it had clearly lost.
pub const DROPPED: &str = "↓";

fn verdict_style(state: &State, verdict: Option<Verdict>, trust: Trust) -> Style {
    match verdict {
        Some(Verdict::Faster) if trust.is_green() => state.theme.good,
        Some(Verdict::Slower) => state.theme.changed,
        Some(Verdict::Baseline | Verdict::Unclear) => state.theme.dim,
        _ => Style::new(),
    }
}

fn cells(state: &State, outcome: &Outcome, at: usize, trust: Trust, widths: &Widths) -> Vec<Span<'static>> {
    let (theme, variant) = (&state.theme, &outcome.variants[at]);
    if let (Status::Ok, Some(faulty)) = (variant.status, trust.fault) {
        let at = faulty.problem().and_then(|problem| problem.location.as_ref());
        let line = at.map(|at| format!(", line {}", at.line)).unwrap_or_default();
        return vec![span(format!(" check{line}: {}", phrases::cause(faulty)), theme.bad)];
    }
    let listing = state.listing();
    // The bar has the colour of the variant's line in the charts.
    let bar_style = listing.series(outcome, at).map_or(theme.dim, |at| Style::new().fg(theme.series(at)));
    match (variant.status, variant.timing.median()) {
        (Status::Ok, median) => {
            let bar = listing
                .share_of_slowest(at)
                .filter(|_| widths.bar > 1)
                .map(|share| phrases::bar(share, widths.bar.saturating_sub(1)))
                .unwrap_or_default();
            let word = match assurance::word(variant) {
                Some(word) if trust.is_earned => word,
                _ if state.staleness(outcome).is_some() => "stale",
                _ => "ran",
            };
            // One that has lost before its first sample has only the time of its verified launch.
            let launch = variant.launch_ns().filter(|_| listing.ranking.rank(at).is_some());
            let launch = launch.map(|ns| format!("~{}", human::duration(ns as f64)));
            let median = median.map(human::duration).or(launch).unwrap_or_else(|| word.to_owned());
            let change_style = match &variant.change {
                Some(change) if change.has_new_output => theme.warning,
                Some(Change { comparison: Some(found), .. }) => {
                    verdict_style(state, Some(found.verdict), trust)
                }
                _ => theme.dim,
            };
            vec![
                span(format!("{median:>MEDIAN_WIDTH$}"), Style::new()),
                span(if variant.caveats.is_empty() { " " } else { CAVEAT }, theme.dim),
                span(fit(&bar, widths.bar), bar_style),
                span(
                    column(&standing(outcome, variant), widths.standing),
                    variant
                        .budget_failure()
                        .map_or(verdict_style(state, variant.verdict, trust), |_| theme.bad),
                ),
                span(column(&change(variant), widths.change), change_style),
                span(column(&to_best(state, at), widths.to_best), theme.dim),
                span(column(&rate(variant, widths.is_rate_brief), widths.rate), theme.dim),
            ]
        }
        (Status::Pending, _) => vec![span(if outcome.is_finished() { " not run" } else { " …" }, theme.dim)],
        (Status::Skipped | Status::Unsupported, _) => {
            vec![span(format!(" {}", phrases::failure(variant)), theme.dim)]
        }
        _ => vec![span(format!(" {}", phrases::failure(variant)), theme.bad)],
    }
}

pub fn row(state: &State, outcome: &Outcome, at: usize, widths: &Widths) -> Line<'static> {
    let (theme, variant) = (&state.theme, &outcome.variants[at]);
    let trust = Trust::of(state, outcome, variant);
    let is_selected = at == state.selected_index();
    let pointer = if is_selected {
        "▸"
    } else if state.rival.as_ref() == Some(variant.key()) {
        "m"
    } else {
        " "
    };
    let (mark, mark_style) = match variant.status {
        _ if trust.is_green() => ("✓", theme.good),
        _ if trust.is_earned => ("✓", Style::new()),
        _ if trust.fault.is_some() || variant.budget_failure().is_some() => ("✗", theme.bad),
        status @ Status::Ok => (status.mark(), Style::new()),
        status @ (Status::Pending | Status::Skipped | Status::Unsupported) => (status.mark(), theme.dim),
        status => (status.mark(), theme.bad),
    };
    let place = match state.listing().is_leader(at) {
        true => span(LEADER, theme.accent),
        false => span(if variant.timing.is_dropped { DROPPED } else { " " }, theme.dim),
    };
    let mut line = Line::from(vec![
        span(pointer, theme.accent),
        span(mark, mark_style),
        span(format!(" {} ", fit(&widths.naming.name(variant), widths.name)), Style::new()),
        place,
    ]);
    line.extend(cells(state, outcome, at, trust, widths));
    if state.staleness(outcome).is_some() {
        line.spans.iter_mut().for_each(|span| span.style = theme.dim);
    }
    line.style(if is_selected { theme.selection } else { Style::new() })
}
