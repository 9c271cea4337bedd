//! The values of expressions at one line, over a work-group.

use super::{Doubt, Item, LaunchInfo, Value};
use crate::diagnostic::Location;

#[derive(Clone, Debug)]
pub struct Values {
    pub at: Location,
    pub launch: LaunchInfo,
    /// Those of the group, with their first dimension fastest.
    pub items: Vec<Item>,
    pub expressions: Vec<String>,
    /// By expression, then by visit, then by work-item.
    pub printed: Vec<Printed>,
    /// Whether the later visits are left out.
    pub is_cut_short: bool,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug)]
pub struct Printed {
    /// Positions among the expressions and the items.
    pub expression: usize,
    pub item: usize,
    /// How often this work-item had been there before.
    pub visit: usize,
    pub value: Value,
}
