//! What one pane can hand to another to look into.

use std::sync::Arc;

use crate::diagnostic::Location;
use crate::results::debug::{Element, Item, Write};

/// It belongs to the selected variant.
pub enum Subject {
    /// To find out why it holds its value.
    Element(Element),
    /// To step on from there.
    Moment(Box<Moment>),
}

pub struct Moment {
    /// A work-item, and the position of its launch.
    pub actor: Option<(Item, usize)>,
    pub goal: Goal,
}

/// A step of a timeline that may have yet to come.
#[derive(Clone)]
pub enum Goal {
    /// The first statement that the group runs on or after this line of a file.
    Line(Arc<str>, usize),
    /// The last time that the work-item was at this place.
    Visit(Location),
    Write(Box<Write>),
}
