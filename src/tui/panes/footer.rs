//! The last line: the keys that matter now, or a notice.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::span;
use crate::tui::action::Pane;
use crate::tui::state::State;

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let knobs = state.variant().and_then(|variant| variant.plan.as_ref()).map_or(&[][..], |plan| &plan.knobs);
    let knob = knobs.get(state.knob).or(knobs.first()).map(|knob| format!("{} = {}", knob.name, knob.value));
    let mut hints: Vec<(&str, &str)> = Vec::new();
    hints.extend(state.is_busy().then_some(("x", "cancel")));
    hints.extend((!state.undo.is_empty()).then_some(("u", "undo")));
    hints.extend_from_slice(match state.pane {
        Pane::Source => &[
            ("e", "edit"),
            ("!", "next problem"),
            ("c", "check"),
            (":", "directive"),
            ("w", "write settings"),
        ],
        Pane::Variants => &[
            ("↑↓", "select"),
            ("e", "edit"),
            (":", "directive"),
            ("d", "device"),
            ("+-", "global"),
            ("][", "local"),
            ("L", "sweep local"),
            ("c", "check"),
        ],
        Pane::Buffers => &[
            ("v", "view"),
            ("b", "buffer"),
            ("n", "next difference"),
            ("g", "go to"),
            ("zZ", "zoom"),
            ("o", "groups"),
            ("s", "save"),
        ],
        Pane::Diff | Pane::Code => &[(",.", "variant"), ("m", "mark to compare"), ("↑↓←→", "scroll")],
        Pane::History => &[("↑↓", "select"), ("p", "pin as baseline"), (",.", "variant")],
        Pane::Timings | Pane::Output | Pane::Charts => {
            &[(",.", "variant"), ("↑↓", "scroll"), ("r", "run again"), ("R", "report")]
        }
    });
    if let Some(knob) = &knob {
        hints.insert(hints.len().min(3), ("k<>", knob));
    }
    hints.extend([("tab", "pane"), ("?", "help"), ("q", "quit")]);
    draw_hints(frame, area, state, &hints);
}

/// Drops hints to fit, but never the last two.
pub fn draw_hints(frame: &mut Frame, area: Rect, state: &State, hints: &[(&str, &str)]) {
    if let Some(notice) = &state.notice {
        let (mark, style) = state.severity_style(notice.severity);
        let hint = notice.hint.as_ref().map(|hint| format!(": {hint}")).unwrap_or_default();
        return frame.render_widget(
            Line::from(vec![
                span(format!(" {mark} "), style),
                span(format!("{}{hint}", notice.message), state.theme.text),
            ]),
            area,
        );
    }
    let line = |hints: &[(&str, &str)]| {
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
