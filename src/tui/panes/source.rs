//! The source, highlighted, with the heat of its lines, and each message under the place that it is about.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use super::profile;
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::output::profile::words;
use crate::results::profile::Profile;
use crate::session::Input;
use crate::source::SourceFile;
use crate::tui::editor::Place;
use crate::tui::heat;
use crate::tui::keys::{HelpLine, Hint, Key, Motion, Topic};
use crate::tui::message::Effect;
use crate::tui::pane::{Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::subject::{Goal, Moment, Subject};
use crate::tui::widgets::{Scroll, cells, highlighted, paragraph, span, window};

const MESSAGES_PER_LINE: usize = 2;

pub struct SourcePane {
    /// `None` is the first file.
    file: Option<Arc<str>>,
    /// Both count from 1.
    line: usize,
    column: usize,
    /// Only sideways: up and down, the view follows the line.
    scroll: Scroll,
    /// The first row in view, which a click holds in place until the cursor next moves.
    top: Option<usize>,
    /// The line of the profile that the other panes last had from this one, or gave to it.
    picked: Option<Location>,
}

/// What stands under a line.
struct Messages {
    /// That of the first.
    severity: Severity,
    count: usize,
    rows: Vec<Line<'static>>,
}

/// A file as it is laid out in a pane.
struct Page {
    lines: usize,
    /// By the number of their line.
    messages: BTreeMap<usize, Messages>,
}

impl Page {
    fn of(file: &SourceFile, slot: Slot, state: &State) -> Self {
        let mut page = Self { lines: file.text.lines().count(), messages: BTreeMap::new() };
        let width = usize::from(slot.inner().width).saturating_sub(page.margin());
        let mut add = |at: &Location, severity, rows: &dyn Fn() -> Vec<Line<'static>>| {
            if at.file == file.name {
                let own =
                    page.messages.entry(at.line).or_insert(Messages { severity, count: 0, rows: Vec::new() });
                own.count += 1;
                if own.count <= MESSAGES_PER_LINE {
                    own.rows.extend(rows());
                }
            }
        };
        for (problem, _) in state.problems() {
            let Some(at) = &problem.location else { continue };
            add(at, problem.severity, &|| vec![underline(state, problem, at)]);
        }
        for advice in state.profile().iter().flat_map(|profile| &profile.advice) {
            let indent = cells(&advice.at.text[..advice.at.text.len() - advice.at.text.trim_start().len()]);
            let lead = format!("{}└ ", " ".repeat(indent.min(width / 3)));
            add(&advice.at, Severity::Warning, &|| {
                paragraph(&advice.message, &lead, state.theme.warning, width)
            });
        }
        page
    }

    fn digits(&self) -> usize {
        self.lines.to_string().len()
    }

    /// The room for the heat is always kept, so that the code does not move when a profile arrives.
    fn margin(&self) -> usize {
        self.digits() + 2 + heat::WIDTH
    }

    /// For each row, the number of its line, and its text if it is part of a message.
    fn rows(&self) -> impl Iterator<Item = (usize, Option<&Line<'static>>)> {
        (1..=self.lines).flat_map(|number| {
            let messages = self.messages.get(&number).into_iter().flat_map(|own| &own.rows);
            [None].into_iter().chain(messages.map(Some)).map(move |message| (number, message))
        })
    }
}

impl Default for SourcePane {
    fn default() -> Self {
        Self { file: None, line: 1, column: 1, scroll: Scroll::default(), top: None, picked: None }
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

    fn hints(&self) -> &'static [Hint<'static>] {
        &[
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
                Request::Open(Subject::Moment(Box::new(Moment { from: self.title(), actor: None, goal })))
            }
            (_, file) => {
                let path = match (file, state.settings.inputs.first()) {
                    (Some(file), _) => file.path.clone(),
                    // It could not be read, which the editor may be able to mend.
                    (None, Some(Input::File(path))) => path.clone(),
                    _ => return Err(Diagnostic::note("there is no file to edit")),
                };
                Request::Do(Effect::Edit(Place { path, line: self.line, column: self.column }))
            }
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
        let page = Page::of(&file, slot, state);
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
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (file, inner, theme) = (self.file(state), slot.inner(), &state.theme);
        slot.draw_border(frame, state, self.title(), file.as_ref().map_or("", |file| &file.name), None);
        let Some(file) = file else { return };
        if let Some(profile) = state.profile() {
            let legend = format!(" bars: cost in a model of an {} GPU ", words::vendor(profile.model));
            slot.draw_foot(frame, span(legend, theme.dim));
        }
        let page = Page::of(&file, slot, state);
        let (cursor, digits, in_view) =
            (self.line.min(page.lines), page.digits(), self.rows_in_view(&page, slot));
        let rows: Vec<_> = page.rows().skip(in_view.start).take(in_view.len()).collect();
        let first = rows.iter().find(|(_, message)| message.is_none()).map_or(0, |(number, _)| number - 1);
        let mut lines = highlighted(state, &file.text, first..first + rows.len()).into_iter();
        let (mut gutter, mut code) = (Vec::new(), Vec::new());
        for (number, message) in rows {
            if let Some(message) = message {
                gutter.push(Line::default());
                code.push(message.clone());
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
            gutter.push(margin);
            code.extend(lines.next());
        }
        let margin = (page.margin() as u16).min(inner.width);
        frame.render_widget(Paragraph::new(gutter), inner);
        frame.render_widget(
            self.scroll.paragraph(code),
            Rect { x: inner.x + margin, width: inner.width - margin, ..inner },
        );
    }
}

/// Carets under the place, and then the message.
fn underline(state: &State, problem: &Diagnostic, at: &Location) -> Line<'static> {
    let indent = " ".repeat(cells(&at.text[..at.span().start]).min(500));
    let carets = "^".repeat(cells(at.spelling()).clamp(1, 40));
    let (_, style) = state.theme.severity(problem.severity);
    Line::from(span(format!("{indent}{carets} {}", problem.message), style))
}
