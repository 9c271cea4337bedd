//! A source file with its headers. Each header is read once, so all builds of one save see the same.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::lexer::{Lexer, lexemes};
use super::{Origin, SourceFile, git};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::host::limits;

/// What an `#include` names.
#[derive(Clone, Copy)]
pub(super) struct HeaderName<'a> {
    name: &'a str,
    is_quoted: bool,
}

impl<'a> HeaderName<'a> {
    /// Reads `"a.h"` or `<a.h>`.
    pub fn of(text: &'a str) -> Option<Self> {
        let is_quoted = text.starts_with('"');
        let (name, _) = text.strip_prefix(['"', '<'])?.split_once(if is_quoted { '"' } else { '>' })?;
        Some(Self { name, is_quoted })
    }
}

/// Is told of each path before it is tried: a header that appears there matters too.
pub type OnLook = Box<dyn Fn(&Path) + Send + Sync>;

pub struct Code {
    pub main: Arc<SourceFile>,
    include_folders: Vec<PathBuf>,
    on_look: OnLook,
    headers: Mutex<Headers>,
}

#[derive(Default)]
struct Headers {
    /// The main file first.
    files: Vec<Arc<SourceFile>>,
    by_real_path: HashMap<PathBuf, Arc<SourceFile>>,
    tried: HashMap<PathBuf, Result<Option<Arc<SourceFile>>>>,
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(&self.main.name).finish()
    }
}

fn real_path(path: &Path) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.components().collect())
}

impl Code {
    /// Reads the headers that are named outright, whatever `#if` they are under. One that a macro
    /// names is read when a build first needs it. All come from the main file's revision.
    pub fn new(main: Arc<SourceFile>, include_folders: Vec<PathBuf>, on_look: OnLook) -> Self {
        let by_real_path = HashMap::from([(real_path(&main.path), main.clone())]);
        let headers = Mutex::new(Headers { files: vec![main.clone()], by_real_path, ..Headers::default() });
        let code = Self { main, include_folders, on_look, headers };
        for next in 0.. {
            let Some(file) = code.headers.lock().files.get(next).cloned() else { break };
            for name in written_includes(file.code()) {
                // An error matters only if the line is live, and is given again then.
                let _ = HeaderName::of(&name).map(|header| code.include(header, &file));
            }
        }
        code
    }

    /// The main file, and the headers that have been read so far.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        self.headers.lock().files.clone()
    }

    /// Looks where a compiler would: beside the includer for a name in quotes, then in the `-I`
    /// folders. The main file's folder counts as the last of those.
    pub(super) fn find(&self, header: HeaderName, includer: &SourceFile) -> Result<Option<Arc<SourceFile>>> {
        self.all_found(header, includer).next().transpose()
    }

    pub(super) fn all_found<'a>(
        &'a self,
        header: HeaderName,
        includer: &'a SourceFile,
    ) -> impl Iterator<Item = Result<Arc<SourceFile>>> + use<'a> {
        let first = header.is_quoted.then(|| beside(includer));
        let folders = first
            .into_iter()
            .chain(self.include_folders.iter().map(PathBuf::as_path))
            .chain([beside(&self.main)]);
        let name = header.name.replace('\\', "/");
        folders.filter_map(move |folder| self.open(folder.join(&name)).transpose())
    }

    /// Where a compiler would fail to find a `<name>`, this also looks beside the includer.
    pub(super) fn include(
        &self,
        header: HeaderName,
        includer: &SourceFile,
    ) -> Result<Option<Arc<SourceFile>>> {
        match self.find(header, includer)? {
            None => self.find(HeaderName { is_quoted: true, ..header }, includer),
            found => Ok(found),
        }
    }

    fn open(&self, path: PathBuf) -> Result<Option<Arc<SourceFile>>> {
        let mut headers = self.headers.lock();
        if let Some(known) = headers.tried.get(&path) {
            return known.clone();
        }
        if headers.tried.len() >= limits::HEADER_PATHS {
            return Err(too_many_paths());
        }
        (self.on_look)(&path);
        let real = real_path(&path);
        let found = match headers.by_real_path.get(&real) {
            Some(known) => Ok(Some(known.clone())),
            None => self.read(&path).map(|file| file.map(Arc::new)),
        };
        if let Ok(Some(file)) = &found
            && headers.by_real_path.insert(real, file.clone()).is_none()
        {
            headers.files.push(file.clone());
        }
        headers.tried.insert(path, found.clone());
        found
    }

    fn read(&self, path: &Path) -> Result<Option<SourceFile>> {
        let limit = limits::SOURCE_BYTES as u64;
        if let Some(revision) = self.main.revision() {
            if let Ok(bytes) = git::read_at_revision(path, revision, limit) {
                return SourceFile::plain(path, self.main.origin.clone(), bytes).map(Some);
            }
            // A header that git does not track, such as a system one, is the same in every revision.
            if path.is_file() && git::is_tracked(path, &self.main.path) {
                return Ok(None);
            }
        }
        if !path.is_file() {
            return Ok(None);
        }
        SourceFile::plain(path, Origin::Disk, files::read_file(path, limit)?).map(Some)
    }

    /// Whether the name occurs in code that an `#if` may switch off, here or on another device.
    pub fn may_switch_off(&self, name: &str) -> bool {
        self.files().iter().any(|file| {
            // A header may be included under one.
            let mut depth = i32::from(!Arc::ptr_eq(file, &self.main));
            let mut follows_hash = false;
            lexemes(file.code()).any(|lexeme| {
                match &*lexeme.text {
                    "if" | "ifdef" | "ifndef" if follows_hash => depth += 1,
                    "endif" if follows_hash => depth -= 1,
                    _ => {}
                }
                follows_hash = lexeme.starts_directive();
                depth > 0 && lexeme.text == name
            })
        })
    }
}

fn too_many_paths() -> Diagnostic {
    Diagnostic::input(format!(
        "headers were looked for at more than the limit of {} paths",
        limits::HEADER_PATHS
    ))
    .hint("include fewer headers, or name fewer folders with -I")
}

fn beside(file: &SourceFile) -> &Path {
    file.path.parent().unwrap_or(Path::new(""))
}

/// What follows each `#include`.
fn written_includes(code: &str) -> Vec<String> {
    let (mut lexer, mut names) = (Lexer::default(), Vec::new());
    let end = code.rfind("include").unwrap_or(0);
    while let Some(lexeme) = lexer.next(code).filter(|lexeme| lexeme.span.start < end) {
        if lexeme.starts_directive() && lexer.next_on_line(code).is_some_and(|word| word.text == "include") {
            names.extend(
                lexer
                    .header_name(code)
                    .or_else(|| lexer.next_on_line(code))
                    .map(|name| name.text.into_owned()),
            );
        }
    }
    names
}
