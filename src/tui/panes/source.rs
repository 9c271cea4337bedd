//! The source, highlighted, with each message under the place that it is about.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::session::Input;
use crate::source::SourceFile;
use crate::tui::editor::Place;
use crate::tui::keys::{HelpLine, Hint, Key, Motion, Topic};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, highlighted, span, window};

const MESSAGES_PER_LINE: usize = 2;

pub struct SourcePane {
    /// `None` is the first file.
    file: Option<Arc<str>>,
    /// Both count from 1.
    line: usize,
    column: usize,
    /// Only sideways: up and down, the view follows the line.
    scroll: Scroll,
}

impl Default for SourcePane {
    fn default() -> Self {
        Self { file: None, line: 1, column: 1, scroll: Scroll::default() }
    }
}

impl SourcePane {
    fn file(&self, state: &State) -> Option<Arc<SourceFile>> {
        let files = state.files();
        files.iter().find(|file| Some(&file.name) == self.file.as_ref()).or(files.first()).cloned()
    }
}

impl Pane for SourcePane {
    fn title(&self) -> &'static str {
        "Source"
    }

    fn hints(&self) -> &'static [Hint<'static>] {
        &[("e", "edit"), ("!", "next problem"), ("c", "check"), (":", "directive"), ("w", "write settings")]
    }

    fn placement(&self) -> Placement {
        Placement::Left
    }

    fn help(&self) -> Vec<HelpLine> {
        vec![HelpLine { topic: Topic::Change, keys: vec![Key::Char('e')], what: "edit in $EDITOR" }]
    }

    fn press(&mut self, _: Key, _: Slot, state: &State) -> Result<Vec<Request>> {
        let path = match (self.file(state), state.settings.inputs.first()) {
            (Some(file), _) => file.path.clone(),
            // It could not be read, which the editor may be able to mend.
            (None, Some(Input::File(path))) => path.clone(),
            _ => return Err(Diagnostic::note("there is no file to edit")),
        };
        Ok(vec![Request::Do(Effect::Edit(Place { path, line: self.line, column: self.column }))])
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        if matches!(motion, Motion::Columns(_)) {
            self.scroll.apply(motion, 0, 0);
        } else if let Some(file) = self.file(state) {
            self.file = Some(file.name.clone());
            self.line = motion.apply(self.line - 1, file.text.lines().count(), slot.page()) + 1;
            self.column = 1;
        }
        Vec::new()
    }

    fn point_at(&mut self, at: &Location) {
        (self.file, self.line, self.column) = (Some(at.file.clone()), at.line, at.column());
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (file, inner, theme) = (self.file(state), slot.inner(), &state.theme);
        slot.draw_border(frame, state, self.title(), file.as_ref().map_or("", |file| &file.name), None);
        let Some(file) = file else { return };
        let len = file.text.lines().count();
        let (cursor, digits) = (self.line.min(len), len.to_string().len());
        let rows = window(cursor.saturating_sub(1), len + MESSAGES_PER_LINE, inner.height.into());
        let problems = state.problems();
        let (mut gutter, mut code) = (Vec::new(), Vec::new());
        for (line, number) in highlighted(state, &file.text, rows.clone()).into_iter().zip(rows.start + 1..) {
            let placed =
                problems.iter().filter_map(|(problem, _)| Some((*problem, problem.location.as_ref()?)));
            let here: Vec<_> = placed
                .filter(|(_, at)| at.file == file.name && at.line == number)
                .take(MESSAGES_PER_LINE)
                .collect();
            let (mark, mark_style) = match here.first() {
                Some((problem, _)) => theme.severity(problem.severity),
                None => (if number == cursor { "▸" } else { " " }, theme.accent),
            };
            let number_style = if number == cursor { theme.accent } else { theme.dim };
            gutter.push(Line::from(vec![
                span(mark, mark_style),
                span(format!("{number:>digits$}"), number_style),
            ]));
            code.push(line);
            for (problem, at) in here {
                gutter.push(Line::default());
                code.push(underline(state, problem, at));
            }
        }
        let margin = (digits as u16 + 2).min(inner.width);
        frame.render_widget(Paragraph::new(gutter), inner);
        frame.render_widget(
            self.scroll.paragraph(code),
            Rect { x: inner.x + margin, width: inner.width - margin, ..inner },
        );
    }
}

/// Carets under the place, and then the message.
fn underline(state: &State, problem: &Diagnostic, at: &Location) -> Line<'static> {
    let width = |text: &str| span(text, Style::new()).width();
    let indent = " ".repeat(width(&at.text[..at.span().start]).min(500));
    let carets = "^".repeat(width(at.spelling()).clamp(1, 40));
    let (_, style) = state.theme.severity(problem.severity);
    Line::from(span(format!("{indent}{carets} {}", problem.message), style))
}
