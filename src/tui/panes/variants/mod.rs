//! The variants side by side: right or wrong, how fast, and whether the edit helped.

mod columns;

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use self::columns::{MEDIAN_WIDTH, Widths, change, column, headings, rate, standing, widths};
use super::trust::{self, Trust};
use crate::output::profile::explanation::Wording;
use crate::output::{assurance, phrases};
use crate::results::{Change, Outcome, Progress, Ranking, Status, VariantId, VariantResult};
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

fn leaders(state: &State, outcome: &Outcome) -> Vec<Vec<VariantId>> {
    // While the first samples come in, the lead would flicker.
    if outcome.progress != Progress::Done {
        return Vec::new();
    }
    // Looking each variant up among the checks is too slow for every frame of a large sweep.
    let has_faults = state.failed_check(outcome).is_some();
    let ranking =
        Ranking::of(&outcome.variants, |own| !(has_faults && Trust::of(state, outcome, own).fault.is_some()));
    ranking.leads.iter().filter(|lead| lead.entrants > 2).map(|lead| lead.leaders().collect()).collect()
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
        let leaders = leaders(state, outcome);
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
