//! The box round an overlay.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Block, BorderType, Clear};

use crate::tui::clip::draw_text;
use crate::tui::state::State;

/// Returns the room inside.
pub fn boxed(frame: &mut Frame, area: Rect, state: &State, title: &str) -> Rect {
    let block = Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(state.theme.accent)
        .style(state.theme.text);
    frame.render_widget(Clear, area);
    frame.render_widget(&block, area);
    let inner = block.inner(area);
    draw_text(frame, Rect { y: area.y, height: 1, ..inner }, format!(" {title} "));
    inner
}

/// The box for so many lines in the middle of the screen.
pub fn centred(screen: Rect, lines: usize) -> Rect {
    screen.centered(Constraint::Length(80), Constraint::Length(lines as u16 + 2))
}
