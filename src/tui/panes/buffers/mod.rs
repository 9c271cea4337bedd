//! The buffers pane: a table or a picture of one buffer, around a cursor.
//!
//! A frame reads only as many values as it has cells, so it takes no longer for a gigabyte.

mod actions;
mod blocks;
mod cells;
mod grid;
mod groups;
mod moves;
mod painter;
mod panels;
mod picture;
mod pixels;
mod player;
mod plot;
mod progress;
mod readout;
mod shown;
mod still;
mod table;
mod view;
mod viewport;
mod wrong_map;

use std::time::Duration;

use actions::{Action, HINTS, KEYS, PLAYING_HINTS, PLAYING_KEYS, Play};
use crossbeam_channel::{Receiver, bounded};
use player::Player;
use ratatui::Frame;
use shown::{Cursor, Shown};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing, formats};
use crate::lang::View;
use crate::output::beside;
use crate::session::Update;
use crate::text::human;
use crate::tui::keys::{self, HelpLine, Hint, Key, Motion, cycled};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Request, Slot};
use crate::tui::save;
use crate::tui::state::State;
use crate::tui::subject::Subject;

pub const TITLE: &str = "Buffers";

#[derive(Clone, Copy, Default)]
enum Question {
    #[default]
    Index,
    File,
    Round,
}

#[derive(Default)]
pub struct BuffersPane {
    cursor: Cursor,
    /// What it asked last.
    question: Question,
    search: Option<Search>,
    /// While it shows the rounds of a `repeat` in place of the result.
    player: Option<Player>,
}

/// A search for a difference that is under way.
struct Search {
    /// The id of the array that it goes through.
    array: u64,
    found_lane: Receiver<usize>,
}

fn shown<'a>(state: &'a State, cursor: &'a Cursor, player: &'a Option<Player>) -> Option<Shown<'a>> {
    Shown::of(state, cursor, player.as_ref().and_then(|player| player.still(state)))
}

fn no_buffer() -> Diagnostic {
    Diagnostic::note("there is no buffer on show")
}

/// Where the cursor is in a buffer of another shape: at the same row and column, if it has them.
fn carried_over(shown: &Shown, shape: &[usize]) -> Option<usize> {
    beside::element(&shown.array.shape, shown.element, shape).or(shown.cursor.element)
}

impl BuffersPane {
    /// The first key only opens the rounds: at the start if it goes forward, and else at the result.
    fn play(&mut self, play: Play, state: &State) -> Result<Option<Request>> {
        if self.player.is_none() {
            player::plan_with_rounds(state)?;
        }
        match (play, &mut self.player) {
            (Play::AskRound, _) => {
                self.question = Question::Round;
                return Ok(Some(Request::Ask {
                    title: "Go to a round; 0 is the start",
                    text: String::new(),
                }));
            }
            (Play::Toggle, player) => player.get_or_insert_default().play_or_pause(),
            (Play::Step(step), Some(player)) => player.step(step),
            (Play::Jump(step), Some(player)) => player.jump(step),
            (Play::Step(step) | Play::Jump(step), player @ None) => {
                *player = Some(Player::at(if step > 0 { 0 } else { player::END }))
            }
        }
        Ok(None)
    }

    fn refresh_player(&mut self, state: &State) -> Option<Request> {
        match self.player.as_mut()?.refresh(state, &self.cursor) {
            Ok(command) => command.map(|command| Request::Do(Effect::Send(command))),
            Err(Diagnostic { message, hint, .. }) => {
                self.player = None;
                Some(Request::Tell(human::join([message].into_iter().chain(hint), ": ")))
            }
        }
    }

    fn act(&mut self, action: Action, state: &State) -> Result<Option<Request>> {
        let shown = shown(state, &self.cursor, &self.player).ok_or_else(no_buffer)?;
        let (name, buffers) = (shown.buffer.name.clone(), &shown.variant.buffers);
        match action {
            Action::CycleBuffer(step) => {
                let at = buffers.iter().position(|buffer| buffer.name == name).unwrap_or(0);
                let next = &buffers[cycled(at, step, buffers.len())];
                (self.cursor.buffer, self.cursor.element) =
                    (Some(next.name.clone()), carried_over(&shown, &next.shape));
            }
            Action::CycleView(step) => {
                let view = View::ALL[cycled(shown.view as usize, step, View::ALL.len())];
                self.cursor.views.insert(name, view);
            }
            Action::CycleLane => self.cursor.lane = Some(cycled(shown.lane, 1, shown.array.layout.lanes())),
            Action::GridOrList => self.cursor.prefers_list ^= true,
            Action::Zoom(step) => {
                self.cursor.zoom = self.cursor.zoom.saturating_add_signed(step).min(shown.array.len().ilog2())
            }
            Action::Groups => self.cursor.shows_groups ^= true,
            Action::Why if shown.still.is_some_and(|still| still.round < still.last) => {
                return Err(Diagnostic::note("only the result can be asked about; `esc` goes back to it"));
            }
            Action::Why => return Ok(Some(Request::Open(Subject::Element(shown.element_at_cursor())))),
            Action::NextDifference => {
                if let Some(found) = moves::next_wrong(&shown).filter(|_| !shown.has_marked_rival(state)) {
                    let (name, lanes) = (found.buffer.name.clone(), found.buffer.ty.lanes());
                    let note = format!("wrong value {} of {} in {name}", found.number, found.count);
                    let lane = found.lane;
                    self.cursor.go_to(name, lane, lanes);
                    return Ok(Some(Request::Tell(note)));
                }
                let search = moves::next_difference(&shown);
                let (sender, found_lane) = bounded(1);
                self.search = Some(Search { array: shown.array.id, found_lane });
                let work = move || match search() {
                    Ok(lane) => {
                        let _ = sender.send(lane);
                        None
                    }
                    Err(note) => Some(note),
                };
                if !shown.is_small() {
                    return Ok(Some(Request::Do(Effect::Spawn(Box::new(work)))));
                }
                // At once, so that keys in quick succession each move on from the last.
                let note = work();
                self.go_to_difference(state);
                return note.map_or(Ok(None), Err);
            }
            Action::AskIndex => {
                self.question = Question::Index;
                return Ok(Some(Request::Ask {
                    title: "Go to an index, or to row, column",
                    text: String::new(),
                }));
            }
            Action::AskFile => {
                let extension = if matches!(shown.view, View::Image | View::Heatmap) { "png" } else { "npy" };
                let round = shown.still.map_or(String::new(), |still| format!("_{}", still.round));
                let text = format!("{name}{round}.{extension}");
                // The frame to save must be the one that is on show now.
                self.player.iter_mut().for_each(|player| player.is_playing = false);
                self.question = Question::File;
                return Ok(Some(Request::Ask { title: "Save the buffer as .npy, .csv or .png", text }));
            }
        }
        Ok(None)
    }

    /// A difference that was found in another array than the one now on show is passed over.
    fn go_to_difference(&mut self, state: &State) {
        let Some(Search { array, found_lane }) = &self.search else { return };
        let Ok(lane) = found_lane.try_recv() else { return };
        if let Some(shown) = shown(state, &self.cursor, &self.player).filter(|shown| shown.array.id == *array)
        {
            let (name, lanes) = (shown.buffer.name.clone(), shown.array.layout.lanes());
            self.cursor.go_to(name, lane, lanes);
        }
    }
}

impl Pane for BuffersPane {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        if self.player.is_some() { PLAYING_HINTS.to_vec() } else { HINTS.to_vec() }
    }

    fn help(&self) -> Vec<HelpLine> {
        keys::help(KEYS).into_iter().chain(keys::help(PLAYING_KEYS)).collect()
    }

    fn press(&mut self, key: Key, _: Slot, state: &State) -> Result<Vec<Request>> {
        if let Some(play) = keys::action(PLAYING_KEYS, key) {
            return Ok([Request::Focus].into_iter().chain(self.play(play, state)?).collect());
        }
        let Some(action) = keys::action(KEYS, key) else { return Ok(Vec::new()) };
        if matches!(action, Action::Why) && shown(state, &self.cursor, &self.player).is_none() {
            return Err(
                Diagnostic::note("there is no value to ask about").hint("`D` steps through a work-group")
            );
        }
        // Where there is no buffer, the pane itself says why.
        let request = self.act(action, state).unwrap_or_else(|note| Some(Request::Tell(note.message)));
        Ok([Request::Focus].into_iter().chain(request).collect())
    }

    fn answer(&mut self, text: &str, state: &State) -> Result<Vec<Request>> {
        let shown = shown(state, &self.cursor, &self.player).ok_or_else(no_buffer);
        match self.question {
            Question::Index => {
                self.cursor.element = Some(moves::element_named(text, &shown?)?);
                Ok(Vec::new())
            }
            Question::Round => {
                let round = moves::round_named(text, player::plan_with_rounds(state)?)?;
                self.player.get_or_insert_default().go_to(round);
                Ok(Vec::new())
            }
            Question::File => {
                let array = shown?.array.clone();
                let effect = save::as_new_file(text, move |path| {
                    files::write_file(path, Existing::Keep, |out| formats::write(path, &array, out))
                })?;
                Ok(vec![Request::Do(effect)])
            }
        }
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        let Some(shown) = shown(state, &self.cursor, &self.player) else { return Vec::new() };
        match (shown.view, motion) {
            (view @ (View::Table | View::Hex), Motion::Columns(step)) if !shown.is_grid() => {
                let Some((buffer, lane)) = moves::column_after(step, &shown) else { return Vec::new() };
                if buffer != shown.buffer.name {
                    let next = shown.variant.buffer(&buffer);
                    self.cursor.element = next.and_then(|next| carried_over(&shown, &next.shape));
                    self.cursor.views.insert(buffer.clone(), view);
                    self.cursor.buffer = Some(buffer);
                }
                self.cursor.lane = Some(lane);
            }
            _ => {
                self.cursor.element = Some(moves::element_after(
                    motion,
                    &shown,
                    view::page(slot, &shown),
                    view::stride(slot, &shown),
                ))
            }
        }
        Vec::new()
    }

    fn drag_foot(&mut self, column: u16, slot: Slot, state: &State) {
        if let Some(player) = &mut self.player
            && let Some(share) = player.still(state).and_then(|still| progress::share_at(column, slot, still))
        {
            player.scrub(share);
        }
    }

    fn receive(&mut self, update: &Update, state: &State) {
        match (update, &mut self.player) {
            (Update::Frames(variant, query, answer), Some(player)) => player.receive(variant, query, answer),
            (Update::Outcome(outcome), Some(player)) if outcome.run != state.latest.run => {
                player.forget_query()
            }
            _ => {}
        }
    }

    fn refresh(&mut self, slot: Slot, state: &State) -> Vec<Request> {
        let request = self.refresh_player(state);
        self.go_to_difference(state);
        if let Some(shown) = shown(state, &self.cursor, &self.player) {
            view::ask(slot, state, &shown);
        }
        Vec::from_iter(request)
    }

    fn frame_time(&self, state: &State) -> Option<Duration> {
        self.player.as_ref()?.frame_time(state)
    }

    fn advance(&mut self, state: &State) {
        self.player.iter_mut().for_each(|player| player.advance(state));
    }

    fn dismiss(&mut self) {
        self.player = None;
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        if let Some(shown) = shown(state, &self.cursor, &self.player) {
            let Shown { buffer, array, variant, view, .. } = shown;
            let detail =
                format!("{}  {}  {}  of {}", buffer.name, array.describe(), view.word(), variant.name);
            slot.draw_border(frame, state, TITLE, &detail, Some(shown.outcome));
            view::draw(frame, slot, state, &shown);
        } else {
            slot.draw_border(frame, state, TITLE, "", None);
            view::draw_without_buffer(frame, slot.inner(), state);
        }
        progress::draw(frame, slot, state, self.player.as_ref());
    }
}
