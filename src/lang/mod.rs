//! The `//@` language: expressions, initializers, directives, and the typed form that they lower to.

mod directive;
pub mod expr;
pub mod init;
mod spec;

pub use directive::{Arg, Expect, Key, Passed, Requirement, SizeKind, Variation, View};
pub use spec::{
    Definition, DefinitionKind, Directives, LaterArg, LaunchSite, Line, Picks, Reference, Resolver, Scope,
    Script, Section, StatedSize, Step, Template, Title, include_folders,
};
