//! Warns of lines among the steps that look as if they applied from there on, and do not.

use super::section::Title;
use super::timeline::{Entry, Timeline};
use super::{Directives, Script};
use crate::diagnostic::Diagnostic;
use crate::lang::directive::Key;

impl Directives {
    pub fn misplaced(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (script, outer) in [(&self.file, None), (&self.overrides, Some(&*self.file))] {
            let mut titles: Vec<&Title> = Vec::new();
            for section in script.sections.iter().filter(|section| section.calls().next().is_some()) {
                if !titles.contains(&&section.title) {
                    titles.push(&section.title);
                    warnings.extend(of_sections(script, &section.title, outer));
                }
            }
        }
        warnings
    }
}

/// `outer` is the script that this one overrides.
fn of_sections(script: &Script, title: &Title, outer: Option<&Script>) -> Vec<Diagnostic> {
    let timeline = Timeline::of(&script.titled(title));
    let is_inherited = |name: &str| {
        outer.is_some_and(|outer| outer.defines(name))
            || (*title != Title::Shared && script.shared().scope.definition(name).is_some())
    };
    let warning = |entry: &Entry| {
        let found = match entry.key {
            Key::Value(name) => restated_value(&timeline, entry, name, is_inherited(name)),
            Key::Expect(_) => replaced_expect(&timeline, entry),
            Key::Arg(name) => undone_arg(&timeline, entry, name).or_else(|| buffer_in_loop(entry, name)),
            _ => None,
        };
        found.map(|warning| warning.at(&entry.line.at))
    };
    timeline.entries.iter().filter_map(warning).collect()
}

fn restated_value(timeline: &Timeline, entry: &Entry, name: &str, is_inherited: bool) -> Option<Diagnostic> {
    let is_restated = timeline.with_key(entry.key).any(|other| other.calls_before < entry.calls_before)
        || (is_inherited && entry.runs_before > 0);
    if !is_restated || timeline.is_trailing(entry) {
        return None;
    }
    let holding = timeline.with_key(entry.key).next_back()?.line.at.spelling();
    let hint = if entry.line.at.spelling().starts_with("define") {
        "a variant is built once; make it an argument of the kernel, and state that with `arg` before each step"
    } else {
        "only `arg`, `global`, `local` and `offset` apply from their line on; use those, or a second name"
    };
    let message = format!("`{name}` is stated again between steps, but `{holding}` holds for all of them");
    Some(Diagnostic::warning(message).hint(hint))
}

fn replaced_expect(timeline: &Timeline, entry: &Entry) -> Option<Diagnostic> {
    let last = timeline.with_key(entry.key).next_back()?;
    (entry.calls_before > 0 && last.runs_before > entry.runs_before).then(|| {
        let message = format!("this `expect` checks nothing, as `{}` replaces it", last.line.at.spelling());
        Diagnostic::warning(message)
            .hint("results are checked after the last step; to check an earlier one, make it a `variant`")
    })
}

fn undone_arg(timeline: &Timeline, entry: &Entry, name: &str) -> Option<Diagnostic> {
    let last = timeline.with_key(entry.key).next_back()?;
    let is_between = entry.calls_before > 0 && !timeline.is_after_steps(entry);
    (is_between && timeline.is_trailing(last)).then(|| {
        let holding = last.line.at.spelling();
        Diagnostic::warning(format!("this has no effect, as `{holding}` after the last step holds for all"))
            .hint(format!("state `{name}` before the steps that it is meant for"))
    })
}

fn buffer_in_loop(entry: &Entry, name: &str) -> Option<Diagnostic> {
    let arg = entry.arg?;
    (entry.line.is_in_loop && !arg.shape.is_empty() && arg.init.is_some()).then(|| {
        Diagnostic::warning(format!("`{name}` is filled once, and not in each round of the `repeat`")).hint(
            format!("move this before the `repeat`; `fill {name} = 0` or a `copy` resets it in each round"),
        )
    })
}
