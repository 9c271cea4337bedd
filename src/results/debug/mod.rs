//! What the debugger is asked, and what it answers.

mod bookmark;
mod item;
mod local;
mod moves;
mod question;
mod timeline;
mod value;
mod values;
mod why;

pub use item::{Conflict, Doubt, Item, LaunchInfo, Party};
pub use local::{LocalArray, Mark};
pub use moves::Stride;
pub use question::{ArrayId, Element, Focus, Lead, Line, Print, Queries, Question};
pub use timeline::{Call, Expression, History, Point, Statement, Step, Stored, Timeline, Touch, Variable};
pub use value::Value;
pub use values::{Printed, Values};
pub use why::{Absence, Cell, Copied, Exit, Read, Start, Test, Why, Write};

/// What `clplay debug` has found out about one variant.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// The answer to the question, and then one for each read that was followed.
    pub why: Vec<Why>,
    pub values: Option<Values>,
}
