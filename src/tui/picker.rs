//! Chooses a file to open: one from a folder, or a built-in sample.

use std::path::{Path, PathBuf};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, List, ListState, Paragraph};

use super::action::Action;
use super::control::moved;
use super::panes::source;
use super::state::State;
use crate::diagnostic::Result;
use crate::files;
use crate::files::library::{self, Item, Shelf};
use crate::text;
use crate::text::human;

enum Entry {
    File(PathBuf),
    BuiltIn(Item),
}

pub struct Picker {
    folder: PathBuf,
    entries: Vec<Entry>,
    selected: usize,
}

pub enum Picked {
    File(PathBuf),
    Nothing,
}

impl Picker {
    /// A folder that was named is searched through; the current one only at its top.
    pub fn new(named: Option<&Path>) -> Self {
        let folder = named.unwrap_or(Path::new("."));
        let mut files = match named {
            Some(folder) => files::kernel_files(folder),
            None => folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| PathBuf::from(entry.file_name()))
                .filter(|path| path.extension().is_some_and(|extension| extension == "cl"))
                .collect(),
        };
        let items: Vec<Item> = library::items()
            .into_iter()
            .filter(|item| matches!(item.shelf, Shelf::Sample | Shelf::Exercise))
            .collect();
        // Copies of the course keep its order.
        files.sort_by_cached_key(|path| {
            (items.iter().position(|item| path.ends_with(&item.file_name)), path.clone())
        });
        let built_in =
            items.into_iter().filter(|item| !folder.join(&item.file_name).exists()).map(Entry::BuiltIn);
        Self {
            entries: files.into_iter().map(Entry::File).chain(built_in).collect(),
            folder: folder.to_owned(),
            selected: 0,
        }
    }

    /// A built-in file is copied out first, so that it can be edited.
    pub fn press(&mut self, key: KeyEvent) -> Result<Option<Picked>> {
        Ok(match (key.code, Action::of(key), self.entries.get(self.selected)) {
            (KeyCode::Enter, _, Some(Entry::File(path))) => Some(Picked::File(path.clone())),
            (KeyCode::Enter, _, Some(Entry::BuiltIn(item))) => {
                Some(Picked::File(item.copy_to(&self.folder)?))
            }
            (_, Some(Action::Quit | Action::Dismiss), _) => Some(Picked::Nothing),
            (_, Some(Action::Move(motion)), _) => {
                self.selected = moved(self.selected, motion, self.entries.len(), 10);
                None
            }
            _ => None,
        })
    }

    pub fn draw(&self, frame: &mut Frame, state: &State) {
        let theme = &state.theme;
        let [body, footer] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        let [list, preview] = Layout::horizontal([Constraint::Length(86), Constraint::Fill(1)]).areas(body);
        let block = |title: &'static str| {
            Block::bordered()
                .border_type(BorderType::Rounded)
                .border_style(theme.border)
                .title(Span::styled(title, theme.accent))
        };
        let items = library::items();
        let row = |entry: &Entry| {
            let (name, about) = match entry {
                Entry::File(path) => (
                    path.display().to_string(),
                    items
                        .iter()
                        .find(|item| path.ends_with(&item.file_name))
                        .map_or("", |item| &item.about)
                        .to_owned(),
                ),
                Entry::BuiltIn(item) => (
                    item.name.clone(),
                    format!(
                        "{}{}",
                        if item.shelf == Shelf::Exercise { "Exercise: " } else { "" },
                        item.about
                    ),
                ),
            };
            Line::from(vec![
                Span::raw(format!("{:<20} ", human::printable(&name))),
                Span::styled(about, theme.dim),
            ])
        };
        let rows = List::new(self.entries.iter().map(row))
            .block(block(" clplay: open a kernel "))
            .highlight_style(theme.selection)
            .highlight_symbol("▸ ");
        frame.render_stateful_widget(
            rows,
            list,
            &mut ListState::default().with_selected(Some(self.selected)),
        );
        let (code, enter) = match self.entries.get(self.selected) {
            Some(Entry::File(path)) => (
                files::read_file(path, 1 << 20).map(|bytes| text::decode(&bytes)).unwrap_or_default(),
                "open".to_owned(),
            ),
            Some(Entry::BuiltIn(item)) => {
                (item.text.to_owned(), format!("copy {} here and open it", item.file_name))
            }
            None => Default::default(),
        };
        if preview.width > 30 {
            frame.render_widget(
                Paragraph::new(source::highlighted(state, &code, 0..usize::from(preview.height)))
                    .block(block("")),
                preview,
            );
        }
        super::panes::footer::draw_hints(
            frame,
            footer,
            state,
            &[("↑↓", "choose"), ("enter", &enter), ("q", "quit")],
        );
    }
}
