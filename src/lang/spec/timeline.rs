//! The order of a section's lines and steps, which tells what was stated between two steps.

use std::sync::Arc;

use super::section::{Call, Line, Section};
use crate::lang::directive::{Arg, Key};

/// An `arg` that stands after some step, and so does not apply to it.
#[derive(Clone, Debug)]
pub struct LaterArg {
    pub arg: Arc<Arg>,
    /// No earlier line of its section states the name.
    pub is_first: bool,
    pub is_in_loop: bool,
    /// Only a launch that no `run` line spells out comes after it.
    pub is_after_steps: bool,
}

impl LaterArg {
    pub fn name(&self) -> &str {
        self.arg.name.spelling()
    }
}

/// A line that sets something.
pub(super) struct Entry<'a> {
    pub key: &'a Key,
    pub line: &'a Line,
    pub arg: Option<&'a Arc<Arg>>,
    /// How many `run` and `setup` lines come before it.
    pub calls_before: usize,
    pub runs_before: usize,
    /// A `fill` or an `until` comes after it.
    is_followed: bool,
}

#[derive(Default)]
pub(super) struct Timeline<'a> {
    pub entries: Vec<Entry<'a>>,
    pub calls: Vec<&'a Call>,
    pub runs: usize,
}

impl<'a> Timeline<'a> {
    /// The sections read as if they were one.
    pub fn of(sections: &[&'a Section]) -> Self {
        let mut timeline = Self::default();
        for section in sections {
            let (mut setups, mut runs) = (section.setups.iter().peekable(), section.runs.iter().peekable());
            let mut args = section.scope.args.iter();
            for line in &section.lines {
                if let Some(key) = &line.key {
                    let arg = if matches!(key, Key::Arg(_)) { args.next() } else { None };
                    let (calls_before, runs_before) = (timeline.calls.len(), timeline.runs);
                    timeline.entries.push(Entry {
                        key,
                        line,
                        arg,
                        calls_before,
                        runs_before,
                        is_followed: false,
                    });
                } else if line.takes_values {
                    timeline.entries.iter_mut().for_each(|entry| entry.is_followed = true);
                } else if let Some(run) = runs.next_if(|run| run.at == line.at) {
                    timeline.calls.push(run);
                    timeline.runs += 1;
                } else {
                    timeline.calls.extend(setups.next_if(|setup| setup.at == line.at));
                }
            }
        }
        timeline
    }

    pub fn is_after_steps(&self, entry: &Entry) -> bool {
        entry.calls_before == self.calls.len() && !entry.is_followed
    }

    /// Whether it stands after the last step, of a section that lists its timed ones.
    pub fn is_trailing(&self, entry: &Entry) -> bool {
        self.runs > 0 && self.is_after_steps(entry)
    }

    /// The entries with this key, in order.
    pub fn with_key(&self, key: &Key) -> impl DoubleEndedIterator<Item = &Entry<'a>> {
        self.entries.iter().filter(move |entry| entry.key == key)
    }

    /// For each call, the `arg` lines that apply only to later launches.
    pub fn later_args(&self) -> Vec<(&'a Call, Vec<LaterArg>)> {
        let mut between = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.calls_before > 0) {
            let Some(arg) = entry.arg else { continue };
            let mut alike = self.with_key(entry.key);
            let first = alike.next().unwrap_or(entry);
            let last = alike.next_back().unwrap_or(first);
            // One after the last step replaces the others, unless an implied launch is still to come.
            let follows_setups = self.runs == 0 && !self.is_after_steps(first);
            if !self.is_after_steps(last) || follows_setups {
                let later = LaterArg {
                    arg: arg.clone(),
                    is_first: std::ptr::eq(first, entry),
                    is_in_loop: entry.line.is_in_loop,
                    is_after_steps: self.is_after_steps(entry),
                };
                between.push((entry.calls_before, later));
            }
        }
        let after = |position: usize| {
            let later = between.iter().filter(|(calls_before, _)| *calls_before > position);
            later.map(|(_, later)| later.clone()).collect()
        };
        self.calls.iter().enumerate().map(|(position, &call)| (call, after(position))).collect()
    }
}
