//! The lines above the list: the answer of a sweep, or how a tune stands.

use ratatui::text::Line;

use super::names::Naming;
use crate::output::lead::{self, LEADER};
use crate::output::{phrases, tuning as words};
use crate::results::tuning::{Fate, SearchEnd, Tuning};
use crate::results::{Outcome, Progress, VariantResult};
use crate::stats::Certainty;
use crate::text::human;
use crate::tui::state::State;
use crate::tui::widgets::{fit, paragraph, span};

const BAR_WIDTH: usize = 20;
/// No more of those tied with the best would fit on their line.
const NAMED: usize = 8;

/// None where the marks in the list say it all.
pub fn lines(state: &State, width: usize) -> Vec<Line<'static>> {
    if state.is_too_large() {
        let text = "This space is too large to sweep. Press T to tune it by a search.";
        return paragraph(text, " ", state.theme.accent, width);
    }
    match &state.latest.tuning {
        Some(tuning) if state.latest.is_finished() => of_tune(state, tuning, width),
        Some(tuning) => under_way(state, tuning, width),
        None => of_sweep(state, width),
    }
}

/// A long name is broken after a comma.
fn headline(state: &State, text: &str, width: usize) -> Vec<Line<'static>> {
    let word = |word: &str| if word.len() + 4 > width { word.replace(',', ", ") } else { word.to_owned() };
    let text = human::join(text.split(' ').map(word), " ");
    paragraph(&text, &format!(" {LEADER} "), state.theme.text, width)
}

/// Names the `others` as the list does, so that their names do not push the figures out of sight.
fn briefly(text: &str, others: &[&VariantResult], width: usize) -> String {
    let naming = Naming::of(others, width * 2 / 5);
    others.iter().fold(text.to_owned(), |text, own| text.replace(&own.name, &naming.name(own)))
}

fn of_sweep(state: &State, width: usize) -> Vec<Line<'static>> {
    let (outcome, theme) = (state.shown(), &state.theme);
    let is_swept = |id: usize| outcome.variants[id].key().is_swept();
    let lead = state.listing().lead().filter(|lead| lead.entrants > 1 && lead.leaders().any(is_swept));
    let Some(lead) = lead.filter(|_| state.staleness(outcome).is_none()) else { return Vec::new() };
    let baseline = outcome.variants[lead.best].baseline.filter(|&id| id != lead.best);
    let baseline = Vec::from_iter(baseline.map(|id| &*outcome.variants[id]));
    let mut lines = headline(state, &briefly(&lead::best(outcome, lead), &baseline, width), width);
    let (near, others) = lead::split_at_floor(outcome, lead);
    let relation = match lead.certainty {
        Certainty::Settled => "tied with it",
        Certainty::Open => "tied with it so far",
        _ => "not ruled out on so few samples",
    };
    for (ids, relation) in [(others, relation), (near, &lead::within_floor(outcome, lead))] {
        if ids.is_empty() {
            continue;
        }
        let tied: Vec<&VariantResult> = ids.iter().take(NAMED).map(|&id| &*outcome.variants[id]).collect();
        let names = briefly(&human::join(tied.iter().map(|own| &own.name), ", "), &tied, width);
        let (count, more) = (ids.len(), if ids.len() > NAMED { ", …" } else { "" });
        let text = format!("   {count} {relation}: {names}{more}");
        lines.push(span(fit(&text, width.saturating_sub(1)), theme.dim).into());
    }
    lines
}

/// Stands in for the best so far once the list has fresh samples, which the search's figures would contradict.
fn unconfirmed(state: &State, tuning: &Tuning) -> Option<String> {
    let has_samples = state.latest.variants.iter().any(|own| !own.timing.samples.is_empty());
    let leader = tuning.leader.as_ref()?;
    (has_samples && tuning.winner.is_none() && !state.is_searching())
        .then(|| format!("Best in the search, not confirmed: {}", leader.key))
}

fn of_tune(state: &State, tuning: &Tuning, width: usize) -> Vec<Line<'static>> {
    let (outcome, theme) = (&state.latest, &state.theme);
    let others =
        outcome.variants.iter().enumerate().filter(|(id, _)| tuning.winner.is_some_and(|own| own != *id));
    let others: Vec<&VariantResult> = others.map(|(_, own)| &**own).collect();
    let mut lines = Vec::new();
    for (at, text) in words::answer(outcome).iter().enumerate() {
        lines.extend(match at {
            0 => headline(state, unconfirmed(state, tuning).as_ref().unwrap_or(text), width),
            _ => paragraph(&briefly(text, &others, width), "   ", theme.text, width),
        });
    }
    let passed_over = tuning.fates.iter().filter(|(fate, _)| !matches!(fate, Fate::Right | Fate::CutShort));
    let failed = match passed_over.map(|(_, own)| own.count).sum() {
        0usize => String::new(),
        count => format!(", of which {count} failed: see Log"),
    };
    let tried = format!("Tried {}{failed}", human::plural(tuning.tried, "point"));
    let text = human::join([tried].into_iter().chain(next_steps(outcome, tuning)), ". ");
    lines.extend(paragraph(&text, "   ", theme.dim, width));
    lines
}

fn under_way(state: &State, tuning: &Tuning, width: usize) -> Vec<Line<'static>> {
    let theme = &state.theme;
    let budget = tuning.most_points.map_or(tuning.space, |most| tuning.space.min(most as u64));
    let (share, doing) = match state.latest.progress {
        Progress::Measuring(share) => (share, "confirming the leaders".to_owned()),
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
    if let Some(text) = unconfirmed(state, tuning) {
        lines.extend(headline(state, &text, width));
    } else if let (Some(leader), Some(baseline)) = (&tuning.leader, &tuning.baseline) {
        let gain = match leader.key != baseline.key {
            true => {
                format!(", about {}× as fast as at the start", human::three_digits(baseline.ns / leader.ns))
            }
            false => String::new(),
        };
        let text = format!("best so far {}{gain}: {}", human::duration(leader.ns), leader.key);
        lines.extend(headline(state, &text, width));
    }
    lines
}

fn next_steps(outcome: &Outcome, tuning: &Tuning) -> Option<String> {
    let keep = match (tuning.winner, &tuning.leader) {
        (Some(_), _) => Some("w keeps the selected point"),
        (None, Some(_)) if outcome.progress == Progress::Cancelled => Some("r confirms the best"),
        (None, None) if outcome.progress == Progress::Done => return Some("None is right".to_owned()),
        (None, _) => None,
    };
    let more = (tuning.end != Some(SearchEnd::Space) && (tuning.tried as u64) < tuning.space)
        .then_some("T searches on");
    Some(human::join(keep.into_iter().chain(more), "; ")).filter(|steps| !steps.is_empty())
}
