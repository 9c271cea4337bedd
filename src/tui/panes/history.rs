//! The selected variant's time over the runs so far. Any of them can be pinned as the baseline.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::{fit, frame_pane, placeholder, span, sparkline, window};
use crate::engine::Save;
use crate::output::phrases;
use crate::text::human;
use crate::tui::action::Pane;
use crate::tui::state::State;

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let (saves, theme) = (&state.latest.history, &state.theme);
    let name = state.variant().map_or("", |variant| &variant.name);
    let inner = frame_pane(frame, area, state, Pane::History, name, None);
    if saves.is_empty() {
        return placeholder(frame, inner, state, "Each finished run is listed here.");
    }
    let median = |save: &Save| save.medians.iter().find(|(own, _)| own == name).map(|(_, median)| *median);
    let slowest = saves.iter().filter_map(median).fold(1.0, f64::max);
    let recent = &saves[saves.len().saturating_sub(usize::from(inner.width).saturating_sub(18))..];
    let bars = Style::new().fg(theme.series(0));
    let mut lines = vec![
        Line::from(vec![
            span(" oldest ", theme.dim),
            span(sparkline(recent.iter().map(|save| median(save).unwrap_or(0.0))), bars),
            span(" newest", theme.dim),
        ]),
        Line::default(),
    ];
    for back in window(state.save_cursor, saves.len(), usize::from(inner.height).saturating_sub(2)) {
        let save = &saves[saves.len() - 1 - back];
        let is_selected = back == state.save_cursor;
        let line = Line::from(vec![
            span(if is_selected { "▸" } else { " " }, theme.accent),
            if save.has_failed { span("✗ ", theme.bad) } else { span("✓ ", theme.good) },
            span(
                format!(
                    "{} {:>8} ",
                    fit(&save.label, 24),
                    median(save).map(human::duration).unwrap_or_default()
                ),
                Style::new(),
            ),
            span(fit(&median(save).map(|ns| phrases::bar(ns / slowest, 20)).unwrap_or_default(), 21), bars),
            span(if state.latest.pinned == Some(save.run) { "pinned" } else { "" }, theme.warning),
        ]);
        lines.push(line.style(if is_selected { theme.selection } else { Style::new() }));
    }
    frame.render_widget(Paragraph::new(lines), inner);
}
