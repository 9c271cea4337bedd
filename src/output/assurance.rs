//! How far a result can be trusted, in words. "Verified" is said only of what was checked.

use crate::results::{Assurance, BufferResult, Check, Mode, Outcome, Progress, Status, VariantResult};
use crate::text::human;

/// More names than this are counted instead.
const NAMED: usize = 3;

/// Whether it has earned a ✓ and green.
pub fn is_trusted(variant: &VariantResult) -> bool {
    matches!(variant.assurance(), Some(Assurance::Verified | Assurance::Reference))
}

pub fn mark(variant: &VariantResult) -> &'static str {
    match variant.budget_failure() {
        Some(_) => "✗",
        None if is_trusted(variant) => "✓",
        None => variant.status.mark(),
    }
}

/// `None` unless it has passed.
pub fn word(variant: &VariantResult) -> Option<&'static str> {
    Some(match variant.assurance()? {
        Assurance::Verified => "verified",
        Assurance::Reference => "baseline",
        Assurance::Ran if variant.inspection.is_some() => "clean",
        Assurance::Ran => "ran",
    })
}

fn names<'a>(names: impl IntoIterator<Item = &'a str>, noun: &str) -> String {
    match names.into_iter().collect::<Vec<_>>() {
        many if many.len() > NAMED => human::plural(many.len(), noun),
        few => listed(&few, "and"),
    }
}

/// `a, b or c`
fn listed(items: &[&str], conjunction: &str) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// What keeps a variant that ran from being verified: `out is unchecked`.
pub fn gap(variant: &VariantResult) -> Option<String> {
    if variant.assurance() != Some(Assurance::Ran) || variant.inspection.is_some() {
        return None;
    }
    let unchecked: Vec<&str> = variant.unchecked().map(|buffer| buffer.name.as_str()).collect();
    let weak = variant.buffers.iter().filter(|buffer| buffer.is_check_weak);
    let weak = names(weak.map(|buffer| buffer.name.as_str()), "output");
    let mut parts =
        Vec::from_iter(variant.is_unstable.then(|| "the result changes between launches".to_owned()));
    if !unchecked.is_empty() {
        let verb = if unchecked.len() == 1 { "is" } else { "are" };
        parts.push(format!("{} {verb} unchecked", names(unchecked, "output")));
    }
    if !weak.is_empty() {
        parts.push(format!("the check of {weak} is too weak to tell"));
    }
    if variant.awaits_budgets() {
        parts.push("its budget has not been judged".to_owned());
    }
    let only_gap = if variant.is_preview { "a second launch is to come" } else { "nothing is checked" };
    Some(if parts.is_empty() { only_gap.to_owned() } else { parts.join("; ") })
}

/// `verified`, or `ran, but out is unchecked`.
pub fn in_full(variant: &VariantResult) -> Option<String> {
    gap(variant).map(|gap| format!("ran, but {gap}")).or_else(|| word(variant).map(str::to_owned))
}

/// A sentence for each different gap, naming the variants unless all have it.
pub fn gaps(outcome: &Outcome) -> Vec<String> {
    let mut gaps: Vec<(String, Vec<&str>)> = Vec::new();
    for variant in &outcome.variants {
        let Some(gap) = gap(variant) else { continue };
        match gaps.iter_mut().find(|(known, _)| *known == gap) {
            Some((_, owners)) => owners.push(&variant.name),
            None => gaps.push((gap, vec![&variant.name])),
        }
    }
    let sentence = |(gap, owners): (String, Vec<&str>)| {
        if owners.len() == outcome.variants.len() {
            gap
        } else {
            format!("in {}, {gap}", names(owners, "variant"))
        }
    };
    gaps.into_iter().map(sentence).collect()
}

/// What has checked a buffer, if it is an output or was checked all the same.
pub fn check_of(variant: &VariantResult, buffer: &BufferResult) -> Option<String> {
    let check = match buffer.check {
        Check::Unchecked if variant.unchecked().any(|output| output.name == buffer.name) => "none",
        Check::Unchecked => return None,
        Check::Expect => "expect",
        Check::Baseline => "against the baseline",
        Check::Reference => "none, as it is the baseline",
    };
    Some(if buffer.is_check_weak { format!("{check}, too weak to tell") } else { check.to_owned() })
}

/// `3/4 verified, 1 baseline` or `2/2 ran`, with `of` in place of the slash. `None` if none has passed.
pub fn tally(outcome: &Outcome, of: &str) -> Option<String> {
    let count = |wanted| outcome.variants.iter().filter(|own| own.assurance() == Some(wanted)).count();
    let [verified, baselines, ran] = [Assurance::Verified, Assurance::Reference, Assurance::Ran].map(count);
    let all = outcome.variants.len();
    if verified + baselines == 0 {
        let word = if outcome.mode == Mode::Check { "clean" } else { "ran" };
        return (ran > 0).then(|| format!("{ran}{of}{all} {word}"));
    }
    let mut parts = vec![format!("{verified}{of}{all} verified")];
    parts.extend((baselines > 0).then(|| human::plural(baselines, "baseline")));
    parts.extend((ran > 0).then(|| format!("{ran} ran")));
    Some(parts.join(", "))
}

/// What a finished check has not found, if it found nothing. It names only what was looked for.
pub fn clean_check(outcome: &Outcome) -> Option<String> {
    let clean = outcome.variants.iter().filter(|variant| variant.status == Status::Ok);
    let inspections: Vec<_> = clean.filter_map(|variant| variant.inspection).collect();
    if outcome.progress != Progress::Done || outcome.exit_code() != 0 || inspections.is_empty() {
        return None;
    }
    let unset = if inspections.iter().all(|own| own.covers_uninitialized) {
        Some("uninitialized value")
    } else {
        inspections.iter().all(|own| own.covers_unwritten_local_memory).then_some("unwritten local value")
    };
    let faults = [
        inspections.iter().all(|own| own.covers_races).then_some("race"),
        Some("invalid access"),
        unset,
        Some("divergent barrier"),
    ];
    let faults = listed(&faults.into_iter().flatten().collect::<Vec<_>>(), "or");
    let is_partial =
        inspections.len() < outcome.variants.len() || inspections.iter().any(|own| own.is_partial);
    Some(format!(
        "the check found no {faults}{}",
        if is_partial { " in the part that it covered" } else { "" }
    ))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::output::look::Look;
    use crate::output::{csv, html, markdown, phrases, text};
    use crate::results::Inspection;
    use crate::run::fake::{Kernel, Rig};

    fn run(directive: &str) -> Outcome {
        let kernel = |name: &str| format!("kernel void {name}(global int *out) {{ out[0] = 1; }}\n");
        let source = format!("//@ global 8\n//@ arg out[8]\n{directive}\n{}{}", kernel("a"), kernel("b"));
        Rig::new(["a", "b"].map(|name| (name, Kernel::writing(|id| id + 1)))).verify(&source)
    }

    fn reports(outcome: &Outcome) -> [String; 4] {
        let page = html::render(outcome).split_once("</style>").unwrap().1.to_owned();
        [text::render(outcome, Look::default()), markdown::render(outcome), csv::render(outcome), page]
    }

    #[test]
    fn no_report_says_verified_of_what_nothing_has_checked() {
        let mut outcome = run("");
        outcome.variants.truncate(1);
        Arc::make_mut(&mut outcome.variants[0]).buffers[0].check = Check::Unchecked;
        for report in reports(&outcome) {
            assert!(!report.contains("verified") && !report.contains('✓'), "{report}");
            assert!(report.contains("ran") && report.contains("out is unchecked"), "{report}");
        }
    }

    #[test]
    fn a_baseline_is_counted_apart_from_what_was_held_against_it() {
        let compared = run("//@ compare");
        assert_eq!(tally(&compared, "/").unwrap(), "1/2 verified, 1 baseline");
        assert!(compared.variants.iter().all(|variant| mark(variant) == "✓"));
        assert_eq!(tally(&run("//@ expect out = i + 1"), " of ").unwrap(), "2 of 2 verified");
    }

    #[test]
    fn a_weak_check_is_named_with_its_variant() {
        let mut outcome = run("//@ expect out = i + 1");
        Arc::make_mut(&mut outcome.variants[1]).buffers[0].is_check_weak = true;
        let summary = "1 of 2 verified, 1 ran; in b, the check of out is too weak to tell";
        assert!(text::render(&outcome, Look::default()).lines().any(|line| line == summary));
        assert_eq!(mark(&outcome.variants[1]), "○");
    }

    #[test]
    fn an_unstable_result_has_only_run_and_says_why_it_has_no_verdict() {
        let mut outcome = run("//@ expect out = i + 1");
        let unstable = Arc::make_mut(&mut outcome.variants[1]);
        (unstable.is_unstable, unstable.is_comparable) = (true, false);
        assert_eq!(in_full(unstable).unwrap(), "ran, but the result changes between launches");
        assert_eq!(phrases::standing(unstable), "no verdict: result varies");
    }

    #[test]
    fn a_clean_check_names_only_what_it_looked_for() {
        let mut outcome = run("");
        assert_eq!(clean_check(&outcome), None);
        let inspection = Inspection {
            has_findings: false,
            has_race: false,
            covers_races: false,
            covers_uninitialized: true,
            covers_unwritten_local_memory: false,
            is_partial: false,
        };
        outcome.variants.iter_mut().for_each(|variant| Arc::make_mut(variant).inspection = Some(inspection));
        let clean = "the check found no invalid access, uninitialized value or divergent barrier";
        assert_eq!(clean_check(&outcome).unwrap(), clean);
        assert_eq!(clean_check(&Outcome { progress: Progress::Cancelled, ..outcome }), None);
    }
}
