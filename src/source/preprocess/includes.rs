//! Enters and leaves files.

use std::sync::Arc;

use super::frame::{Directive, Frame, Guarding};
use super::state::{Guard, Item, Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::host::limits;
use crate::source::code::HeaderName;
use crate::source::token::{self, FileId};
use crate::source::{SourceFile, Token};

impl Preprocessor<'_> {
    fn id_of(&mut self, file: &Arc<SourceFile>) -> FileId {
        let known = self.files.iter().position(|known| Arc::ptr_eq(known, file));
        known.unwrap_or_else(|| {
            self.files.push(file.clone());
            self.files.len() - 1
        }) as FileId
    }

    pub fn enter(&mut self, file: Arc<SourceFile>) {
        self.included_bytes += file.code().len();
        let id = self.id_of(&file);
        self.frames.push(Frame::new(file, id));
    }

    pub fn leave(&mut self) -> Result<()> {
        let Some(mut frame) = self.frames.pop() else { return Ok(()) };
        let end = frame.file.code().len();
        self.pieces.push(frame.cut(end..end));
        if let Guarding::Closed(name) = frame.guarding {
            self.guards.entry(frame.id).or_insert(Guard::Macro(name));
        }
        let (unclosed, at) = match frame.branches.first() {
            Some(branch) => ("an #if", branch.opening),
            None if frame.lexer.ended_in_comment => {
                let offset = frame.file.code().rfind("/*").unwrap_or(0) as u32;
                (
                    "a comment",
                    Token { text: "/*".into(), offset, file: frame.id, leads: false, spaced: false },
                )
            }
            None => return Ok(()),
        };
        self.notes.errors += 1;
        if self.frames.is_empty() {
            return Ok(());
        }
        // Once pasted in, it would run on into the includer.
        let message = format!("{} ends inside {unclosed}", frame.file.name);
        Err(self.refuse(at, Diagnostic::kernel(message).hint("close it in the same file")))
    }

    pub fn include(&mut self, directive: &Directive) -> Result<()> {
        let (hash, operands) = (directive.hash, &directive.tokens[1..]);
        let name = self.header_name(operands)?;
        let (code, includer) = (self.code, self.frame().file.clone());
        let is_open = |file: &Arc<SourceFile>| self.frames.iter().any(|frame| Arc::ptr_eq(&frame.file, file));
        let found = match HeaderName::of(&name) {
            Some(header) if directive.tokens[0].is("include") => code.include(header, &includer),
            Some(header) => {
                code.all_found(header, &includer).find(|file| !file.as_ref().is_ok_and(is_open)).transpose()
            }
            None => Ok(None),
        };
        // The compiler may have it among its own headers, and says so if not.
        let Some(header) = found.map_err(|error| self.refuse(hash, error))? else {
            self.notes.lacks_header = true;
            return Ok(());
        };
        let includes_itself = is_open(&header);
        self.cut(directive);
        let id = self.id_of(&header);
        match self.guards.get(&id) {
            Some(Guard::Once) => return Ok(()),
            Some(Guard::Macro(guard)) if self.macros.contains_key(guard) => return Ok(()),
            _ => {}
        }
        let refusal = if self.frames.len() > limits::INCLUDE_DEPTH && includes_itself {
            let first = self
                .frames
                .iter()
                .find(|frame| self.frames.iter().filter(|other| other.id == frame.id).count() > 1);
            let name = first.map_or(&header, |frame| &frame.file).path.file_name().unwrap_or_default();
            Diagnostic::input(format!("{} includes itself without end", name.display()))
                .hint("start the header with #pragma once")
        } else if self.frames.len() > limits::INCLUDE_DEPTH {
            Diagnostic::input(format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH))
                .hint("include the headers side by side")
        } else if self.included_bytes + header.code().len() > limits::SOURCE_BYTES {
            files::too_large("the source with all it includes", limits::SOURCE_BYTES as u64)
        } else {
            self.enter(header);
            return Ok(());
        };
        Err(self.refuse(hash, refusal))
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
