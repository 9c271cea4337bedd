//! A map of the wrong elements. A dot is wrong if anything under it is, so none is lost in scaling down.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::shown::Shown;
use super::viewport::Viewport;
use crate::data::LaneSet;
use crate::tui::background::Slow;
use crate::tui::palette::Palette;
use crate::tui::state::State;
use crate::tui::widgets::span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongDot {
    /// The first wrong element under it.
    pub element: usize,
    /// Whether there are right ones too. Without this, a sparse pattern would look like a solid block.
    is_partial: bool,
}

/// Row by row.
pub struct WrongDots(Vec<Option<WrongDot>>);

impl WrongDots {
    fn of(wrong: &LaneSet, lanes: usize, viewport: &Viewport) -> Self {
        let first_in = |elements: Range<usize>| {
            Some(wrong.first_in(elements.start * lanes..elements.end * lanes)? / lanes)
        };
        let dot = |at: usize| {
            let (columns, rows) = viewport.under(at % viewport.dots.0, at / viewport.dots.0);
            let runs =
                rows.map(|row| row * viewport.grid.0 + columns.start..row * viewport.grid.0 + columns.end);
            let element = runs.clone().find_map(first_in)?;
            let is_partial = runs.flatten().any(|element| first_in(element..element + 1).is_none());
            Some(WrongDot { element, is_partial })
        };
        Self((0..viewport.dots.0 * viewport.dots.1).map(dot).collect())
    }

    /// Explains the map's second colour, if it has one.
    pub fn legend(&self, state: &State) -> Vec<Span<'static>> {
        if !self.0.iter().flatten().any(|dot| dot.is_partial) {
            return Vec::new();
        }
        let partial = if state.palette == Palette::None { "▒" } else { "█" };
        let theme = &state.theme;
        vec![
            span("   █", theme.bad),
            span(" all  ", theme.dim),
            span(partial, theme.warning),
            span(" some wrong", theme.dim),
        ]
    }

    /// `None` if nothing is wrong.
    pub fn finding(shown: &Shown, viewport: Viewport) -> Option<Slow<Self>> {
        let (wanted, lanes) = (shown.wrong()?.clone(), shown.array.layout.lanes());
        let key = ("wrong", wanted.values.id, wanted.wrong.len(), viewport);
        Some(shown.pass(key, move || Self::of(&wanted.wrong, lanes, &viewport)))
    }

    pub fn at(&self, viewport: &Viewport, x: usize, y: usize) -> Option<WrongDot> {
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
    let colour = |dot: Option<WrongDot>| match dot {
        None => theme.border.fg,
        Some(dot) if dot.is_partial => theme.warning.fg,
        Some(_) => theme.bad.fg,
    };
    for position in area.positions() {
        let (x, y) = (usize::from(position.x - area.x), 2 * usize::from(position.y - area.y));
        if viewport.element(x, y).is_none() {
            continue;
        }
        let [upper, lower] = [y, y + 1].map(|y| dots.at(viewport, x, y));
        let is_cursor = (x, y / 2) == (cursor.0, cursor.1 / 2);
        let is_plain = state.palette == Palette::None;
        let (symbol, fg, bg) = match (upper, lower) {
            (None, None) if is_cursor => ("✛", theme.text.fg, colour(None)),
            _ if is_cursor => ("✗", theme.bad.fg, colour(None)),
            (None, None) => (if is_plain { "·" } else { " " }, None, colour(None)),
            (None, Some(_)) => ("▄", colour(lower), colour(None)),
            (Some(a), Some(b)) if !a.is_partial && !b.is_partial => ("█", colour(upper), None),
            (Some(_), Some(_)) if is_plain => ("▒", None, None),
            (Some(_), _) => ("▀", colour(upper), colour(lower)),
        };
        frame.buffer_mut()[position].set_symbol(symbol).set_style(Style { fg, bg, ..Style::new() });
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
            let lit: Vec<_> = WrongDots::of(&wrong, 3, &viewport).0.into_iter().flatten().collect();
            assert_eq!(lit, [WrongDot { element, is_partial: true }]);
        }
    }
}
