//! The one path of a file that several may lead to.

use std::path::{Path, PathBuf};

/// With today's links followed, as far as the path exists.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolve = |start: &Path| {
        let (real, rest) = (dunce::canonicalize(start).ok()?, path.strip_prefix(start).ok()?);
        Some(real.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(resolve).unwrap_or(path)
}
