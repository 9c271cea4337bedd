//! What the list's columns say, and how they share a narrow pane.

use unicode_width::UnicodeWidthStr;

use crate::output::{lead, phrases};
use crate::results::{Outcome, Status, VariantId, VariantResult};
use crate::stats::Verdict;
use crate::text::human;
use crate::tui::state::State;
use crate::tui::widgets::fit;
use crate::variants::VariantKey;

const RATE_HEADING: &str = "of peak";
const BEST_HEADING: &str = "vs best";
pub const MEDIAN_WIDTH: usize = 8;
/// A column that would be narrower is left out.
const NARROWEST: usize = 9;

/// The widths of the columns whose text varies, each with the gap after it.
pub struct Widths {
    pub name: usize,
    /// If the names are too long, the point that the others of its sweep are named against.
    pub reference: Option<VariantKey>,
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

/// `… T=8,U=2`: the values in which it differs from the `reference`. Long names would all be cut to the same start.
pub fn name(variant: &VariantResult, reference: Option<&VariantKey>) -> String {
    let key = variant.key();
    let is_alike = |other: &&VariantKey| {
        VariantKey { params: Vec::new(), ..key.clone() }
            == VariantKey { params: Vec::new(), ..(*other).clone() }
    };
    match reference.filter(|other| *other != key).filter(is_alike) {
        Some(other) => {
            format!("… {}", human::join(key.params.iter().filter(|own| !other.params.contains(own)), ","))
        }
        None => variant.name.clone(),
    }
}

/// Its time over the best's, in a sweep. The leaders have their mark instead.
pub fn to_best(state: &State, id: VariantId) -> String {
    let listing = state.listing();
    match state.shown().variants[id].key().is_swept() && !listing.is_leader(id) {
        true => lead::against_best(&listing.ranking, id),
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
    let longest = (room * 2 / 5).max(4);
    // With two values, what is cut off is at most one of them.
    let is_cut = |own: &&VariantResult| own.name.width() > longest && own.key().params.len() > 2;
    let reference = state.listing().lead(outcome).map_or(0, |lead| lead.best);
    let reference = shown.iter().any(is_cut).then(|| outcome.variants[reference].key().clone());
    let name =
        shown.iter().map(|own| name(own, reference.as_ref()).width()).max().unwrap_or(0).clamp(4, longest);
    let mut left = room.saturating_sub(3 + name + 2 + MEDIAN_WIDTH + 1);
    let mut take = |wanted: usize, least: usize| {
        let granted = if left >= least.min(wanted) { wanted.min(left) } else { 0 };
        left -= granted;
        granted
    };
    let has_bars = outcome.variants.len() > 1;
    let standing = take(widest(&|variant| standing(outcome, variant), 18), NARROWEST);
    let change = take(widest(&change, 12), NARROWEST);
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
        reference,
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
        Some(baseline) if outcome.variants.len() > 1 => format!("vs {}", baseline.key().without_size()),
        _ => String::new(),
    };
    let change = outcome.variants.iter().find_map(|variant| variant.change.as_ref());
    let since = change.map(|change| format!("vs {}", change.since)).unwrap_or_default();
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
