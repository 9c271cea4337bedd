//! The readable result of `clplay run`, `tune`, `profile`, `debug` and `check`.

use crossterm::style::{ContentStyle, Stylize};

use super::look::Look;
use super::profile::listed::Selection;
use super::{assurance, debug, lead, phrases, profile, tuning, variant_table};
use crate::data::Array;
use crate::results::Outcome;
use crate::results::tuning::Tuning;
use crate::text::human;

const PREVIEW_WIDTH: usize = 72;
const SHOWN_VARIANTS: usize = 8;
const SHOWN_GUESSES: usize = 40;

/// Empty if there are no variants: the diagnostics then say everything.
pub fn render(outcome: &Outcome, look: Look) -> String {
    if let Some(tuning) = &outcome.tuning {
        return of_tune(outcome, tuning, look);
    }
    if outcome.variants.is_empty() {
        return String::new();
    }
    let selection = Selection::of(outcome);
    let answers = debug::text::render(outcome, look);
    let paint = |style: ContentStyle, text: &str| look.paint(style, text);
    let block = |style: ContentStyle, lines: Vec<String>| paint(style, &lines.join("\n"));
    let plain = ContentStyle::new();
    let mut sections = vec![
        paint(plain.bold(), &title(outcome)),
        variant_table::render(outcome, selection.as_ref(), look).join("\n"),
        block(plain, lead::answers(outcome)),
        block(plain, summary(outcome)),
        block(plain, met_budgets(outcome)),
        block(plain.dim(), notes(outcome)),
        block(plain, phrases::crossings(outcome)),
        block(plain, if selection.is_some() || !answers.is_empty() { Vec::new() } else { outputs(outcome) }),
        block(plain.dim(), guesses(outcome)),
        block(plain, printf(outcome)),
    ];
    sections.extend(selection.iter().flat_map(|selection| profile::text::render(selection, look)));
    sections.extend(answers);
    human::join(sections.iter().filter(|section| !section.is_empty()), "\n\n") + "\n"
}

/// The answer comes last, where a terminal leaves it in view.
fn of_tune(outcome: &Outcome, tuning: &Tuning, look: Look) -> String {
    let block = |style: ContentStyle, lines: Vec<String>| look.paint(style, &lines.join("\n"));
    let wrapped = |lines: Vec<String>| lines.iter().map(|line| look.wrap("", line)).collect();
    let plain = ContentStyle::new();
    let mut sections =
        vec![block(plain.bold(), vec![title(outcome)]), block(plain, wrapped(tuning::account(tuning)))];
    if outcome.stop.is_some() {
        sections.push(variant_table::render(outcome, None, look).join("\n"));
        sections.push(block(plain.dim(), [summary(outcome), notes(outcome), guesses(outcome)].concat()));
    }
    sections.push(block(plain, wrapped(tuning::answer(outcome))));
    human::join(sections.iter().filter(|section| !section.is_empty()), "\n\n") + "\n"
}

fn title(outcome: &Outcome) -> String {
    let files = human::join(outcome.sources.iter().map(|code| &code.main.name), ", ");
    let devices = human::join(outcome.devices.iter().map(|device| phrases::device(device)), ", ");
    format!("{files} on {devices}, {}", phrases::build_time(outcome))
}

/// How many were verified, and what was left unchecked.
fn summary(outcome: &Outcome) -> Vec<String> {
    if let Some(clean) = assurance::clean_check(outcome) {
        return vec![clean];
    }
    let interrupted = outcome.is_interrupted.then(|| "interrupted".to_owned());
    let Some(tally) = assurance::tally(outcome, " of ") else { return Vec::from_iter(interrupted) };
    let tally = match outcome.variants.iter().filter(|variant| variant.has_error()).count() {
        0 => tally,
        count => format!("{tally}, {count} failed"),
    };
    vec![human::join(interrupted.into_iter().chain([tally]).chain(assurance::gaps(outcome)), "; ")]
}

/// The others have their errors.
fn met_budgets(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    for variant in outcome.variants.iter().filter(|variant| variant.budget_failure().is_none()) {
        let met = variant.budgets.iter().flatten();
        lines.extend(met.map(|budget| format!("{} is within budget in the model: {budget}", variant.name)));
    }
    lines
}

/// Why measuring stopped, and what the percentages mean.
fn notes(outcome: &Outcome) -> Vec<String> {
    let mut notes = Vec::from_iter(phrases::stop(outcome));
    for device in &outcome.devices {
        let mut own = outcome.variants.iter().filter(|variant| variant.device() == device);
        let Some(peak) = own.find_map(|variant| variant.peak) else { continue };
        let owner =
            if outcome.devices.len() > 1 { format!(" of device {}", device.index) } else { String::new() };
        notes.push(format!("percentages are of the measured peak{owner}: {}", phrases::peak(peak)));
    }
    notes.extend(phrases::modelled_rates(outcome));
    notes.extend(outcome.variants.iter().find_map(|variant| phrases::above_peak(variant)).map(String::from));
    notes
}

/// The outputs of each variant that is not merely the same as its baseline.
fn outputs(outcome: &Outcome) -> Vec<String> {
    let all = outcome.variants.iter().enumerate().filter(|(_, variant)| !variant.buffers.is_empty());
    let distinct = all.filter(|(at, variant)| variant.baseline == Some(*at) || !variant.is_comparable);
    let shown: Vec<_> = distinct.take(SHOWN_VARIANTS).collect();
    let mut lines = Vec::new();
    for (_, variant) in &shown {
        let owner = if shown.len() > 1 { format!("{}: ", variant.name) } else { String::new() };
        for buffer in variant.buffers.iter().filter(|buffer| buffer.is_output()) {
            let Some(array) = &buffer.after else { continue };
            lines.push(format!("{owner}{}  {}  {}", buffer.name, array.describe(), phrases::summary(array)));
            lines.push(preview(array));
        }
    }
    lines
}

/// As many of the first elements as fit a line, and at least one.
fn preview(array: &Array) -> String {
    let mut line = String::from(" ");
    for element in 0..array.len() {
        let text = phrases::element(array, element);
        if element > 0 && line.len() + text.len() >= PREVIEW_WIDTH {
            return line + " …";
        }
        line += &format!(" {text}");
    }
    line
}

fn guesses(outcome: &Outcome) -> Vec<String> {
    let plans = || outcome.variants.iter().filter_map(|variant| variant.plan.as_ref());
    let (mut seen, mut lines) = (Vec::new(), Vec::new());
    for guess in plans().flat_map(|plan| &plan.guesses) {
        if seen.contains(&guess) || lines.len() == SHOWN_GUESSES {
            continue;
        }
        seen.push(guess);
        let is_shared = plans().all(|plan| plan.guesses.iter().any(|other| other.what == guess.what));
        let line = match &guess.kernel {
            Some(kernel) if !is_shared => format!("  {} (for {kernel})", guess.what),
            _ => format!("  {}", guess.what),
        };
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if !lines.is_empty() {
        lines.insert(0, "guessed (--write-directives puts these in the file):".to_owned());
    }
    lines
}

fn printf(outcome: &Outcome) -> Vec<String> {
    let printing = outcome.variants.iter().filter(|variant| !variant.printf.is_empty());
    printing.map(|variant| format!("printf of {}:\n{}", variant.name, variant.printf.trim_end())).collect()
}
