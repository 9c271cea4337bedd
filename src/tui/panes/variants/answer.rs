//! The lines above the list: the answer of a sweep, or how a tune stands.

use ratatui::text::{Line, Span};

use crate::output::lead::{self, LEADER};
use crate::output::{phrases, tuning as words};
use crate::results::tuning::{SearchEnd, Tuning};
use crate::results::{Outcome, Progress};
use crate::text::human;
use crate::tui::state::State;
use crate::tui::widgets::{fit, paragraph, shortened, span};

const BAR_WIDTH: usize = 20;

/// None where the marks in the list say it all.
pub fn lines(state: &State, width: usize) -> Vec<Line<'static>> {
    let (outcome, theme) = (state.shown(), &state.theme);
    if state.is_too_large() {
        let text = "This space is too large to sweep. Press T to tune: a search tries a few hundred points, and \
                    confirms the fastest.";
        return paragraph(text, " ", theme.accent, width);
    }
    let sentence = |text: &str, lead: &str, style, most: usize| {
        shortened(paragraph(text, lead, style, width), most, width, Span::default())
    };
    let star = format!(" {LEADER} ");
    if let Some(tuning) = &state.latest.tuning {
        if !state.latest.is_finished() {
            return under_way(state, tuning, width);
        }
        let mut lines = Vec::new();
        for (at, text) in words::answer(&state.latest).iter().enumerate() {
            lines.extend(match at {
                0 => sentence(text, &star, theme.text.bold(), 4),
                _ => sentence(text, "   ", theme.text, 3),
            });
        }
        let tried = words::account(tuning).into_iter().take(1).chain(next_steps(&state.latest, tuning));
        lines.extend(sentence(&human::join(tried, ". "), "   ", theme.dim, 3));
        return lines;
    }
    let is_swept = |id: usize| outcome.variants[id].key().is_swept();
    let lead = state.listing().lead(outcome).filter(|lead| lead.entrants > 1 && lead.leaders().any(is_swept));
    let Some(lead) = lead.filter(|_| state.staleness(outcome).is_none()) else { return Vec::new() };
    let mut lines = sentence(&lead::best(outcome, lead), &star, theme.text, 3);
    lines.extend(lead::tie(outcome, lead).into_iter().flat_map(|text| sentence(&text, "   ", theme.dim, 1)));
    lines
}

fn under_way(state: &State, tuning: &Tuning, width: usize) -> Vec<Line<'static>> {
    let theme = &state.theme;
    let budget = tuning.most_points.map_or(tuning.space, |most| tuning.space.min(most as u64));
    let (share, doing) = match state.latest.progress {
        Progress::Measuring(share) => (share, "confirming the leaders on fresh samples".to_owned()),
        _ if tuning.end.is_some() => (1.0, "checking the leaders".to_owned()),
        _ => (tuning.tried as f64 / budget.max(1) as f64, format!("{} of {budget} points", tuning.tried)),
    };
    let bar = phrases::bar(share, BAR_WIDTH);
    let rest = "·".repeat(BAR_WIDTH - bar.chars().count());
    let mut lines = vec![Line::from(vec![
        span(format!(" {bar}"), theme.accent),
        span(rest, theme.dim),
        span(fit(&format!(" {doing}"), width.saturating_sub(BAR_WIDTH + 1)), theme.text),
    ])];
    if let (Some(leader), Some(baseline)) = (&tuning.leader, &tuning.baseline) {
        let gain = match leader.key != baseline.key {
            true => {
                format!(", about {}× as fast as the first row", human::three_digits(baseline.ns / leader.ns))
            }
            false => String::new(),
        };
        let text = format!("best so far {}{gain}: {}", human::duration(leader.ns), leader.key);
        let best = paragraph(&text, &format!(" {LEADER} "), theme.text, width);
        lines.extend(shortened(best, 5, width, Span::default()));
    }
    lines
}

fn next_steps(outcome: &Outcome, tuning: &Tuning) -> Option<String> {
    let keep = match (tuning.winner, &tuning.leader) {
        (Some(_), _) => Some("w keeps the selected point"),
        (None, Some(_)) if outcome.progress == Progress::Cancelled => Some("r confirms the best"),
        (None, _) => None,
    };
    let more = (tuning.end != Some(SearchEnd::Space) && (tuning.tried as u64) < tuning.space)
        .then_some("T searches on");
    Some(human::join(keep.into_iter().chain(more), "; ")).filter(|steps| !steps.is_empty())
}
