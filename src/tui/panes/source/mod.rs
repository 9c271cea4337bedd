//! The source, highlighted, with the heat of its lines, and each message under the place that it is about.

mod page;

use std::ops::Range;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use self::page::Page;
use super::profile;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::output::profile::words;
use crate::results::profile::Profile;
use crate::session::Input;
use crate::source::SourceFile;
use crate::tui::clip::draw_text;
use crate::tui::editor::Place;
use crate::tui::heat;
use crate::tui::keys::{HelpLine, Hint, Key, Motion, Topic};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::subject::{Goal, Moment, Subject};
use crate::tui::widgets::{Scroll, highlighted, span, window};

pub struct SourcePane {
    /// `None` is the first file.
    file: Option<Arc<str>>,
    /// Both count from 1.
    line: usize,
    column: usize,
    /// Whether the cursor has left the top of the file, where it starts.
    has_moved: bool,
    /// Only sideways: up and down, the view follows the line.
    scroll: Scroll,
    /// The first row in view, which a click holds in place until the cursor next moves.
    top: Option<usize>,
    /// The line of the profile that the other panes last had from this one, or gave to it.
    picked: Option<Location>,
}

impl Default for SourcePane {
    fn default() -> Self {
        Self {
            file: None,
            line: 1,
            column: 1,
            has_moved: false,
            scroll: Scroll::default(),
            top: None,
            picked: None,
        }
    }
}

impl SourcePane {
    fn file(&self, state: &State) -> Option<Arc<SourceFile>> {
        let files = state.files();
        files.iter().find(|file| Some(&file.name) == self.file.as_ref()).or(files.first()).cloned()
    }

    fn rows_in_view(&self, page: &Page, slot: Slot) -> Range<usize> {
        let (len, height) = (page.rows().count(), slot.inner().height.into());
        let cursor = page.rows().position(|(number, _)| number == self.line.min(page.lines)).unwrap_or(0);
        let held = self.top.map(|top| top..len.min(top + height)).filter(|rows| rows.contains(&cursor));
        held.unwrap_or_else(|| window(cursor, len, height))
    }

    fn move_to(&mut self, file: &SourceFile, line: usize) {
        (self.file, self.line, self.column, self.top) = (Some(file.name.clone()), line, 1, None);
        self.has_moved = true;
    }

    /// Where the editor opens: at the cursor, or in the kernel while nothing has moved that.
    fn place(&self, state: &State) -> Result<Place> {
        if let Some(at) =
            state.variant().filter(|_| !self.has_moved).and_then(|variant| variant.kernel_start())
            && let Some(file) = state.files().iter().find(|file| file.name == at.file && file.is_on_disk())
        {
            return Ok(Place { path: file.path.clone(), line: at.line, column: at.column() });
        }
        let path = match (self.file(state), state.settings.inputs.first()) {
            (Some(file), _) => file.path.clone(),
            // It could not be read, which the editor may be able to mend.
            (None, Some(Input::File(path))) => path.clone(),
            _ => return Err(Diagnostic::note("there is no file to edit")),
        };
        Ok(Place { path, line: self.line, column: self.column })
    }

    /// That of the cursor, if the profile has figures for it.
    fn profiled_line(&self, state: &State) -> Option<Location> {
        Some(state.profile()?.line(&self.file(state)?.name, self.line)?.at.clone())
    }
}

impl Pane for SourcePane {
    fn title(&self) -> &'static str {
        "Source"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        vec![
            ("e", "edit"),
            ("enter", "picture"),
            ("D", "debug"),
            ("!", "next problem"),
            ("c", "check"),
            (":", "directive"),
            ("w", "write settings"),
        ]
    }

    fn placement(&self) -> Placement {
        Placement::Left
    }

    fn help(&self) -> Vec<HelpLine> {
        vec![HelpLine { topic: Topic::Change, keys: vec![Key::Char('e')], what: "edit in $EDITOR" }]
    }

    fn focused_help(&self) -> Vec<HelpLine> {
        let line = |key, what| HelpLine { topic: Topic::Focused(self.title()), keys: vec![key], what };
        vec![line(Key::Enter, "the line's profile"), line(Key::Char('D'), "debug from this line")]
    }

    fn press(&mut self, key: Key, _: Slot, state: &State) -> Result<Vec<Request>> {
        Ok(vec![match (key, self.file(state)) {
            (Key::Enter, _) => Request::Show(profile::TITLE),
            (Key::Char('D'), file) => {
                let file = file.ok_or_else(|| Diagnostic::note("there is no file to debug"))?;
                let goal = Goal::Line(file.name.clone(), self.line);
                Request::Open(Subject::Moment(Box::new(Moment { actor: None, goal })))
            }
            _ => Request::Do(Effect::Edit(self.place(state)?)),
        }])
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        if matches!(motion, Motion::Columns(_)) {
            self.scroll.apply(motion, 0, 0);
        } else if let Some(file) = self.file(state) {
            let line = motion.apply(self.line - 1, file.text.lines().count(), slot.page()) + 1;
            self.move_to(&file, line);
        }
        Vec::new()
    }

    fn click(&mut self, position: Position, slot: Slot, state: &State) -> Vec<Request> {
        let Some(file) = self.file(state) else { return Vec::new() };
        let page = Page::of(&file, slot, self.scroll.across.into(), state);
        let top = self.rows_in_view(&page, slot).start;
        let Some((line, _)) = page.rows().nth(top + usize::from(position.y - slot.inner().y)) else {
            return Vec::new();
        };
        self.move_to(&file, line);
        (self.top, self.picked) = (Some(top), self.profiled_line(state));
        let Some(at) = self.picked.clone() else { return Vec::new() };
        vec![Request::PickLine(at), Request::Reveal(profile::TITLE)]
    }

    /// The profile follows the cursor, however that has got to its line, and even if the profile comes later.
    fn refresh(&mut self, slot: Slot, state: &State) -> Vec<Request> {
        match self.profiled_line(state) {
            Some(at) if slot.has_focus && self.picked.as_ref() != Some(&at) => {
                self.picked = Some(at.clone());
                vec![Request::PickLine(at)]
            }
            _ => Vec::new(),
        }
    }

    fn pick_line(&mut self, at: &Location) {
        self.point_at(at);
        self.picked = Some(at.clone());
    }

    fn point_at(&mut self, at: &Location) {
        (self.file, self.line, self.column, self.top) = (Some(at.file.clone()), at.line, at.column(), None);
        self.has_moved = true;
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (file, inner, theme) = (self.file(state), slot.inner(), &state.theme);
        slot.draw_border(frame, state, self.title(), file.as_ref().map_or("", |file| &file.name), None);
        let Some(file) = file else { return };
        if let Some(profile) = state.profile() {
            let legend = format!(" bars: cost in a model of an {} GPU ", words::vendor(profile.model));
            slot.draw_foot(frame, span(legend, theme.dim));
        }
        let page = Page::of(&file, slot, self.scroll.across.into(), state);
        let (cursor, digits, in_view) =
            (self.line.min(page.lines), page.digits(), self.rows_in_view(&page, slot));
        let rows: Vec<_> = page.rows().skip(in_view.start).take(in_view.len()).collect();
        let first = rows.iter().find(|(_, message)| message.is_none()).map_or(0, |(number, _)| number - 1);
        let mut lines = highlighted(state, &file.text, first..first + rows.len()).into_iter();
        slot.draw_arrows(frame, state, inner, in_view, page.rows().count());
        let margin_width = (page.margin() as u16).min(inner.width);
        for ((number, message), row) in rows.into_iter().zip(inner.rows()) {
            let code = Rect { x: row.x + margin_width, width: row.width - margin_width, ..row };
            if let Some(message) = message {
                draw_text(frame, code, message.clone());
                continue;
            }
            let (mark, mark_style) = match page.messages.get(&number) {
                Some(messages) => theme.severity(messages.severity),
                None => (if number == cursor { "▸" } else { " " }, theme.accent),
            };
            let number_style = if number == cursor { theme.accent } else { theme.dim };
            let mut margin =
                Line::from(vec![span(mark, mark_style), span(format!("{number:>digits$} "), number_style)]);
            let bar = |profile: &Profile| Some(heat::bar(state, profile, profile.line(&file.name, number)?));
            margin.extend(state.profile().and_then(bar));
            draw_text(frame, row, margin);
            self.scroll.draw(frame, code, Vec::from_iter(lines.next()));
        }
    }
}
