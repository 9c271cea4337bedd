//! What the list's columns say, and how they share a narrow pane.

use unicode_width::UnicodeWidthStr;

use super::names::Naming;
use crate::output::{lead, phrases};
use crate::results::{Outcome, Status, VariantId, VariantResult};
use crate::stats::Verdict;
use crate::tui::state::State;
use crate::tui::widgets::fit;

const RATE_HEADING: &str = "of peak";
const BEST_HEADING: &str = "vs best";
pub const MEDIAN_WIDTH: usize = 8;
/// What the column of the change asks for at least.
const CHANGE_WIDTH: usize = 12;
/// A column that would be narrower is left out.
const NARROWEST: usize = 9;

/// What a long list of values must leave for the time and the verdict.
const BESIDE_VALUES: usize = 36;

/// The widths of the columns whose text varies, each with the gap after it.
pub struct Widths {
    pub name: usize,
    pub naming: Naming,
    pub bar: usize,
    pub standing: usize,
    pub change: usize,
    pub to_best: usize,
    pub rate: usize,
    pub is_rate_brief: bool,
}

/// Exactly `width` cells, of which the last is blank.
pub fn column(text: &str, width: usize) -> String {
    if width == 0 { String::new() } else { fit(text, width - 1) + " " }
}

/// `best`, `tied`, or its time over the best's. It is for a sweep whose best is not the baseline.
pub fn to_best(state: &State, id: VariantId) -> String {
    let (own, ranking) = (&state.shown().variants[id], &state.listing().ranking);
    let best = ranking.rank(id).map(|rank| ranking.leads[rank.lead].best);
    match own.key().is_swept() && (own.baseline != best || own.verdict.is_none()) {
        true => lead::against_best(ranking, id).trim_start_matches(lead::LEADER).trim_start().to_owned(),
        false => String::new(),
    }
}

/// With `is_brief`, only the share of the peak.
pub fn rate(variant: &VariantResult, is_brief: bool) -> String {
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
pub fn standing(outcome: &Outcome, variant: &VariantResult) -> String {
    let is_alone = outcome.variants.len() == 1 && variant.verdict == Some(Verdict::Baseline);
    if is_alone {
        variant.budget_failure().unwrap_or_default().to_owned()
    } else {
        let shared = lead::same_code(outcome, variant).filter(|_| variant.budget_failure().is_none());
        shared.unwrap_or_else(|| phrases::standing(variant))
    }
}

pub fn change(variant: &VariantResult) -> String {
    variant.change.as_ref().map(phrases::change).unwrap_or_default()
}

pub fn widths(state: &State, in_view: &[VariantId], room: usize) -> Widths {
    let outcome = state.shown();
    let shown: Vec<&VariantResult> = in_view.iter().map(|&id| &*outcome.variants[id]).collect();
    let widest = |text: &dyn Fn(&VariantResult) -> String, least: usize| {
        let good = shown.iter().filter(|variant| variant.status == Status::Ok);
        let width = good.map(|variant| text(variant).width()).max().unwrap_or(0);
        if width == 0 { 0 } else { width.max(least) + 2 }
    };
    let usual = (room * 2 / 5).max(4);
    let naming = Naming::of(&shown, usual);
    let longest = if naming == Naming::Whole { usual } else { usual.max(room.saturating_sub(BESIDE_VALUES)) };
    let name = shown.iter().map(|own| naming.name(own).width()).max().unwrap_or(0).clamp(4, longest);
    let mut left = room.saturating_sub(3 + name + 2 + MEDIAN_WIDTH + 1);
    let mut take = |wanted: usize, least: usize| {
        let granted = if left >= least.min(wanted) { wanted.min(left) } else { 0 };
        left -= granted;
        granted
    };
    let has_bars = outcome.variants.len() > 1;
    let standing = take(widest(&|variant| standing(outcome, variant), 18), NARROWEST);
    let change = take(widest(&change, CHANGE_WIDTH), NARROWEST);
    let has_ratios = in_view.iter().any(|&id| !to_best(state, id).is_empty());
    let to_best = take(if has_ratios { BEST_HEADING.len() + 1 } else { 0 }, BEST_HEADING.len() + 1);
    let least_bar = take(if has_bars { 5 } else { 1 }, 0);
    let [whole, brief] =
        [false, true].map(|is_brief| widest(&|own| rate(own, is_brief), RATE_HEADING.width()));
    let (rate, is_rate_brief) = match take(whole, whole.saturating_sub(1)) {
        0 => (take(brief, brief.saturating_sub(1)), true),
        granted => (granted, false),
    };
    Widths {
        name,
        naming,
        standing,
        change,
        to_best,
        rate,
        is_rate_brief,
        bar: least_bar + if has_bars { left.min(20) } else { 0 },
    }
}

pub fn headings(outcome: &Outcome, current: &VariantResult, widths: &Widths) -> String {
    let baseline = match outcome.baseline_of(current) {
        Some(baseline) if widths.naming != Naming::Whole => format!("vs {}", widths.naming.name(baseline)),
        Some(baseline) if outcome.variants.len() > 1 => format!("vs {}", baseline.key().without_size()),
        _ => String::new(),
    };
    let change = outcome.variants.iter().find_map(|variant| variant.change.as_ref());
    let since = match change.map(|change| format!("vs {}", change.since)) {
        Some(whole) if whole.width() <= CHANGE_WIDTH => whole,
        // Half of a directive would say nothing.
        Some(_) if outcome.pinned.is_some() => "vs pinned".to_owned(),
        Some(_) => "vs last run".to_owned(),
        None => String::new(),
    };
    let is_timed = outcome.variants.iter().any(|own| own.timing.median().is_some());
    let with_model = format!("{RATE_HEADING}; {} model", phrases::MODELLED);
    let has_model = phrases::modelled_rates(outcome).is_some() && with_model.width() < widths.rate;
    format!(
        "{}{:>MEDIAN_WIDTH$} {}{}{}{}{}",
        fit("", widths.name + 5),
        if is_timed { "median" } else { "" },
        fit("", widths.bar),
        column(&baseline, widths.standing),
        column(&since, widths.change),
        column(BEST_HEADING, widths.to_best),
        column(if has_model { &with_model } else { RATE_HEADING }, widths.rate)
    )
}
