//! One file per pane, and the parts that they share.

pub mod charts;
pub mod code;
pub mod diff;
pub mod footer;
pub mod header;
pub mod history;
pub mod log;
pub mod overlays;
pub mod problems;
pub mod source;
pub mod timings;
pub mod variants;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Paragraph, Wrap};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::action::Pane;
use super::state::State;
use crate::text::human;

/// The only way that text from a kernel, a log or a file name gets onto the screen.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(human::printable(text.as_ref()).replace('\t', "    ").replace('\n', " "), style)
}

/// Exactly `width` cells: padded, or cut with an ellipsis.
pub fn fit(text: &str, width: usize) -> String {
    if text.width() <= width {
        return format!("{text}{}", " ".repeat(width - text.width()));
    }
    let mut used = 0;
    let kept: String = text
        .chars()
        .take_while(|c| {
            used += c.width().unwrap_or(1);
            used < width
        })
        .collect();
    if width == 0 { kept } else { fit(&(kept + "…"), width) }
}

/// Draws a pane's border and title, and returns the room inside.
pub fn frame_pane(
    frame: &mut Frame,
    area: Rect,
    state: &State,
    pane: Pane,
    detail: &str,
    stale: Option<String>,
) -> Rect {
    let (theme, has_focus) = (&state.theme, state.pane == pane);
    let mut title =
        vec![span(format!(" {} ", pane.title()), if has_focus { theme.accent } else { theme.text.bold() })];
    title.extend(stale.map(|stale| span(format!("[{stale}] "), theme.warning)));
    title.extend((!detail.is_empty()).then(|| span(format!("{detail} "), theme.dim)));
    let (kind, style) = if has_focus {
        (BorderType::Thick, Style { fg: theme.accent.fg, ..Style::new() })
    } else {
        (BorderType::Rounded, theme.border)
    };
    let block = Block::bordered().border_type(kind).border_style(style).title(Line::from(title));
    frame.render_widget(&block, area);
    block.inner(area)
}

/// Says why a pane has nothing to show.
pub fn placeholder(frame: &mut Frame, area: Rect, state: &State, text: &str) {
    frame.render_widget(
        Paragraph::new(span(text, state.theme.dim)).wrap(Wrap { trim: true }),
        area.inner(ratatui::layout::Margin::new(1, 0)),
    );
}

/// The rows of `len` that a scrolling pane shows, and how far it is scrolled sideways.
pub fn scrolled(state: &State, pane: Pane, len: usize, area: Rect) -> (std::ops::Range<usize>, u16) {
    let limit = len.saturating_sub(area.height.into());
    state.drawn.borrow_mut().scroll_limits.insert(pane, limit);
    let (down, across) = state.scroll.get(&pane).copied().unwrap_or_default();
    (down.min(limit)..len.min(down.min(limit) + usize::from(area.height)), across as u16)
}

pub fn draw_scrolled(frame: &mut Frame, area: Rect, state: &State, pane: Pane, lines: &[Line]) {
    let (rows, across) = scrolled(state, pane, lines.len(), area);
    frame.render_widget(Paragraph::new(lines[rows].to_vec()).scroll((0, across)), area);
}

/// The `height` rows of `len` that keep `cursor` in view, about a third of the way down.
pub fn window(cursor: usize, len: usize, height: usize) -> std::ops::Range<usize> {
    let start = cursor.saturating_sub(height / 3).min(len.saturating_sub(height));
    start..len.min(start + height)
}

/// One cell per value, as high as its share of the greatest. Zero is blank.
pub fn sparkline(values: impl Iterator<Item = f64> + Clone) -> String {
    let greatest = values.clone().fold(f64::MIN_POSITIVE, f64::max);
    values
        .map(|value| {
            [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((value / greatest * 8.0).ceil() as usize).min(8)]
        })
        .collect()
}
