//! Reads files as they were at a revision.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// The nearest folder of the path that exists today, and the way from there. Links are followed,
/// since git holds only their targets' names.
fn split(path: &Path) -> (PathBuf, String) {
    let path =
        std::fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    let rest = path.strip_prefix(folder).unwrap_or(&path);
    (folder.to_owned(), rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

fn git(folder: &Path, arguments: &[&str]) -> Result<Output> {
    Command::new("git").arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output().map_err(|error| {
        Diagnostic::input(format!("cannot run git: {error}")).hint("--against needs git installed")
    })
}

/// The inner error says why git does not have the file.
fn show(path: &Path, revision: &str, limit: u64) -> Result<Result<Vec<u8>>> {
    let (folder, name) = split(path);
    let output = git(&folder, &["cat-file", "blob", "--end-of-options", &format!("{revision}:./{name}")])?;
    if output.stdout.len() as u64 > limit {
        return Err(files::too_large(&name, limit));
    }
    if output.status.success() {
        return Ok(Ok(output.stdout));
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
    let message = format!("git has no {name} at `{revision}`: {cause}");
    Ok(Err(Diagnostic::input(message).hint("name a commit that holds the file, such as HEAD")))
}

pub fn read_at_revision(path: &Path, revision: &str, limit: u64) -> Result<Vec<u8>> {
    show(path, revision, limit)?
}

/// `None` if the revision does not have it.
pub fn find_at_revision(path: &Path, revision: &str, limit: u64) -> Result<Option<Vec<u8>>> {
    Ok(show(path, revision, limit)?.ok())
}

/// Whether the file is in today's index of the repository that `main` is in.
pub fn is_tracked(path: &Path, main: &Path) -> bool {
    let (folder, name) = split(path);
    let path = folder.join(name);
    let arguments = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", &path.to_string_lossy()];
    git(&split(main).0, &arguments).is_ok_and(|output| output.status.success())
}
