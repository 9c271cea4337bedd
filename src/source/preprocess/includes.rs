//! Enters and leaves files.

use std::sync::Arc;

use super::frame::{Directive, Frame, Guarding};
use super::state::{Guard, Item, Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::host::limits;
use crate::source::code::HeaderName;
use crate::source::token::{self, Place};
use crate::source::{SourceFile, Token};

impl Preprocessor<'_> {
    /// `part` is one of the file's programs, and `from` the `#include`.
    pub fn enter(&mut self, file: Arc<SourceFile>, part: usize, from: Option<Place>) {
        let span = file.program(part);
        self.included_bytes += span.len();
        let start = self.map.include(file.clone(), from);
        self.frames.push(Frame::new(file, start, span));
    }

    pub fn leave(&mut self) -> Result<()> {
        let Some(mut frame) = self.frames.pop() else { return Ok(()) };
        let end = frame.code().len();
        self.pieces.push(frame.cut(end..end));
        if let Guarding::Closed(name) = frame.guarding {
            self.guards.entry(frame.file.name.clone()).or_insert(Guard::Macro(name));
        }
        let (unclosed, at) = match frame.branches.first() {
            Some(branch) => ("an #if", branch.opening.place),
            None if frame.lexer.ended_in_comment => {
                ("a comment", frame.start.after(frame.code().rfind("/*").unwrap_or(0)))
            }
            None => return Ok(()),
        };
        self.notes.errors += 1;
        if self.frames.is_empty() {
            return Ok(());
        }
        // Once pasted in, it would run on into the includer.
        let message = format!("{} ends inside {unclosed}", frame.file.name);
        Err(Diagnostic::kernel(message).at(&self.map.locate(at)).hint("close it in the same file").into())
    }

    pub fn include(&mut self, directive: &Directive) -> Result<()> {
        let (hash, operands) = (directive.hash, &directive.tokens[1..]);
        let name = self.header_name(operands)?;
        let includer = self.frame().file.clone();
        let found = match HeaderName::of(&name) {
            Some(header) if directive.tokens[0].is("include") => self.headers.include(header, &includer),
            Some(header) => self.headers.include_next(header, &includer),
            None => Ok(None),
        };
        // The compiler may have it among its own headers, and says so if not.
        let Some(header) = found.map_err(|error| self.refuse(hash, error))? else {
            self.notes.lacks_header = true;
            return Ok(());
        };
        self.cut(directive);
        match self.guards.get(&header.name) {
            Some(Guard::Once) => return Ok(()),
            Some(Guard::Macro(guard)) if self.macros.contains_key(guard) => return Ok(()),
            _ => {}
        }
        if self.frames.len() > limits::INCLUDE_DEPTH {
            return Err(self.refuse(hash, self.too_deep()));
        }
        if self.included_bytes + header.code().len() > limits::SOURCE_BYTES {
            let reason = files::too_large("the source with all it includes", limits::SOURCE_BYTES as u64);
            return Err(self.refuse(hash, reason));
        }
        self.enter(header, 0, Some(hash.place));
        Ok(())
    }

    fn too_deep(&self) -> Diagnostic {
        let open = || self.frames.iter().map(|frame| &frame.file);
        match open().find(|file| open().filter(|other| Arc::ptr_eq(file, other)).count() > 1) {
            Some(file) => {
                let name = file.path.file_name().unwrap_or_default();
                Diagnostic::input(format!("{} includes itself without end", name.display()))
                    .hint("start the header with #pragma once")
            }
            None => {
                Diagnostic::input(format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH))
                    .hint("include the headers side by side")
            }
        }
    }

    /// `"a.h"` or `<a.h>`, which macros may have to give.
    pub fn header_name(&mut self, operands: &[Token]) -> Result<String> {
        if !operands.first().is_some_and(|first| first.is_name()) {
            return Ok(token::spell(operands.iter().copied()));
        }
        self.notes.chooses_headers = true;
        let expanded = self.expand_alone(operands.iter().copied().map(Item::from).collect())?;
        Ok(token::spell(expanded.iter().map(|item| item.token)))
    }

    /// The file that the directive in hand stands in.
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a directive is read from an open file")
    }

    /// Leaves a directive out of the compiler's text.
    pub fn cut(&mut self, directive: &Directive) {
        let piece = self.frame().cut(directive.span.clone());
        self.pieces.push(piece);
    }
}
