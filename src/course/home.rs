//! Where a course's files are: in a teacher's folder, or in the binary.

use std::path::{Path, PathBuf};

use crate::files::library::EXERCISES;
use crate::session::Input;

#[derive(Clone, Debug)]
pub enum Home {
    BuiltIn,
    Folder(PathBuf),
}

impl Home {
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::BuiltIn => None,
            Self::Folder(folder) => Some(folder),
        }
    }

    /// One of its files, as messages name it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().unwrap_or(Path::new("exercises")).join(name)
    }

    pub fn find(&self, name: &str) -> Option<Input> {
        let path = self.path(name);
        match self {
            Self::BuiltIn => Some(Input::BuiltIn { path, text: EXERCISES.get_file(name)?.contents_utf8()? }),
            Self::Folder(_) => path.exists().then_some(Input::File(path)),
        }
    }

    /// The `.cl` files directly in one of its folders, in order and without that ending.
    pub fn kernels(&self, folder: &str) -> Vec<String> {
        let paths: Vec<PathBuf> = match self {
            Self::BuiltIn => {
                let folder = if folder.is_empty() { Some(&EXERCISES) } else { EXERCISES.get_dir(folder) };
                folder.iter().flat_map(|folder| folder.files()).map(|file| file.path().to_owned()).collect()
            }
            Self::Folder(_) => {
                self.path(folder).read_dir().into_iter().flatten().flatten().map(|file| file.path()).collect()
            }
        };
        let stems = paths.iter().filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".cl"));
        let mut names: Vec<String> = stems.filter(|stem| !stem.starts_with('.')).map(str::to_owned).collect();
        names.sort();
        names
    }
}
