//! Pastes included headers into one text, and maps its lines back.
//!
//! Doing this here and not in the driver gives every runtime the same behaviour: headers in any
//! encoding or from a git revision, folders with spaces, no cache that misses an edited header, and
//! no reliance on `#line`, which some compilers ignore in their logs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{SourceFile, ends_in_comment};
use crate::diagnostic::{Location, Result};
use crate::files;
use crate::host::limits;

#[derive(Debug, PartialEq, Eq)]
pub struct Unit {
    /// The main file first.
    pub files: Vec<Arc<SourceFile>>,
    pub text: String,
    /// For each line of `text`, its file and its line there.
    lines: Vec<(usize, usize)>,
}

impl Unit {
    /// Headers come from the main file's revision.
    ///
    /// `on_look` is told of each path before it is tried: a header that appears there matters too.
    pub fn new(
        main: Arc<SourceFile>,
        include_folders: &[PathBuf],
        on_look: &mut dyn FnMut(&Path),
    ) -> Result<Self> {
        let unit = Self { files: vec![main], text: String::new(), lines: Vec::new() };
        let mut paster = Paster { unit, include_folders, on_look, open: Vec::new() };
        paster.paste(0)?;
        Ok(paster.unit)
    }

    pub fn main(&self) -> &Arc<SourceFile> {
        &self.files[0]
    }

    /// Where line `line` of the text, counted from 1, came from.
    pub fn locate(&self, line: usize) -> Option<Location> {
        let (file, line) = self.lines.get(line.checked_sub(1)?)?;
        Some(self.files[*file].line(*line))
    }
}

struct Paster<'a> {
    unit: Unit,
    include_folders: &'a [PathBuf],
    on_look: &'a mut dyn FnMut(&Path),
    open: Vec<usize>,
}

/// What follows `#word` on this line.
fn after_directive<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix(word)?.trim_start())
}

/// The header's name, and the rest of the line.
fn included(line: &str) -> Option<(&str, &str)> {
    after_directive(line, "include")?.strip_prefix(['"', '<'])?.split_once(['"', '>'])
}

impl Paster<'_> {
    fn push(&mut self, text: &str, from: (usize, usize)) {
        self.unit.text.extend([text, "\n"]);
        self.unit.lines.push(from);
    }

    fn paste(&mut self, index: usize) -> Result<()> {
        let file = self.unit.files[index].clone();
        let is_pragma_once =
            |line: &str| after_directive(line, "pragma").is_some_and(|rest| rest.starts_with("once"));
        let once = file.text.lines().any(is_pragma_once);
        if once {
            self.push(&format!("#ifndef CLPLAY_ONCE_{index}"), (index, 1));
            self.push(&format!("#define CLPLAY_ONCE_{index}"), (index, 1));
        }
        self.open.push(index);
        let mut in_comment = false;
        for (line, number) in file.text.lines().zip(1..) {
            match included(line).filter(|_| !in_comment) {
                Some((name, rest)) => self.include(name, line, rest, (index, number))?,
                None => self.push(if is_pragma_once(line) { "" } else { line }, (index, number)),
            }
            in_comment = ends_in_comment(line, in_comment);
            if self.unit.text.len() > limits::SOURCE_BYTES {
                return Err(files::too_large("the source with all it includes", limits::SOURCE_BYTES as u64)
                    .at(&file.line(number)));
            }
        }
        self.open.pop();
        if once {
            self.push("#endif", (index, 1));
        }
        Ok(())
    }

    fn include(&mut self, name: &str, line: &str, rest: &str, from: (usize, usize)) -> Result<()> {
        let here = || self.unit.files[from.0].line(from.1);
        if self.open.len() > limits::INCLUDE_DEPTH {
            return Err(here()
                .error(format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH))
                .hint("include the headers side by side"));
        }
        match self.find(name, from.0)? {
            // It may sit in a dead `#if`, so whether that matters is for the compiler to say.
            None => self.push(line, from),
            Some(header) if self.open.contains(&header) => {
                let guards =
                    |line: &str| ["if", "pragma"].iter().any(|word| after_directive(line, word).is_some());
                let guarded = self
                    .open
                    .iter()
                    .skip_while(|&&open| open != header)
                    .any(|&open| self.unit.files[open].text.lines().any(guards));
                if !guarded {
                    let message = format!("{name} includes itself without end");
                    return Err(self.unit.files[from.0]
                        .line(from.1)
                        .error(message)
                        .hint("start the header with #pragma once"));
                }
                self.push(rest, from);
            }
            Some(header) => {
                self.paste(header)?;
                self.push(rest, from);
            }
        }
        Ok(())
    }

    fn find(&mut self, name: &str, includer: usize) -> Result<Option<usize>> {
        let beside = |file: usize| self.unit.files[file].path.parent().map(PathBuf::from).unwrap_or_default();
        let folders = [vec![beside(includer)], self.include_folders.to_vec(), vec![beside(0)]].concat();
        for path in folders.into_iter().map(|folder| folder.join(name.replace('\\', "/"))) {
            (self.on_look)(&path);
            let real = std::fs::canonicalize(&path).ok();
            let same = |file: &Arc<SourceFile>| {
                file.path == path || (real.is_some() && std::fs::canonicalize(&file.path).ok() == real)
            };
            if let Some(known) = self.unit.files.iter().position(same) {
                return Ok(Some(known));
            }
            // A header that git does not track, such as a system one, is the same in every revision.
            match SourceFile::read(&path, self.unit.main().revision())
                .or_else(|_| SourceFile::read(&path, None))
            {
                Ok(header) => {
                    self.unit.files.push(Arc::new(header));
                    return Ok(Some(self.unit.files.len() - 1));
                }
                Err(unreadable) if path.is_file() => return Err(unreadable),
                Err(_) => {}
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(files: &[(&str, &str)]) -> Result<Unit> {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        Unit::new(Arc::new(SourceFile::read(&folder.path().join(files[0].0), None)?), &[], &mut |_| {})
    }

    #[test]
    fn lines_map_back_through_headers() {
        let unit = unit(&[
            ("k.cl", "/*\n#include \"a.h\"\n*/\n#include \"a.h\"\nmain"),
            ("a.h", "#pragma once\n#include \"a.h\"\nheader"),
        ])
        .unwrap();
        let origin =
            |word: &str| unit.locate(unit.text.lines().position(|line| line == word).unwrap() + 1).unwrap();
        assert_eq!(unit.text.matches("header").count(), 1);
        assert!(origin("header").file.ends_with("a.h") && origin("main").file.ends_with("k.cl"));
        assert_eq!((origin("header").line, origin("main").line), (3, 5));
    }

    #[test]
    fn an_unguarded_cycle_is_named() {
        let error = unit(&[("k.cl", "#include \"a.h\""), ("a.h", "#include \"k.cl\"")]).unwrap_err();
        assert_eq!(error.message, "k.cl includes itself without end");
    }
}
