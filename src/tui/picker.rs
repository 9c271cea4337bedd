//! Chooses a file to open: one from a folder, or a built-in sample.

use std::path::{Path, PathBuf};

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Style;
use ratatui::text::Line;

use super::actions::{ACTIONS, Action};
use super::bars::footer;
use super::clip::draw_text;
use super::keys::{self, Key, MOTIONS};
use super::pane::Slot;
use super::state::State;
use super::widgets::{highlighted, span, window};
use crate::diagnostic::Diagnostic;
use crate::files::library::{self, Item, Shelf};
use crate::{files, text};

const LIST_WIDTH: u16 = 86;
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

    fn draw_list(&self, frame: &mut Frame, slot: Slot, state: &State) {
        let (theme, inner) = (&state.theme, slot.inner());
        let rows = window(self.selected, self.entries.len(), inner.height.into());
        slot.draw_border(frame, state, "clplay: open a kernel", "", None);
        slot.draw_arrows(frame, state, inner, rows.clone(), self.entries.len());
        let row = |at: usize| {
            let Entry { name, about, .. } = &self.entries[at];
            let (pointer, style) =
                if at == self.selected { ("▸", theme.selection) } else { (" ", Style::new()) };
            Line::from(vec![span(format!("{pointer} {name:<18} "), Style::new()), span(about, theme.dim)])
                .style(style)
        };
        draw_text(frame, inner, Vec::from_iter(rows.map(row)));
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let [body, last] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        let [list, preview] = if body.width >= 2 * LIST_WIDTH - 20 {
            Layout::horizontal([Constraint::Length(LIST_WIDTH), Constraint::Fill(1)]).areas(body)
        } else {
            let below = if body.height >= 30 { body.height * 2 / 5 } else { 0 };
            Layout::vertical([Constraint::Fill(1), Constraint::Length(below)]).areas(body)
        };
        self.draw_list(frame, Slot { area: list, has_focus: true, is_covered: false }, state);
        if let Some(entry) = self.entries.get(self.selected) {
            let slot = Slot { area: preview, has_focus: false, is_covered: false };
            let (rows, len) = (0..usize::from(slot.inner().height), self.preview.lines().count());
            slot.draw_border(frame, state, &entry.name, "", None);
            slot.draw_arrows(frame, state, slot.inner(), rows.clone(), len);
            draw_text(frame, slot.inner(), highlighted(state, &self.preview, rows));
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
