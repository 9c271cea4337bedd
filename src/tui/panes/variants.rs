//! The variants side by side: right or wrong, how fast, and whether the edit helped.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{fit, frame_pane, placeholder, span, window};
use crate::engine::{Change, Outcome, Status, VariantResult};
use crate::output::phrases;
use crate::stats::Verdict;
use crate::text::human;
use crate::tui::action::Pane;
use crate::tui::state::State;

const MEDIAN_WIDTH: usize = 8;

/// The widths of the columns whose text varies.
struct Widths {
    name: usize,
    bar: usize,
    standing: usize,
    change: usize,
    rate: usize,
}

fn rate(variant: &VariantResult) -> String {
    let [bandwidth, flops] = phrases::throughput(variant);
    let share = |rate: Option<f64>, peak: fn(crate::engine::Peak) -> f64| {
        rate.zip(variant.peak).map(|(rate, found)| rate / peak(found))
    };
    // The one that is nearer to its peak is the one that limits the kernel.
    let is_compute_bound = share(variant.gigaflops(), |peak| peak.gigaflops)
        > share(variant.gigabytes_per_second(), |peak| peak.gigabytes_per_second);
    if is_compute_bound { flops } else { bandwidth.or(flops) }.unwrap_or_default()
}

fn change(variant: &VariantResult) -> String {
    variant.change.as_ref().map(phrases::change).unwrap_or_default()
}

fn widths(shown: &[std::sync::Arc<VariantResult>], room: usize) -> Widths {
    let good = || shown.iter().filter(|variant| variant.status == Status::Ok);
    let widest = |text: fn(&VariantResult) -> String, least: usize| {
        good()
            .map(|variant| text(variant).width())
            .max()
            .filter(|&width| width > 0)
            .map_or(0, |width| width.max(least) + 2)
    };
    let name =
        shown.iter().map(|variant| variant.name.width()).max().unwrap_or(0).clamp(4, (room * 2 / 5).max(4));
    let mut left = room.saturating_sub(3 + name + 1 + MEDIAN_WIDTH + 1);
    let mut take = |wanted: usize| {
        let granted = wanted.min(left);
        left -= granted;
        granted
    };
    let (standing, least_bar) = (take(widest(phrases::standing, 18)), take(5));
    let change = take(widest(change, 12));
    let rate = Some(widest(rate, 0)).filter(|&rate| rate <= left).unwrap_or(0);
    Widths { name, standing, change, rate, bar: (least_bar + left - rate).min(25) }
}

fn verdict_style(state: &State, verdict: Option<Verdict>) -> Style {
    match verdict {
        Some(Verdict::Faster) => state.theme.good,
        Some(Verdict::Slower) => state.theme.changed,
        Some(Verdict::Baseline | Verdict::Unclear) => state.theme.dim,
        _ => Style::new(),
    }
}

fn cells(state: &State, outcome: &Outcome, at: usize, widths: &Widths) -> Vec<Span<'static>> {
    let (theme, variant) = (&state.theme, &outcome.variants[at]);
    // The bar has the colour of the variant's line in the charts.
    let series = outcome.variants[..at].iter().rev().take_while(|other| other.size == variant.size).count();
    match (variant.status, variant.timing.median()) {
        (Status::Ok, median) => {
            let bar = phrases::share_of_slowest(outcome, variant)
                .map(|share| phrases::bar(share, widths.bar.saturating_sub(1)))
                .unwrap_or_default();
            let median = median.map(human::duration).unwrap_or_else(|| "ok".into());
            let change_style = match &variant.change {
                Some(change) if change.has_new_output => theme.warning,
                Some(Change { comparison: Some(found), .. }) => verdict_style(state, Some(found.verdict)),
                _ => theme.dim,
            };
            vec![
                span(format!("{median:>MEDIAN_WIDTH$} "), Style::new()),
                span(fit(&bar, widths.bar), Style::new().fg(theme.series(series))),
                span(
                    fit(&phrases::standing(variant), widths.standing),
                    verdict_style(state, variant.verdict),
                ),
                span(fit(&change(variant), widths.change), change_style),
                span(fit(&rate(variant), widths.rate), theme.dim),
            ]
        }
        (Status::Pending, _) => vec![span(if outcome.is_finished() { " not run" } else { " …" }, theme.dim)],
        (Status::Skipped | Status::Unsupported, _) => {
            vec![span(format!(" {}", phrases::failure(variant)), theme.dim)]
        }
        _ => vec![span(format!(" {}", phrases::failure(variant)), theme.bad)],
    }
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let (outcome, theme) = (state.shown(), &state.theme);
    let selected = state.selected_index();
    let rows = window(selected, outcome.variants.len(), usize::from(area.height).saturating_sub(3));
    let position = (rows.len() < outcome.variants.len())
        .then(|| format!("{} of {}", selected + 1, outcome.variants.len()));
    let stop = phrases::stop(outcome).map(|stop| stop.replace("; stopped because", ":"));
    let stale = state.staleness(outcome);
    let inner = frame_pane(
        frame,
        area,
        state,
        Pane::Variants,
        &human::join(position.into_iter().chain(stop), "  "),
        stale.clone(),
    );
    let Some(current) = outcome.variants.get(selected) else {
        return placeholder(
            frame,
            inner,
            state,
            if outcome.is_finished() {
                "Nothing ran. Fix the error below and save."
            } else {
                "Starting OpenCL…"
            },
        );
    };
    let widths = widths(&outcome.variants[rows.clone()], inner.width.into());
    let baseline = outcome
        .baseline_of(current)
        .filter(|_| outcome.variants.len() > 1)
        .map(|baseline| format!("vs {}", baseline.name));
    let since = outcome
        .variants
        .iter()
        .find_map(|variant| variant.change.as_ref())
        .map(|change| format!("vs {}", change.since));
    let titles = format!(
        "{}{:>MEDIAN_WIDTH$} {}{}{}{}",
        fit("", widths.name + 4),
        "median",
        fit("", widths.bar),
        fit(&baseline.unwrap_or_default(), widths.standing),
        fit(&since.unwrap_or_default(), widths.change),
        fit("of peak", widths.rate)
    );
    frame.render_widget(span(titles, theme.dim), inner);
    for (at, y) in rows.zip(inner.y + 1..) {
        let variant = &outcome.variants[at];
        let pointer = if at == selected {
            "▸"
        } else if state.rival.as_ref() == Some(&variant.name) {
            "m"
        } else {
            " "
        };
        let mark_style = match variant.status.mark() {
            "✓" => theme.good,
            "✗" => theme.bad,
            _ => theme.dim,
        };
        let mut line = Line::from(vec![
            span(pointer, theme.accent),
            span(variant.status.mark(), mark_style),
            span(format!(" {} ", fit(&variant.name, widths.name)), Style::new()),
        ]);
        line.extend(cells(state, outcome, at, &widths));
        if stale.is_some() {
            line.spans.iter_mut().for_each(|span| span.style = theme.dim);
        }
        frame.render_widget(
            line.style(if at == selected { theme.selection } else { Style::new() }),
            Rect { y, height: 1, ..inner },
        );
    }
}
