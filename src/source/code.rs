//! A source file with its headers. Each header is read once, so all builds of one save see the same.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::lexer::{Lexer, lexemes};
use super::real_path::real_path;
use super::{Origin, Revision, SourceFile};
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

    fn path_in(self, folder: &Path) -> PathBuf {
        folder.join(self.name.replace('\\', "/"))
    }
}

/// Is told of each path before it is tried: a header that appears there matters too.
pub type OnLook = Box<dyn Fn(&Path) + Send + Sync>;

pub struct Code {
    pub main: Arc<SourceFile>,
    /// What the folders of `-I` are taken from.
    pub base: PathBuf,
    /// Those that any of its builds names.
    include_folders: Vec<PathBuf>,
    on_look: OnLook,
    /// That of the main file, if it is an old one.
    revision: Option<Revision>,
    headers: Mutex<Headers>,
}

#[derive(Default)]
struct Headers {
    /// The main file first.
    files: Vec<Arc<SourceFile>>,
    by_real_path: HashMap<PathBuf, Arc<SourceFile>>,
    /// By path, and whether it was tried at a revision.
    tried: HashMap<(PathBuf, bool), Result<Option<Arc<SourceFile>>>>,
}

impl Headers {
    /// Two paths to one file give one header, as `#pragma once` needs.
    fn add(&mut self, file: SourceFile, real_path: PathBuf) -> Arc<SourceFile> {
        if let Some(known) = self.by_real_path.get(&real_path).filter(|known| known.bytes == file.bytes) {
            return known.clone();
        }
        let file = Arc::new(file);
        self.files.push(file.clone());
        self.by_real_path.insert(real_path, file.clone());
        file
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(&self.main.name).finish()
    }
}

impl Code {
    /// Reads the headers that are named outright, whatever `#if` they are under. One that a macro
    /// names is read when a build first needs it. All come from the main file's revision.
    pub fn new(main: Arc<SourceFile>, base: PathBuf, include_folders: Vec<PathBuf>, on_look: OnLook) -> Self {
        let by_real_path = HashMap::from([(real_path(&main.path), main.clone())]);
        let headers = Mutex::new(Headers { files: vec![main.clone()], by_real_path, ..Headers::default() });
        let revision = main.revision().map(|name| Revision::new(name, &main.path));
        let code = Self { main, base, include_folders, on_look, revision, headers };
        for next in 0.. {
            let Some(file) = code.headers.lock().files.get(next).cloned() else { break };
            for name in written_includes(file.code()) {
                // An error matters only if the line is live, and is given again then.
                let _ = HeaderName::of(&name)
                    .map(|header| code.search(&code.include_folders).include(header, &file));
            }
        }
        code
    }

    /// The main file, and the headers that have been read so far.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        self.headers.lock().files.clone()
    }

    /// For a build with these `-I` folders.
    pub(super) fn search<'a>(&'a self, include_folders: &'a [PathBuf]) -> HeaderSearch<'a> {
        HeaderSearch { code: self, include_folders }
    }

    fn open(&self, path: PathBuf, revision: Option<&Revision>) -> Result<Option<Arc<SourceFile>>> {
        let (mut headers, key) = (self.headers.lock(), (path.clone(), revision.is_some()));
        if let Some(known) = headers.tried.get(&key) {
            return known.clone();
        }
        if headers.tried.len() >= limits::HEADER_PATHS {
            return Err(too_many_paths());
        }
        (self.on_look)(&path);
        let real = real_path(&path);
        let found = match headers.by_real_path.get(&real) {
            // At an old revision, a link may have led elsewhere.
            Some(known) if self.revision.is_none() => Ok(Some(known.clone())),
            _ => self.read(&path, revision).map(|file| Some(headers.add(file?, real))),
        };
        headers.tried.insert(key, found.clone());
        found
    }

    fn read(&self, path: &Path, revision: Option<&Revision>) -> Result<Option<SourceFile>> {
        let limit = limits::SOURCE_BYTES as u64;
        if let Some(revision) = revision {
            if let Some(bytes) = revision.find(path, limit)? {
                return SourceFile::plain(path, self.main.origin.clone(), bytes).map(Some);
            }
            // A header that git does not track, such as a system one, is the same in every revision.
            if path.is_file() && revision.is_tracked_today(path) {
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

/// Looks for the headers of one build.
pub(super) struct HeaderSearch<'a> {
    code: &'a Code,
    include_folders: &'a [PathBuf],
}

type Found = Result<Option<Arc<SourceFile>>>;

impl HeaderSearch<'_> {
    /// Where a compiler would look. The main file's folder counts as the last of `-I`.
    fn folders<'a>(&'a self, header: HeaderName, includer: &'a SourceFile) -> Vec<&'a Path> {
        let first = header.is_quoted.then(|| beside(includer));
        let stated = self.include_folders.iter().map(PathBuf::as_path);
        first.into_iter().chain(stated).chain([beside(&self.code.main)]).collect()
    }

    fn first_in(&self, folders: &[&Path], header: HeaderName) -> Found {
        self.first_at(self.code.revision.as_ref(), folders, header)
    }

    fn first_at(&self, revision: Option<&Revision>, folders: &[&Path], header: HeaderName) -> Found {
        folders
            .iter()
            .find_map(|folder| self.code.open(header.path_in(folder), revision).transpose())
            .transpose()
    }

    pub fn find(&self, header: HeaderName, includer: &SourceFile) -> Found {
        self.first_in(&self.folders(header, includer), header)
    }

    /// Where a compiler would give up, this goes on beside the includer and in other builds' folders.
    pub fn include(&self, header: HeaderName, includer: &SourceFile) -> Found {
        let mut folders = self.folders(header, includer);
        folders.push(beside(includer));
        folders.extend(self.code.include_folders.iter().map(PathBuf::as_path));
        match self.first_in(&folders, header)? {
            // It may have been committed only later.
            None if self.code.revision.is_some() => self.first_at(None, &folders, header),
            found => Ok(found),
        }
    }

    /// Starts after the folder that the includer itself is in.
    pub fn include_next(&self, header: HeaderName, includer: &SourceFile) -> Found {
        let folders = self.folders(HeaderName { is_quoted: false, ..header }, includer);
        let own = folders.iter().position(|folder| header.path_in(folder) == includer.path);
        self.first_in(&folders[own.map_or(0, |own| own + 1)..], header)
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
