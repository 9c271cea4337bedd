//! Keeps what is about to be replaced.

use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::files::{self, Existing};

/// Writes the bytes beside `path`, as `NAME.1.bak` or under the next number that is free.
pub fn keep_copy(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let numbered = |number: u32| path.with_added_extension(format!("{number}.bak"));
    let copy = (1..).map(numbered).find(|copy| copy.symlink_metadata().is_err()).unwrap_or_default();
    files::write_file(&copy, Existing::Keep, |out| out.write_all(bytes))?;
    Ok(copy)
}
