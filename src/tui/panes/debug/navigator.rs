//! Asks for timelines, and keeps the place from one to the next.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Blame, Diagnostic, Location};
use crate::results::debug::{Focus, Item, Line, Timeline};
use crate::session::{Command, Update};
use crate::tui::panes::origin::{self, Origin};
use crate::tui::state::State;
use crate::tui::subject::Goal;

/// Calls of up to this many steps count as part of their statement.
const SHORT_CALLS: usize = 16;

/// A timeline, and the place in it.
pub struct Place {
    pub origin: Origin,
    /// What it would take to ask for it again.
    focus: Focus,
    pub timeline: Arc<Timeline>,
    pub step: usize,
    /// The picked work-item, as a position in the group.
    pub item: usize,
}

#[derive(Default)]
pub struct Navigator {
    /// What is to be shown. Changing it leads to a new timeline.
    pub focus: Focus,
    /// Where to go once that timeline is there.
    pub goal: Option<Goal>,
    pub global_id: Option<Vec<usize>>,
    pub place: Option<Place>,
    asked: Option<(Origin, Focus)>,
    pub is_waiting: bool,
    pub error: Option<Diagnostic>,
}

impl Place {
    pub fn at(&self) -> &Location {
        &self.timeline.statement(self.step).at
    }

    /// The step, and those of its calls if they are short. In `a[i] = f(i)`, the write comes with `f`'s last step.
    pub fn steps_with_calls(&self) -> Range<usize> {
        let later = (self.step + 1..self.timeline.steps.len()).take(SHORT_CALLS + 1);
        let called = later.take_while(|&step| self.timeline.is_deeper(step, self.step)).count();
        self.step..self.step + 1 + if called > SHORT_CALLS { 0 } else { called }
    }

    /// Whether the step is a loop's test that lets no work-item into another round.
    pub fn ends_loop(&self) -> bool {
        let (timeline, step) = (&self.timeline, self.step);
        let (loops, rounds) = (&timeline.point(step).loops, timeline.rounds(step));
        if loops.last() != Some(&timeline.point(step).statement) {
            return false;
        }
        if step == timeline.last_step() {
            return !timeline.is_cut_short;
        }
        !timeline.point(step + 1).loops.starts_with(loops)
            || timeline.rounds(step + 1)[rounds.len() - 1] < rounds[rounds.len() - 1]
    }

    /// The step of the first statement on or after a line that the group runs.
    fn steps_from(&self, file: &str, line: usize) -> Option<usize> {
        let run =
            self.timeline.statements.iter().filter(|own| !own.steps.is_empty() && *own.at.file == *file);
        let line = run.map(|own| own.at.line).filter(|&own| own >= line).min()?;
        self.timeline.go_to_line(file, line, self.step)
    }

    /// The work-item's last step at the statement that holds `at`, or at the nearest before it.
    fn last_visit(&self, at: &Location) -> Option<usize> {
        let start = |at: &Location| (at.line, at.span().start);
        let statements = self.timeline.statements.iter();
        let earlier = statements.filter(|own| own.at.file == at.file && start(&own.at) <= start(at));
        earlier.rev().find_map(|own| {
            let mut steps = own.steps.iter().map(|&step| step as usize);
            steps.rfind(|&step| self.timeline.is_active(step, self.item))
        })
    }

    /// Returns a note if it does not get just there.
    pub fn go_to(&mut self, goal: &Goal) -> Option<String> {
        let (step, line) = match goal {
            Goal::Line(file, line) => (self.steps_from(file, *line), *line),
            Goal::Visit(at) => (self.last_visit(at), at.line),
            Goal::Write(write) => (self.timeline.go_to_write(write), write.at.line),
        };
        self.step = step.unwrap_or(self.step);
        let is_statement = self.timeline.statements.iter().any(|own| own.at.line == line);
        match step {
            None if self.timeline.is_cut_short => {
                Some(format!("the replay stops before it gets to line {line}"))
            }
            None => Some(format!("this group does not run line {line}")),
            Some(_) if is_statement && self.at().line != line && matches!(goal, Goal::Line(..)) => {
                Some(format!("this group does not run line {line}"))
            }
            Some(_) => None,
        }
    }
}

impl Navigator {
    /// Makes for the group of a work-item, and picks that.
    pub fn follow(&mut self, item: &Item, launch: usize) {
        (self.focus.launch, self.focus.group) = (Some(launch), item.group_id.clone());
        self.global_id = Some(item.global_id.clone());
    }

    /// A line that the timeline in hand has no statement on may belong to another launch.
    pub fn make_for(&mut self, goal: Goal) {
        if let Goal::Line(file, number) = &goal {
            let is_here = |place: &Place| {
                let mut statements = place.timeline.statements.iter();
                place.timeline.launch.of == 1
                    || statements.any(|own| own.at.line == *number && !own.steps.is_empty())
            };
            if !self.place.as_ref().is_some_and(is_here) {
                self.focus.line = Some(Line { file: Some(file.to_string()), number: *number });
                self.focus.launch = None;
            }
        }
        self.goal = Some(goal);
    }

    /// The command for the timeline that is wanted, unless that has been asked for.
    pub fn ask(&mut self, state: &State) -> Option<Command> {
        let (variant, origin) = origin::replayable(state)?;
        if self.asked.as_ref().is_some_and(|(asked, focus)| asked.is(&origin) && *focus == self.focus) {
            return None;
        }
        (self.asked, self.is_waiting, self.error) = (Some((origin, self.focus.clone())), true, None);
        Some(Command::Timeline(variant.clone(), Box::new(self.focus.clone())))
    }

    /// Goes to the work-item and the goal, once their timeline is there. Returns a note, if there is one.
    pub fn arrive(&mut self, state: &State) -> Option<String> {
        let is_wanted = |place: &&mut Place| place.focus == self.focus && place.origin.is_selected(state);
        let place = self.place.as_mut().filter(is_wanted).filter(|_| !self.is_waiting)?;
        if let Some(id) = self.global_id.take() {
            place.item = place.timeline.items.iter().position(|item| item.global_id == id).unwrap_or(0);
        }
        place.go_to(&self.goal.take()?)
    }

    pub fn receive(&mut self, update: &Update) {
        let Update::Timeline(variant, focus, answer) = update else { return };
        let is_awaited = |(origin, asked): &&(Origin, Focus)| origin.is_of(variant) && *asked == **focus;
        let Some((origin, _)) = self.asked.as_ref().filter(is_awaited).cloned() else { return };
        self.is_waiting = false;
        match answer {
            // The user has asked for something else in the meantime.
            _ if self.focus != **focus => self.asked = None,
            Ok(timeline) => self.take(origin, timeline.clone()),
            Err(error) => self.fall_back(origin, error),
        }
    }

    fn take(&mut self, origin: Origin, timeline: Arc<Timeline>) {
        let group = timeline.items.first().map(|item| item.group_id.clone()).unwrap_or_default();
        self.focus =
            Focus { launch: Some(timeline.launch.position), line: None, group, ..self.focus.clone() };
        self.asked = Some((origin.clone(), self.focus.clone()));
        let same_kernel =
            self.place.as_ref().filter(|old| old.timeline.launch.kernel == timeline.launch.kernel);
        let (step, item) = same_kernel.map_or((0, 0), |old| {
            let local_id = &old.timeline.items[old.item].local_id;
            let item = timeline.items.iter().position(|item| item.local_id == *local_id);
            (timeline.find(&old.timeline.bookmark(old.step)), item.unwrap_or(0))
        });
        self.place = Some(Place { origin, focus: self.focus.clone(), timeline, step, item });
    }

    /// A save or another variant may lack the line, the group or the launch, so they are given up in turn.
    fn fall_back(&mut self, origin: Origin, error: &Diagnostic) {
        let focus = &mut self.focus;
        if error.is_error() && error.blame == Blame::Input {
            let has_group = focus.group.iter().any(|&id| id > 0);
            if focus.line.take().is_some() || (has_group && !std::mem::take(&mut focus.group).is_empty()) {
                return;
            }
            if focus.launch.take().is_some() {
                return focus.group.clear();
            }
        }
        // What is on screen stays if it is of this run, and otherwise the error takes its place.
        self.place.take_if(|place| !place.origin.is(&origin));
        if let Some(place) = &self.place {
            self.focus = place.focus.clone();
            self.asked = Some((origin, place.focus.clone()));
        }
        (self.error, self.goal, self.global_id) = (Some(error.clone()), None, None);
    }
}
