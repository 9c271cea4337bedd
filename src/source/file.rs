//! One source file, read from disk, from git or from standard input.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::embedded::{self, Assembly, Doubt, DoubtKind, Embedded, EmbeddedError};
use super::git::Revision;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;
use crate::host::limits;
use crate::text;

const MOST_DOUBTS: usize = 8;

/// Where a file is read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Disk,
    Git(String),
    Piped,
}

#[derive(Debug)]
pub struct SourceFile {
    /// As shown in messages.
    pub name: Arc<str>,
    pub path: PathBuf,
    pub origin: Origin,
    /// As read, to tell whether the file was saved since.
    pub bytes: Vec<u8>,
    pub text: String,
    /// Where the file holds its kernels in strings.
    pub(super) embedded: Option<Embedded>,
    line_starts: Vec<u32>,
}

impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.bytes) == (&other.name, &other.bytes)
    }
}

impl SourceFile {
    /// A file that is OpenCL C, or that holds some in its strings.
    pub fn new(path: &Path, origin: Origin, bytes: Vec<u8>) -> Result<Self> {
        let mut file = Self::plain(path, origin, bytes)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        file.embedded = embedded::extract(&extension, &file.text).map_err(|error| file.explain(error))?;
        Ok(file)
    }

    /// A file that is taken as it is, as a compiler takes a header.
    pub(super) fn plain(path: &Path, origin: Origin, bytes: Vec<u8>) -> Result<Self> {
        let name = match &origin {
            Origin::Disk => path.display().to_string(),
            Origin::Git(revision) => format!("{revision}:{}", path.display()),
            Origin::Piped => "<stdin>".to_owned(),
        };
        let text = plain_spaces(text::decode(&bytes));
        if text.contains('\0') {
            return Err(Diagnostic::input(format!("{name} is not text"))
                .hint("clplay runs OpenCL C source, such as a .cl file"));
        }
        let later_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end as u32 + 1);
        let line_starts = std::iter::once(0).chain(later_starts).collect();
        Ok(Self {
            name: name.into(),
            path: path.to_owned(),
            origin,
            bytes,
            text,
            embedded: None,
            line_starts,
        })
    }

    /// From disk, or as it was at a git revision.
    pub fn read(path: &Path, revision: Option<&str>) -> Result<Self> {
        let limit = limits::SOURCE_BYTES as u64;
        match revision {
            None => Self::new(path, Origin::Disk, files::read_file(path, limit)?),
            Some(revision) => Self::new(
                path,
                Origin::Git(revision.to_owned()),
                Revision::new(revision, path).read(path, limit)?,
            ),
        }
    }

    fn explain(&self, error: EmbeddedError) -> Diagnostic {
        let EmbeddedError::PutTogether { at, how } = error else {
            return Diagnostic::input(format!("{} has no string with a kernel in it", self.name))
                .hint("if it reads its kernels from another file, run that one");
        };
        let how = match how {
            Assembly::Formatted => "has values formatted into it",
            Assembly::Concatenated => "is joined with other text",
            Assembly::Replaced => "has parts replaced",
        };
        let place = self.span(at..at + 1);
        place
            .error(format!("the kernel's string is put together at run time: it {how} on line {}", place.line))
            .hint("keep the string constant and pass the values as macros, or save the finished text as a .cl file")
    }

    /// Warnings that the host may build something else than clplay does. A macro that `is_stated` gets none.
    pub fn doubts(&self, is_stated: impl Fn(&str) -> bool) -> impl Iterator<Item = Diagnostic> {
        let is_open = move |doubt: &&Doubt| match &doubt.kind {
            DoubtKind::Sets(name) | DoubtKind::Replaces(name) => !is_stated(name),
            DoubtKind::Joined => true,
        };
        let doubts = self.embedded.iter().flat_map(|embedded| &embedded.doubts).filter(is_open);
        doubts.take(MOST_DOUBTS).map(|Doubt { at, kind }| {
            let place = self.span(*at..at + 1);
            let line = place.line;
            let (message, hint) = match kind {
                DoubtKind::Joined => (
                    format!("the kernel's string is put together at run time on line {line}, and runs without the rest"),
                    "if the rest defines macros, state them with `define` or -D",
                ),
                DoubtKind::Sets(name) => (
                    format!("the host may set `{name}` at run time with the string on line {line}, and the kernel runs without that"),
                    "state it with `define` or -D",
                ),
                DoubtKind::Replaces(word) => (
                    format!("the host may replace `{word}` at run time on line {line}, and the kernel runs as it is written"),
                    "keep the string constant and pass the value as a macro",
                ),
            };
            Diagnostic::warning(message).at(&place).hint(hint)
        })
    }

    /// The OpenCL C in it.
    pub fn code(&self) -> &str {
        self.embedded.as_ref().map_or(&self.text, |embedded| &embedded.code)
    }

    /// A host may build several programs.
    pub fn program_count(&self) -> usize {
        self.embedded.as_ref().map_or(1, |embedded| embedded.programs.len())
    }

    /// The stretch of the code that is one of them.
    pub(super) fn program(&self, part: usize) -> Range<usize> {
        self.embedded.as_ref().map_or(0..self.text.len(), |embedded| embedded.programs[part].clone())
    }

    /// The line after which a first directive can go.
    pub fn top_line(&self) -> usize {
        self.embedded.as_ref().map_or(0, |embedded| embedded.directive_line)
    }

    pub fn is_embedded(&self) -> bool {
        self.embedded.is_some()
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

    pub fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }

    /// Line `number`, counted from 1.
    pub fn line(&self, number: usize) -> Location {
        let start =
            self.line_starts.get(number.saturating_sub(1)).map_or(self.text.len(), |&start| start as usize);
        Location::line(self.name.clone(), number, self.text[start..].lines().next().unwrap_or_default())
    }

    /// A stretch of the text, cut off at the end of its first line.
    pub(super) fn span(&self, span: Range<usize>) -> Location {
        let number = self.line_starts.partition_point(|&start| start as usize <= span.start);
        let start = self.line_starts[number - 1] as usize;
        self.line(number).at(span.start - start..span.end.saturating_sub(start))
    }

    /// Where a stretch of the code stands in the text.
    pub fn locate(&self, span: Range<usize>) -> Location {
        match &self.embedded {
            Some(embedded) => {
                let last = span.end.saturating_sub(1).max(span.start);
                self.span(embedded.host_offset(span.start)..embedded.host_offset(last) + 1)
            }
            None => self.span(span),
        }
    }
}

/// Web pages indent with spaces that compilers do not know. Strings keep theirs.
fn plain_spaces(text: String) -> String {
    if text.is_ascii() {
        return text;
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_spaces_become_plain_outside_strings() {
        assert_eq!(
            plain_spaces("int\u{a0}a\u{200b}; p(\"\\\"\u{a0}\")\u{2003};".into()),
            "int a; p(\"\\\"\u{a0}\") ;"
        );
    }
}
