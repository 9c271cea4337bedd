//! The variants side by side: right or wrong, how fast, and whether the edit helped.

use std::ops::Range;

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::trust::{self, Trust};
use crate::output::profile::explanation::Wording;
use crate::output::{assurance, phrases};
use crate::results::{Change, Outcome, Progress, Status, VariantResult};
use crate::stats::Verdict;
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::keys::{Hint, Motion};
use crate::tui::pane::{Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{fit, placeholder, span, window};

/// Stands after a time that has a caveat.
pub const CAVEAT: &str = "†";
const LEADER: &str = "★";
const RATE_HEADING: &str = "of peak";
const MEDIAN_WIDTH: usize = 8;
/// A column that would be narrower is left out.
const NARROWEST: usize = 9;

/// The widths of the columns whose text varies, each with the gap after it.
struct Widths {
    name: usize,
    bar: usize,
    standing: usize,
    change: usize,
    rate: usize,
    is_rate_brief: bool,
}

/// Exactly `width` cells, of which the last is blank.
fn column(text: &str, width: usize) -> String {
    if width == 0 { String::new() } else { fit(text, width - 1) + " " }
}

/// With `is_brief`, only the share of the peak.
fn rate(variant: &VariantResult, is_brief: bool) -> String {
    let (rates, shares) = (phrases::throughput(variant), variant.shares_of_peak());
    // The one that is nearer to its peak is the one that limits the kernel.
    let is_compute_bound = shares[1] > shares[0] || rates[0].is_none();
    let (work, at) = if is_compute_bound { (variant.flops(), 1) } else { (variant.bytes(), 0) };
    let figure = if is_brief {
        let mark = if work.is_some_and(|work| work.is_modelled) { phrases::MODELLED } else { "" };
        shares[at].map(|share| format!("{mark}{:.0}%", 100.0 * share))
    } else {
        rates[at].clone()
    };
    let is_cached = !is_compute_bound && shares[at].is_some_and(phrases::is_above_peak);
    figure.unwrap_or_default() + if is_cached { " from cache" } else { "" }
}

/// A lone variant is the baseline of nothing.
fn standing(outcome: &Outcome, variant: &VariantResult) -> String {
    let is_alone = outcome.variants.len() == 1 && variant.verdict == Some(Verdict::Baseline);
    if is_alone { String::new() } else { phrases::standing(variant) }
}

fn change(variant: &VariantResult) -> String {
    variant.change.as_ref().map(phrases::change).unwrap_or_default()
}

/// What there is to say of the selected variant, the most important first.
fn foot(state: &State, outcome: &Outcome, variant: &VariantResult, room: usize) -> String {
    let gap = assurance::gap(variant).filter(|_| state.failed_check(outcome).is_none());
    let mut notes = Vec::from_iter(gap.map(|gap| format!("○ ran, but {gap}")));
    // The timer's resolution comes first, but says least.
    notes.extend(variant.caveats.last().map(|caveat| format!("{CAVEAT} {}", caveat.words())));
    if let Some(wording) = Wording::of(outcome, variant) {
        let whole = wording.sentence();
        notes.push(if whole.width() <= room { whole } else { wording.short_sentence() });
    }
    notes.extend(phrases::above_peak(variant).map(String::from));
    human::join(notes, "; ")
}

/// `position` is that of the selected variant, if not all are in view. What does not fit whole is left out.
fn detail(outcome: &Outcome, position: Option<String>, leaders: usize, room: usize) -> String {
    let lead = match leaders {
        0 => None,
        1 => Some(format!("{LEADER} leads")),
        _ => Some(format!("{LEADER} {leaders} tie for the lead")),
    };
    let mut parts: Vec<_> =
        [position, lead, phrases::rounds(outcome).map(|(rounds, _)| rounds)].into_iter().flatten().collect();
    while parts.len() > 1 && parts.join("  ").width() > room {
        parts.pop();
    }
    fit(&parts.join("  "), room).trim_end().to_owned()
}

fn widths(outcome: &Outcome, rows: Range<usize>, room: usize) -> Widths {
    let shown = &outcome.variants[rows];
    let widest = |text: &dyn Fn(&VariantResult) -> String, least: usize| {
        let good = shown.iter().filter(|variant| variant.status == Status::Ok);
        let width = good.map(|variant| text(variant).width()).max().unwrap_or(0);
        if width == 0 { 0 } else { width.max(least) + 2 }
    };
    let name =
        shown.iter().map(|variant| variant.name.width()).max().unwrap_or(0).clamp(4, (room * 2 / 5).max(4));
    let mut left = room.saturating_sub(3 + name + 2 + MEDIAN_WIDTH + 1);
    let mut take = |wanted: usize, least: usize| {
        let granted = if left >= least.min(wanted) { wanted.min(left) } else { 0 };
        left -= granted;
        granted
    };
    let has_bars = outcome.variants.len() > 1;
    let standing = take(widest(&|variant| standing(outcome, variant), 18), NARROWEST);
    let change = take(widest(&change, 12), NARROWEST);
    let least_bar = take(if has_bars { 5 } else { 1 }, 0);
    let [whole, brief] =
        [false, true].map(|is_brief| widest(&|own| rate(own, is_brief), RATE_HEADING.width()));
    let (rate, is_rate_brief) = match take(whole, whole.saturating_sub(1)) {
        0 => (take(brief, brief.saturating_sub(1)), true),
        granted => (granted, false),
    };
    Widths {
        name,
        standing,
        change,
        rate,
        is_rate_brief,
        bar: least_bar + if has_bars { left.min(20) } else { 0 },
    }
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
                .filter(|_| widths.bar > 1)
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
                span(format!("{median:>MEDIAN_WIDTH$}"), Style::new()),
                span(if variant.caveats.is_empty() { " " } else { CAVEAT }, theme.dim),
                span(fit(&bar, widths.bar), Style::new().fg(theme.series(series))),
                span(
                    column(&standing(outcome, variant), widths.standing),
                    variant
                        .budget_failure()
                        .map_or(verdict_style(state, variant.verdict, trust), |_| theme.bad),
                ),
                span(column(&change(variant), widths.change), change_style),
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

fn headings(outcome: &Outcome, current: &VariantResult, widths: &Widths) -> String {
    let baseline = match outcome.baseline_of(current) {
        Some(baseline) if outcome.variants.len() > 1 => format!("vs {}", baseline.key().without_size()),
        _ => String::new(),
    };
    let change = outcome.variants.iter().find_map(|variant| variant.change.as_ref());
    let since = change.map(|change| format!("vs {}", change.since)).unwrap_or_default();
    let is_timed = outcome.variants.iter().any(|own| own.timing.median().is_some());
    let with_model = format!("{RATE_HEADING}; {} model", phrases::MODELLED);
    let has_model = phrases::modelled_rates(outcome).is_some() && with_model.width() < widths.rate;
    format!(
        "{}{:>MEDIAN_WIDTH$} {}{}{}{}",
        fit("", widths.name + 5),
        if is_timed { "median" } else { "" },
        fit("", widths.bar),
        column(&baseline, widths.standing),
        column(&since, widths.change),
        column(if has_model { &with_model } else { RATE_HEADING }, widths.rate)
    )
}

fn row(state: &State, outcome: &Outcome, at: usize, is_leader: bool, widths: &Widths) -> Line<'static> {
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
    let mut line = Line::from(vec![
        span(pointer, theme.accent),
        span(mark, mark_style),
        span(format!(" {} ", fit(&variant.name, widths.name)), Style::new()),
        span(if is_leader { LEADER } else { " " }, theme.accent),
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
        // While the first samples come in, the lead would flicker.
        let can_lead = |own: &VariantResult| {
            outcome.progress == Progress::Done && Trust::of(state, outcome, own).fault.is_none()
        };
        let leaders = outcome.leaders(can_lead);
        let size = |id: usize| outcome.variants[id].key().size();
        let tied = leaders.iter().find(|ids| ids.first().is_some_and(|&id| size(id) == size(selected)));
        let room = usize::from(inner.width).saturating_sub(self.title().len() + 3);
        let word = outcome.variants.get(selected).and_then(|own| trust::check_word(state, outcome, own));
        let word = word.filter(|word| word.width() + 2 <= room);
        let detail = detail(
            outcome,
            position,
            tied.map_or(0, Vec::len),
            room - word.map_or(0, |word| word.width() + 2),
        );
        slot.draw_border(frame, state, self.title(), &detail, Some(outcome));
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
        let widths = widths(outcome, rows.clone(), inner.width.into());
        draw_text(frame, inner, span(headings(outcome, current, &widths), state.theme.dim));
        let room = usize::from(inner.width).saturating_sub(2);
        let foot = foot(state, outcome, current, room);
        if !foot.is_empty() {
            slot.draw_foot(frame, span(format!(" {} ", fit(&foot, room).trim_end()), state.theme.text));
        }
        for (at, area) in rows.zip(inner.rows().skip(1)) {
            let is_leader = leaders.iter().any(|ids| ids.contains(&at));
            draw_text(frame, area, row(state, outcome, at, is_leader, &widths));
        }
    }
}
