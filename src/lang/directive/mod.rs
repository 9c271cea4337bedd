//! The syntax of one directive. A [`Statement`] never leaves `lang`: `spec` lowers it.

mod parse;
mod statement;

pub(super) use parse::directive as parse;
pub use statement::{Arg, Expect, Key, Passed, Requirement, SizeKind, Variation, View};
pub(super) use statement::{Call, Directive, Slice, Statement, Sweep};
