//! `clplay new`: lists what is built in, or copies it out.

use std::path::Path;

use super::console;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::config;
use crate::files::library::{self, Item, Shelf};
use crate::output::table;
use crate::text::human;

const SHELVES: [(&str, Shelf); 4] = [
    ("samples", Shelf::Sample),
    ("exercises", Shelf::Exercise),
    ("solutions", Shelf::Solution),
    ("themes", Shelf::Theme),
];

pub fn list() -> u8 {
    let items = library::items();
    for (title, shelf) in SHELVES.into_iter().filter(|(_, shelf)| *shelf != Shelf::Solution) {
        let rows: Vec<Vec<String>> = items
            .iter()
            .filter(|item| item.shelf == shelf)
            .map(|item| vec![format!("  {}", item.name), item.about.clone()])
            .collect();
        console::print(&format!("{title}:\n{}\n\n", table::align(&rows, &[]).join("\n")));
    }
    console::print(
        "`clplay new NAME [DIR]` copies one out, and `clplay new samples DIR` all of a kind.\nAn exercise's answer is NAME_solution.\n",
    );
    0
}

/// Copies what it can, and fails if any file was already there.
pub fn copy(name: &str, folder: &Path) -> Result<u8> {
    let all = library::items();
    let items: Vec<Item> = match SHELVES.into_iter().find(|(title, _)| *title == name) {
        Some((_, shelf)) => all.iter().filter(|item| item.shelf == shelf).cloned().collect(),
        None => {
            let unknown = || {
                Diagnostic::input(format!("there is no sample `{name}`"))
                    .suggest(name, all.iter().map(|item| item.name.as_str()))
            };
            vec![library::find(name).ok_or_else(unknown)?]
        }
    };
    let mut exit_code = 0;
    for item in &items {
        match item.copy_to(folder) {
            Ok(path) => {
                let next = match (item.shelf, config::folder(), items.len()) {
                    (Shelf::Theme, Some(config), 1) => {
                        format!("; put your own version in {}", config.join("themes").display())
                    }
                    (_, _, 1) => format!("; open it with: clplay {}", quoted(&path.to_string_lossy())),
                    _ => String::new(),
                };
                console::print(&human::printable(&format!("wrote {}{next}\n", path.display())));
            }
            Err(error) => {
                console::show(&error);
                exit_code = error.blame.exit_code();
            }
        }
    }
    Ok(exit_code)
}

/// For the user's shell. Windows' `cmd` knows only double quotes, and no escapes within them.
fn quoted(path: &str) -> String {
    let quoted = shlex::try_quote(path).unwrap_or_default();
    if cfg!(windows) && quoted != path { format!("\"{path}\"") } else { quoted.into_owned() }
}
