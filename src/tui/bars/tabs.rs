//! The second line: a tab for each pane, and the overrides.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::keys::Key;
use crate::tui::layout::{PaneId, Panes};
use crate::tui::state::State;
use crate::tui::widgets::{fit, span};

/// The keys of the first ten panes. Any others are reached with tab or the mouse.
const KEYS: &str = "1234567890";

pub fn pane_of(key: Key) -> Option<PaneId> {
    KEYS.chars().position(|own| Key::Char(own) == key)
}

/// What stands between a tab's key and its title, and after the title.
type Padding = (&'static str, &'static str);

/// `letters` is the most that is shown of a title, unless its pane has the focus.
fn tab(id: PaneId, panes: &Panes, state: &State, (gap, end): Padding, letters: usize) -> Line<'static> {
    let (pane, theme) = (&panes.all[id], &state.theme);
    let (key_style, title_style, letters) = if id == panes.focus() {
        (theme.accent.patch(theme.selection), theme.accent.patch(theme.selection), usize::MAX)
    } else {
        (theme.dim, theme.text, letters)
    };
    let key = KEYS.chars().nth(id).map(|key| format!("{key}{gap}")).unwrap_or_default();
    let title: String = pane.title().chars().take(letters).collect();
    let dot = if pane.has_news(state) { "•" } else { "" };
    Line::from(vec![span(format!(" {key}"), key_style), span(format!("{title}{dot}{end}"), title_style)])
}

/// Each pane's tab and its area. Where they do not fit, those without a number are left empty, and then
/// the titles are shortened. The pane that has the focus always has its tab.
pub fn arrange(panes: &Panes, state: &State, area: Rect) -> Vec<(Line<'static>, Rect)> {
    let padding = match area.width {
        110.. => (" ", " "),
        90.. => ("", " "),
        _ => ("", ""),
    };
    let with = |count: usize, letters: usize| {
        let is_shown = |id: PaneId| id == panes.focus() || (id < count && panes.all[id].has_tab());
        let own = |id| if is_shown(id) { tab(id, panes, state, padding, letters) } else { Line::default() };
        (0..panes.all.len()).map(own).collect::<Vec<_>>()
    };
    let fits = |tabs: &Vec<Line>| tabs.iter().map(Line::width).sum::<usize>() <= area.width.into();
    let longest = panes.all.iter().map(|pane| pane.title().len()).max().unwrap_or(0);
    let numbered = (2..=longest).rev().map(|letters| with(KEYS.len(), letters));
    // A focused tab without a number takes the place of the last numbered one.
    let fewest = KEYS.len() - usize::from(panes.focus() >= KEYS.len());
    let mut choices =
        [usize::MAX, KEYS.len(), fewest].map(|count| with(count, longest)).into_iter().chain(numbered);
    let tabs = choices.find(fits).unwrap_or_else(|| with(KEYS.len(), 1));
    let mut x = area.x;
    let place = |tab: Line<'static>| {
        let own = Rect { x, width: tab.width() as u16, ..area };
        x = own.right();
        (tab, own.intersection(area))
    };
    tabs.into_iter().map(place).collect()
}

pub fn draw(frame: &mut Frame, area: Rect, panes: &Panes, state: &State) {
    let mut room = usize::from(area.width).saturating_sub(3);
    for (tab, own) in arrange(panes, state, area) {
        room = room.saturating_sub(tab.width());
        draw_text(frame, own, tab);
    }
    if room > 12 && !state.settings.overrides.is_empty() {
        let overrides = format!(": {}", human::join(state.settings.overrides.iter().rev(), "; "));
        let text = format!("{} ", fit(&overrides, room).trim_end());
        draw_text(frame, area, Line::from(span(text, state.theme.changed)).right_aligned());
    }
}
