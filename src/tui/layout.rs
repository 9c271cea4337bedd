//! The panes, which has the focus, and where each goes: side by side where there is room, and as
//! tabs where there is not.

use ratatui::layout::{Constraint, Layout, Rect};

use super::keys::{Key, cycled};
use super::pane::{Pane, Placement};
use super::state::State;

const WIDE: u16 = 120;
/// Room for 76 columns of code beside the gutter.
const WIDEST_SOURCE: u16 = 86;

/// A pane with fewer rows would show nothing.
const LOWEST: u16 = 6;

/// A pane's position among all of them.
pub type PaneId = usize;

pub struct Panes {
    pub all: Vec<Box<dyn Pane>>,
    focus: PaneId,
    /// The pane that had the focus before.
    previous: PaneId,
    /// For each place on a wide screen, the pane that last had the focus there.
    left: PaneId,
    list: PaneId,
    detail: PaneId,
    pub is_maximized: bool,
}

impl Panes {
    pub fn new(all: Vec<Box<dyn Pane>>) -> Self {
        let [left, list, detail] =
            [Placement::Left, Placement::List, Placement::Detail].map(|place| first(&all, place));
        Self { all, focus: list, previous: list, left, list, detail, is_maximized: false }
    }

    pub fn focus(&self) -> PaneId {
        self.focus
    }

    /// Whether the pane that has the focus has its own use for the key.
    pub fn focus_takes(&self, key: Key) -> bool {
        let pane = &self.all[self.focus];
        pane.help().iter().chain(&pane.focused_help()).any(|line| line.keys.contains(&key))
    }

    pub fn show(&mut self, pane: PaneId) {
        if pane != self.focus {
            (self.previous, self.focus) = (self.focus, pane);
        }
        self.reveal(pane);
    }

    pub fn go_back(&mut self) {
        self.show(self.previous);
    }

    pub fn titled(&self, title: &str) -> Option<PaneId> {
        self.all.iter().position(|pane| pane.title() == title)
    }

    /// Goes to the next or the previous pane that has a tab.
    pub fn cycle(&mut self, step: isize) {
        let mut others =
            (1..=self.all.len() as isize).map(|far| cycled(self.focus, step * far, self.all.len()));
        if let Some(next) = others.find(|&pane| self.all[pane].has_tab()) {
            self.show(next);
        }
    }

    /// Gives the pane its place on a wide screen.
    pub fn reveal(&mut self, pane: PaneId) {
        match self.all[pane].placement() {
            Placement::Detail => self.detail = pane,
            Placement::Wide => self.detail = first(&self.all, Placement::Detail),
            Placement::Left => self.left = pane,
            Placement::List => self.list = pane,
        }
    }

    /// The panes on screen, each with its area.
    pub fn arrange(&self, state: &State, body: Rect) -> Vec<(PaneId, Rect)> {
        let (left, list) = (self.left, self.list);
        // The list takes a row for each variant, up to a percentage of the height.
        let under_list = |area: Rect, lower: PaneId, percent: u32| {
            // What a tune has found is worth more than the pane under it.
            let percent = if state.latest.tuning.is_some() && self.focus == list { 100 } else { percent };
            let most = u32::from(area.height) * percent / 100;
            let height = (self.all[list].wanted_height(state, area.width) as u32).min(most) as u16;
            if percent == 100 && area.height - height < LOWEST {
                return vec![(list, area)];
            }
            let [upper, rest] =
                Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
            vec![(list, upper), (lower, rest)]
        };
        match (self.all[self.focus].placement(), body.width >= WIDE) {
            _ if self.is_maximized => vec![(self.focus, body)],
            // The first screen must answer: if it did not build or left no buffers, it shows where.
            (Placement::List, false) if has_source_error(state) => under_list(body, left, 40),
            (Placement::List, false) => under_list(body, first(&self.all, Placement::Detail), 60),
            (_, false) => vec![(self.focus, body)],
            (Placement::Wide, true) => under_list(body, self.focus, 33),
            (place, true) => {
                // A student reads whole lines of code, and has only one variant.
                let percent = if state.lesson.is_some() && place == Placement::Left { 100 } else { 51 };
                let width = (u32::from(body.width) * percent / 100).min(WIDEST_SOURCE.into()) as u16;
                let [first, second] =
                    Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(body);
                [vec![(left, first)], under_list(second, self.detail, 45)].concat()
            }
        }
    }
}

fn first(panes: &[Box<dyn Pane>], placement: Placement) -> PaneId {
    panes.iter().position(|pane| pane.placement() == placement).unwrap_or(0)
}

fn has_source_error(state: &State) -> bool {
    let has_planned = state.latest.variants.iter().any(|variant| variant.plan.is_some());
    (!has_planned || state.variant_with_buffers().is_none())
        && state.problems().first().is_some_and(|(first, _)| first.is_error() && first.location.is_some())
}
