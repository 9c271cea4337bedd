//! Reading and finding the user's files.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::text::human;

/// Reads a whole file of at most `limit` bytes.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_stream(open_file(path, limit)?, &path.display().to_string(), limit)
}

/// Opens a file of at most `limit` bytes.
pub fn open_file(path: &Path, limit: u64) -> Result<File> {
    let shown = path.display().to_string();
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => {
            Diagnostic::input(format!("there is no file {shown}")).hint(hint_for_missing(path))
        }
        _ => Diagnostic::input(format!("cannot read {shown}: {error}")).hint("check its permissions"),
    };
    // Opening a named pipe would wait for ever.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Diagnostic::input(format!("{shown} is not a file"))
            .hint("name a file; `clplay test` takes folders and `clplay run -` a pipe"));
    }
    if metadata.len() > limit {
        return Err(too_large(&shown, limit));
    }
    File::open(path).map_err(unreadable)
}

pub fn read_stream(stream: impl Read, name: &str, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Diagnostic::input(format!("cannot read {name}: {error}")))?;
    if bytes.len() as u64 > limit { Err(too_large(name, limit)) } else { Ok(bytes) }
}

pub fn too_large(name: &str, limit: u64) -> Diagnostic {
    Diagnostic::input(format!("{name} is larger than the limit of {}", human::bytes(limit)))
        .hint("use a smaller file; tables of numbers belong in `arg NAME = file(\"…\")`")
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The `.cl` files among [`files_under`] a folder.
pub fn kernel_files(folder: &Path) -> Vec<PathBuf> {
    let is_kernel = |path: &PathBuf| path.extension().is_some_and(|own| own.eq_ignore_ascii_case("cl"));
    files_under(folder).into_iter().filter(is_kernel).collect()
}

/// In order. What is hidden is passed over, and a folder that is a link or cannot be read is listed as a file.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    let files_of = |entry: &fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_dir() && fs::read_dir(entry.path()).is_ok() => files_under(&entry.path()),
        _ => vec![entry.path()],
    };
    entries.iter().flat_map(files_of).collect()
}

fn hint_for_missing(path: &Path) -> String {
    if let Ok(target) = fs::read_link(path) {
        return format!("it is a link to {}, which is missing", target.display());
    }
    let entries = fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    match human::nearest(
        &path.file_name().unwrap_or_default().to_string_lossy(),
        names.iter().map(String::as_str),
    ) {
        Some(near) => format!("did you mean {}?", path.with_file_name(near).display()),
        None => "check the path".to_owned(),
    }
}

/// Changes whenever the file is written or replaced.
pub fn stamp(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    if let Ok(metadata) = fs::metadata(path) {
        (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
    }
    hasher.finish()
}
