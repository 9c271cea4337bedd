//! The last line: the keys that matter now, or a notice.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::diagnostic::Diagnostic;
use crate::tui::keys::Hint;
use crate::tui::state::State;
use crate::tui::widgets::span;

/// Drops hints to fit, but never the last two.
pub fn draw(frame: &mut Frame, area: Rect, state: &State, notice: Option<&Diagnostic>, hints: &[Hint]) {
    if let Some(notice) = notice {
        let (mark, style) = state.theme.severity(notice.severity);
        let hint = notice.hint.as_ref().map(|hint| format!(": {hint}")).unwrap_or_default();
        return frame.render_widget(
            Line::from(vec![
                span(format!(" {mark} "), style),
                span(format!("{}{hint}", notice.message), state.theme.text),
            ]),
            area,
        );
    }
    let line = |hints: &[Hint]| {
        Line::from_iter(hints.iter().flat_map(|(key, what)| {
            [span(format!(" {key} "), state.theme.accent), span(format!("{what} "), state.theme.dim)]
        }))
    };
    let mut hints = hints.to_vec();
    while hints.len() > 2 && line(&hints).width() > area.width.into() {
        hints.remove(hints.len() - 3);
    }
    frame.render_widget(line(&hints), area);
}
