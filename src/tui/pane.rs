//! What a pane is.
//!
//! A pane owns its cursor, its keys, its hints and its drawing. It reads the shared [`State`], and
//! asks for anything else with a [`Request`]. Drawing takes `&self`, so what a key does never
//! depends on an earlier frame: both work from the pane's [`Slot`].
//!
//! To add one, write a file in `panes` and list it in `panes::all`.

use std::ops::Range;
use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType};

use super::clip::draw_text;
use super::keys::{HelpLine, Hint, Key, Motion};
use super::message::Effect;
use super::state::State;
use super::subject::Subject;
use super::widgets::span;
use crate::diagnostic::{Location, Result};
use crate::results::{Outcome, TableOptions};
use crate::session::Update;

pub trait Pane {
    fn title(&self) -> &'static str;

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State);

    /// The keys to name on the last line while it has the focus.
    fn hints(&self, state: &State) -> Vec<Hint<'static>>;

    /// With its border, for one whose placement is the list.
    fn wanted_height(&self, _: &State, _width: u16) -> usize {
        4
    }

    fn placement(&self) -> Placement {
        Placement::Detail
    }

    /// One without a tab is reached only through [`Request::Open`].
    fn has_tab(&self) -> bool {
        true
    }

    /// Whether it needs the room of a small screen more than the messages and the knob's hint do.
    fn needs_room(&self) -> bool {
        false
    }

    /// Whether its tab gets a dot.
    fn has_news(&self, _: &State) -> bool {
        false
    }

    /// The arrow keys and their like, and the mouse's wheel.
    fn navigate(&mut self, _: Motion, _: Slot, _: &State) -> Vec<Request> {
        Vec::new()
    }

    /// A click inside its border, which has given it the focus.
    fn click(&mut self, _: Position, _: Slot, _: &State) -> Vec<Request> {
        Vec::new()
    }

    /// A click or a drag on its lower border, so many cells from the left of the inside.
    fn drag_foot(&mut self, _: u16, _: Slot, _: &State) {}

    /// How many rows one step of the wheel moves.
    fn wheel_rows(&self) -> isize {
        3
    }

    /// Its own keys. They win while it has the focus, and otherwise work if nobody else takes them.
    fn help(&self) -> Vec<HelpLine> {
        Vec::new()
    }

    /// Its keys that work only while it has the focus, and may mean something else in other panes.
    fn focused_help(&self) -> Vec<HelpLine> {
        Vec::new()
    }

    /// Gets only the keys that those two list. An error is shown on the last line.
    fn press(&mut self, _: Key, _: Slot, _: &State) -> Result<Vec<Request>> {
        Ok(Vec::new())
    }

    /// Takes what was typed after its [`Request::Ask`]. An error keeps the prompt open.
    fn answer(&mut self, _: &str, _: &State) -> Result<Vec<Request>> {
        Ok(Vec::new())
    }

    /// Sees what the engine has sent, before the state takes it in.
    fn receive(&mut self, _: &Update, _: &State) {}

    /// Called before each frame that it is in, to ask for what it lacks or to take up what has come.
    fn refresh(&mut self, _: Slot, _: &State) -> Vec<Request> {
        Vec::new()
    }

    /// While it plays an animation: how long until it is to [`Self::advance`]. Off screen it stands still.
    fn frame_time(&self, _: &State) -> Option<Duration> {
        None
    }

    fn advance(&mut self, _: &State) {}

    /// The user has pressed `esc`, with no full screen to leave.
    fn dismiss(&mut self) {}

    /// Returns whether it is the pane for this subject, and has taken it up.
    fn open(&mut self, _: &Subject) -> bool {
        false
    }

    /// The user's attention has moved to this place in a source.
    fn point_at(&mut self, _: &Location) {}

    /// The user has picked a line of the profile in another pane.
    fn pick_line(&mut self, _: &Location) {}
}

/// Where a pane goes on a wide screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The left half.
    Left,
    /// The top of the right half, with a row for each variant.
    List,
    /// Under the list.
    Detail,
    /// Under the list, and across the whole screen.
    Wide,
}

pub enum Request {
    /// Gives this pane the focus.
    Focus,
    /// Gives the focus to the pane of this title.
    Show(&'static str),
    /// Gives the focus to the pane that takes up this subject.
    Open(Subject),
    /// Tells all panes that the user's attention is at this place.
    PointAt(Location),
    /// Gives the focus to the pane that had it before, or first leaves the full screen.
    Back,
    /// Selects the variant at this position.
    Select(usize),
    /// Lists the variants in this way.
    List(TableOptions),
    /// Tells the other panes that this line of the profile was picked.
    PickLine(Location),
    /// Brings the pane of this title on screen, if there is room beside this one.
    Reveal(&'static str),
    /// Opens a prompt, with some text already in it.
    Ask {
        title: &'static str,
        text: String,
    },
    /// Shows a note on the last line.
    Tell(String),
    Do(Effect),
}

/// A pane's place on the screen.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// With its border.
    pub area: Rect,
    pub has_focus: bool,
    /// Whether an overlay may lie over it.
    pub is_covered: bool,
}

impl Slot {
    pub fn inner(self) -> Rect {
        self.area.inner(Margin::new(1, 1))
    }

    /// The rows that a page key moves by.
    pub fn page(self) -> usize {
        usize::from(self.area.height).saturating_sub(4).max(1)
    }

    /// The lower border, without its corners.
    pub fn foot(self) -> Rect {
        let inner = self.inner();
        Rect { y: inner.bottom(), height: 1, ..inner }.intersection(self.area)
    }

    /// Writes on the lower border, where it takes no row from the pane.
    pub fn draw_foot<'a>(self, frame: &mut Frame, text: impl Into<Line<'a>>) {
        draw_text(frame, self.foot(), text.into());
    }

    /// Writes at the right end of the upper border.
    pub fn draw_corner(self, frame: &mut Frame, text: Span) {
        draw_text(frame, self.top(), Line::from(text).right_aligned());
    }

    /// Puts arrows on the right border, beside `area`, where more of its `len` rows lie beyond those in view.
    pub fn draw_arrows(
        self,
        frame: &mut Frame,
        state: &State,
        area: Rect,
        in_view: Range<usize>,
        len: usize,
    ) {
        let ends =
            [(in_view.start > 0, area.y, "↑"), (in_view.end < len, area.bottom().saturating_sub(1), "↓")];
        for (_, y, arrow) in ends.into_iter().filter(|(has_more, ..)| *has_more && !area.is_empty()) {
            draw_text(frame, Rect::new(self.inner().right(), y, 1, 1), span(arrow, state.theme.accent));
        }
    }

    fn top(self) -> Rect {
        Rect { y: self.area.y, height: 1, ..self.inner() }.intersection(self.area)
    }

    /// Draws the border and the title. `shown` is the run that the pane draws from, if it is about one.
    pub fn draw_border(
        self,
        frame: &mut Frame,
        state: &State,
        title: &str,
        detail: &str,
        shown: Option<&Outcome>,
    ) {
        let theme = &state.theme;
        let (title_style, kind, border_style) = if self.has_focus {
            (theme.accent, BorderType::Thick, Style { fg: theme.accent.fg, ..Style::new() })
        } else {
            (theme.text.bold(), BorderType::Rounded, theme.border)
        };
        let mut line = Line::from(span(format!(" {title} "), title_style));
        if let Some(stale) = shown.and_then(|outcome| state.staleness(outcome)) {
            line.push_span(span(format!("[{stale}] "), theme.warning));
        }
        if !detail.is_empty() {
            line.push_span(span(format!("{detail} "), theme.dim));
        }
        frame.render_widget(Block::bordered().border_type(kind).border_style(border_style), self.area);
        draw_text(frame, self.top(), line);
    }
}

/// For the panes that only scroll.
pub const SCROLLING_HINTS: &[Hint] =
    &[(",.", "variant"), ("↑↓", "scroll"), ("r", "run again"), ("R", "report")];
/// For those that show two variants side by side.
pub const COMPARING_HINTS: &[Hint] = &[(",.", "variant"), ("m", "mark to compare"), ("↑↓←→", "scroll")];
