//! One source file, read from disk, from git or from standard input.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;
use crate::host::limits;
use crate::text;

/// Where a file is read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Disk,
    Git(String),
    Piped,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// As shown in messages.
    pub name: Arc<str>,
    pub path: PathBuf,
    pub origin: Origin,
    /// As read, to tell whether the file was saved since.
    pub bytes: Vec<u8>,
    pub text: String,
}

impl SourceFile {
    pub fn new(path: &Path, origin: Origin, bytes: Vec<u8>) -> Result<Self> {
        let name = match &origin {
            Origin::Disk => path.display().to_string(),
            Origin::Git(revision) => format!("{revision}:{}", path.display()),
            Origin::Piped => "<stdin>".to_owned(),
        };
        let text = text::decode(&bytes);
        if text.contains('\0') {
            return Err(Diagnostic::input(format!("{name} is not text"))
                .hint("clplay runs OpenCL C source, such as a .cl file"));
        }
        Ok(Self { name: name.into(), path: path.to_owned(), origin, text: plain_spaces(&text), bytes })
    }

    /// From disk, or as it was at a git revision.
    pub fn read(path: &Path, revision: Option<&str>) -> Result<Self> {
        match revision {
            None => Self::new(path, Origin::Disk, files::read_file(path, limits::SOURCE_BYTES as u64)?),
            Some(revision) => Self::new(path, Origin::Git(revision.to_owned()), git_show(path, revision)?),
        }
    }

    pub fn is_on_disk(&self) -> bool {
        self.origin == Origin::Disk
    }

    pub fn revision(&self) -> Option<&str> {
        match &self.origin {
            Origin::Git(revision) => Some(revision),
            Origin::Disk | Origin::Piped => None,
        }
    }

    /// What follows `//@` on each line that starts so.
    pub fn directive_lines(&self) -> Vec<Location> {
        let (mut lines, mut is_in_comment) = (Vec::new(), false);
        for (text, number) in self.text.lines().zip(1..) {
            if let Some(body) = text.trim_start().strip_prefix("//@")
                && !is_in_comment
                // Doxygen's group markers look like directives.
                && !matches!(body.trim(), "{" | "}")
            {
                lines.push(
                    Location::line(self.name.clone(), number, text).at(text.len() - body.len()..text.len()),
                );
            }
            is_in_comment = ends_in_comment(text, is_in_comment);
        }
        lines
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

/// Whether a block comment is open at the end of `line`.
pub fn ends_in_comment(mut line: &str, mut open: bool) -> bool {
    loop {
        let next = if open {
            line.find("*/")
        } else {
            [line.find("/*"), line.find("//"), line.find('"')].into_iter().flatten().min()
        };
        let Some(at) = next else { return open };
        line = match (open, &line[at..]) {
            (false, rest) if rest.starts_with("//") => return false,
            (false, rest) if rest.starts_with('"') => {
                rest[1..].split_once('"').map_or("", |(_, after)| after)
            }
            (_, rest) => {
                open = !open;
                &rest[2..]
            }
        };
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
