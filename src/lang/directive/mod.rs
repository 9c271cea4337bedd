//! The `//@` language: its syntax, its sections, and writing settings back into a file.

mod parse;
mod rewrite;
mod script;
mod statement;

pub use rewrite::{Setting, rewrite};
pub use script::{Script, Section, Title};
pub use statement::{Arg, Call, Directive, Range, Statement, Sweep, View};
