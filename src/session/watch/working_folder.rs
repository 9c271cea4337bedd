//! Keeps relative paths meaning what they do to the user's editor.
//!
//! A process stays in a folder that is removed or renamed, and never sees the one that takes its name.

use std::env;
use std::path::{Path, PathBuf};

/// The path by which the user has entered the working folder.
pub struct WorkingFolder(Option<PathBuf>);

impl WorkingFolder {
    pub fn new() -> Self {
        let real = env::current_dir().ok();
        // The shell's path may lead through a link, which can be pointed elsewhere.
        let shells = env::var_os("PWD").map(PathBuf::from);
        Self(shells.filter(|path| path.is_absolute() && dunce::canonicalize(path).ok() == real).or(real))
    }

    /// Enters the folder that has the path now. While none has, the process stays where it is.
    pub fn enter_again(&self) {
        if let Some(named) = self.0.as_ref().and_then(|path| dunce::canonicalize(path).ok())
            && env::current_dir().ok().as_ref() != Some(&named)
        {
            let _ = env::set_current_dir(named);
        }
    }

    /// Where a file is now, and where it may come back.
    pub fn places_of(&self, path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let now = std::path::absolute(path).ok();
        let named =
            self.0.as_ref().map(|folder| folder.join(path)).filter(|named| Some(named) != now.as_ref());
        now.into_iter().chain(named)
    }
}
