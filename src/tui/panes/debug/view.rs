//! Divides the debugger's room among the source, the list of entries and their grids, and draws them.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Text;
use ratatui::widgets::{Block, Borders};

use super::entries::{self, Entry, Name};
use super::grid::Grid;
use super::navigator::Place;
use super::{captions, code};
use crate::tui::clip::draw_text;
use crate::tui::state::State;
use crate::tui::widgets::{cells, placeholder, span, window, wrapped};

/// From this many columns on, the source stands beside the grids.
const WIDE: u16 = 148;
const LIST_WIDTH: u16 = 21;
/// A further grid is shown only if it gets this many lines, or all that it needs.
const LEAST_GRID: usize = 4;

/// What the user has chosen to look at.
#[derive(Default)]
pub struct Choices {
    /// `None` until a key has picked one: then it goes with the step.
    pub entry: Option<Name>,
    /// In a local array. `None` is the one that the picked work-item uses.
    pub element: Option<usize>,
    pub is_heatmap: bool,
    /// Whether the arrow keys move in the grid, which then takes most of a narrow pane.
    pub is_in_grid: bool,
}

pub struct View<'a> {
    place: &'a Place,
    choices: &'a Choices,
    pub entries: Vec<Entry<'a>>,
    pub picked: usize,
    pub code: Rect,
    progress: Rect,
    pub list: Rect,
    divider: Rect,
    grids: Rect,
    readout: Rect,
    is_wide: bool,
}

impl<'a> View<'a> {
    pub fn new(place: &'a Place, choices: &'a Choices, area: Rect) -> Self {
        use Constraint::{Fill, Length};
        let entries = Entry::all(place);
        let picked = Entry::position(&entries, choices.entry.as_ref(), place);
        let [body, readout] = Layout::vertical([Fill(1), Length(1)]).areas(area);
        let is_wide = area.width >= WIDE;
        let [code, progress, list, divider, grids] = if is_wide {
            let [left, divider, grids] =
                Layout::horizontal([Length((area.width * 9 / 20).min(84)), Length(1), Fill(1)]).areas(body);
            let [code, progress, list] = Layout::vertical([Fill(3), Length(1), Fill(2)]).areas(left);
            [code, progress, list, divider, grids]
        } else {
            let lines =
                if choices.is_in_grid { (area.height / 10).max(1) } else { (area.height * 3 / 10).max(1) };
            let [code, progress, lower] = Layout::vertical([Length(lines), Length(1), Fill(1)]).areas(body);
            let width = if choices.is_in_grid { 0 } else { LIST_WIDTH.min(area.width / 3) };
            let [list, divider, grids] =
                Layout::horizontal([Length(width), Length(width.min(1)), Fill(1)]).areas(lower);
            [code, progress, list, divider, grids]
        };
        Self { place, choices, entries, picked, code, progress, list, divider, grids, readout, is_wide }
    }

    pub fn entry(&self) -> Option<Entry<'a>> {
        self.entries.get(self.picked).copied()
    }

    pub fn list_rows(&self) -> Range<usize> {
        window(self.picked, self.entries.len(), self.list.height.into())
    }

    /// The element that the user has moved to in the picked local array.
    fn moved_to(&self, entry: Entry) -> Option<usize> {
        let Entry::Local(_, local) = entry else { return None };
        let is_picked = self.entry().is_some_and(|picked| picked.name() == entry.name());
        self.choices.element.filter(|_| is_picked).map(|element| element.min(local.len() - 1))
    }

    /// A work-item, or an element of a local array.
    pub fn cursor(&self, entry: Entry) -> usize {
        let Entry::Local(at, _) = entry else { return self.place.item };
        let accesses = entries::own_accesses(self.place, at).chain(entries::accesses(self.place, at));
        self.moved_to(entry).or_else(|| accesses.map(|access| access.element).next()).unwrap_or(0)
    }

    /// The picked entry's, and under it those of the others that vary, as far as there is room.
    /// Each has its title on the line above its area.
    pub fn grids(&self) -> Vec<(Entry<'a>, Grid<'a>, Rect)> {
        let others =
            self.entries.iter().enumerate().filter(|&(at, _)| at != self.picked).map(|(_, entry)| *entry);
        let varying = others.filter(|entry| !entry.is_uniform(self.place));
        let (mut grids, mut top) = (Vec::new(), self.grids.y + 1);
        for entry in self.entry().filter(|entry| entry.error().is_none()).into_iter().chain(varying) {
            let room = Rect { y: top, height: self.grids.bottom().saturating_sub(top), ..self.grids };
            if room.height < 2 {
                break;
            }
            let grid = Grid::new(self.place, entry, self.cursor(entry), self.choices.is_heatmap, room);
            let height = grid.height().min(room.height.into());
            if !grids.is_empty() && height < grid.height().min(LEAST_GRID) {
                break;
            }
            grids.push((entry, grid, Rect { height: height as u16, ..room }));
            top += height as u16 + 2;
        }
        grids
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let place = self.place;
        code::draw(frame, self.code, state, place);
        draw_text(frame, self.progress, captions::progress(state, place, self.progress.width.into()));
        frame.render_widget(
            Block::new().borders(Borders::LEFT).border_style(state.theme.border),
            self.divider,
        );
        self.draw_list(frame, state);
        let Some(entry) = self.entry() else {
            return placeholder(
                frame,
                self.grids,
                state,
                "No variable is in scope. Press a to add an expression.",
            );
        };
        if let Some(error) = entry.error() {
            let mut error = error.clone();
            error.location = None;
            let lines =
                wrapped(state, &error, &format!("`{}`: {}", entry.label(), error.detail()), self.grids.width);
            draw_text(frame, self.grids, lines);
            return draw_text(frame, self.readout, span(" A removes it", state.theme.dim));
        }
        for (entry, grid, area) in self.grids() {
            let title =
                captions::title(state, place, entry, &grid, self.choices.is_heatmap, area.width.into());
            draw_text(frame, Rect { y: area.y - 1, height: 1, ..area }, title);
            draw_text(frame, area, grid.lines(state));
        }
        draw_text(frame, self.readout, captions::readout(state, place, entry, self.moved_to(entry)));
    }

    fn draw_list(&self, frame: &mut Frame, state: &State) {
        let room = usize::from(self.list.width).saturating_sub(2);
        let names =
            self.entries.iter().filter(|entry| self.is_wide || !matches!(entry, Entry::Expression(_)));
        let longest = names.map(|entry| cells(entry.label())).max().unwrap_or(0).min(room * 3 / 5);
        let row = |at: usize| {
            captions::list_row(
                state,
                self.place,
                self.entries[at],
                at == self.picked,
                [longest, room - longest],
            )
        };
        draw_text(frame, self.list, Text::from_iter(self.list_rows().map(row)));
    }
}
