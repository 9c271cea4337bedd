//! Reads files as they were at a revision.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::real_path::real_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// The top folder of the innermost repository around a path.
fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|folder| folder.join(".git").exists())
}

fn git(folder: &Path, arguments: &[&str], input: &str) -> Result<Output> {
    let run = || {
        let mut command = Command::new("git");
        command.arg("-C").arg(folder).args(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // If git has ended already, its output says why.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    };
    run().map_err(|error| {
        Diagnostic::input(format!("cannot run git: {error}")).hint("--against needs git installed")
    })
}

fn complaint(output: &Output) -> String {
    let said = String::from_utf8_lossy(&output.stderr);
    said.lines().next().unwrap_or_default().trim_start_matches("fatal: ").to_owned()
}

/// One commit of one repository.
pub struct Revision {
    top: PathBuf,
    name: String,
}

impl Revision {
    /// In the repository that `file` is in.
    pub fn new(name: &str, file: &Path) -> Self {
        let file = real_path(file);
        Self {
            top: repository_of(&file).unwrap_or(files::folder_of(&file)).to_owned(),
            name: name.to_owned(),
        }
    }

    /// How git names a path at this revision.
    fn object(&self, path: &Path) -> Option<String> {
        let inside = path.strip_prefix(&self.top).ok()?.to_string_lossy();
        Some(format!("{}:./{}", self.name, inside.replace(std::path::MAIN_SEPARATOR, "/")))
    }

    /// As a checkout would write it: links lead where they did, and filters such as LFS are applied.
    fn blob(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let Some(object) = self.object(path) else { return Ok(None) };
        let arguments = ["cat-file", "--batch-check=%(objecttype) %(objectname)", "--follow-symlinks"];
        let found = git(&self.top, &arguments, &format!("{object}\n"))?.stdout;
        let found = String::from_utf8_lossy(&found);
        let Some(id) = found.trim_end().strip_prefix("blob ") else { return Ok(None) };
        let real = real_path(path);
        let name = real.strip_prefix(&self.top).unwrap_or(path).to_string_lossy();
        let output = git(&self.top, &["cat-file", "--filters", "--path", &name, id], "")?;
        if !output.status.success() {
            let message = format!("git cannot give {name} at `{}`: {}", self.name, complaint(&output));
            return Err(Diagnostic::input(message).hint("check that git can check this revision out"));
        }
        Ok(Some(output.stdout))
    }

    /// The commit that this revision has of a submodule.
    fn of_submodule(&self, top: &Path) -> Result<Option<Self>> {
        let parent = match repository_of(top) {
            Some(outer) if outer == self.top => Some(Self { top: self.top.clone(), name: self.name.clone() }),
            Some(outer) => self.of_submodule(outer)?,
            None => None,
        };
        let Some((object, parent)) = parent.and_then(|parent| Some((parent.object(top)?, parent))) else {
            return Ok(None);
        };
        let output = git(&parent.top, &["rev-parse", "--verify", "--end-of-options", &object], "")?;
        let name = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        Ok(output.status.success().then(|| Self { top: top.to_owned(), name }))
    }

    /// `None` if the revision does not have the file.
    pub fn find(&self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
        let (written, real) = (std::path::absolute(path).unwrap_or_else(|_| path.into()), real_path(path));
        let mut found = self.blob(&written)?;
        // The way there may have a link that git does not track.
        if found.is_none() && real != written {
            found = self.blob(&real)?;
        }
        if found.is_none()
            && let Some(top) = repository_of(&real).filter(|top| *top != self.top)
            && let Some(submodule) = self.of_submodule(top)?
        {
            found = submodule.blob(&real)?;
        }
        match found {
            Some(bytes) if bytes.len() as u64 > limit => {
                Err(files::too_large(&path.to_string_lossy(), limit))
            }
            found => Ok(found),
        }
    }

    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        if let Some(bytes) = self.find(path, limit)? {
            return Ok(bytes);
        }
        let object = self.object(&real_path(path)).unwrap_or_default();
        let cause = complaint(&git(&self.top, &["cat-file", "blob", "--end-of-options", &object], "")?);
        let name = path.file_name().unwrap_or_default().display();
        Err(Diagnostic::input(format!("git has no {name} at `{}`: {cause}", self.name))
            .hint("name a commit that holds the file, such as HEAD"))
    }

    /// Whether the file is in today's index, or in a submodule that is.
    pub fn is_tracked_today(&self, path: &Path) -> bool {
        let path = real_path(path);
        let options = ["--literal-pathspecs", "ls-files", "--recurse-submodules", "--"];
        let listed = git(&self.top, &[&options[..], &[&path.to_string_lossy()]].concat(), "");
        listed.is_ok_and(|output| !output.stdout.is_empty())
    }
}
