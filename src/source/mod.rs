//! The user's files, and the front end that reads them as OpenCL C.
//!
//! A [`Code`] is one file with its headers. [`preprocess`] makes a [`Unit`] of it under one set of
//! macros: the text for the compiler, and the tokens that are live in it. [`syntax`] parses those
//! into a typed tree, and [`usage`] tells from the tree what a kernel does with its parameters.
//!
//! None of this decides whether a program is valid. That is left to the device's compiler.

mod code;
mod directives;
mod embedded;
mod file;
mod git;
mod lexer;
mod map;
mod near_misses;
mod pasted;
mod preprocess;
mod real_path;
pub mod syntax;
mod token;
mod unit;
pub mod usage;

pub use code::Code;
pub use directives::DirectiveLines;
pub use file::{Origin, SourceFile};
pub use git::Revision;
pub use lexer::{ends_in_comment, have_same_tokens, lexemes};
pub use map::SourceMap;
pub use near_misses::{directives_in_header, near_misses};
pub use pasted::CompilerPlace;
pub use preprocess::{BuildOptions, Predefined, expand_at, preprocess};
pub use real_path::real_path;
pub use token::{Token, directive_lines, spell};
pub use unit::{Assumption, Override, Unit};
