//! The source, highlighted, with each message under the place that it is about.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::{frame_pane, placeholder, span, window};
use crate::source::ends_in_comment;
use crate::tui::action::Pane;
use crate::tui::state::State;

/// These lines of `text`, counted from 0.
pub fn highlighted(state: &State, text: &str, rows: Range<usize>) -> Vec<Line<'static>> {
    let mut in_comment = false;
    let mut lines = Vec::new();
    for (at, text) in text.lines().enumerate().take(rows.end) {
        if at >= rows.start {
            let (mut line, mut done) = (Line::default(), 0);
            for (range, class) in state.highlighter.classes(text, in_comment).iter() {
                line.extend([
                    span(&text[done..range.start], Style::new()),
                    span(&text[range.clone()], state.theme.syntax(class)),
                ]);
                done = range.end;
            }
            line.push_span(span(&text[done..text.floor_char_boundary(done + 500)], Style::new()));
            lines.push(line);
        }
        in_comment = ends_in_comment(text, in_comment);
    }
    lines
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let file = state.source_file();
    let inner = frame_pane(frame, area, state, Pane::Source, file.map_or("", |file| &file.name), None);
    let Some(file) = file else { return placeholder(frame, inner, state, "") };
    let (theme, len) = (&state.theme, file.text.lines().count());
    let cursor = state.source_cursor.1.min(len);
    let rows = window(cursor.saturating_sub(1), len + 2, inner.height.into());
    let digits = len.to_string().len();
    let problems = state.problems();
    let (mut gutter, mut code) = (Vec::new(), Vec::new());
    for (line, number) in highlighted(state, &file.text, rows.clone()).into_iter().zip(rows.start + 1..) {
        let here: Vec<_> = problems
            .iter()
            .filter_map(|(problem, _)| {
                Some((
                    problem,
                    problem.location.as_ref().filter(|at| at.file == file.name && at.line == number)?,
                ))
            })
            .take(2)
            .collect();
        let (mark, style) = here
            .first()
            .map_or((if number == cursor { "▸" } else { " " }, theme.accent), |(problem, _)| {
                state.severity_style(problem.severity)
            });
        gutter.push(Line::from(vec![
            span(mark, style),
            span(format!("{number:>digits$}"), if number == cursor { theme.accent } else { theme.dim }),
        ]));
        code.push(line);
        for (problem, at) in here {
            let width = |text: &str| span(text, Style::new()).width();
            let (indent, carets) = (width(&at.text[..at.span().start]), width(at.spelling()).clamp(1, 40));
            gutter.push(Line::default());
            code.push(Line::from(span(
                format!("{}{} {}", " ".repeat(indent.min(500)), "^".repeat(carets), problem.message),
                state.severity_style(problem.severity).1,
            )));
        }
    }
    let margin = (digits as u16 + 2).min(inner.width);
    frame.render_widget(Paragraph::new(gutter), inner);
    let across = state.scroll.get(&Pane::Source).map_or(0, |(_, across)| *across as u16);
    frame.render_widget(
        Paragraph::new(code).scroll((0, across)),
        Rect { x: inner.x + margin, width: inner.width - margin, ..inner },
    );
}
