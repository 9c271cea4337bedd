//! A tune in words, for the command line, the reports and the UI.

use super::{lead, phrases};
use crate::results::Outcome;
use crate::results::tuning::{Fate, SearchEnd, Tuning};
use crate::stats::Verdict;
use crate::text::human;

/// A name with a smaller share of the differences is said not to matter.
const LEAST_SHARE: f64 = 0.02;

/// `57 of 200 points; best so far 1.20 ms (from 2.77 ms): k[TILE=16]`
pub fn progress(tuning: &Tuning) -> String {
    let most = tuning.most_points.map(|most| tuning.space.min(most as u64));
    let mut done = match most {
        Some(most) => format!("{} of {most} points", tuning.tried),
        None => human::plural(tuning.tried, "point"),
    };
    if let Some(time) = tuning.most_time {
        done += &format!(", {} of {:.0} s", tuning.elapsed.as_secs(), time.as_secs_f64().ceil());
    }
    match (&tuning.leader, &tuning.baseline) {
        (Some(leader), Some(baseline)) => {
            let gain = match tuning.is_baseline_own && leader.key != baseline.key {
                true => format!(" (from {})", human::duration(baseline.ns)),
                false => String::new(),
            };
            format!("{done}; best so far {}{gain}: {}", human::duration(leader.ns), leader.key)
        }
        _ if tuning.tried > 0 => format!("{done}; none is right so far"),
        _ => done,
    }
}

/// Sentences without full stops: the answer first, then how it was found. None if the run is no tune.
pub fn summary(outcome: &Outcome) -> Vec<String> {
    [answer(outcome), outcome.tuning.as_deref().map(account).unwrap_or_default()].concat()
}

/// The winner, its gain, its rivals, and what has mattered.
pub fn answer(outcome: &Outcome) -> Vec<String> {
    let Some(tuning) = &outcome.tuning else { return Vec::new() };
    let mut lines = match (tuning.winner, &tuning.leader) {
        (Some(winner), _) => verdict(outcome, tuning, winner),
        (None, Some(leader)) => {
            vec![format!("Best so far, not confirmed: {} at {}", leader.key, human::duration(leader.ns))]
        }
        (None, None) => Vec::new(),
    };
    if let Some(own) = outcome.ranking.leads.iter().find(|own| Some(own.best) == tuning.winner) {
        let (near, others) = lead::split_at_floor(outcome, own);
        let by_floor = format!(" by being {}", lead::within_floor(outcome, own));
        for (tied, how) in [(others, ""), (near, &by_floor)].iter().filter(|(tied, _)| !tied.is_empty()) {
            let names = tied.iter().map(|&id| &outcome.variants[id].name);
            lines.push(format!("Tied with it{how}: {}", human::join(names, ", ")));
        }
    }
    lines.extend(importance(tuning));
    lines
}

fn verdict(outcome: &Outcome, tuning: &Tuning, winner: usize) -> Vec<String> {
    let (best, baseline) = (&outcome.variants[winner], &outcome.variants[0]);
    let time = best.timing.median().map(|ns| format!(" at {}", human::duration(ns))).unwrap_or_default();
    let role = if tuning.is_baseline_own { "the file's own setting" } else { "the first right point" };
    let gain = match &best.comparison {
        Some(found) if found.verdict == Verdict::Faster => {
            format!("Against {role}, {}: {}", baseline.name, phrases::comparison(found))
        }
        Some(found) => format!("Its gain over {role} is not confirmed ({})", phrases::comparison(found)),
        None => format!("That is {role}: no other point is surely faster"),
    };
    vec![format!("Best: {}{time}", best.name), gain]
}

fn importance(tuning: &Tuning) -> Option<String> {
    let (major, minor): (Vec<_>, Vec<_>) =
        tuning.importance.iter().partition(|(_, share)| *share >= LEAST_SHARE);
    if major.is_empty() {
        return None;
    }
    let shares = major.iter().map(|(name, share)| format!("{name} {:.0}%", share * 100.0));
    let mut line = format!("What mattered, by the search's model: {}", human::join(shares, ", "));
    if !minor.is_empty() {
        line += &format!("; hardly at all: {}", human::join(minor.iter().map(|(name, _)| name), ", "));
    }
    Some(line)
}

/// What was tried, and what has become of it.
pub fn account(tuning: &Tuning) -> Vec<String> {
    let space =
        format!("{}{}", if tuning.is_space_exact { "" } else { "about " }, human::amount(tuning.space));
    let time = human::duration(tuning.elapsed.as_nanos() as f64);
    let mut tried = format!("Tried {} of {space} points in {time}", human::amount(tuning.tried as u64));
    if tuning.resumed > 0 {
        tried += &format!(", {} of them in the journal", tuning.resumed);
    }
    if !tuning.fates.is_empty() {
        let counts = tuning.fates.iter().map(|(&fate, own)| format!("{} {}", own.count, words(fate)));
        tried += &format!(": {}", human::join(counts, ", "));
    }
    let mut lines = vec![tried];
    for (&fate, own) in &tuning.fates {
        let example = |(name, reason): &(_, _)| format!("The first that {}, {name}: {reason}", past(fate));
        lines.extend(own.example.as_ref().map(example));
    }
    if tuning.is_winner_checked {
        lines.push("The checker finds no fault in the winner".to_owned());
    }
    lines.extend(match tuning.end {
        Some(SearchEnd::Points) => Some("A larger --points would search on".to_owned()),
        Some(SearchEnd::Time) => Some("A longer --time would search on".to_owned()),
        Some(SearchEnd::Space) | None => None,
    });
    lines
}

/// Follows a count.
fn words(fate: Fate) -> &'static str {
    past(fate).trim_start_matches("was ")
}

fn past(fate: Fate) -> &'static str {
    match fate {
        Fate::Right => "was right",
        Fate::CutShort => "was cut short as too slow",
        Fate::Wrong => "was wrong",
        Fate::Faulty => "was faulted by the checker",
        Fate::OverBudget => "was over budget",
        Fate::BuildError => "did not build",
        Fate::Crash => "crashed",
        Fate::Timeout => "timed out",
        Fate::CannotRun => "could not run",
    }
}
