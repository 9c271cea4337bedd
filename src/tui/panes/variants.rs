//! The variants side by side: right or wrong, how fast, and whether the edit helped.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::trust::{self, Trust};
use crate::output::profile::explanation::Wording;
use crate::output::{assurance, phrases};
use crate::results::{Change, Outcome, Peak, Status, VariantResult};
use crate::stats::Verdict;
use crate::text::human;
use crate::tui::keys::{Hint, Motion};
use crate::tui::pane::{Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{fit, placeholder, span, window};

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
    let share = |rate: Option<f64>, peak: fn(Peak) -> f64| {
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

/// What the profiles say of its verdict. A caveat that would crowd out the rest is shortened.
fn difference(outcome: &Outcome, variant: &VariantResult, room: usize) -> Option<String> {
    let wording = Wording::of(outcome, variant)?;
    let whole = wording.sentence();
    Some(if whole.width() <= room { whole } else { wording.short_sentence() })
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
    // The bar has the colour of the variant's line in the charts.
    let series = outcome.variants[..at]
        .iter()
        .rev()
        .take_while(|other| other.key().size() == variant.key().size())
        .count();
    match (variant.status, variant.timing.median()) {
        (Status::Ok, median) => {
            let bar = phrases::share_of_slowest(outcome, variant)
                .map(|share| phrases::bar(share, widths.bar.saturating_sub(1)))
                .unwrap_or_default();
            let word = match assurance::word(variant) {
                Some(word) if trust.is_earned => word,
                _ if state.staleness(outcome).is_some() => "stale",
                _ => "ran",
            };
            let median = median.map(human::duration).unwrap_or_else(|| word.to_owned());
            let change_style = match &variant.change {
                Some(change) if change.has_new_output => theme.warning,
                Some(Change { comparison: Some(found), .. }) => {
                    verdict_style(state, Some(found.verdict), trust)
                }
                _ => theme.dim,
            };
            vec![
                span(format!("{median:>MEDIAN_WIDTH$} "), Style::new()),
                span(fit(&bar, widths.bar), Style::new().fg(theme.series(series))),
                span(
                    fit(&phrases::standing(variant), widths.standing),
                    variant
                        .budget_failure()
                        .map_or(verdict_style(state, variant.verdict, trust), |_| theme.bad),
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

fn headings(outcome: &Outcome, current: &VariantResult, widths: &Widths) -> String {
    let baseline = match outcome.baseline_of(current) {
        Some(baseline) if outcome.variants.len() > 1 => format!("vs {}", baseline.name),
        _ => String::new(),
    };
    let change = outcome.variants.iter().find_map(|variant| variant.change.as_ref());
    let since = change.map(|change| format!("vs {}", change.since)).unwrap_or_default();
    format!(
        "{}{:>MEDIAN_WIDTH$} {}{}{}{}",
        fit("", widths.name + 4),
        "median",
        fit("", widths.bar),
        fit(&baseline, widths.standing),
        fit(&since, widths.change),
        fit(
            if phrases::modelled_rates(outcome).is_some() { "of peak; ≈ model" } else { "of peak" },
            widths.rate
        )
    )
}

fn row(state: &State, outcome: &Outcome, at: usize, trust: Trust, widths: &Widths) -> Line<'static> {
    let (theme, variant) = (&state.theme, &outcome.variants[at]);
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
    let mut line = Line::from(vec![
        span(pointer, theme.accent),
        span(mark, mark_style),
        span(format!(" {} ", fit(&variant.name, widths.name)), Style::new()),
    ]);
    line.extend(cells(state, outcome, at, trust, widths));
    if state.staleness(outcome).is_some() {
        line.spans.iter_mut().for_each(|span| span.style = theme.dim);
    }
    line.style(if is_selected { theme.selection } else { Style::new() })
}

/// Its cursor is the selected variant, which all panes share.
#[derive(Default)]
pub struct VariantsPane;

impl Pane for VariantsPane {
    fn title(&self) -> &'static str {
        "Variants"
    }

    fn hints(&self) -> &'static [Hint<'static>] {
        &[
            ("↑↓", "select"),
            ("enter", "why"),
            ("D", "debug"),
            ("e", "edit"),
            (":", "directive"),
            ("d", "device"),
            ("+-", "global"),
            ("][", "local"),
            ("L", "sweep local"),
            ("c", "check"),
        ]
    }

    fn placement(&self) -> Placement {
        Placement::List
    }

    fn wheel_rows(&self) -> isize {
        1
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        vec![Request::Select(motion.apply(state.selected_index(), state.shown().variants.len(), slot.page()))]
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (outcome, selected, inner) = (state.shown(), state.selected_index(), slot.inner());
        let count = outcome.variants.len();
        let rows = window(selected, count, usize::from(inner.height).saturating_sub(1));
        let position = (rows.len() < count).then(|| format!("{} of {count}", selected + 1));
        let stop = phrases::rounds(outcome).map(|(rounds, stop)| format!("{rounds}: {}", stop.reason()));
        let detail = human::join(position.into_iter().chain(stop), "  ");
        let word = outcome.variants.get(selected).and_then(|own| trust::check_word(state, outcome, own));
        let taken = word.map_or(0, |word| word.width() + self.title().len() + 5);
        let detail = fit(&detail, usize::from(inner.width).saturating_sub(taken));
        slot.draw_border(frame, state, self.title(), detail.trim_end(), Some(outcome));
        let Some(current) = outcome.variants.get(selected) else {
            let text = if outcome.is_finished() {
                "Nothing ran. Fix the error below and save."
            } else {
                "Starting OpenCL…"
            };
            return placeholder(frame, inner, state, text);
        };
        if let Some(word) = word {
            slot.draw_corner(frame, span(format!(" {word} "), state.theme.dim));
        }
        let widths = widths(&outcome.variants[rows.clone()], inner.width.into());
        frame.render_widget(span(headings(outcome, current, &widths), state.theme.dim), inner);
        let gap = assurance::gap(current).filter(|_| state.failed_check(outcome).is_none());
        let room = usize::from(inner.width).saturating_sub(2);
        let foot =
            gap.map(|gap| format!("○ ran, but {gap}")).into_iter().chain(difference(outcome, current, room));
        let foot = human::join(foot, "; ");
        if !foot.is_empty() {
            slot.draw_foot(frame, span(format!(" {} ", fit(&foot, room).trim_end()), state.theme.text));
        }
        for (at, y) in rows.zip(inner.y + 1..) {
            let trust = Trust::of(state, outcome, &outcome.variants[at]);
            frame.render_widget(row(state, outcome, at, trust, &widths), Rect { y, height: 1, ..inner });
        }
    }
}
