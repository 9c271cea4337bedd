//! The samples, exercises and themes that are built into the binary.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Existing};

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/samples");
pub static EXERCISES: Dir = include_dir!("$CARGO_MANIFEST_DIR/exercises");
static THEMES: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    Sample,
    Exercise,
    Solution,
    Theme,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub shelf: Shelf,
    /// What `clplay new` calls it.
    pub name: String,
    pub file_name: String,
    pub about: String,
    pub text: &'static str,
}

/// The files that the rows of a folder's index link to, in its order, each with its row's last cell.
fn indexed(folder: &'static Dir, shelf: Shelf) -> impl Iterator<Item = Item> {
    let index = folder.get_file("README.md").and_then(|file| file.contents_utf8()).unwrap_or_default();
    index.lines().filter(|line| line.starts_with('|')).filter_map(move |row| {
        let file_name = row.split_once("](")?.1.split_once(')')?.0;
        let about = row.trim_end_matches(['|', ' ']).rsplit('|').next()?.trim().replace('`', "");
        Some(Item {
            shelf,
            name: file_name.strip_suffix(".cl")?.to_owned(),
            file_name: file_name.to_owned(),
            about,
            text: folder.get_file(file_name)?.contents_utf8()?,
        })
    })
}

pub fn items() -> Vec<Item> {
    let solutions = indexed(&EXERCISES, Shelf::Solution).filter_map(|exercise| {
        let text = EXERCISES.get_file(format!("solutions/{}", exercise.file_name))?.contents_utf8()?;
        Some(Item {
            name: format!("{}_solution", exercise.name),
            file_name: format!("{}_solution.cl", exercise.name),
            text,
            ..exercise
        })
    });
    let themes = THEMES.files().filter_map(|file| {
        let (file_name, text) = (file.path().to_str()?, file.contents_utf8()?);
        let about = text.lines().next()?.trim_start_matches("# ").to_owned();
        Some(Item {
            shelf: Shelf::Theme,
            name: file_name.strip_suffix(".toml")?.to_owned(),
            file_name: file_name.to_owned(),
            about,
            text,
        })
    });
    indexed(&SAMPLES, Shelf::Sample)
        .chain(indexed(&EXERCISES, Shelf::Exercise))
        .chain(solutions)
        .chain(themes)
        .collect()
}

/// Takes `matmul`, `matmul.cl` or `samples/matmul.cl`.
pub fn find(name: &str) -> Option<Item> {
    let name = Path::new(name).file_name()?.to_str()?;
    items().into_iter().find(|item| item.name == name || item.file_name == name)
}

impl Item {
    /// Never overwrites.
    pub fn copy_to(&self, folder: &Path) -> Result<PathBuf> {
        std::fs::create_dir_all(folder).map_err(|error| {
            Diagnostic::input(format!("cannot create {}: {error}", folder.display()))
                .hint("name a folder that you can write to")
        })?;
        let path = if folder == Path::new(".") {
            PathBuf::from(&self.file_name)
        } else {
            folder.join(&self.file_name)
        };
        let written = files::write_file(&path, Existing::Keep, |out| out.write_all(self.text.as_bytes()));
        written
            .map(|()| path)
            .map_err(|error| error.hint("it was left as it is; name another folder for a fresh copy"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_indexes_list_every_file() {
        let count = |shelf: Shelf| items().iter().filter(|item| item.shelf == shelf).count();
        let kernels = |folder: &Dir| {
            folder
                .files()
                .filter(|file| file.path().extension().is_some_and(|extension| extension == "cl"))
                .count()
        };
        assert_eq!(
            [Shelf::Sample, Shelf::Exercise, Shelf::Solution].map(count),
            [kernels(&SAMPLES), kernels(&EXERCISES), kernels(&EXERCISES)]
        );
    }
}
