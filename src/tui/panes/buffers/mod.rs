//! The buffers pane: a table or a picture of one buffer, around a cursor.
//!
//! A frame reads only as many values as it has cells, so it takes no longer for a gigabyte.

mod blocks;
mod cells;
mod grid;
mod moves;
mod painter;
mod panels;
mod picture;
mod pixels;
mod plot;
mod readout;
mod shown;
mod table;
mod view;
mod viewport;
mod wrong_map;

use crossbeam_channel::{Receiver, bounded};
use ratatui::Frame;
use shown::{Cursor, Shown};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing, formats};
use crate::lang::View;
use crate::output::beside;
use crate::tui::keys::Key::Char;
use crate::tui::keys::{self, Binding, HelpLine, Hint, Key, Motion, Topic, cycled};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Request, Slot};
use crate::tui::save;
use crate::tui::state::State;
use crate::tui::subject::Subject;

pub const TITLE: &str = "Buffers";

/// A number says which way: 1 or -1.
#[derive(Clone, Copy)]
enum Action {
    CycleBuffer(isize),
    CycleView(isize),
    CycleLane,
    GridOrList,
    NextDifference,
    Zoom(i32),
    Groups,
    Why,
    Ask(Question),
}

#[derive(Clone, Copy, Default)]
enum Question {
    #[default]
    Index,
    File,
}

const OWN: Topic = Topic::Pane(TITLE);
const KEYS: &[Binding<Action>] = &[
    Binding(OWN, &[(Key::Enter, Action::Why)], "why is this value here?"),
    Binding(
        OWN,
        &[(Char('b'), Action::CycleBuffer(1)), (Char('B'), Action::CycleBuffer(-1))],
        "next, previous buffer",
    ),
    Binding(
        OWN,
        &[(Char('v'), Action::CycleView(1)), (Char('V'), Action::CycleView(-1))],
        "table, hex or a picture",
    ),
    Binding(OWN, &[(Char('l'), Action::CycleLane)], "next lane"),
    Binding(OWN, &[(Char('a'), Action::GridOrList)], "2-D as a grid or a list"),
    Binding(OWN, &[(Char('g'), Action::Ask(Question::Index))], "go to an index"),
    Binding(OWN, &[(Char('n'), Action::NextDifference)], "next wrong or different"),
    Binding(OWN, &[(Char('z'), Action::Zoom(1)), (Char('Z'), Action::Zoom(-1))], "zoom in, out"),
    Binding(OWN, &[(Char('o'), Action::Groups)], "show work-groups"),
    Binding(OWN, &[(Char('s'), Action::Ask(Question::File))], "save as npy, csv or png"),
];

#[derive(Default)]
pub struct BuffersPane {
    cursor: Cursor,
    /// What it asked last.
    question: Question,
    search: Option<Search>,
}

/// A search for a difference that is under way.
struct Search {
    /// The id of the array that it goes through.
    array: u64,
    found_lane: Receiver<usize>,
}

fn shown<'a>(state: &'a State, cursor: &'a Cursor) -> Result<Shown<'a>> {
    Shown::of(state, cursor).ok_or_else(|| Diagnostic::note("there is no buffer on show"))
}

/// Where the cursor is in a buffer of another shape: at the same row and column, if it has them.
fn carried_over(shown: &Shown, shape: &[usize]) -> Option<usize> {
    beside::element(&shown.array.shape, shown.element, shape).or(shown.cursor.element)
}

impl BuffersPane {
    fn act(&mut self, action: Action, state: &State) -> Result<Option<Request>> {
        let shown = shown(state, &self.cursor)?;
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
            Action::Ask(question) => {
                let extension = if matches!(shown.view, View::Image | View::Heatmap) { "png" } else { "npy" };
                self.question = question;
                return Ok(Some(match question {
                    Question::Index => {
                        Request::Ask { title: "Go to an index, or to row, column", text: String::new() }
                    }
                    Question::File => Request::Ask {
                        title: "Save the buffer as .npy, .csv or .png",
                        text: format!("{name}.{extension}"),
                    },
                }));
            }
        }
        Ok(None)
    }

    /// A difference that was found in another array than the one now on show is passed over.
    fn go_to_difference(&mut self, state: &State) {
        let Some(Search { array, found_lane }) = &self.search else { return };
        let Ok(lane) = found_lane.try_recv() else { return };
        if let Some(shown) = Shown::of(state, &self.cursor).filter(|shown| shown.array.id == *array) {
            let (name, lanes) = (shown.buffer.name.clone(), shown.array.layout.lanes());
            self.cursor.go_to(name, lane, lanes);
        }
    }
}

impl Pane for BuffersPane {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn hints(&self) -> &'static [Hint<'static>] {
        &[
            ("enter", "why"),
            ("v", "view"),
            ("b", "buffer"),
            ("n", "next wrong"),
            ("g", "go to"),
            ("a", "grid/list"),
            ("zZ", "zoom"),
            ("o", "groups"),
            ("s", "save"),
        ]
    }

    fn help(&self) -> Vec<HelpLine> {
        keys::help(KEYS)
    }

    fn press(&mut self, key: Key, _: Slot, state: &State) -> Result<Vec<Request>> {
        let Some(action) = keys::action(KEYS, key) else { return Ok(Vec::new()) };
        if matches!(action, Action::Why) && Shown::of(state, &self.cursor).is_none() {
            return Err(
                Diagnostic::note("there is no value to ask about").hint("`D` steps through a work-group")
            );
        }
        // Where there is no buffer, the pane itself says why.
        let request = self.act(action, state).unwrap_or_else(|note| Some(Request::Tell(note.message)));
        Ok([Request::Focus].into_iter().chain(request).collect())
    }

    fn answer(&mut self, text: &str, state: &State) -> Result<Vec<Request>> {
        let shown = shown(state, &self.cursor)?;
        match self.question {
            Question::Index => {
                self.cursor.element = Some(moves::element_named(text, &shown)?);
                Ok(Vec::new())
            }
            Question::File => {
                let array = shown.array.clone();
                let effect = save::as_new_file(text, move |path| {
                    files::write_file(path, Existing::Keep, |out| formats::write(path, &array, out))
                })?;
                Ok(vec![Request::Do(effect)])
            }
        }
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        let Some(shown) = Shown::of(state, &self.cursor) else { return Vec::new() };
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

    fn refresh(&mut self, slot: Slot, state: &State) -> Vec<Request> {
        self.go_to_difference(state);
        if let Some(shown) = Shown::of(state, &self.cursor) {
            view::ask(slot, state, &shown);
        }
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let Some(shown) = Shown::of(state, &self.cursor) else {
            slot.draw_border(frame, state, TITLE, "", None);
            return view::draw_without_buffer(frame, slot.inner(), state);
        };
        let Shown { buffer, array, variant, .. } = shown;
        let detail =
            format!("{}  {}  {}  of {}", buffer.name, array.describe(), shown.view.word(), variant.name);
        slot.draw_border(frame, state, TITLE, &detail, Some(shown.outcome));
        view::draw(frame, slot, state, &shown);
    }
}
