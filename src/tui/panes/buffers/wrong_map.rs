//! A map of the wrong elements. A dot is wrong if anything under it is, so none is lost in scaling down.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::shown::Shown;
use super::viewport::Viewport;
use crate::data::LaneSet;
use crate::tui::background::Slow;
use crate::tui::palette::Palette;
use crate::tui::state::State;

/// For each dot, row by row, the first wrong element under it.
pub struct WrongDots(pub Vec<Option<usize>>);

impl WrongDots {
    fn of(wrong: &LaneSet, lanes: usize, viewport: &Viewport) -> Self {
        let dot = |at: usize| {
            let (columns, mut rows) = viewport.under(at % viewport.dots.0, at / viewport.dots.0);
            let lane = |row: usize, column: usize| (row * viewport.grid.0 + column) * lanes;
            Some(
                rows.find_map(|row| wrong.first_in(lane(row, columns.start)..lane(row, columns.end)))?
                    / lanes,
            )
        };
        Self((0..viewport.dots.0 * viewport.dots.1).map(dot).collect())
    }

    /// `None` if nothing is wrong.
    pub fn finding(shown: &Shown, viewport: Viewport) -> Option<Slow<Self>> {
        let (wanted, lanes) = (shown.wrong()?.clone(), shown.array.layout.lanes());
        let key = ("wrong", wanted.values.id, wanted.wrong.len(), viewport);
        Some(shown.pass(key, move || Self::of(&wanted.wrong, lanes, &viewport)))
    }

    pub fn at(&self, viewport: &Viewport, x: usize, y: usize) -> Option<usize> {
        *self.0.get(y * viewport.dots.0 + x)?
    }
}

pub fn draw(
    frame: &mut Frame,
    area: Rect,
    state: &State,
    dots: &WrongDots,
    viewport: &Viewport,
    cursor: usize,
) {
    let theme = &state.theme;
    let cursor = viewport.dot_of(cursor);
    let style = Style { fg: theme.bad.fg, bg: theme.border.fg, ..Style::new() };
    for position in area.positions() {
        let (x, y) = (usize::from(position.x - area.x), 2 * usize::from(position.y - area.y));
        if viewport.element(x, y).is_none() {
            continue;
        }
        let is_cursor = (x, y / 2) == (cursor.0, cursor.1 / 2);
        let (symbol, style) = match [y, y + 1].map(|y| dots.at(viewport, x, y).is_some()) {
            [false, false] if is_cursor => ("✛", Style { fg: theme.text.fg, ..style }),
            _ if is_cursor => ("✗", style),
            [true, true] => ("█", style),
            [true, false] => ("▀", style),
            [false, true] => ("▄", style),
            [false, false] => (if state.palette == Palette::None { "·" } else { " " }, style),
        };
        frame.buffer_mut()[position].set_symbol(symbol).set_style(style);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wrong_element_lights_a_dot_however_small_the_map() {
        let viewport = Viewport::new((1001, 777), 1001 * 777, 0, (17, 14), 0);
        for element in [0, 1000, 400_123, 1001 * 776, 1001 * 777 - 1] {
            let mut wrong = LaneSet::default();
            wrong.insert(3 * element + 2);
            let lit: Vec<usize> = WrongDots::of(&wrong, 3, &viewport).0.into_iter().flatten().collect();
            assert_eq!(lit, [element]);
        }
    }
}
