//! A line to type into, at the bottom of the screen.

use crossterm::event::{Event, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::frame::boxed;
use crate::diagnostic::Diagnostic;
use crate::tui::clip::draw_scrolled;
use crate::tui::layout::PaneId;
use crate::tui::state::State;
use crate::tui::widgets::{span, wrapped};

/// What the answer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Directive,
    ReportFile,
    OfPane(PaneId),
}

pub struct Prompt {
    pub question: Question,
    title: &'static str,
    input: Input,
    /// Why the text was refused, until it is changed.
    pub error: Option<Diagnostic>,
}

impl Prompt {
    pub fn new(question: Question, title: &'static str, text: String) -> Self {
        Self { question, title, input: text.into(), error: None }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn set_text(&mut self, text: String) {
        (self.input, self.error) = (text.into(), None);
    }

    pub fn edit(&mut self, key: KeyEvent) {
        self.input.handle_event(&Event::Key(key));
        self.error = None;
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let screen = frame.area();
        let scroll = self.input.visual_scroll(usize::from(screen.width).saturating_sub(6));
        let mut lines = vec![Line::from(span(format!(" {}", self.text()), Style::new()))];
        if let Some(mut error) = self.error.clone() {
            if let Some(at) = error.location.take() {
                lines.push(Line::from(span(format!("{:1$}^", "", at.column().min(1000)), state.theme.bad)));
            }
            lines.extend(wrapped(state, &error, &error.message, screen.width - 2));
        }
        let height = (lines.len() as u16 + 2).min(screen.height);
        let inner = boxed(frame, Rect { y: screen.bottom() - height, height, ..screen }, state, self.title);
        let across = if self.error.is_some() { 0 } else { scroll as u16 };
        draw_scrolled(frame, inner, lines, across);
        frame.set_cursor_position((inner.x + 1 + (self.input.visual_cursor() - scroll) as u16, inner.y));
    }
}
