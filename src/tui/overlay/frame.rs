//! The box round an overlay.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Block, BorderType, Clear};

use crate::tui::state::State;

/// Returns the room inside.
pub fn boxed(frame: &mut Frame, area: Rect, state: &State, title: &str) -> Rect {
    let block = Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(state.theme.accent)
        .style(state.theme.text)
        .title(format!(" {title} "));
    frame.render_widget(Clear, area);
    frame.render_widget(&block, area);
    block.inner(area)
}

/// The box for so many lines in the middle of the screen.
pub fn centred(screen: Rect, lines: usize) -> Rect {
    screen.centered(Constraint::Length(80), Constraint::Length(lines as u16 + 2))
}
