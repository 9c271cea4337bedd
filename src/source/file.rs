//! One source file, read from disk, from git or from standard input.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;
use crate::host::limits;
use crate::text;

/// Where a file and the headers it includes are read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Disk,
    Git(String),
}

#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// As shown in messages.
    pub name: Arc<str>,
    pub path: PathBuf,
    /// As read, to tell whether the file was saved since.
    pub bytes: Vec<u8>,
    pub text: String,
}

impl SourceFile {
    pub fn new(name: &str, path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let text = text::decode(&bytes);
        if text.contains('\0') {
            return Err(Diagnostic::input(format!("{name} is not text"))
                .hint("clplay runs OpenCL C source, such as a .cl file"));
        }
        Ok(Self { name: name.into(), path: path.to_owned(), text: plain_spaces(&text), bytes })
    }

    pub fn read(path: &Path, origin: &Origin) -> Result<Self> {
        let name = path.display().to_string();
        match origin {
            Origin::Disk => Self::new(&name, path, files::read_file(path, limits::SOURCE_BYTES as u64)?),
            Origin::Git(revision) => {
                Self::new(&format!("{revision}:{name}"), path, git_show(path, revision)?)
            }
        }
    }

    pub fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }

    /// Line `number`, counted from 1.
    pub fn line(&self, number: usize) -> Location {
        Location::line(
            self.name.clone(),
            number,
            self.text.lines().nth(number.saturating_sub(1)).unwrap_or_default(),
        )
    }
}

/// Web pages indent with spaces that compilers do not know. Strings keep theirs.
fn plain_spaces(text: &str) -> String {
    let (mut quoted, mut escaped) = (false, false);
    let plain = |c: char| {
        quoted = c != '\n' && quoted ^ (c == '"' && !escaped);
        escaped = c == '\\' && !escaped;
        match c {
            _ if quoted || c.is_ascii() => Some(c),
            '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => None,
            _ if c.is_whitespace() => Some(' '),
            _ => Some(c),
        }
    };
    text.chars().filter_map(plain).collect()
}

fn git_show(path: &Path, revision: &str) -> Result<Vec<u8>> {
    let path = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut git = Command::new("git");
    git.arg("-C").arg(files::folder_of(&path)).args([
        "cat-file",
        "blob",
        "--end-of-options",
        &format!("{revision}:./{name}"),
    ]);
    let output = git.stdin(Stdio::null()).output().map_err(|error| {
        Diagnostic::input(format!("cannot run git: {error}")).hint("--against needs git installed")
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let cause = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
        return Err(Diagnostic::input(format!("git has no {name} at `{revision}`: {cause}"))
            .hint("name a commit that holds the file, such as HEAD"));
    }
    if output.stdout.len() > limits::SOURCE_BYTES {
        Err(files::too_large(&name, limits::SOURCE_BYTES as u64))
    } else {
        Ok(output.stdout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_spaces_become_plain_outside_strings() {
        assert_eq!(
            plain_spaces("int\u{a0}a\u{200b}; p(\"\\\"\u{a0}\")\u{2003};"),
            "int a; p(\"\\\"\u{a0}\") ;"
        );
    }
}
