//! The answer of a sweep in words, and what a table that is cut has left out.

use super::phrases;
use crate::results::{Lead, Outcome, Rank, Ranking, Section, Status, VariantId, VariantResult};
use crate::stats::{Certainty, Margins, Place, Verdict};
use crate::text::human;

pub const LEADER: &str = "★";
/// More of those tied than this are counted instead.
const NAMED: usize = 4;

/// `★ best`, `★ tied` or `1.45×`. Empty where the verdict says it all.
pub fn against_best(ranking: &Ranking, id: VariantId) -> String {
    let Some(Rank { lead, place, ratio }) = ranking.rank(id) else { return String::new() };
    let lead = &ranking.leads[lead];
    match place {
        _ if !lead.is_notable => String::new(),
        Place::Best => format!("{LEADER} best"),
        Place::Tied if lead.certainty >= Certainty::Open => format!("{LEADER} tied"),
        Place::Tied => format!("{}×?", human::three_digits(ratio)),
        Place::Behind | Place::FarBehind => format!("{}×", human::three_digits(ratio)),
    }
}

/// `same code as TILE=8`, with the values in which the point whose times it has differs from it.
pub fn same_code(outcome: &Outcome, variant: &VariantResult) -> Option<String> {
    let others = &outcome.variants.get(variant.same_as?)?.key().params;
    let differing = others.iter().filter(|param| !variant.key().params.contains(param));
    Some(format!("same code as {}", human::join(differing, ",")))
}

/// The lines of each lead that says more than the verdicts do.
pub fn answers(outcome: &Outcome) -> Vec<String> {
    let notable = outcome.ranking.leads.iter().filter(|lead| lead.is_notable);
    let lines = |lead| {
        let (near, others) = split_at_floor(outcome, lead);
        let at_floor = tied_names(outcome, lead, &near, false)
            .map(|names| format!("tied with it by being {}: {names}", within_floor(outcome, lead)));
        let best = Some(best(outcome, lead));
        [best, same_as_best(outcome, lead), tie(outcome, lead, &others), at_floor, far_behind(lead)]
    };
    notable.flat_map(lines).flatten().collect()
}

/// `best of 12: k[T=8] at 1.20 ms, 4.10× ±0.05 faster than k[T=1]`
pub fn best(outcome: &Outcome, lead: &Lead) -> String {
    let best = &outcome.variants[lead.best];
    let title = if lead.certainty >= Certainty::Open { "best" } else { "best so far" };
    let time = match best.timing.median() {
        Some(ns) => human::duration(ns),
        None => {
            format!("{}, by its verification launch alone", phrases::launch_time(best).unwrap_or_default())
        }
    };
    let gain = match (&best.comparison, outcome.baseline_of(best)) {
        (Some(found), Some(baseline)) if found.verdict == Verdict::Faster => {
            format!(", {} than {}", phrases::comparison(found), baseline.name)
        }
        _ => String::new(),
    };
    format!("{title} of {}: {} at {time}{gain}", lead.entrants, best.name)
}

fn margins(outcome: &Outcome, lead: &Lead) -> Margins {
    Margins::usual(lead.leaders().any(|id| outcome.variants[id].device().is_cpu()))
}

/// Those tied with the best as their gap is no more than launch jitter, and the others that are tied.
/// The first are none unless one of them would otherwise be slower.
pub fn split_at_floor(outcome: &Outcome, lead: &Lead) -> (Vec<VariantId>, Vec<VariantId>) {
    let margins = margins(outcome, lead);
    let time = |id: VariantId| outcome.variants[id].timing.median().unwrap_or(f64::INFINITY);
    let best = time(lead.best);
    let (near, others): (Vec<_>, Vec<_>) =
        lead.tied.iter().partition(|&&id| time(id) - best <= margins.jitter_ns);
    let rests_on_floor = near.iter().any(|&id| time(id) > best * (1.0 + margins.same));
    if rests_on_floor { (near, others) } else { (Vec::new(), lead.tied.clone()) }
}

/// `within 1 µs of it, which is too short to tell`
pub fn within_floor(outcome: &Outcome, lead: &Lead) -> String {
    let floor = human::duration(margins(outcome, lead).jitter_ns).replace(".00", "");
    format!("within {floor} of it, which is too short to tell")
}

/// Those of `tied` that have the best's code, or else those that do not. `None` if there are none.
fn tied_names(outcome: &Outcome, lead: &Lead, tied: &[VariantId], has_its_code: bool) -> Option<String> {
    let code = |id: VariantId| outcome.variants[id].same_as.unwrap_or(id);
    let tied = tied.iter().filter(|&&id| (code(id) == code(lead.best)) == has_its_code);
    let names: Vec<&str> = tied.map(|&id| outcome.variants[id].name.as_str()).collect();
    match names.len() {
        0 => None,
        1..=NAMED => Some(names.join(", ")),
        count => Some(format!("{} and {} more", names[..NAMED].join(", "), count - NAMED)),
    }
}

fn same_as_best(outcome: &Outcome, lead: &Lead) -> Option<String> {
    tied_names(outcome, lead, &lead.tied, true)
        .map(|names| format!("tied with it by having the same code: {names}"))
}

/// Who else is tied with the best, and how much that says.
fn tie(outcome: &Outcome, lead: &Lead, tied: &[VariantId]) -> Option<String> {
    let names = tied_names(outcome, lead, tied, false)?;
    let rounds = human::plural(outcome.variants[lead.best].timing.samples.len(), "round");
    Some(match lead.certainty {
        Certainty::Settled => format!("tied with it: {names}"),
        Certainty::Open => format!("tied with it after {rounds}, though more --time may part them: {names}"),
        Certainty::FewRounds => format!("not ruled out after only {rounds}, so give it more --time: {names}"),
        Certainty::Unsampled => format!("close to it, and nothing was sampled: {names}"),
    })
}

fn far_behind(lead: &Lead) -> Option<String> {
    let count = human::plural(lead.far_behind, "variant");
    // One cold launch rules nothing out.
    (lead.far_behind > 0 && lead.certainty != Certainty::Unsampled)
        .then(|| format!("{count} ruled out on few launches, all of which were far slower"))
}

/// `566 more: 2 tied, 540 slower, 20 skipped, 4 failed`
pub fn left_out(outcome: &Outcome, section: &Section) -> Option<String> {
    const KINDS: [&str; 6] = ["tied", "slower", "passed", "failed", "skipped", "not run"];
    let mut counts = [0; KINDS.len()];
    for &id in &section.left_out {
        let own = &outcome.variants[id];
        let kind = match (own.status, outcome.ranking.rank(id)) {
            _ if own.has_error() => 3,
            (Status::Ok, Some(rank)) if rank.place.is_leading() => 0,
            (Status::Ok, Some(_)) => 1,
            (Status::Ok, None) => 2,
            (Status::Pending, _) => 5,
            _ => 4,
        };
        counts[kind] += 1;
    }
    let parts = counts.iter().zip(KINDS).filter(|(count, _)| **count > 0);
    let parts = human::join(parts.map(|(count, kind)| format!("{count} {kind}")), ", ");
    (!section.left_out.is_empty()).then(|| format!("{} more: {parts}", section.left_out.len()))
}

/// The same, with the way to see them from the command line.
pub fn left_out_with_hint(outcome: &Outcome, section: &Section) -> Option<String> {
    left_out(outcome, section).map(|counts| format!("{counts}; --top all lists them"))
}
