//! Chooses a file to open: one from a folder, or a built-in sample.

use std::path::{Path, PathBuf};

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, List, ListState, Paragraph};

use super::actions::{ACTIONS, Action};
use super::bars::footer;
use super::keys::{self, Key, MOTIONS};
use super::state::State;
use super::widgets::{highlighted, span};
use crate::diagnostic::Diagnostic;
use crate::files::library::{self, Item, Shelf};
use crate::{files, text};

const PREVIEWED_BYTES: u64 = 1 << 20;

enum Source {
    File(PathBuf),
    BuiltIn(Item),
}

struct Entry {
    source: Source,
    name: String,
    about: String,
}

pub struct Picker {
    /// `None` for the current one.
    named: Option<PathBuf>,
    entries: Vec<Entry>,
    selected: usize,
    /// The text of the selected entry.
    preview: String,
    /// Why the last key did nothing.
    error: Option<Diagnostic>,
}

pub enum Picked {
    File(PathBuf),
    Nothing,
}

/// A folder that was named is searched through; the current one only at its top.
fn files_in(named: Option<&Path>) -> Vec<PathBuf> {
    if let Some(folder) = named {
        return files::kernel_files(folder);
    }
    let entries = Path::new(".").read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| PathBuf::from(entry.file_name()));
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "cl")).collect()
}

impl Picker {
    pub fn new(named: Option<&Path>) -> Self {
        let folder = named.unwrap_or(Path::new("."));
        let mut items = library::items();
        items.retain(|item| matches!(item.shelf, Shelf::Sample | Shelf::Exercise));
        let original = |path: &Path| items.iter().position(|item| path.ends_with(&item.file_name));
        // Copies of the course keep its order.
        let mut paths = files_in(named);
        paths.sort_by_cached_key(|path| (original(path), path.clone()));

        let mut entries = Vec::new();
        for path in paths {
            let about = original(&path).map(|at| items[at].about.clone()).unwrap_or_default();
            entries.push(Entry { name: path.display().to_string(), about, source: Source::File(path) });
        }
        for item in items.into_iter().filter(|item| !folder.join(&item.file_name).exists()) {
            let kind = if item.shelf == Shelf::Exercise { "Exercise: " } else { "" };
            entries.push(Entry {
                name: item.name.clone(),
                about: format!("{kind}{}", item.about),
                source: Source::BuiltIn(item),
            });
        }
        let mut picker = Self {
            named: named.map(Path::to_owned),
            entries,
            selected: 0,
            preview: String::new(),
            error: None,
        };
        picker.select(0);
        picker
    }

    /// Lists the files anew, as this one may have been copied out or edited, and selects it.
    pub fn return_from(&mut self, path: &Path) {
        *self = Self::new(self.named.as_deref());
        let path = path.strip_prefix(".").unwrap_or(path);
        let is_it = |entry: &Entry| matches!(&entry.source, Source::File(own) if own.strip_prefix(".").unwrap_or(own) == path);
        self.select(self.entries.iter().position(is_it).unwrap_or(0));
    }

    fn source(&self) -> Option<&Source> {
        self.entries.get(self.selected).map(|entry| &entry.source)
    }

    fn select(&mut self, index: usize) {
        self.selected = index;
        self.preview = match self.source() {
            Some(Source::File(path)) => {
                text::decode(&files::read_file(path, PREVIEWED_BYTES).unwrap_or_default())
            }
            Some(Source::BuiltIn(item)) => item.text.to_owned(),
            None => String::new(),
        };
    }

    pub fn press(&mut self, key: Key) -> Option<Picked> {
        self.error = None;
        if let Some(motion) = keys::action(MOTIONS, key) {
            self.select(motion.apply(self.selected, self.entries.len(), 10));
        }
        if matches!(keys::action(ACTIONS, key), Some(Action::Leave | Action::Quit | Action::Dismiss)) {
            return Some(Picked::Nothing);
        }
        match (key, self.source()?) {
            (Key::Enter, Source::File(path)) => Some(Picked::File(path.clone())),
            // It is copied out first, so that it can be edited.
            (Key::Enter, Source::BuiltIn(item)) => {
                match item.copy_to(self.named.as_deref().unwrap_or(Path::new("."))) {
                    Ok(path) => Some(Picked::File(path)),
                    Err(error) => {
                        self.error = Some(error);
                        None
                    }
                }
            }
            _ => None,
        }
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let theme = &state.theme;
        let [body, last] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        let [list, preview] = Layout::horizontal([Constraint::Length(86), Constraint::Fill(1)]).areas(body);
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(theme.border);
        let row = |entry: &Entry| {
            Line::from(vec![
                span(format!("{:<20} ", entry.name), Style::new()),
                span(&entry.about, theme.dim),
            ])
        };
        let rows = List::new(self.entries.iter().map(row))
            .block(block.clone().title(span(" clplay: open a kernel ", theme.accent)))
            .highlight_style(theme.selection)
            .highlight_symbol("▸ ");
        frame.render_stateful_widget(
            rows,
            list,
            &mut ListState::default().with_selected(Some(self.selected)),
        );
        if preview.width > 30 {
            let lines = highlighted(state, &self.preview, 0..usize::from(preview.height));
            frame.render_widget(Paragraph::new(lines).block(block), preview);
        }
        let enter = match self.source() {
            Some(Source::BuiltIn(item)) => format!("copy {} here and open it", item.file_name),
            _ => "open".to_owned(),
        };
        footer::draw(
            frame,
            last,
            state,
            self.error.as_ref(),
            &[("↑↓", "choose"), ("enter", &enter), ("q", "quit")],
        );
    }
}
