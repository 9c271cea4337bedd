//! Where a course's files are: in a teacher's folder, or in the binary.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::files::library::EXERCISES;
use crate::source::{Origin, SourceFile};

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

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Arc<SourceFile>>> {
        let path = self.path(name);
        let file = match self {
            Self::BuiltIn => EXERCISES
                .get_file(name)
                .map(|file| SourceFile::new(&path, Origin::Disk, file.contents().into())),
            Self::Folder(_) => path.exists().then(|| SourceFile::read(&path, None)),
        };
        Ok(file.transpose()?.map(Arc::new))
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
