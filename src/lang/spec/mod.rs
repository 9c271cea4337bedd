//! Directives in typed form. Nothing after this module looks at their syntax.
//!
//! Each section of a file or command line is lowered once, into a [`Section`] of a [`Script`].
//! [`Directives`] then puts the sections together into one [`Template`] for each kernel or
//! `variant`: all that a variant is, but for the values that its sweeps take.

mod directives;
mod kept;
mod merged;
mod misplaced;
mod progression;
mod scope;
mod script;
mod section;
mod sizes;
mod steps;
mod template;
#[cfg(test)]
mod tests;
mod timeline;
mod values;

pub use directives::Directives;
pub use scope::{Definition, DefinitionKind, Scope};
pub use script::{Script, include_folders};
pub use section::{Line, Reference, Section, Title};
pub use sizes::StatedSize;
pub use steps::Step;
pub use template::{LaunchSite, Template};
pub use timeline::LaterArg;
pub use values::{Picks, Resolver};

/// The first of each, in order.
fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
