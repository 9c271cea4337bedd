//! Turns a profile into advice. Each rule finds waste and puts a price on it, and only what is a fair
//! share of the whole cost is told. docs/advice.md lists the rules.

mod atomics;
mod banks;
mod finding;
mod global;
mod lanes;
mod launch;
mod lookups;
mod pattern;
mod stages;

use super::cost;
use crate::guess::Guess;
use crate::results::profile::{Advice, Cause, Profile};
use crate::text::human;
use finding::Finding;

/// Worst first.
pub fn advise(profile: &Profile, guesses: &[Guess]) -> Vec<Advice> {
    let mut findings = Vec::new();
    for stage in &stages::of(profile) {
        findings.extend(launch::finding(stage, guesses));
        findings.extend(lanes::findings(stage));
        for line in &stage.lines {
            findings.extend(lookups::private_array(stage, line));
        }
        for access in stage.accesses() {
            findings.extend(global::finding(stage, access));
            findings.extend(banks::finding(stage, access));
            findings.extend(atomics::finding(stage, access));
            findings.extend(lookups::constant(stage, access));
        }
    }
    worth_telling(findings, cost::of(&profile.totals, profile.model))
}

/// The share of the cost below which a fix is not worth the reader's time.
fn least_share(cause: Cause) -> f64 {
    match cause {
        // Nearly every branch leaves some lanes idle, and short ones become selects.
        Cause::IdleLanes => 0.10,
        _ => 0.05,
    }
}

fn worth_telling(mut findings: Vec<Finding>, whole_cost: f64) -> Vec<Advice> {
    findings.sort_by(|a, b| b.waste.total_cmp(&a.waste));
    let mut told: Vec<(&Finding, f64)> = Vec::new();
    for finding in &findings {
        let waste_of = |is_related: fn(&Finding, &Finding) -> bool| -> f64 {
            findings.iter().filter(|other| is_related(finding, other)).map(|other| other.waste).sum()
        };
        // Waste that is spread thinly over many lines is told once, at the worst of them.
        let waste = if told.iter().any(|(other, _)| finding.shares_line(other)) {
            continue;
        } else if told.iter().any(|(other, _)| finding.shares_fix(other)) {
            waste_of(Finding::shares_line)
        } else {
            waste_of(|a, b| a.shares_line(b) || a.shares_fix(b))
        };
        if waste > least_share(finding.advice.cause) * whole_cost {
            told.push((finding, waste));
        }
    }
    told.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    without_repeats(&told.into_iter().map(|(finding, _)| finding).collect::<Vec<_>>())
}

/// The same words for one array are told once, with the other lines that they hold for.
fn without_repeats(findings: &[&Finding]) -> Vec<Advice> {
    let mut advice = Vec::new();
    for (at, finding) in findings.iter().enumerate() {
        if findings[..at].iter().any(|earlier| finding.repeats(earlier)) {
            continue;
        }
        let repeats = findings[at + 1..].iter().filter(|later| later.repeats(finding));
        let mut lines: Vec<usize> = repeats.map(|later| later.advice.at.line).collect();
        lines.sort_unstable();
        let also = match lines[..] {
            [] => String::new(),
            [line] => format!(" (also on line {line})"),
            _ => format!(" (also on lines {})", human::some_of(lines)),
        };
        advice.push(Advice { message: finding.advice.message.clone() + &also, ..finding.advice.clone() });
    }
    advice
}
