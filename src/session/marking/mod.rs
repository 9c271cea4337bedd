//! Judges an answer by the directives of its task, and by none of its own. docs/marking.md has the rules.

mod case;
mod loopholes;
mod marker;
mod messages;
mod own_run;
mod rules;
mod task;
mod trials;

pub use marker::{Answer, Submission, mark_all};
pub use own_run::has_directives_of;
