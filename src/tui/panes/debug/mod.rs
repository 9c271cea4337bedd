//! The debugger: one work-group in lockstep, with each value as a grid over its work-items.
//!
//! The whole timeline is at hand, so only another group, launch, expression or save goes to the device.

mod actions;
mod captions;
mod code;
mod entries;
mod grid;
mod navigator;
mod prompts;
mod view;

use actions::{Action, GRID_HINTS, HINTS, KEYS, TITLE};
use entries::{Entry, Name};
use navigator::{Navigator, Place};
use prompts::Prompt;
use ratatui::Frame;
use ratatui::layout::Position;
use view::{Choices, View};

use super::origin;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::output::debug::words;
use crate::results::debug::Stride;
use crate::session::Update;
use crate::tui::checks::Standing;
use crate::tui::keys::{self, HelpLine, Hint, Key, Motion, Topic};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::subject::{Goal, Subject};

const OPEN: Key = Key::Char('D');

#[derive(Default)]
pub struct DebugPane {
    navigator: Navigator,
    choices: Choices,
    /// What it asked last.
    prompt: Prompt,
    /// The message of the finding that it has last started at.
    fault: Option<String>,
    /// The place that the source was last told of, so that `e` edits there.
    told: Option<Location>,
}

/// Moves by a stride, or says why it cannot.
fn step(place: &mut Place, stride: Stride, is_forward: bool) -> Result<()> {
    let timeline = &place.timeline;
    let next =
        if is_forward { timeline.next(place.step, stride) } else { timeline.previous(place.step, stride) };
    let side = if is_forward { "later" } else { "earlier" };
    place.step = next.ok_or_else(|| {
        Diagnostic::note(match stride {
            _ if is_forward && timeline.is_cut_short => {
                "the replay has kept no more of this group".to_owned()
            }
            Stride::Over if is_forward && place.step < timeline.last_step() => {
                "the group ends within this call; → steps into it".to_owned()
            }
            Stride::Line | Stride::Over => format!("the group has no {side} step"),
            Stride::Round => format!("there is no {side} loop round"),
            Stride::Barrier => format!("there is no {side} barrier"),
        })
    })?;
    Ok(())
}

impl DebugPane {
    /// Makes for the line and the work-item where the checker has found fault with the selected variant.
    /// After it has been there, the user's place counts for more.
    fn start_at_fault(&mut self, state: &State) -> Option<()> {
        let Standing::Faulty(faulty) = state.checks.standing(state.shown(), state.variant()?) else {
            return None;
        };
        let problem = faulty.problem()?;
        let is_known =
            self.fault.replace(problem.message.clone()).is_some_and(|last| last == problem.message);
        if is_known && self.navigator.place.is_some() {
            return None;
        }
        let at = problem.location.as_ref()?;
        self.navigator.make_for(Goal::Line(at.file.clone(), at.line));
        let (item, launch) = faulty.culprit.as_ref()?;
        self.navigator.follow(item, *launch);
        Some(())
    }

    fn view(&self, slot: Slot) -> Option<View<'_>> {
        Some(View::new(self.navigator.place.as_ref()?, &self.choices, slot.inner()))
    }

    fn act(&mut self, action: Action, slot: Slot) -> Result<Option<Request>> {
        let picked = self.view(slot).and_then(|view| view.entry()).map(Entry::name);
        match (action, &mut self.navigator.place) {
            (Action::Back, _) if self.choices.is_in_grid => self.leave_grid(),
            (Action::Back, _) => return Ok(Some(Request::Back)),
            (_, None) => return Err(Diagnostic::note("there is no replay yet")),
            (Action::Forward(stride), Some(place)) => step(place, stride, true)?,
            (Action::Backward(stride), Some(place)) => step(place, stride, false)?,
            (Action::Ask(prompt), _) => {
                self.prompt = prompt;
                return Ok(Some(Request::Ask { title: prompt.title(), text: String::new() }));
            }
            (Action::Remove, _) => {
                let Some(Name::Expression(text)) = picked else {
                    return Err(Diagnostic::note(
                        "only an expression that was added with `a` can be removed",
                    ));
                };
                self.navigator.focus.expressions.retain(|own| *own != text);
                self.choices.entry = None;
            }
            (Action::SwitchView, _) => self.choices.is_heatmap ^= true,
            (Action::Enter, _) if self.choices.is_in_grid => self.go_to_last_write(slot)?,
            (Action::Enter, _) => {
                let view = self.view(slot);
                let local = view.and_then(|view| {
                    Some(view.cursor(view.entry().filter(|own| matches!(own, Entry::Local(..)))?))
                });
                (self.choices.is_in_grid, self.choices.entry, self.choices.element) =
                    (picked.is_some(), picked, local);
            }
        }
        Ok(None)
    }

    fn leave_grid(&mut self) {
        (self.choices.is_in_grid, self.choices.element) = (false, None);
    }

    /// From an element of a local array. From any other grid, it only leaves.
    fn go_to_last_write(&mut self, slot: Slot) -> Result<()> {
        if let (Some(view), Some(place)) = (self.view(slot), &self.navigator.place)
            && let Some(entry @ Entry::Local(at, local)) = view.entry()
        {
            let element = view.cursor(entry);
            let unwritten =
                || Diagnostic::note(format!("nothing has written {} yet", captions::element(local, element)));
            let (step, item) = entries::last_write(place, at, element).ok_or_else(unwritten)?;
            if let Some(place) = &mut self.navigator.place {
                (place.step, place.item) = (step, item.unwrap_or(place.item));
            }
        }
        self.leave_grid();
        Ok(())
    }

    /// Picks a work-item, or an element of a local array.
    fn move_cursor(&mut self, name: Name, index: usize) {
        match (&name, &mut self.navigator.place) {
            (Name::Local(_), _) => self.choices.element = Some(index),
            (_, Some(place)) => (place.item, self.choices.element) = (index, None),
            (_, None) => {}
        }
        self.choices.entry = Some(name);
    }

    fn move_in_grid(&mut self, motion: Motion, slot: Slot) -> Option<()> {
        let view = self.view(slot)?;
        let (entry, grid, area) = view.grids().into_iter().next()?;
        let (cursor, columns) = (view.cursor(entry), grid.columns as isize);
        let index = match motion {
            Motion::Columns(step) => Motion::Rows(step).apply(cursor, grid.len(), 0),
            Motion::Rows(step) => {
                cursor.checked_add_signed(step * columns).filter(|&own| own < grid.len())?
            }
            _ => motion.apply(cursor, grid.len(), usize::from(area.height) * grid.columns),
        };
        self.move_cursor(entry.name(), index);
        Some(())
    }
}

impl Pane for DebugPane {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        if self.choices.is_in_grid { GRID_HINTS.to_vec() } else { HINTS.to_vec() }
    }

    fn placement(&self) -> Placement {
        Placement::Wide
    }

    fn needs_room(&self) -> bool {
        true
    }

    fn wheel_rows(&self) -> isize {
        1
    }

    fn help(&self) -> Vec<HelpLine> {
        vec![HelpLine { topic: Topic::Look, keys: vec![OPEN], what: "step through a work-group" }]
    }

    fn focused_help(&self) -> Vec<HelpLine> {
        keys::help(KEYS)
    }

    fn press(&mut self, key: Key, slot: Slot, state: &State) -> Result<Vec<Request>> {
        let Some(action) = keys::action(KEYS, key) else {
            self.start_at_fault(state);
            return Ok(vec![Request::Focus]);
        };
        Ok(Vec::from_iter(self.act(action, slot)?))
    }

    fn answer(&mut self, text: &str, _: &State) -> Result<Vec<Request>> {
        self.prompt.answer(text, &mut self.navigator)?;
        if self.prompt == Prompt::Expression {
            (self.choices.entry, self.choices.element) = (Some(Name::Expression(text.to_owned())), None);
        }
        Ok(Vec::new())
    }

    fn open(&mut self, subject: &Subject) -> bool {
        let Subject::Moment(moment) = subject else { return false };
        if let Some((item, launch)) = &moment.actor {
            self.navigator.follow(item, *launch);
        }
        self.navigator.make_for(moment.goal.clone());
        self.leave_grid();
        true
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, _: &State) -> Vec<Request> {
        if self.choices.is_in_grid {
            self.move_in_grid(motion, slot);
        } else if let (Motion::Rows(_), Some(view)) = (motion, self.view(slot)) {
            let entry = view.entries.get(motion.apply(view.picked, view.entries.len(), 0));
            (self.choices.entry, self.choices.element) = (entry.map(|entry| entry.name()), None);
        } else if let Some(place) = &mut self.navigator.place {
            if let Motion::Columns(side) = motion {
                return Vec::from_iter(
                    step(place, Stride::Line, side > 0).err().map(|note| Request::Tell(note.message)),
                );
            }
            place.step =
                motion.apply(place.step, place.timeline.steps.len(), place.timeline.steps.len().div_ceil(10));
        }
        Vec::new()
    }

    fn click(&mut self, position: Position, slot: Slot, _: &State) -> Vec<Request> {
        let (Some(view), Some(place)) = (self.view(slot), &self.navigator.place) else { return Vec::new() };
        if view.code.contains(position) {
            let row = code::rows(place, view.code.height.into()).nth((position.y - view.code.y).into());
            self.navigator.goal = row.map(|row| Goal::Line(place.at().file.clone(), row + 1));
        } else if view.list.contains(position) {
            if let Some(row) = view.list_rows().nth((position.y - view.list.y).into()) {
                (self.choices.entry, self.choices.element) = (Some(view.entries[row].name()), None);
            }
        } else if let Some((entry, grid, _)) =
            view.grids().into_iter().find(|(.., area)| area.contains(position))
            && let Some(index) = grid.index_at(position.x, position.y)
        {
            self.move_cursor(entry.name(), index);
        }
        Vec::new()
    }

    fn receive(&mut self, update: &Update, _: &State) {
        self.navigator.receive(update);
    }

    fn refresh(&mut self, _: Slot, state: &State) -> Vec<Request> {
        let mut requests = Vec::from_iter(self.navigator.ask(state).map(Effect::Send).map(Request::Do));
        requests.extend(self.navigator.arrive(state).map(Request::Tell));
        // An older timeline's numbers may mean other lines of the source.
        let current =
            self.navigator.place.as_ref().filter(|place| state.staleness(&place.origin.outcome).is_none());
        if let Some(at) = current.map(Place::at).filter(|&at| self.told.as_ref() != Some(at)) {
            self.told = Some(at.clone());
            requests.push(Request::PointAt(at.clone()));
        }
        requests
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let Some(place) = self.navigator.place.as_ref().filter(|place| place.origin.is_selected(state))
        else {
            return origin::draw_absence(frame, slot, state, TITLE, self.navigator.error.as_ref());
        };
        slot.draw_border(frame, state, TITLE, &captions::whereabouts(place), Some(&place.origin.outcome));
        View::new(place, &self.choices, slot.inner()).draw(frame, state);
        let doubts = place.origin.doubts(&place.timeline.doubts, state);
        let doubt = doubts.first().map(|doubt| Diagnostic::warning(words::doubt(doubt)));
        origin::draw_remark(
            frame,
            slot,
            state,
            self.navigator.is_waiting,
            self.navigator.error.as_ref().or(doubt.as_ref()),
        );
    }
}
