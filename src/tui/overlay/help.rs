//! Every key, in two columns.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::frame::{boxed, centred};
use crate::text::human;
use crate::tui::keys::{self, HelpLine, Key, MOTIONS};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, span};

pub struct Help {
    lines: Vec<HelpLine>,
    scroll: Scroll,
}

impl Help {
    pub fn new(mut lines: Vec<HelpLine>) -> Self {
        lines.sort_by_key(|line| line.topic);
        Self { lines, scroll: Scroll::default() }
    }

    fn columns(&self, state: &State) -> [Vec<Line<'static>>; 2] {
        let topics: Vec<&[HelpLine]> = self.lines.chunk_by(|a, b| a.topic == b.topic).collect();
        let (first, second) = topics.split_at(topics.len() / 2);
        [first, second].map(|topics| {
            let mut column = Vec::new();
            for lines in topics {
                if !column.is_empty() {
                    column.push(Line::default());
                }
                column
                    .push(Line::from(span(format!(" {}", lines[0].topic.title()), state.theme.text.bold())));
                for HelpLine { keys, what, .. } in *lines {
                    let keys = span(format!(" {:>9}  ", human::join(keys, " ")), state.theme.accent);
                    column.push(Line::from(vec![keys, span(what, Style::new())]));
                }
            }
            column
        })
    }

    /// Returns whether it stays open, which it does only to scroll.
    pub fn press(&mut self, key: Option<Key>, state: &State, screen: Rect) -> bool {
        let [first, second] = self.columns(state);
        let (len, height) = (first.len().max(second.len()), screen.height.saturating_sub(2));
        match key.and_then(|key| keys::action(MOTIONS, key)) {
            Some(motion) if len > height.into() => {
                self.scroll.apply(motion, len, height);
                true
            }
            _ => false,
        }
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let columns = self.columns(state);
        let len = columns[0].len().max(columns[1].len());
        let area = centred(frame.area(), len);
        let title = if len + 2 > area.height.into() { "Keys: ↑↓ scrolls" } else { "Keys" };
        let inner = boxed(frame, area, state, title);
        let first = self.scroll.rows(len, inner.height).start;
        for (lines, &area) in
            columns.into_iter().zip(Layout::horizontal([Constraint::Fill(1); 2]).split(inner).iter())
        {
            self.scroll.draw(frame, area, lines.into_iter().skip(first).take(area.height.into()).collect());
        }
    }
}
