//! The last line: the keys that matter now, or a notice.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Clear;

use crate::diagnostic::Diagnostic;
use crate::tui::clip::draw_text;
use crate::tui::keys::Hint;
use crate::tui::state::State;
use crate::tui::widgets::{span, wrap};

/// Drops hints to fit, but never the last two.
pub fn draw(frame: &mut Frame, area: Rect, state: &State, notice: Option<&Diagnostic>, hints: &[Hint]) {
    if let Some(notice) = notice {
        return draw_notice(frame, area, state, notice);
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
    draw_text(frame, area, line(&hints));
}

/// A long one grows upwards over the panes, which so keep their places.
fn draw_notice(frame: &mut Frame, last: Rect, state: &State, notice: &Diagnostic) {
    let (mark, style) = state.theme.severity(notice.severity);
    let hint = notice.hint.as_ref().map(|hint| format!(": {hint}")).unwrap_or_default();
    let lines = wrap(&format!("{}{hint}", notice.message), "   ", state.theme.text, last.width);
    let height = lines.len().min(usize::from(last.bottom() / 2)) as u16;
    let area = Rect { y: last.bottom() - height, height, ..last };
    frame.render_widget(Clear, area);
    frame.buffer_mut().set_style(area, state.theme.text);
    draw_text(frame, area, lines);
    draw_text(frame, area, span(format!(" {mark}"), style));
}
