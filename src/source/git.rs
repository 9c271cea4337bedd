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

pub fn read_at_revision(path: &Path, revision: &str, limit: u64) -> Result<Vec<u8>> {
    let (folder, name) = split(path);
    let output = git(&folder, &["cat-file", "blob", "--end-of-options", &format!("{revision}:./{name}")])?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let cause = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
        return Err(Diagnostic::input(format!("git has no {name} at `{revision}`: {cause}"))
            .hint("name a commit that holds the file, such as HEAD"));
    }
    if output.stdout.len() as u64 > limit { Err(files::too_large(&name, limit)) } else { Ok(output.stdout) }
}

/// Whether the file is in today's index of the repository that `main` is in.
pub fn is_tracked(path: &Path, main: &Path) -> bool {
    let (folder, name) = split(path);
    let path = folder.join(name);
    let arguments = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", &path.to_string_lossy()];
    git(&split(main).0, &arguments).is_ok_and(|output| output.status.success())
}
