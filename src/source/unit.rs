//! What the preprocessor makes of a source under one set of macros.

use ustr::{Ustr, UstrSet};

use super::pasted::Pasted;
use super::{SourceMap, Token};
use crate::diagnostic::{Diagnostic, Location};
use crate::host::Digest;

#[derive(Debug)]
pub struct Unit {
    pub map: SourceMap,
    pub pasted: Pasted,
    /// The same for two units that the compiler cannot tell apart.
    pub meaning: Digest,
    pub notes: Notes,
}

/// What the preprocessor has noticed on its way.
#[derive(Debug, Default)]
pub struct Notes {
    /// Why it gave up. Such a unit must not be built.
    pub refusal: Option<Diagnostic>,
    /// How many lines the compiler will refuse.
    pub errors: usize,
    /// How many of those say `#error`.
    pub stated_errors: usize,
    /// Whether a live `#include` was not found, and so is left to the compiler.
    pub lacks_header: bool,
    /// Whether other macros could bring in other headers.
    pub chooses_headers: bool,
    /// Whether `__COUNTER__` has counted.
    pub counts: bool,
    pub assumptions: Vec<Assumption>,
    /// The names that an `#ifndef` has gone on to define. The compiler may have some of them already.
    pub defaults: Vec<Ustr>,
    /// The name of each live `#define`.
    pub macros: Vec<Ustr>,
    /// The macros that have been expanded, and the names that conditions have asked for.
    pub consulted: UstrSet,
    pub overrides: Vec<Override>,
    /// The words of each live pragma, after the number of live tokens before it.
    pub pragmas: Vec<(usize, Vec<Token>)>,
}

/// A `#define` or `#undef` that undoes a macro of `-D`.
#[derive(Clone, Copy, Debug)]
pub struct Override {
    /// As it stands in that line.
    pub name: Token,
    pub is_undef: bool,
    /// Whether anything before the line has read the value of `-D`.
    pub was_read: bool,
    /// Whether anything after the line uses the name, and whether that gets another value than `-D` gave.
    pub(super) is_used: bool,
    pub changes_value: bool,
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
        self.map.locate(token.place)
    }

    /// As `#pragma clang diagnostic error` does, also where only the compiler will see it.
    pub fn may_make_warnings_errors(&self) -> bool {
        let raises =
            |pair: &[Token]| pair[0].is("diagnostic") && (pair[1].is("error") || pair[1].is("fatal"));
        let notes = &self.notes;
        notes.pragmas.iter().any(|(_, words)| words.windows(2).any(raises))
            || (!notes.assumptions.is_empty() && self.pasted.text.contains("diagnostic"))
            || notes.lacks_header
    }
}
