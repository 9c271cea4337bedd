//! What the preprocessor makes of a source under one set of macros.

use std::sync::Arc;

use ustr::Ustr;

use super::lexer::lexemes;
use super::pasted::Pasted;
use super::{SourceFile, Token};
use crate::diagnostic::{Diagnostic, Location};

#[derive(Debug)]
pub struct Unit {
    /// Those that were included, after the main one.
    pub files: Vec<Arc<SourceFile>>,
    pub pasted: Pasted,
    /// The same for two units that the compiler cannot tell apart.
    pub meaning: u64,
    pub notes: Notes,
}

/// What the preprocessor has noticed on its way.
#[derive(Debug, Default)]
pub struct Notes {
    /// Why it gave up. Such a unit must not be built.
    pub refusal: Option<Diagnostic>,
    /// How many `#error` lines were reached, and lines that the compiler will refuse.
    pub errors: usize,
    /// Whether a live `#include` was not found, and so is left to the compiler.
    pub lacks_header: bool,
    /// Whether other macros could bring in other headers.
    pub chooses_headers: bool,
    pub assumptions: Vec<Assumption>,
}

/// A name that a condition has asked about, and that was taken to be no macro.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// With its arguments, for one like `__has_builtin(x)`.
    pub name: Ustr,
    /// What the conditions hold it equal to.
    pub values: Vec<Ustr>,
}

impl Unit {
    /// For a token from a macro, this is the macro's name where it is used.
    pub fn locate(&self, token: Token) -> Location {
        let (file, start) = (&self.files[usize::from(token.file)], token.offset as usize);
        let len = lexemes(&file.code()[start..]).next().map_or(0, |written| written.span.end);
        file.locate(start..start + len)
    }
}
